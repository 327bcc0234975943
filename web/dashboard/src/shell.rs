//! The frame around every page, and which page an address leads to.

use leptos::html::Main;
use leptos_router::components::Router;
use leptos_router::hooks::{use_location, use_navigate};
use leptos_router::location::{BrowserUrl, LocationProvider};
use tacit_protocol::account::{Account, AuthState};

use crate::ui::*;
use crate::{account, api, studies, study};

pub fn app() -> AnyView {
    let content = || {
        follow_links();
        views![gate(), overlay::host()]
    };
    view! { <Router>{content()}</Router> }.into_any()
}

/// The router puts a followed link into the address bar only when told that its page is there.
fn follow_links() {
    let (browser, path) = (expect_context::<BrowserUrl>(), use_location().pathname);
    Effect::watch(move || path.get(), move |_, _, _| browser.ready_to_complete(), false);
}

/// Goes to a page of the dashboard. Make it while a view is built; call it at any time.
pub fn navigator() -> impl Fn(&str) + Copy + Send + Sync + 'static {
    let navigate = StoredValue::new_local(use_navigate());
    move |path| {
        if let Some(navigate) = navigate.try_get_value() {
            navigate(path, Default::default());
        }
    }
}

/// The part of the address at `depth`, counted from 0, or an empty string.
pub fn segment(depth: usize) -> impl Fn() -> String + Copy + Send + Sync + 'static {
    let path = use_location().pathname;
    move || path.read().split('/').nth(depth + 1).unwrap_or_default().to_owned()
}

pub fn brand() -> AnyView {
    view! { <a class="brand" href="/"><img src="/app/shared/icon.svg" alt="" width="28" height="28" />"Tacit"</a> }
        .into_any()
}

pub fn not_found() -> AnyView {
    let help = "The address may be mistyped, or what it led to may have been erased.";
    empty(Icon::Question, "There is no such page", help)
}

fn gate() -> AnyView {
    let auth = Remote::<AuthState>::at(|| {
        api::SIGNED_OUT.track();
        "/auth".into()
    });
    let section = segment(0);
    let choice = move || {
        let signing_up = matches!(section().as_str(), "setup" | "invitation");
        auth.get().map(|state| (signing_up, AuthState::clone(&state)))
    };
    let page = move |choice| match choice {
        None => view! { <main class="entrance">{auth.status()}</main> }.into_any(),
        Some((true, _)) => account::entrance::sign_up(auth),
        Some((_, AuthState { account: Some(account), .. })) => frame(auth, account),
        Some((_, AuthState { needs_setup: true, .. })) => account::entrance::needs_setup(),
        Some(_) => account::entrance::sign_in(auth),
    };
    keyed(choice, page)
}

fn frame(auth: Remote<AuthState>, account: Account) -> AnyView {
    let (section, id) = (segment(0), segment(1));
    let main = NodeRef::<Main>::new();
    Effect::new(move |last: Option<(String, String)>| {
        let place = (section(), id());
        overlay::close();
        if let Some(main) = main.get_untracked().filter(|_| last.is_some_and(|l| l != place)) {
            main.focus().ok();
        }
        place
    });
    let navigation = live(move || {
        let section = section();
        let entries = vec![
            ("/".into(), "Studies", matches!(section.as_str(), "" | "studies")),
            ("/invitations".into(), "Invitations", section == "invitations"),
            ("/account".into(), "Account", section == "account"),
        ];
        tabs("", "Main", entries)
    });
    let name = account.name.clone();
    let page = keyed(
        move || (section(), id()),
        move |(section, id)| match (section.as_str(), id.parse()) {
            ("", _) => studies::page(),
            ("studies", Ok(id)) => study::page(id),
            ("invitations", _) => account::invitations::page(),
            ("account", _) => account::page(&account),
            _ => not_found(),
        },
    );
    let sign_out = move |_| {
        leptos::task::spawn_local(async move {
            match api::post("/auth/sign-out".into(), ()).await {
                Ok(()) => auth.reload(),
                Err(error) => overlay::toast(error.to_string()),
            }
        });
    };
    view! {
        <button class="skip button" on:click=move |_| drop(main.get().map(|main| main.focus()))>
            "Skip to the page"
        </button>
        <header class="topbar">
            {brand()}
            {navigation}
            <div class="row">
                <span>{name}</span>
                <button class="button quiet" on:click=sign_out>"Sign out"</button>
            </div>
        </header>
        <main node_ref=main tabindex="-1">{page}</main>
    }
    .into_any()
}

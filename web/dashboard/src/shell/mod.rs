//! The frame around every page, and which page an address leads to.

mod heading;
mod study;

use leptos::html::Main;
use leptos_router::components::Router;
use tacit_protocol::account::{Account, AuthState};

use crate::builder::Draft;
use crate::ui::address::{navigator, segment};
use crate::ui::*;
use crate::{account, api, studies};

pub fn app() -> AnyView {
    let content = || {
        address::keep_in_bar();
        views![gate(), overlay::host()]
    };
    view! { <Router>{content()}</Router> }.into_any()
}

fn gate() -> AnyView {
    let auth = Remote::<AuthState>::at(|| {
        api::SIGNED_OUT.track();
        "/auth".into()
    });
    // Another tab may sign out, or sign somebody else in.
    let auth = auth.refreshing(5, |state| state.account.is_some());
    let (section, go, last_account) = (segment(0), navigator(), StoredValue::new(None));
    // Drafts outlive an expired sign-in, but only for the account that made them.
    let admit = move |account: Account| {
        if last_account.write_value().replace(account.id).is_some_and(|last| last != account.id) {
            Draft::forget_all();
            go("/");
        }
        frame(auth, account)
    };
    let choice = move || {
        let signing_up = matches!(section().as_str(), "setup" | "invitation");
        auth.get().map(|state| (signing_up, AuthState::clone(&state)))
    };
    let page = move |choice| match choice {
        None => view! { <main class="entrance">{auth.status()}</main> }.into_any(),
        Some((true, _)) => account::entrance::sign_up(auth),
        Some((_, AuthState { account: Some(account), .. })) => admit(account),
        Some((_, AuthState { needs_setup: true, .. })) => account::entrance::needs_setup(),
        Some(_) => account::entrance::sign_in(auth),
    };
    keyed(choice, move |choice| {
        overlay::clear();
        page(choice)
    })
}

/// Leaves nothing of the account in this tab, and asks first if that loses changes.
fn sign_out_button(auth: Remote<AuthState>) -> AnyView {
    let go = navigator();
    let sign_out = move || async move {
        api::post::<()>("/auth/sign-out".into(), ()).await?;
        Draft::forget_all();
        go("/");
        account::entrance::switch(auth, None);
        Ok::<(), api::Error>(())
    };
    let press = move |_| match Draft::unsaved_studies().as_slice() {
        [] => leptos::task::spawn_local(async move {
            if let Err(error) = sign_out().await {
                overlay::toast(error.to_string());
            }
        }),
        names => overlay::confirm(
            format!("Discard your changes to “{}”?", names.join("” and “")),
            "They are not saved, and signing out discards them.",
            "Discard and sign out",
            sign_out,
        ),
    };
    view! { <button class="button quiet" on:click=press>"Sign out"</button> }.into_any()
}

fn frame(auth: Remote<AuthState>, account: Account) -> AnyView {
    let (section, id) = (segment(0), segment(1));
    let (main, address) = (NodeRef::<Main>::new(), Address::current());
    // A dialog is about what the page showed when it was opened.
    Effect::watch(move || address.get(), |_, _, _| overlay::close(), false);
    Effect::new(move |last: Option<(String, String)>| {
        let place = (section(), id());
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
    view! {
        <button class="skip button" on:click=move |_| drop(main.get().map(|main| main.focus()))>
            "Skip to the page"
        </button>
        <header class="topbar">
            {brand()}
            {navigation}
            <div class="row">
                <span>{name}</span>
                {sign_out_button(auth)}
            </div>
        </header>
        <main node_ref=main tabindex="-1">{page}</main>
    }
    .into_any()
}

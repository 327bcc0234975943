//! The one dialog and the one toast that lie over the page.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use leptos::html::Dialog;

use super::*;
use crate::api;

static DIALOG: LazyLock<ArcRwSignal<Option<(String, Build)>>> = LazyLock::new(Default::default);
static TOAST: LazyLock<ArcRwSignal<String>> = LazyLock::new(Default::default);

pub fn open(title: impl Into<String>, content: impl Fn() -> AnyView + Send + Sync + 'static) {
    DIALOG.set(Some((title.into(), Arc::new(content))));
}

pub fn close() {
    DIALOG.set(None);
}

/// Takes away the dialog and the toast.
pub fn clear() {
    close();
    TOAST.set(String::new());
}

/// Asks before something that cannot be undone.
pub fn confirm<F: Future<Output = api::Result<()>> + 'static>(
    title: String,
    consequence: &'static str,
    verb: &'static str,
    act: impl Fn() -> F + Clone + Send + Sync + 'static,
) {
    open(title, move || {
        let (task, act) = (Task::new(), act.clone());
        let go = button(verb).danger().disabled(move || task.busy()).on(move || {
            let work = act();
            task.run(async move { work.await.map(|()| close()) });
        });
        views![prose(consequence), task.error(), row(views![button("Cancel").on(close), go])]
    });
}

pub fn toast(text: impl Into<String>) {
    let text = text.into();
    TOAST.set(text.clone());
    let clear = move || {
        if TOAST.get_untracked() == text {
            TOAST.set(String::new());
        }
    };
    set_timeout(clear, Duration::from_secs(4));
}

/// The elements that show both. The browser's dialog keeps the focus and closes on Escape.
pub fn host() -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let content = live(|| {
        let Some((title, content)) = DIALOG.get() else { return nothing() };
        views![view! { <h2 id="dialog-title">{title}</h2> }, untrack(|| content())]
    });
    Effect::new(move || match (dialog.get(), DIALOG.with(Option::is_some)) {
        // Once the content is there, so that its first control takes the focus.
        (Some(dialog), true) => request_animation_frame(move || {
            if DIALOG.with_untracked(Option::is_some) {
                dialog.show_modal().ok();
            }
        }),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    view! {
        <dialog node_ref=dialog aria-labelledby="dialog-title" on:cancel=|_: web_sys::Event| close()>
            {block("stack", content)}
            {icon_button(Icon::Close, "Close").on(close)}
        </dialog>
        <output class="toast">{move || TOAST.get()}</output>
    }
    .into_any()
}

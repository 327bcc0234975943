//! Changes sent to the server: whether one is under way, and why the last one failed.

use std::pin::Pin;

use super::*;
use crate::api;

type Work = Pin<Box<dyn Future<Output = api::Result<()>>>>;

#[derive(Clone, Copy)]
pub struct Task {
    busy: RwSignal<bool>,
    error: RwSignal<Option<api::Error>>,
}

impl Task {
    pub fn new() -> Self {
        Self { busy: RwSignal::new(false), error: RwSignal::new(None) }
    }

    pub fn busy(self) -> bool {
        self.busy.get()
    }

    /// Starts `work`, unless earlier work is still under way.
    pub fn run(self, work: impl Future<Output = api::Result<()>> + 'static) {
        self.run_boxed(Box::pin(work));
    }

    fn run_boxed(self, work: Work) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.error.set(None);
        leptos::task::spawn_local(async move {
            // If the page was left meanwhile, the failure must still be seen.
            if let Some(Some(error)) = self.error.try_set(work.await.err()) {
                overlay::toast(error.to_string());
            }
            self.busy.try_set(false);
        });
    }

    pub fn error(self) -> AnyView {
        live(move || {
            self.error.get().map_or_else(nothing, |error| notice(Tone::Bad, error.to_string()))
        })
    }
}

/// Fields with one button that sends them.
pub fn form<F: Future<Output = api::Result<()>> + 'static>(
    verb: &'static str,
    fields: AnyView,
    send: impl Fn() -> F + 'static,
) -> AnyView {
    boxed_form(&[verb], fields, Box::new(move |_| Box::pin(send())))
}

/// Fields with two buttons. `send` is told whether the first was pressed, as it is by Enter.
pub fn form_with_choice<F: Future<Output = api::Result<()>> + 'static>(
    verbs: [&'static str; 2],
    fields: AnyView,
    send: impl Fn(bool) -> F + 'static,
) -> AnyView {
    boxed_form(&verbs, fields, Box::new(move |pressed| Box::pin(send(pressed == 0))))
}

fn boxed_form(
    verbs: &[&'static str],
    fields: AnyView,
    send: Box<dyn Fn(usize) -> Work>,
) -> AnyView {
    let (task, pressed) = (Task::new(), StoredValue::new(0));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        task.run_boxed(send(pressed.get_value()));
    };
    let button = |(index, verb): (usize, &'static str)| {
        let class = if index == 0 { "button primary" } else { "button" };
        let busy = move || task.busy().to_string();
        view! { <button class=class aria-busy=busy on:click=move |_| pressed.set_value(index)>{verb}</button> }
            .into_any()
    };
    let buttons = row(list(verbs.iter().copied().enumerate().map(button)));
    view! { <form class="stack" on:submit=submit>{fields}{task.error()}{buttons}</form> }.into_any()
}

//! Data that comes from the server, with its loading and error states.

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::bind::Value;
use super::*;
use crate::api;

pub struct Remote<T: Value> {
    value: RwSignal<Option<Arc<T>>>,
    status: Status,
}

/// The part of a [`Remote`] that is the same for every type.
#[derive(Clone, Copy)]
struct Status {
    error: RwSignal<Option<api::Error>>,
    /// The newest request; replies to older ones are dropped.
    asked: StoredValue<u32>,
    waiting: RwSignal<bool>,
    again: Trigger,
}

impl<T: Value> Copy for Remote<T> {}
impl<T: Value> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Value + DeserializeOwned> Remote<T> {
    /// Fetches `path`, and again whenever a signal that it reads changes.
    pub fn at(path: impl Fn() -> String + 'static) -> Self {
        Self::new(move || api::get(path()))
    }
}

impl<T: Value + DeserializeOwned> Remote<Vec<T>> {
    /// Fetches every page of a list.
    pub fn all(path: impl Fn() -> String + 'static) -> Self {
        Self::new(move || api::get_all(path()))
    }
}

impl<T: Value> Remote<T> {
    pub fn new<F>(fetch: impl Fn() -> F + 'static) -> Self
    where
        F: Future<Output = api::Result<T>> + 'static,
    {
        let (value, status) = (RwSignal::new(None), Status::new());
        let remote = Self { value, status };
        status.follow(Box::new(move |request| {
            let reply = fetch();
            leptos::task::spawn_local(async move {
                let reply = reply.await;
                if status.settle(request, reply.as_ref().err()) {
                    match reply {
                        Ok(reply) => remote.set(reply),
                        Err(error) if error.code.is_temporary() => {}
                        Err(_) => value.set(None),
                    }
                }
            });
        }));
        remote
    }

    /// Fetches again every few seconds, while the tab is in view and `wanted` holds of the value.
    pub fn refreshing(self, seconds: u64, wanted: fn(&T) -> bool) -> Self {
        let tick = move || {
            let idle = self.status.waiting.try_get_untracked() == Some(false);
            if idle && !document().hidden() && self.peek().is_none_or(|value| wanted(&value)) {
                self.reload();
            }
        };
        every(Duration::from_secs(seconds), tick);
        self
    }

    pub fn is_waiting(self) -> bool {
        self.status.waiting.get()
    }

    pub fn reload(self) {
        self.status.again.notify();
    }

    pub fn get(self) -> Option<Arc<T>> {
        self.value.try_get().flatten()
    }

    /// The value, without subscribing to it.
    pub fn peek(self) -> Option<Arc<T>> {
        self.value.try_get_untracked().flatten()
    }

    pub fn set(self, value: T) {
        if self.peek().as_deref() != Some(&value) {
            self.value.try_set(Some(Arc::new(value)));
        }
    }

    /// Shows the value, and updates the view in place when it changes.
    pub fn view(self, show: impl Fn(&T) -> AnyView + Send + Sync + 'static) -> AnyView {
        let content =
            live(move || self.get().map_or_else(nothing, |value| untrack(|| show(&value))));
        self.with_status(content)
    }

    /// Builds a view from the first value, for editors that hold state of their own.
    pub fn once(self, show: impl Fn(&T) -> AnyView + Send + Sync + 'static) -> AnyView {
        let build = move || self.peek().map_or_else(nothing, |value| show(&value));
        self.with_status(when(move || self.get().is_some(), build))
    }

    /// Only the loading and error states, for a value that is drawn elsewhere.
    pub fn status(self) -> AnyView {
        self.with_status(nothing())
    }

    fn with_status(self, content: AnyView) -> AnyView {
        views![self.status.view(Signal::derive(move || self.get().is_some())), content]
    }
}

impl Status {
    fn new() -> Self {
        Self {
            error: RwSignal::new(None),
            asked: StoredValue::new(0),
            waiting: RwSignal::new(true),
            again: Trigger::new(),
        }
    }

    fn follow(self, ask: Box<dyn Fn(u32)>) {
        Effect::new(move || {
            self.again.track();
            self.waiting.set(true);
            self.asked.update_value(|request| *request += 1);
            ask(self.asked.get_value());
        });
    }

    /// Records how a request ended, and tells whether its reply is still wanted.
    fn settle(self, request: u32, error: Option<&api::Error>) -> bool {
        let wanted = self.asked.try_get_value() == Some(request);
        if wanted {
            self.waiting.set(false);
            if self.error.get_untracked().as_ref() != error {
                self.error.set(error.cloned());
            }
        }
        wanted
    }

    fn view(self, loaded: Signal<bool>) -> AnyView {
        live(move || match self.error.get() {
            Some(error) => {
                let retry = button("Try again").on(move || self.again.notify());
                block("failure", views![notice(Tone::Bad, error.to_string()), retry])
            }
            None if loaded.get() => nothing(),
            None => {
                view! { <div class="loading" role="status" aria-label="Loading"></div> }.into_any()
            }
        })
    }
}

//! The address, which says what a page shows, so that a reload, Back and a copied link keep it.

use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate};
use wasm_bindgen::JsValue;
use web_sys::UrlSearchParams;

use super::*;

/// The parameter that says which page of a list is showing.
pub const OFFSET: &str = "offset";

type Navigate = Box<dyn Fn(&str, NavigateOptions)>;

/// Make it while a view is built; use it at any time.
#[derive(Clone, Copy)]
pub struct Address {
    path: Memo<String>,
    query: Memo<String>,
    navigate: StoredValue<Navigate, LocalStorage>,
}

impl Address {
    pub fn current() -> Self {
        let (location, navigate) = (use_location(), use_navigate());
        let navigate: Navigate = Box::new(navigate);
        let navigate = StoredValue::new_local(navigate);
        Self { path: location.pathname, query: location.search, navigate }
    }

    /// The path and the query.
    pub fn get(self) -> String {
        joined(&self.path.read(), &self.query.read())
    }

    /// `path` with the present parameters, of which `changes` sets or removes some.
    pub fn with(self, path: &str, changes: &[(&str, Option<String>)]) -> String {
        let Some(parameters) = self.parameters() else { return path.to_owned() };
        for (name, value) in changes {
            match value {
                Some(value) => parameters.set(name, value),
                None => parameters.delete(name),
            }
        }
        joined(path, &String::from(parameters.to_string()))
    }

    /// One parameter. Setting it is one step in the history, and removes those that it `resets`.
    pub fn parameter(
        self,
        name: &'static str,
        resets: &'static [&'static str],
    ) -> Bind<Option<String>> {
        let read = move || self.parameters()?.get(name).filter(|value| !value.is_empty());
        let write = move |value| {
            if value == untrack(read) {
                return;
            }
            let changes: Vec<_> =
                resets.iter().map(|name| (*name, None)).chain([(name, value)]).collect();
            let address = untrack(|| self.with(&self.path.get(), &changes));
            self.go(&address, NavigateOptions { scroll: false, ..NavigateOptions::default() });
        };
        Bind::derived(read, write)
    }

    /// The router's own map of them decodes twice, which would spoil a name such as "50%25".
    fn parameters(self) -> Option<UrlSearchParams> {
        UrlSearchParams::new_with_str(&self.query.read()).ok()
    }

    fn go(self, address: &str, options: NavigateOptions) {
        self.navigate.try_with_value(|navigate| navigate(address, options));
    }
}

fn joined(path: &str, query: &str) -> String {
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

/// Goes to a page of the dashboard. Make it while a view is built; call it at any time.
pub fn navigator() -> impl Fn(&str) + Copy + Send + Sync + 'static {
    let address = Address::current();
    move |path| address.go(path, NavigateOptions::default())
}

/// The part of the path at `depth`, counted from 0, or an empty string.
pub fn segment(depth: usize) -> impl Fn() -> String + Copy + Send + Sync + 'static {
    let path = use_location().pathname;
    move || path.read().split('/').nth(depth + 1).unwrap_or_default().to_owned()
}

/// Keeps the address bar true to the page. The router leaves a followed link to its route
/// components, which the dashboard does without, and can miss a step after Forward.
pub fn keep_in_bar() {
    let address = Address::current();
    let show = move |wanted: &String| {
        let bar = window().location();
        let (path, query) = (bar.pathname()?, bar.search()?);
        if *wanted != joined(&path, query.trim_start_matches('?')) {
            window().history()?.push_state_with_url(&JsValue::NULL, "", Some(wanted))?;
        }
        if path != address.path.get_untracked() {
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        Ok::<_, JsValue>(())
    };
    Effect::watch(move || address.get(), move |wanted, _, _| drop(show(wanted)), false);
}

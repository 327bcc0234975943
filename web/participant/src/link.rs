//! The address that the participant came by.

use std::collections::BTreeMap;

use leptos::prelude::window;
use web_sys::UrlSearchParams;

pub struct Link {
    pub slug: String,
    pub parameters: BTreeMap<String, String>,
}

impl Link {
    pub fn current() -> Self {
        let location = window().location();
        let path = location.pathname().unwrap_or_default();
        let mut parameters = BTreeMap::new();
        if let Ok(query) = UrlSearchParams::new_with_str(&location.search().unwrap_or_default()) {
            for name in query.keys().into_iter().filter_map(|name| name.ok()?.as_string()) {
                let value = query.get(&name).unwrap_or_default();
                parameters.insert(name, value);
            }
        }
        Self { slug: path.rsplit('/').next().unwrap_or_default().to_owned(), parameters }
    }

    /// Without the parameters, and as a person would read it.
    pub fn address(&self) -> String {
        format!("{}/s/{}", window().location().host().unwrap_or_default(), self.slug)
    }

    /// Those of its parameters that have one of these names.
    pub fn kept(&self, names: &[String]) -> BTreeMap<String, String> {
        let mut kept = self.parameters.clone();
        kept.retain(|name, _| names.contains(name));
        kept
    }

    pub fn is_preview(&self) -> bool {
        self.parameters.contains_key("preview")
    }
}

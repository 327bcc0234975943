//! Buttons, and links that look like them.

use super::*;

/// A button under construction.
pub struct Button {
    label: String,
    class: &'static str,
    icon: Option<Icon>,
    disabled: Signal<bool>,
}

pub fn button(label: impl Into<String>) -> Button {
    Button { label: label.into(), class: "button", icon: None, disabled: Signal::stored(false) }
}

/// A button that shows only its icon; the label is for screen readers and the pointer.
pub fn icon_button(icon: Icon, label: impl Into<String>) -> Button {
    Button { class: "button quiet bare", ..button(label).icon(icon) }
}

impl Button {
    pub fn primary(self) -> Self {
        Self { class: "button primary", ..self }
    }

    pub fn danger(self) -> Self {
        Self { class: "button danger", ..self }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn disabled(self, disabled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { disabled: Signal::derive(disabled), ..self }
    }

    fn face(&self) -> AnyView {
        views![self.icon.map(Icon::view), view! { <span>{self.label.clone()}</span> }]
    }

    pub fn on(self, press: impl Fn() + 'static) -> AnyView {
        self.on_boxed(Box::new(press))
    }

    fn on_boxed(self, press: Box<dyn Fn()>) -> AnyView {
        let title = self.class.ends_with("bare").then(|| self.label.clone());
        view! {
            <button type="button" class=self.class title=title disabled=self.disabled on:click=move |_| press()>
                {self.face()}
            </button>
        }
        .into_any()
    }

    /// A link to a page of the dashboard.
    pub fn to(self, href: String) -> AnyView {
        view! { <a class=self.class href=href>{self.face()}</a> }.into_any()
    }

    /// A link that opens in a new tab.
    pub fn opens(self, href: String) -> AnyView {
        view! { <a class=self.class href=href target="_blank" rel="noopener">{self.face()}</a> }
            .into_any()
    }

    pub fn downloads(self, href: String) -> AnyView {
        view! { <a class=self.class href=href download="">{self.face()}</a> }.into_any()
    }
}

/// Text to be pasted elsewhere, such as a link or a token.
pub fn copyable(label: &'static str, text: String) -> AnyView {
    let shown = view! { <input readonly aria-label=label prop:value=text.clone() on:focus:target=|event| event.target().select() /> };
    block("copyable", views![shown, copy_button("Copy", text)])
}

pub fn copy_button(label: &'static str, text: String) -> AnyView {
    button(label).icon(Icon::Copy).on(move || {
        if !window().is_secure_context() {
            return overlay::toast("Browsers copy only over HTTPS. Select the text instead.");
        }
        let written = window().navigator().clipboard().write_text(&text);
        leptos::task::spawn_local(async move {
            overlay::toast(match wasm_bindgen_futures::JsFuture::from(written).await {
                Ok(_) => "Copied",
                Err(_) => "The browser refused to copy. Select the text instead.",
            });
        });
    })
}

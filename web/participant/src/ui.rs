//! Shows pages and waits for their answers.

use std::any::Any;

use futures::StreamExt;
use futures::channel::mpsc;
use leptos::prelude::*;
use tacit_protocol::study::Text;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::HtmlElement;

use crate::browser;
use crate::texts::{paragraphs, say};

/// The containers in `index.html`, from back to front.
#[derive(Clone, Copy)]
pub enum Layer {
    Page,
    Prompt,
    Notices,
}

impl Layer {
    pub fn element(self) -> HtmlElement {
        let id = match self {
            Self::Page => "page",
            Self::Prompt => "prompt",
            Self::Notices => "notices",
        };
        document().get_element_by_id(id).expect_throw("index.html has it").unchecked_into()
    }

    pub fn show(self, view: impl FnOnce() -> AnyView + 'static) -> Shown {
        self.mount(Box::new(view))
    }

    /// Shows a view that answers through a [`Reply`].
    pub fn ask<T: 'static>(self, view: impl FnOnce(Reply<T>) -> AnyView + 'static) -> Asked<T> {
        let (sender, answers) = mpsc::channel(0);
        let shown = self.show(move || view(Reply(StoredValue::new_local(sender))));
        Asked { answers, _shown: shown }
    }

    fn mount(self, view: Box<dyn FnOnce() -> AnyView>) -> Shown {
        if let Ok(Some(placeholder)) = self.element().query_selector("#starting") {
            placeholder.remove();
        }
        let shown = Shown { _mounted: Box::new(mount_to(self.element(), view)) };
        // Keyboards and screen readers start each page from its heading.
        if let Ok(Some(heading)) = self.element().query_selector("h1") {
            self.element().set_scroll_top(0);
            heading.unchecked_into::<HtmlElement>().focus().ok();
        }
        shown
    }
}

/// A view that stays until this is dropped.
#[must_use]
pub struct Shown {
    _mounted: Box<dyn Any>,
}

#[must_use]
pub struct Asked<T> {
    answers: mpsc::Receiver<T>,
    _shown: Shown,
}

impl<T> Asked<T> {
    pub async fn answer(&mut self) -> T {
        self.answers.select_next_some().await
    }
}

pub struct Reply<T>(StoredValue<mpsc::Sender<T>, LocalStorage>);

impl<T> Clone for Reply<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Reply<T> {}

impl<T: 'static> Reply<T> {
    pub fn send(self, answer: T) {
        self.0.update_value(|sender| drop(sender.try_send(answer)));
    }
}

impl<T: Clone + 'static> Reply<T> {
    /// A button that gives `answer`. `look` is `primary`, `quiet`, `danger` or empty.
    pub fn button(self, look: &'static str, label: Text, answer: T) -> AnyView {
        button(look, label, Signal::stored(true), Box::new(move || self.send(answer.clone())))
    }

    /// The page's main button, which works only while `enabled`.
    pub fn button_when(self, enabled: Signal<bool>, label: Text, answer: T) -> AnyView {
        button("primary", label, enabled, Box::new(move || self.send(answer.clone())))
    }
}

pub fn button(look: &str, label: Text, enabled: Signal<bool>, act: Box<dyn Fn()>) -> AnyView {
    view! {
        <button
            type="button"
            class=format!("button {look}")
            disabled=move || !enabled.get()
            on:click=move |click| {
                // The second half of a double click would land on the next page's button.
                if click.detail() < 2 {
                    act();
                }
            }
        >
            {say(label)}
        </button>
    }
    .into_any()
}

/// Shows a page until it is answered.
pub async fn ask<T: 'static>(view: impl FnOnce(Reply<T>) -> AnyView + 'static) -> T {
    Layer::Page.ask(view).answer().await
}

/// The frame of every page: a heading, a body, and a row of buttons.
pub fn sheet(title: String, body: AnyView, actions: Vec<AnyView>) -> AnyView {
    view! {
        <section class="sheet">
            <p class="eyebrow">{say(Text::Title)}</p>
            <h1 tabindex="-1">{title}</h1>
            {body}
            <div class="actions">{actions}</div>
        </section>
    }
    .into_any()
}

/// A sheet of text alone.
pub fn message(title: Text, body: Text, actions: Vec<AnyView>) -> AnyView {
    sheet(say(title), paragraphs(&say(body)), actions)
}

/// Says what the app is waiting for.
pub fn waiting(text: Text) -> Shown {
    Layer::Page.show(move || {
        view! { <p class="waiting" role="status"><span class="spinner"></span>{say(text)}</p> }
            .into_any()
    })
}

/// A few words at the screen's edge, which block nothing.
pub fn notice(text: Text) -> Shown {
    Layer::Notices.show(move || view! { <p class="toast">{say(text)}</p> }.into_any())
}

/// A bar for a share from 0 to 1, which goes once it is full.
pub fn progress(label: Text, share: Signal<f64>) -> AnyView {
    let is_full = move || share.get() >= 1.0;
    view! {
        <label class="progress" hidden=is_full>
            {say(label)}
            <progress value=move || share.get()></progress>
        </label>
    }
    .into_any()
}

/// A box around an element that is driven by hand, frame by frame, and not by signals.
pub fn holding(class: &'static str, element: &HtmlElement) -> AnyView {
    let (holder, element) = (NodeRef::<leptos::html::Div>::new(), element.clone());
    holder.on_load(move |holder| drop(holder.append_child(&element)));
    view! { <div class=class node_ref=holder></div> }.into_any()
}

/// Fills the screen with a backdrop of the given class and one element on it, at once.
pub fn scene(class: &str, element: &HtmlElement) -> Scene {
    let backdrop: HtmlElement = browser::element("div", &format!("scene {class}"));
    backdrop.append_child(element).ok();
    Layer::Page.element().append_child(&backdrop).ok();
    Scene(backdrop)
}

#[must_use]
pub struct Scene(HtmlElement);

impl Scene {
    pub fn set_style(&self, property: &str, value: &str) {
        browser::set_style(&self.0, property, value);
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.0.remove();
    }
}

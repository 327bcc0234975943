//! Cards, buttons, badges and the other static furniture.

use std::sync::Arc;

use leptos::prelude::*;

use super::Icon;
use super::bind::Value;

pub type Build = Arc<dyn Fn() -> AnyView + Send + Sync>;

/// What a colour says.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Neutral,
    Accent,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Accent => "accent",
            Self::Good => "good",
            Self::Warning => "warn",
            Self::Bad => "bad",
        }
    }
}

pub fn nothing() -> AnyView {
    ().into_any()
}

/// A `<div>` that the stylesheet lays out by its class.
pub fn block(class: &'static str, content: AnyView) -> AnyView {
    view! { <div class=class>{content}</div> }.into_any()
}

/// Views in a row that wraps.
pub fn row(content: AnyView) -> AnyView {
    block("row", content)
}

pub fn list(items: impl IntoIterator<Item = AnyView>) -> AnyView {
    items.into_iter().collect::<Vec<_>>().into_any()
}

/// A view that follows the signals which `build` reads.
pub fn live(build: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    following(Arc::new(build))
}

fn following(build: Build) -> AnyView {
    (move || build()).into_any()
}

/// A view that is built afresh, with none of its old elements, whenever `key` changes.
pub fn keyed<K: Value>(
    key: impl Fn() -> K + Send + Sync + 'static,
    build: impl Fn(K) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let key = Memo::new(move |_| key());
    let turn = Memo::new(move |last: Option<&u32>| key.with(|_| last.map_or(0, |last| last + 1)));
    afresh(turn, Arc::new(move || untrack(|| build(key.get()))))
}

fn afresh(turn: Memo<u32>, build: Build) -> AnyView {
    view! { <For each=move || [turn.get()] key=|turn| *turn children=move |_| build() /> }
        .into_any()
}

/// A view that is there while `condition` holds.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    build: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    keyed(condition, move |holds| if holds { build() } else { nothing() })
}

pub fn muted(text: impl Into<String>) -> AnyView {
    view! { <span class="muted">{text.into()}</span> }.into_any()
}

pub fn prose(text: impl Into<String>) -> AnyView {
    view! { <p class="prose">{text.into()}</p> }.into_any()
}

pub fn code(text: impl Into<String>) -> AnyView {
    view! { <code>{text.into()}</code> }.into_any()
}

pub fn link(href: String, text: impl Into<String>) -> AnyView {
    view! { <a href=href>{text.into()}</a> }.into_any()
}

pub fn badge(tone: Tone, text: impl Into<String>) -> AnyView {
    view! { <span class=format!("notice badge {}", tone.class())>{text.into()}</span> }.into_any()
}

pub fn notice(tone: Tone, text: impl Into<String>) -> AnyView {
    let role = if tone == Tone::Bad { "alert" } else { "note" };
    let icon = match tone {
        Tone::Good => Icon::Check.view(),
        Tone::Warning | Tone::Bad => Icon::Alert.view(),
        Tone::Neutral | Tone::Accent => nothing(),
    };
    view! { <p class=format!("notice {}", tone.class()) role=role>{icon}<span>{text.into()}</span></p> }
        .into_any()
}

/// The head of a page, which also names the browser's tab.
pub fn heading(title: &str, detail: AnyView, actions: AnyView) -> AnyView {
    document().set_title(&format!("{title} · Tacit"));
    view! {
        <header class="heading">
            <div><h1>{title.to_owned()}</h1><div class="row muted">{detail}</div></div>
            {row(actions)}
        </header>
    }
    .into_any()
}

pub fn card(title: &str, about: &str, content: AnyView) -> AnyView {
    card_with(title, about, nothing(), content)
}

/// A card with controls beside its title.
pub fn card_with(title: &str, about: &str, actions: AnyView, content: AnyView) -> AnyView {
    let about = (!about.is_empty()).then(|| view! { <p>{about.to_owned()}</p> });
    view! {
        <section class="card">
            <header><div><h2>{title.to_owned()}</h2>{about}</div>{row(actions)}</header>
            {content}
        </section>
    }
    .into_any()
}

/// Details that stay folded until asked for.
pub fn folded(summary: &str, content: AnyView) -> AnyView {
    view! { <details><summary>{summary.to_owned()}</summary>{block("stack", content)}</details> }
        .into_any()
}

/// What stands where there is nothing to show yet.
pub fn empty(icon: Icon, title: &'static str, help: impl Into<String>) -> AnyView {
    view! { <div class="empty">{icon.view()}<h3>{title}</h3><p>{help.into()}</p></div> }.into_any()
}

/// One headline figure.
pub fn stat(label: &'static str, value: String, detail: impl Into<String>) -> AnyView {
    view! { <div class="stat"><span>{label}</span><strong>{value}</strong><small>{detail.into()}</small></div> }
        .into_any()
}

/// Names and values.
pub fn facts(facts: Vec<(&str, String)>) -> AnyView {
    let fact = |(name, value): (&str, String)| {
        view! { <div><dt>{name.to_owned()}</dt><dd>{value}</dd></div> }
    };
    view! { <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl> }.into_any()
}

/// A bar that is filled to `fraction`.
pub fn progress(label: String, fraction: f64) -> AnyView {
    view! {
        <label class="progress">
            <span>{label}</span>
            <span class="muted">{super::format::percent(fraction)}</span>
            <progress value=fraction></progress>
        </label>
    }
    .into_any()
}

/// Links to the parts of a page: the address, the name, and whether it is the current one.
pub fn tabs(class: &'static str, label: &'static str, tabs: Vec<(String, &str, bool)>) -> AnyView {
    let tab = |(href, name, current): (String, &str, bool)| {
        view! { <a href=href aria-current=current.then_some("page")>{name.to_owned()}</a> }
    };
    view! { <nav class=class aria-label=label>{tabs.into_iter().map(tab).collect_view()}</nav> }
        .into_any()
}

pub fn brand() -> AnyView {
    view! { <a class="brand" href="/"><img src="/app/shared/icon.svg" alt="" width="28" height="28" />"Tacit"</a> }
        .into_any()
}

pub fn not_found() -> AnyView {
    let help = "The address may be mistyped, or what it led to may have been erased.";
    empty(Icon::Question, "There is no such page", help)
}

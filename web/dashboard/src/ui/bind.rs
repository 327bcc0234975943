//! Two-way bindings to parts of a document that is being edited.

use std::str::FromStr;

use leptos::prelude::*;

/// What a form can edit.
pub trait Value: Clone + PartialEq + Send + Sync + 'static {}
impl<T: Clone + PartialEq + Send + Sync + 'static> Value for T {}

/// A value that can be read reactively and replaced.
pub struct Bind<T: Value> {
    value: Signal<T>,
    replace: Callback<T>,
}

impl<T: Value> Copy for Bind<T> {}
impl<T: Value> Clone for Bind<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Value> Bind<T> {
    pub fn new(initial: T) -> Self {
        let signal = RwSignal::new(initial);
        Self { value: signal.into(), replace: Callback::new(move |value| signal.set(value)) }
    }

    pub fn derived(
        read: impl Fn() -> T + Send + Sync + 'static,
        replace: impl Fn(T) + Send + Sync + 'static,
    ) -> Self {
        Self { value: Memo::new(move |_| read()).into(), replace: Callback::new(replace) }
    }

    pub fn get(self) -> T {
        self.value.get()
    }

    pub fn with<U>(self, read: impl FnOnce(&T) -> U) -> U {
        self.value.with(read)
    }

    /// The value, without subscribing to it.
    pub fn peek(self) -> T {
        self.value.get_untracked()
    }

    /// Does nothing once the page is gone, so a late reply may call it.
    pub fn set(self, value: T) {
        self.replace.try_run(value);
    }

    pub fn update(self, change: impl FnOnce(&mut T)) {
        if let Some(mut value) = self.value.try_get_untracked() {
            change(&mut value);
            self.set(value);
        }
    }

    /// The same value in another form, such as seconds for milliseconds.
    pub fn map<U: Value>(
        self,
        read: impl Fn(T) -> U + Send + Sync + 'static,
        write: impl Fn(&mut T, U) + Send + Sync + 'static,
    ) -> Bind<U> {
        Bind::derived(move || read(self.get()), move |new| self.update(|whole| write(whole, new)))
    }

    /// One field.
    pub fn part<U: Value>(self, field: fn(&mut T) -> &mut U) -> Bind<U> {
        self.map(move |mut whole| field(&mut whole).clone(), move |whole, new| *field(whole) = new)
    }

    /// A part that may cease to exist, such as a variant's field. It then reads as it
    /// first did and ignores writes, until its editor is taken off the page.
    pub fn try_part<U: Value>(
        self,
        find: impl Fn(&mut T) -> Option<&mut U> + Clone + Send + Sync + 'static,
    ) -> Option<Bind<U>> {
        let first = find(&mut self.peek())?.clone();
        let find_again = find.clone();
        Some(self.map(
            move |mut whole| find(&mut whole).map_or_else(|| first.clone(), |part| part.clone()),
            move |whole, new| {
                if let Some(part) = find_again(whole) {
                    *part = new;
                }
            },
        ))
    }

    /// A view that is built again only when `key` changes, so that typing in it keeps the focus.
    pub fn keyed<K: Value>(
        self,
        key: impl Fn(T) -> K + Send + Sync + 'static,
        build: impl Fn(K) -> AnyView + Send + Sync + 'static,
    ) -> AnyView {
        super::keyed(move || key(self.get()), build)
    }
}

impl<T: Value> Bind<Vec<T>> {
    /// An editor for each item, given its index.
    pub fn each(self, edit: impl Fn(usize, Bind<T>) -> AnyView + Send + Sync + 'static) -> AnyView {
        self.keyed(
            |items| items.len(),
            move |count| {
                let item = |index| Some(edit(index, self.item(move |_| Some(index))?));
                super::list((0..count).filter_map(item))
            },
        )
    }

    /// The item at the index that `find` gives; like [`Self::try_part`], but copying no others.
    pub fn item(
        self,
        find: impl Fn(&[T]) -> Option<usize> + Clone + Send + Sync + 'static,
    ) -> Option<Bind<T>> {
        let find_again = find.clone();
        let read = move || self.value.with(|all| all.get(find(all)?).cloned());
        let first = untrack(&read)?;
        let write = move |new| {
            self.update(|all| {
                if let Some(item) = find_again(all).and_then(|index| all.get_mut(index)) {
                    *item = new;
                }
            });
        };
        Some(Bind::derived(move || read().unwrap_or_else(|| first.clone()), write))
    }

    /// Whether the list holds `item`.
    pub fn has(self, item: T) -> Bind<bool> {
        let sought = item.clone();
        self.map(
            move |items| items.contains(&sought),
            move |items, wanted| {
                items.retain(|other| *other != item);
                items.extend(wanted.then(|| item.clone()));
            },
        )
    }

    pub fn remove(self, index: usize) {
        self.update(|items| drop((index < items.len()).then(|| items.remove(index))));
    }
}

impl Bind<f64> {
    /// A share from 0 to 1 as a percentage.
    pub fn percent(self) -> Self {
        self.map(to_percent, |share, percent| *share = from_percent(percent))
    }
}

impl Bind<Option<f64>> {
    /// A share from 0 to 1 as a percentage.
    pub fn percent(self) -> Self {
        self.map(|share| share.map(to_percent), |share, percent| *share = percent.map(from_percent))
    }
}

/// Both round off only the error of binary fractions, so that 3.5 reads back as it was typed.
fn to_percent(share: f64) -> f64 {
    (share * 1e12).round() / 1e10
}

fn from_percent(percent: f64) -> f64 {
    (percent * 1e10).round() / 1e12
}

impl Bind<Option<String>> {
    /// Text that cannot be parsed stands for none.
    pub fn parsed<U: Value + FromStr + ToString>(self) -> Bind<Option<U>> {
        self.map(|text| text?.parse().ok(), |text, new| *text = new.as_ref().map(U::to_string))
    }

    /// Empty text stands for none.
    pub fn or_empty(self) -> Bind<String> {
        self.map(Option::unwrap_or_default, |old, new| *old = (!new.is_empty()).then_some(new))
    }
}

impl Bind<Vec<String>> {
    /// One item to a line. The text is kept apart, so that a line just begun does not vanish.
    pub fn lines(self) -> Bind<String> {
        let split = |text: &str| -> Vec<String> {
            text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect()
        };
        let typed = RwSignal::new(String::new());
        Bind::derived(
            move || {
                let (items, text) = (self.get(), typed.get());
                if split(&text) == items { text } else { items.join("\n") }
            },
            move |text| {
                self.set(split(&text));
                typed.set(text);
            },
        )
    }
}

/// Binds one field of a variant: `variant!(kind, StepKind::Video { muted })`.
macro_rules! variant {
    ($bind:expr, $($variant:path { $field:ident })|+) => {
        $bind.try_part(|value| match value {
            $($variant { $field, .. } => Some($field),)+
            _ => None,
        })
    };
}
pub(crate) use variant;

//! Labelled form controls.

use std::ops::RangeInclusive;

use leptos::prelude::*;

use super::Bind;
use super::bind::Value;

/// A label and an optional hint, which one of the methods turns into a control.
pub struct Field {
    label: String,
    hint: Option<String>,
    placeholder: String,
    required: bool,
    when_left: bool,
}

impl Field {
    pub fn new(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            hint: None,
            placeholder: String::new(),
            required: false,
            when_left: false,
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn placeholder(self, placeholder: impl Into<String>) -> Self {
        Self { placeholder: placeholder.into(), ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Takes a line of text when the field is left, not at every key.
    pub fn when_left(self) -> Self {
        Self { when_left: true, ..self }
    }

    fn around(self, control: AnyView) -> AnyView {
        view! {
            <label class="field">
                <span class="label">{self.label}</span>
                {control}
                {self.hint.map(|hint| view! { <small>{hint}</small> })}
            </label>
        }
        .into_any()
    }

    pub fn text(self, text: Bind<String>) -> AnyView {
        self.input("text", "off", text)
    }

    /// An `<input>` of the given `type` and `autocomplete`.
    pub fn input(self, kind: &'static str, purpose: &'static str, text: Bind<String>) -> AnyView {
        let when_left = self.when_left;
        let take = move |event: web_sys::Event| {
            if !when_left || event.type_() == "change" {
                text.set(event_target_value(&event));
            }
        };
        let control = view! {
            <input
                type=kind
                autocomplete=purpose
                required=self.required
                placeholder=self.placeholder.clone()
                prop:value=move || text.get()
                on:input=take
                on:change=take
            />
        };
        self.around(control.into_any())
    }

    pub fn paragraphs(self, rows: u32, text: Bind<String>) -> AnyView {
        let control = view! {
            <textarea
                rows=rows
                required=self.required
                placeholder=self.placeholder.clone()
                prop:value=move || text.get()
                on:input=move |event| text.set(event_target_value(&event))
            ></textarea>
        };
        self.around(control.into_any())
    }

    /// A number that may be left empty. It is taken when it is complete, not at every key.
    fn decimal(
        self,
        range: RangeInclusive<f64>,
        step: &'static str,
        number: Bind<Option<f64>>,
    ) -> AnyView {
        let shown = move || number.get().map(|number| number.to_string()).unwrap_or_default();
        let control = view! {
            <input
                type="number"
                min=*range.start()
                max=*range.end()
                step=step
                required=self.required
                placeholder=self.placeholder.clone()
                prop:value=shown
                on:change:target=move |event| {
                    let input = event.target();
                    if input.report_validity() {
                        number.set(input.value().parse().ok());
                    }
                }
            />
        };
        self.around(control.into_any())
    }

    pub fn optional_number(self, range: RangeInclusive<f64>, number: Bind<Option<f64>>) -> AnyView {
        self.decimal(range, "any", number)
    }

    pub fn number(self, range: RangeInclusive<f64>, number: Bind<f64>) -> AnyView {
        let optional = number.map(Some, |old, new| *old = new.unwrap_or(*old));
        self.required().optional_number(range, optional)
    }

    pub fn optional_count(self, range: RangeInclusive<u32>, count: Bind<Option<u32>>) -> AnyView {
        let number = count.map(|n| n.map(f64::from), |old, new| *old = new.map(|n| n as u32));
        self.decimal(f64::from(*range.start())..=f64::from(*range.end()), "1", number)
    }

    pub fn count(self, range: RangeInclusive<u32>, count: Bind<u32>) -> AnyView {
        let optional = count.map(Some, |old, new| *old = new.unwrap_or(*old));
        self.required().optional_count(range, optional)
    }

    pub fn check(self, checked: Bind<bool>) -> AnyView {
        view! {
            <label class="check">
                <input
                    type="checkbox"
                    prop:checked=move || checked.get()
                    on:change=move |event| checked.set(event_target_checked(&event))
                />
                <span>
                    <span class="label">{self.label}</span>
                    {self.hint.map(|hint| view! { <small>{hint}</small> })}
                </span>
            </label>
        }
        .into_any()
    }

    pub fn select<T: Value>(self, options: Vec<(T, String)>, value: Bind<T>) -> AnyView {
        let (labels, chosen) = by_index(options, value);
        self.select_index(labels, chosen)
    }

    fn select_index(self, labels: Vec<String>, chosen: Bind<Option<usize>>) -> AnyView {
        let option = |(index, label): (usize, String)| {
            let selected = move || chosen.get() == Some(index);
            view! { <option value=index prop:selected=selected>{label}</option> }
        };
        let control = view! {
            <select on:change=move |event| chosen.set(event_target_value(&event).parse().ok())>
                {labels.into_iter().enumerate().map(option).collect_view()}
            </select>
        };
        self.around(control.into_any())
    }
}

/// Options for a select or a segmented control.
pub fn choices<T>(options: impl IntoIterator<Item = (T, &'static str)>) -> Vec<(T, String)> {
    options.into_iter().map(|(value, label)| (value, label.to_owned())).collect()
}

fn by_index<T: Value>(
    options: Vec<(T, String)>,
    value: Bind<T>,
) -> (Vec<String>, Bind<Option<usize>>) {
    let (values, labels): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    let known = values.clone();
    let chosen = Bind::derived(
        move || known.iter().position(|option| *option == value.get()),
        move |index| {
            if let Some(option) = index.and_then(|index| values.get(index)) {
                value.set(option.clone());
            }
        },
    );
    (labels, chosen)
}

/// A few options side by side, of which one is pressed.
pub fn segmented<T: Value>(
    label: &'static str,
    options: Vec<(T, String)>,
    value: Bind<T>,
) -> AnyView {
    let (labels, chosen) = by_index(options, value);
    segmented_index(label, labels, chosen)
}

fn segmented_index(
    label: &'static str,
    labels: Vec<String>,
    chosen: Bind<Option<usize>>,
) -> AnyView {
    let button = |(index, label): (usize, String)| {
        view! {
            <button
                type="button"
                aria-pressed=move || (chosen.get() == Some(index)).to_string()
                on:click=move |_| chosen.set(Some(index))
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="segmented" role="group" aria-label=label>
            {labels.into_iter().enumerate().map(button).collect_view()}
        </div>
    }
    .into_any()
}

//! A question, answered in words, by choice or on a scale.

use leptos::prelude::*;
use tacit_protocol::study::{AnswerFormat, Question, Text};

use crate::pause;
use crate::presenter::{Presenter, Stop};
use crate::ui::{self, Layer};

const TEXT_LIMIT: usize = 10_000;

pub async fn ask(
    presenter: &Presenter,
    Question { prompt, format, required }: Question,
) -> Result<Vec<String>, Stop> {
    let mut page = Layer::Page.ask(move |reply| {
        let values = RwSignal::new(Vec::new());
        let may_go_on = Signal::derive(move || !required || !values.read().is_empty());
        let submit = Box::new(move || reply.send(values.get_untracked()));
        let actions =
            vec![ui::button("primary", Text::Continue, may_go_on, submit), pause::button()];
        ui::sheet(prompt.clone(), field(prompt, format, values), actions)
    });
    presenter.play(&mut page).await
}

fn field(prompt: String, format: AnswerFormat, values: RwSignal<Vec<String>>) -> AnyView {
    match format {
        AnswerFormat::Text => {
            let typed = move |event| {
                let text = event_target_value(&event).trim().to_owned();
                values.set(Vec::from_iter((!text.is_empty()).then_some(text)));
            };
            view! { <textarea rows="5" maxlength=TEXT_LIMIT aria-label=prompt on:input=typed /> }
                .into_any()
        }
        AnswerFormat::Choice { options, multiple } => {
            choices("choices", prompt, options, multiple, values)
        }
        AnswerFormat::Scale { min, max, min_label, max_label } => {
            let numbers = (min..=max).map(|number| number.to_string()).collect();
            view! {
                {choices("choices scale", prompt, numbers, false, values)}
                <p class="scale-ends muted"><span>{min_label}</span><span>{max_label}</span></p>
            }
            .into_any()
        }
    }
}

fn choices(
    class: &'static str,
    prompt: String,
    options: Vec<String>,
    multiple: bool,
    values: RwSignal<Vec<String>>,
) -> AnyView {
    let order = StoredValue::new(options.clone());
    let choice = move |option: String| {
        let label = option.clone();
        let toggle = move |event| {
            let (is_on, earlier) = (event_target_checked(&event), values.get_untracked());
            let is_chosen =
                |it: &String| if *it == option { is_on } else { multiple && earlier.contains(it) };
            values.set(order.get_value().into_iter().filter(is_chosen).collect());
        };
        let kind = if multiple { "checkbox" } else { "radio" };
        view! { <label><input type=kind name="answer" on:change=toggle />{label}</label> }
    };
    let options = options.into_iter().map(choice).collect_view();
    view! { <div class=class role="group" aria-label=prompt>{options}</div> }.into_any()
}

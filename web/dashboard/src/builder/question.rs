//! The editor of a question.

use tacit_protocol::study::AnswerFormat::{self, Choice, Scale, Text};
use tacit_protocol::study::Question;

use super::beside;
use crate::ui::*;

pub fn editor(question: Bind<Question>) -> AnyView {
    let format = question.part(|question| &mut question.format);
    let sort = format.map(|format| blank(&format), |format, new| *format = new);
    let sorts = choices([(Text, "Free text"), (choice(), "A choice"), (scale(), "A scale")]);
    views![
        Field::new("Question").paragraphs(2, question.part(|question| &mut question.prompt)),
        Field::new("Answer").select(sorts, sort),
        keyed(move || sort.get(), move |_| details(format).into_any()),
        Field::new("An answer is required").check(question.part(|question| &mut question.required)),
    ]
}

fn choice() -> AnswerFormat {
    Choice { options: Vec::new(), multiple: false }
}

fn scale() -> AnswerFormat {
    Scale { min: 1, max: 7, min_label: String::new(), max_label: String::new() }
}

/// A new format of the same sort.
fn blank(format: &AnswerFormat) -> AnswerFormat {
    match format {
        Text => Text,
        Choice { .. } => choice(),
        Scale { .. } => scale(),
    }
}

fn details(format: Bind<AnswerFormat>) -> Option<AnyView> {
    let end = |label, end: Bind<i32>| {
        Field::new(label).number(-100.0..=100.0, end.map(f64::from, |end, new| *end = new as i32))
    };
    Some(match format.peek() {
        Text => nothing(),
        Choice { .. } => views![
            Field::new("Options")
                .hint("One to a line.")
                .paragraphs(4, variant!(format, Choice { options })?.lines()),
            Field::new("Allow several").check(variant!(format, Choice { multiple })?),
        ],
        Scale { .. } => beside(views![
            end("Lowest", variant!(format, Scale { min })?),
            Field::new("Label of the lowest").text(variant!(format, Scale { min_label })?),
            end("Highest", variant!(format, Scale { max })?),
            Field::new("Label of the highest").text(variant!(format, Scale { max_label })?),
        ]),
    })
}

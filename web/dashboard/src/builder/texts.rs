//! The consent text, and every other text that participants see.

use tacit_protocol::study::{Presentation, Text};

use super::{Draft, beside, group};
use crate::ui::*;

const CONSENT: [(Text, &str); 3] = [
    (Text::Title, "Title of the study"),
    (Text::ConsentTitle, "Heading"),
    (Text::ConsentBody, "Consent text"),
];

pub fn section(draft: Draft) -> AnyView {
    let presentation = draft.design.part(|design| &mut design.presentation);
    let consent = CONSENT.map(|(text, label)| field(presentation, text, label.into()));
    let pages = views![
        Field::new("Ask for the screen's size")
            .hint("By bank card or diagonal. Without it, degrees and centimetres are estimates.")
            .check(presentation.part(|all| &mut all.measure_screen)),
        Field::new("Offer a live gaze dot at the end")
            .check(presentation.part(|all| &mut all.live_gaze)),
    ];
    let others = Text::ALL.iter().filter(|text| CONSENT.iter().all(|(known, _)| known != *text));
    let others = others.map(|&text| field(presentation, text, format::words(text.key())));
    let language = views![
        beside(
            Field::new("Language")
                .hint("A tag such as en, de or pt-BR.")
                .text(presentation.part(|all| &mut all.language))
        ),
        Field::new("Written from right to left")
            .check(presentation.part(|all| &mut all.right_to_left)),
        folded("All other texts", list(others)),
    ];
    let about = "Nothing is sent before a participant agrees. The version and the time are stored. \
        Eye images and head measurements are personal data, so do not call them anonymous.";
    views![
        group(draft, "Consent", about, list(consent)),
        group(draft, "Around the steps", "", pages),
        group(draft, "Language", "Replace each text to run the study in any language.", language),
    ]
}

/// Shows the English text until it is replaced, and again once the replacement is emptied.
fn field(presentation: Bind<Presentation>, text: Text, label: String) -> AnyView {
    let emptied = RwSignal::new(false);
    let read = move || {
        presentation.with(|all| match all.texts.get(text.key()) {
            None if emptied.get() => String::new(),
            _ => all.text(text).to_owned(),
        })
    };
    let value = Bind::derived(read, move |new: String| {
        emptied.set(new.is_empty());
        presentation.update(|all| {
            all.texts.remove(text.key());
            if !new.is_empty() && new != text.english() {
                all.texts.insert(text.key().into(), new);
            }
        });
    });
    let field = Field::new(label).placeholder(text.english());
    match text.english().len() {
        ..100 => field.text(value),
        length => field.paragraphs(length as u32 / 70 + 1, value),
    }
}

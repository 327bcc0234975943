//! A study's name, how long its data is kept, and which other sites may use it.

use super::{Draft, beside, group};
use crate::ui::*;

pub fn section(draft: Draft) -> AnyView {
    let name = Field::new("Name").hint("Participants do not see it.").required().text(draft.name);
    let retention = draft.settings.part(|all| &mut all.retention);
    let days = |label, hint, days| {
        Field::new(label).hint(hint).placeholder("For ever").optional_count(1..=36_500, days)
    };
    let keep = beside(views![
        days(
            "Days to keep eye features",
            "The gaze stays, but the session can no longer be recalibrated.",
            retention.part(|all| &mut all.delete_features_after_days),
        ),
        days(
            "Days to keep recruitment ids",
            "The pseudonym stays.",
            retention.part(|all| &mut all.delete_recruitment_ids_after_days),
        ),
    ]);
    let origins = Field::new("Allowed origins")
        .placeholder("https://lab.example")
        .hint("One to a line.")
        .paragraphs(2, draft.settings.part(|all| &mut all.allowed_origins).lines());
    let about_origins = "Sites that may run Tacit's tracker in their own pages and send data here.";
    views![
        group(draft, "Study", "", name),
        group(
            draft,
            "Retention",
            "Counted from a session's last activity. Deletion is final.",
            keep
        ),
        group(draft, "Other sites", about_origins, origins),
    ]
}

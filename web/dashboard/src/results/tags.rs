//! Tags from a table, by which results can be split.

use tacit_protocol::analysis::Tagged;

use crate::api;
use crate::study::Filter;
use crate::ui::*;

pub fn card(filter: Filter) -> AnyView {
    let (study, outcome) = (filter.study, Bind::new(None::<Tagged>));
    let changed = move |tagged| {
        outcome.set(tagged);
        filter.factors.reload();
    };
    let remove = move || {
        overlay::confirm(
            "Remove all tags?".into(),
            "Frozen analyses keep theirs.",
            "Remove",
            move || async move { api::delete(study.path("/tags")).await.map(|()| changed(None)) },
        );
    };
    let report = live(move || {
        let Some(Tagged { subjects, unknown }) = outcome.get() else { return nothing() };
        let strangers = format!(
            "Not in this study ({}): {}",
            unknown.len(),
            unknown[..unknown.len().min(10)].join(", ")
        );
        views![
            notice(Tone::Good, format!("Tagged {}.", format::count(subjects, "participant"))),
            (!unknown.is_empty()).then(|| notice(Tone::Warning, strangers))
        ]
    });
    let about = "Upload a table with a column of pseudonyms or recruitment ids. Each other column becomes a tag by which \
        results can be split, and which every member of the study sees. It replaces all earlier tags.";
    study.for_owner(|| {
        let upload = upload_button(
            "Upload tags",
            ".csv,.tsv,.txt,.xlsx",
            "PUT",
            move |_| study.path("/tags"),
            move |tagged| changed(Some(tagged)),
        );
        crate::ui::card(
            "Tags",
            about,
            views![row(views![upload, button("Remove tags").on(remove)]), report],
        )
    })
}

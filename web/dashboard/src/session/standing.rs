//! A session's grade, and whether it is in the results.

use tacit_protocol::analysis::{Grade, ManualExclusion, SessionQuality};

use crate::api;
use crate::ui::*;

pub fn grade_badge(grade: Grade) -> AnyView {
    let tone = match grade {
        Grade::Good => Tone::Good,
        Grade::Fair => Tone::Accent,
        Grade::Poor => Tone::Warning,
        Grade::Unusable => Tone::Bad,
    };
    badge(tone, format::label(grade))
}

/// Why a session is excluded or was kept by hand, and what keeps its grade down.
pub fn reasons(row: &SessionQuality) -> String {
    let mut reasons = row.exclusion.as_ref().map(|why| why.reasons.clone()).unwrap_or_default();
    let kept = row.manual.as_ref().filter(|manual| !manual.excluded && !manual.note.is_empty());
    reasons.extend(kept.map(|manual| format!("Reason for keeping it: “{}”", manual.note)));
    let further: Vec<_> =
        row.reasons.iter().filter(|why| !reasons.contains(why)).cloned().collect();
    reasons.extend(further);
    reasons.join(" ")
}

/// Whether a session is in the results, with a button to change that.
pub fn standing(
    session: &SessionQuality,
    editable: bool,
    changed: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    let verdict = match (&session.exclusion, &session.manual) {
        (Some(exclusion), _) if exclusion.by_hand => badge(Tone::Bad, "Excluded by hand"),
        (Some(_), _) => badge(Tone::Bad, "Excluded by rule"),
        (_, Some(_)) => badge(Tone::Warning, "Kept by hand"),
        _ if !session.is_included() => muted("Not yet"),
        (_, None) => muted("Included"),
    };
    let (id, pseudonym, manual) =
        (session.session_id, session.pseudonym.clone(), session.manual.clone());
    let decide = move || {
        let manual = manual.clone();
        overlay::open(format!("Include {pseudonym}?"), move || {
            let excluded = Bind::new(manual.as_ref().map(|manual| manual.excluded));
            let note = Bind::new(manual.clone().map(|manual| manual.note).unwrap_or_default());
            let options = choices([
                (None, "Follow the rules"),
                (Some(true), "Exclude"),
                (Some(false), "Keep"),
            ]);
            let reason = move || Field::new("Reason").hint("It appears in the exports.").text(note);
            let fields = views![
                segmented("Decision", options, excluded),
                when(move || excluded.get().is_some(), reason)
            ];
            form("Apply", fields, move || async move {
                let path = format!("/sessions/{id}/exclusion");
                match excluded.peek() {
                    Some(excluded) => {
                        api::put(path, ManualExclusion { excluded, note: note.peek() }).await?
                    }
                    None => api::delete(path).await?,
                }
                changed();
                overlay::close();
                Ok(())
            })
        });
    };
    let label = format!("Include or exclude {}", session.pseudonym);
    row(views![verdict, editable.then(|| icon_button(Icon::Pencil, label).on(decide))])
}

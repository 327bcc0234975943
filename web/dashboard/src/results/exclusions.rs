//! Keeping sessions out of the results, by rule or by hand.

use tacit_protocol::analysis::{ExclusionRules, ManualExclusion, SessionQuality};

use crate::api;
use crate::study::Open;
use crate::ui::*;

/// Whether a session is in the results, with a button to change that.
pub fn standing(
    session: &SessionQuality,
    editable: bool,
    changed: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    let verdict = match (&session.exclusion, &session.manual) {
        (Some(exclusion), _) if exclusion.by_hand => badge(Tone::Bad, "Excluded by hand"),
        (Some(_), _) => badge(Tone::Bad, "Excluded by rule"),
        _ if !session.is_included() => muted("Not yet"),
        (_, Some(_)) => muted("Kept by hand"),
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

pub fn edit_rules(study: Open, changed: impl Fn() + Copy + Send + Sync + 'static) {
    let path = move || study.path("/exclusion-rules");
    let edit = move |saved: &ExclusionRules| {
        let rules = Bind::new(saved.clone());
        let limit = |label, most, value| {
            Field::new(label).placeholder("No limit").optional_number(0.0..=most, value)
        };
        let loss = rules.map(
            |rules| rules.max_data_loss.map(|share| (share * 1e4).round() / 100.0),
            |rules, percent| rules.max_data_loss = percent.map(|percent| percent / 100.0),
        );
        let limits = views![
            limit(
                "Most measured error (°)",
                90.0,
                rules.part(|all| &mut all.max_measured_error_deg)
            ),
            limit(
                "Most expected error (°)",
                90.0,
                rules.part(|all| &mut all.max_expected_error_deg)
            ),
            limit("Most data loss (%)", 100.0, loss),
            limit("Lowest rate (Hz)", 1000.0, rules.part(|all| &mut all.min_rate_hz)),
        ];
        let about = "A session that breaks any rule leaves every view and export, as does one whose \
            calibration failed. A limit on measured error also excludes those without validation.";
        let fields = views![
            prose(about),
            block("fields", limits),
            Field::new("Exclude those who dropped out")
                .check(rules.part(|all| &mut all.require_completed)),
        ];
        form("Apply rules", fields, move || async move {
            api::put::<ExclusionRules>(path(), rules.peek()).await?;
            changed();
            overlay::close();
            Ok(())
        })
    };
    overlay::open("Exclusion rules", move || Remote::at(path).once(edit));
}

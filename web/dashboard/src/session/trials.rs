//! Those of a session's trials that do not count in the results.

use tacit_protocol::Paged;
use tacit_protocol::analysis::{Surface, Trial, TrialExclusion};

use super::OpenSession;
use crate::api;
use crate::study::{CONDITION, PARTICIPANT, SURFACE};
use crate::ui::*;

pub fn trial_exclusion(why: TrialExclusion) -> &'static str {
    match why {
        TrialExclusion::CutShort => "The participant did not see it to its end.",
        TrialExclusion::DataLoss => "Too much of it is without gaze.",
    }
}

/// A path below the study that asks for this session alone.
fn own_path(open: OpenSession, rest: &str) -> String {
    let path = open.filter.in_analysis(open.study.path(rest));
    api::query(path, &[("session", Some(open.id.to_string()))])
}

pub fn left_out(open: OpenSession) -> AnyView {
    let analysed = move || open.quality.get()?.items.first()?.calibration_id;
    keyed(analysed, move |analysed| {
        if analysed.is_none() {
            return nothing();
        }
        Remote::<Vec<Surface>>::all(move || own_path(open, "/surfaces")).view(move |all| {
            let surfaces = all.iter().filter(|surface| surface.excluded_trials > 0);
            let rows: Vec<_> = surfaces.map(|surface| line(open, surface)).collect();
            if rows.is_empty() {
                return nothing();
            }
            let about = "They are left out of the heatmaps and the means. Each leads to its gaze.";
            card(
                "Trials that do not count",
                about,
                table(&["Stimulus", "Why"].map(Column::text), rows),
            )
        })
    })
}

fn line(open: OpenSession, surface: &Surface) -> Vec<AnyView> {
    let rest = format!("/surfaces/{}/trials", js_sys::encode_uri_component(&surface.id));
    let trials = Remote::<Paged<Trial>>::at(move || own_path(open, &rest));
    let why = trials.view(|page| {
        page.items.first().and_then(|trial| trial.exclusion).map(trial_exclusion).into_any()
    });
    // Another condition than the session's own would hide it.
    let own = open.session.peek().and_then(|session| session.condition.clone());
    let choice = [
        (CONDITION, open.filter.condition.get().and(own)),
        (SURFACE, Some(surface.id.clone())),
        (PARTICIPANT, Some(open.id.to_string())),
    ];
    cells![link(open.study.address.with(&open.study.path("/gaze"), &choice), &surface.name), why]
}

//! A session's trials: how good each is, and whether it counts in the results.

use tacit_protocol::Paged;
use tacit_protocol::analysis::{
    RowStanding, Surface, TrialExclusion, TrialFlag, TrialQuality, TrialStanding,
};
use tacit_protocol::study::Step;

use super::OpenSession;
use crate::api;
use crate::study::{CONDITION, PARTICIPANT, SURFACE};
use crate::ui::*;

pub fn trial_exclusion(why: TrialExclusion) -> &'static str {
    match why {
        TrialExclusion::CutShort => "The participant did not see it to its end.",
        TrialExclusion::DataLoss => "Too much of it is without gaze.",
        TrialExclusion::ExpectedError => "Its expected error is too large.",
        TrialExclusion::Practice => "It is for practice.",
    }
}

fn flag(flag: TrialFlag) -> &'static str {
    match flag {
        TrialFlag::NoFace => "No face",
        TrialFlag::OtherFace => "Somebody else",
        TrialFlag::FrozenCamera => "Frozen camera",
        TrialFlag::EyesCovered => "Eyes covered",
        TrialFlag::TooDark => "Too dark",
        TrialFlag::LookedAway => "Looked away",
        TrialFlag::Moved => "Moved or zoomed",
        TrialFlag::AppearanceChanged => "Light or look changed",
        TrialFlag::Paused => "Paused",
        TrialFlag::Late => "Late camera",
    }
}

/// A path below the study that asks for this session alone.
fn own_path(open: OpenSession, rest: &str) -> String {
    let path = open.filter.in_analysis(open.study.path(rest));
    api::query(path, &[("session", Some(open.id.to_string()))])
}

pub fn card_of(open: OpenSession) -> AnyView {
    let analysed = move || open.quality.get()?.items.first()?.calibration_id;
    keyed(analysed, move |analysed| {
        if analysed.is_none() {
            return nothing();
        }
        let trials = Remote::<Vec<TrialStanding>>::all(move || own_path(open, "/trial-quality"));
        let surfaces = Remote::<Vec<Surface>>::all(move || own_path(open, "/surfaces")).view(
            move |surfaces| {
                let surfaces = surfaces.clone();
                trials.view(move |trials| trial_table(open, &surfaces, trials))
            },
        );
        let study = open.study.get();
        let steps = study.design.steps.iter().filter(|step| step.trials().is_some());
        views![surfaces, list(steps.map(|step| row_table(open, step)))]
    })
}

fn row_table(open: OpenSession, step: &Step) -> AnyView {
    let (pager, path) = (Pager::new(), format!("/steps/{}/rows", step.id));
    let rows = Remote::<Paged<RowStanding>>::at(move || pager.query(own_path(open, &path)));
    let line = |shown: &RowStanding| {
        let verdict = shown.correct.map(|is_right| {
            if is_right { badge(Tone::Good, "Right") } else { badge(Tone::Bad, "Wrong") }
        });
        let response =
            row(views![format::or_missing(shown.response.clone(), |response| response), verdict]);
        let mut cells = cells![
            shown.row.to_string(),
            response,
            format::or_missing(shown.rt_ms, |ms| format!("{ms:.0} ms"))
        ];
        cells.extend(standing(&shown.quality, shown.exclusion));
        cells
    };
    let columns = ["Row", "Response", "After", "Expected error", "What happened", "In the results"];
    let content = rows.view(move |page| match page.total {
        0 => muted("None were shown."),
        _ => {
            views![table(&columns.map(Column::text), page.items.iter().map(line)), pager.view(page)]
        }
    });
    card(step.title(), "The table's rows, in the order in which they were shown.", content)
}

fn standing(quality: &TrialQuality, exclusion: Option<TrialExclusion>) -> Vec<AnyView> {
    let flags = row(list(quality.flags.iter().map(|&each| badge(Tone::Warning, flag(each)))));
    let counts = match exclusion {
        Some(why) => row(views![badge(Tone::Bad, "Does not count"), trial_exclusion(why)]),
        None => muted("Counts"),
    };
    cells![format::or_missing(quality.expected_error_deg, format::degrees), flags, counts]
}

fn trial_table(open: OpenSession, surfaces: &[Surface], trials: &[TrialStanding]) -> AnyView {
    let own = |surface: &Surface| {
        Some(line(open, surface, trials.iter().find(|trial| trial.surface_id == surface.id)?))
    };
    let rows: Vec<_> = surfaces.iter().filter_map(own).collect();
    if rows.is_empty() {
        return nothing();
    }
    let about = "Those that do not count are left out of the heatmaps and the means. Each leads to its gaze.";
    let columns = ["Stimulus", "Expected error", "What happened", "In the results"];
    card("Trials", about, table(&columns.map(Column::text), rows))
}

fn line(open: OpenSession, surface: &Surface, trial: &TrialStanding) -> Vec<AnyView> {
    // Another condition than the session's own would hide it.
    let own = open.session.peek().and_then(|session| session.condition.clone());
    let choice = [
        (CONDITION, open.filter.condition.get().and(own).filter(|_| !open.filter.is_split())),
        (SURFACE, Some(surface.id.clone())),
        (PARTICIPANT, Some(open.id.to_string())),
    ];
    let mut cells =
        cells![link(open.study.address.with(&open.study.path("/gaze"), &choice), &surface.name)];
    cells.extend(standing(&trial.quality, trial.exclusion));
    cells
}

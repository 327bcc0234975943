//! How far the results are from what the study's present settings would give.

use tacit_protocol::analysis::AnalysisStatus;

use crate::study::OpenStudy;
use crate::ui::*;

pub fn fetch(study: OpenStudy) -> Remote<AnalysisStatus> {
    Remote::at(move || study.path("/reanalysis"))
}

/// For the tabs of the results, which look the same as ever while nothing is out of date.
pub fn notices(study: OpenStudy) -> AnyView {
    let status = fetch(study).refreshing(3, |status| status.pending > 0);
    live(move || status.get().map_or_else(nothing, |status| outdated(study, &status, true)))
}

/// Each way in which sessions are out of date. Owners get a link to the remedy for each, but to
/// the analysis settings only `from_elsewhere`.
pub fn outdated(study: OpenStudy, status: &AnalysisStatus, from_elsewhere: bool) -> AnyView {
    let share = |count| format!("{count} of {}", format::count(status.sessions, "session"));
    let line = |count, tone, text: String, remedy: Option<(&'static str, &'static str)>| {
        let remedy = remedy.filter(|_| study.is_owner);
        let remedy = remedy.map(|(label, page)| live(move || button(label).to(study.href(page))));
        if count > 0 { block("failure", views![notice(tone, text), remedy]) } else { nothing() }
    };
    let better = format!(
        "A better analysis is available for {}. It corrects times by the equipment's lag alone, \
        leaves out trials that were cut short, and gives the gaze to what is on top of a web page. \
        The results stay as they are until an owner analyses them again.",
        share(status.earlier_version)
    );
    let settings = format!(
        "Other analysis settings than the study has now were used for {}.",
        share(status.other_settings)
    );
    let method = format!(
        "Another method than {}, which the study has now, calibrated {}.",
        study.get().settings.method,
        share(status.other_method)
    );
    let reanalysis = from_elsewhere.then_some(("Analysis settings", "/analysis"));
    let recalibration = Some(("Calibration settings", "/design/calibration"));
    views![
        line(status.earlier_version, Tone::Accent, better, reanalysis),
        line(status.other_settings, Tone::Warning, settings, reanalysis),
        line(status.other_method, Tone::Warning, method, recalibration),
    ]
}

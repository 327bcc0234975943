//! How gaze becomes fixations and trials, and analysing earlier sessions again.

use tacit_protocol::analysis::{AnalysisSettings, AnalysisStatus};

use super::status;
use crate::api;
use crate::study::{Filter, OpenStudy};
use crate::ui::*;

pub fn page(filter: Filter) -> AnyView {
    let study = filter.study;
    let status = status::fetch(study).refreshing(2, |_| true);
    let settings = Remote::<AnalysisSettings>::at(move || study.path("/analysis-settings"));
    let about = "How gaze becomes fixations and trials. Changing them needs no new calibration, \
        and works also after the eye features are deleted.";
    let present = "This tab is about the study as it is now. A frozen analysis keeps the settings \
        that it had, which its methods paragraph gives.";
    views![
        when(move || filter.is_frozen(), move || notice(Tone::Neutral, present)),
        status.view(move |status| views![status::outdated(study, status, false), work(status)]),
        card("Analysis settings", about, settings.once(move |saved| edit(study, *saved, status))),
    ]
}

fn work(status: &AnalysisStatus) -> AnyView {
    let AnalysisStatus { sessions, earlier_version, other_settings, pending, .. } = *status;
    if pending > 0 {
        let label = format!("{} still to be analysed", format::count(pending, "session"));
        let done = 1.0 - f64::from(pending) / f64::from(sessions.max(pending));
        return block("card", progress(label, done));
    }
    if sessions == 0 || earlier_version + other_settings > 0 {
        return nothing();
    }
    let count = format::count(sessions, "session");
    notice(Tone::Good, format!("The analysis is up to date, with the saved settings, for {count}."))
}

fn edit(study: OpenStudy, saved: AnalysisSettings, status: Remote<AnalysisStatus>) -> AnyView {
    let settings = Bind::new(saved);
    if !study.is_owner {
        return view! { <fieldset class="stack" disabled>{fields(settings)}</fieldset> }.into_any();
    }
    let save = move |settings: AnalysisSettings| async move {
        api::put::<AnalysisSettings>(study.path("/analysis-settings"), settings).await.map(drop)
    };
    let reanalyse = move |settings| async move {
        save(settings).await?;
        let started = api::post::<()>(study.path("/reanalysis"), ()).await;
        status.reload();
        started
    };
    let defaults = button("Restore defaults")
        .disabled(move || settings.get() == AnalysisSettings::default())
        .on(move || settings.set(AnalysisSettings::default()));
    let verbs = ["Save and analyse again", "Save for later sessions only"];
    form_with_choice(verbs, views![fields(settings), row(defaults)], move |again| async move {
        let settings = settings.peek();
        if again {
            let consequence = "Every session that has ended is analysed again with these settings, \
                so its fixations and measures may change. Calibrations and frozen analyses stay as \
                they are. To keep the present figures, first freeze an analysis under Exports.";
            let title = "Analyse all sessions again?".into();
            overlay::confirm(title, consequence, "Analyse again", move || reanalyse(settings));
        } else {
            save(settings).await?;
            status.reload();
            overlay::toast("Saved for sessions that end from now on");
        }
        Ok(())
    })
}

fn fields(settings: Bind<AnalysisSettings>) -> AnyView {
    let filter = views![
        Field::new("Shortest fixation (ms)")
            .hint("Shorter ones are dropped.")
            .number(0.0..=1_000.0, settings.part(|all| &mut all.min_fixation_ms)),
        Field::new("Longest gap (ms)")
            .hint("A fixation lasts through a gap up to this long, such as a blink.")
            .number(0.0..=2_000.0, settings.part(|all| &mut all.max_gap_ms)),
        Field::new("Merging distance (°)")
            .hint(
                "Neighbouring fixations merge if closer than this, or than the noise lets one tell."
            )
            .number(0.0..=10.0, settings.part(|all| &mut all.merge_distance_deg)),
        Field::new("Camera's lag (ms)")
            .hint("Assumed wherever the warm-up could not measure how late the frames are.")
            .number(0.0..=1_000.0, settings.part(|all| &mut all.camera_lag_ms)),
    ];
    let trials = views![
        Field::new("Most data loss in a trial (%)")
            .hint("A trial with more of its time without gaze is left out.")
            .number(0.0..=100.0, settings.part(|all| &mut all.max_trial_data_loss).percent()),
        Field::new("Largest expected error in a trial (°)")
            .hint("A trial in which the gaze is probably further off is left out.")
            .number(0.0..=90.0, settings.part(|all| &mut all.max_trial_expected_error_deg)),
        Field::new("Count trials that were cut short")
            .hint("Those that the participant did not see to the end. They lower dwell.")
            .check(settings.part(|all| &mut all.include_cut_short)),
    ];
    views![
        view! { <h3>"Fixation filter and timing"</h3> },
        block("fields", filter),
        view! { <h3>"Which trials count"</h3> },
        block("fields", trials),
    ]
}

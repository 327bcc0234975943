//! Sessions: their list, and each one's own page.

mod accuracy;
mod calibrations;
mod clip;
mod kappa;
mod list;
mod parameters;
mod replay;
mod standing;
mod trials;

use tacit_gaze::calibration::State;
use tacit_protocol::Paged;
use tacit_protocol::analysis::SessionQuality;
use tacit_protocol::calibration::CalibrationSummary;
use tacit_protocol::session::{Run, Session, SessionState, Subject};
use tacit_protocol::study::{Design, Outcome, Revision, StepKind};
use tacit_protocol::timeline::Timeline;
use uuid::Uuid;

pub use list::{find, previews, table_of};
pub use standing::{grade_badge, reasons, standing};
pub use trials::trial_exclusion;

use crate::api;
use crate::study::{Filter, OpenStudy};
use crate::ui::*;

/// The open session, for the cards on its page.
#[derive(Clone, Copy)]
struct OpenSession {
    study: OpenStudy,
    filter: Filter,
    id: Uuid,
    session: Remote<Session>,
    /// Its row in the chosen analysis, if it has one.
    quality: Remote<Paged<SessionQuality>>,
    versions: Remote<Vec<CalibrationSummary>>,
    /// The calibration that the page shows, if it is not the one that the results use.
    chosen: Bind<Option<CalibrationSummary>>,
    /// The one that it shows in either case.
    calibration: Memo<Option<CalibrationSummary>>,
}

impl OpenSession {
    fn load(filter: Filter, id: Uuid) -> Self {
        let (study, path) = (filter.study, move |rest| format!("/sessions/{id}{rest}"));
        let session = Remote::<Session>::at(move || path("")).refreshing(3, |_| true);
        let versions = Remote::<Vec<CalibrationSummary>>::all(move || path("/calibrations"))
            .refreshing(3, |_| true);
        let quality = Remote::<Paged<SessionQuality>>::at(move || {
            filter.in_analysis(study.path(&format!("/quality?session={id}")))
        })
        .refreshing(3, |_| true);
        let in_results = move || {
            let used = quality.get()?.items.first()?.calibration_id?;
            versions.get()?.iter().find(|version| version.id == used).cloned()
        };
        let latest = move || session.get()?.calibration.clone().filter(|_| !filter.is_frozen());
        let chosen = Bind::new(None);
        let calibration = Memo::new(move |_| chosen.get().or_else(in_results).or_else(latest));
        Self { study, filter, id, session, quality, versions, chosen, calibration }
    }

    fn path(self, rest: &str) -> String {
        format!("/sessions/{}{rest}", self.id)
    }

    /// A path below the session that asks for the calibration on the page, or the frozen one.
    fn calibrated_path(self, rest: &str) -> String {
        let id = self.calibration_id().filter(|_| !self.filter.is_frozen());
        api::query(
            self.filter.in_analysis(self.path(rest)),
            &[("calibration", id.map(String::from))],
        )
    }

    fn calibration_id(self) -> Option<Uuid> {
        self.calibration.read().as_ref().map(|calibration| calibration.id)
    }
}

pub fn state_badge(state: SessionState, outcome: Option<Outcome>) -> AnyView {
    match (state, outcome) {
        (SessionState::Running, _) => badge(Tone::Accent, "Running"),
        (SessionState::Abandoned, _) => badge(Tone::Warning, "Abandoned"),
        (_, Some(Outcome::Completed) | None) => badge(Tone::Neutral, "Completed"),
        (_, Some(outcome)) => badge(Tone::Warning, format::label(outcome)),
    }
}

fn calibration_badge(state: State) -> AnyView {
    let tone = match state {
        State::Collecting => Tone::Accent,
        State::Ready => Tone::Good,
        State::Failed => Tone::Bad,
    };
    badge(tone, format::label(state))
}

pub fn page(filter: Filter, id: Uuid) -> AnyView {
    filter.view(move |filter| {
        let open = OpenSession::load(filter, id);
        let content = move || open.session.once(move |first| cards(open, first));
        if !filter.is_frozen() {
            return content();
        }
        open.quality.once(move |rows| match rows.total {
            0 => filter.leave_frozen(
                "This session is not in the frozen analysis",
                "It began later, is a preview, or has been erased.",
            ),
            _ => content(),
        })
    })
}

fn cards(open: OpenSession, first: &Session) -> AnyView {
    let OpenSession { study, session, .. } = open;
    let (subject, revision) = (first.subject_id, first.revision);
    let subject = Remote::<Subject>::at(move || format!("/subjects/{subject}"));
    let revision = Remote::<Revision>::at(move || study.path(&format!("/revisions/{revision}")));
    let progress = Memo::new(move |_| session.get().map(|now| (now.state, now.last_step.clone())));
    let timeline = Remote::<Timeline>::at(move || {
        progress.track();
        open.path("/timeline")
    });
    let shown = revision.once(move |Revision { design, .. }| {
        let design = StoredValue::new(design.clone());
        timeline.view(move |timeline| {
            let design = design.read_value();
            views![replay::card(open, &design, timeline), answers(&design, timeline)]
        })
    });
    views![
        live(move || session.get().map_or_else(nothing, |session| head(open, &session))),
        (!first.preview).then(|| views![accuracy::verdict(open), trials::card_of(open)]),
        accuracy::cards(open),
        shown,
        calibrations::card(open),
        parameters::card(open),
        details(open, subject),
    ]
}

fn head(open: OpenSession, session: &Session) -> AnyView {
    let study = open.study;
    let (subject, title, go) =
        (session.subject_id, format!("Erase {}?", session.pseudonym), address::navigator());
    let erase = move || {
        let consequence = "All of this person's sessions, calibrations and gaze are deleted for \
            good, with their part in the cohort's maps. Frozen analyses are marked as amended.";
        overlay::confirm(title.clone(), consequence, "Erase for good", move || async move {
            api::delete(format!("/subjects/{subject}")).await?;
            overlay::toast("Subject erased");
            go(&untrack(|| study.href("/sessions")));
            Ok(())
        });
    };
    let name = views![
        icon_button(Icon::Back, "All sessions").to(study.href("/sessions")),
        view! { <h2>{session.pseudonym.clone()}</h2> },
        state_badge(session.state, session.outcome),
        session.condition.clone().map(|condition| badge(Tone::Accent, condition)),
        session.preview.then(|| badge(Tone::Warning, "Preview")),
        session.simulated.then(|| badge(Tone::Warning, "Simulated")),
    ];
    let erase = study.for_owner(|| button("Erase subject").danger().icon(Icon::Trash).on(erase));
    block("toolbar", views![row(name), row(erase)])
}

fn answers(design: &Design, timeline: &Timeline) -> AnyView {
    if timeline.answers.is_empty() {
        return nothing();
    }
    let rows = timeline.answers.iter().map(|answer| {
        let prompt = design.step(&answer.step).map(|step| match &step.kind {
            StepKind::Question(question) => question.prompt.clone(),
            _ => step.title().to_owned(),
        });
        cells![prompt, answer.values.join("; ")]
    });
    card("Answers", "", table(&["Question", "Answer"].map(Column::text), rows))
}

fn details(open: OpenSession, subject: Remote<Subject>) -> AnyView {
    let runs = Remote::<Vec<Run>>::all(move || open.path("/runs"));
    let content = live(move || {
        let (Some(session), Some(subject), Some(runs)) =
            (open.session.get(), subject.get(), runs.get())
        else {
            return nothing();
        };
        let mut all = vec![
            ("Started", format::moment(session.started_at)),
            ("Finished", format::or_missing(session.finished_at, format::moment)),
            ("Consented", format::or_missing(session.consented_at, format::moment)),
            ("Revision seen", session.revision.to_string()),
            ("Samples", session.samples.to_string()),
            ("Page loads", runs.len().to_string()),
        ];
        if let Some(setup) = runs.last().map(|run| &run.setup) {
            let screen = setup.screen;
            let guess = if screen.size_estimated { ", estimated" } else { "" };
            let (width, height) = (screen.width_mm / 10.0, screen.height_mm / 10.0);
            all.push(("Screen", format!("{:.0} × {:.0} px", screen.width_px, screen.height_px)));
            all.push(("Screen size", format!("{width:.1} × {height:.1} cm{guess}")));
            all.extend(setup.camera.clone().map(|camera| ("Camera", camera)));
        }
        if let Some(quality) = open.quality.get().and_then(|page| page.items.first().cloned()) {
            all.extend(quality.device.map(|device| ("Device", device)));
            all.extend(quality.browser.map(|browser| ("Browser", browser)));
        }
        all.extend(session.features_deleted.then(|| ("Eye features", "Deleted".to_owned())));
        all.extend(subject.parameters.iter().map(|(name, value)| (name.as_str(), value.clone())));
        all.extend(subject.external_id.clone().map(|id| ("Recruitment id", id)));
        views![
            facts(all),
            muted(format!("Order of steps: {}", session.steps.join(", "))),
            row(views![muted("Subject's id in the API:"), code(subject.id)]),
        ]
    });
    card("Session", "", views![subject.status(), content])
}

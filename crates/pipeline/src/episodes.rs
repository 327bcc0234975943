//! What was on the screen within each step: its stimulus, a website's task page, or a pause.

use tacit_protocol::study::{Design, StepKind};
use tacit_protocol::timeline::{SETTLING_MS, StepSpan, Timeline};

use crate::placing::SEAM_MS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episode<'a> {
    pub step: &'a str,
    pub kind: EpisodeKind,
    pub start_ms: f64,
    pub end_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EpisodeKind {
    /// A video, a picture, the warm-up, a website, targets or trials.
    Stimulus,
    /// The page that gives a website's task, and the wait for the site.
    Task,
    /// The stimulus had stalled, was loading or was hidden.
    Pause,
    /// Instructions, a question or a debriefing.
    Text,
}

impl EpisodeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stimulus => "stimulus",
            Self::Task => "task",
            Self::Pause => "pause",
            Self::Text => "text",
        }
    }
}

/// In order of their start.
pub fn episodes<'a>(timeline: &'a Timeline, design: &Design) -> Vec<Episode<'a>> {
    let mut all = Vec::new();
    for span in &timeline.steps {
        let episode = |kind, start_ms, end_ms| Episode { step: &span.step, kind, start_ms, end_ms };
        let mut waiting = match design.step(&span.step).map(|step| &step.kind) {
            Some(StepKind::Website { .. }) => EpisodeKind::Task,
            Some(
                StepKind::Instructions { .. } | StepKind::Question(_) | StepKind::Debrief { .. },
            ) => {
                all.push(episode(EpisodeKind::Text, span.start_ms, span.end_ms));
                continue;
            }
            _ => EpisodeKind::Pause,
        };
        let mut last_ms = span.start_ms;
        for (start_ms, end_ms) in
            shown(timeline, span).into_iter().chain([(span.end_ms, span.end_ms)])
        {
            all.extend(
                (start_ms - last_ms >= SEAM_MS).then(|| episode(waiting, last_ms, start_ms)),
            );
            all.extend(
                (start_ms < end_ms).then(|| episode(EpisodeKind::Stimulus, start_ms, end_ms)),
            );
            (waiting, last_ms) = (EpisodeKind::Pause, end_ms);
        }
    }
    all.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
    all
}

/// When something of the step's was on the screen.
fn shown(timeline: &Timeline, step: &StepSpan) -> Vec<(f64, f64)> {
    let media = timeline.showings.iter().filter(|span| span.step == step.step);
    let pages = timeline.pages.iter().filter(|span| span.step == step.step);
    let targets = timeline.validation_targets.iter().chain(&timeline.calibration_targets);
    let periods = (media.map(|span| (span.start_ms, span.end_ms)))
        .chain(pages.map(|span| (span.start_ms, span.end_ms)))
        .chain(timeline.trials.iter().map(|trial| (trial.start_ms, trial.end_ms)))
        .chain(targets.map(|target| (target.start_ms - SETTLING_MS, target.end_ms)))
        .map(|(start_ms, end_ms)| (start_ms.max(step.start_ms), end_ms.min(step.end_ms)));
    joined(periods.filter(|(start_ms, end_ms)| start_ms < end_ms).collect(), SEAM_MS)
}

/// Puts periods in order, and joins those that overlap or are less than `seam_ms` apart.
pub(crate) fn joined(mut periods: Vec<(f64, f64)>, seam_ms: f64) -> Vec<(f64, f64)> {
    periods.sort_by(|a, b| a.0.total_cmp(&b.0));
    periods.dedup_by(|next, last| {
        let joins = next.0 - last.1 < seam_ms;
        last.1 = if joins { last.1.max(next.1) } else { last.1 };
        joins
    });
    periods
}

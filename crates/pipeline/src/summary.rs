//! All that the results need of one calibrated session.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tacit_gaze::calibration::State;
use tacit_gaze::geometry::Screen;
use tacit_gaze::measures::{
    FixationFilter, GazeSample, Validation, distance_mm, during, gaze_samples,
};
use tacit_gaze::{Calibration, Gaze, Viewing};
use tacit_protocol::analysis::{HeadPoint, SessionReport};
use tacit_protocol::timeline::{Answer, StepSpan, Timeline};
use uuid::Uuid;

use crate::placing::{Placer, Span, unplaced};
use crate::stage::{StimulusSurface, storable};
use crate::trial::{SKIPPED, Track, TrialRecord, data_loss};

const HEAD_POINTS: usize = 300;

/// The few numbers by which a session is graded and reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QualityMeasures {
    /// Why the calibration is not ready.
    pub failure: Option<String>,
    pub expected_error_deg: Option<f64>,
    pub measured_error_deg: Option<f64>,
    pub accuracy_deg: Option<f64>,
    pub precision_rms_deg: Option<f64>,
    pub precision_std_deg: Option<f64>,
    pub bcea_deg2: Option<f64>,
    pub data_loss: Option<f64>,
    pub rate_hz: Option<f64>,
    pub distance_mm: Option<f64>,
    pub lag_ms: f64,
    pub infrared: bool,
    pub screen: Screen,
}

pub struct Summary {
    pub figures: QualityMeasures,
    pub report: SessionReport,
    pub steps: Vec<StepSpan>,
    pub answers: Vec<Answer>,
    pub trials: Vec<TrialRecord>,
    /// The frames that belong to no trial.
    pub rest: Track,
}

/// A calibration's quality on a session's validation targets.
pub fn measure(timeline: &Timeline, samples: &[GazeSample]) -> Option<Validation> {
    let tracked = samples.iter().filter(|sample| sample.gaze != Gaze::Gap(SKIPPED));
    let tracked: Vec<GazeSample> = tracked.copied().collect();
    Validation::measure(&timeline.screen, &tracked, &timeline.validation_targets)
}

/// `stages` are those of [`crate::stages`], with the study's reference layouts for the pages.
pub fn summarise(
    calibration_id: Uuid,
    calibration: &Calibration,
    viewing: &Viewing,
    timeline: &Timeline,
    stages: &[StimulusSurface],
) -> Summary {
    let samples = gaze_samples(viewing, calibration);
    let report = report(calibration_id, timeline, &samples);
    let validation = report.validation.as_ref();
    let failure = calibration.message.clone().unwrap_or_default();
    let figures = QualityMeasures {
        failure: (calibration.state != State::Ready).then_some(failure),
        expected_error_deg: calibration.expected_error.map(|error| error.mean_deg),
        measured_error_deg: validation.map(|measured| measured.mean_error.deg),
        accuracy_deg: validation.map(|measured| measured.accuracy.deg),
        precision_rms_deg: validation.map(|measured| measured.precision_rms.deg),
        precision_std_deg: validation.map(|measured| measured.precision_std.deg),
        bcea_deg2: validation.map(|measured| measured.bcea_deg2),
        data_loss: report.data_loss,
        rate_hz: report.rate_hz,
        distance_mm: report.distance_mm,
        lag_ms: calibration.lag_ms,
        infrared: viewing.rig.is_some(),
        screen: timeline.screen,
    };

    let filter = FixationFilter::new(&timeline.screen, &samples);
    let degree_mm = report.distance_mm.unwrap_or(Screen::TYPICAL_DISTANCE_MM).to_radians();
    let mut spans = spans(timeline, stages);
    let trial = |stage: &StimulusSurface| {
        Placer::new(timeline, stage).trial(spans.remove(&stage.id)?, &samples, &filter, degree_mm)
    };
    let trials: Vec<TrialRecord> = stages.iter().filter_map(trial).collect();
    let placed = trials.iter().flat_map(|trial| &trial.track.frames);
    let placed: std::collections::HashSet<u64> =
        placed.map(|frame| frame.time_ms.to_bits()).collect();
    let rest = samples.iter().filter(|sample| !placed.contains(&sample.time_ms.to_bits()));
    let answer = |answer: &Answer| Answer {
        values: answer.values.iter().map(|value| storable(value)).collect(),
        ..answer.clone()
    };
    Summary {
        figures,
        report,
        steps: timeline.steps.clone(),
        answers: timeline.answers.iter().map(answer).collect(),
        rest: Track { frames: rest.map(unplaced).collect(), ..Track::default() },
        trials,
    }
}

/// Each surface's spans. Where a reload made a step start again, only its last showing counts.
fn spans<'a>(timeline: &'a Timeline, stages: &[StimulusSurface]) -> HashMap<String, Vec<Span<'a>>> {
    let surfaces: HashMap<_, _> =
        stages.iter().map(|stage| ((stage.step.as_str(), stage.source.url()), &stage.id)).collect();
    let shown = timeline.showings.iter().map(|span| (&span.step, None, Span::media(span)));
    let browsed =
        timeline.pages.iter().map(|page| (&page.step, Some(page.url.as_str()), Span::page(page)));
    let all: Vec<_> = (shown.chain(browsed))
        .filter_map(|(step, url, span)| {
            Some((step, surfaces.get(&(step.as_str(), url))?.to_string(), span))
        })
        .collect();
    let began_ms =
        |span: &Span| timeline.step_at(span.start_ms).map_or(f64::MIN, |step| step.start_ms);
    let last_began_ms: HashMap<_, _> =
        all.iter().map(|(step, _, span)| (*step, began_ms(span))).collect();
    let mut spans = HashMap::<String, Vec<Span>>::new();
    for (step, surface, span) in all {
        if began_ms(&span) == last_began_ms[step] {
            spans.entry(surface).or_default().push(span);
        }
    }
    spans
}

pub fn report(calibration_id: Uuid, timeline: &Timeline, samples: &[GazeSample]) -> SessionReport {
    let targets = timeline.validation_targets.iter().chain(&timeline.calibration_targets);
    let mut periods: Vec<(f64, f64)> = (timeline.showings.iter().map(|s| (s.start_ms, s.end_ms)))
        .chain(timeline.pages.iter().map(|page| (page.start_ms, page.end_ms)))
        .chain(targets.map(|target| (target.start_ms, target.end_ms)))
        .collect();
    if let ([], [first, .., last]) = (periods.as_slice(), samples) {
        periods.push((first.time_ms, last.time_ms));
    }
    let watching = || periods.iter().flat_map(|&(from, to)| during(samples, from, to));
    let watched_ms: f64 = periods.iter().map(|(from, to)| to - from).sum();
    let with_gaze = watching().filter(|sample| sample.gaze.point().is_some()).count();
    let head: Vec<HeadPoint> = (samples.iter())
        .filter_map(|sample| Some(HeadPoint { time_ms: sample.time_ms, position: sample.eye? }))
        .collect();
    let step = head.len().div_ceil(HEAD_POINTS).max(1);
    SessionReport {
        calibration_id,
        screen: timeline.screen,
        validation: measure(timeline, samples),
        data_loss: data_loss(watching().map(|sample| sample.gaze.into())),
        rate_hz: (watched_ms > 0.0).then(|| 1000.0 * with_gaze as f64 / watched_ms),
        distance_mm: distance_mm(samples),
        head: head.into_iter().step_by(step).collect(),
    }
}

#[cfg(test)]
mod tests {
    use crate::TimelineBuilder;
    use tacit_protocol::event::{Event, EventKind};
    use tacit_protocol::study::Design;

    use super::*;
    use crate::trial::Status;
    use tacit_gaze::sample::Gap;

    #[test]
    fn only_the_last_showing_of_a_reloaded_step_counts() {
        let screen = Screen::estimated(1280.0, 800.0);
        let mut builder = TimelineBuilder::new(screen);
        for (start_ms, end_ms) in [(0.0, 3000.0), (10_000.0, 18_000.0)] {
            let started = EventKind::StepStarted { step: "warm-up".into() };
            let showing = EventKind::Showing { media_ms: 0.0, rect: screen.rect() };
            let events = [started, showing].map(|kind| Event::new(start_ms, kind));
            builder.add_run(screen, events.to_vec(), end_ms);
        }
        let timeline = builder.finish();
        let stages = crate::stages(&Design::default(), &timeline);
        let counted = &spans(&timeline, &stages)[&stages[0].id];
        assert_eq!(counted.iter().map(|span| span.start_ms).collect::<Vec<_>>(), [10_000.0]);
    }

    #[test]
    fn frames_that_the_tracker_skipped_are_not_lost() {
        let statuses = [
            Status::Ok,
            Status::OffScreen,
            Status::Ok,
            Status::Gap(Gap::Blink),
            Status::Gap(Gap::Dropped),
        ];
        assert_eq!(data_loss(statuses.into_iter()), Some(0.25));
    }
}

//! How good a calibration's gaze is.

use serde::{Deserialize, Serialize};
use tacit_gaze::calibration::{Period, State};
use tacit_gaze::correction::Correction;
use tacit_gaze::geometry::Screen;
use tacit_gaze::measures::{GazeSample, Validation, distance_mm, during};
use tacit_gaze::viewing::Content;
use tacit_gaze::{Calibration, Gaze, Method, PURSUIT_LATENCY_MS};
use tacit_protocol::analysis::{HeadPoint, SessionReport};
use tacit_protocol::timeline::Timeline;
use uuid::Uuid;

use crate::calibration::SessionCalibration;
use crate::gaze::SessionGaze;
use crate::setup::setup_at;
use crate::trial::{SKIPPED, data_loss};
use crate::viewing::SessionViewing;

const HEAD_POINTS: usize = 300;

pub struct Quality {
    pub measures: QualityMeasures,
    pub report: SessionReport,
}

/// The few numbers by which a session is graded and reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QualityMeasures {
    /// Why no setup's calibration is ready.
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
    /// What the times of the results are corrected by.
    pub lag_ms: f64,
    /// The equipment's lag, if it was measured.
    #[serde(default)]
    pub camera_lag_ms: Option<f64>,
    /// That lag and the eyes' own delay together, as the fit found them.
    #[serde(default)]
    pub fitted_lag_ms: Option<f64>,
    /// How far the eyes trailed what they followed. Only a measured lag tells it.
    #[serde(default)]
    pub eye_delay_ms: Option<f64>,
    /// What had to be put right in the last setup's samples.
    #[serde(default)]
    pub correction: Correction,
    pub infrared: bool,
    pub screen: Screen,
    /// Listed only if there are several, with the one that was used last at the end.
    #[serde(default)]
    pub setups: Vec<SetupQuality>,
    /// Unknown for calibrations from before it was recorded.
    #[serde(default)]
    pub fitted_on: Option<FittedOn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetupQuality {
    /// Empty for the last setup, which has all the rest of the session.
    pub stretches: Vec<Period>,
    pub screen: Screen,
    pub ready: bool,
    pub expected_error_deg: Option<f64>,
    pub distance_mm: Option<f64>,
}

/// What a fit was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FittedOn {
    pub warm_up: bool,
    pub reference_gaze: bool,
    pub cohort: bool,
    pub presses: bool,
    #[serde(default)]
    pub crosses: bool,
}

impl QualityMeasures {
    /// At least one.
    pub fn all_setups(&self) -> Vec<SetupQuality> {
        if !self.setups.is_empty() {
            return self.setups.clone();
        }
        let Self { screen, expected_error_deg, distance_mm, .. } = *self;
        let (stretches, ready) = (Vec::new(), self.failure.is_none());
        vec![SetupQuality { stretches, screen, ready, expected_error_deg, distance_mm }]
    }

    /// Gives the index of the setup in which a camera frame was taken, from the frame's time.
    pub fn setup_finder(&self) -> impl Fn(f64) -> usize {
        let earlier = &self.setups[..self.setups.len().saturating_sub(1)];
        let earlier: Vec<_> = earlier.iter().map(|setup| setup.stretches.as_slice()).collect();
        move |time_ms| setup_at(&earlier, time_ms)
    }
}

/// A calibration's quality on a session's validation targets.
pub fn validate(
    timeline: &Timeline,
    calibration: &SessionCalibration,
    gaze: &SessionGaze,
) -> Option<Validation> {
    let targets = &timeline.validation_targets;
    let setup = setup_at(&calibration.earlier_stretches(), targets.last()?.start_ms);
    let tracked = gaze.samples.iter().filter(|sample| sample.gaze != Gaze::Gap(SKIPPED));
    Validation::measure(
        &calibration.all().nth(setup)?.screen,
        &Vec::from_iter(tracked.copied()),
        targets,
    )
}

/// `gaze` is fresh from the samples, so that it tells where the eyes were.
pub fn assess(
    calibration_id: Uuid,
    calibration: &SessionCalibration,
    session: &SessionViewing,
    timeline: &Timeline,
    gaze: &SessionGaze,
) -> Quality {
    let last = &calibration.last;
    let camera_lag_ms = timeline.camera_lag_ms(calibration.all().count());
    let fitted_lag_ms =
        (last.method == Method::Fused && last.state == State::Ready).then_some(last.lag_ms);
    let eye_delay_ms =
        fitted_lag_ms.zip(camera_lag_ms).map(|(both, camera)| both - camera + PURSUIT_LATENCY_MS);
    let report = SessionReport {
        camera_lag_ms,
        eye_delay_ms,
        ..report(calibration_id, timeline, &gaze.samples, validate(timeline, calibration, gaze))
    };
    let validation = report.validation.as_ref();
    let ready = calibration.all().filter(|each| each.state == State::Ready);
    let failure = ready
        .clone()
        .next()
        .is_none()
        .then(|| calibration.last.message.clone().unwrap_or_default());
    // The worst of those whose gaze counts, so that a limit on it holds for all of that gaze.
    let expected_error_deg = ready.filter_map(expected_deg).reduce(f64::max);
    let viewing = &session.viewing;
    let measures = QualityMeasures {
        expected_error_deg: expected_error_deg.or(expected_deg(&calibration.last)),
        failure,
        measured_error_deg: validation.map(|measured| measured.mean_error.deg),
        accuracy_deg: validation.map(|measured| measured.accuracy.deg),
        precision_rms_deg: validation.map(|measured| measured.precision_rms.deg),
        precision_std_deg: validation.map(|measured| measured.precision_std.deg),
        bcea_deg2: validation.map(|measured| measured.bcea_deg2),
        data_loss: report.data_loss,
        rate_hz: report.rate_hz,
        distance_mm: report.distance_mm,
        lag_ms: gaze.lag_ms,
        camera_lag_ms,
        fitted_lag_ms,
        eye_delay_ms,
        correction: last.correction,
        infrared: viewing.rig.is_some(),
        screen: timeline.screen,
        setups: if calibration.other_setups.is_empty() {
            Vec::new()
        } else {
            setups(calibration, gaze)
        },
        fitted_on: Some(FittedOn {
            warm_up: viewing.stimuli.iter().any(|each| matches!(each.content, Content::Warmup)),
            crosses: viewing.stimuli.iter().any(|each| matches!(each.content, Content::Cross)),
            reference_gaze: viewing.stimuli.iter().any(|each| !each.reference.is_empty()),
            cohort: session.draws_on_others(),
            presses: viewing
                .presses
                .iter()
                .any(|press| viewing.presentation_at(press.time_ms).is_some()),
        }),
    };
    Quality { measures, report }
}

fn expected_deg(calibration: &Calibration) -> Option<f64> {
    calibration.expected_error.map(|error| error.mean_deg)
}

fn setups(calibration: &SessionCalibration, gaze: &SessionGaze) -> Vec<SetupQuality> {
    let earlier = calibration.earlier_stretches();
    let setup = |(index, own): (usize, &Calibration)| {
        let is_own =
            |sample: &&GazeSample| setup_at(&earlier, sample.time_ms + gaze.lag_ms) == index;
        SetupQuality {
            stretches: earlier.get(index).map_or(Vec::new(), |stretches| stretches.to_vec()),
            screen: own.screen,
            ready: own.state == State::Ready,
            expected_error_deg: expected_deg(own),
            distance_mm: distance_mm(&Vec::from_iter(gaze.samples.iter().filter(is_own).copied())),
        }
    };
    calibration.all().enumerate().map(setup).collect()
}

fn report(
    calibration_id: Uuid,
    timeline: &Timeline,
    samples: &[GazeSample],
    validation: Option<Validation>,
) -> SessionReport {
    let targets = timeline.validation_targets.iter().chain(&timeline.calibration_targets);
    let mut periods: Vec<(f64, f64)> = (timeline.showings.iter().map(|s| (s.start_ms, s.end_ms)))
        .chain(timeline.pages.iter().map(|page| (page.start_ms, page.end_ms)))
        .chain(timeline.trials.iter().map(|trial| (trial.start_ms, trial.end_ms)))
        .chain(targets.map(|target| (target.start_ms, target.end_ms)))
        .collect();
    if let ([], [first, .., last]) = (periods.as_slice(), samples) {
        periods.push((first.time_ms, last.time_ms));
    }
    let periods = crate::episodes::joined(periods, 0.0);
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
        validation,
        data_loss: data_loss(watching().map(|sample| sample.gaze.into())),
        rate_hz: (watched_ms > 0.0).then(|| 1000.0 * with_gaze as f64 / watched_ms),
        distance_mm: distance_mm(samples),
        camera_lag_ms: None,
        eye_delay_ms: None,
        head: head.into_iter().step_by(step).collect(),
    }
}

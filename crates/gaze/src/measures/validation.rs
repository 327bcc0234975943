//! Data quality on known targets, as ETDQualitizer defines it (Niehorster et al.), and the mean
//! error per sample beside it.

use nalgebra::{Vector2, Vector3};
use serde::{Deserialize, Serialize};

use super::{GazeSample, centroid, during};
use crate::geometry::{Screen, ScreenMm, ScreenPx};
use crate::statistics::{covariance, mean, median};
use crate::viewing::Target;

/// A moving target is scored in stretches of this length.
const STRETCH_MS: f64 = 1000.0;
const BCEA_PROBABILITY: f64 = 0.68;
const SAMPLES_SHOWN: usize = 30;

/// One measure in three units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Length {
    pub deg: f64,
    pub cm: f64,
    pub px: f64,
}

/// Each measure is the mean over the targets that have gaze.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Validation {
    /// The mean distance of single samples from the target: what Tacit calls the measured error.
    pub mean_error: Length,
    /// The distance of the mean gaze from the target, which averages the noise away.
    pub accuracy: Length,
    /// The RMS distance from one sample to the next.
    pub precision_rms: Length,
    /// The RMS distance from the mean gaze.
    pub precision_std: Length,
    /// The area of the ellipse that holds 68% of the samples.
    pub bcea_deg2: f64,
    /// Those with three samples of gaze or more.
    pub targets: Vec<TargetResult>,
    pub targets_shown: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TargetResult {
    pub start_ms: f64,
    pub end_ms: f64,
    pub target: ScreenPx,
    /// The mean gaze.
    pub gaze: ScreenPx,
    /// At most 30 of the samples.
    pub samples: Vec<ScreenPx>,
    pub mean_error: Length,
    pub accuracy: Length,
    pub precision_rms: Length,
    pub precision_std: Length,
    pub bcea_deg2: f64,
    /// The share of frames without gaze.
    pub data_loss: f64,
    /// Samples with gaze per second.
    pub rate_hz: f64,
}

impl Validation {
    /// `None` if no target has gaze.
    pub fn measure(screen: &Screen, samples: &[GazeSample], targets: &[Target]) -> Option<Self> {
        let stretch = |target: &Target| (target.start_ms / STRETCH_MS).floor();
        let moves_on = |a: &Target, b: &Target| {
            let brief = (b.end_ms - a.start_ms) < STRETCH_MS;
            brief && b.start_ms - a.end_ms < 1.0 && stretch(a) == stretch(b)
        };
        let results: Vec<_> =
            targets.chunk_by(moves_on).map(|path| score(screen, samples, path)).collect();
        let targets_shown = results.len() as u32;
        let targets: Vec<TargetResult> = results.into_iter().flatten().collect();
        let overall = |measure: fn(&TargetResult) -> Length| Length {
            deg: mean(targets.iter().map(|target| measure(target).deg)),
            cm: mean(targets.iter().map(|target| measure(target).cm)),
            px: mean(targets.iter().map(|target| measure(target).px)),
        };
        (!targets.is_empty()).then_some(Self {
            mean_error: overall(|target| target.mean_error),
            accuracy: overall(|target| target.accuracy),
            precision_rms: overall(|target| target.precision_rms),
            precision_std: overall(|target| target.precision_std),
            bcea_deg2: mean(targets.iter().map(|target| target.bcea_deg2)),
            targets,
            targets_shown,
        })
    }
}

/// Scores one still target, or one stretch of a moving one as if it had stood at its middle.
fn score(screen: &Screen, samples: &[GazeSample], path: &[Target]) -> Option<TargetResult> {
    let (start_ms, end_ms) = (path.first()?.start_ms, path.last()?.end_ms);
    let target = path[path.len() / 2].point;
    let frames: Vec<Option<ScreenPx>> = (path.iter())
        .flat_map(|now| {
            let (x, y) = (target.x - now.point.x, target.y - now.point.y);
            let steady = move |point: ScreenPx| ScreenPx::new(point.x + x, point.y + y);
            during(samples, now.start_ms, now.end_ms)
                .iter()
                .map(move |s| s.gaze.point().map(steady))
        })
        .collect();
    let points: Vec<ScreenPx> = frames.iter().flatten().copied().collect();
    if points.len() < 3 {
        return None;
    }
    let samples = during(samples, start_ms, end_ms);
    let along = |axis: fn(ScreenMm) -> f64| median(samples.iter().filter_map(|s| s.eye.map(axis)));
    let eye = match (along(|eye| eye.x), along(|eye| eye.y), along(|eye| eye.z)) {
        (Some(x), Some(y), Some(z)) => ScreenMm::new(x, y, z),
        _ => screen.typical_eye(),
    };
    let ray = |point| {
        let point = screen.mm_from_px(point);
        Vector3::new(point.x - eye.x, point.y - eye.y, eye.z).normalize()
    };
    let fick_deg = |point| {
        let ray = ray(point);
        Vector2::new(ray.x.atan2(ray.z), ray.y.asin()).map(f64::to_degrees)
    };
    let apart = |a: ScreenPx, b: ScreenPx, deg: f64| {
        let cm = screen.mm_from_px(a).distance(screen.mm_from_px(b)) / 10.0;
        Length { deg, cm, px: a.distance(b) }
    };

    let gaze = centroid(points.iter().copied());
    let mean_ray: Vector3<f64> = points.iter().map(|&point| ray(point)).sum();
    let count = points.len() as f64;
    let angles_deg: Vec<_> = points.iter().map(|&point| fick_deg(point)).collect();
    let middle_deg = mean(angles_deg.iter().copied());
    let errors = points.iter().map(|&p| apart(p, target, screen.angle_deg(eye, p, target)));
    let spread = points.iter().map(|&p| apart(p, gaze, (fick_deg(p) - middle_deg).norm()));
    let mut steps: Vec<_> = frames.windows(2).filter_map(|pair| pair[0].zip(pair[1])).collect();
    if steps.is_empty() {
        // A slow computer tracks no two frames in a row.
        steps.extend(points.windows(2).map(|pair| (pair[0], pair[1])));
    }
    let steps = steps.into_iter().map(|(a, b)| apart(a, b, (fick_deg(a) - fick_deg(b)).norm()));
    let interval_ms = median(samples.windows(2).map(|pair| pair[1].time_ms - pair[0].time_ms))?;
    let duration_ms = samples.last()?.time_ms - samples.first()?.time_ms + interval_ms;
    let scale = std::f64::consts::TAU * -(1.0 - BCEA_PROBABILITY).ln();
    Some(TargetResult {
        start_ms,
        end_ms,
        target,
        gaze,
        samples: points.iter().copied().step_by(points.len().div_ceil(SAMPLES_SHOWN)).collect(),
        mean_error: power_mean(errors, 1.0),
        accuracy: apart(gaze, target, mean_ray.angle(&ray(target)).to_degrees()),
        precision_rms: power_mean(steps, 2.0),
        precision_std: power_mean(spread, 2.0),
        bcea_deg2: scale * covariance(&angles_deg).determinant().max(0.0).sqrt(),
        data_loss: 1.0 - count / frames.len() as f64,
        rate_hz: 1000.0 * count / duration_ms.max(1.0),
    })
}

fn power_mean(lengths: impl Iterator<Item = Length>, power: f64) -> Length {
    let lengths: Vec<Length> = lengths.collect();
    let of = |unit: fn(&Length) -> f64| {
        mean(lengths.iter().map(|length| unit(length).powf(power))).powf(1.0 / power)
    };
    Length { deg: of(|length| length.deg), cm: of(|length| length.cm), px: of(|length| length.px) }
}

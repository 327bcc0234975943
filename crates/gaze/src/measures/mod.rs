//! What is measured on calibrated gaze: its quality, its fixations, and those in areas of interest (AOIs).

mod areas;
mod clusters;
mod estimate;
mod fixations;
mod validation;

pub use areas::{Area, AreaMeasures, InvalidArea, Keyframe, Region, Shape};
pub use clusters::{Cluster, paired_clusters, unpaired_clusters};
pub use estimate::{Estimate, Moments};
pub use fixations::{Fixation, FixationFilter, FixationLimits};
pub use validation::{Length, TargetResult, Validation};

use crate::geometry::{ScreenMm, ScreenPx};
use crate::sample::{Reading, Sample};
use crate::statistics::{mean, median};
use crate::viewing::Viewing;
use crate::{Calibration, Gaze};

/// One camera frame after calibration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GazeSample {
    /// When the eye was so: the frame's time less the camera's lag.
    pub time_ms: f64,
    pub gaze: Gaze,
    /// Where the eye was, if the frame shows it.
    pub eye: Option<ScreenMm>,
}

/// Applies a calibration to each of a viewing's samples.
pub fn gaze_samples(viewing: &Viewing, calibration: &Calibration) -> Vec<GazeSample> {
    let apply = |sample: &Sample| {
        let eye = match &calibration.correction.apply(sample).reading {
            Reading::Webcam(features) => {
                Some(viewing.screen.screen_from_camera(features.head.position))
            }
            Reading::Infrared(features) => {
                (viewing.rig.as_ref()).and_then(|rig| Some(rig.optical_axis(features)?.cornea))
            }
            Reading::Gap(_) => None,
        };
        GazeSample {
            time_ms: sample.time_ms - calibration.lag_ms,
            gaze: calibration.gaze(sample),
            eye: eye.filter(|eye| eye.is_finite() && eye.z > 0.0),
        }
    };
    viewing.samples.iter().map(apply).collect()
}

/// The samples from `start_ms` up to `end_ms`, of a list in order of time.
pub fn during(samples: &[GazeSample], start_ms: f64, end_ms: f64) -> &[GazeSample] {
    let rest = &samples[samples.partition_point(|sample| sample.time_ms < start_ms)..];
    &rest[..rest.partition_point(|sample| sample.time_ms < end_ms)]
}

/// The median distance of the eye from the screen.
pub fn distance_mm(samples: &[GazeSample]) -> Option<f64> {
    median(samples.iter().filter_map(|sample| Some(sample.eye?.z)))
}

fn centroid(points: impl IntoIterator<Item = ScreenPx>) -> ScreenPx {
    let middle = mean(points.into_iter().map(|point| nalgebra::Vector2::new(point.x, point.y)));
    ScreenPx::new(middle.x, middle.y)
}

//! A session's gaze. Every view, table and file of gaze comes from here.

use tacit_gaze::calibration::{State, Stretch};
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::measures::{GazeSample, gaze_samples};
use tacit_gaze::sample::Gap;
use tacit_gaze::{Calibration, Gaze};

use crate::calibration::SessionCalibration;
use crate::viewing::SessionViewing;

pub struct SessionGaze {
    /// One for each camera frame, in order of time.
    pub samples: Vec<GazeSample>,
    /// What has been taken off the frames' times.
    pub lag_ms: f64,
    /// Those of all setups, in order of the frames' own times.
    pub stretches: Vec<Stretch>,
}

/// A sample's time with its point or, if it has none, its gap. It holds nothing of the head, and
/// can outlive the eye features. It is stored by position, so any change is a new format.
pub type StoredSample = (f64, Option<ScreenPx>, Option<Gap>);

impl SessionViewing {
    /// Its times are less the fitted lag. Where one setup is ready and another is not, the other
    /// gives no gaze, since the session counts and its best guess would pass for a good one.
    pub fn gaze(&self, calibration: &SessionCalibration) -> SessionGaze {
        let (earlier, lag_ms) = (calibration.earlier_stretches(), calibration.last.lag_ms);
        let any_is_ready = calibration.all().any(|each| each.state == State::Ready);
        let of_setup = |(index, own): (usize, &Calibration)| {
            let parameters =
                own.parameters.clone().filter(|_| own.state == State::Ready || !any_is_ready);
            gaze_samples(
                &self.part(&earlier, index),
                &Calibration { lag_ms, parameters, ..own.clone() },
            )
        };
        let mut samples: Vec<_> = calibration.all().enumerate().flat_map(of_setup).collect();
        samples.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        SessionGaze { samples, lag_ms, stretches: calibration.stretches() }
    }
}

impl SessionGaze {
    /// Only gaze with the fitted lag can be read back.
    pub fn to_stored(&self) -> Vec<StoredSample> {
        let stored = |&GazeSample { time_ms, gaze, .. }: &GazeSample| {
            (time_ms, gaze.point(), if let Gaze::Gap(gap) = gaze { Some(gap) } else { None })
        };
        self.samples.iter().map(stored).collect()
    }

    pub fn from_stored(stored: Vec<StoredSample>, calibration: &SessionCalibration) -> Self {
        let Calibration { screen, lag_ms, .. } = calibration.last;
        let sample = |(time_ms, point, gap): StoredSample| {
            let gaze = match point {
                Some(point) if screen.rect().contains(point) => Gaze::OnScreen(point),
                Some(point) => Gaze::OffScreen(point),
                None => gap.map_or(Gaze::Uncalibrated, Gaze::Gap),
            };
            GazeSample { time_ms, gaze, eye: None }
        };
        Self {
            samples: stored.into_iter().map(sample).collect(),
            lag_ms,
            stretches: calibration.stretches(),
        }
    }

    /// With the times corrected by another lag.
    pub fn with_lag(mut self, lag_ms: f64) -> Self {
        self.samples.iter_mut().for_each(|sample| sample.time_ms += self.lag_ms - lag_ms);
        Self { lag_ms, ..self }
    }
}

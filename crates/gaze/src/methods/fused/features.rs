//! What anatomy and the eye model say about the weights of a webcam sample's features.

use nalgebra::{DMatrix, DVector, Vector2};

use crate::mapping::linear::features::{FEATURE_COUNT, Feature, feature_count};
use crate::viewing::Viewing;

/// Time steps of viewing at which the ridge penalty is the square of each feature's noise.
const PENALTY_STEPS: f64 = 1000.0;

/// The first so many features, which are those that all of a viewing's samples have.
#[derive(Clone, Copy)]
pub(super) struct Features {
    pub count: usize,
}

impl Features {
    pub fn of(viewing: &Viewing) -> Self {
        Self { count: feature_count(viewing.feature_version()) }
    }

    pub fn have_estimates(self) -> bool {
        self.count == FEATURE_COUNT
    }

    /// How much of an average person's estimate is the eye model's. Landmarks give the rest.
    fn model_share(self) -> f64 {
        if self.have_estimates() { 0.85 } else { 0.0 }
    }

    /// A column of weights for each axis.
    fn weights(self, weight: impl Fn(Feature, usize) -> f64) -> DMatrix<f64> {
        DMatrix::from_fn(self.count, 2, |index, axis| weight(Feature::at(index), axis))
    }

    /// The direction from the eyes to the camera, which geometry gives exactly, as weights on the
    /// head's x / z and y / z. Only the gaze's angle from there shows in the picture.
    pub fn to_camera(self) -> DMatrix<f64> {
        self.weights(|feature, axis| match (feature, axis) {
            (Feature::Head(0), 0) => 1.0,
            (Feature::Head(1), 1) => -1.0,
            _ => 0.0,
        })
    }

    /// An average head's weights for the angle from the camera. The eye's corners turn with the
    /// head, so the irises show less than the whole angle; up and down, the lids make up most of
    /// that. The eye model gives the whole angle.
    pub fn average_head(self) -> DMatrix<f64> {
        let by_landmarks = self.weights(|feature, axis| match (feature, axis) {
            (Feature::Head(0 | 2), 0) => -0.62,
            (Feature::Head(1 | 3), 1) => 0.25,
            _ => 0.0,
        });
        by_landmarks * (1.0 - self.model_share())
    }

    /// Average eyes' weights: the irises move sideways, and with the upper lids up and down. The
    /// image's right is the screen's left.
    pub fn average_eyes(self) -> DMatrix<f64> {
        let share = self.model_share();
        self.weights(|feature, axis| match (feature, axis) {
            (Feature::Landmark(0), 0) => -2.3 * (1.0 - share),
            (Feature::Landmark(1), 1) => 2.0 * (1.0 - share),
            (Feature::Landmark(3 | 5 | 7), 1) => 0.7 * (1.0 - share),
            (Feature::Angle(0), 0) => -share,
            (Feature::Angle(1), 1) => share,
            _ => 0.0,
        })
    }

    /// The diagonal of Λ, the ridge penalty that holds each weight to the average's, for a fit on
    /// this many time steps: as if its feature had this much more noise, over 100 s of viewing.
    pub fn ridge_penalty(self, steps: f64) -> DVector<f64> {
        DVector::from_fn(self.count, |index, _| {
            let noise = match Feature::at(index) {
                Feature::Head(_) => 0.016,
                Feature::Landmark(_) => 0.004,
                Feature::GridCell => 0.12,
                Feature::Angle(_) => 0.008,
                Feature::Embedding => 0.1,
            };
            noise * noise * PENALTY_STEPS / steps
        })
    }

    /// The share of a turn of the gaze that an average person's weights show in most people.
    /// Landmarks alone differ too much between people to have one.
    pub fn usual_gains(self) -> Option<Vector2<f64>> {
        self.have_estimates().then(|| Vector2::new(0.95, 0.82))
    }

    pub fn average_person(self) -> DMatrix<f64> {
        self.average_eyes() + self.average_head()
    }
}

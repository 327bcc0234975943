//! Webcam samples as a matrix, and the weights that turn them into angles.

use nalgebra::{DMatrix, DVector, Vector2};

use super::features::Features;
use super::posterior::GazeEstimate;
use crate::geometry::{Screen, ScreenMm};
use crate::mapping::linear::features::feature_vector;
use crate::mapping::linear::{DriftPoint, LinearAngle, LinearModel, drift_rad};
use crate::sample::{Sample, WebcamFeatures};
use crate::statistics::{median, population_covariance};

/// A fit under way.
#[derive(Clone)]
pub(super) struct Estimator {
    /// A column for each axis, giving the gaze's angle from the camera.
    pub weights: DMatrix<f64>,
    pub intercept: Vector2<f64>,
    pub drift: Vec<DriftPoint>,
    /// How far this person looks from where others would, when viewing freely. It is part of
    /// their behaviour, not of the calibration.
    pub viewing_bias_rad: Vector2<f64>,
    /// The blur with which estimates are compared to maps.
    pub noise_rad: Vector2<f64>,
}

impl Estimator {
    /// An average person, at the usual gain.
    pub fn average(used: Features) -> Self {
        let gains = used.usual_gains().unwrap_or(Vector2::repeat(1.0));
        let mut weights = used.average_person();
        weights.column_iter_mut().zip(&gains).for_each(|(mut column, &gain)| column /= gain);
        let [intercept, viewing_bias_rad, noise_rad] = [Vector2::zeros(); 3];
        Self { weights, intercept, drift: Vec::new(), viewing_bias_rad, noise_rad }
    }

    pub fn model(&self) -> LinearModel {
        let weights = &self.weights + Features { count: self.weights.nrows() }.to_camera();
        let [horizontal, vertical] = [0, 1].map(|axis| LinearAngle {
            weights: weights.column(axis).iter().copied().collect(),
            intercept: self.intercept[axis],
        });
        LinearModel { horizontal, vertical, drift: self.drift.clone() }
    }
}

/// Samples laid out for arithmetic.
pub(super) struct DesignMatrix {
    pub used: Features,
    times_ms: Vec<f64>,
    pub eyes: Vec<ScreenMm>,
    pub to_camera: Vec<Vector2<f64>>,
    /// From 0 to 1.
    pub certainties: Vec<f64>,
    mean: DVector<f64>,
    /// A column for each sample, less the mean.
    pub features: DMatrix<f32>,
}

impl DesignMatrix {
    pub fn new(screen: &Screen, used: Features, samples: &[&Sample]) -> Self {
        let webcam = || samples.iter().filter_map(|sample| sample.webcam());
        let eyes: Vec<_> =
            webcam().map(|features| screen.screen_from_camera(features.head.position)).collect();
        let mut values = Vec::with_capacity(used.count * eyes.len());
        webcam()
            .for_each(|features| values.extend_from_slice(&feature_vector(features)[..used.count]));
        let mut features = DMatrix::from_vec(used.count, eyes.len(), values);
        let to_camera = weigh(&features, &used.to_camera());
        let certainties = certainties(webcam());
        let total: f64 = certainties.iter().sum();
        let shares = certainties.iter().map(|certainty| (certainty / total) as f32);
        let mean = &features * DVector::from_iterator(eyes.len(), shares);
        features.column_iter_mut().for_each(|mut column| column -= &mean);
        let times_ms = samples.iter().map(|sample| sample.time_ms).collect();
        Self { used, times_ms, eyes, to_camera, certainties, mean: mean.cast(), features }
    }

    /// Each sample's weighted features, less their mean.
    pub fn weigh(&self, weights: &DMatrix<f64>) -> Vec<Vector2<f64>> {
        weigh(&self.features, weights)
    }

    /// What the estimator adds to each sample's weighted features, besides its intercept.
    pub fn bases(&self, estimator: &Estimator) -> impl Iterator<Item = Vector2<f64>> {
        let drift = self.times_ms.iter().map(|&time_ms| drift_rad(&estimator.drift, time_ms));
        self.to_camera.iter().zip(drift).map(|(to_camera, drift)| to_camera + drift)
    }

    pub fn at_mean(&self, weights: &DMatrix<f64>) -> Vector2<f64> {
        Vector2::from_column_slice(weights.tr_mul(&self.mean).as_slice())
    }

    pub fn estimates(&self, estimator: &Estimator) -> Vec<GazeEstimate> {
        let offset = estimator.intercept + self.at_mean(&estimator.weights);
        let angles = self.weigh(&estimator.weights).into_iter().zip(self.bases(estimator));
        angles
            .zip(&self.eyes)
            .map(|((angles, base), &eye)| GazeEstimate { eye, angles_rad: angles + base + offset })
            .collect()
    }

    /// How much average eyes with these features would have moved, along the wider axis.
    pub fn movement_rad(&self) -> f64 {
        let angles = self.weigh(&self.used.average_eyes());
        population_covariance(&angles, &angles).diagonal().max().sqrt()
    }
}

/// The person's median variance by the eye model, over each sample's own. None counts for more than
/// a usual one, since the model is also surer of some directions of gaze than of others.
fn certainties<'a>(samples: impl Iterator<Item = &'a WebcamFeatures>) -> Vec<f64> {
    let variances: Vec<_> = samples.map(|features| features.variance().unwrap_or(1.0)).collect();
    let usual = median(variances.iter().copied()).unwrap_or(1.0);
    variances.iter().map(|variance| (usual / variance).min(1.0)).collect()
}

/// Each column of `features` times each of the two columns of `weights`.
fn weigh(features: &DMatrix<f32>, weights: &DMatrix<f64>) -> Vec<Vector2<f64>> {
    /// Separate sums let the compiler use SIMD.
    const LANES: usize = 16;
    fn dot(a: &[f32], b: &[f32]) -> f64 {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        let mut sums = [0.0; LANES];
        for (a, b) in a.iter().zip(b) {
            sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
        }
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
        f64::from(sums.into_iter().chain(rest).sum::<f32>())
    }
    let weights = weights.clone().cast::<f32>();
    let (horizontal, vertical) = weights.as_slice().split_at(features.nrows());
    let samples = features.as_slice().chunks_exact(features.nrows());
    samples.map(|sample| Vector2::new(dot(sample, horizontal), dot(sample, vertical))).collect()
}

//! Tacit's own method. Gaze is a hidden variable whose prior is the attention map, and the
//! features are a noisy linear function of it. Both are found by expectation maximisation.

mod features;
mod model;
mod posterior;

pub use features::{FEATURE_COUNT, feature_vector};
pub use model::{LinearAngle, LinearModel, angles_from_point, point_from_angles};
use nalgebra::{DMatrix, DVector, Matrix2, Vector2};

use super::{Fit, Method, Parameters};
use crate::attention::Prior;
use crate::calibration::{Calibration, Reason};
use crate::viewing::Viewing;

const FEWEST_SAMPLES: usize = 150;
const SPACING_MS: f64 = 90.0;
const ITERATIONS: usize = 20;

pub(super) fn fit(viewing: &Viewing) -> Fit {
    match solve(viewing) {
        Ok((model, samples_used)) => {
            let parameters = Some(Parameters::Linear(model));
            Calibration {
                samples_used,
                ..Calibration::new(Method::Fused, viewing, parameters, None)
            }
        }
        Err(reason) => Calibration::new(Method::Fused, viewing, None, Some(reason)),
    }
    .into()
}

fn solve(viewing: &Viewing) -> Result<(LinearModel, usize), Reason> {
    let (screen, prior) = (&viewing.screen, Prior::new(viewing));
    let (mut last_ms, mut moments) = (f64::MIN, Vec::new());
    for (sample, _) in viewing.watched().filter(|(sample, _)| sample.webcam().is_some()) {
        if sample.time_ms >= last_ms + SPACING_MS {
            last_ms = sample.time_ms;
            moments.extend(sample.webcam().zip(prior.at(last_ms)).map(|(features, map)| {
                (feature_vector(features), screen.screen_from_camera(features.head.position), map)
            }));
        }
    }
    let count = moments.len();
    if count < FEWEST_SAMPLES {
        return Err(Reason::TooLittleViewing);
    }
    let mut x =
        DMatrix::from_fn(FEATURE_COUNT, count, |feature, i| f64::from(moments[i].0[feature]));
    let mean = x.column_mean();
    x.column_iter_mut().for_each(|mut column| column -= &mean);
    let unseen = DVector::from_fn(FEATURE_COUNT, |index, _| features::unseen_noise(index).powi(2));
    let covariance = &x * x.transpose() / count as f64 + DMatrix::from_diagonal(&unseen);
    let covariance = covariance.cholesky().ok_or(Reason::Unstable)?;

    let mut weights =
        DMatrix::from_fn(FEATURE_COUNT, 2, |index, axis| features::anatomy(index)[axis]);
    let centre = screen.mm_from_px(screen.centre());
    let mut intercept =
        moments.iter().map(|m| angles_from_point(m.1, centre)).sum::<Vector2<f64>>() / count as f64;
    let mut noise = Vector2::repeat(0.08);
    for _ in 0..ITERATIONS {
        let estimates = weights.tr_mul(&x);
        let (mut means, mut variance) = (DMatrix::zeros(count, 2), Vector2::zeros());
        for (i, (_, eye, map)) in moments.iter().enumerate() {
            let estimate = intercept + Vector2::new(estimates[(0, i)], estimates[(1, i)]);
            let found = posterior::posterior(screen, map, *eye, estimate, noise);
            means.set_row(i, &estimate.lerp(&found.mean_rad, found.on_screen).transpose());
            variance += found.variance / count as f64;
        }
        intercept = Vector2::new(means.column(0).mean(), means.column(1).mean());
        means.row_iter_mut().for_each(|mut row| row -= intercept.transpose());
        let square = |matrix: DMatrix<f64>| Matrix2::from_column_slice(matrix.as_slice());
        let spread =
            square(means.tr_mul(&means)) / count as f64 + Matrix2::from_diagonal(&variance);
        let cross = &x * means / count as f64;
        let regression = covariance.solve(&cross);
        let gain =
            square(cross.tr_mul(&regression)).try_inverse().ok_or(Reason::FrozenEye)? * spread;
        weights = regression * DMatrix::from_column_slice(2, 2, gain.as_slice());
        noise = (spread * gain - spread).diagonal().map(|variance| variance.max(1e-4).sqrt());
    }
    let [horizontal, vertical] = [0, 1].map(|axis| LinearAngle {
        weights: weights.column(axis).iter().copied().collect(),
        intercept: intercept[axis] - weights.column(axis).dot(&mean),
    });
    Ok((LinearModel { horizontal, vertical }, count))
}

//! The M-step: from where the eye probably was, to weights for its features.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn, Matrix2, Vector2};

use super::e_step::Expectation;
use super::features::Features;
use crate::statistics::{population_covariance, weighted_covariance};

/// ω. Each step for the weights goes this much further than EM's, which is slow.
const OVER_RELAXATION: f64 = 1.5;
/// σ stays within these: below, a fit would learn its samples by heart, and above, it could
/// explain anything as noise.
const NOISE_RAD: [f64; 2] = [1.2_f64.to_radians(), 2.5_f64.to_radians()];
/// δ. A gain that is off by more than this share is not an ordinary person's.
const UNUSUAL_GAIN: f64 = 0.5;

/// The gain and shear G by which to multiply the weights, and the noise σ that is then left.
///
/// Estimates are modelled given the gaze, as x = A g + a + ε, and that relation is inverted.
/// Regressing the other way would shrink them towards the centre.
///
/// ```text
/// S = Cov(g, g) + diag(v)        G = (Aᵀ)⁻¹ = Cov(g, x)⁻¹ S        σ² = diag(Gᵀ Cov(x, x) G - S)
/// ```
pub(super) fn gain_and_noise(
    Expectation { estimates, gazes, variance, .. }: &Expectation,
    certainties: &[f64],
) -> Option<(Matrix2<f64>, Vector2<f64>)> {
    let covariance = |a, b| weighted_covariance(a, b, certainties);
    let spread = covariance(gazes, gazes) + Matrix2::from_diagonal(variance);
    let gain = covariance(gazes, estimates).try_inverse()? * spread;
    let residual = gain.transpose() * covariance(estimates, estimates) * gain - spread;
    let deviation = |variance: f64| variance.max(0.0).sqrt().clamp(NOISE_RAD[0], NOISE_RAD[1]);
    Some((gain, residual.diagonal().map(deviation)))
}

/// A further gain P, which draws the gaze's scale and shear towards those at which the `average`
/// person's estimates x₀ have their `usual` gains U:
///
/// ```text
/// D = S⁻¹ Cov(g, x₀) U⁻¹ - I        P = I + strength D / (1 + (D / δ)²)
/// ```
///
/// The last term goes entry by entry. It lets go of someone whose eyes the model reads badly.
pub(super) fn gain_prior(
    Expectation { gazes, variance, .. }: &Expectation,
    average: &[Vector2<f64>],
    usual: Vector2<f64>,
    strength: f64,
) -> Option<Matrix2<f64>> {
    let spread = population_covariance(gazes, gazes) + Matrix2::from_diagonal(variance);
    let shown = spread.try_inverse()? * population_covariance(gazes, average);
    let apart = shown * Matrix2::from_diagonal(&usual.map(f64::recip)) - Matrix2::identity();
    let pull = apart.map(|apart| strength * apart / (1.0 + (apart / UNUSUAL_GAIN).powi(2)));
    Some(Matrix2::identity() + pull)
}

/// A ridge regression on F, the centred features with a column for each of n time steps.
pub(super) struct Ridge {
    /// The diagonal of Λ.
    penalty: DVector<f64>,
    /// The diagonal of C.
    certainties: Vec<f64>,
    /// Of F C Fᵀ / n + Λ.
    factor: Cholesky<f64, Dyn>,
}

impl Ridge {
    pub fn new(
        features: &DMatrix<f32>,
        certainties: &[f64],
        penalty: DVector<f64>,
    ) -> Option<Self> {
        let mut weighted = features.clone();
        for (mut column, &certainty) in weighted.column_iter_mut().zip(certainties) {
            column *= certainty as f32;
        }
        let products = (weighted * features.transpose()).cast::<f64>() / features.ncols() as f64;
        let factor = (products + DMatrix::from_diagonal(&penalty)).cholesky()?;
        Some(Self { penalty, certainties: certainties.to_vec(), factor })
    }

    /// What to add to the weights W, where R has a row μₜ - μ̄ₜ for each time step:
    ///
    /// ```text
    /// ΔW = ω (F C Fᵀ / n + Λ)⁻¹ (F C R / n - Λ (W - W₀))
    /// ```
    ///
    /// Plain EM would have μₜ - yₜ in R. Taking off what any time step's map would have asked for
    /// leaves what can be satisfied only by following the stimulus, not by herding samples to the
    /// centre.
    pub fn weight_change(
        &self,
        features: &DMatrix<f32>,
        contrasts: &[Vector2<f64>],
        weights: &DMatrix<f64>,
    ) -> Option<DMatrix<f64>> {
        let weighted = |t: usize, axis| (self.certainties[t] * contrasts[t][axis]) as f32;
        let contrasts = DMatrix::from_fn(contrasts.len(), 2, weighted);
        let gradient = (features * contrasts).cast::<f64>() / features.ncols() as f64
            - self.penalised(weights - self.nearest_average(weights)?);
        Some(self.factor.solve(&gradient) * OVER_RELAXATION)
    }

    /// W₀: average eyes E and an average head H, with the gains that come nearest to W under Λ.
    ///
    /// ```text
    /// W₀ = E (Eᵀ Λ E)⁻¹ Eᵀ Λ W + H
    /// ```
    fn nearest_average(&self, weights: &DMatrix<f64>) -> Option<DMatrix<f64>> {
        let used = Features { count: weights.nrows() };
        let eyes = used.average_eyes();
        let penalised = self.penalised(eyes.clone());
        let gains = penalised.tr_mul(&eyes).try_inverse()? * penalised.tr_mul(weights);
        Some(eyes * gains + used.average_head())
    }

    /// Λ times the weights.
    fn penalised(&self, mut weights: DMatrix<f64>) -> DMatrix<f64> {
        weights.column_iter_mut().for_each(|mut column| column.component_mul_assign(&self.penalty));
        weights
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::mapping::linear::features::FEATURE_COUNT;

    #[test]
    fn the_gain_undoes_the_distortion_without_shrinking_noisy_estimates() {
        let mut random = StdRng::seed_from_u64(1);
        let mut normal = |deviation: f64| -> Vector2<f64> {
            Vector2::from_fn(|_, _| deviation * random.sample::<f64, _>(StandardNormal))
        };
        let (distortion, noise_rad) = (Matrix2::new(0.6, 0.1, -0.2, 1.3), 2_f64.to_radians());
        let gazes: Vec<_> = (0..20_000).map(|_| normal(0.08)).collect();
        let estimates = gazes.iter().map(|gaze| distortion * (gaze + normal(noise_rad))).collect();
        let (gain, noise) =
            gain_and_noise(&Expectation { estimates, gazes, ..Default::default() }, &[1.0; 20_000])
                .unwrap();
        assert!((gain.transpose() * distortion - Matrix2::identity()).amax() < 0.01, "{gain}");
        assert!(noise.add_scalar(-noise_rad).amax() < 0.02 * noise_rad, "{noise}");
    }

    #[test]
    fn the_gain_prior_widens_gaze_that_is_too_narrow_and_lets_go_of_a_blind_model() {
        let truth = [[0.1, 0.0], [-0.1, 0.0], [0.0, 0.1], [0.0, -0.1]].map(Vector2::from);
        let usual = Vector2::new(0.9, 0.7);
        let pull = |scale: f64, shown: f64| {
            let gazes = truth.map(|gaze| gaze * scale).to_vec();
            let average = truth.map(|gaze| gaze.component_mul(&usual) * shown);
            let expectation = Expectation { gazes, ..Default::default() };
            gain_prior(&expectation, &average, usual, 1.0).unwrap()
        };
        assert!((pull(1.0, 1.0) - Matrix2::identity()).amax() < 1e-9);
        assert!((pull(0.95, 1.0) * 0.95 - Matrix2::identity()).amax() < 1e-3);
        assert!(pull(1.0, 0.05).m11 > pull(1.0, 0.5).m11);
    }

    /// With the misses of known targets as contrasts, the steps end where the gradient of
    /// |√C (targets - Fᵀ W)|² / n + (W - W₀)ᵀ Λ (W - W₀) is 0.
    #[test]
    fn the_weights_settle_on_the_ridge_solution() {
        let mut random = StdRng::seed_from_u64(1);
        let mut normal = |rows, columns| {
            DMatrix::from_fn(rows, columns, |_, _| random.sample::<f64, _>(StandardNormal))
        };
        let (exact, targets) = (normal(FEATURE_COUNT, 600), normal(600, 2));
        let features = exact.clone().cast::<f32>();
        let certainties = [1.0, 0.5, 0.1].repeat(200);
        let ridge =
            Ridge::new(&features, &certainties, DVector::repeat(FEATURE_COUNT, 0.1)).unwrap();
        let mut weights = Features { count: FEATURE_COUNT }.average_eyes();
        for _ in 0..40 {
            let misses = &targets - exact.tr_mul(&weights);
            let misses: Vec<_> =
                misses.row_iter().map(|row| Vector2::new(row[0], row[1])).collect();
            weights += ridge.weight_change(&features, &misses, &weights).unwrap();
        }
        let weighing = DMatrix::from_diagonal(&DVector::from_vec(certainties));
        let by_data = &exact * weighing * (&targets - exact.tr_mul(&weights)) / 600.0;
        let by_penalty = (&weights - ridge.nearest_average(&weights).unwrap()) * 0.1;
        assert!((&by_data - by_penalty).amax() < 1e-3 * by_data.amax());
    }
}

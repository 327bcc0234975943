//! How far a person looks from where others would, when viewing freely. It looks just like an
//! offset of the calibration, except during the warm-up.

use nalgebra::Vector2;

use super::e_step::Derivatives;

/// τ, the deviation of people's viewing biases.
const BIAS_RAD: f64 = 2.0_f64.to_radians();

/// What to add to the viewing bias and to the intercept.
pub(super) struct Change {
    pub bias_rad: Vector2<f64>,
    pub intercept_rad: Vector2<f64>,
}

/// One Newton step for the bias b, whose prior is N(0, τ²), and for the intercept c.
///
/// With the sums of gradients G and of curvatures H over the time steps that follow the warm-up (w)
/// and over the free ones (f), along each axis:
///
/// ```text
/// b + Δb = (b + Gw / Hw - Gf / Hf) τ² / (τ² + 1 / Hw + 1 / Hf)        Δc = Δb Hf / (Hw + Hf)
/// ```
///
/// The M-step has just fitted c to all time steps, so Δc only keeps it fitted. Each H starts at 1,
/// so that without a warm-up b stays near 0.
pub(super) fn newton_step(
    bias_rad: Vector2<f64>,
    follows_warmup: &[bool],
    derivatives: &[Derivatives],
) -> Change {
    let [warmup, free] = [true, false].map(|which| {
        let start = Derivatives { gradient: Vector2::zeros(), curvature: Vector2::repeat(1.0) };
        let own = derivatives.iter().zip(follows_warmup).filter(|(_, follows)| **follows == which);
        own.fold(start, |sum, (step, _)| Derivatives {
            gradient: sum.gradient + step.gradient,
            curvature: sum.curvature + step.curvature,
        })
    });
    let apart = bias_rad + warmup.gradient.component_div(&warmup.curvature)
        - free.gradient.component_div(&free.curvature);
    let prior = BIAS_RAD.powi(2);
    let shrinkage =
        warmup.curvature.zip_map(&free.curvature, |w, f| prior / (prior + 1.0 / w + 1.0 / f));
    let change = apart.component_mul(&shrinkage) - bias_rad;
    let free_share = free.curvature.component_div(&(warmup.curvature + free.curvature));
    Change { bias_rad: change, intercept_rad: change.component_mul(&free_share) }
}

impl Change {
    /// Brings the gradients up to date with it.
    pub fn shift(&self, follows_warmup: &[bool], derivatives: &mut [Derivatives]) {
        for (step, &follows) in derivatives.iter_mut().zip(follows_warmup) {
            step.shift(if follows {
                self.intercept_rad
            } else {
                self.intercept_rad - self.bias_rad
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(gradient: f64, curvatures: [f64; 2]) -> [Derivatives; 2] {
        [(gradient, curvatures[0]), (-gradient, curvatures[1])].map(|(gradient, curvature)| {
            Derivatives {
                gradient: Vector2::repeat(gradient),
                curvature: Vector2::repeat(curvature),
            }
        })
    }

    #[test]
    fn one_step_reaches_the_top_of_the_log_posterior() {
        let (bias_rad, follows) = (Vector2::new(0.01, -0.02), [true, false]);
        let mut derivatives = pair(300.0, [2e4, 5e4]);
        let change = newton_step(bias_rad, &follows, &derivatives);
        change.shift(&follows, &mut derivatives);
        let [warmup, free] = derivatives.map(|step| step.gradient);
        let by_intercept = warmup + free;
        let by_bias = -free - (bias_rad + change.bias_rad) / BIAS_RAD.powi(2);
        assert!(by_intercept.amax() < 0.1 && by_bias.amax() < 0.1, "{by_intercept} {by_bias}");
    }

    #[test]
    fn without_a_warmup_there_is_no_bias() {
        let bias_rad = Vector2::new(0.01, -0.02);
        let change = newton_step(bias_rad, &[false; 2], &pair(300.0, [2e4, 5e4]));
        assert!((bias_rad + change.bias_rad).amax() < 1e-4);
    }
}

//! Algorithm 1.

use nalgebra::{Matrix2, Matrix2x6, Matrix6, Vector2};

use super::region::Feasible;
use super::solver::Objective;
use super::{Kappa, KappaRegion, KappaSearch, Regression, Variant, WangJiSettings};
use crate::geometry::Screen;
use crate::mapping::eye::Observation;
use crate::statistics::mean;

const SETTLED_RAD: f64 = 2e-6;
/// Steps that shrink more slowly than by this ratio say too little about where they will end.
const MAX_RATIO: f64 = 0.995;
const OBJECTIVE_STEPS: u32 = 17;

pub(super) struct HardEm<'a> {
    pub observations: &'a [Observation],
    pub screen: &'a Screen,
    pub settings: &'a WangJiSettings,
    pub bounds: KappaRegion,
    pub feasible: &'a Feasible,
    /// A kappa to take without any iteration.
    pub chosen_rad: Option<Vector2<f64>>,
}

type Regard = (Vector2<f64>, Matrix2<f64>);

impl HardEm<'_> {
    pub fn run(&self) -> Option<(Kappa, KappaSearch)> {
        let WangJiSettings { variant, average_kappa, max_iterations, .. } = *self.settings;
        let regress = self.regressor()?;
        let mut kappa = average_kappa.rad();
        let initial = regress(&self.regards(kappa));
        let (mut iterations, mut converged, mut path) = (0, false, vec![average_kappa]);
        if let Some(chosen) = self.chosen_rad {
            (kappa, converged) = (chosen, true);
        }
        let mut last_change = None;
        let (regression, objective) = loop {
            let regards = self.regards(kappa);
            let regression = if variant == Variant::Frozen { initial } else { regress(&regards) };
            let objective = self.objective(kappa, &regards, &regression);
            let done = converged || iterations == max_iterations;
            if done || iterations.is_power_of_two() {
                path.push(Kappa::from_rad(kappa));
            }
            if done {
                break (regression, objective);
            }
            let next = objective.minimum(self.feasible.core)?;
            let change = next - kappa;
            converged = change.norm() < SETTLED_RAD;
            (kappa, last_change) = match last_change.and_then(|last| remainder(last, change)) {
                Some(rest) if !converged => (self.feasible.core.clamp(next + rest), None),
                _ => (next, Some(change)),
            };
            iterations += 1;
        };
        let search = KappaSearch {
            variant,
            regression: rows(&regression),
            initial_regression: rows(&initial),
            bounds: self.bounds,
            feasible_region: self.feasible.region,
            iterations,
            converged,
            path,
            objective: self.survey(&objective),
        };
        Some((Kappa::from_rad(kappa), search))
    }

    /// The E-step.
    fn regards(&self, kappa_rad: Vector2<f64>) -> Vec<Regard> {
        self.observations.iter().map(|seen| seen.regard_and_slope(kappa_rad)).collect()
    }

    /// Fits A to points of regard. The slight ridge lets the head be still.
    fn regressor(&self) -> Option<impl Fn(&[Regard]) -> Matrix2x6<f64>> {
        let features = self.observations.iter().map(|seen| seen.features);
        let moments: Matrix6<f64> = features.clone().map(|delta| delta * delta.transpose()).sum();
        let ridge = Matrix6::from_diagonal(&moments.diagonal().map(|sum| 1e-10 * sum + 1e-12));
        let factor = (moments + ridge).cholesky()?;
        Some(move |regards: &[Regard]| {
            let products =
                features.clone().zip(regards).map(|(delta, at)| delta * at.0.transpose());
            factor.solve(&products.sum::<nalgebra::Matrix6x2<f64>>()).transpose()
        })
    }

    /// Eq. 12 about the last kappa, where its first term is 0.
    fn objective(
        &self,
        kappa_rad: Vector2<f64>,
        regards: &[Regard],
        regression: &Matrix2x6<f64>,
    ) -> Objective {
        let share = 1.0 / regards.len() as f64;
        let mut objective = Objective::about(kappa_rad);
        for (seen, (point, slope)) in self.observations.iter().zip(regards) {
            let apart = point - regression * seen.features;
            objective.add(share, Vector2::zeros(), slope);
            objective.add(share * self.settings.complementary_weight, apart, slope);
        }
        let centre = Vector2::new(self.screen.width_mm, self.screen.height_mm) / 2.0;
        let miss = mean(regards.iter().map(|regard| regard.0)) - centre;
        objective.add(
            self.settings.centre_weight,
            miss,
            &mean(regards.iter().map(|regard| regard.1)),
        );
        objective
    }

    fn survey(&self, objective: &Objective) -> Vec<Vec<f32>> {
        let [low, high] = self.bounds.rad();
        let step = (high - low) / f64::from(OBJECTIVE_STEPS - 1);
        let at = |yaw, pitch| low + step.component_mul(&Vector2::new(yaw, pitch).cast());
        let row =
            |pitch| (0..OBJECTIVE_STEPS).map(|yaw| objective.at(at(yaw, pitch)) as f32).collect();
        (0..OBJECTIVE_STEPS).map(row).collect()
    }
}

/// The sum of all steps to come, if each shrinks as the last did (Aitken's extrapolation). With the
/// paper's weights a step covers only 1.4% of the way, and some 500 would be needed.
fn remainder(before: Vector2<f64>, last: Vector2<f64>) -> Option<Vector2<f64>> {
    let ratio = last.dot(&before) / before.norm_squared();
    (0.0..MAX_RATIO).contains(&ratio).then(|| last * ratio / (1.0 - ratio))
}

fn rows(matrix: &Matrix2x6<f64>) -> Regression {
    matrix.transpose().into()
}

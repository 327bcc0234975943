//! Least squares in kappa within bounds, by basin's trust-region-reflective solver.

use std::convert::Infallible;

use basin::{
    BoxBounds, ConstraintDescription, ConstraintSet, Constraints, CostFunction, DenseMatrix,
    Executor, Jacobian, Residual, TrustRegionReflective,
};
use nalgebra::{Matrix2, Vector2};

use super::KappaRegion;
use crate::mapping::eye::Observation;

/// A weighted sum of squared distances on the screen, each linearised about one kappa.
#[derive(Clone, Copy, Debug)]
pub(super) struct Objective {
    about: Vector2<f64>,
    value: f64,
    /// Halves of the gradient and the Hessian.
    gradient: Vector2<f64>,
    curvature: Matrix2<f64>,
}

impl Objective {
    pub fn about(kappa_rad: Vector2<f64>) -> Self {
        let (gradient, curvature) = (Vector2::zeros(), Matrix2::zeros());
        Self { about: kappa_rad, value: 0.0, gradient, curvature }
    }

    /// Adds `weight * |miss + slope * (kappa - about)|^2`.
    pub fn add(&mut self, weight: f64, miss: Vector2<f64>, slope: &Matrix2<f64>) {
        let weighted = slope.transpose() * weight;
        self.value += weight * miss.norm_squared();
        self.gradient += weighted * miss;
        self.curvature += weighted * slope;
    }

    pub fn at(&self, kappa_rad: Vector2<f64>) -> f64 {
        let step = kappa_rad - self.about;
        self.value + step.dot(&(self.gradient * 2.0 + self.curvature * step))
    }

    pub fn minimum(&self, region: KappaRegion) -> Option<Vector2<f64>> {
        // Two residuals with the same minimum stand for all of the samples'.
        let scale = self.curvature.trace();
        let factor = (self.curvature / scale).cholesky()?;
        let free = self.about - factor.solve(&(self.gradient / scale));
        let [low, high] = region.rad().map(|end| vec![end.x, end.y]);
        let problem = Problem { root: factor.l().transpose(), free, low, high };
        let start = region.clamp(free);
        let solver = TrustRegionReflective::new();
        let search = start.iter().all(|angle| angle.is_finite()).then(|| {
            Executor::from_start(problem, solver, vec![start.x, start.y]).max_iter(30).run()
        });
        Some(Vector2::from_column_slice(search?.ok()?.param()))
    }
}

/// Eq. 4: the kappa that brings each observation nearest to its point, by Gauss-Newton steps.
pub(super) fn nearest(
    pairs: &[(&Observation, Vector2<f64>)],
    region: KappaRegion,
) -> Option<Vector2<f64>> {
    (0..8).try_fold(region.middle(), |kappa, _| {
        let mut objective = Objective::about(kappa);
        for (observation, target) in pairs {
            let (point, slope) = observation.regard_and_slope(kappa);
            objective.add(1.0, point - target, &slope);
        }
        objective.minimum(region)
    })
}

struct Problem {
    root: Matrix2<f64>,
    /// The minimum without bounds.
    free: Vector2<f64>,
    low: Vec<f64>,
    high: Vec<f64>,
}

impl Constraints for Problem {
    type Set = ConstraintSet<BoxBounds<Vec<f64>>>;

    fn constraints(&self) -> <Self::Set as ConstraintDescription>::Borrowed<'_> {
        ConstraintSet::new().with_bounds(BoxBounds::new(Some(&self.low), Some(&self.high)))
    }
}

impl Residual for Problem {
    type Param = Vec<f64>;
    type Output = Vec<f64>;
    type Error = Infallible;

    fn residual(&self, kappa: &Vec<f64>) -> Result<Vec<f64>, Infallible> {
        Ok((self.root * (Vector2::from_column_slice(kappa) - self.free)).as_slice().to_vec())
    }
}

impl CostFunction for Problem {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Infallible;

    fn cost(&self, kappa: &Vec<f64>) -> Result<f64, Infallible> {
        Ok(self.residual(kappa)?.iter().map(|residual| residual * residual / 2.0).sum())
    }
}

impl Jacobian for Problem {
    type Jacobian = DenseMatrix;

    fn jacobian(&self, _: &Vec<f64>) -> Result<DenseMatrix, Infallible> {
        Ok(DenseMatrix::from_fn(2, 2, |row, column| self.root[(row, column)]))
    }
}

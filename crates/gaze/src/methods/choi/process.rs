//! Gaussian process regression from clusters' eye features to their gaze points (Eq. 10).

use std::convert::Infallible;

use basin::{CostFunction, Executor, NelderMead, SimplexProgress};
use nalgebra::{Cholesky, DMatrix, Dyn};

use crate::geometry::ScreenPx;
use crate::mapping::clusters::{Cluster, ClusterModel, distances, factor};

/// The bounds of the kernel's length, in the clusters' RMS distance, and of the noise's variance
/// over the signal's.
const LENGTH_RANGE: [f64; 2] = [0.3, 10.0];
const NOISE_RANGE: [f64; 2] = [1e-4, 10.0];
/// At 1 the floor on the noise would be right for a linear map, but would flatten all curvature.
const INPUT_NOISE_WEIGHT: f64 = 0.3;

/// The marginal likelihood of the log length and log noise, with the signal's variance at its best.
struct Evidence {
    distances: DMatrix<f64>,
    typical_distance: f64,
    /// What the samples' own noise adds to the kernel's diagonal, times the length squared.
    input_noise: f64,
    points: DMatrix<f64>,
}

impl Evidence {
    fn length_and_noise(&self, logs: &[f64]) -> (f64, f64) {
        let length = logs[0].exp().clamp(LENGTH_RANGE[0], LENGTH_RANGE[1]);
        let length = length * self.typical_distance;
        // Clusters' means are far less noisy than the samples to which the process is applied.
        // This much noise keeps it from leaning on differences that one sample's noise would drown.
        let floor = self.input_noise / (length * length);
        (length, floor + logs[1].exp().clamp(NOISE_RANGE[0], NOISE_RANGE[1]))
    }

    /// The kernel's factor, the clusters' weights and the signal's variance.
    fn solve(&self, logs: &[f64]) -> Option<(Cholesky<f64, Dyn>, DMatrix<f64>, f64)> {
        let (length, noise) = self.length_and_noise(logs);
        let factor = factor(&self.distances, length, noise)?;
        let weights = factor.solve(&self.points);
        let signal = weights.dot(&self.points) / self.points.len() as f64;
        Some((factor, weights, signal))
    }
}

impl CostFunction for &Evidence {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Infallible;

    fn cost(&self, logs: &Vec<f64>) -> Result<f64, Infallible> {
        Ok(self.solve(logs).map_or(f64::MAX, |(factor, _, signal)| {
            self.points.nrows() as f64 * signal.max(1e-12).ln() + factor.ln_determinant()
        }))
    }
}

impl ClusterModel {
    /// Fills in the clusters' weights. Also gives the share of their points' variance that is
    /// left when each is predicted from the others.
    pub(super) fn fit(mut clusters: Vec<Cluster>, cell_variance: f64) -> Option<(Self, f64)> {
        let coordinate = |i: usize, axis: usize| [clusters[i].point.x, clusters[i].point.y][axis];
        let points = DMatrix::from_fn(clusters.len(), 2, coordinate);
        let (mean, distances) = (points.row_mean(), distances(&clusters));
        let evidence = Evidence {
            input_noise: INPUT_NOISE_WEIGHT * cell_variance * clusters.len() as f64,
            typical_distance: distances.mean().sqrt(),
            points: points.map_with_location(|_, axis, value| value - mean[axis]),
            distances,
        };
        let simplex = vec![vec![0.5, -4.0], vec![1.2, -4.0], vec![0.5, -2.5]];
        let solver = NelderMead::new().with_absolute_simplex_cost_tolerance(0.3);
        let search = Executor::new(&evidence, solver, SimplexProgress::from_simplex(simplex));
        let search = search.max_iter(40).run().ok()?;
        let (length, noise) = evidence.length_and_noise(search.param());
        let (factor, weights, signal) = evidence.solve(search.param())?;

        let (inverse, mut left_out) = (factor.inverse(), 0.0);
        for (i, cluster) in clusters.iter_mut().enumerate() {
            cluster.weight = [weights[(i, 0)], weights[(i, 1)]];
            left_out += (weights.row(i) / inverse[(i, i)]).norm_squared();
        }
        let model = Self {
            mean: ScreenPx::new(mean[0], mean[1]),
            length,
            signal_px: signal.sqrt(),
            noise_px: (signal * noise).sqrt(),
            clusters,
        };
        (signal > 0.0).then(|| (model, left_out / evidence.points.norm_squared()))
    }
}

//! A Gaussian process on clusters of eye pictures, as `choi` and `sugano` fit it. Equations are
//! those of Choi et al.

pub mod cells;

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use serde::{Deserialize, Serialize};

use self::cells::{Cells, cells, distance_squared, padded};
use crate::geometry::ScreenPx;
use crate::sample::Sample;

/// With `k = exp(-|cells - cluster.cells|^2 / (2 length^2))` for each cluster, the gaze is `mean`
/// plus the sum of `k * cluster.weight`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ClusterModel {
    pub mean: ScreenPx,
    pub length: f64,
    /// The prior deviation of each coordinate.
    pub signal_px: f64,
    /// The deviation of a cluster's gaze point from the truth.
    pub noise_px: f64,
    /// From the largest to the smallest.
    pub clusters: Vec<Cluster>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Cluster {
    /// The mean eye feature (Eq. 3): for each eye, 3 rows of 5 grey cells.
    pub cells: Vec<f32>,
    /// How many samples it stands for.
    pub size: f32,
    /// The peak of its map.
    pub point: ScreenPx,
    pub weight: [f64; 2],
    /// Its aggregated saliency (Eq. 4) over the screen, row by row, with the peak at 255 and
    /// nothing below 0. Only the largest clusters carry it.
    #[cfg_attr(feature = "schema", schema(value_type = Vec<Vec<u32>>))]
    pub map: Vec<Vec<u8>>,
}

impl ClusterModel {
    fn similarities(&self, sample: &Sample) -> Option<impl Iterator<Item = f64>> {
        let seen = padded(&cells(sample.webcam()?));
        let distance = move |cluster: &Cluster| distance_squared(&seen, &padded(&cluster.cells));
        Some(self.clusters.iter().map(move |cluster| kernel(distance(cluster).into(), self.length)))
    }

    pub(crate) fn apply(&self, sample: &Sample) -> Option<ScreenPx> {
        let terms = self.similarities(sample)?.zip(&self.clusters);
        Some(terms.fold(self.mean, |point, (similarity, Cluster { weight: [x, y], .. })| {
            ScreenPx::new(point.x + similarity * x, point.y + similarity * y)
        }))
    }

    /// Gives the predictive variance of each coordinate of a sample's gaze, in square pixels.
    pub fn variance(&self) -> Option<impl Fn(&Sample) -> Option<f64>> {
        let noise = (self.noise_px / self.signal_px).powi(2);
        let factor = factor(&distances(&self.clusters), self.length, noise)?;
        Some(move |sample: &Sample| {
            let near = DVector::from_iterator(self.clusters.len(), self.similarities(sample)?);
            Some(self.signal_px.powi(2) * (1.0 + noise - near.dot(&factor.solve(&near))))
        })
    }
}

/// The squared distance between each two clusters.
pub fn distances(clusters: &[Cluster]) -> DMatrix<f64> {
    let cells: Vec<Cells> = clusters.iter().map(|cluster| padded(&cluster.cells)).collect();
    DMatrix::from_fn(cells.len(), cells.len(), |i, j| distance_squared(&cells[i], &cells[j]).into())
}

fn kernel(distance_squared: f64, length: f64) -> f64 {
    (-distance_squared / (2.0 * length * length)).exp()
}

/// The Cholesky factor of the kernel matrix, with `noise` added to its diagonal.
pub fn factor(distances: &DMatrix<f64>, length: f64, noise: f64) -> Option<Cholesky<f64, Dyn>> {
    let lower = distances.map_with_location(|i, j, distance| match i.cmp(&j) {
        std::cmp::Ordering::Less => 0.0,
        std::cmp::Ordering::Equal => 1.0 + noise,
        std::cmp::Ordering::Greater => kernel(distance, length),
    });
    lower.cholesky()
}

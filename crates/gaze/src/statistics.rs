//! Descriptive statistics, each as R defines it by default unless its name says otherwise.

use std::iter::Sum;

use nalgebra::{SMatrix, SVector, Vector1};

/// The 97.5% point of the normal distribution.
pub const NORMAL_975: f64 = 1.959_964;

/// What has a mean: a number, a vector or a matrix.
pub trait Quantity: Sum {
    fn divided_by(self, count: usize) -> Self;
}

macro_rules! quantities_of {
    ($($number:ty),+) => {$(
        impl Quantity for $number {
            fn divided_by(self, count: usize) -> Self {
                self / count as $number
            }
        }

        impl<const R: usize, const C: usize> Quantity for SMatrix<$number, R, C> {
            fn divided_by(self, count: usize) -> Self {
                self / count as $number
            }
        }
    )+};
}

quantities_of!(f32, f64);

/// Not a number if there are no values.
pub fn mean<T: Quantity>(values: impl IntoIterator<Item = T>) -> T {
    let mut count = 0;
    let sum: T = values.into_iter().inspect(|_| count += 1).sum();
    sum.divided_by(count)
}

/// The mean of (a - ā)(b - b̄)ᵀ over pairs of values. It divides by their number, as a fit by
/// maximum likelihood does.
pub fn population_covariance<const N: usize>(
    a: &[SVector<f64, N>],
    b: &[SVector<f64, N>],
) -> SMatrix<f64, N, N> {
    let [mean_a, mean_b] = [a, b].map(|values| mean(values.iter().copied()));
    mean(a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b).transpose()))
}

/// [`population_covariance`], where each pair counts as often as its weight says.
pub fn weighted_covariance<const N: usize>(
    a: &[SVector<f64, N>],
    b: &[SVector<f64, N>],
    weights: &[f64],
) -> SMatrix<f64, N, N> {
    let [mean_a, mean_b] = [a, b].map(|values| weighted_mean(values.iter().copied(), weights));
    weighted_mean(a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b).transpose()), weights)
}

pub fn weighted_mean<const R: usize, const C: usize>(
    values: impl IntoIterator<Item = SMatrix<f64, R, C>>,
    weights: &[f64],
) -> SMatrix<f64, R, C> {
    let terms = values.into_iter().zip(weights).map(|(value, &weight)| value * weight);
    terms.sum::<SMatrix<f64, R, C>>() / weights.iter().sum::<f64>()
}

/// The covariance matrix of a sample, which divides by one less than the number of values.
pub fn covariance<const N: usize>(values: &[SVector<f64, N>]) -> SMatrix<f64, N, N> {
    let count = values.len() as f64;
    population_covariance(values, values) * (count / (count - 1.0))
}

/// The variance of a sample. Not a number with fewer than two values.
pub fn variance(values: impl IntoIterator<Item = f64>) -> f64 {
    covariance(&Vec::from_iter(values.into_iter().map(Vector1::new)))[0]
}

/// Pearson's correlation.
pub fn correlation(pairs: impl IntoIterator<Item = [f64; 2]>) -> f64 {
    let matrix = covariance(&Vec::from_iter(pairs.into_iter().map(SVector::<f64, 2>::from)));
    matrix[(0, 1)] / matrix.diagonal().product().sqrt()
}

/// Interpolates between the two nearest values (Hyndman and Fan's type 7). It reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let rank = share * values.len().checked_sub(1)? as f64;
    let (_, &mut below, higher) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let above = higher.iter().copied().min_by(f64::total_cmp);
    let above = above.filter(|&above| rank.fract() > 0.0 && above > below);
    Some(above.map_or(below, |above| below + (above - below) * rank.fract()))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(&mut Vec::from_iter(values), 0.5)
}

/// The 97.5% point of Student's t: exact for few degrees of freedom, then Cornish and Fisher's.
/// `freedom` is at least 1.
pub fn student_975(freedom: usize) -> f64 {
    let first = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060];
    first.get(freedom - 1).copied().unwrap_or_else(|| {
        let step = 1.0 / freedom as f64;
        NORMAL_975 + step * (2.372_27 + step * (2.822_50 + step * (2.555_85 + step * 1.589_53)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_are_those_worked_out_by_hand() {
        let pairs = [[1.0, 2.0], [2.0, 1.0], [4.0, 6.0], [5.0, 3.0]];
        let points = pairs.map(SVector::<f64, 2>::from);
        assert_eq!(mean(points), SVector::from([3.0, 3.0]));
        let products = nalgebra::Matrix2::new(10.0, 7.0, 7.0, 14.0);
        assert_eq!(population_covariance(&points, &points), products / 4.0);
        assert!((covariance(&points) - products / 3.0).norm() < 1e-12);
        assert!((correlation(pairs) - 7.0 / 140.0_f64.sqrt()).abs() < 1e-12);
        assert!(mean::<f64>([]).is_nan() && variance([1.0]).is_nan());
    }

    #[test]
    fn a_large_offset_does_not_drown_the_variance() {
        assert!((variance([1e9 + 1.0, 1e9 + 2.0, 1e9 + 3.0]) - 1.0).abs() < 1e-9);
    }

    /// The expected values are those of R's `quantile`.
    #[test]
    fn quantiles_are_those_of_r() {
        let found = [0.0, 0.25, 0.75, 1.0].map(|share| quantile(&mut [40.0, 1.0, 2.0, 4.0], share));
        assert_eq!(found, [1.0, 1.75, 13.0, 40.0].map(Some));
        assert_eq!(
            [median([40.0, 1.0, 2.0, 4.0]), median([7.0, 1.0, 2.0])],
            [Some(3.0), Some(2.0)]
        );
        assert_eq!(median([]), None);
    }
}

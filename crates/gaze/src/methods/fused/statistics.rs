//! Moments of pairs of angles.

use nalgebra::{Matrix2, Vector2};

pub(super) fn mean(values: &[Vector2<f64>]) -> Vector2<f64> {
    values.iter().sum::<Vector2<f64>>() / values.len() as f64
}

pub(super) fn covariance(a: &[Vector2<f64>], b: &[Vector2<f64>]) -> Matrix2<f64> {
    let products = a.iter().zip(b).map(|(a, b)| a * b.transpose());
    products.sum::<Matrix2<f64>>() / a.len() as f64 - mean(a) * mean(b).transpose()
}

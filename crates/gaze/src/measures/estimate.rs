//! Means over participants, with their uncertainty.

use serde::{Deserialize, Serialize};

use crate::statistics::{NORMAL_975 as Z, student_975};

/// A mean and its 95% confidence interval, which one participant alone does not give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Estimate {
    pub participants: u32,
    pub mean: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// All that an [`Estimate`] needs of one column of a table.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    count: f64,
    mean: f64,
    /// About the mean.
    squares: f64,
}

impl Moments {
    /// Of each of `width` columns, leaving out NaN. It goes along the rows, which uses SIMD.
    pub fn of_columns(rows: &[impl AsRef<[f64]>], width: usize) -> Vec<Self> {
        let [mut counts, mut means, mut squares] = [(); 3].map(|()| vec![0.0; width]);
        let known = |value: f64| if value.is_nan() { 0.0 } else { value };
        for row in rows {
            for ((count, sum), &value) in counts.iter_mut().zip(&mut means).zip(row.as_ref()) {
                *count += if value.is_nan() { 0.0 } else { 1.0 };
                *sum += known(value);
            }
        }
        means.iter_mut().zip(&counts).for_each(|(sum, count)| *sum /= count);
        for row in rows {
            for ((sum, mean), value) in squares.iter_mut().zip(&means).zip(row.as_ref()) {
                *sum += known((value - mean).powi(2));
            }
        }
        (0..width)
            .map(|at| Self { count: counts[at], mean: means[at], squares: squares[at] })
            .collect()
    }

    fn variance_of_mean(self) -> f64 {
        self.squares / (self.count - 1.0) / self.count
    }

    /// NaN without values.
    pub fn mean(self) -> f64 {
        self.mean
    }
}

impl Estimate {
    /// Student's interval, cut to what is possible: from 0 to `most`.
    pub fn of_mean(moments @ Moments { count, mean, .. }: Moments, most: f64) -> Option<Self> {
        let reach = (count > 1.0)
            .then(|| student_975(count as usize - 1) * moments.variance_of_mean().sqrt());
        (count > 0.0).then(|| Self {
            participants: count as u32,
            mean,
            low: reach.map(|reach| (mean - reach).max(0.0)),
            high: reach.map(|reach| (mean + reach).min(most)),
        })
    }

    /// The mean of `one` less that of `other`, with Welch's interval.
    pub fn of_difference(one: Moments, other: Moments) -> Option<Self> {
        let (mean, [a, b]) = (one.mean - other.mean, [one, other].map(Moments::variance_of_mean));
        let freedom = (a + b).powi(2) / (a * a / (one.count - 1.0) + b * b / (other.count - 1.0));
        let reach =
            (a + b).is_finite().then(|| student_975((freedom as usize).max(1)) * (a + b).sqrt());
        mean.is_finite().then(|| Self {
            participants: (one.count + other.count) as u32,
            mean,
            low: reach.map(|reach| mean - reach),
            high: reach.map(|reach| mean + reach),
        })
    }

    /// Wilson's interval, for values that are 0 or 1.
    pub fn of_proportion(Moments { count, mean, .. }: Moments) -> Option<Self> {
        let shrinkage = Z * Z / count;
        let reach = Z * (mean * (1.0 - mean) / count + shrinkage / count / 4.0).sqrt();
        let end = |reach: f64| {
            Some(((mean + shrinkage / 2.0 + reach) / (1.0 + shrinkage)).clamp(0.0, 1.0))
        };
        let (participants, low, high) = (count as u32, end(-reach), end(reach));
        (count > 0.0).then_some(Self { participants, mean, low, high })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Beside another column, and with a missing value.
    fn of(values: &[f64]) -> Moments {
        let rows: Vec<_> = values.iter().chain(&[f64::NAN]).map(|&value| [7.0, value]).collect();
        Moments::of_columns(&rows, 2)[1]
    }

    fn assert_interval(found: Option<Estimate>, low: f64, high: f64) {
        let found = found.unwrap();
        let misses = [found.low.unwrap() - low, found.high.unwrap() - high];
        assert!(misses.iter().all(|miss| miss.abs() < 1e-3), "{found:?}");
    }

    /// The expected values are SciPy's.
    #[test]
    fn intervals_are_students_and_wilsons() {
        let values: Vec<f64> = (1..=10).map(f64::from).collect();
        assert_interval(Estimate::of_mean(of(&values), f64::MAX), 3.3341, 7.6659);
        assert_interval(Estimate::of_mean(of(&values[5..]), f64::MAX), 6.0368, 9.9632);
        assert_interval(Estimate::of_proportion(of(&[1.0; 10])), 0.7225, 1.0);
        assert_interval(Estimate::of_proportion(of(&[1.0, 0.0, 0.0, 0.0])), 0.0456, 0.6994);
        // With equal variances and sizes, Welch's interval is Student's with 8 degrees of freedom.
        assert_interval(
            Estimate::of_difference(of(&values[5..]), of(&values[..5])),
            2.6940,
            7.3060,
        );
        assert_eq!(Estimate::of_mean(of(&[3.0]), f64::MAX).unwrap().low, None);
        assert_eq!(Estimate::of_mean(of(&[]), 1.0), None);
    }
}

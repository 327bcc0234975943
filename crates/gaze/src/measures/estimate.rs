//! Means over participants, with their uncertainty.

use serde::{Deserialize, Serialize};

const Z: f64 = 1.959_964;

/// A mean and its 95% confidence interval, which one participant alone does not give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Estimate {
    pub participants: u32,
    pub mean: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Estimate {
    /// Student's interval, cut to what is possible: from 0 to `most`.
    pub fn of_mean(values: &[f64], most: f64) -> Option<Self> {
        let (count, mean) = count_and_mean(values)?;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let reach = (values.len() > 1)
            .then(|| student_975(values.len() - 1) * (squares / (count - 1.0) / count).sqrt());
        Some(Self {
            participants: count as u32,
            mean,
            low: reach.map(|reach| (mean - reach).max(0.0)),
            high: reach.map(|reach| (mean + reach).min(most)),
        })
    }

    /// Wilson's interval, for values that are 0 or 1.
    pub fn of_proportion(values: &[f64]) -> Option<Self> {
        let (count, mean) = count_and_mean(values)?;
        let pull = Z * Z / count;
        let reach = Z * (mean * (1.0 - mean) / count + pull / count / 4.0).sqrt();
        let end = |reach: f64| Some(((mean + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0));
        Some(Self { participants: count as u32, mean, low: end(-reach), high: end(reach) })
    }
}

fn count_and_mean(values: &[f64]) -> Option<(f64, f64)> {
    let count = values.len() as f64;
    (!values.is_empty()).then(|| (count, values.iter().sum::<f64>() / count))
}

/// The 97.5% point of Student's t: exact for few degrees of freedom, then Cornish and Fisher's.
fn student_975(freedom: usize) -> f64 {
    let first = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060];
    first.get(freedom - 1).copied().unwrap_or_else(|| {
        let step = 1.0 / freedom as f64;
        Z + step * (2.372_27 + step * (2.822_50 + step * (2.555_85 + step * 1.589_53)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_interval(found: Option<Estimate>, low: f64, high: f64) {
        let found = found.unwrap();
        let misses = [found.low.unwrap() - low, found.high.unwrap() - high];
        assert!(misses.iter().all(|miss| miss.abs() < 1e-3), "{found:?}");
    }

    /// The expected values are SciPy's.
    #[test]
    fn intervals_are_students_and_wilsons() {
        let values: Vec<f64> = (1..=10).map(f64::from).collect();
        assert_interval(Estimate::of_mean(&values, f64::MAX), 3.3341, 7.6659);
        assert_interval(Estimate::of_mean(&values[5..], f64::MAX), 6.0368, 9.9632);
        assert_interval(Estimate::of_proportion(&[1.0; 10]), 0.7225, 1.0);
        assert_interval(Estimate::of_proportion(&[1.0, 0.0, 0.0, 0.0]), 0.0456, 0.6994);
        assert_eq!(Estimate::of_mean(&[3.0], f64::MAX).unwrap().low, None);
    }
}

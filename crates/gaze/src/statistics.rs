//! Descriptive statistics, each as R and NumPy define it by default.

/// Not a number if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
    sum / count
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

#[cfg(test)]
mod tests {
    use super::*;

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

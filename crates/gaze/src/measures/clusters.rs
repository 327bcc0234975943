//! The cluster-based permutation test between two curves (Maris and Oostenveld 2007).

use rand::prelude::*;
use serde::{Deserialize, Serialize};

use crate::statistics::student_975;

const PERMUTATIONS: usize = 2_000;

/// Neighbouring bins that each differ at 5% on their own, in one direction. Its `p` says that the
/// curves differ, and not that they begin to at its first bin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = BinCluster))]
pub struct Cluster {
    pub first_bin: usize,
    pub last_bin: usize,
    /// The sum of its bins' t values.
    pub mass: f64,
    /// Two-sided, and corrected for all bins.
    pub p: f64,
}

/// Each row is one person's difference between the curves, with NaN for a bin that they lack.
pub fn paired_clusters(differences: &[Vec<f64>]) -> Vec<Cluster> {
    let rows: Vec<_> = differences.iter().map(|row| Sums::of(row)).collect();
    let all = Sums::total(&rows);
    permute(|random| {
        let mut flipped = all.clone();
        if let Some(random) = random {
            for row in rows.iter().filter(|_| random.random()) {
                add(&mut flipped.values, &row.values, -2.0);
            }
        }
        let t = |bin| {
            let (count, mean, squares) = flipped.at(bin);
            significant(mean / (squares / (count - 1.0) / count).sqrt(), count - 1.0)
        };
        (0..all.counts.len()).map(t).collect()
    })
}

/// Each row is one person's curve.
pub fn unpaired_clusters(first: &[Vec<f64>], second: &[Vec<f64>]) -> Vec<Cluster> {
    let mut rows: Vec<_> = first.iter().chain(second).map(|row| Sums::of(row)).collect();
    permute(|random| {
        if let Some(random) = random {
            rows.shuffle(random);
        }
        let (one, other) = (Sums::total(&rows[..first.len()]), Sums::total(&rows[first.len()..]));
        let t = |bin| {
            let (a, b) = (one.at(bin), other.at(bin));
            let freedom = a.0 + b.0 - 2.0;
            significant(
                (a.1 - b.1) / ((a.2 + b.2) / freedom * (1.0 / a.0 + 1.0 / b.0)).sqrt(),
                freedom,
            )
        };
        (0..one.counts.len().min(other.counts.len())).map(t).collect()
    })
}

/// The value of t if it is past its 5% point, and else 0. A bin in which all agree has a large one.
fn significant(t: f64, freedom: f64) -> f64 {
    const LARGEST: f64 = 50.0;
    let is_past = freedom >= 1.0 && t.abs() > 1.9 && t.abs() > student_975(freedom as usize);
    if is_past { t.clamp(-LARGEST, LARGEST) } else { 0.0 }
}

/// `t_values` gives those of the data as it is, or of a random permutation.
fn permute(mut t_values: impl FnMut(Option<&mut StdRng>) -> Vec<f64>) -> Vec<Cluster> {
    let (mut found, mut random) = (clusters(&t_values(None)), StdRng::seed_from_u64(1));
    if found.is_empty() {
        return found;
    }
    let largest = |_| {
        clusters(&t_values(Some(&mut random)))
            .iter()
            .map(|each| each.mass.abs())
            .fold(0.0, f64::max)
    };
    let by_chance: Vec<f64> = (0..PERMUTATIONS).map(largest).collect();
    for cluster in &mut found {
        let as_large = by_chance.iter().filter(|&&mass| mass >= cluster.mass.abs() - 1e-9).count();
        cluster.p = (as_large + 1) as f64 / (PERMUTATIONS + 1) as f64;
    }
    found
}

fn clusters(t_values: &[f64]) -> Vec<Cluster> {
    let (mut found, mut first_bin) = (Vec::new(), 0);
    for run in t_values.chunk_by(|a, b| a * b > 0.0) {
        let (mass, last_bin) = (run.iter().sum(), first_bin + run.len() - 1);
        found.extend((mass != 0.0).then_some(Cluster { first_bin, last_bin, mass, p: 1.0 }));
        first_bin = last_bin + 1;
    }
    found
}

/// For each bin, over some people.
#[derive(Clone, Default)]
struct Sums {
    counts: Vec<f64>,
    values: Vec<f64>,
    squares: Vec<f64>,
}

impl Sums {
    fn of(row: &[f64]) -> Self {
        let power = |power| {
            row.iter().map(|value| if value.is_nan() { 0.0 } else { value.powi(power) }).collect()
        };
        Self { counts: power(0), values: power(1), squares: power(2) }
    }

    fn total(rows: &[Self]) -> Self {
        let Some((first, rest)) = rows.split_first() else { return Self::default() };
        let mut total = first.clone();
        for row in rest {
            add(&mut total.counts, &row.counts, 1.0);
            add(&mut total.values, &row.values, 1.0);
            add(&mut total.squares, &row.squares, 1.0);
        }
        total
    }

    /// The count, the mean, and the squares about it.
    fn at(&self, bin: usize) -> (f64, f64, f64) {
        let (count, sum) = (self.counts[bin], self.values[bin]);
        (count, sum / count, (self.squares[bin] - sum * sum / count).max(1e-12))
    }
}

fn add(sums: &mut [f64], values: &[f64], times: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += times * value);
}

#[cfg(test)]
mod tests {
    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn one_bin_has_the_exact_test_s_t_and_p() {
        // Of the 64 ways to flip six signs, two are as extreme; so are two of the 20 ways to part six.
        let rows = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|value| vec![0.0, value, f64::NAN]);
        let [paired] = paired_clusters(&rows)[..] else { panic!("one cluster") };
        assert!(
            (paired.mass - 21_f64.sqrt()).abs() < 1e-9 && (paired.p - 2.0 / 64.0).abs() < 0.012
        );
        let [apart] = unpaired_clusters(&rows[..3], &rows[3..])[..] else { panic!("one cluster") };
        assert!((apart.mass + 13.5_f64.sqrt()).abs() < 1e-9 && (apart.p - 0.1).abs() < 0.02);
        assert_eq!((apart.first_bin, apart.last_bin), (1, 1));
    }

    #[test]
    fn smooth_noise_is_found_in_about_one_study_of_twenty() {
        let mut random = StdRng::seed_from_u64(2);
        let mut findings = [0; 2];
        for _ in 0..400 {
            let mut person = |_| -> Vec<f64> {
                let noise: Vec<f64> = (0..24).map(|_| random.sample(StandardNormal)).collect();
                noise.windows(5).map(|near| near.iter().sum()).collect()
            };
            let rows: Vec<_> = (0..12).map(&mut person).collect();
            let tests = [paired_clusters(&rows), unpaired_clusters(&rows[..6], &rows[6..])];
            for (count, clusters) in findings.iter_mut().zip(tests) {
                *count += u32::from(clusters.iter().any(|cluster| cluster.p < 0.05));
            }
        }
        assert!(findings.iter().all(|count| (9..=32).contains(count)), "{findings:?}");
    }
}

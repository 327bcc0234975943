//! Soft clusters by EM on a Gaussian mixture with full covariances (Eqs. 7 to 9).

use nalgebra::{DMatrix, DMatrixView};

use super::ChoiSettings;
use super::clusters::{Members, Membership, mean, size};
use crate::mapping::clusters::cells::{CELLS, Cells, PADDED, add_scaled, distance_squared, minus};

/// A sample is weighed against this many clusters, the nearest at the start.
const CANDIDATES: usize = 12;
/// Smaller responsibilities are taken as none.
const NEGLIGIBLE: f32 = 0.005;
/// This many samples are whitened in one product, which stays in the processor's cache.
const BLOCK: usize = 128;

type Square = [Cells; CELLS];

struct Component {
    mean: Cells,
    /// The inverse of the covariance's Cholesky factor, padded with zeros.
    whitening: DMatrix<f32>,
    /// The log of the mixing weight over the root of the covariance's determinant.
    log_scale: f32,
}

impl Component {
    /// Each candidate, with its log density as its weight.
    fn weigh(&self, candidates: &[usize], samples: &[Cells]) -> Members {
        let mut members = Vec::with_capacity(candidates.len());
        let (mut offsets, mut white) = (Vec::new(), DMatrix::zeros(PADDED, BLOCK));
        for block in candidates.chunks(BLOCK) {
            offsets.clear();
            offsets.extend(block.iter().map(|&sample| minus(&samples[sample], &self.mean)));
            let offsets = DMatrixView::from_slice(offsets.as_flattened(), PADDED, block.len());
            white.columns_mut(0, block.len()).gemm(1.0, &self.whitening, &offsets, 0.0);
            let columns = white.as_slice().as_chunks().0;
            members.extend(block.iter().zip(columns).map(|(&sample, white)| Membership {
                sample,
                weight: self.log_scale - 0.5 * distance_squared(white, &[0.0; PADDED]),
            }));
        }
        members
    }
}

pub(super) fn soften(
    mut clusters: Vec<Members>,
    samples: &[Cells],
    settings: &ChoiSettings,
) -> Vec<Members> {
    let candidates = candidates(&clusters, samples);
    for _ in 0..settings.iterations {
        let components = maximise(&clusters, samples, settings.pooled_samples as f32);
        clusters = expect(&components, &candidates, samples);
    }
    clusters.retain(|members| size(members) >= settings.smallest_cluster as f32);
    clusters
}

/// For each cluster, the samples that may belong to it.
fn candidates(clusters: &[Members], samples: &[Cells]) -> Vec<Vec<usize>> {
    let means: Vec<Cells> = clusters.iter().map(|members| mean(members, samples)).collect();
    let (mut candidates, mut ranked) = (vec![Vec::new(); clusters.len()], Vec::new());
    for (sample, cells) in samples.iter().enumerate() {
        ranked.clear();
        // The bits of positive floats sort as the floats do.
        ranked.extend(means.iter().map(|mean| distance_squared(cells, mean).to_bits()).zip(0..));
        if ranked.len() > CANDIDATES {
            ranked.select_nth_unstable_by_key(CANDIDATES, |&(distance, _): &(u32, usize)| distance);
        }
        ranked.iter().take(CANDIDATES).for_each(|&(_, cluster)| candidates[cluster].push(sample));
    }
    candidates
}

/// Each covariance is shrunk towards the pooled one, as if by `pooled_samples` more samples.
fn maximise(
    clusters: &[Members],
    samples: &[Cells],
    pooled_samples: f32,
) -> Vec<Option<Component>> {
    let mut pooled = [[0.0; PADDED]; CELLS];
    let total: f32 = clusters.iter().map(size).sum();
    let moments: Vec<(f32, Cells, Square)> = (clusters.iter())
        .map(|members| {
            let (mean, mut scatter) = (mean(members, samples), [[0.0; PADDED]; CELLS]);
            for member in members {
                let offset = minus(&samples[member.sample], &mean);
                for (row, value) in scatter.iter_mut().zip(offset) {
                    add_scaled(row, member.weight * value, &offset);
                }
            }
            pooled
                .iter_mut()
                .zip(&scatter)
                .for_each(|(sum, row)| add_scaled(sum, 1.0 / total, row));
            (size(members), mean, scatter)
        })
        .collect();
    // Grids have a fixed mean, so even the pooled covariance is singular.
    let floor = 1e-3 * (0..CELLS).map(|i| pooled[i][i]).sum::<f32>() / CELLS as f32 + 1e-7;
    let component = |(size, mean, scatter): &(f32, Cells, Square)| {
        let covariance = DMatrix::from_fn(CELLS, CELLS, |i, j| {
            let shrunk = (scatter[i][j] + pooled_samples * pooled[i][j]) / (size + pooled_samples);
            shrunk + if i == j { floor } else { 0.0 }
        });
        let factor = covariance.cholesky().filter(|_| *size > 0.0)?;
        let inverse = factor.l_dirty().solve_lower_triangular(&DMatrix::identity(CELLS, CELLS))?;
        Some(Component {
            mean: *mean,
            whitening: inverse.resize(PADDED, PADDED, 0.0),
            log_scale: size.ln() - 0.5 * factor.ln_determinant(),
        })
    };
    moments.iter().map(component).collect()
}

/// Responsibilities, in the log domain.
fn expect(
    components: &[Option<Component>],
    candidates: &[Vec<usize>],
    samples: &[Cells],
) -> Vec<Members> {
    let score = |(component, candidates): (&Option<Component>, &Vec<usize>)| {
        component.as_ref().map_or_else(Vec::new, |component| component.weigh(candidates, samples))
    };
    let mut clusters: Vec<Members> = components.iter().zip(candidates).map(score).collect();
    let (mut peaks, mut sums) = (vec![f32::MIN; samples.len()], vec![0.0; samples.len()]);
    for member in clusters.iter().flatten() {
        peaks[member.sample] = peaks[member.sample].max(member.weight);
    }
    for member in clusters.iter_mut().flatten() {
        member.weight = (member.weight - peaks[member.sample]).max(-30.0).exp();
        sums[member.sample] += member.weight;
    }
    for members in &mut clusters {
        members.retain_mut(|member| {
            member.weight /= sums[member.sample];
            member.weight > NEGLIGIBLE
        });
    }
    clusters
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::mapping::clusters::cells::padded;

    #[test]
    fn overlapping_gaussians_are_recovered_from_a_biased_split() {
        let mut random = StdRng::seed_from_u64(1);
        let draw = |index: usize| {
            let noise = [(); CELLS].map(|()| random.sample::<f32, _>(StandardNormal));
            let mut cells = padded(&noise);
            cells[0] += if index.is_multiple_of(4) { 3.0 } else { 0.0 };
            cells
        };
        let samples: Vec<Cells> = (0..12_000).map(draw).collect();
        let side = |right: bool| {
            let members = (0..samples.len()).filter(|&i| (samples[i][0] > 1.0) == right);
            members.map(|sample| Membership { sample, weight: 1.0 }).collect()
        };
        let settings = ChoiSettings { iterations: 100, ..Default::default() };
        let soft = soften(vec![side(false), side(true)], &samples, &settings);
        let [left, right] = [0, 1].map(|cluster| mean(&soft[cluster], &samples)[0]);
        assert!(left.abs() < 0.1 && (right - 3.0).abs() < 0.2, "{left} {right}");
        assert!((size(&soft[1]) / 12_000.0 - 0.25).abs() < 0.03);
    }
}

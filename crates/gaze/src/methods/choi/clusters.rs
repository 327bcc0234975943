//! Hard clusters, made as samples arrive: Sugano et al.'s, and the start of the mixture.

use super::ChoiSettings;
use crate::mapping::clusters::cells::{Cells, PADDED, add_scaled, distance_squared, minus};
use crate::statistics;

/// A sample's share in a cluster.
#[derive(Clone, Copy, Debug)]
pub(super) struct Membership {
    pub sample: usize,
    pub weight: f32,
}

/// Its members, in order of time.
pub(super) type Members = Vec<Membership>;

pub(super) fn size(members: &Members) -> f32 {
    members.iter().map(|member| member.weight).sum()
}

/// Eq. 3.
pub(super) fn mean(members: &Members, samples: &[Cells]) -> Cells {
    let (mut mean, size) = ([0.0; PADDED], size(members));
    for member in members {
        add_scaled(&mut mean, member.weight / size, &samples[member.sample]);
    }
    mean
}

/// The RMS distance of the samples from their mean.
pub(super) fn spread(samples: &[Cells]) -> f32 {
    let all = (0..samples.len()).map(|sample| Membership { sample, weight: 1.0 }).collect();
    let mean = mean(&all, samples);
    statistics::mean(samples.iter().map(|sample| distance_squared(sample, &mean))).sqrt()
}

/// Each sample joins the nearest cluster, or starts one if that is too far. Where noise alone
/// would start too many, the distance grows until it does not.
pub(super) fn hard(samples: &[Cells], spread: f32, settings: &ChoiSettings) -> Vec<Members> {
    let smallest = settings.smallest_cluster as usize;
    let most = (settings.most_clusters as usize).min(samples.len() / (2 * smallest)).max(1);
    let mut reach = settings.new_cluster_distance as f32 * spread;
    loop {
        if let Some(mut clusters) = within(samples, reach, most) {
            clusters.retain(|members| members.len() >= smallest);
            return clusters;
        }
        reach *= 1.1;
    }
}

fn within(samples: &[Cells], reach: f32, most: usize) -> Option<Vec<Members>> {
    let (mut means, mut clusters) = (Vec::<Cells>::new(), Vec::<Members>::new());
    for (sample, cells) in samples.iter().enumerate() {
        let mut nearest = (reach * reach, clusters.len());
        for (cluster, mean) in means.iter().enumerate() {
            let distance = distance_squared(cells, mean);
            if distance < nearest.0 {
                nearest = (distance, cluster);
            }
        }
        let cluster = nearest.1;
        if cluster == most {
            return None;
        } else if cluster == clusters.len() {
            means.push(*cells);
            clusters.push(Vec::new());
        }
        clusters[cluster].push(Membership { sample, weight: 1.0 });
        let towards = minus(cells, &means[cluster]);
        add_scaled(&mut means[cluster], 1.0 / clusters[cluster].len() as f32, &towards);
    }
    Some(clusters)
}

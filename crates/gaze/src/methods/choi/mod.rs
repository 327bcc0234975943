//! Choi, Ahn, Park and Kweon, "GMM-based saliency aggregation for calibration-free gaze
//! estimation", 2014, and its baseline with the hard clusters of Sugano et al.

mod clusters;
mod mixture;
mod process;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use self::clusters::Members;
use super::maps::Maps;
use super::{MIN_SAMPLES, Parameters, SettingRange, Settings, Solution, thin};
use crate::calibration::Reason;
use crate::geometry::StimulusPoint;
use crate::grid::Grid;
pub use crate::mapping::clusters::cells::{CELLS, cells};
use crate::mapping::clusters::cells::{distance_squared, padded};
pub use crate::mapping::clusters::{Cluster, ClusterModel};
use crate::statistics::median;
use crate::viewing::Viewing;

/// Twenty minutes at 30 Hz.
const MAX_SAMPLES: usize = 36_000;
const MIN_CLUSTERS: usize = 6;
const CLUSTERS_WITH_MAPS: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ChoiSettings {
    /// A sample this far from every cluster starts a new one; in the features' RMS spread.
    pub new_cluster_distance: f64,
    /// That distance grows until there are no more clusters than this.
    pub most_clusters: u32,
    /// Clusters of fewer samples are dropped.
    pub smallest_cluster: u32,
    /// How many samples the pooled covariance is worth in each cluster's own.
    pub pooled_samples: f64,
    /// Of EM.
    pub iterations: u32,
}

impl Default for ChoiSettings {
    fn default() -> Self {
        Self {
            new_cluster_distance: 0.35,
            most_clusters: 200,
            smallest_cluster: 5,
            pooled_samples: 30.0,
            iterations: 10,
        }
    }
}

impl ChoiSettings {
    pub(super) fn ranges(&self) -> Vec<SettingRange> {
        vec![
            ("new_cluster_distance", self.new_cluster_distance, 0.01, 2.0),
            ("most_clusters", self.most_clusters.into(), 10.0, 1000.0),
            ("smallest_cluster", self.smallest_cluster.into(), 1.0, 1000.0),
            ("pooled_samples", self.pooled_samples, 1.0, 10_000.0),
            ("iterations", self.iterations.into(), 1.0, 200.0),
        ]
    }
}

pub(super) enum Clustering {
    Soft,
    Hard,
}

pub(super) fn fit(
    viewing: &Viewing,
    settings: &Settings,
    clustering: Clustering,
) -> Result<Solution, Reason> {
    if viewing.rig.is_some() {
        return Err(Reason::NeedsWebcam);
    }
    let mut source = Maps::new(viewing, settings.maps);
    let watched: Vec<_> = viewing.watched().collect();
    let (samples, maps): (Vec<_>, Vec<_>) = thin(&watched, MAX_SAMPLES)
        .filter_map(|(sample, _)| {
            Some((padded(&cells(sample.webcam()?)), source.at(sample.time_ms)?))
        })
        .unzip();
    if samples.len() < MIN_SAMPLES {
        return Err(Reason::TooLittleViewing);
    }
    let spread = clusters::spread(&samples);
    if spread < 0.02 {
        return Err(Reason::FrozenEye);
    }
    let mut groups = clusters::hard(&samples, spread, &settings.choi);
    if let Clustering::Soft = clustering {
        groups = mixture::soften(groups, &samples, &settings.choi);
    }
    if groups.len() < MIN_CLUSTERS {
        return Err(Reason::TooUniformViewing);
    }
    groups.sort_by(|a, b| clusters::size(b).total_cmp(&clusters::size(a)));

    let usual = mean_map(maps.iter().map(|map| (map, 1.0)));
    let cluster = |(rank, members): (usize, &Members)| {
        let mut map = mean_map(members.iter().map(|member| (&maps[member.sample], member.weight)));
        map.add(&usual, -1.0);
        Cluster {
            cells: clusters::mean(members, &samples)[..CELLS].to_vec(),
            size: clusters::size(members),
            point: viewing.screen.rect().screen_from_stimulus(peak(&map)),
            weight: [0.0; 2],
            map: if rank < CLUSTERS_WITH_MAPS { thumbnail(&map) } else { Vec::new() },
        }
    };
    let steps = samples.windows(2).map(|pair| distance_squared(&pair[0], &pair[1]).into());
    let cell_variance = median(steps).unwrap_or(0.0) / (2 * CELLS) as f64;
    let fitted = ClusterModel::fit(groups.iter().enumerate().map(cluster).collect(), cell_variance);
    let (model, unexplained) = fitted.ok_or(Reason::UnrelatedToStimulus)?;
    Ok(Solution {
        parameters: Parameters::GaussianProcess(model),
        samples_used: samples.len(),
        doubt: (unexplained > 0.8).then_some(Reason::UnrelatedToStimulus),
    })
}

/// The weighted mean. Neighbouring samples often share a map, which is then added once.
fn mean_map<'a>(weighted: impl Iterator<Item = (&'a Rc<Grid>, f32)>) -> Grid {
    let (weighted, mut mean) = (weighted.collect::<Vec<_>>(), Maps::blank());
    let total: f32 = weighted.iter().map(|pair| pair.1).sum();
    for run in weighted.chunk_by(|a, b| Rc::ptr_eq(a.0, b.0)) {
        mean.add(run[0].0, run.iter().map(|pair| pair.1).sum::<f32>() / total);
    }
    mean
}

/// The arg-max (section 3.2), placed within its cell by a parabola along each axis.
fn peak(map: &Grid) -> StimulusPoint {
    let values = map.values();
    let best = (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0);
    let shift = |place: usize, cells: usize, stride: usize| {
        if place == 0 || place == cells - 1 {
            return 0.0;
        }
        let (before, after) = (values[best - stride], values[best + stride]);
        let bend = (2.0 * values[best] - before - after).max(f32::MIN_POSITIVE);
        f64::from((after - before) / (2.0 * bend)) / cells as f64
    };
    let (centre, width) = (map.cell_centre(best), map.width());
    StimulusPoint::new(
        centre.x + shift(best % width, width, 1),
        centre.y + shift(best / width, map.height(), width),
    )
}

fn thumbnail(map: &Grid) -> Vec<Vec<u8>> {
    let small = map.resize(20, 12);
    let peak = small.values().iter().fold(f32::MIN_POSITIVE, |peak, &value| peak.max(value));
    let row = |y| small.row(y).iter().map(|value| (value / peak * 255.0).round() as u8).collect();
    (0..small.height()).map(row).collect()
}

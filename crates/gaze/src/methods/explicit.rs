//! Calibration on known targets: the baseline that the other methods try to do without.

use nalgebra::{DMatrix, DVector};

use super::{Parameters, Solution, thin, wang_ji};
use crate::calibration::Reason;
use crate::geometry::ScreenMm;
use crate::mapping::linear::features::{feature_count, feature_vector, is_plausible};
use crate::mapping::linear::{LinearAngle, LinearModel, angles_from_point};
use crate::sample::{Reading, Sample};
use crate::viewing::Viewing;

const MIN_SAMPLES: usize = 5;
const MAX_SAMPLES: usize = 6000;
const FOLDS: usize = 5;
/// Per sample, for features of unit variance.
const RIDGES: [f64; 6] = [0.003, 0.01, 0.03, 0.1, 0.3, 1.0];
/// Targets must span this along both axes to give a webcam's scale.
const MIN_SPREAD_RAD: f64 = 0.03;

/// A sample taken while the eye was on a target.
pub(super) struct Labelled<'a> {
    pub sample: &'a Sample,
    pub target: ScreenMm,
    /// Samples of about one place share a group, and are held out together.
    group: usize,
}

pub(super) fn fit(viewing: &Viewing) -> Result<Solution, Reason> {
    let screen = &viewing.screen;
    let usable: Vec<&Sample> = (viewing.samples.iter())
        .filter(|sample| sample.is_finite() && !matches!(sample.reading, Reading::Gap(_)))
        .collect();
    let (mut labelled, mut group, mut group_began) = (Vec::new(), 0, ScreenMm::default());
    for known in viewing.calibration_targets.iter().filter(|known| known.point.is_finite()) {
        let target = screen.mm_from_px(known.point);
        if target.distance(group_began) > 0.1 * screen.width_mm {
            (group, group_began) = (group + 1, target);
        }
        let first = usable.partition_point(|sample| sample.time_ms < known.start_ms);
        let during = usable[first..].iter().take_while(|sample| sample.time_ms < known.end_ms);
        labelled.extend(during.map(|sample| Labelled { sample, target, group }));
    }
    match &viewing.rig {
        _ if labelled.len() < MIN_SAMPLES => Err(Reason::NoTargets),
        Some(rig) => wang_ji::explicit(screen, rig, &labelled),
        None => regression(viewing, &labelled),
    }
}

/// Ridge regression, with the penalty that best predicts targets left out.
fn regression(viewing: &Viewing, labelled: &[Labelled]) -> Result<Solution, Reason> {
    let rows: Vec<_> = thin(labelled, MAX_SAMPLES)
        .filter_map(|row| {
            let features = row.sample.webcam().filter(|features| is_plausible(features))?;
            let eye = viewing.screen.screen_from_camera(features.head.position);
            Some((feature_vector(features), angles_from_point(eye, row.target), row.group % FOLDS))
        })
        .collect();
    if rows.len() < MIN_SAMPLES {
        return Err(Reason::NoTargets);
    }
    let count = feature_count(viewing.feature_version());
    let mut x = DMatrix::from_fn(rows.len(), count, |i, j| f64::from(rows[i].0[j]));
    let y = DMatrix::from_fn(rows.len(), 2, |i, j| rows[i].1[j]);
    if y.row_variance().min().sqrt() < MIN_SPREAD_RAD {
        return Err(Reason::TooUniformViewing);
    }
    if x.row_variance().max() < 1e-8 {
        return Err(Reason::FrozenEye);
    }
    // The floor keeps a feature that hardly moved, such as the head, from getting a great weight.
    let (mean, scale) = (x.row_mean(), x.row_variance().map(|variance| (variance + 1e-4).sqrt()));
    for (j, mut column) in x.column_iter_mut().enumerate() {
        column.apply(|value| *value = (*value - mean[j]) / scale[j]);
    }
    let x = x.insert_column(count, 1.0);

    let folds: Vec<_> = (0..FOLDS)
        .map(|fold| {
            let held: Vec<usize> = (0..rows.len()).filter(|&i| rows[i].2 == fold).collect();
            let (x, y) = (x.select_rows(&held), y.select_rows(&held));
            (x.transpose() * &x, x.transpose() * &y, x, y)
        })
        .collect();
    let (xx, xy) = (x.transpose() * &x, x.transpose() * &y);
    let solve = |xx: DMatrix<f64>, xy: &DMatrix<f64>, ridge: f64| {
        let penalty = DVector::repeat(count, ridge * rows.len() as f64).push(1e-9);
        Some((xx + DMatrix::from_diagonal(&penalty)).cholesky()?.solve(xy))
    };
    let held_out_error = |ridge: f64| {
        let errors = folds.iter().map(|(fold_xx, fold_xy, x, y)| {
            Some((x * solve(&xx - fold_xx, &(&xy - fold_xy), ridge)? - y).norm_squared())
        });
        Some((errors.sum::<Option<f64>>()?, ridge))
    };
    let best = RIDGES.into_iter().filter_map(held_out_error).min_by(|a, b| a.0.total_cmp(&b.0));
    let (error, ridge) = best.ok_or(Reason::Unstable)?;
    let solution = solve(xx, &xy, ridge).ok_or(Reason::Unstable)?;

    let [horizontal, vertical] = [0, 1].map(|axis| {
        let weights: Vec<f64> = (0..count).map(|j| solution[(j, axis)] / scale[j]).collect();
        let at_mean: f64 = weights.iter().zip(&mean).map(|(weight, mean)| weight * mean).sum();
        LinearAngle { weights, intercept: solution[(count, axis)] - at_mean }
    });
    let unexplained = error / (y.row_variance().sum() * rows.len() as f64);
    Ok(Solution {
        parameters: Parameters::Linear(LinearModel { horizontal, vertical, drift: Vec::new() }),
        samples_used: rows.len(),
        doubt: (unexplained > 0.8).then_some(Reason::UnrelatedToStimulus),
    })
}

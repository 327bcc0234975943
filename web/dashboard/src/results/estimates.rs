//! Means with their intervals, as text and as curves.

use tacit_protocol::analysis::Estimate;

use crate::chart::Plot;

/// With more lines than this, their intervals would hide one another.
const MAX_BANDS: usize = 6;

/// The low end, the mean and the high end.
pub fn range(estimate: &Estimate, scale: f64) -> [f64; 3] {
    [estimate.low, None, estimate.high].map(|end| end.unwrap_or(estimate.mean) * scale)
}

pub fn figure(estimate: &Estimate, scale: f64, decimals: usize) -> String {
    let [low, mean, high] = range(estimate, scale);
    let interval = estimate.low.map(|_| format!(" ({low:.decimals$} to {high:.decimals$})"));
    format!("{mean:.decimals$}{}", interval.unwrap_or_default())
}

/// Draws shares in percent, each in the place that `time` gives its bin.
pub fn draw_shares(plot: &mut Plot, curves: &[&[Option<Estimate>]], time: impl Fn(f64) -> f64) {
    for (series, shares) in curves.iter().enumerate() {
        let bins = Vec::from_iter((0_u32..).map(|bin| time(f64::from(bin) + 0.5)).zip(*shares));
        for stretch in bins.split(|(_, share)| share.is_none()) {
            let known = || {
                stretch.iter().filter_map(|(x, share)| Some((*x, range(share.as_ref()?, 100.0))))
            };
            if curves.len() <= MAX_BANDS {
                plot.band(
                    series,
                    &Vec::from_iter(known().map(|(x, [low, _, high])| (x, low, high))),
                );
            }
            plot.line(series, &Vec::from_iter(known().map(|(x, [_, mean, _])| (x, mean))));
        }
    }
}

//! A fit's time steps, each with an attention map suited to this person's interests.

use nalgebra::Vector2;

use super::posterior::{GazeEstimate, Likelihood};
use crate::geometry::{Screen, ScreenMm};
use crate::grid::Grid;
use crate::prior::{Cue, Prior};
use crate::sample::Sample;
use crate::statistics::mean;
use crate::viewing::{Content, StimulusPresentation, Viewing};

/// A short viewing uses every frame, and a longer one this many.
const ENOUGH: f64 = 1800.0;
/// Up to this spacing, that is; then the count grows again, to follow drift, up to a limit.
const WIDEST_SPACING_MS: f64 = 250.0;
const MAX_STEPS: f64 = 7200.0;
/// Frames closer together than this say no more about where the person looked than one does.
pub(super) const STEP_MS: f64 = 100.0;
/// The typical weights count for as much as this many time steps.
const TYPICAL_COUNTS_FOR: f64 = 30.0;
const FOLLOWED_SHARE: f64 = 0.25;

pub(super) struct TimeStep {
    pub time_ms: f64,
    /// How much of [`STEP_MS`] of viewing it stands for, up to 1.
    pub weight: f64,
    pub map: Grid,
    /// Whether it is in a warm-up that the person follows, or on a cross that they look at. Then its map owes nothing to their
    /// viewing bias, and alone shows the true offset.
    pub follows_warmup: bool,
    /// Where the warm-up's firefly is, if it is there.
    pub firefly: Option<ScreenMm>,
    /// Whether the firefly has just come back, and is followed. The offset may have jumped before it.
    pub begins_refresh: bool,
    layers: Vec<Layer>,
}

/// One cue's map, in bytes to save memory.
struct Layer {
    cue: Cue,
    unit: f32,
    cells: Vec<u8>,
}

/// The odds of each cue, in the order of [`Cue::ALL`].
type Weights = [f64; Cue::ALL.len()];

fn typical() -> Weights {
    Cue::ALL.map(|cue| cue.typical_weight().into())
}

impl Layer {
    fn new((cue, map): (Cue, Grid)) -> Self {
        let per_unit = 255.0
            / map.values().iter().fold(0.0, |peak, &value| if value > peak { value } else { peak });
        let cells: Vec<u8> =
            map.values().iter().map(|value| (value * per_unit + 0.5) as u8).collect();
        Self {
            cue,
            unit: 1.0 / cells.iter().map(|&cell| u32::from(cell)).sum::<u32>() as f32,
            cells,
        }
    }
}

impl TimeStep {
    /// Whether the map says when the eye moves, which a video's content does only roughly.
    pub fn keeps_time(&self) -> bool {
        self.follows_warmup && self.is_in_warmup()
            || self.layers.iter().any(|layer| layer.cue == Cue::ReferenceNow)
    }

    pub fn is_in_warmup(&self) -> bool {
        self.firefly.is_some()
    }

    pub fn is_on_cross(&self) -> bool {
        self.layers.iter().any(|layer| layer.cue == Cue::Cross)
    }

    /// The chance that a typical viewer with this estimate is on the warm-up's target.
    pub fn chance_on_warmup(&self, likelihood: &Likelihood) -> f64 {
        let typical = typical();
        let part = |layer: &Layer| typical[layer.cue as usize] * self.density(layer, likelihood);
        let all = self.layers.iter().map(part).sum::<f64>()
            + self.total(&typical) * likelihood.away_density();
        self.layers.iter().filter(|layer| layer.cue == Cue::Warmup).map(part).sum::<f64>() / all
    }

    fn density(&self, layer: &Layer, likelihood: &Likelihood) -> f64 {
        likelihood.density_on(&layer.cells, self.map.width()) * f64::from(layer.unit)
    }

    fn total(&self, weights: &Weights) -> f64 {
        self.layers.iter().map(|layer| weights[layer.cue as usize]).sum()
    }

    fn mix(&mut self, weights: &Weights) {
        let total = self.total(weights);
        let is_followed = |cue: Cue| weights[cue as usize] > FOLLOWED_SHARE * total;
        self.follows_warmup = self.is_in_warmup() && is_followed(Cue::Warmup)
            || self.is_on_cross() && is_followed(Cue::Cross);
        self.map.values_mut().fill(0.0);
        for layer in &self.layers {
            let weight = layer.unit * (weights[layer.cue as usize] / total) as f32;
            for (sum, &cell) in self.map.values_mut().iter_mut().zip(&layer.cells) {
                *sum += weight * f32::from(cell);
            }
        }
    }
}

/// Time steps at the times of some of `samples`, with a typical viewer's maps.
pub(super) fn choose(viewing: &Viewing, samples: &[&Sample]) -> Vec<TimeStep> {
    let gaps = samples.windows(2).map(|pair| pair[1].time_ms - pair[0].time_ms);
    let watched_ms: f64 = gaps.map(|gap_ms| gap_ms.min(STEP_MS)).sum();
    let spacing_ms = (watched_ms / ENOUGH).min(WIDEST_SPACING_MS).max(watched_ms / MAX_STEPS);
    let is_warmup = |presentation: &StimulusPresentation| {
        let stimulus = viewing.stimuli.get(presentation.stimulus);
        stimulus.is_some_and(|stimulus| matches!(stimulus.content, Content::Warmup))
    };
    let warmups = viewing.presentations.iter().filter(|presentation| is_warmup(presentation));
    let warmup_ms: f64 =
        warmups.map(|presentation| presentation.end_ms - presentation.start_ms).sum();
    let warmup_spacing_ms = spacing_ms.min(STEP_MS.max(warmup_ms / MAX_STEPS));
    let (prior, mut steps) = (Prior::new(viewing), Vec::<TimeStep>::new());
    for &&Sample { time_ms, .. } in samples {
        let gap_ms = steps.last().map_or(f64::MAX, |last| time_ms - last.time_ms);
        let in_warmup = viewing.presentation_at(time_ms).is_some_and(is_warmup);
        let spacing_ms = if in_warmup { warmup_spacing_ms } else { spacing_ms };
        if gap_ms > 0.85 * spacing_ms
            && let Some(cues) = prior.cues(time_ms)
        {
            let (weight, map) = ((gap_ms / STEP_MS).min(1.0), cues[0].1.clone());
            let firefly = cues.iter().find(|(cue, _)| *cue == Cue::Warmup);
            let mut step = TimeStep {
                firefly: firefly.map(|(_, map)| mean_and_variance_mm(&viewing.screen, map).0),
                begins_refresh: false,
                time_ms,
                weight,
                map,
                follows_warmup: false,
                layers: cues.into_iter().map(Layer::new).collect(),
            };
            step.mix(&typical());
            steps.push(step);
        }
    }
    steps
}

/// Weighs the cues by how often this person's gaze went with each, so that someone who avoids
/// faces is not expected on them.
pub(super) fn adapt(
    steps: &mut [TimeStep],
    screen: &Screen,
    estimates: &[GazeEstimate],
    noise_rad: Vector2<f64>,
) {
    let densities = steps.iter().zip(estimates).map(|(step, &estimate)| {
        let likelihood = Likelihood::new(screen, &step.map, estimate, noise_rad);
        let density = |layer| step.density(layer, &likelihood);
        (step.layers.iter().map(density).collect(), likelihood.away_density())
    });
    let densities: Vec<(Vec<f64>, f64)> = densities.collect();
    let (typical, mut weights) = (typical(), typical());
    let typical_total = mean(steps.iter().map(|step| step.total(&typical)));
    for _ in 0..12 {
        // A cue's weight is how often it was taken over how often it was on offer.
        let mut offered = [TYPICAL_COUNTS_FOR / typical_total; Cue::ALL.len()];
        let mut taken = typical.map(|weight| weight * offered[0]);
        for (step, (densities, away)) in steps.iter().zip(&densities) {
            let total = step.total(&weights);
            let parts = || {
                step.layers
                    .iter()
                    .zip(densities)
                    .map(|(l, d)| (l.cue as usize, weights[l.cue as usize] * d / total))
            };
            let on_screen: f64 = parts().map(|(_, part)| part).sum();
            let scale = step.weight / (on_screen + away);
            for (cue, part) in parts() {
                taken[cue] += part * scale;
                offered[cue] += on_screen * scale / total;
            }
        }
        weights = std::array::from_fn(|cue| taken[cue] / offered[cue]);
    }
    steps.iter_mut().for_each(|step| step.mix(&weights));
}

/// The mean of some time steps' maps.
pub(super) fn mean_map(steps: &[&TimeStep]) -> Grid {
    let mut mean = steps[0].map.clone().map(|_| 0.0);
    steps.iter().for_each(|step| mean.add(&step.map, 1.0 / steps.len() as f32));
    mean
}

/// Of a map's points, on the screen's plane.
pub(super) fn mean_and_variance_mm(screen: &Screen, map: &Grid) -> (ScreenMm, Vector2<f64>) {
    let cells = map.values().iter().enumerate().map(|(cell, &mass)| {
        let point = screen.mm_from_px(screen.rect().screen_from_stimulus(map.cell_centre(cell)));
        (Vector2::new(point.x, point.y), f64::from(mass))
    });
    let middle: Vector2<f64> = cells.clone().map(|(point, mass)| point * mass).sum();
    let variance = cells.map(|(point, mass)| (point - middle).map(|mm| mm * mm * mass)).sum();
    (ScreenMm::new(middle.x, middle.y, 0.0), variance)
}

/// How much viewing some time steps stand for.
pub(super) fn viewing_ms<'a>(steps: impl IntoIterator<Item = &'a TimeStep>) -> f64 {
    STEP_MS * steps.into_iter().map(|step| step.weight).sum::<f64>()
}

//! The saliency maps that the papers' methods pair with samples.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::geometry::ScreenRect;
use crate::grid::Grid;
use crate::prior::Prior;
use crate::viewing::{Content, StimulusPresentation, Viewing};

const COLUMNS: usize = 40;
const ROWS: usize = 25;
/// How long one attention map serves.
const ATTENTION_STEP_MS: f64 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MapSource {
    /// GBVS, as in the papers. Websites and the warm-up have none, and use attention maps.
    #[default]
    Saliency,
    /// All that the study knows: saliency, faces, layout, presses and other people's gaze.
    Attention,
}

/// Maps over the whole screen that peak at 1, for times that are asked for in order.
pub(super) struct Maps<'a> {
    viewing: &'a Viewing,
    source: MapSource,
    prior: Prior<'a>,
    /// The latest map, under its presentation and its time.
    latest: Option<((StimulusPresentation, f64), Rc<Grid>)>,
}

impl<'a> Maps<'a> {
    pub fn new(viewing: &'a Viewing, source: MapSource) -> Self {
        Self { viewing, source, prior: Prior::new(viewing), latest: None }
    }

    pub fn blank() -> Grid {
        Grid::zeros(COLUMNS, ROWS)
    }

    pub fn at(&mut self, time_ms: f64) -> Option<Rc<Grid>> {
        let presentation = *self.viewing.presentation_at(time_ms)?;
        let frame = match (&self.viewing.stimuli.get(presentation.stimulus)?.content, self.source) {
            (Content::Maps(maps), MapSource::Saliency) => {
                Some(maps.frame_at(presentation.stimulus_time_ms(time_ms))?)
            }
            _ => None,
        };
        let step_ms = (time_ms / ATTENTION_STEP_MS).floor() * ATTENTION_STEP_MS;
        let key = (presentation, frame.map_or(step_ms, |frame| frame.time_ms));
        if let Some((_, map)) = self.latest.as_ref().filter(|latest| latest.0 == key) {
            return Some(Rc::clone(map));
        }
        let screen = self.viewing.screen.rect();
        let (map, rect) = match frame {
            Some(frame) => (frame.saliency(), presentation.rect),
            None => {
                let middle = self.prior.at(step_ms + ATTENTION_STEP_MS / 2.0);
                (middle.or_else(|| self.prior.at(time_ms))?, screen)
            }
        };
        let map = Rc::new(on_screen(&map, rect, screen));
        self.latest = Some((key, Rc::clone(&map)));
        Some(map)
    }
}

/// The map of something drawn in `rect`, interpolated over the screen and scaled to peak at 1.
fn on_screen(map: &Grid, rect: ScreenRect, screen: ScreenRect) -> Grid {
    let peak = map.values().iter().fold(f32::MIN_POSITIVE, |peak, &value| peak.max(value));
    let across: [Taps; COLUMNS] = taps(screen.width, rect.left, rect.width, map.width());
    let down: [Taps; ROWS] = taps(screen.height, rect.top, rect.height, map.height());
    let (mut result, mut line) = (Maps::blank(), vec![0.0; map.width()]);
    for (cells, [above, below]) in result.values_mut().chunks_mut(COLUMNS).zip(down) {
        for ((mixed, upper), lower) in line.iter_mut().zip(map.row(above.0)).zip(map.row(below.0)) {
            *mixed = (upper * above.1 + lower * below.1) / peak;
        }
        for (cell, [left, right]) in cells.iter_mut().zip(&across) {
            *cell = line[left.0] * left.1 + line[right.0] * right.1;
        }
    }
    result
}

/// The two cells of a map between which a cell of the screen lies, with their weights.
type Taps = [(usize, f32); 2];

fn taps<const CELLS: usize>(
    screen_px: f64,
    start_px: f64,
    side_px: f64,
    sources: usize,
) -> [Taps; CELLS] {
    std::array::from_fn(|cell| {
        let fraction = ((cell as f64 + 0.5) / CELLS as f64 * screen_px - start_px) / side_px;
        if !(0.0..=1.0).contains(&fraction) {
            return [(0, 0.0); 2];
        }
        let place = (fraction * sources as f64 - 0.5).clamp(0.0, (sources - 1) as f64);
        let (first, weight) = (place as usize, (place - (place as usize) as f64) as f32);
        [(first, 1.0 - weight), ((first + 1).min(sources - 1), weight)]
    })
}

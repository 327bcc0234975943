//! The saliency maps that the papers' methods pair with samples.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::attention::{Grid, Prior};
use crate::geometry::StimulusPoint;
use crate::viewing::{Content, Showing, Viewing};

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
    /// The latest map, under its showing and its moment.
    latest: Option<((Showing, f64), Rc<Grid>)>,
}

impl<'a> Maps<'a> {
    pub fn new(viewing: &'a Viewing, source: MapSource) -> Self {
        Self { viewing, source, prior: Prior::new(viewing), latest: None }
    }

    pub fn blank() -> Grid {
        Grid::zeros(COLUMNS, ROWS)
    }

    pub fn at(&mut self, time_ms: f64) -> Option<Rc<Grid>> {
        let showing = *self.viewing.showing_at(time_ms)?;
        let frame = match (&self.viewing.stimuli.get(showing.stimulus)?.content, self.source) {
            (Content::Maps(maps), MapSource::Saliency) => {
                Some(maps.frame_at(showing.stimulus_time_ms(time_ms))?)
            }
            _ => None,
        };
        let step_ms = (time_ms / ATTENTION_STEP_MS).floor() * ATTENTION_STEP_MS;
        let key = (showing, frame.map_or(step_ms, |frame| frame.time_ms));
        if let Some((_, map)) = self.latest.as_ref().filter(|latest| latest.0 == key) {
            return Some(Rc::clone(map));
        }
        let screen = self.viewing.screen.rect();
        let (map, rect) = match frame {
            Some(frame) => (frame.saliency(), showing.rect),
            None => {
                let middle = self.prior.at(step_ms + ATTENTION_STEP_MS / 2.0);
                (middle.or_else(|| self.prior.at(time_ms))?, screen)
            }
        };
        let peak = map.values().iter().fold(f32::MIN_POSITIVE, |peak, &value| peak.max(value));
        let map = Rc::new(Grid::from_fn(COLUMNS, ROWS, |x, y| {
            let cell = StimulusPoint::new(
                (x as f64 + 0.5) / COLUMNS as f64,
                (y as f64 + 0.5) / ROWS as f64,
            );
            match screen.screen_from_stimulus(cell) {
                cell if rect.contains(cell) => map.sample(rect.stimulus_from_screen(cell)) / peak,
                _ => 0.0,
            }
        }));
        self.latest = Some((key, Rc::clone(&map)));
        Some(map)
    }
}

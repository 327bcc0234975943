//! One row's gaze, as it is stored. The server packs these types by position: any change to them is
//! a new version of its format.

use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::measures::{FixationFilter, GazeSample, during};
use tacit_protocol::analysis::{TrialExclusion, TrialQuality};
use tacit_protocol::timeline::TrialSpan;
use tacit_protocol::trials::Trials;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowLooks {
    /// The last time that it was shown.
    pub span: TrialSpan,
    /// How often it was begun.
    pub attempts: u32,
    pub exclusion: Option<TrialExclusion>,
    pub quality: TrialQuality,
    pub data_loss: Option<f64>,
    /// Those with gaze, by their time from the trial's start.
    pub samples: Vec<(f32, Look)>,
    pub fixations: Vec<SlotFixation>,
}

/// The slot whose content is looked at, as an index into [`Trials::slot_names`].
pub type Look = Option<u8>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlotFixation {
    /// From the trial's start.
    pub start_ms: f32,
    pub duration_ms: f32,
    pub screen_px: [f32; 2],
    /// At its middle.
    pub look: Look,
}

impl RowLooks {
    /// Its quality and its exclusion are left to the caller.
    pub(crate) fn new(
        trials: &Trials,
        span: &TrialSpan,
        gaze: &[GazeSample],
        filter: &FixationFilter,
    ) -> Self {
        let names = trials.slot_names();
        let look = |time_ms: f64, point: ScreenPx| {
            let screen = trials.screens.get(span.screen_at(time_ms)?.screen as usize)?;
            let point = span.rect.stimulus_from_screen(point);
            let slot = screen.shown_at(span.rotation, |place| place.place.contains(point))?;
            names.iter().position(|name| *name == slot.name).map(|index| index as u8)
        };
        let gaze = during(gaze, span.start_ms, span.end_ms);
        let samples = gaze.iter().filter_map(|sample| {
            Some((
                (sample.time_ms - span.start_ms) as f32,
                look(sample.time_ms, sample.gaze.point()?),
            ))
        });
        let fixations = filter.fixations(gaze).into_iter().map(|fixation| {
            let (start_ms, end_ms) =
                (fixation.start_ms.max(span.start_ms), fixation.end_ms.min(span.end_ms));
            SlotFixation {
                start_ms: (start_ms - span.start_ms) as f32,
                duration_ms: (end_ms - start_ms) as f32,
                screen_px: [fixation.point.x as f32, fixation.point.y as f32],
                look: look(start_ms.midpoint(end_ms), fixation.point),
            }
        });
        Self {
            span: span.clone(),
            attempts: 1,
            exclusion: None,
            quality: TrialQuality::default(),
            data_loss: None,
            samples: samples.collect(),
            fixations: fixations.collect(),
        }
    }
}

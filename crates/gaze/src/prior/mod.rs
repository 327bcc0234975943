//! The attention map: where on the screen a person is likely to look at a given time.

mod canvas;
mod fixations;

use nalgebra::Vector2;

use self::canvas::Canvas;
use self::fixations::FixationIndex;
use crate::attention::{BoxKind, ContentMaps, Grid, LayoutBox};
use crate::geometry::{ScreenPx, ScreenRect, StimulusPoint};
use crate::viewing::{Content, StimulusPresentation, Viewing};
use crate::warmup;

/// How long the eye takes to reach something new in a video.
const CONTENT_LATENCY_MS: f64 = 150.0;
/// How far the eye trails a target that it follows.
pub const PURSUIT_LATENCY_MS: f64 = 120.0;
/// The eye is on a button from before it is pressed until the press.
const PRESS_LEAD_MS: f64 = 300.0;
/// How far in time a map of a still stimulus looks for other people's gaze.
pub const WIDEST_REACH_MS: f64 = 5000.0;
/// People look a little above the middle of a picture, and to the left of it on a page.
const MIDDLE: StimulusPoint = StimulusPoint::new(0.5, 0.45);
const PAGE_MIDDLE: StimulusPoint = StimulusPoint::new(0.42, 0.45);
const WHOLE: [StimulusPoint; 2] = [StimulusPoint::new(0.0, 0.0), StimulusPoint::new(1.0, 1.0)];

/// One kind of evidence about where the eye is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Anywhere,
    Centre,
    Saliency,
    Faces,
    Layout,
    Warmup,
    Cross,
    Press,
    /// Where reference viewers looked at this time.
    ReferenceNow,
    /// Where reference viewers looked in the seconds around it.
    ReferenceAround,
    CohortNow,
    CohortAround,
}

impl Cue {
    pub const ALL: [Self; 12] = [
        Self::Anywhere,
        Self::Centre,
        Self::Saliency,
        Self::Faces,
        Self::Layout,
        Self::Warmup,
        Self::Cross,
        Self::Press,
        Self::ReferenceNow,
        Self::ReferenceAround,
        Self::CohortNow,
        Self::CohortAround,
    ];

    /// The odds that a typical viewer's gaze is where this cue says, when the cue is there.
    pub fn typical_weight(self) -> f32 {
        match self {
            Self::Anywhere => 0.06,
            Self::Centre => 0.35,
            Self::Saliency => 0.4,
            Self::Faces => 0.7,
            Self::Layout => 0.8,
            Self::Warmup | Self::Cross => 0.6,
            Self::Press => 1.5,
            Self::ReferenceNow | Self::ReferenceAround => 4.0,
            Self::CohortNow | Self::CohortAround => 1.0,
        }
    }
}

/// Builds a viewing's attention maps, as grids over its whole screen.
pub struct Prior<'a> {
    viewing: &'a Viewing,
    canvas: Canvas,
    /// For each stimulus, its reference fixations and its cohort's.
    fixations: Vec<[FixationIndex; 2]>,
}

impl<'a> Prior<'a> {
    pub fn new(viewing: &'a Viewing) -> Self {
        let fixations = viewing
            .stimuli
            .iter()
            .map(|s| [&s.reference, &s.cohort].map(|fixations| FixationIndex::new(fixations)));
        Self { viewing, canvas: Canvas::new(viewing.screen), fixations: fixations.collect() }
    }

    /// A typical viewer's map at this time, which sums to 1. `None` while nothing is shown.
    pub fn at(&self, time_ms: f64) -> Option<Grid> {
        let cues = self.cues(time_ms)?;
        let total: f32 = cues.iter().map(|(cue, _)| cue.typical_weight()).sum();
        let mut map = self.canvas.blank();
        cues.iter().for_each(|(cue, layer)| map.add(layer, cue.typical_weight() / total));
        Some(map)
    }

    /// A map for each cue that is there at this time, each of which sums to 1.
    pub fn cues(&self, time_ms: f64) -> Option<Vec<(Cue, Grid)>> {
        self.viewing.presentation_at(time_ms)?;
        let mut cues = vec![(Cue::Anywhere, self.canvas.blank().map(|_| 1.0))];
        for presentation in self.viewing.presentations_at(time_ms) {
            self.add_stimulus(&mut cues, presentation, presentation.stimulus_time_ms(time_ms));
        }
        let presses = &self.viewing.presses;
        let next = presses.get(presses.partition_point(|press| press.time_ms < time_ms));
        if let Some(press) = next.filter(|press| press.time_ms < time_ms + PRESS_LEAD_MS) {
            cues.push((Cue::Press, self.canvas.spot(press.point, Vector2::repeat(15.0))));
        }
        let normalised = cues.into_iter().filter_map(|(cue, map)| {
            let total = map.sum();
            (total > 1e-6 && total.is_finite()).then(|| (cue, map.map(|value| value / total)))
        });
        Some(normalised.collect())
    }

    fn add_stimulus(
        &self,
        cues: &mut Vec<(Cue, Grid)>,
        presentation: &StimulusPresentation,
        time_ms: f64,
    ) -> Option<()> {
        let (canvas, rect) = (&self.canvas, presentation.rect);
        let (visible, size_mm) = canvas.visible(rect, WHOLE)?;
        let content = &self.viewing.stimuli.get(presentation.stimulus)?.content;
        let is_page = matches!(content, Content::Layout(_));
        let middle = visible.screen_from_stimulus(if is_page { PAGE_MIDDLE } else { MIDDLE });
        cues.push((Cue::Centre, canvas.spot(middle, 0.2 * size_mm)));
        match content {
            Content::Maps(maps) => {
                let frame = maps.index_at(time_ms - CONTENT_LATENCY_MS);
                if frame < maps.frames().len() {
                    let saliency = canvas.place(&maps.lasting_saliency(frame), rect);
                    let centre = canvas.spot(middle, 0.3 * size_mm);
                    cues.push((
                        Cue::Saliency,
                        saliency.zip(&centre, |s, centre| s.powi(3) * centre),
                    ));
                    cues.push((Cue::Faces, self.faces(maps, frame, rect)));
                }
            }
            Content::Layout(boxes) => cues.push((Cue::Layout, self.layout(boxes, rect))),
            Content::Cross => {
                let cross = rect.screen_from_stimulus(StimulusPoint::new(0.5, 0.5));
                cues.push((Cue::Cross, canvas.spot(cross, Vector2::repeat(6.0))));
                return Some(());
            }
            Content::Warmup => {
                let target =
                    rect.screen_from_stimulus(warmup::position(time_ms - PURSUIT_LATENCY_MS));
                cues.push((Cue::Warmup, canvas.spot(target, Vector2::repeat(6.0))));
                // Others' gaze is a noisy copy of what is known exactly here.
                return Some(());
            }
        }
        // A video keeps its viewers in step; on a page each takes their own time.
        let (now_ms, around_ms) =
            if content.is_still() { (450.0, WIDEST_REACH_MS) } else { (150.0, 1500.0) };
        let [reference, cohort] = &self.fixations[presentation.stimulus];
        for (cue, others, reach_ms, sigma_mm) in [
            (Cue::ReferenceNow, reference, now_ms, 6.0),
            (Cue::ReferenceAround, reference, around_ms, 7.0),
            (Cue::CohortNow, cohort, now_ms + 100.0, 6.0),
            (Cue::CohortAround, cohort, around_ms, 6.0),
        ] {
            let points = others
                .around(time_ms, reach_ms)
                .map(|(at, ms)| (rect.screen_from_stimulus(at), ms));
            cues.extend(canvas.density(points, sigma_mm).map(|map| (cue, map)));
        }
        Some(())
    }

    fn faces(&self, maps: &ContentMaps, frame: usize, rect: ScreenRect) -> Grid {
        let mut map = self.canvas.blank();
        for face in &maps.frames()[frame].faces {
            let width_mm =
                self.viewing.screen.mm_from_px(ScreenPx::new(face.width * rect.width, 0.0)).x;
            let sigma_mm = Vector2::repeat((0.15 * width_mm).hypot(6.0));
            self.canvas.add_blob(
                &mut map,
                rect.screen_from_stimulus(face.centre),
                sigma_mm,
                width_mm.sqrt(),
            );
        }
        map
    }

    /// Fixations fall on elements, less than in proportion to their area, and more on lines' starts.
    fn layout(&self, boxes: &[LayoutBox], page: ScreenRect) -> Grid {
        let mut map = self.canvas.blank();
        for element in boxes {
            let (weight, along) = match element.kind {
                BoxKind::Heading => (2.0, 0.4),
                BoxKind::Text => (1.0, 0.4),
                BoxKind::Image => (1.0, 0.5),
                BoxKind::Control => (0.8, 0.5),
                BoxKind::Container => continue,
            };
            let rect = if element.fixed { self.viewing.screen.rect() } else { page };
            if let Some((visible, size_mm)) =
                self.canvas.visible(rect, [element.top_left, element.bottom_right])
            {
                let middle = visible.screen_from_stimulus(StimulusPoint::new(along, 0.5));
                let sigma_mm = size_mm.map(|side| (0.27 * side).hypot(5.0));
                self.canvas.add_blob(&mut map, middle, sigma_mm, weight * size_mm.product().sqrt());
            }
        }
        map
    }
}

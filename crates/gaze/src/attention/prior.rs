//! The attention map: where on the screen a person is likely to look at a given moment.

use super::{BoxKind, ContentFrame, Grid, LayoutBox};
use crate::geometry::{Screen, ScreenPx, ScreenRect, StimulusPoint};
use crate::viewing::{Content, Look, Showing, Viewing};
use crate::warmup;

const CELLS: f64 = 1000.0;
/// How long the eye takes to reach something new in a video.
const CONTENT_LATENCY_MS: f64 = 100.0;
/// How far the eye trails a target that it follows.
const PURSUIT_LATENCY_MS: f64 = 100.0;
/// The eye is on a button from before it is pressed until the press.
const PRESS_LEAD_MS: f64 = 300.0;

/// One kind of evidence about where the eye is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Anywhere,
    Centre,
    Saliency,
    Faces,
    Layout,
    Warmup,
    Press,
    /// Where reference viewers looked at this moment.
    ReferenceNow,
    /// Where reference viewers looked at about this time, or ever in a picture.
    ReferenceAround,
    CohortNow,
    CohortAround,
}

impl Cue {
    pub const COUNT: usize = Self::CohortAround as usize + 1;

    /// The odds that a typical viewer's gaze is where this cue says, when the cue is there.
    pub fn typical_weight(self) -> f32 {
        match self {
            Self::Anywhere => 0.05,
            Self::Centre => 0.15,
            Self::Saliency | Self::Faces => 0.4,
            Self::Layout => 0.8,
            Self::Warmup => 0.4,
            Self::Press => 3.0,
            Self::ReferenceNow | Self::ReferenceAround => 3.0,
            Self::CohortNow | Self::CohortAround => 1.0,
        }
    }
}

/// Builds a viewing's attention maps, as grids over its whole screen.
pub struct Prior<'a> {
    viewing: &'a Viewing,
    blank: Grid,
    /// For each stimulus, its reference looks and its cohort's.
    looks: Vec<[Timeline; 2]>,
}

impl<'a> Prior<'a> {
    pub fn new(viewing: &'a Viewing) -> Self {
        let aspect = (viewing.screen.width_mm / viewing.screen.height_mm).clamp(0.2, 5.0);
        let columns = ((CELLS * aspect).sqrt() / 8.0).round() * 8.0;
        let looks = viewing
            .stimuli
            .iter()
            .map(|s| [&s.reference, &s.cohort].map(|looks| Timeline::new(looks)));
        Self {
            viewing,
            blank: Grid::zeros(columns as usize, (columns / aspect).round() as usize),
            looks: looks.collect(),
        }
    }

    /// A typical viewer's map at this time, which sums to 1. `None` while nothing is shown.
    pub fn at(&self, time_ms: f64) -> Option<Grid> {
        let cues = self.cues(time_ms)?;
        let total: f32 = cues.iter().map(|(cue, _)| cue.typical_weight()).sum();
        let mut map = self.blank.clone();
        cues.iter().for_each(|(cue, layer)| map.add(layer, cue.typical_weight() / total));
        Some(map)
    }

    /// A map for each cue that is there at this time, each of which sums to 1.
    pub fn cues(&self, time_ms: f64) -> Option<Vec<(Cue, Grid)>> {
        let showing = self.viewing.showing_at(time_ms)?;
        let stimulus = self.viewing.stimuli.get(showing.stimulus)?;
        let stimulus_ms = showing.stimulus_time_ms(time_ms);
        let mut cues = vec![
            (Cue::Anywhere, self.blank.clone().map(|_| 1.0)),
            (Cue::Centre, self.centre(showing)),
        ];
        match &stimulus.content {
            Content::Maps(maps) => {
                if let Some(frame) = maps.frame_at(stimulus_ms - CONTENT_LATENCY_MS) {
                    cues.push((Cue::Saliency, self.saliency(frame, showing.rect)));
                    cues.push((Cue::Faces, self.faces(frame, showing.rect)));
                }
            }
            Content::Layout(boxes) => cues.push((Cue::Layout, self.layout(boxes, showing.rect))),
            Content::Warmup => {
                let target = warmup::position(stimulus_ms - PURSUIT_LATENCY_MS);
                cues.push((Cue::Warmup, self.spot(showing.rect.screen_from_stimulus(target), 6.0)));
            }
        }
        let presses = &self.viewing.presses;
        let next = presses.get(presses.partition_point(|press| press.time_ms < time_ms));
        if let Some(press) = next.filter(|press| press.time_ms < time_ms + PRESS_LEAD_MS) {
            cues.push((Cue::Press, self.spot(press.point, 15.0)));
        }
        let [reference, cohort] = &self.looks[showing.stimulus];
        for (cue, timeline, window_ms, sigma_mm) in [
            (Cue::ReferenceNow, reference, 100.0, 8.0),
            (Cue::ReferenceAround, reference, 1000.0, 12.0),
            (Cue::CohortNow, cohort, 200.0, 12.0),
            (Cue::CohortAround, cohort, 1000.0, 14.0),
        ] {
            let mut map = self.blank.clone();
            for (point, weight) in timeline.around(stimulus_ms, window_ms) {
                self.add_blob(
                    &mut map,
                    showing.rect.screen_from_stimulus(point),
                    [sigma_mm; 2],
                    weight,
                );
            }
            cues.push((cue, map));
        }
        let normalised = cues.into_iter().filter_map(|(cue, map)| {
            let total = map.sum();
            (total > 1e-6 && total.is_finite()).then(|| (cue, map.map(|value| value / total)))
        });
        Some(normalised.collect())
    }

    fn screen(&self) -> &Screen {
        &self.viewing.screen
    }

    fn cell_px(&self, x: usize, y: usize) -> ScreenPx {
        ScreenPx::new(
            (x as f64 + 0.5) / self.blank.width() as f64 * self.screen().width_px,
            (y as f64 + 0.5) / self.blank.height() as f64 * self.screen().height_px,
        )
    }

    /// Adds a Gaussian whose mass is proportional to `weight`, and no narrower than cells show.
    fn add_blob(&self, map: &mut Grid, centre: ScreenPx, sigma_mm: [f64; 2], weight: f64) {
        let screen = self.screen();
        let centre = screen.mm_from_px(centre);
        let profile = |cells: usize, side_mm: f64, centre_mm: f64, sigma_mm: f64, mass: f64| {
            let cell_mm = side_mm / cells as f64;
            let sigma = (sigma_mm / cell_mm).max(0.6) as f32;
            let (middle, height) = ((centre_mm / cell_mm - 0.5) as f32, mass as f32 / sigma);
            let value = |cell: usize| match (cell as f32 - middle) / sigma {
                z if z.abs() < 3.5 => height * (-0.5 * z * z).exp(),
                _ => 0.0,
            };
            (0..cells).map(value).collect::<Vec<_>>()
        };
        map.add_product(
            &profile(map.width(), screen.width_mm, centre.x, sigma_mm[0], 1.0),
            &profile(map.height(), screen.height_mm, centre.y, sigma_mm[1], weight),
        );
    }

    fn spot(&self, centre: ScreenPx, sigma_mm: f64) -> Grid {
        let mut map = self.blank.clone();
        self.add_blob(&mut map, centre, [sigma_mm; 2], 1.0);
        map
    }

    /// A broad blob on the part of the stimulus that is on screen.
    fn centre(&self, showing: &Showing) -> Grid {
        let [from, to] =
            self.visible(showing.rect, StimulusPoint::new(0.0, 0.0), StimulusPoint::new(1.0, 1.0));
        let size = self.screen().mm_from_px(ScreenPx::new(to.x - from.x, to.y - from.y));
        let middle = ScreenPx::new(from.x.midpoint(to.x), from.y.midpoint(to.y));
        let mut map = self.blank.clone();
        self.add_blob(&mut map, middle, [0.2 * size.x, 0.2 * size.y], 1.0);
        map
    }

    /// The corners of a part of a stimulus, cut to the screen.
    fn visible(&self, rect: ScreenRect, from: StimulusPoint, to: StimulusPoint) -> [ScreenPx; 2] {
        [from, to].map(|corner| {
            let ScreenPx { x, y } = rect.screen_from_stimulus(corner);
            ScreenPx::new(
                x.clamp(0.0, self.screen().width_px),
                y.clamp(0.0, self.screen().height_px),
            )
        })
    }

    fn saliency(&self, frame: &ContentFrame, rect: ScreenRect) -> Grid {
        let saliency = frame.saliency();
        Grid::from_fn(self.blank.width(), self.blank.height(), |x, y| match self.cell_px(x, y) {
            cell if rect.contains(cell) => saliency.sample(rect.stimulus_from_screen(cell)).powi(2),
            _ => 0.0,
        })
    }

    fn faces(&self, frame: &ContentFrame, rect: ScreenRect) -> Grid {
        let mut map = self.blank.clone();
        for face in &frame.faces {
            let width_mm = self.screen().mm_from_px(ScreenPx::new(face.width * rect.width, 0.0)).x;
            let sigma_mm = (0.25 * width_mm).hypot(6.0);
            self.add_blob(
                &mut map,
                rect.screen_from_stimulus(face.centre),
                [sigma_mm; 2],
                width_mm,
            );
        }
        map
    }

    /// Looks fall on elements, less than in proportion to their area, and more on a line's start.
    fn layout(&self, boxes: &[LayoutBox], page: ScreenRect) -> Grid {
        let mut map = self.blank.clone();
        for element in boxes {
            let (pull, along) = match element.kind {
                BoxKind::Heading => (2.0, 0.4),
                BoxKind::Text => (1.0, 0.4),
                BoxKind::Image => (1.0, 0.5),
                BoxKind::Control => (0.8, 0.5),
                BoxKind::Container => continue,
            };
            let rect = if element.fixed { self.screen().rect() } else { page };
            let [from, to] = self.visible(rect, element.top_left, element.bottom_right);
            let size = self.screen().mm_from_px(ScreenPx::new(to.x - from.x, to.y - from.y));
            if size.x > 0.0 && size.y > 0.0 {
                let middle = ScreenPx::new(from.x + along * (to.x - from.x), from.y.midpoint(to.y));
                let sigma_mm = [size.x, size.y].map(|side| (0.27 * side).hypot(5.0));
                self.add_blob(&mut map, middle, sigma_mm, pull * (size.x * size.y).sqrt());
            }
        }
        map
    }
}

/// Looks in order of their start.
struct Timeline {
    looks: Vec<Look>,
    longest_ms: f64,
}

impl Timeline {
    fn new(looks: &[Look]) -> Self {
        let usable =
            |look: &&Look| look.point.is_finite() && (look.start_ms + look.duration_ms).is_finite();
        let mut looks: Vec<Look> = looks.iter().filter(usable).copied().collect();
        looks.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        Self { longest_ms: looks.iter().map(|look| look.duration_ms).fold(0.0, f64::max), looks }
    }

    /// The looks within `reach_ms` of a time, each with how long it lasts in that window.
    fn around(&self, time_ms: f64, reach_ms: f64) -> impl Iterator<Item = (StimulusPoint, f64)> {
        let (from, to) = (time_ms - reach_ms, time_ms + reach_ms);
        let first = self.looks.partition_point(|look| look.start_ms < from - self.longest_ms);
        self.looks[first..].iter().take_while(move |look| look.start_ms < to).filter_map(
            move |look| {
                let overlap_ms =
                    (look.start_ms + look.duration_ms).min(to) - look.start_ms.max(from);
                (overlap_ms > 0.0).then_some((look.point, overlap_ms))
            },
        )
    }
}

//! One session's gaze on one surface, as it is stored.
//!
//! The server packs these types by position: any change to them is a new version of its format.

use serde::{Deserialize, Serialize};
use tacit_gaze::Gaze;
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::measures::{AreaMeasures, Region};
use tacit_gaze::sample::Gap;
use tacit_protocol::analysis::{ScrollKey, TrialExclusion, TrialQuality};

use crate::fingerprint;

#[derive(Clone, Debug, PartialEq)]
pub struct TrialRecord {
    pub surface: String,
    /// Why it does not count in the results.
    pub exclusion: Option<TrialExclusion>,
    pub quality: TrialQuality,
    pub scanpath: Scanpath,
    pub track: Track,
}

/// All that statistics need of a trial.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scanpath {
    /// How far the surface's clock got.
    pub duration_ms: f64,
    /// The share of it without gaze.
    pub data_loss: Option<f64>,
    /// One degree, in fractions of the surface's width and height.
    pub degree: [f64; 2],
    pub fixations: Vec<PlacedFixation>,
    /// The fingerprints of the selectors on this person's page, in order.
    pub elements: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacedFixation {
    /// When it began, on the session's clock and on the surface's.
    pub time_ms: f64,
    pub start_ms: f32,
    pub duration_ms: f32,
    pub screen_px: [f32; 2],
    pub place: Place,
    /// The fingerprints of the elements under it, innermost first.
    pub elements: Vec<u64>,
}

/// Where a point of the screen is on a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// In fractions of the surface. Absent outside a page's window, and where the reference layout
    /// has no counterpart.
    pub fraction: Option<[f32; 2]>,
    /// In CSS pixels of the person's own page.
    pub page_px: Option<[f32; 2]>,
    /// The fingerprint of the innermost element.
    pub element: Option<u64>,
}

/// Sample by sample.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub frames: Vec<PlacedSample>,
    /// Of the elements that frames or fixations are on.
    pub selectors: Vec<String>,
    pub scroll: Vec<ScrollKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacedSample {
    /// On the session's clock, less the camera's lag.
    pub time_ms: f64,
    pub status: Status,
    pub screen_px: Option<[f32; 2]>,
    /// On the surface's clock.
    pub surface_ms: Option<f32>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Ok,
    OffScreen,
    Uncalibrated,
    Gap(Gap),
}

impl From<Gaze> for Status {
    fn from(gaze: Gaze) -> Self {
        match gaze {
            Gaze::OnScreen(_) => Self::Ok,
            Gaze::OffScreen(_) => Self::OffScreen,
            Gaze::Uncalibrated => Self::Uncalibrated,
            Gaze::Gap(gap) => Self::Gap(gap),
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        let gaze = match self {
            Self::Ok => Gaze::OnScreen(Default::default()),
            Self::OffScreen => Gaze::OffScreen(Default::default()),
            Self::Uncalibrated => Gaze::Uncalibrated,
            Self::Gap(gap) => Gaze::Gap(gap),
        };
        gaze.status()
    }
}

impl Track {
    /// The selectors, by their fingerprints.
    pub fn selectors(&self) -> impl Iterator<Item = (u64, &str)> {
        self.selectors.iter().map(|selector| (fingerprint(selector), selector.as_str()))
    }
}

impl Scanpath {
    /// Whether each fixation is in the region, judged at its middle. `None` for an element that
    /// this person's page never had.
    pub fn hits(&self, region: &Region) -> Option<Vec<bool>> {
        if let Region::Element { selector } = region {
            let element = fingerprint(selector);
            self.elements.binary_search(&element).ok()?;
            return Some(self.fixations.iter().map(|at| at.elements.contains(&element)).collect());
        }
        let inside = |fixation: &PlacedFixation| {
            let shape = region.shape_at((fixation.start_ms + fixation.duration_ms / 2.0).into());
            let point =
                fixation.place.fraction.map(|[x, y]| StimulusPoint::new(x.into(), y.into()));
            shape.zip(point).is_some_and(|(shape, point)| shape.contains(point))
        };
        Some(self.fixations.iter().map(inside).collect())
    }

    /// `None` where there is no data: no fixation at all, or no such element.
    pub fn measures(&self, region: &Region) -> Option<AreaMeasures> {
        let fixations = self.fixations.iter().zip(self.hits(region)?);
        AreaMeasures::of(
            fixations.map(|(at, hit)| (at.start_ms.into(), at.duration_ms.into(), hit)),
        )
    }
}

/// Frames that the tracker skipped lower the rate, but are no loss of the eyes.
pub(crate) const SKIPPED: Gap = Gap::Dropped;

pub(crate) fn data_loss(statuses: impl Iterator<Item = Status>) -> Option<f64> {
    let (mut lost, mut all) = (0_u32, 0_u32);
    for status in statuses.filter(|&status| status != Status::Gap(SKIPPED)) {
        lost += u32::from(!matches!(status, Status::Ok | Status::OffScreen));
        all += 1;
    }
    (all > 0).then(|| f64::from(lost) / f64::from(all))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_that_the_tracker_skipped_are_not_lost() {
        let statuses = [
            Status::Ok,
            Status::OffScreen,
            Status::Ok,
            Status::Gap(Gap::Blink),
            Status::Gap(Gap::Dropped),
        ];
        assert_eq!(data_loss(statuses.into_iter()), Some(0.25));
    }
}

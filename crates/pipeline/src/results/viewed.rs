//! A trial together with its session.

use tacit_protocol::analysis::{SessionQuality, Trial, TrialFixation, TrialPoint};

use super::digest::Digest;
use crate::trial::{PlacedFixation, PlacedSample, Track};

#[derive(Clone, Copy)]
pub struct Viewed<'a> {
    pub session: &'a SessionQuality,
    pub digest: &'a Digest,
}

impl Viewed<'_> {
    /// What a scanpath or a replay draws.
    pub fn replay(self, track: Track) -> Trial {
        let point = |frame: &PlacedSample| {
            let [x, y] = frame.place.fraction?;
            Some(TrialPoint { time_ms: frame.surface_ms?, x, y })
        };
        let fixation = |&PlacedFixation { start_ms, duration_ms, place, .. }: &PlacedFixation| {
            place.fraction.map(|[x, y]| TrialFixation { start_ms, duration_ms, x, y })
        };
        Trial {
            session_id: self.session.session_id,
            pseudonym: self.session.pseudonym.clone(),
            condition: self.session.condition.clone(),
            calibration_id: self.session.calibration_id.unwrap_or_default(),
            exclusion: self.digest.exclusion,
            duration_ms: self.digest.scanpath.duration_ms,
            points: track.frames.iter().filter_map(point).collect(),
            fixations: self.digest.scanpath.fixations.iter().filter_map(fixation).collect(),
            scroll: track.scroll,
        }
    }
}

//! Other people's fixations on a stimulus, by time.

use crate::geometry::StimulusPoint;
use crate::viewing::StimulusFixation;

pub(super) struct FixationIndex {
    /// In order of their start.
    fixations: Vec<StimulusFixation>,
    /// For each fixation, the latest end of it and all before it.
    ended_ms: Vec<f64>,
}

impl FixationIndex {
    pub fn new(fixations: &[StimulusFixation]) -> Self {
        let end_ms = |fixation: &StimulusFixation| fixation.start_ms + fixation.duration_ms;
        let usable = |fixation: &&StimulusFixation| {
            fixation.point.is_finite() && end_ms(fixation).is_finite()
        };
        let mut fixations: Vec<StimulusFixation> =
            fixations.iter().filter(usable).copied().collect();
        fixations.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        let ended_ms = fixations.iter().scan(f64::MIN, |latest, fixation| {
            *latest = latest.max(end_ms(fixation));
            Some(*latest)
        });
        Self { ended_ms: ended_ms.collect(), fixations }
    }

    /// The fixations within `reach_ms` of a time, each with how long it lasts in that window.
    pub fn around(
        &self,
        time_ms: f64,
        reach_ms: f64,
    ) -> impl Iterator<Item = (StimulusPoint, f64)> {
        let (from, to) = (time_ms - reach_ms, time_ms + reach_ms);
        let first = self.ended_ms.partition_point(|&ended_ms| ended_ms <= from);
        self.fixations[first..]
            .iter()
            .take_while(move |fixation| fixation.start_ms < to)
            .filter_map(move |fixation| {
                let overlap_ms = (fixation.start_ms + fixation.duration_ms).min(to)
                    - fixation.start_ms.max(from);
                (overlap_ms > 0.0).then_some((fixation.point, overlap_ms))
            })
    }
}

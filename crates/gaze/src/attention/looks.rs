//! Other people's looks at a stimulus, by time.

use crate::geometry::StimulusPoint;
use crate::viewing::StimulusFixation;

pub(super) struct Timeline {
    /// In order of their start.
    looks: Vec<StimulusFixation>,
    /// For each look, the latest end of it and all before it.
    ended_ms: Vec<f64>,
}

impl Timeline {
    pub fn new(looks: &[StimulusFixation]) -> Self {
        let end_ms = |look: &StimulusFixation| look.start_ms + look.duration_ms;
        let usable = |look: &&StimulusFixation| look.point.is_finite() && end_ms(look).is_finite();
        let mut looks: Vec<StimulusFixation> = looks.iter().filter(usable).copied().collect();
        looks.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        let ended_ms = looks.iter().scan(f64::MIN, |latest, look| {
            *latest = latest.max(end_ms(look));
            Some(*latest)
        });
        Self { ended_ms: ended_ms.collect(), looks }
    }

    /// The looks within `reach_ms` of a time, each with how long it lasts in that window.
    pub fn around(
        &self,
        time_ms: f64,
        reach_ms: f64,
    ) -> impl Iterator<Item = (StimulusPoint, f64)> {
        let (from, to) = (time_ms - reach_ms, time_ms + reach_ms);
        let first = self.ended_ms.partition_point(|&ended_ms| ended_ms <= from);
        self.looks[first..].iter().take_while(move |look| look.start_ms < to).filter_map(
            move |look| {
                let overlap_ms =
                    (look.start_ms + look.duration_ms).min(to) - look.start_ms.max(from);
                (overlap_ms > 0.0).then_some((look.point, overlap_ms))
            },
        )
    }
}

//! Where a viewer looks over time.

use std::ops::Range;

use tacit_gaze::geometry::{Screen, ScreenPx, ScreenRect, StimulusPoint};
use tacit_gaze::viewing::{StimulusFixation, Target};
use tacit_gaze::warmup;

use crate::random::Random;

/// A stretch of time in milliseconds.
pub type Span = Range<f64>;

const SACCADE_MS: f64 = 40.0;
const PURSUIT_STEP_MS: f64 = 10.0;
/// How long a viewer keeps to following a thing, or to ignoring it.
const BOUT_MS: f64 = 2000.0;

/// A gaze path, built by appending one kind of viewing after another from time 0. Each method
/// returns the time that it filled.
#[derive(Clone, Debug)]
pub struct Scanpath {
    pub screen: Screen,
    /// How far the eye is behind a thing that it follows.
    pub eye_lag_ms: f64,
    /// Times and points, with straight lines between them.
    keys: Vec<(f64, ScreenPx)>,
    fixations: Vec<Target>,
    glances: Vec<Target>,
    random: Random,
}

impl Scanpath {
    pub fn new(screen: Screen, seed: u64) -> Self {
        let mut random = Random::new(seed, "scanpath");
        Self {
            screen,
            eye_lag_ms: random.between(80.0, 180.0),
            keys: vec![(0.0, screen.centre())],
            fixations: Vec::new(),
            glances: Vec::new(),
            random,
        }
    }

    pub fn duration_ms(&self) -> f64 {
        self.keys.last().map_or(0.0, |key| key.0)
    }

    /// The true fixations, without the saccades between them. Glances away are not cut out.
    pub fn fixations(&self) -> &[Target] {
        &self.fixations
    }

    pub fn at(&self, time_ms: f64) -> ScreenPx {
        let glance = self.glances.partition_point(|glance| glance.end_ms <= time_ms);
        if let Some(glance) = self.glances.get(glance).filter(|glance| glance.start_ms <= time_ms) {
            return glance.point;
        }
        let next = self.keys.partition_point(|key| key.0 <= time_ms);
        let (start_ms, from) = self.keys[next.saturating_sub(1)];
        match self.keys.get(next) {
            Some(&(end_ms, to)) if next > 0 => {
                let part = (time_ms - start_ms) / (end_ms - start_ms);
                ScreenPx::new(from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part)
            }
            _ => from,
        }
    }

    /// A saccade to `point` and a fixation there.
    pub fn fixate(&mut self, point: ScreenPx, duration_ms: f64) -> Span {
        let start_ms = self.duration_ms();
        let (landed_ms, end_ms) =
            (start_ms + SACCADE_MS.min(duration_ms / 2.0), start_ms + duration_ms);
        self.keys.extend([(landed_ms, point), (end_ms, point)]);
        self.fixations.push(Target { start_ms: landed_ms, end_ms, point });
        start_ms..end_ms
    }

    /// Fixations of natural lengths, wherever `next` says, given the time.
    pub fn wander(&mut self, duration_ms: f64, mut next: impl FnMut(f64) -> ScreenPx) -> Span {
        self.fill(duration_ms, |path| next(path.duration_ms()))
    }

    /// Fixations spread evenly over the screen.
    pub fn uniform(&mut self, duration_ms: f64) -> Span {
        self.fill(duration_ms, |path| {
            let point = [(); 2].map(|()| path.random.between(0.0, 1.0));
            path.on_screen(point)
        })
    }

    /// Fixations around the centre, with a deviation of an eighth of each side.
    pub fn centred(&mut self, duration_ms: f64) -> Span {
        self.fill(duration_ms, |path| {
            let point = [(); 2].map(|()| path.random.normal(0.5, 0.125).clamp(0.0, 1.0));
            path.on_screen(point)
        })
    }

    /// One viewer's fixations on a stimulus drawn in `rect`. Each holds until the next begins.
    pub fn replay(
        &mut self,
        fixations: &[StimulusFixation],
        rect: ScreenRect,
        duration_ms: f64,
    ) -> Span {
        let start_ms = self.duration_ms();
        let mut fixations = fixations.to_vec();
        fixations.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        if fixations.is_empty() {
            return self.centred(duration_ms);
        }
        for (index, fixation) in fixations.iter().enumerate() {
            let until = fixations.get(index + 1).map_or(duration_ms, |next| next.start_ms);
            let left_ms = start_ms + until.min(duration_ms) - self.duration_ms();
            if left_ms > 0.0 {
                self.fixate(rect.screen_from_stimulus(fixation.point), left_ms);
            }
        }
        start_ms..self.duration_ms()
    }

    /// Follows a thing, whose position is given from this span's start, for `share` of the time
    /// and [`Self::eye_lag_ms`] late. The rest goes to bouts of looking elsewhere on the screen.
    pub fn follow(
        &mut self,
        duration_ms: f64,
        share: f64,
        position: impl Fn(f64) -> ScreenPx,
    ) -> Span {
        let start_ms = self.duration_ms();
        let end_ms = start_ms + duration_ms;
        // Following is due whenever this passes 1, which keeps each path close to its share.
        let mut due = self.random.between(0.0, 1.0);
        while end_ms - self.duration_ms() > 1e-6 {
            let from_ms = self.duration_ms();
            let bout_ms = (BOUT_MS * self.random.between(0.4, 1.6)).min(end_ms - from_ms);
            due += share;
            if due >= 1.0 {
                due -= 1.0;
                let steps = (bout_ms / PURSUIT_STEP_MS).ceil();
                for step in 1..=steps as u32 {
                    let time_ms = from_ms + bout_ms * f64::from(step) / steps;
                    let seen_ms = (time_ms - start_ms - self.eye_lag_ms).max(0.0);
                    self.keys.push((time_ms, position(seen_ms)));
                }
            } else if self.random.chance(0.5) {
                self.centred(bout_ms);
            } else {
                self.uniform(bout_ms);
            }
        }
        start_ms..self.duration_ms()
    }

    /// The whole warm-up in full screen, followed for `share` of the time.
    pub fn warmup(&mut self, share: f64) -> Span {
        let rect = self.screen.rect();
        let position = |time_ms| rect.screen_from_stimulus(warmup::position(time_ms));
        self.follow(warmup::DURATION_MS, share, position)
    }

    /// Looks at each point for 1.5 s, after a reaction time. The targets omit the first 500 ms.
    pub fn targets(&mut self, points: &[StimulusPoint]) -> Vec<Target> {
        let target = |&point| {
            let (shown_ms, point) =
                (self.duration_ms(), self.screen.rect().screen_from_stimulus(point));
            let reaction_ms = self.random.between(150.0, 260.0);
            self.keys.push((shown_ms + reaction_ms, self.at(shown_ms)));
            let end_ms = self.fixate(point, 1500.0 - reaction_ms).end;
            Target { start_ms: shown_ms + 500.0, end_ms, point }
        };
        points.iter().map(target).collect()
    }

    /// Replaces `share` of `span` with glances past the screen's edges, mostly at the keyboard.
    pub fn glance_away(&mut self, span: Span, share: f64) {
        const GLANCE_MS: f64 = 700.0;
        let count = ((span.end - span.start) * share / GLANCE_MS).ceil();
        let slot_ms = (span.end - span.start) / count;
        for slot in 0..count as u32 {
            let slack_ms = self.random.between(0.0, slot_ms * (1.0 - share));
            let start_ms = span.start + f64::from(slot) * slot_ms + slack_ms;
            let (along, past) = (self.random.between(0.0, 1.0), self.random.between(0.05, 0.6));
            let edge = self.random.between(0.0, 6.0) as u8;
            let point = self.on_screen(match edge {
                0 => [-past, along],
                1 => [1.0 + past, along],
                2 => [along, -past],
                _ => [along, 1.0 + past],
            });
            self.glances.push(Target { start_ms, end_ms: start_ms + slot_ms * share, point });
        }
        self.glances.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
    }

    fn on_screen(&self, [x, y]: [f64; 2]) -> ScreenPx {
        self.screen.rect().screen_from_stimulus(StimulusPoint::new(x, y))
    }

    fn fill(&mut self, duration_ms: f64, mut next: impl FnMut(&mut Self) -> ScreenPx) -> Span {
        let start_ms = self.duration_ms();
        let mut left_ms = duration_ms;
        while left_ms > 0.0 {
            let (point, natural_ms) = (next(self), self.random.fixation_ms());
            let length_ms = if left_ms < natural_ms + 120.0 { left_ms } else { natural_ms };
            self.fixate(point, length_ms);
            left_ms -= length_ms;
        }
        start_ms..self.duration_ms()
    }
}

/// `side` by `side` points from 10% to 90% of the screen.
pub fn target_grid(side: usize) -> Vec<StimulusPoint> {
    let place = |index: usize| 0.1 + 0.8 * index as f64 / (side - 1) as f64;
    (0..side * side).map(|i| StimulusPoint::new(place(i % side), place(i / side))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LAPTOP;

    fn share(span: &Span, holds: impl Fn(f64) -> bool) -> f64 {
        let time = |i| span.start + (span.end - span.start) * f64::from(i) / 4000.0;
        (0..4000).map(time).filter(|&time_ms| holds(time_ms)).count() as f64 / 4000.0
    }

    #[test]
    fn the_warmup_is_followed_late_and_for_the_asked_share() {
        let mut path = Scanpath::new(LAPTOP, 3);
        let span = path.warmup(0.7);
        let followed = share(&span, |time_ms| {
            let thing = warmup::position(time_ms - path.eye_lag_ms);
            path.at(time_ms).distance(LAPTOP.rect().screen_from_stimulus(thing)) < 5.0
        });
        assert!((followed - 0.7).abs() < 0.08, "{followed}");
    }

    #[test]
    fn glances_leave_the_screen_for_the_asked_share() {
        let mut path = Scanpath::new(LAPTOP, 3);
        let span = path.uniform(60_000.0);
        path.glance_away(span.clone(), 0.05);
        let away = share(&span, |time_ms| !LAPTOP.rect().contains(path.at(time_ms)));
        assert!((away - 0.05).abs() < 0.003, "{away}");
    }
}

//! Gives every camera frame exactly one sample, in order, while the tracker takes its time.

use std::collections::VecDeque;

use crate::sample::{Gap, Reading, Sample};

/// The least step between two samples, for clocks that stall or run backwards.
const MIN_STEP_MS: f64 = 1.0;
/// More missed frames than this are an interruption, which has a reason of its own.
const MAX_MISSED: u32 = 60;
/// Most frames are tracked at once, so a short queue outlasts a slow one. A longer queue would keep
/// the camera from its few buffers.
const MAX_WAITING: usize = 2;

enum Slot<P> {
    Waiting(P),
    Tracking,
    Done(Reading),
}

/// At most one picture is being tracked, and only the newest wait.
pub struct FrameOrder<P> {
    slots: VecDeque<(f64, Slot<P>)>,
    last_ms: f64,
    last_number: Option<u32>,
}

impl<P> Default for FrameOrder<P> {
    fn default() -> Self {
        Self { slots: VecDeque::new(), last_ms: 0.0, last_number: None }
    }
}

impl<P> FrameOrder<P> {
    /// The camera's frame of this number. Those that the page never saw become gaps.
    pub fn frame(&mut self, number: u32, time_ms: f64, picture: Result<P, Gap>) {
        let steps = self.last_number.replace(number).map_or(0, |last| number.saturating_sub(last));
        let from_ms = self.last_ms;
        let waiting = self.slots.iter_mut().filter(|(_, slot)| matches!(slot, Slot::Waiting(_)));
        for (_, slot) in waiting.rev().skip(MAX_WAITING - 1) {
            *slot = Slot::Done(Reading::Gap(Gap::Dropped));
        }
        for step in (1..steps).take_while(|_| steps <= MAX_MISSED) {
            let missed_ms = from_ms + (time_ms - from_ms) * f64::from(step) / f64::from(steps);
            self.push(missed_ms, Slot::Done(Reading::Gap(Gap::Dropped)));
        }
        self.push(time_ms, picture.map_or_else(|gap| Slot::Done(Reading::Gap(gap)), Slot::Waiting));
    }

    /// Marks a time at which no frames come.
    pub fn interruption(&mut self, time_ms: f64, gap: Gap) {
        self.last_number = None;
        self.push(time_ms, Slot::Done(Reading::Gap(gap)));
    }

    /// The picture to track now, if the tracker is free.
    pub fn begin(&mut self) -> Option<(f64, P)> {
        let (time_ms, slot) =
            self.slots.iter_mut().find(|(_, slot)| !matches!(slot, Slot::Done(_)))?;
        match std::mem::replace(slot, Slot::Tracking) {
            Slot::Waiting(picture) => Some((*time_ms, picture)),
            _ => None,
        }
    }

    pub fn finish(&mut self, reading: Reading) {
        if let Some((_, slot)) = self.slots.iter_mut().find(|(_, s)| matches!(s, Slot::Tracking)) {
            *slot = Slot::Done(reading);
        }
    }

    /// The oldest sample, if it is settled.
    pub fn pop(&mut self) -> Option<Sample> {
        match self.slots.pop_front()? {
            (time_ms, Slot::Done(reading)) => Some(Sample { time_ms, reading }),
            unsettled => {
                self.slots.push_front(unsettled);
                None
            }
        }
    }

    fn push(&mut self, time_ms: f64, slot: Slot<P>) {
        self.last_ms = time_ms.max(self.last_ms + MIN_STEP_MS);
        self.slots.push_back((self.last_ms, slot));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_tracker_and_a_busy_page_lose_no_frame() {
        let mut order = FrameOrder::default();
        order.frame(1, 100.0, Ok('a'));
        assert_eq!(order.begin(), Some((100.0, 'a')));
        order.frame(2, 130.0, Ok('b'));
        order.frame(4, 190.0, Ok('d'));
        order.frame(5, 220.0, Ok('e'));
        assert_eq!((order.begin(), order.pop()), (None, None));
        order.finish(Reading::Gap(Gap::Blink));
        assert_eq!(order.begin(), Some((190.0, 'd')));
        order.frame(6, 150.0, Err(Gap::Hidden));
        order.finish(Reading::Gap(Gap::NoFace));
        assert_eq!(order.begin(), Some((220.0, 'e')));
        order.finish(Reading::Gap(Gap::TooFar));

        let expected = [
            (100.0, Gap::Blink),
            (130.0, Gap::Dropped),
            (160.0, Gap::Dropped),
            (190.0, Gap::NoFace),
            (220.0, Gap::TooFar),
            (221.0, Gap::Hidden),
        ];
        let expected =
            expected.map(|(time_ms, gap)| Sample { time_ms, reading: Reading::Gap(gap) });
        assert_eq!(std::iter::from_fn(|| order.pop()).collect::<Vec<_>>(), expected);
    }
}

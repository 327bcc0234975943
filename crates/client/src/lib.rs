//! The client's side of the stream, without its I/O: what goes into a batch, and what is sent when.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use tacit_gaze::Sample;
use tacit_protocol::batch::Batch;
use tacit_protocol::event::{Event, EventKind};
use tacit_protocol::limits;

/// These samples and these events together stay within [`limits::BATCH_BYTES`].
const SAMPLES_PER_BATCH: usize = 120;
const EVENT_BYTES_PER_BATCH: usize = limits::BATCH_BYTES - 64 * 1024;
/// How many batches may be on their way at once.
const WINDOW: usize = 8;

/// Cuts a run's samples and events into batches that a server takes.
#[derive(Debug)]
pub struct Batcher {
    open: Batch,
    event_bytes: usize,
    full: Vec<Batch>,
    last_sample_ms: f64,
    last_event_ms: f64,
}

impl Batcher {
    pub fn new(run: u32) -> Self {
        let open = Batch::new(run, 0, Vec::new(), Vec::new());
        Self {
            open,
            event_bytes: 0,
            full: vec![],
            last_sample_ms: f64::MIN,
            last_event_ms: f64::MIN,
        }
    }

    /// Leaves out a sample that is no later than the one before.
    pub fn add_sample(&mut self, sample: Sample) {
        if sample.time_ms.is_finite() && sample.time_ms > self.last_sample_ms {
            if self.open.samples.len() == SAMPLES_PER_BATCH {
                self.close();
            }
            self.last_sample_ms = sample.time_ms;
            self.open.samples.push(sample);
        }
    }

    /// Events keep their order: one that is timed before its predecessor gets that one's time. An
    /// event that would have its whole batch refused, as a website's might, is left out.
    pub fn add_event(&mut self, mut event: Event) {
        let bytes = postcard::to_stdvec(&event).map_or(usize::MAX, |encoded| encoded.len());
        if !event.is_possible() || bytes > EVENT_BYTES_PER_BATCH {
            return;
        }
        if self.event_bytes + bytes > EVENT_BYTES_PER_BATCH
            || self.open.events.len() == limits::BATCH_EVENTS
        {
            self.close();
        }
        // These two are heard of late, and their own times are the measurement.
        if !matches!(event.kind, EventKind::Response { .. } | EventKind::SoundStarted) {
            event.time_ms = event.time_ms.max(self.last_event_ms);
            self.last_event_ms = event.time_ms;
        }
        self.event_bytes += bytes;
        self.open.events.push(event);
    }

    /// All that was added since the last call.
    pub fn take(&mut self) -> Vec<Batch> {
        if !self.open.samples.is_empty() || !self.open.events.is_empty() {
            self.close();
        }
        mem::take(&mut self.full)
    }

    fn close(&mut self) {
        let next = Batch::new(self.open.run, self.open.number + 1, Vec::new(), Vec::new());
        self.full.push(mem::replace(&mut self.open, next));
        self.event_bytes = 0;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BatchId {
    pub run: u32,
    pub number: u32,
}

impl BatchId {
    pub fn of(batch: &Batch) -> Self {
        Self { run: batch.run, number: batch.number }
    }
}

/// The encoded batches that the server has not yet answered for. The oldest goes first.
#[derive(Debug, Default)]
pub struct Queue {
    waiting: BTreeMap<BatchId, Vec<u8>>,
    on_their_way: BTreeSet<BatchId>,
    /// By run, one more than the highest number.
    made: BTreeMap<u32, u32>,
}

impl Queue {
    pub fn push(&mut self, id: BatchId, bytes: Vec<u8>) {
        self.waiting.insert(id, bytes);
        let made = self.made.entry(id.run).or_default();
        *made = (*made).max(id.number + 1);
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn awaits_reply(&self) -> bool {
        !self.on_their_way.is_empty()
    }

    pub fn next_to_send(&mut self) -> Option<&[u8]> {
        if self.on_their_way.len() >= WINDOW {
            return None;
        }
        let (id, bytes) = self.waiting.iter().find(|(id, _)| !self.on_their_way.contains(id))?;
        self.on_their_way.insert(*id);
        Some(bytes)
    }

    /// The server has stored a batch, or will never take it.
    pub fn settle(&mut self, id: BatchId) {
        self.on_their_way.remove(&id);
        self.waiting.remove(&id);
    }

    /// The connection is lost, and with it all that was on its way.
    pub fn send_again(&mut self) {
        self.on_their_way.clear();
    }

    /// How many batches of a run it was given.
    pub fn made(&self, run: u32) -> u32 {
        self.made.get(&run).copied().unwrap_or(0)
    }
}

/// How long to wait after a number of earlier failures. `chance`, from 0 to 1, keeps a crowd from
/// returning to a restarted server all at once.
pub fn retry_delay_ms(failures: u32, chance: f64) -> u32 {
    (f64::from(500 << failures.min(4)) * (0.5 + chance / 2.0)) as u32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tacit_gaze::geometry::ScreenPx;
    use tacit_gaze::sample::Reading;

    use super::*;
    use tacit_protocol::event::EventKind;

    fn sample(time_ms: f64) -> Sample {
        Sample { time_ms, reading: Reading::Webcam(Box::default()) }
    }

    #[test]
    fn a_flood_is_cut_into_batches_that_a_server_takes() {
        let mut batcher = Batcher::new(3);
        for index in 0..4_000 {
            let url = "x".repeat(if index % 400 == 399 { 300_000 } else { 1 });
            batcher.add_event(Event::new(index.into(), EventKind::Page { url }));
        }
        (0..1_000).for_each(|index| batcher.add_sample(sample(index.into())));
        let batches = batcher.take();
        for (number, batch) in (0..).zip(&batches) {
            assert_eq!(BatchId::of(batch), BatchId { run: 3, number });
            assert_eq!(Batch::decode(&batch.encode()).unwrap().check(), Ok(()));
        }
        assert_eq!(batches.iter().map(|batch| batch.events.len()).sum::<usize>(), 4_000);
        assert_eq!(batches.iter().map(|batch| batch.samples.len()).sum::<usize>(), 1_000);
        assert!(batcher.take().is_empty());
    }

    #[test]
    fn what_would_spoil_a_batch_is_left_out_and_events_keep_their_order() {
        let mut batcher = Batcher::new(1);
        [5.0, 5.0, f64::NAN, 4.0, 6.0].into_iter().for_each(|t| batcher.add_sample(sample(t)));
        batcher.add_event(Event::new(9.0, EventKind::Visibility { visible: true }));
        batcher.add_event(Event::new(9.5, EventKind::Press { point: ScreenPx::new(1e30, 0.0) }));
        batcher.add_event(Event::new(8.0, EventKind::Paused));
        let batch = batcher.take().remove(0);
        assert_eq!(batch.samples, [sample(5.0), sample(6.0)]);
        assert_eq!(batch.events[1..], [Event::new(9.0, EventKind::Paused)]);
    }

    proptest! {
        #[test]
        fn every_batch_arrives_whenever_connections_break(
            replies_before_each_break in prop::collection::vec(0..12usize, 0..10),
        ) {
            let (mut queue, mut arrived) = (Queue::default(), BTreeSet::new());
            (0..40).for_each(|number| queue.push(BatchId { run: 1, number }, vec![number as u8]));
            for replies in replies_before_each_break.into_iter().chain([WINDOW; 5]) {
                let sent: Vec<_> = std::iter::from_fn(|| Some(queue.next_to_send()?[0])).collect();
                prop_assert!(sent.len() <= WINDOW);
                for number in sent.into_iter().take(replies).map(u32::from) {
                    arrived.insert(number);
                    queue.settle(BatchId { run: 1, number });
                }
                queue.send_again();
            }
            prop_assert!(queue.is_empty() && arrived.len() == 40 && queue.made(1) == 40);
        }
    }
}

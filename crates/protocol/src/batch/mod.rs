//! About a second of samples and events, as it is sent and as it is stored.

mod first_format;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacit_gaze::Sample;
use tacit_gaze::sample::FEATURE_VERSION;

use self::first_format::FirstBatch;
use crate::event::Event;
use crate::limits;

/// The first byte of an encoded batch. The rest is the batch in postcard's encoding, in which
/// fields and variants are known by position: any change but a new last variant is a new format.
pub const FORMAT: u8 = 2;

/// Times are on the run's clock, and those of the samples increase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Batch {
    /// The run's number.
    pub run: u32,
    /// From 0 in each run. The same number with other content is an error.
    pub number: u32,
    /// The meaning of the webcam features. It can be left out: samples with `estimates` are of
    /// version 2, and others of version 1.
    #[serde(default = "first_features")]
    pub feature_version: u16,
    #[serde(default)]
    pub samples: Vec<Sample>,
    #[serde(default)]
    pub events: Vec<Event>,
}

fn first_features() -> u16 {
    1
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BatchError {
    #[error("The batch is in format {0}, and this server reads those up to {FORMAT}.")]
    UnknownFormat(u8),
    #[error(
        "The batch has features of version {0}, and this server takes those up to version {FEATURE_VERSION}."
    )]
    UnknownFeatures(u16),
    #[error("The batch cannot be decoded.")]
    Malformed,
    #[error("A batch holds at most {limit} {what}.")]
    TooLarge { what: &'static str, limit: usize },
    #[error("A sample's time is not a number, or not later than the one before.")]
    SampleTimes,
    #[error("Event {0} of the batch has an impossible time, size, position or text.")]
    Event(usize),
}

impl Batch {
    pub fn new(run: u32, number: u32, samples: Vec<Sample>, events: Vec<Event>) -> Self {
        Self { run, number, feature_version: first_features(), samples, events }
    }

    /// The version of its webcam samples, if it has any.
    pub fn webcam_version(&self) -> Option<u16> {
        let versions = self.samples.iter().filter_map(|sample| Some(sample.webcam()?.version()));
        Some(versions.min()?.max(self.feature_version))
    }

    /// In the earliest format that holds it, so that a batch which is sent again after an upgrade
    /// has the bytes that were stored.
    pub fn encode(&self) -> Vec<u8> {
        let encoded = match FirstBatch::new(self) {
            Some(first) => postcard::to_extend(&first, vec![first_format::FORMAT]),
            None => postcard::to_extend(self, vec![FORMAT]),
        };
        // Writing to a vector fails only for sequences of unknown length, and a batch has none.
        encoded.unwrap_or_default()
    }

    /// Reads a batch without judging its content; see [`Self::check`].
    pub fn decode(bytes: &[u8]) -> Result<Self, BatchError> {
        within("bytes", bytes.len(), limits::BATCH_BYTES)?;
        match bytes {
            [FORMAT, body @ ..] => whole(body),
            [first_format::FORMAT, body @ ..] => whole::<FirstBatch>(body).map(Self::from),
            [format, ..] => Err(BatchError::UnknownFormat(*format)),
            [] => Err(BatchError::Malformed),
        }
    }

    /// An encoded batch's run and number, even if the rest of it is bad.
    pub fn header(bytes: &[u8]) -> Result<(u32, u32), BatchError> {
        let (_format, header): (u8, _) =
            postcard::from_bytes(bytes).map_err(|_| BatchError::Malformed)?;
        Ok(header)
    }

    /// Whether a server would take it.
    pub fn check(&self) -> Result<(), BatchError> {
        if !(first_features()..=FEATURE_VERSION).contains(&self.feature_version) {
            return Err(BatchError::UnknownFeatures(self.feature_version));
        }
        within("samples", self.samples.len(), limits::BATCH_SAMPLES)?;
        within("events", self.events.len(), limits::BATCH_EVENTS)?;
        let times = || self.samples.iter().map(|sample| sample.time_ms);
        if !times().all(f64::is_finite) || !times().is_sorted_by(|a, b| a < b) {
            return Err(BatchError::SampleTimes);
        }
        match self.events.iter().position(|event| !event.is_possible()) {
            Some(index) => Err(BatchError::Event(index)),
            None => Ok(()),
        }
    }

    /// The earliest and the latest time in it.
    pub fn span_ms(&self) -> Option<(f64, f64)> {
        let samples = self.samples.iter().map(|sample| sample.time_ms);
        let times = samples.chain(self.events.iter().map(|event| event.time_ms));
        times.map(|time| (time, time)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}

fn whole<T: DeserializeOwned>(body: &[u8]) -> Result<T, BatchError> {
    match postcard::take_from_bytes(body) {
        Ok((batch, [])) => Ok(batch),
        _ => Err(BatchError::Malformed),
    }
}

fn within(what: &'static str, count: usize, limit: usize) -> Result<(), BatchError> {
    if count > limit { Err(BatchError::TooLarge { what, limit }) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tacit_gaze::sample::{EyeEstimate, Reading, WebcamFeatures};

    use super::*;
    use crate::event::EventKind;

    fn second() -> Batch {
        let sample =
            |i| Sample { time_ms: f64::from(i) * 33.3, reading: Reading::Webcam(Box::default()) };
        let event = Event::new(0.0, EventKind::StepStarted { step: "clip".into() });
        Batch::new(1, 7, (0..30).map(sample).collect(), vec![event])
    }

    #[test]
    fn a_second_round_trips_in_a_fraction_of_its_json() {
        let bytes = second().encode();
        assert_eq!(Batch::decode(&bytes), Ok(second()));
        let json = serde_json::to_vec(&second()).unwrap();
        assert!(bytes.len() * 2 < json.len());
        assert_eq!(serde_json::from_slice::<Batch>(&json).unwrap(), second());
    }

    #[test]
    fn only_estimates_need_the_second_format() {
        let mut batch = second();
        assert_eq!((batch.encode()[0], batch.webcam_version()), (1, Some(1)));
        let estimate = EyeEstimate {
            angles_rad: [0.1, -0.2],
            deviation_rad: [0.03; 2],
            presence: 0.9,
            embedding: [-7; _],
        };
        let features = WebcamFeatures { estimates: Some([estimate; 2]), ..Default::default() };
        batch
            .samples
            .iter_mut()
            .for_each(|sample| sample.reading = Reading::Webcam(Box::new(features.clone())));
        assert_eq!((batch.encode()[0], batch.webcam_version()), (2, Some(2)));
        assert_eq!(Batch::decode(&batch.encode()), Ok(batch));
    }

    #[test]
    fn a_length_that_the_batch_does_not_have_is_refused_without_allocating_it() {
        let endless = [[FORMAT, 1, 0, 1].as_slice(), &[0xff; 9], &[0x01]].concat();
        assert_eq!(Batch::decode(&endless), Err(BatchError::Malformed));
        assert_eq!(Batch::header(&endless), Ok((1, 0)));
    }

    #[test]
    fn other_formats_trailing_bytes_and_repeated_times_are_named() {
        assert_eq!(Batch::decode(&[9, 0]), Err(BatchError::UnknownFormat(9)));
        assert_eq!(
            Batch::decode(&[second().encode(), vec![0]].concat()),
            Err(BatchError::Malformed)
        );
        let mut batch = second();
        batch.samples[4].time_ms = batch.samples[3].time_ms;
        assert_eq!(batch.check(), Err(BatchError::SampleTimes));
    }

    proptest! {
        #[test]
        fn a_cut_batch_never_decodes(length in 0..second().encode().len()) {
            prop_assert!(Batch::decode(&second().encode()[..length]).is_err());
        }
    }
}

//! Batch format 1, whose webcam samples have no estimates.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tacit_gaze::Sample;
use tacit_gaze::infrared::InfraredFeatures;
use tacit_gaze::sample::{Eye, Gap, HeadPose, Reading, WebcamFeatures};

use super::Batch;
use crate::event::Event;

pub const FORMAT: u8 = 1;

#[derive(Serialize, Deserialize)]
pub struct FirstBatch<'a> {
    run: u32,
    number: u32,
    feature_version: u16,
    samples: Vec<(f64, FirstReading)>,
    events: Cow<'a, [Event]>,
}

#[derive(Serialize, Deserialize)]
enum FirstReading {
    Webcam(Box<(HeadPose, [Eye; 2], f32)>),
    Infrared(InfraredFeatures),
    Gap(Gap),
}

impl<'a> FirstBatch<'a> {
    /// `None` if the batch holds more than this format can.
    pub fn new(batch: &'a Batch) -> Option<Self> {
        let sample = |Sample { time_ms, reading }: &Sample| {
            let reading = match reading {
                Reading::Webcam(all) if all.estimates.is_some() => return None,
                Reading::Webcam(all) => {
                    FirstReading::Webcam(Box::new((all.head, all.eyes.clone(), all.confidence)))
                }
                Reading::Infrared(features) => FirstReading::Infrared(features.clone()),
                Reading::Gap(gap) => FirstReading::Gap(*gap),
            };
            Some((*time_ms, reading))
        };
        let Batch { run, number, feature_version, .. } = *batch;
        let samples = batch.samples.iter().map(sample).collect::<Option<_>>()?;
        Some(Self { run, number, feature_version, samples, events: Cow::Borrowed(&batch.events) })
    }
}

impl From<FirstBatch<'_>> for Batch {
    fn from(FirstBatch { run, number, feature_version, samples, events }: FirstBatch) -> Self {
        let sample = |(time_ms, reading)| {
            let reading = match reading {
                FirstReading::Webcam(features) => {
                    let (head, eyes, confidence) = *features;
                    Reading::Webcam(Box::new(WebcamFeatures {
                        head,
                        eyes,
                        confidence,
                        estimates: None,
                    }))
                }
                FirstReading::Infrared(features) => Reading::Infrared(features),
                FirstReading::Gap(gap) => Reading::Gap(gap),
            };
            Sample { time_ms, reading }
        };
        let samples = samples.into_iter().map(sample).collect();
        Self { run, number, feature_version, samples, events: events.into_owned() }
    }
}

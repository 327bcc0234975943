//! What is put right in a webcam's samples before any method fits them or maps them to gaze.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::sample::{Eye, Gap, Reading, Sample, WebcamFeatures};
use crate::statistics::mean;

/// Once an eye is covered in more than this share of the frames, the other alone gives more gaze
/// than both would.
const OFTEN_COVERED: f64 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Correction {
    /// The camera gave a mirror image, so each sample is mirrored back.
    pub mirrored: bool,
    /// The index in a sample's `eyes` of the only eye that is used, before any mirroring. Its
    /// features stand in for the other's.
    pub only_eye: Option<usize>,
}

impl Correction {
    /// One that does without an eye which is often covered.
    pub fn for_eyes_of(samples: &[Sample]) -> Self {
        let covered = || samples.iter().filter_map(|sample| Some(sample.webcam()?.covered_eyes()));
        let [left, right] = [0, 1].map(|eye| mean(covered().map(|both| f64::from(both[eye]))));
        let only_eye = (left.max(right) > OFTEN_COVERED).then_some(usize::from(left > right));
        Self { mirrored: false, only_eye }
    }

    /// A sample in which an eye that is used is covered becomes a gap.
    pub fn apply<'a>(&self, sample: &'a Sample) -> Cow<'a, Sample> {
        let Some(features) = sample.webcam() else { return Cow::Borrowed(sample) };
        let (covered, only_eye) = (features.covered_eyes(), self.only_eye.map(|eye| eye.min(1)));
        let reading = if only_eye.map_or(covered[0] || covered[1], |eye| covered[eye]) {
            Reading::Gap(Gap::EyeCovered)
        } else if *self == Self::default() {
            return Cow::Borrowed(sample);
        } else {
            let mut features = features.clone();
            if let Some(eye) = only_eye {
                features.eyes[1 - eye] = features.eyes[eye].clone();
                features.estimates = features.estimates.map(|estimates| [estimates[eye]; 2]);
            }
            if self.mirrored {
                mirror(&mut features);
            }
            Reading::Webcam(Box::new(features))
        };
        Cow::Owned(Sample { time_ms: sample.time_ms, reading })
    }
}

/// Into what the tracker makes of the picture's mirror image. The eye model sees each eye with the
/// nose on one side, so an embedding only changes places.
pub fn mirror(features: &mut WebcamFeatures) {
    let head = &mut features.head;
    for across in [&mut head.position.x, &mut head.yaw_rad, &mut head.roll_rad] {
        *across = -*across;
    }
    features.eyes.reverse();
    for Eye { iris, lids, grid, .. } in &mut features.eyes {
        lids.chunks_mut(3).for_each(<[_]>::reverse);
        lids.iter_mut().chain([iris]).for_each(|point| point.x = -point.x);
        grid.iter_mut().for_each(|row| row.reverse());
    }
    if let Some(estimates) = &mut features.estimates {
        estimates.reverse();
        estimates.iter_mut().for_each(|eye| eye.angles_rad[0] = -eye.angles_rad[0]);
    }
}

//! Tells the participant what keeps the camera from seeing their eyes, while they can still mend it.

use tacit_gaze::sample::{Gap, Reading, Sample};
use tacit_protocol::study::Text;

use crate::ui::{self, Shown};

/// How long the eyes may be missing before the participant is told. The tracker has already waited
/// before it calls a camera frozen.
const LOST_MS: f64 = 2_000.0;
/// An eye that stays covered may be patched, so that advice goes again after this long.
const COVERED_MS: f64 = 10_000.0;

#[derive(Default)]
pub struct Lookout {
    /// Since when something has been wrong.
    since_ms: Option<f64>,
    told: Option<(Text, Shown)>,
}

impl Lookout {
    pub fn see(&mut self, sample: &Sample) {
        let text = match &sample.reading {
            Reading::Gap(Gap::Dropped) => return,
            Reading::Gap(Gap::Blink) if self.told.is_some() => return,
            Reading::Webcam(seen) if seen.covered_eyes().contains(&true) => Text::AdviceCovered,
            Reading::Webcam(_) | Reading::Infrared(_) | Reading::Gap(Gap::Hidden) => {
                return *self = Self::default();
            }
            Reading::Gap(Gap::FrozenCamera | Gap::Unreadable) => Text::CameraFrozen,
            Reading::Gap(Gap::OtherFace) => Text::OtherFace,
            Reading::Gap(Gap::TooDark) => Text::AdviceLight,
            Reading::Gap(Gap::TooFar) => Text::AdviceCloser,
            Reading::Gap(_) => Text::FaceLost,
        };
        let lasted_ms = sample.time_ms - *self.since_ms.get_or_insert(sample.time_ms);
        let is_due = match text {
            Text::AdviceCovered => (LOST_MS..COVERED_MS).contains(&lasted_ms),
            _ => lasted_ms > LOST_MS || sample.reading == Reading::Gap(Gap::FrozenCamera),
        };
        // The first cause stands, so that a notice does not flicker between two.
        self.told.take_if(|(told, _)| !is_due || (*told == Text::AdviceCovered && *told != text));
        if is_due && self.told.is_none() {
            self.told = Some((text, ui::notice(text)));
        }
    }
}

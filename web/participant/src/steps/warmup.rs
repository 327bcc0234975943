//! The warm-up with its quality gate, and the firefly's returns between steps.

use tacit_gaze::warmup::progress::GOOD_DEG;
use tacit_gaze::warmup::{LEG_MS, LONGEST_MS, refresh};
use tacit_protocol::event::EventKind;
use tacit_protocol::study::{Outcome, Text, WarmupOptions};

use super::flight::{Course, fly};
use super::{Ended, read};
use crate::presenter::{Presenter, Stop};
use crate::texts::say;

fn whole(from_ms: f64, good_deg: f64, is_step: bool) -> Course {
    Course { from_ms, longest_ms: LONGEST_MS, good_deg: Some(good_deg), is_step }
}

pub async fn run(presenter: &Presenter, options: WarmupOptions) -> Ended {
    let good_deg = options.gate.map_or(GOOD_DEG, |gate| gate.max_error_deg);
    let mut from_ms = 0.0;
    for attempt in 1.. {
        let landing = fly(presenter, whole(from_ms, good_deg, true), options.sound).await?;
        let Some(gate) = options.gate.filter(|_| !landing.is_good) else {
            return Ok(landing.time_ms);
        };
        presenter.record(landing.time_ms, EventKind::Paused);
        if attempt >= gate.attempts {
            break;
        }
        read(presenter, say(Text::GateTitle), say(Text::GateBody), Text::TryAgain).await?;
        from_ms += LONGEST_MS;
    }
    Err(Stop::Chosen(Outcome::ScreenedOut))
}

/// Brings the firefly back, once there has been a warm-up.
pub struct Returns {
    options: WarmupOptions,
    has_calibrated: bool,
    /// Another camera or screen has no calibration, so it needs a whole warm-up.
    is_new_setup: bool,
    /// Where on its path the firefly goes on.
    from_ms: f64,
}

impl Returns {
    pub fn new(options: WarmupOptions, has_calibrated: bool) -> Self {
        // From there on it is day.
        Self { options, has_calibrated, is_new_setup: false, from_ms: 12.0 * LEG_MS }
    }

    pub fn begin_run(&mut self, is_new_setup: bool) {
        self.is_new_setup = is_new_setup;
    }

    pub(super) fn after_warmup(&mut self) {
        (self.has_calibrated, self.is_new_setup) = (true, false);
    }

    pub(super) async fn if_due(&mut self, presenter: &Presenter) -> Result<(), Stop> {
        let is_due = self.options.refresh && presenter.refresh().is_due(crate::browser::now_ms());
        let course = match self.is_new_setup {
            _ if !self.has_calibrated => return Ok(()),
            true => whole(0.0, GOOD_DEG, false),
            false if is_due => {
                let (from_ms, longest_ms) = (self.from_ms, refresh::DURATION_MS);
                self.from_ms += longest_ms;
                Course { from_ms, longest_ms, good_deg: None, is_step: false }
            }
            false => return Ok(()),
        };
        let landing = fly(presenter, course, self.options.sound).await?;
        presenter.record(landing.time_ms, EventKind::Paused);
        self.is_new_setup = false;
        Ok(())
    }
}

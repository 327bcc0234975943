//! The sound of a step that is not a trial.

use std::future::pending;

use tacit_protocol::event::EventKind;
use tacit_protocol::participation::PlannedStep;

use crate::browser::{self, Sleep};
use crate::preload::Preload;
use crate::presenter::{Presenter, is_clear};
use crate::sound::{Sound, Speaker};
use crate::trouble::Trouble;

const CHECK_EVERY_MS: u32 = 20;

/// The sound, and how long after the step's start it begins.
pub struct Accompaniment(Option<(Speaker, Sound, f64)>);

impl Accompaniment {
    pub async fn load(planned: &PlannedStep, preload: &Preload) -> Result<Self, Trouble> {
        let Some(own) = &planned.step.sound else { return Ok(Self(None)) };
        let speaker = Speaker::open().await?;
        let sound = speaker.load(&preload.file(planned, own.stimulus)?).await?;
        Ok(Self(Some((speaker, sound, own.at_ms.into()))))
    }

    /// Plays it once, whole. After a pause that broke it off, it begins again.
    pub async fn play<T>(&self, presenter: &Presenter) -> T {
        while let Some((speaker, sound, at_ms)) = &self.0 {
            while !is_clear() {
                Sleep::new(CHECK_EVERY_MS).await;
            }
            let mut playing = speaker.play(sound, browser::now_ms() + at_ms);
            while is_clear() {
                if let Some(onset_ms) = playing.began_by(browser::now_ms()) {
                    presenter.record(onset_ms, EventKind::SoundStarted);
                } else if playing.ended_by(browser::now_ms()) {
                    return pending().await;
                }
                Sleep::new(CHECK_EVERY_MS).await;
            }
        }
        pending().await
    }
}

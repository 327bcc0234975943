//! One trial, frame by frame. After an interruption it begins again.

use tacit_protocol::event::EventKind;
use tacit_protocol::study::Text;
use tacit_protocol::timeline::Response;
use tacit_protocol::trials::PlannedTrial;

use super::Stage;
use super::screen::Screen;
use crate::browser::{self, FRAME_MS};
use crate::presenter::{Act, Presenter, Stop};
use crate::steps::responses;

pub struct Trial<'a> {
    stage: &'a Stage<'a>,
    planned: &'a PlannedTrial,
    screens: Vec<Screen<'a>>,
}

impl<'a> Trial<'a> {
    pub(super) async fn prepare(
        stage: &'a Stage<'a>,
        planned: &'a PlannedTrial,
    ) -> Result<Self, Stop> {
        let screens = planned.screens.iter().map(|screen| Screen::prepare(stage, screen));
        Ok(Self { stage, planned, screens: futures::future::try_join_all(screens).await? })
    }

    /// Gives the time of the frame in which the screen is to be gone, and the response.
    async fn watch(
        &self,
        presenter: &Presenter,
        screen: &Screen<'_>,
        onset_ms: f64,
    ) -> Result<(f64, Option<String>), Stop> {
        let (Stage { speaker, fixation, .. }, planned) = (self.stage, screen.planned);
        let sound = speaker.as_ref().zip(screen.sound.as_ref());
        let mut sound =
            sound.map(|(speaker, sound)| speaker.play(sound, onset_ms + planned.sound_at_ms));
        let mut inputs = responses::listen();
        fixation.watch(presenter, planned.ends_on_gaze);
        loop {
            let time_ms = browser::next_frame().await;
            if let Some(heard_ms) = sound.as_mut().and_then(|sound| sound.began_by(time_ms)) {
                presenter.record(heard_ms.max(onset_ms), EventKind::SoundStarted);
            }
            let mut responses = std::iter::from_fn(|| inputs.waiting())
                .filter_map(|event| responses::response(&event, &planned.keys));
            if let Some(Response { time_ms: given_ms, value }) =
                responses.find(|it| it.time_ms > onset_ms)
            {
                presenter.record(given_ms, EventKind::Response { value: value.clone() });
                return Ok((time_ms, Some(value)));
            } else if screen.is_broken() {
                return Err(Stop::Trouble(Text::MediaFailed.into()));
            }
            let has_played = screen.has_media()
                && screen.videos_have_ended()
                && sound.as_ref().is_none_or(|sound| sound.ended_by(time_ms));
            if planned
                .duration_ms
                .is_some_and(|duration_ms| time_ms - onset_ms >= duration_ms - FRAME_MS / 2.0)
                || (planned.ends_with_media && has_played)
                || (planned.ends_on_gaze && fixation.has_rested(presenter))
            {
                return Ok((time_ms, None));
            }
        }
    }
}

impl Act for Trial<'_> {
    /// Whether the response was right, if the participant is to be told.
    type Output = Option<bool>;

    async fn play(&mut self, presenter: &Presenter) -> Result<Option<bool>, Stop> {
        let PlannedTrial { row, rotation, .. } = *self.planned;
        let (mut time_ms, mut is_correct) = (browser::next_frame().await, None);
        presenter
            .record(time_ms, EventKind::TrialStarted { row, rotation, rect: browser::viewport() });
        for (index, screen) in (0..).zip(&self.screens) {
            screen.show();
            presenter.record(time_ms, EventKind::ScreenShown { screen: index });
            let response;
            (time_ms, response) = self.watch(presenter, screen, time_ms).await?;
            screen.hide();
            if let right @ [_, ..] = &screen.planned.correct[..] {
                is_correct = Some(response.is_some_and(|response| right.contains(&response)));
            }
        }
        self.stage.fixation.watch(presenter, false);
        presenter.record(time_ms, EventKind::TrialEnded);
        Ok(is_correct)
    }

    fn pause(&mut self, _: f64) {
        self.screens.iter().for_each(Screen::hide);
    }
}

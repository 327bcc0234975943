//! The part of a visit with the camera on: loading, the screen's size, and the steps still to do.

use std::cell::Cell;

use leptos::prelude::window;
use tacit_protocol::participation::Plan;
use tacit_protocol::session::NewRun;
use tacit_protocol::study::{Outcome, Text};

use crate::browser::{self, first};
use crate::camera::Camera;
use crate::pages::{ready, screen_size};
use crate::preload::Preload;
use crate::presenter::{Presenter, Stop};
use crate::storage::{BrowserStorage, Credentials};
use crate::stream::{Outbox, Recorder};
use crate::{api, steps, ui};

pub struct RecordingPhase<'a> {
    pub credentials: &'a Credentials,
    pub storage: &'a BrowserStorage,
    pub plan: &'a Plan,
    pub outbox: &'a Outbox,
}

impl RecordingPhase<'_> {
    /// A run has one camera from start to end. If that fails, the run ends, and only loading the
    /// page again leads to another camera, with a new run that names it.
    ///
    /// Also gives the number of the run, if one began. Whatever happens, the camera is off and
    /// all that was recorded is in the outbox afterwards.
    pub async fn run(&self, camera: Camera) -> (Result<(), Stop>, Option<u32>) {
        let run = Cell::new(None);
        let camera_failure = async { Stop::Trouble(camera.failure().await) };
        let refusal = async { Stop::Refused(self.outbox.refusal().await) };
        let failure = async { Err(first(first(camera_failure, refusal), self.lost_place()).await) };
        let result = first(self.steps(&camera, &run), failure).await;
        browser::leave_full_screen();
        (result, run.get())
    }

    /// Waits until the participant turns out to have been away while others filled the study.
    async fn lost_place(&self) -> Stop {
        loop {
            self.outbox.end_of_silence().await;
            if api::plan(self.credentials).await.is_ok_and(|plan| plan.place_lost) {
                return Stop::Chosen(Outcome::Full);
            }
        }
    }

    async fn steps(&self, camera: &Camera, run: &Cell<Option<u32>>) -> Result<(), Stop> {
        let is_done = |id| self.plan.completed_steps.contains(id);
        let remaining: Vec<_> = self.plan.steps.iter().filter(|it| !is_done(&it.step.id)).collect();
        let preload = Preload::default();
        ready::show(&self.credentials.receipt, preload.share(), preload.fetch(&remaining)).await?;
        browser::enter_full_screen().await;

        let mut presenter = Presenter::new();
        if !self.credentials.screen.is_some_and(|screen| presenter.adopt_size(screen)) {
            if self.plan.presentation.measure_screen {
                screen_size::measure(&mut presenter).await?;
            }
            self.storage.keep(&Credentials {
                screen: Some(presenter.screen()),
                ..self.credentials.clone()
            });
        }

        let waiting = ui::waiting(Text::Loading);
        let setup = NewRun {
            clock_ms: browser::now_ms(),
            screen: presenter.screen(),
            camera: Some(camera.info().label),
            rig: None,
            client: window().navigator().user_agent().ok(),
        };
        let number = api::begin_run(self.credentials, &setup).await.map_err(Stop::Refused)?.number;
        run.set(Some(number));
        drop(waiting);

        presenter.record_with(Recorder::new(number, self.outbox.clone()), setup.screen);
        let all_steps = async {
            for planned in remaining {
                steps::run(&presenter, self.plan, planned, &preload).await?;
            }
            Ok(())
        };
        first(all_steps, presenter.follow(camera)).await
    }
}

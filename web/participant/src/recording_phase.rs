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
use crate::steps::Sequence;
use crate::storage::{BrowserStorage, Credentials};
use crate::stream::{Outbox, Recorder};
use crate::{api, ui};

pub struct RecordingPhase<'a> {
    pub credentials: &'a Credentials,
    pub storage: &'a BrowserStorage,
    pub plan: &'a Plan,
    pub outbox: &'a Outbox,
}

impl RecordingPhase<'_> {
    /// A run has one camera and one monitor from start to end. If the camera fails, only loading the
    /// page again leads to another, with a new run that names it.
    ///
    /// Also gives the number of the last run, if one began. Whatever happens, the camera is off and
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

        let mut remaining = remaining.as_slice();
        let mut sequence = Sequence::new(self.credentials, self.plan, &preload);
        let mut known = self.credentials.clone();
        let mut _notice = None;
        loop {
            let (presenter, is_new_setup) = self.begin_run(camera, &mut known, run).await?;
            _notice = None;
            sequence.returns.begin_run(is_new_setup);
            let all_steps = async {
                while let [planned, rest @ ..] = remaining {
                    sequence.run(&presenter, planned).await?;
                    remaining = rest;
                }
                Ok(())
            };
            match first(all_steps, presenter.follow(camera)).await {
                Err(Stop::NewDisplay) => {
                    (known.screen, _notice) = (None, Some(ui::notice(Text::NewScreen)));
                }
                ended => return ended,
            }
        }
    }

    /// Also gives whether the screen or the camera is another than the one that was `known`.
    async fn begin_run(
        &self,
        camera: &Camera,
        known: &mut Credentials,
        run: &Cell<Option<u32>>,
    ) -> Result<(Presenter, bool), Stop> {
        let (mut presenter, label) = (Presenter::new(), Some(camera.info().label));
        let is_known_screen = known.screen.is_some_and(|screen| presenter.adopt_size(screen));
        if !is_known_screen && self.plan.presentation.measure_screen {
            screen_size::measure(&mut presenter, camera).await?;
        }
        let is_new_setup = !is_known_screen || known.camera != label;
        (known.screen, known.camera) = (Some(presenter.screen()), label.clone());
        self.storage.keep(known);

        let _waiting = ui::waiting(Text::Loading);
        let setup = NewRun {
            clock_ms: browser::now_ms(),
            screen: presenter.screen(),
            camera: label,
            rig: None,
            client: window().navigator().user_agent().ok(),
        };
        let number = api::begin_run(self.credentials, &setup).await.map_err(Stop::Refused)?.number;
        run.set(Some(number));
        presenter.record_with(Recorder::new(number, self.outbox.clone()), setup.screen);
        Ok((presenter, is_new_setup))
    }
}

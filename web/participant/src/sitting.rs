//! The part of a visit with the camera on: loading, the screen's size, and the steps still to do.

use std::cell::Cell;

use leptos::prelude::window;
use tacit_protocol::participation::Plan;
use tacit_protocol::session::NewRun;
use tacit_protocol::study::{Outcome, Text};

use crate::browser::{self, first};
use crate::camera::Camera;
use crate::link::{Ticket, Wallet};
use crate::pages::{ready, screen_size};
use crate::preload::Preload;
use crate::stage::{Stage, Stop};
use crate::stream::{Outbox, Recorder};
use crate::{api, steps, ui};

pub struct Sitting<'a> {
    pub ticket: &'a Ticket,
    pub wallet: &'a Wallet,
    pub plan: &'a Plan,
    pub outbox: &'a Outbox,
}

impl Sitting<'_> {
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
            if api::plan(self.ticket).await.is_ok_and(|plan| plan.place_lost) {
                return Stop::Chosen(Outcome::Full);
            }
        }
    }

    async fn steps(&self, camera: &Camera, run: &Cell<Option<u32>>) -> Result<(), Stop> {
        let is_done = |id| self.plan.completed_steps.contains(id);
        let remaining: Vec<_> = self.plan.steps.iter().filter(|it| !is_done(&it.step.id)).collect();
        let preload = Preload::default();
        ready::show(&self.ticket.receipt, preload.share(), preload.fetch(&remaining)).await?;
        browser::enter_full_screen().await;

        let mut stage = Stage::new();
        if !self.ticket.screen.is_some_and(|screen| stage.adopt_size(screen)) {
            if self.plan.presentation.measure_screen {
                screen_size::measure(&mut stage).await?;
            }
            self.wallet.keep(&Ticket { screen: Some(stage.screen()), ..self.ticket.clone() });
        }

        let waiting = ui::waiting(Text::Loading);
        let setup = NewRun {
            clock_ms: browser::now_ms(),
            screen: stage.screen(),
            camera: Some(camera.info().label),
            rig: None,
            client: window().navigator().user_agent().ok(),
        };
        let number = api::begin_run(self.ticket, &setup).await.map_err(Stop::Refused)?.number;
        run.set(Some(number));
        drop(waiting);

        stage.record_with(Recorder::new(number, self.outbox.clone()), setup.screen);
        let all_steps = async {
            for planned in remaining {
                steps::run(&stage, self.plan, planned, &preload).await?;
            }
            Ok(())
        };
        first(all_steps, stage.follow(camera)).await
    }
}

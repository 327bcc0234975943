//! Each kind of step, as the presenter plays it.

mod accompaniment;
mod chimes;
mod firefly;
mod flight;
mod picture;
mod playhead;
mod question;
mod responses;
mod site_faults;
mod site_frame;
mod targets;
mod trials;
mod video;
mod warmup;
mod website;

use std::collections::BTreeMap;

use tacit_gaze::geometry::{ScreenPx, ScreenRect};
use tacit_protocol::event::{EventKind, TargetPurpose};
use tacit_protocol::participation::{Plan, PlannedStep};
use tacit_protocol::site_message::Briefing;
use tacit_protocol::stimulus::Media;
use tacit_protocol::study::{Outcome, SiteSource, StepKind, Text};
use wasm_bindgen::JsCast;
use web_sys::PointerEvent;

use self::accompaniment::Accompaniment;
use self::warmup::Returns;
use crate::browser::{self, Events, first};
use crate::pause;
use crate::preload::Preload;
use crate::presenter::{Presenter, Stop};
use crate::storage::Credentials;
use crate::texts::{paragraphs, say};
use crate::ui::{self, Layer};

/// The time at which a step left the screen.
type Ended = Result<f64, Stop>;

/// One person's way through the steps. It outlives a change of the display.
pub struct Sequence<'a> {
    credentials: &'a Credentials,
    plan: &'a Plan,
    preload: &'a Preload,
    pub returns: Returns,
    /// Both by step.
    answers: BTreeMap<String, Vec<String>>,
    completed_rows: BTreeMap<&'a str, Vec<u32>>,
}

impl<'a> Sequence<'a> {
    pub fn new(credentials: &'a Credentials, plan: &'a Plan, preload: &'a Preload) -> Self {
        let has_calibrated = plan
            .steps
            .iter()
            .any(|it| plan.completed_steps.contains(&it.step.id) && calibrates(it));
        Self {
            credentials,
            plan,
            preload,
            returns: Returns::new(plan.presentation.warmup, has_calibrated),
            answers: plan.answers.clone(),
            completed_rows: BTreeMap::new(),
        }
    }

    pub async fn run(
        &mut self,
        presenter: &Presenter,
        planned: &'a PlannedStep,
    ) -> Result<(), Stop> {
        let step = &planned.step;
        if !step.is_reached(|id| self.answers.get(id).map(Vec::as_slice)) {
            return Ok(());
        }
        let has_gaze = step.kind.is_stimulus() || matches!(step.kind, StepKind::Validation { .. });
        if has_gaze && step.kind != StepKind::Warmup {
            self.returns.if_due(presenter).await?;
        }
        let sound = Accompaniment::load(planned, self.preload).await?;
        let start_ms = browser::now_ms();
        presenter.record(start_ms, EventKind::StepStarted { step: step.id.clone() });
        let playing = first(self.play(presenter, planned), responses::end_early(presenter, step));
        let playing = first(playing, sound.play(presenter));
        let end_ms = match step.kind {
            // A press on a target would carry the target into an implicit calibration.
            StepKind::Validation { .. } | StepKind::Calibration { .. } => playing.await,
            _ => first(playing, record_presses(presenter)).await,
        }?;
        presenter.record(end_ms, EventKind::StepEnded { step: step.id.clone() });
        if step.trials().is_none() {
            presenter.refresh().step_ended(end_ms - start_ms, planned.fitted);
        }
        if calibrates(planned) {
            self.returns.after_warmup();
        }
        match self.answers.get(&step.id) {
            Some(given) if step.screens_out(given) => Err(Stop::Chosen(Outcome::ScreenedOut)),
            _ => Ok(()),
        }
    }

    async fn play(&mut self, presenter: &Presenter, planned: &'a PlannedStep) -> Ended {
        let Self { plan, preload, .. } = *self;
        let media = || planned.media.as_ref().ok_or(Stop::Trouble(Text::MediaFailed.into()));
        let preloaded = || media().map(|media| Media { url: preload.copy(&media.url), ..*media });
        match &planned.step.kind {
            StepKind::Instructions { title, text } | StepKind::Debrief { title, text } => {
                read(presenter, title.clone(), text.clone(), Text::Continue).await
            }
            StepKind::Warmup => warmup::run(presenter, plan.presentation.warmup).await,
            StepKind::Video { muted, .. } => video::run(presenter, &preloaded()?, *muted).await,
            StepKind::Picture { duration_ms, .. } => {
                picture::run(presenter, &preloaded()?, f64::from(*duration_ms)).await
            }
            StepKind::Website { source, task, time_limit_ms, page_width } => {
                let (url, briefing) = match source {
                    SiteSource::Hosted { .. } => (&media()?.url, Briefing::default()),
                    SiteSource::Live { url } => {
                        (url, Briefing::for_live_site(&plan.site_terms, plan.preview))
                    }
                };
                read(presenter, say(Text::TaskTitle), task.clone(), Text::Start).await?;
                website::run(
                    presenter,
                    url,
                    task,
                    f64::from(*time_limit_ms),
                    *page_width,
                    &briefing,
                )
                .await
            }
            StepKind::Question(question) => {
                let values = question::ask(presenter, question.clone()).await?;
                self.answers.insert(planned.step.id.clone(), values.clone());
                presenter.record_now(EventKind::Answer { values });
                Ok(browser::now_ms())
            }
            StepKind::Validation { pattern } => {
                targets::run(presenter, *pattern, TargetPurpose::Validation).await
            }
            StepKind::Calibration { pattern } => {
                targets::run(presenter, *pattern, TargetPurpose::Calibration).await
            }
            StepKind::Trials(_) => trials::run(self, presenter, planned).await,
        }
    }
}

/// Whether it is a warm-up that the fit uses.
fn calibrates(planned: &PlannedStep) -> bool {
    planned.fitted && planned.step.kind == StepKind::Warmup
}

/// Shows a text until its button is pressed.
async fn read(presenter: &Presenter, title: String, text: String, label: Text) -> Ended {
    let mut page = Layer::Page.ask(move |reply| {
        let actions = vec![reply.button("primary", label, ()), pause::button()];
        ui::sheet(title, paragraphs(&text), actions)
    });
    presenter.play(&mut page).await?;
    Ok(browser::now_ms())
}

async fn record_presses<T>(presenter: &Presenter) -> T {
    let mut presses = Events::on(&Layer::Page.element(), &["pointerdown"]);
    loop {
        let press: PointerEvent = presses.next().await.unchecked_into();
        let point = ScreenPx::new(press.client_x().into(), press.client_y().into());
        presenter.record(press.time_stamp(), EventKind::Press { point });
    }
}

/// Where `object-fit: contain` draws a video or a picture.
fn letterboxed(media: &Media) -> ScreenRect {
    browser::viewport().fit(f64::from(media.width) / f64::from(media.height))
}

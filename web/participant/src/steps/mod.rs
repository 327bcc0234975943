//! Each kind of step, as the presenter plays it.

mod chimes;
mod firefly;
mod flight;
mod picture;
mod playhead;
mod question;
mod site_faults;
mod site_frame;
mod targets;
mod video;
mod warmup;
mod website;

use tacit_gaze::geometry::{ScreenPx, ScreenRect};
use tacit_protocol::event::{EventKind, TargetPurpose};
use tacit_protocol::participation::{Plan, PlannedStep};
use tacit_protocol::site_message::Briefing;
use tacit_protocol::stimulus::Media;
use tacit_protocol::study::{SiteSource, StepKind, Text};
use wasm_bindgen::JsCast;
use web_sys::PointerEvent;

pub use self::warmup::Returns;
use crate::browser::{self, Events, first};
use crate::pause;
use crate::preload::Preload;
use crate::presenter::{Presenter, Stop};
use crate::texts::{paragraphs, say};
use crate::ui::{self, Layer};

/// The time at which a step left the screen.
type Ended = Result<f64, Stop>;

pub async fn run(
    presenter: &Presenter,
    plan: &Plan,
    planned: &PlannedStep,
    preload: &Preload,
    returns: &mut Returns,
) -> Result<(), Stop> {
    let (step, kind) = (planned.step.id.clone(), &planned.step.kind);
    let has_gaze = kind.is_stimulus() || matches!(kind, StepKind::Validation { .. });
    if has_gaze && *kind != StepKind::Warmup {
        returns.if_due(presenter).await?;
    }
    let start_ms = browser::now_ms();
    presenter.record(start_ms, EventKind::StepStarted { step: step.clone() });
    let playing = play(presenter, plan, planned, preload);
    let end_ms = match planned.step.kind {
        // A press on a target would carry the target into an implicit calibration.
        StepKind::Validation { .. } | StepKind::Calibration { .. } => playing.await,
        _ => first(playing, record_presses(presenter)).await,
    }?;
    presenter.record(end_ms, EventKind::StepEnded { step });
    presenter.refresh().step_ended(end_ms - start_ms, planned.fitted);
    if calibrates(planned) {
        returns.after_warmup();
    }
    Ok(())
}

/// Whether it is a warm-up that the fit uses.
pub fn calibrates(planned: &PlannedStep) -> bool {
    planned.fitted && planned.step.kind == StepKind::Warmup
}

async fn play(
    presenter: &Presenter,
    plan: &Plan,
    planned: &PlannedStep,
    preload: &Preload,
) -> Ended {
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
            website::run(presenter, url, task, f64::from(*time_limit_ms), *page_width, &briefing)
                .await
        }
        StepKind::Question(question) => question::run(presenter, question.clone()).await,
        StepKind::Validation { pattern } => {
            targets::run(presenter, *pattern, TargetPurpose::Validation).await
        }
        StepKind::Calibration { pattern } => {
            targets::run(presenter, *pattern, TargetPurpose::Calibration).await
        }
    }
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
        presenter.record_now(EventKind::Press { point });
    }
}

/// Where `object-fit: contain` draws a video or a picture.
fn letterboxed(media: &Media) -> ScreenRect {
    browser::viewport().fit(f64::from(media.width) / f64::from(media.height))
}

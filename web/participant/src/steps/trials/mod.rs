//! A Trials step: blocks of trials, with breaks between and feedback on practice.

mod fixation;
mod screen;
mod trial;

use std::future::pending;

use leptos::prelude::*;
use tacit_protocol::participation::PlannedStep;
use tacit_protocol::stimulus::StimulusKind;
use tacit_protocol::study::Text;
use tacit_protocol::trials::PlannedTrial;
use web_sys::HtmlElement;

use self::fixation::Fixation;
use self::trial::Trial;
use super::{Ended, Sequence};
use crate::browser::{self, Sleep, first};
use crate::pause;
use crate::preload::{Preload, blocks};
use crate::presenter::{Presenter, Stop};
use crate::sound::Speaker;
use crate::texts::{paragraphs, say};
use crate::ui::{self, Layer};

const FEEDBACK_MS: u32 = 1_200;

/// What all of a step's trials are shown with.
struct Stage<'a> {
    planned: &'a PlannedStep,
    preload: &'a Preload,
    speaker: Option<Speaker>,
    fixation: &'a Fixation,
    element: HtmlElement,
}

pub(super) async fn run<'a>(
    sequence: &mut Sequence<'a>,
    presenter: &Presenter,
    planned: &'a PlannedStep,
) -> Ended {
    let (fixation, credentials) = (Fixation::default(), sequence.credentials);
    let waits_for_gaze =
        planned.trials.iter().flat_map(|trial| &trial.screens).any(|screen| screen.ends_on_gaze);
    let has_sound = planned
        .trials
        .iter()
        .flat_map(PlannedTrial::files)
        .any(|(_, kind)| kind == StimulusKind::Sound);
    let speaker = if has_sound { Some(Speaker::open().await?) } else { None };
    let element = browser::element("div", "trial");
    let stage = Stage { planned, preload: sequence.preload, speaker, fixation: &fixation, element };
    let calibrating = async {
        if waits_for_gaze { fixation.keep_calibrated(credentials).await } else { pending().await }
    };
    first(stage.show_blocks(sequence, presenter, planned), calibrating).await
}

impl Stage<'_> {
    async fn show_blocks<'a>(
        &self,
        sequence: &mut Sequence<'a>,
        presenter: &Presenter,
        planned: &'a PlannedStep,
    ) -> Ended {
        let Sequence { completed_rows, returns, .. } = sequence;
        let done = completed_rows
            .entry(&planned.step.id)
            .or_insert_with(|| planned.completed_rows.clone());
        for (index, block) in blocks(planned, done).into_iter().enumerate() {
            if index > 0 {
                self.take_break(presenter, &block, done.len()).await?;
                returns.if_due(presenter).await?;
            }
            self.preload.fetch_block(planned, &block).await?;
            let (_scene, start_ms) = (ui::scene("neutral", &self.element), browser::now_ms());
            for planned in block {
                let is_correct = presenter.play(&mut Trial::prepare(self, planned).await?).await?;
                done.push(planned.row);
                if let Some(is_correct) = is_correct {
                    self.give_feedback(if is_correct { Text::Correct } else { Text::Incorrect })
                        .await;
                }
            }
            presenter.refresh().step_ended(browser::now_ms() - start_ms, false);
        }
        // The last trial ends with the frame that is being drawn.
        Ok(browser::now_ms() + browser::FRAME_MS)
    }

    async fn take_break(
        &self,
        presenter: &Presenter,
        next: &[&PlannedTrial],
        done: usize,
    ) -> Result<(), Stop> {
        let (share, all) = (self.preload.share(), self.planned.trials.len().to_string());
        let text = say(Text::BreakBody).replace("{done}", &done.to_string()).replace("{all}", &all);
        let mut page = Layer::Page.ask(move |reply| {
            let actions = vec![
                reply.button_when(Signal::derive(move || share.get() >= 1.0), Text::Continue, ()),
                pause::button(),
            ];
            let body = vec![paragraphs(&text), ui::progress(Text::Loading, share)];
            ui::sheet(say(Text::BreakTitle), body.into_any(), actions)
        });
        let loading = async {
            self.preload.fetch_block(self.planned, next).await?;
            pending().await
        };
        first(loading, presenter.play(&mut page)).await
    }

    async fn give_feedback(&self, text: Text) {
        let feedback: HtmlElement = browser::element("p", "feedback");
        feedback.set_attribute("role", "status").ok();
        feedback.set_text_content(Some(&say(text)));
        self.element.append_child(&feedback).ok();
        Sleep::new(FEEDBACK_MS).await;
        feedback.remove();
    }
}

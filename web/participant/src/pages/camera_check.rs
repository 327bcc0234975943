//! Turns the camera on, and helps with position and light. No image or measurement is sent from here.

use std::collections::VecDeque;

use futures::FutureExt;
use leptos::prelude::*;
use tacit_gaze::sample::{EyeGrid, Gap, Reading};
use tacit_protocol::participation::CheckStage;
use tacit_protocol::study::Text;
use tacit_tracker::{Advice, CameraInfo};

use super::eyes;
use crate::browser::first;
use crate::camera::{Camera, Equipment};
use crate::texts::{paragraphs, say};
use crate::trouble::Trouble;
use crate::ui::{self, Layer, Reply};

/// The advice is the commonest of this many frames', so that it does not flicker.
const ADVICE_FRAMES: usize = 12;

#[derive(Clone)]
enum Choice {
    Accept,
    Switch(String),
    GiveUp,
}

/// Is told how far the check has come.
type Report<'a> = &'a dyn Fn(CheckStage);

/// Gives a camera in which a face was seen, or nothing if the participant gives up.
pub async fn run(equipment: &Equipment, report: Report<'_>) -> Option<Camera> {
    report(CheckStage::Waiting);
    loop {
        let attempt = async {
            let Some(camera) = open(equipment).await? else { return Ok(None) };
            let failure = camera.failure().map(Err);
            let choice = first(check(&camera, report).map(Ok), failure).await?;
            Ok::<_, Trouble>(Some((choice, camera)))
        };
        match attempt.await {
            Ok(Some((Choice::Accept, camera))) => return Some(camera),
            Ok(Some((Choice::Switch(id), _))) => equipment.choose(id),
            Ok(None | Some((Choice::GiveUp, _))) => return None,
            Err(trouble) => {
                report(match trouble.text {
                    Text::CameraRefused => CheckStage::CameraRefused,
                    Text::TrackerFailed => CheckStage::TrackerFailed,
                    _ => CheckStage::CameraFailed,
                });
                trouble.ask().await.then_some(())?;
            }
        }
    }
}

/// The browser's question may go unanswered for ever, so there is a way out meanwhile.
async fn open(equipment: &Equipment) -> Result<Option<Camera>, Trouble> {
    let loaded = equipment.loaded();
    let give_up = ui::ask(move |reply| {
        let body = view! {
            {paragraphs(&say(Text::CameraAllow))}
            {ui::progress(Text::LoadingTracker, loaded)}
        };
        let actions = vec![reply.button("quiet", Text::GiveUp, ())];
        ui::sheet(say(Text::CameraTitle), body.into_any(), actions)
    });
    first(give_up.map(|()| Ok(None)), equipment.open().map(|camera| camera.map(Some))).await
}

#[derive(Clone)]
struct Findings {
    advice: ArcRwSignal<Text>,
    grids: ArcRwSignal<Option<[EyeGrid; 2]>>,
}

async fn check(camera: &Camera, report: Report<'_>) -> Choice {
    let findings =
        Findings { advice: ArcRwSignal::new(Text::AdviceNoFace), grids: ArcRwSignal::new(None) };
    let (shown, mirror) = (findings.clone(), camera.mirror());
    let cameras = (tacit_tracker::Camera::list().await.unwrap_or_default(), camera.info());
    let mut page =
        Layer::Page.ask(move |reply| sheet(shown, ui::holding("mirror", &mirror), cameras, reply));
    first(page.answer(), watch(camera, &findings, report)).await
}

fn sheet(
    findings: Findings,
    mirror: AnyView,
    (cameras, in_use): (Vec<CameraInfo>, CameraInfo),
    reply: Reply<Choice>,
) -> AnyView {
    let advice: Signal<Text> = findings.advice.into();
    let grids: Signal<Option<[EyeGrid; 2]>> = findings.grids.into();
    let has_choice = cameras.len() > 1;
    let options = cameras.into_iter().map(|CameraInfo { id, label }| {
        let is_in_use = id == in_use.id;
        view! { <option value=id selected=is_in_use>{label}</option> }
    });
    let switch = move |event| reply.send(Choice::Switch(event_target_value(&event)));
    let look = move || if advice.get() == Text::AdviceGood { "notice good" } else { "notice warn" };
    let body = view! {
        {paragraphs(&say(Text::CameraBody))}
        <div class="camera">
            {mirror}
            <aside>
                <p class=look role="status">{move || say(advice.get())}</p>
                {eyes::pictures(Text::EyesOwn, grids)}
                <label class="field" hidden=!has_choice>
                    {say(Text::CameraLabel)}
                    <select on:change=switch>{options.collect_view()}</select>
                </label>
            </aside>
        </div>
    };
    // Advice is only advice: any face that can be tracked may go on.
    let has_seen_eyes = Memo::new(move |_| grids.read().is_some()).into();
    let actions = vec![
        reply.button_when(has_seen_eyes, Text::Continue, Choice::Accept),
        reply.button("quiet", Text::GiveUp, Choice::GiveUp),
    ];
    ui::sheet(say(Text::CameraTitle), body.into_any(), actions)
}

async fn watch<T>(camera: &Camera, findings: &Findings, report: Report<'_>) -> T {
    let (mut samples, mut recent) = (camera.samples(), VecDeque::new());
    let mut reported = None;
    loop {
        let sample = samples.next().await.sample;
        if sample.reading == Reading::Gap(Gap::OtherFace) {
            // Somebody may be setting the camera up for a child.
            camera.meet();
        }
        if let Some(features) = sample.webcam() {
            findings.grids.set(Some(features.eyes.each_ref().map(|eye| eye.grid)));
        }
        let has_seen_eyes = findings.grids.read_untracked().is_some();
        let stage = if has_seen_eyes { CheckStage::FaceSeen } else { CheckStage::NoFace };
        if reported.replace(stage) != Some(stage) {
            report(stage);
        }
        recent.extend(advice(camera.advice(), &sample.reading));
        recent.drain(..recent.len().saturating_sub(ADVICE_FRAMES));
        let count = |text: &&Text| recent.iter().filter(|other| other == text).count();
        let commonest = recent.iter().max_by_key(count);
        if let Some(&text) = commonest.filter(|&&text| text != findings.advice.get_untracked()) {
            findings.advice.set(text);
        }
    }
}

fn advice(framing: Advice, reading: &Reading) -> Option<Text> {
    Some(match (framing, reading) {
        (_, Reading::Gap(Gap::Blink | Gap::Dropped | Gap::OtherFace)) => return None,
        (_, Reading::Gap(Gap::FrozenCamera)) => Text::CameraFrozen,
        (Advice::MoreLight, _) | (_, Reading::Gap(Gap::TooDark)) => Text::AdviceLight,
        (Advice::MoveCloser, _) | (_, Reading::Gap(Gap::TooFar)) => Text::AdviceCloser,
        (Advice::NoFace, _) => Text::AdviceNoFace,
        (Advice::Backlit, _) => Text::AdviceBacklit,
        (Advice::MoveBack, _) => Text::AdviceFurther,
        (Advice::MoveLeft | Advice::MoveRight | Advice::MoveUp | Advice::MoveDown, _) => {
            Text::AdviceCentre
        }
        (Advice::Good, Reading::Gap(_)) => Text::AdviceEyes,
        (_, Reading::Webcam(seen)) if seen.covered_eyes().contains(&true) => Text::AdviceCovered,
        (Advice::Good, _) => Text::AdviceGood,
    })
}

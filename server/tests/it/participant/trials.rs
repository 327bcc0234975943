//! Trials, responses, sounds and branches, with the tracker on.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::study::{AnswerFormat, Branch, Outcome, Step, StepKind, StepSound, Text};
use tacit_protocol::trials::{NamedFile, ScreenKind, Sheet, Template, Trials};
use tacit_tests::browser::Options;
use tacit_tests::{Server, drawn};

use super::{Lab, page, question, unmeasured};
use crate::dashboard::Dashboard;
use crate::dashboard::trials::build_visual_world;
use crate::fixtures::{export, rows, tone};

const FRAME_MS: f64 = 1_000.0 / 60.0;
const SLOTS: &str = ".trial > .slots:not([hidden])";

#[derive(Deserialize)]
struct DisplayFrame {
    time_ms: f64,
    screen: Option<String>,
}

impl Lab {
    async fn click_at(&self, x: f64, y: f64) -> Result<()> {
        let (x, y) = (x * self.screen.width_px, y * self.screen.height_px);
        Ok(self.browser.action_chain().move_to(x as i64, y as i64).click().perform().await?)
    }

    /// Gives the time on the page's clock at which the system says that it was pressed.
    async fn key(&self, key: &str) -> Result<f64> {
        let (origin_ms, now_ms): (f64, f64) =
            self.browser.evaluate("[performance.timeOrigin, performance.now()]").await?;
        // The page hears of it late, as on a busy computer.
        tokio::time::sleep(std::time::Duration::from_millis(60)).await;
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({ "type": kind, "key": key, "timestamp": (origin_ms + now_ms) / 1_000.0 });
            self.browser.cdp().send_raw("Input.dispatchKeyEvent", event).await?;
        }
        Ok(now_ms)
    }

    /// Waits until a trial's slots have shown for so long.
    async fn slots_for(&self, ms: u64) -> Result<()> {
        self.browser.wait_for(SLOTS).await?;
        tokio::time::sleep(std::time::Duration::from_millis(ms)).await;
        Ok(())
    }
}

#[tokio::test]
async fn a_visual_world_study_is_built_from_a_table_and_a_zip_and_its_times_are_true() -> Result<()>
{
    let server = Server::start(&["--no-sample"])?;
    let (account, api) = server.administrator().await?;
    let builder = Dashboard::with(tacit_tests::browser::Browser::chromium().await?, &server)?;
    builder.sign_in(&account.email).await?;
    let study = build_visual_world(&builder, &api).await?;
    let mut lab = Lab { study, ..Lab::with(builder.browser, &server, &Options::default()).await? };
    // The warm-up is not what is tried here.
    let step =
        lab.study.design.steps.iter().find(|step| step.trials().is_some()).context("no trials")?;
    lab.begin(vec![Step::new("first", page("Listen")), step.clone()]).await?;
    let browser = &lab.browser;
    browser.wait_for_text("Listen").await?;
    browser.execute(include_str!("screens.js"), vec![]).await?;
    browser.choose(Text::Continue).await?;
    for (x, verdict) in [(0.25, Text::Correct), (0.75, Text::Incorrect), (0.25, Text::Correct)] {
        lab.slots_for(1_500).await?;
        lab.click_at(x, 0.25).await?;
        browser.read(verdict).await?;
    }
    browser.wait_for_text("You have done 3 of 48").await?;
    let (frames, sounds_ms, clicks_ms): (Vec<DisplayFrame>, Vec<f64>, Vec<f64>) =
        browser.evaluate("[displayFrames, sounds, clicks.slice(1)]").await?;
    browser.shoot("participant-break").await?;
    browser.choose(Text::Continue).await?;
    lab.slots_for(1_500).await?;
    browser.shoot("participant-trial").await?;
    lab.leave_full_screen().await?;
    browser.choose(Text::Stop).await?;
    browser.choose(Text::StopAndKeep).await?;
    browser.read(Text::LeftEarlyTitle).await?;

    let timeline = lab.stored().await?.timeline;
    assert_eq!(
        Vec::from_iter(timeline.trials.iter().map(|trial| trial.completed)),
        [true, true, true, false]
    );
    let changes = frames
        .windows(3)
        .filter(|three| three[1].screen.is_some() && three[0].screen != three[1].screen);
    let (changes, stored) =
        (Vec::from_iter(changes), timeline.trials[..3].iter().flat_map(|trial| &trial.screens));
    assert_eq!([changes.len(), clicks_ms.len(), sounds_ms.len()], [6, 3, 3]);
    for (three, screen) in changes.into_iter().zip(stored) {
        // A frame reaches the display one frame after it is drawn. A busy machine's frames are longer.
        let (late_ms, frame_ms) = (
            screen.start_ms - three[1].time_ms - FRAME_MS,
            FRAME_MS.max(three[1].time_ms - three[0].time_ms),
        );
        println!("onset {late_ms:.1} ms off, in a frame of {frame_ms:.1}");
        assert!(late_ms.abs() <= frame_ms, "{late_ms} ms in a frame of {frame_ms}");
    }
    for ((trial, click_ms), sound_ms) in timeline.trials.iter().zip(clicks_ms).zip(sounds_ms) {
        let screen = &trial.screens[1];
        let (response_ms, heard_ms) = screen
            .response
            .as_ref()
            .map(|it| it.time_ms)
            .zip(screen.sound_ms)
            .context("it is not stored")?;
        println!(
            "response {:.1} ms off; sound {:.1} ms from the context's clock, {:.1} from its plan",
            response_ms - click_ms,
            heard_ms - sound_ms,
            heard_ms - screen.start_ms - 1_000.0
        );
        assert!((response_ms - click_ms).abs() < 10.0, "{response_ms} for {click_ms}");
        // The context's own clock moves in steps, and a machine without speakers has coarse ones.
        assert!((heard_ms - sound_ms).abs() < 100.0, "{heard_ms} for {sound_ms}");
    }
    Ok(())
}

#[tokio::test]
async fn a_reload_resumes_at_the_broken_trial_and_only_listed_keys_are_kept() -> Result<()> {
    let mut lab = Lab::new().await?;
    let clip = lab
        .api
        .upload(&lab.study, "clip.mp4", drawn("clip.mp4", "testsrc2=s=160x160:r=25:d=1", &[])?)
        .await?;
    let mut trials = Trials {
        files: vec![NamedFile { name: clip.name, stimulus: clip.id }],
        ..Trials::new(Template::Choice)
    };
    let rows_of = ["one", "two", "three"].map(|word| vec![word.to_owned(), "clip.mp4".to_owned()]);
    trials.set_table(Sheet { columns: vec!["left".into(), "right".into()], rows: rows_of.into() });
    lab.begin(vec![Step::new("choices", StepKind::Trials(Box::new(trials)))]).await?;
    let browser = &lab.browser;
    lab.slots_for(200).await?;
    lab.key("x").await?;
    let pressed_ms = lab.key("J").await?;
    browser.wait_for(".cross:not([hidden])").await?;
    lab.slots_for(1_300).await?;
    let broken = browser.wait_for(SLOTS).await?.text().await?;
    lab.visit("").await?;
    browser.read(Text::ResumeTitle).await?;
    browser.choose(Text::Continue).await?;
    browser.pass_camera_check().await?;
    assert_eq!(browser.wait_for(SLOTS).await?.text().await?, broken);
    lab.slots_for(200).await?;
    lab.key("f").await?;
    browser.wait_for(".cross:not([hidden])").await?;
    lab.slots_for(200).await?;
    lab.key("f").await?;
    browser.read(Text::CompletedBody).await?;

    let trials = lab.stored().await?.timeline.trials;
    let responses =
        Vec::from_iter(trials.iter().map(|trial| trial.screens.last()?.response.as_ref()));
    assert_eq!(
        Vec::from_iter(responses.iter().map(|it| it.map(|it| &*it.value))),
        [Some("j"), None, Some("f"), Some("f")]
    );
    assert!(
        responses[0].is_some_and(|first| (first.time_ms - pressed_ms).abs() < 10.0),
        "{responses:?} for {pressed_ms}"
    );
    assert_eq!(trials[1].row, trials[2].row);
    Ok(())
}

#[tokio::test]
async fn a_cross_waits_for_the_eyes() -> Result<()> {
    let mut lab = Lab::new().await?;
    let mut trials = Trials::new(Template::Choice);
    trials.set_table(Sheet {
        columns: vec!["left".into(), "right".into()],
        rows: vec![vec!["a".into(), "b".into()]],
    });
    (trials.screens[0].duration_ms, trials.screens[0].ends_on_gaze) = ("600000".into(), true);
    trials.screens[0].kind = ScreenKind::AttentionGetter;
    let steps = vec![
        Step::new("warm-up", StepKind::Warmup),
        Step::new("pause", page("Next")),
        Step::new("trial", StepKind::Trials(Box::new(trials))),
    ];
    let mut design = unmeasured(steps);
    design.presentation.warmup.refresh = false;
    lab.publish(design).await?;
    lab.visit("").await?;
    let browser = &lab.browser;
    browser.begin_study().await?;
    browser.wait_for(".firefly").await?;
    browser.wait_for_text("Next").await?;
    browser.look_at(StimulusPoint::new(0.1, 0.9)).await?;
    let path = format!("/sessions/{}/calibration", lab.sessions().await?[0].id);
    tacit_tests::eventually("a calibration", async || {
        Ok((lab.api.get::<serde_json::Value>(&path).await?["state"] == "ready").then_some(()))
    })
    .await?;
    browser.choose(Text::Continue).await?;
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
    browser.wait_for(".attention-getter:not([hidden])").await?;
    browser.look_at(StimulusPoint::new(0.5, 0.5)).await?;
    lab.slots_for(0).await
}

#[tokio::test]
async fn a_step_plays_its_sound_ends_on_a_key_and_follows_an_answer() -> Result<()> {
    let mut lab = Lab::new().await?;
    let stimulus = lab.api.upload(&lab.study, "tone.wav", tone(0.2)?).await?.id;
    let choice =
        || AnswerFormat::Choice { options: vec!["Left".into(), "Right".into()], multiple: false };
    let only_if = |answer: &str| Some(Branch { step: "side".into(), answers: vec![answer.into()] });
    let sound = Some(StepSound { stimulus, at_ms: 300 });
    let steps = vec![
        Step { sound, keys: "space".into(), ..Step::new("picture", lab.picture(600_000).await?) },
        Step::new("side", question("Which side?", choice())),
        Step { only_if: only_if("right"), ..Step::new("right", page("On the right")) },
        Step {
            only_if: only_if("left"),
            passing_answers: vec!["Right".into()],
            ..Step::new("check", question("And now?", choice()))
        },
        Step::new("last", page("The end")),
    ];
    lab.begin(steps).await?;
    let browser = &lab.browser;
    browser.wait_for("img.stimulus:not([hidden])").await?;
    tokio::time::sleep(std::time::Duration::from_millis(1_500)).await;
    lab.key(" ").await?;
    for prompt in ["Which side?", "And now?"] {
        browser.wait_for_text(prompt).await?;
        browser.click("input[type=radio]").await?;
        browser.choose(Text::Continue).await?;
    }
    browser.read(Text::ScreenedOutBody).await?;

    let stored = lab.stored().await?;
    assert_eq!(stored.session.outcome, Some(Outcome::ScreenedOut));
    assert_eq!(
        Vec::from_iter(stored.timeline.steps.iter().map(|span| &*span.step)),
        ["picture", "side", "check"]
    );
    lab.api
        .put::<()>(
            &format!("/sessions/{}/exclusion", stored.session.id),
            &json!({ "excluded": false }),
        )
        .await?;
    let events = rows(&export(&lab.api, &lab.study, "format=csv").await?["events.csv"])?;
    let has =
        |event: &str| events.iter().any(|row| row["event"] == event && row["trial"] == "picture");
    assert!(
        has("sound") && has("response") && events.iter().any(|row| row["event"] == "click"),
        "{events:?}"
    );
    Ok(())
}

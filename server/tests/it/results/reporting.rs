//! An export says what was done, under the names that people saw, and can be recomputed.

use std::io::Read;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tacit_gaze::geometry::Screen;
use tacit_protocol::Paged;
use tacit_protocol::analysis::{Keyframe, ManualExclusion, Overview, Region, Shape, Surface};
use tacit_protocol::event::{Event, EventKind};
use tacit_protocol::study::{AnswerFormat, Question, SiteSource, Step, StepKind, StudyChange};
use tacit_tests::Take;

use super::{Lab, rows};
use crate::fixtures::{Row, export, open_study, picture};

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or(f64::NAN)
}

fn question(prompt: &str) -> Step {
    let question = Question { prompt: prompt.into(), format: AnswerFormat::Text, required: false };
    Step::new("question", StepKind::Question(question))
}

fn answer(take: &mut Take, text: &str) {
    let span = take.path.centred(500.0);
    take.step(
        "question",
        span.clone(),
        vec![Event::new(span.start, EventKind::Answer { values: vec![text.into()] })],
    );
}

#[tokio::test]
async fn answers_are_exported_for_everyone_and_the_paragraph_names_the_warm_up() -> Result<()> {
    let mut design = tacit_protocol::study::Design::default();
    design.steps.push(question("Why?"));
    let (api, study) = open_study(design).await?;
    let (mut calibrated, mut failed, mut running) =
        (Take::default_study(1).0, Take::new(2), Take::new(3));
    for (take, text) in [(&mut calibrated, "one"), (&mut failed, "two")] {
        answer(take, text);
        take.perform(&api, &api.join(&study, &[]).await?).await?;
    }
    answer(&mut running, "three");
    let (_, mut client) = crate::fixtures::participant(&api, &study, &[]).await?;
    client.post(&running.batches(1, &[])[0]).await?;
    api.settled(&study).await?;

    let files = export(&api, &study, "").await?;
    let answers = rows(&files["answers.csv"])?;
    let told: Vec<_> = answers
        .iter()
        .map(|row| ["answer", "included", "exclusion"].map(|name| &row[name]))
        .collect();
    assert_eq!(
        told,
        [["one", "TRUE", ""], ["two", "FALSE", "The calibration failed."], ["three", "FALSE", ""]]
    );
    let paragraph = String::from_utf8_lossy(&files["methods.txt"]);
    assert!(paragraph.contains("known path of a warm-up in which a moving target"), "{paragraph}");
    assert!(!paragraph.contains("without targets") && !paragraph.contains("mouse presses"));
    Ok(())
}

#[tokio::test]
async fn rules_and_decisions_by_hand_are_reported_as_they_were() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    let kept = lab.looker(1, "a", 1000.0).await?.session.id;
    let rules = json!({ "max_data_loss": 0.007, "max_expected_error_deg": 1 });
    lab.put(&format!("{}/exclusion-rules", lab.path), &rules).await?;
    assert_eq!(
        rows(&lab.export("").await?["quality.csv"])?[0]["exclusion"],
        "The data loss is over 0.7%."
    );

    let decision = ManualExclusion { excluded: false, note: "Only blinks".into() };
    lab.put(&format!("/sessions/{kept}/exclusion"), &decision).await?;
    let files = lab.export("").await?;
    let row = &rows(&files["quality.csv"])?[0];
    assert_eq!(
        ["included", "kept_by_hand", "decision_note", "broken_rules"].map(|name| &row[name]),
        ["TRUE", "TRUE", "Only blinks", "The data loss is over 0.7%."]
    );
    let paragraph = String::from_utf8_lossy(&files["methods.txt"]);
    for said in [
        "(a failed calibration; data loss over 0.7%)",
        "1 session that broke a rule",
        "could not apply to 1 session",
    ] {
        assert!(paragraph.contains(said), "{paragraph}");
    }
    Ok(())
}

#[tokio::test]
async fn results_carry_the_names_and_the_wording_that_each_person_saw() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    for (seed, colour, prompt, condition) in
        [(1, "red", "Was it red?", "=b"), (2, "blue", "Was it blue?", "a")]
    {
        let stimulus =
            lab.api.upload(&lab.study, &format!("{colour}.png"), picture(colour)?).await?.id;
        let mut design = lab.study.design.clone();
        design.steps[1] = Step {
            name: colour.into(),
            ..Step::new("trial", StepKind::Picture { stimulus, duration_ms: 2000 })
        };
        design.steps.push(question(prompt));
        design.conditions = vec![condition.into()];
        lab.api
            .change_study(&lab.study, StudyChange { design: Some(design), ..Default::default() })
            .await?;
        let look = |take: &mut Take| {
            take.watch("trial", |path| path.centred(2000.0));
            answer(take, "yes");
        };
        lab.sit(Take::new(seed), condition, look).await?;
    }
    let mut names: Vec<_> = lab
        .get::<Paged<Surface>>("surfaces")
        .await?
        .items
        .into_iter()
        .map(|each| each.name)
        .collect();
    names.sort();
    assert_eq!(names, ["blue", "red"]);
    assert_eq!(
        lab.get::<Overview>("overview").await?.conditions[1].condition.as_deref(),
        Some("=b")
    );
    let files = lab.export("").await?;
    let cells = |table: &str, columns: [&str; 3]| -> Result<Vec<_>> {
        Ok(rows(&files[table])?.iter().map(|row| columns.map(|name| row[name].clone())).collect())
    };
    assert_eq!(
        cells("stimuli.csv", ["trial_name", "stimulus_name", "revision"])?,
        [["red", "red.png", "2"], ["blue", "blue.png", "3"]]
    );
    assert_eq!(
        cells("answers.csv", ["trial_name", "question", "revision"])?,
        [["Question", "Was it red?", "2"], ["Question", "Was it blue?", "3"]]
    );
    Ok(())
}

#[tokio::test]
async fn dwell_in_a_moving_area_can_be_recomputed_from_the_export_alone() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    lab.sit(Take::new(1), "a", |take| _ = take.watch("trial", |path| path.uniform(12_000.0)))
        .await?;
    let keyframe = |time_ms, left| Keyframe {
        time_ms,
        shape: Some(Shape::Rectangle { left, top: 0.1, width: 0.4, height: 0.8 }),
    };
    lab.mark(Region::Shape { keyframes: vec![keyframe(2000.0, 0.0), keyframe(9000.0, 0.6)] })
        .await?;
    let files = lab.export("").await?;
    let [from, to]: [Row; 2] =
        rows(&files["area_shapes.csv"])?.try_into().ok().context("not two keyframes")?;
    let is_inside = |fixation: &&Row| {
        let middle_ms = number(fixation, "stimulus_time") + number(fixation, "duration") / 2.0;
        let [start_ms, end_ms] = [&from, &to].map(|key| number(key, "stimulus_time"));
        let share = ((middle_ms - start_ms) / (end_ms - start_ms)).clamp(0.0, 1.0);
        let now = |side| number(&from, side) * (1.0 - share) + number(&to, side) * share;
        (0.0..now("width")).contains(&(number(fixation, "stimulus_x") - now("left")))
            && (0.0..now("height")).contains(&(number(fixation, "stimulus_y") - now("top")))
    };
    let dwell_ms: f64 = rows(&files["fixations.csv"])?
        .iter()
        .filter(is_inside)
        .map(|row| number(row, "duration"))
        .sum();
    assert!(
        dwell_ms > 1000.0
            && (dwell_ms - number(&rows(&files["areas.csv"])?[0], "dwell")).abs() < 1.0
    );
    Ok(())
}

#[tokio::test]
async fn bids_counts_from_the_first_sample_and_parts_a_site_from_its_task_and_pauses() -> Result<()>
{
    let source = SiteSource::Live { url: "https://shop.example/".into() };
    let lab = Lab::new(StepKind::Website {
        source,
        task: "Look".into(),
        time_limit_ms: 9000,
        page_width: None,
    })
    .await?;
    let mut take = Take::on(Screen::estimated(1440.0, 900.0), 1);
    take.path.centred(7000.0);
    let (view, elements) = tacit_demo::shop::layout(take.path.screen.rect());
    let points = tacit_protocol::study::TargetPattern::Thirteen.points();
    take.targets("calibration", tacit_protocol::event::TargetPurpose::Calibration, &points);
    let span = take.path.centred(9000.0);
    let opened_ms = span.start + 2000.0;
    let events = [
        (0.0, EventKind::Page { url: "https://shop.example/".into() }),
        (0.0, EventKind::Layout { elements }),
        (0.0, EventKind::View(view)),
        (3000.0, EventKind::Paused),
        (4500.0, EventKind::View(view)),
    ];
    take.step("trial", span, events.map(|(ms, kind)| Event::new(opened_ms + ms, kind)).to_vec());
    let mut samples = take.record().samples;
    samples.retain(|sample| sample.time_ms > 6000.0);
    let joined = lab.api.post(&format!("{}/sessions", lab.path), &json!({})).await?;
    take.send(&lab.api, &joined, &samples).await?;
    lab.api.settled(&lab.study).await?;

    let files = lab.export("format=bids").await?;
    let file =
        |ending: &str| &files[&format!("sub-p0001/beh/sub-p0001_task-viewing_run-1_{ending}")][..];
    let mut physio = String::new();
    flate2::read::GzDecoder::new(file("recording-eye1_physio.tsv.gz"))
        .read_to_string(&mut physio)?;
    let first_ms: f64 = physio.split('\t').next().context("no row")?.parse()?;
    assert!(first_ms > 5900.0);
    assert_eq!(
        serde_json::from_slice::<Value>(file("recording-eye1_physio.json"))?["StartTime"],
        0
    );
    let events = rows(String::from_utf8_lossy(file("events.tsv")).replace('\t', ",").as_bytes())?;
    let of_site = events.iter().filter(|row| row["trial"] == "trial");
    let timed = |row: &Row| {
        [number(row, "onset") * 1000.0 + first_ms - opened_ms, number(row, "duration") * 1000.0]
            .map(f64::round)
    };
    assert_eq!(
        Vec::from_iter(of_site.map(|row| (row["trial_type"].as_str(), timed(row)))),
        [
            ("task", [-2000.0, 2000.0]),
            ("trial", [0.0, 3000.0]),
            ("pause", [3000.0, 1500.0]),
            ("trial", [4500.0, 2500.0])
        ]
    );
    let screen = &serde_json::from_slice::<Value>(file("events.json"))?["StimulusPresentation"];
    assert_eq!([&screen["ScreenSizeEstimated"], &screen["ScreenDistanceEstimated"]], [true, true]);
    Ok(())
}

//! Each of these backups holds a frozen analysis of three simulated sessions whose eye features
//! have been deleted: a whole one, one that quit during the picture, and one that failed.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use tacit_protocol::analysis::{Analysis, AnalysisStatus, Area, Areas, SessionQuality};
use tacit_protocol::event::{Event, EventKind};
use tacit_protocol::study::{AnswerFormat, Design, Question, Step, StepKind, Study};
use tacit_tests::{Api, Server, Take};

use crate::fixtures::{Row, delete_features, export, left_part, picture, reanalyse, rows};

type Tables = BTreeMap<String, Vec<BTreeMap<String, String>>>;

#[tokio::test]
async fn every_stored_analysis_exports_what_it_did_until_a_better_one_is_asked_for() -> Result<()> {
    super::open_each("results", make, open).await
}

/// The included sessions' rows; of the long tables, every tenth.
async fn tables(api: &Api, study: &Study, query: &str) -> Result<Tables> {
    let (files, mut tables) = (export(api, study, query).await?, Tables::new());
    for (table, step) in
        [("quality", 1), ("answers", 1), ("areas", 1), ("fixations", 10), ("gaze", 50)]
    {
        let is_wanted =
            |row: &Row| table != "answers" || row.get("included").is_none_or(|is| is == "TRUE");
        let rows = rows(&files[&format!("{table}.csv")])?.into_iter().filter(is_wanted);
        tables.insert(table.to_owned(), rows.step_by(step).map(BTreeMap::from_iter).collect());
    }
    Ok(tables)
}

/// Columns may have been added.
fn assert_same(now: &Tables, then: &Tables) {
    for (table, rows) in then {
        assert!(!rows.is_empty() && now[table].len() == rows.len(), "{table}");
        for (now, then) in now[table].iter().zip(rows) {
            then.iter()
                .for_each(|(column, cell)| assert_eq!(&now[column], cell, "{table}: {column}"));
        }
    }
}

async fn open(backup: &Path) -> Result<()> {
    let (server, study) = super::restore(backup).await?;
    let (api, path) = (server.api(), format!("/studies/{}", study.summary.id));
    let then: Tables = serde_json::from_slice(&fs::read(backup.with_extension("json"))?)?;
    let frozen =
        format!("analysis={}", api.list::<Analysis>(&format!("{path}/analyses")).await?[0].id);
    for query in ["", &frozen] {
        assert_same(&tables(&api, &study, query).await?, &then);
    }
    let status = async || api.get::<AnalysisStatus>(&format!("{path}/reanalysis")).await;
    let is_first_version = !then["quality"][0].contains_key("analysis_version");
    assert_eq!(status().await?.earlier_version, if is_first_version { 3 } else { 0 });

    reanalyse(&api, &study).await?;
    assert_eq!(status().await?, AnalysisStatus { sessions: 3, ..AnalysisStatus::default() });
    let now = tables(&api, &study, "").await?;
    assert!(now["quality"].iter().all(|row| row["lag_ms"] == "50.0"));
    assert_eq!(
        Vec::from_iter(now["areas"].iter().map(|row| &row["trial_exclusion"])),
        ["", "cut_short"]
    );
    assert_same(&tables(&api, &study, &frozen).await?, &then);

    // The second drew on the first, and falls back on its own fit, under the frozen settings.
    let sessions: Vec<SessionQuality> = api.list(&format!("{path}/quality")).await?;
    api.delete(&format!("/subjects/{}", sessions[0].subject_id)).await?;
    api.settled(&study).await?;
    let amended = tables(&api, &study, &frozen).await?;
    assert_ne!(amended["quality"][0]["calibration"], then["quality"][1]["calibration"]);
    assert_eq!(amended["areas"][0]["status"], then["areas"][1]["status"]);
    assert_eq!(server.sql("select count(*) from calibrations where outdated")?, "0");
    Ok(())
}

async fn make(backup: &Path) -> Result<()> {
    let server = Server::start(&["--no-sample"])?;
    let api = server.api();
    let study = api.create_study("Stored").await?;
    let stimulus = api.upload(&study, "grey.png", picture("gray")?).await?.id;
    let question = Question { prompt: "Why?".into(), format: AnswerFormat::Text, required: false };
    let steps = vec![
        Step::new("question", StepKind::Question(question)),
        Step::new("warm-up", StepKind::Warmup),
        Step::new("picture", StepKind::Picture { stimulus, duration_ms: 9_000 }),
    ];
    let study = api.open_study(&study, Design { steps, ..Design::default() }).await?;
    let (path, mut sessions) = (format!("/studies/{}", study.summary.id), Vec::new());
    for (seed, seen_ms) in [(1, Some(9_000.0)), (2, Some(4_000.0)), (3, None)] {
        let mut take = Take::new(seed);
        let span = take.path.centred(500.0);
        take.step(
            "question",
            span,
            vec![Event::new(0.0, EventKind::Answer { values: vec![format!("Because {seed}")] })],
        );
        if let Some(seen_ms) = seen_ms {
            take.watch("warm-up", |path| path.warmup(0.9));
            take.watch("picture", |path| path.centred(seen_ms));
            take.events.pop_if(|_| seen_ms < 9_000.0);
        }
        let (joined, samples) = (api.join(&study, &[]).await?, take.record().samples);
        take.send(&api, &joined, &Vec::from_iter(samples.into_iter().step_by(3))).await?;
        api.settled(&study).await?;
        sessions.push(joined.plan.session_id);
    }
    for session in sessions {
        delete_features(&server, &study, session).await?;
    }
    let surfaces: Vec<Value> = api.list(&format!("{path}/surfaces")).await?;
    let areas =
        Areas { areas: vec![Area { name: "Left".into(), region: left_part(0.6) }], revision: None };
    api.put::<Value>(
        &format!("{path}/surfaces/{}/areas", surfaces[1]["id"].as_str().unwrap_or_default()),
        &areas,
    )
    .await?;
    api.post::<Value>(&format!("{path}/analyses"), &json!({ "name": "Frozen" })).await?;
    fs::write(
        backup.with_extension("json"),
        serde_json::to_vec(&tables(&api, &study, "").await?)?,
    )?;
    super::back_up(&server, backup)
}

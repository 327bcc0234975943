//! What several areas' tests begin with.

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Read};

use anyhow::Result;
use tacit_gaze::Sample;
use tacit_gaze::sample::{Gap, Reading};
use tacit_protocol::analysis::{Keyframe, Region, Shape};
use tacit_protocol::batch::Batch;
use tacit_protocol::participation::Joined;
use tacit_protocol::study::{Design, Study, StudyChange, StudySettings};
use tacit_sim::LAPTOP;
use tacit_tests::{Api, Client, Server, drawn};
use uuid::Uuid;

/// An open study on the shared server, and the operator's client.
pub async fn open_study(design: Design) -> Result<(Api, Study)> {
    let api = Server::shared()?.api();
    let study = api.open_study(&api.create_study("Test").await?, design).await?;
    Ok((api, study))
}

pub async fn adjust(
    api: &Api,
    study: &Study,
    adjust: impl FnOnce(&mut StudySettings),
) -> Result<Study> {
    let mut settings = study.settings.clone();
    adjust(&mut settings);
    api.change_study(study, StudyChange { settings: Some(settings), ..StudyChange::default() })
        .await
}

/// A participant who has joined and started a run.
pub async fn participant(
    api: &Api,
    study: &Study,
    link: &[(&str, &str)],
) -> Result<(Joined, Client)> {
    let joined = api.join(study, link).await?;
    let mut client = Client::new(api, &joined);
    client.start_run(LAPTOP, None).await?;
    Ok((joined, client))
}

/// Ten frames of the first run in which nobody was there.
pub fn empty_second(number: u32) -> Batch {
    let sample = |frame| Sample {
        time_ms: f64::from(number * 10 + frame) * 100.0,
        reading: Reading::Gap(Gap::NoFace),
    };
    Batch::new(1, number, (0..10).map(sample).collect(), Vec::new())
}

pub fn picture(colour: &str) -> Result<Vec<u8>> {
    drawn("picture.png", &format!("color={colour}:s=160x100"), &["-frames:v", "1"])
}

pub fn tone(seconds: f64) -> Result<Vec<u8>> {
    drawn("tone.wav", &format!("sine=440:d={seconds}"), &[])
}

pub fn left_part(width: f64) -> Region {
    let shape = Some(Shape::Rectangle { left: -0.2, top: -0.2, width: width + 0.2, height: 1.4 });
    Region::Shape { keyframes: vec![Keyframe { time_ms: 0.0, shape }] }
}

/// By name.
pub type Files = BTreeMap<String, Vec<u8>>;
pub type Row = HashMap<String, String>;

pub async fn export(api: &Api, study: &Study, query: &str) -> Result<Files> {
    let path = format!("/studies/{}/export?{query}", study.summary.id);
    let response = api.request(reqwest::Method::GET, &path).send().await?;
    let mut archive =
        zip::ZipArchive::new(Cursor::new(response.error_for_status()?.bytes().await?))?;
    let count = archive.len();
    let file = |index| {
        let (mut file, mut bytes) = (archive.by_index(index)?, Vec::new());
        file.read_to_end(&mut bytes)?;
        Ok((file.name()?.to_string(), bytes))
    };
    (0..count).map(file).collect()
}

pub fn rows(file: &[u8]) -> Result<Vec<Row>> {
    Ok(csv::Reader::from_reader(file).deserialize().collect::<Result<_, _>>()?)
}

/// Does at once what the study's retention rule would do in time.
pub async fn delete_features(server: &Server, study: &Study, session: Uuid) -> Result<()> {
    let task = format!(r#"{{"kind": "delete_features", "session": "{session}"}}"#);
    let study_id = study.summary.id;
    server.sql(&format!(
        "insert into jobs (task, priority, study_id) values ('{task}', 2, '{study_id}')"
    ))?;
    server.api().settled(study).await
}

/// Analyses a study again with its present settings, and waits for that.
pub async fn reanalyse(api: &Api, study: &Study) -> Result<()> {
    api.post::<()>(&format!("/studies/{}/reanalysis", study.summary.id), &()).await?;
    api.settled(study).await
}

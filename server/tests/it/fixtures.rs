//! What several areas' tests begin with.

use anyhow::Result;
use tacit_gaze::Sample;
use tacit_gaze::sample::{Gap, Reading};
use tacit_protocol::batch::Batch;
use tacit_protocol::participation::Joined;
use tacit_protocol::study::{Design, Study, StudyChange, StudySettings};
use tacit_sim::LAPTOP;
use tacit_tests::{Api, Client, Server, drawn};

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

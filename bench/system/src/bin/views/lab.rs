//! A server with the demo study, which can be grown.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt};
use tacit_demo::{PARTICIPANTS, Participant};
use tacit_gaze::Method;
use tacit_gaze::geometry::Screen;
use tacit_protocol::analysis::{SessionQuality, Surface};
use tacit_protocol::batch::Batch;
use tacit_protocol::operations::Job;
use tacit_protocol::participation::Joined;
use tacit_protocol::session::{NewSession, Session};
use tacit_protocol::study::{Study, StudyChange, StudySettings, StudyState, StudySummary};
use tacit_tests::process::output;
use tacit_tests::{Api, Client, Server, Stream};

/// A person's screen and encoded batches.
type Sent = Arc<(Screen, Vec<Vec<u8>>)>;

pub struct Lab {
    pub server: Server,
    pub api: Api,
    /// `/studies/ID`.
    pub study: String,
    /// The demo's people come again and again, since simulating them takes longer than the rest.
    people: Mutex<HashMap<(u64, Option<String>), Sent>>,
}

impl Lab {
    /// Two that are alike.
    pub async fn pair() -> Result<[Self; 2]> {
        let server = Server::start(&["--no-sample"])?;
        output(&mut server.command(&["demo"])?)?;
        let first = Self::on(server).await?;
        let study: Study = first.api.get(&first.study).await?;
        // The views do not depend on the method, and this one fits quickly.
        let settings = Some(StudySettings { method: Method::CentrePrior, ..Default::default() });
        let change = StudyChange { settings, state: Some(StudyState::Open), ..Default::default() };
        first.api.change_study(&study, change).await?;
        let recalibrate = tacit_protocol::calibration::Recalibrate::default();
        first.api.post::<()>(&format!("{}/calibrations", first.study), &recalibrate).await?;
        first.settle().await?;

        let (server, folder) = (Server::start(&["--no-sample"])?, tempfile::tempdir()?);
        let archive = folder.path().join("demo.tar");
        output(first.server.command(&["backup", "--study", "demo", "--out"])?.arg(&archive))?;
        output(server.command(&["restore"])?.arg(&archive))?;
        Ok([first, Self::on(server).await?])
    }

    async fn on(server: Server) -> Result<Self> {
        let api = server.api();
        let study =
            format!("/studies/{}", api.list::<StudySummary>("/studies?name=demo").await?[0].id);
        Ok(Self { server, api, study, people: Mutex::default() })
    }

    /// Waits until they are calibrated, and gives their subjects' paths.
    pub async fn recruit(&self, numbers: Range<u64>) -> Result<Vec<String>> {
        let each = futures::stream::iter(numbers).map(|number| self.take_part(number));
        let subjects = each.buffer_unordered(8).try_collect().await?;
        self.settle().await.map(|()| subjects)
    }

    async fn take_part(&self, number: u64) -> Result<String> {
        let new = NewSession { simulated: true, ..NewSession::default() };
        let joined: Joined = self.api.post(&format!("{}/sessions", self.study), &new).await?;
        let mut client = Client::new(&self.api, &joined);
        let (screen, batches) = &*self.person(number, &self.api.get(&client.path).await?);
        client.start_run(*screen, None).await?;
        let mut stream = Stream::open(&self.api.url, &joined.token).await?;
        for batch in batches {
            stream.send(batch.clone()).await?;
        }
        for _ in batches {
            stream.reply().await?;
        }
        client.sent = batches.len() as u32;
        client.finish().await?;
        Ok(format!("/subjects/{}", joined.plan.subject_id))
    }

    fn person(&self, number: u64, Session { condition, steps, .. }: &Session) -> Sent {
        let (number, mut people) =
            (number % PARTICIPANTS, self.people.lock().unwrap_or_else(PoisonError::into_inner));
        let sent = people.entry((number, condition.clone())).or_insert_with(|| {
            let mut person = Participant::new(number, condition.as_deref(), steps);
            let batches = person.batches(1).iter().map(Batch::encode).collect();
            Arc::new((person.script.path.screen, batches))
        });
        sent.clone()
    }

    /// Unlike [`Api::settled`], it waits for as long as a large study needs.
    pub async fn settle(&self) -> Result<()> {
        let jobs = format!("{}/jobs?limit=1", self.study);
        while let Some(job) = self.api.list::<Job>(&jobs).await?.first() {
            ensure!(job.error.is_none(), "a job failed: {job:?}");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    }

    /// What stands for each name in braces in a route.
    pub async fn places(&self) -> Result<Vec<(String, String)>> {
        let study = &self.study;
        let rows = format!("{study}/quality?excluded=false&limit=1");
        let row = self.api.list::<SessionQuality>(&rows).await?.pop().context("no session")?;
        let calibration = row.calibration_id.context("no calibration")?;
        let mut places = vec![
            ("study".to_owned(), study.clone()),
            ("session".to_owned(), format!("/sessions/{}", row.session_id)),
            ("session_id".to_owned(), row.session_id.to_string()),
            ("subject".to_owned(), format!("/subjects/{}", row.subject_id)),
            ("calibration".to_owned(), format!("/calibrations/{calibration}")),
        ];
        for surface in self.api.list::<Surface>(&format!("{study}/surfaces")).await? {
            places.push((surface.step, format!("{study}/surfaces/{}", surface.id)));
        }
        Ok(places)
    }
}

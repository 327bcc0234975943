//! All that is stored of one session, on one clock.

use std::collections::HashMap;

use anyhow::Context;
use futures::TryStreamExt;
use sqlx::PgPool;

use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::sample::Gap;
use tacit_gaze::{Gaze, Sample, Viewing};
use tacit_pipeline::TimelineBuilder;
use tacit_protocol::batch::Batch;
use tacit_protocol::calibration::CalibrationDocument;
use tacit_protocol::event::Event;
use tacit_protocol::session::Run;
use tacit_protocol::timeline::Timeline;
use uuid::Uuid;

use crate::Result;
use crate::background::blocking;
use crate::db::{packed, sql};

pub struct Record {
    pub runs: Vec<Run>,
    /// In order of time. There are none once the study's retention rule has deleted them.
    pub samples: Vec<Sample>,
    pub timeline: Timeline,
    /// By calibration, the gaze that was kept when the samples were deleted.
    kept: HashMap<Uuid, Vec<u8>>,
}

/// A sample's time with its point or, if it has none, its gap.
type Kept = (f64, Option<ScreenPx>, Option<Gap>);

impl Record {
    pub async fn load(db: &PgPool, session: Uuid) -> Result<Self> {
        let mut tx = db.begin_with("begin isolation level repeatable read read only").await?;
        let runs = sql("select * from run_documents where session_id = $1 order by number");
        let runs = runs.bind(session).all(&mut *tx).await?;
        let bodies = sqlx::query_as(
            "select body, end_ms from batches where session_id = $1 order by run, number",
        );
        let bodies = bodies.bind(session).fetch_all(&mut *tx).await?;
        let kept = sqlx::query_as(
            "select id, kept_gaze from calibrations where session_id = $1 and kept_gaze is not null",
        );
        let kept = kept.bind(session).fetch(&mut *tx).try_collect().await?;
        tx.commit().await?;
        blocking(move || Self::decode(runs, bodies, kept)).await?
    }

    fn decode(
        runs: Vec<Run>,
        bodies: Vec<(Vec<u8>, Option<f64>)>,
        kept: HashMap<Uuid, Vec<u8>>,
    ) -> Result<Self> {
        let mut samples = Vec::new();
        let mut heard: Vec<(Vec<Event>, f64)> = vec![(Vec::new(), f64::MIN); runs.len()];
        for (body, last_ms) in bodies {
            let batch = Batch::decode(&body).context("a stored batch is damaged")?;
            let index = batch.run.saturating_sub(1) as usize;
            let (run, (events, end_ms)) =
                runs.get(index).zip(heard.get_mut(index)).context("a stored batch has no run")?;
            if let Some(last_ms) = last_ms {
                *end_ms = end_ms.max(last_ms + run.offset_ms);
            }
            let shifted = |event: Event| Event::new(event.time_ms + run.offset_ms, event.kind);
            events.extend(batch.events.into_iter().map(shifted));
            let shifted =
                |sample: Sample| Sample { time_ms: sample.time_ms + run.offset_ms, ..sample };
            samples.extend(batch.samples.into_iter().map(shifted));
        }
        samples.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));

        let screen = runs.first().map_or(super::unknown_screen(), |run| run.setup.screen);
        let mut timeline = TimelineBuilder::new(screen);
        for (run, (events, end_ms)) in runs.iter().zip(heard) {
            timeline.add_run(run.setup.screen, events, end_ms);
        }
        Ok(Self { runs, samples, timeline: timeline.finish(), kept })
    }

    /// The samples, screen and rig as a viewing in which nothing is shown yet.
    pub fn into_viewing(self) -> (Viewing, Timeline) {
        let rig = self.runs.into_iter().find_map(|run| run.setup.rig);
        (Viewing { rig, ..Viewing::new(self.timeline.screen, self.samples) }, self.timeline)
    }

    /// Each camera frame's gaze, at the time on the session's clock when the eye was there.
    pub fn gaze(&self, calibration: Option<&CalibrationDocument>) -> Result<Vec<(f64, Gaze)>> {
        let Some(CalibrationDocument { id, calibration, .. }) = calibration else {
            let raw = |sample: &Sample| match sample.reading {
                tacit_gaze::sample::Reading::Gap(gap) => (sample.time_ms, Gaze::Gap(gap)),
                _ => (sample.time_ms, Gaze::Uncalibrated),
            };
            return Ok(self.samples.iter().map(raw).collect());
        };
        let Some(kept) = self.kept.get(id) else {
            let gaze =
                |sample: &Sample| (sample.time_ms - calibration.lag_ms, calibration.gaze(sample));
            return Ok(self.samples.iter().map(gaze).collect());
        };
        let gaze = |(time_ms, point, gap): Kept| match point {
            Some(point) if calibration.screen.rect().contains(point) => {
                (time_ms, Gaze::OnScreen(point))
            }
            Some(point) => (time_ms, Gaze::OffScreen(point)),
            None => (time_ms, gap.map_or(Gaze::Uncalibrated, Gaze::Gap)),
        };
        Ok(packed::unpack(kept)?.into_iter().map(gaze).collect())
    }

    /// A calibration's gaze, in the form in which it outlives the samples.
    pub fn gaze_to_keep(&self, calibration: &CalibrationDocument) -> Result<Vec<u8>> {
        let kept = |(time_ms, gaze): (f64, Gaze)| -> Kept {
            (time_ms, gaze.point(), if let Gaze::Gap(gap) = gaze { Some(gap) } else { None })
        };
        packed::pack(&self.gaze(Some(calibration))?.into_iter().map(kept).collect::<Vec<_>>())
    }
}

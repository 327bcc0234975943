//! The job that fits one session.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use sha2::{Digest, Sha256};
use sqlx::types::Json;
use tacit_gaze::calibration::Reason;
use tacit_gaze::methods::{Fit, Settings};
use tacit_gaze::viewing::StimulusFixation;
use tacit_gaze::{Calibration, Method};
use tacit_pipeline::{Summary, summarise};
use tacit_protocol::session::{Session, SessionState};
use tacit_protocol::timeline::Timeline;
use uuid::Uuid;

use super::cohort::{self, Cohort};
use super::viewing::{Assembled, Assembly};
use super::{erased, survives_json};
use crate::analysis::Prepared;
use crate::background::in_background;
use crate::db::{sql, word};
use crate::jobs::{Done, Priority, Task};
use crate::sessions::{self, Record};
use crate::studies::{self, StoredStudy};
use crate::{App, Result, stimuli};

/// All that one session's fits have in common.
pub(super) struct Inputs {
    session: Session,
    pub assembled: Assembled,
    pub timeline: Timeline,
    /// Absent unless the fit is to enter the results.
    results: Option<Prepared>,
    cohort: Cohort,
    pub settings: Settings,
    camera: Option<String>,
    hash: Vec<u8>,
    /// Whether the fit is to be stored as version 0, which nobody is shown.
    is_reserve: bool,
}

/// Fits by `method`, or else by the study's methods. Unless `forced`, inputs that have been fitted
/// before give no new version.
pub async fn calibrate(
    app: &App,
    session: Uuid,
    method: Option<Method>,
    forced: bool,
) -> Result<Done> {
    let Some(session) = sessions::load(&app.db, session).await? else { return Ok(Done::Yes) };
    let outdated = erased::outdated_methods(&app.db, session.id).await?;
    let done = match session.features_deleted {
        true => Done::Yes,
        false => fit_session(app, session.clone(), method, &outdated, forced).await?,
    };
    if !outdated.is_empty() {
        erased::delete_replaced(&app.db, &session).await?;
    }
    Ok(done)
}

/// Fits without the cohort, while the features are still there, in case one of it is erased later.
pub async fn fit_reserves(app: &App, session: &Session) -> Result<Done> {
    let methods = erased::dependent_methods(&app.db, session.id).await?;
    if methods.is_empty() {
        return Ok(Done::Yes);
    }
    let study = StoredStudy::load(&app.db, session.study_id).await?;
    let Some(mut inputs) = gather(app, session.clone(), &study).await? else {
        return Ok(Done::NotYet);
    };
    inputs.cohort.subjects.clear();
    inputs.assembled.viewing.stimuli.iter_mut().for_each(|stimulus| stimulus.cohort.clear());
    let earlier = sql("delete from calibrations where session_id = $1 and version = 0");
    earlier.bind(session.id).run(&app.db).await?;
    let inputs = Arc::new(Inputs { is_reserve: true, ..inputs });
    for method in methods {
        fit_and_store(app, &inputs, method).await?;
    }
    Ok(Done::Yes)
}

async fn fit_and_store(app: &App, inputs: &Arc<Inputs>, method: Method) -> Result<()> {
    let own = inputs.clone();
    store(app, inputs, in_background(move || own.outcome(method)).await?).await
}

async fn fit_session(
    app: &App,
    session: Session,
    method: Option<Method>,
    outdated: &[Method],
    forced: bool,
) -> Result<Done> {
    let study = StoredStudy::load(&app.db, session.study_id).await?;
    let Some(inputs) = gather(app, session, &study).await? else { return Ok(Done::NotYet) };
    let mut methods = match method {
        Some(method) => vec![method],
        None if inputs.assembled.viewing.finished => study.settings.methods(),
        None => vec![study.settings.method],
    };
    methods.extend(Vec::from_iter(outdated.iter().filter(|method| !methods.contains(method))));
    let inputs = Arc::new(inputs);
    for method in methods {
        let last = sql(
            "select inputs from calibrations where session_id = $1 and method = $2 order by version desc limit 1",
        );
        let last: Vec<Vec<u8>> =
            last.bind(inputs.session.id).bind(method.name()).values(&app.db).await?;
        if forced || !last.contains(&inputs.hash) {
            fit_and_store(app, &inputs, method).await?;
        }
    }
    Ok(Done::Yes)
}

pub(super) async fn gather(
    app: &App,
    session: Session,
    study: &StoredStudy,
) -> Result<Option<Inputs>> {
    let design = studies::design(&app.db, study.id, session.revision).await?;
    let uploads = stimuli::of_study(&app.db, study.id).await?;
    let assembly = Assembly { app, design: &design, settings: &study.settings, uploads: &uploads };
    if assembly.is_waiting(&session.steps) {
        return Ok(None);
    }
    let record = Record::load(&app.db, session.id).await?;
    let camera = record.runs.iter().rev().find_map(|run| run.setup.camera.clone());
    let (mut assembled, timeline) = assembly.assemble(record).await?;
    let cohort =
        Cohort::load(&app.db, &session, assembled.contents.iter().flatten().collect()).await?;
    let viewing = &mut assembled.viewing;
    viewing.finished = session.state != SessionState::Running;
    for (stimulus, content) in viewing.stimuli.iter_mut().zip(&assembled.contents) {
        let looks = content.as_ref().and_then(|content| cohort.looks.get(content));
        stimulus.cohort = looks.cloned().unwrap_or_default();
    }

    // Samples and events are only ever added, so their counts stand for them.
    let settings = study.settings.method_settings.clone();
    let counts = [
        viewing.samples.len(),
        viewing.presentations.len(),
        viewing.presses.len(),
        viewing.calibration_targets.len(),
    ];
    let looks: Vec<_> =
        viewing.stimuli.iter().map(|each| (&each.reference, &each.cohort)).collect();
    let described = (
        env!("CARGO_PKG_VERSION"),
        viewing.finished,
        counts,
        &assembled.contents,
        looks,
        &settings,
    );
    let hash =
        Sha256::digest(postcard::to_stdvec(&described).context("hashing a fit's inputs")?).to_vec();
    let results = if viewing.finished && !session.preview {
        Some(Prepared::new(&app.db, study.id, &design, &timeline).await?)
    } else {
        None
    };
    let is_reserve = false;
    Ok(Some(Inputs {
        session,
        assembled,
        timeline,
        results,
        cohort,
        settings,
        camera,
        hash,
        is_reserve,
    }))
}

/// A fit, and what the results need of it.
struct Outcome {
    id: Uuid,
    fit: Fit,
    summary: Option<Summary>,
}

impl Inputs {
    fn outcome(&self, method: Method) -> Outcome {
        let (id, fit, viewing) = (Uuid::new_v4(), self.fit(method), &self.assembled.viewing);
        let summary = (self.results.as_ref()).map(|results| {
            summarise(id, &fit.calibration, viewing, &self.timeline, &results.stages)
        });
        Outcome { id, fit, summary }
    }

    fn fit(&self, method: Method) -> Fit {
        let viewing = &self.assembled.viewing;
        let fit = tacit_gaze::calibrate(method, viewing, &self.settings);
        if survives_json(&fit.calibration) {
            return fit;
        }
        Calibration::new(method, viewing, None, Some(Reason::Unstable)).into()
    }

    fn shared(
        &self,
        contribution: Vec<Vec<StimulusFixation>>,
    ) -> HashMap<String, Vec<StimulusFixation>> {
        let parts = self.assembled.contents.iter().zip(contribution);
        parts
            .filter(|(_, looks)| !looks.is_empty())
            .filter_map(|(name, looks)| Some((name.clone()?, looks)))
            .collect()
    }
}

async fn store(app: &App, inputs: &Inputs, outcome: Outcome) -> Result<()> {
    let Outcome { id, fit: Fit { calibration, contribution }, summary } = outcome;
    let Inputs { session, cohort, .. } = inputs;
    let complete = inputs.assembled.viewing.finished;
    let subjects: Vec<_> = cohort.subjects.iter().copied().collect();
    let mut tx = app.db.begin().await?;
    // The lock numbers the versions, and keeps erasures and other contributions from slipping by.
    StoredStudy::lock(&mut tx, session.study_id).await?;
    let present =
        sql("update sessions set wants_cohort = $2 where id = $1 and not features_deleted");
    if present.bind(session.id).bind(cohort.has_room).run(&mut *tx).await? == 0 {
        return Ok(());
    }
    let remaining = sql("select count(*) from subjects where id = any($1)").bind(&subjects);
    if remaining.value::<i64>(&mut *tx).await? < subjects.len() as i64 {
        let again = Task::Calibrate {
            session: session.id,
            method: Some(calibration.method),
            forced: false,
        };
        again.enqueue_at(&mut *tx, Priority::Awaited).await?;
        return Ok(tx.commit().await?);
    }
    // A fit of part of a session that comes in late must not replace that of the whole.
    sql(
        "insert into calibrations (id, session_id, method, version, state, message, expected_error,
            complete, cohort_size, camera, inputs, calibration, cohort)
         select $1, $2, $3, case when $13 then 0 else 1 + coalesce(max(version), 0) end,
            $4, $5, $6, $7, $8, $9, $10, $11, $12
         from calibrations where session_id = $2 and method = $3
         having $7 or (select state = 'running' from sessions where id = $2)",
    )
    .bind(id)
    .bind(session.id)
    .bind(calibration.method.name())
    .bind(word(calibration.state))
    .bind(&calibration.message)
    .bind(calibration.expected_error.map(Json))
    .bind(complete)
    .bind(subjects.len() as i32)
    .bind(&inputs.camera)
    .bind(&inputs.hash)
    .bind(Json(&calibration))
    .bind(&subjects)
    .bind(inputs.is_reserve)
    .run(&mut *tx)
    .await?;
    if let Some((results, summary)) = inputs.results.as_ref().zip(summary) {
        results.store(&mut tx, &summary).await?;
    }
    if complete && !session.preview && !inputs.is_reserve && calibration.method == Method::Fused {
        cohort::contribute(&mut tx, session, inputs.shared(contribution)).await?;
    }
    Ok(tx.commit().await?)
}

//! The job that gives a session the results that it is to have.

use std::sync::Arc;

use serde::Deserialize;
use sqlx::PgPool;
use sqlx::types::Json;
use tacit_pipeline::{AnalysisInput, QualityMeasures, Recipe, SessionViewing};
use tacit_protocol::session::Session;
use uuid::Uuid;

use super::{amend, store};
use crate::background::in_background;
use crate::db::sql;
use crate::jobs::Done;
use crate::studies::{self, StoredStudy};
use crate::{Result, calibration, sessions, stimuli};

/// A result that is needed.
#[derive(Deserialize)]
pub(super) struct Wanted {
    pub calibration_id: Uuid,
    pub recipe: Recipe,
}

/// It also finishes an erasure's work on the session: frozen analyses get the new calibrations,
/// and the outdated ones go.
pub async fn analyse(db: &PgPool, session: Uuid) -> Result<Done> {
    let Some(session) = sessions::load(db, session).await? else { return Ok(Done::Yes) };
    let own = sql("select * from wanted_results where session_id = $1").bind(session.id);
    let mut wanted: Vec<Wanted> = own.all(db).await?;
    wanted.extend(amend::needs(db, session.id).await?.into_iter().map(|need| need.wanted));
    for wanted in wanted {
        if store::find(db, &wanted).await?.is_none() {
            make(db, &session, wanted).await?;
        }
    }
    let mut tx = db.begin().await?;
    StoredStudy::lock(&mut tx, session.study_id).await?;
    // What is wanted may have changed meanwhile, and then this runs again.
    if !store::use_wanted(&mut tx, session.id).await? || !amend::apply(&mut tx, session.id).await? {
        return Ok(Done::NotYet);
    }
    tx.commit().await?;
    Ok(Done::Yes)
}

async fn make(db: &PgPool, session: &Session, wanted: Wanted) -> Result<()> {
    let measures =
        sql("select figures from summaries where calibration_id = $1").bind(wanted.calibration_id);
    let measures: Option<Json<QualityMeasures>> = measures.values(db).await?.pop();
    let Some((document, Json(measures))) =
        calibration::load(db, wanted.calibration_id).await?.zip(measures)
    else {
        return Ok(());
    };
    let (viewing, timeline) = SessionViewing::bare(sessions::record(db, session.id).await?);
    let gaze = calibration::gaze(db, document, Arc::new(viewing)).await?;
    let design = studies::design(db, session.study_id, session.revision).await?;
    let surfaces =
        store::with_reference_layouts(db, session, &tacit_pipeline::surfaces(&design, &timeline))
            .await?;
    let uploads = stimuli::of_study(db, session.study_id).await?.into_iter();
    let videos_ms = uploads
        .filter_map(|(id, upload)| Some((id, upload.stimulus.media?.duration_ms?)))
        .collect();
    let (analysed, surfaces) = in_background(move || {
        let (timeline, design, videos_ms, measures) = (&timeline, &design, &videos_ms, &measures);
        let input = AnalysisInput { timeline, design, videos_ms, surfaces: &surfaces, measures };
        (tacit_pipeline::analyse(&input, gaze, &wanted.recipe), surfaces)
    })
    .await?;
    store::insert(db, session, &wanted, &surfaces, &analysed).await
}

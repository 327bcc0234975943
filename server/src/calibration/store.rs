//! Makes one version of a calibration, and stores it with its gaze and its quality.

use std::sync::Arc;

use sqlx::PgConnection;
use sqlx::types::Json;
use tacit_gaze::Method;
use tacit_pipeline::{FitSettings, Quality, Recipe, SessionCalibration, SessionFit, assess};
use uuid::Uuid;

use super::cohort;
use super::inputs::Inputs;
use crate::background::in_background;
use crate::db::{packed, sql, word};
use crate::jobs::{Priority, Task};
use crate::studies::StoredStudy;
use crate::{App, Result};

/// One fit to make.
#[derive(Clone)]
pub(super) struct Order {
    pub method: Method,
    pub settings: FitSettings,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// The session's results use this method.
    Results,
    /// They are to use it from now on, with the study's present analysis.
    NewResults,
    Comparison,
    /// It is stored as version 0, which nobody is shown unless an erasure takes the others.
    Fallback,
}

struct Version {
    id: Uuid,
    fit: SessionFit,
    /// Absent for a preview, and for part of a session.
    quality: Option<Quality>,
    /// Packed, if it is to be analysed.
    gaze: Option<Vec<u8>>,
}

fn fit(inputs: &Inputs, order: &Order) -> Result<Version> {
    let Inputs { session, viewing, timeline, .. } = inputs;
    let (id, fit) =
        (Uuid::new_v4(), viewing.calibrate(order.method, &order.settings.method_settings));
    if !inputs.is_complete() || session.preview {
        return Ok(Version { id, fit, quality: None, gaze: None });
    }
    let gaze = viewing.gaze(&fit.calibration);
    let quality = Some(assess(id, &fit.calibration, viewing, timeline, &gaze));
    let gaze = (order.purpose != Purpose::Comparison).then(|| packed::pack(&gaze.to_stored()));
    Ok(Version { id, fit, quality, gaze: gaze.transpose()? })
}

/// `hash` is that of the inputs.
pub(super) async fn fit_and_store(
    app: &App,
    inputs: Arc<Inputs>,
    order: Order,
    hash: Vec<u8>,
) -> Result<()> {
    let own = (inputs.clone(), order.clone());
    let Version { id, fit, quality, gaze } =
        in_background(move || self::fit(&own.0, &own.1)).await??;
    let (Inputs { session, cohort, viewing, .. }, method) = (&*inputs, order.method);
    let drawn_on = cohort.subjects.iter().filter(|_| order.settings.uses_others_gaze(method));
    let subjects: Vec<_> = drawn_on.copied().collect();
    let mut tx = app.db.begin().await?;
    // The lock numbers the versions, and keeps erasures and other contributions from slipping by.
    let study = StoredStudy::lock(&mut tx, session.study_id).await?;
    let present =
        sql("update sessions set wants_cohort = $2 where id = $1 and not features_deleted");
    if present.bind(session.id).bind(cohort.has_room).run(&mut *tx).await? == 0 {
        return Ok(());
    }
    let remaining = sql("select count(*) from subjects where id = any($1)").bind(&subjects);
    if remaining.value::<i64>(&mut *tx).await? < subjects.len() as i64 {
        let asked = order.purpose == Purpose::NewResults;
        let again =
            Task::Calibrate { session: session.id, method: Some(method), forced: false, asked };
        again.enqueue_at(&mut *tx, Priority::Awaited).await?;
        return Ok(tx.commit().await?);
    }
    let SessionCalibration { last, other_setups } = &fit.calibration;
    // A fit of part of a session that comes in late must not replace that of the whole.
    sql(
        "insert into calibrations (id, session_id, method, version, state, message, expected_error,
            complete, cohort_size, camera, inputs, calibration, cohort, other_setups, settings, gaze)
         select $1, $2, $3, case when $13 then 0 else 1 + coalesce(max(version), 0) end,
            $4, $5, $6, $7, $8, $9, $10, $11, $12, $14, $15, $16
         from calibrations where session_id = $2 and method = $3
         having $7 or (select state = 'running' from sessions where id = $2)",
    )
    .bind(id)
    .bind(session.id)
    .bind(method.name())
    .bind(word(last.state))
    .bind(&last.message)
    .bind(last.expected_error.map(Json))
    .bind(inputs.is_complete())
    .bind(subjects.len() as i32)
    .bind(viewing.setups.last().and_then(|setup| setup.camera.as_ref()))
    .bind(hash)
    .bind(Json(last))
    .bind(&subjects)
    .bind(order.purpose == Purpose::Fallback)
    .bind(Json(other_setups))
    .bind(Json(&order.settings))
    .bind(gaze)
    .run(&mut *tx)
    .await?;
    if let Some(Quality { measures, report }) = quality {
        sql("insert into summaries (calibration_id, study_id, figures, report, steps, answers)
             values ($1, $2, $3, $4, $5, $6)")
        .bind(id)
        .bind(study.id)
        .bind(Json(measures))
        .bind(Json(report))
        .bind(Json(&inputs.timeline.steps))
        .bind(Json(&inputs.timeline.answers))
        .run(&mut *tx)
        .await?;
        if method == Method::Fused && order.purpose != Purpose::Fallback {
            cohort::contribute(&mut tx, session, fit.contribution).await?;
        }
    }
    if inputs.is_complete() && matches!(order.purpose, Purpose::Results | Purpose::NewResults) {
        adopt(&mut tx, &study, session.id, &order).await?;
    }
    Ok(tx.commit().await?)
}

/// Has the session's results rest on the order's method, if that has fitted the whole session.
pub(super) async fn adopt(
    tx: &mut PgConnection,
    study: &StoredStudy,
    session: Uuid,
    order: &Order,
) -> Result<()> {
    let adopt = sql("update sessions set edition = default,
            method = case when $4 or method is null then $2 else method end,
            recipe = case when $4 or recipe is null then $3 else recipe end
         where id = $1 and exists (
            select from calibrations where session_id = $1 and method = $2 and complete)");
    let adopt = adopt
        .bind(session)
        .bind(order.method.name())
        .bind(Json(Recipe::new(study.analysis_settings)));
    if adopt.bind(order.purpose == Purpose::NewResults).run(&mut *tx).await? > 0 {
        Task::Analyse { session }.enqueue(tx).await?;
    }
    Ok(())
}

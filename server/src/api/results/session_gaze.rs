//! The route of one session's gaze.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use tacit_gaze::sample::Reading;
use tacit_gaze::{Gaze, Sample};
use tacit_pipeline::{Recipe, SessionViewing};
use tacit_protocol::calibration::{
    CalibrationDocument, CalibrationSummary, GazePoint, GazeQuery, SessionGaze,
};
use tacit_protocol::session::Session;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::Viewer;
use crate::analysis::{frozen, reanalysis};
use crate::http::Routes;
use crate::{App, Error, Result, calibration, sessions};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_gaze))
}

/// The calibration that is named, or else that of the frozen analysis, or else the latest; and the
/// analysis that its gaze is timed by.
pub(super) async fn chosen(
    app: &App,
    access: &Viewer<Session>,
    calibration: Option<Uuid>,
    analysis: Option<Uuid>,
) -> Result<Option<(CalibrationDocument, Recipe)>> {
    let session = &access.item;
    let (own, recipe) = match analysis {
        Some(analysis) => {
            let entry = frozen::entry(&app.db, analysis, session.id).await?;
            (entry.quality.calibration_id, entry.result.map(|result| result.recipe))
        }
        None => (session.calibration.as_ref().map(|latest| latest.id), None),
    };
    let Some(id) = calibration.or(own) else { return Ok(None) };
    let document =
        calibration::load(&app.db, id).await?.filter(|found| found.session_id == session.id);
    let recipe = match recipe {
        Some(recipe) => recipe,
        None => reanalysis::recipe(&app.db, &access.study, session.id).await?,
    };
    Ok(Some((document.ok_or_else(|| Error::not_found("calibration"))?, recipe)))
}

/// Get a session's gaze
#[utoipa::path(get, path = "/sessions/{id}/gaze", params(GazeQuery), responses((status = 200, body = SessionGaze)))]
async fn get_gaze(
    State(app): State<App>,
    access: Viewer<Session>,
    Query(query): Query<GazeQuery>,
) -> Result<Json<SessionGaze>> {
    let chosen = chosen(&app, &access, query.calibration, query.analysis).await?;
    let (viewing, timeline) =
        SessionViewing::bare(sessions::record(&app.db, access.item.id).await?);
    let calibration = chosen.as_ref().map(|(document, _)| CalibrationSummary::from(document));
    let screen =
        chosen.as_ref().map_or(timeline.screen, |(document, _)| document.calibration.screen);
    let gaze: Vec<_> = match chosen {
        Some((document, recipe)) => {
            let measured_ms = timeline.camera_lag_ms(document.other_setups.len() + 1);
            let lag_ms = recipe.lag_ms(
                document.calibration.lag_ms,
                measured_ms,
                viewing.viewing.rig.is_some(),
            );
            let gaze =
                calibration::gaze(&app.db, document, Arc::new(viewing)).await?.with_lag(lag_ms);
            gaze.samples.into_iter().map(|sample| (sample.time_ms, sample.gaze)).collect()
        }
        None => viewing.viewing.samples.iter().map(uncalibrated).collect(),
    };
    let step_at = |time_ms| timeline.step_at(time_ms).map(|span| &span.step);
    let points = (gaze.into_iter())
        .filter(|(time_ms, _)| query.step.is_none() || step_at(*time_ms) == query.step.as_ref())
        .map(|(time_ms, gaze)| GazePoint {
            time_ms,
            point: gaze.point(),
            status: gaze.status().to_owned(),
        });
    Ok(Json(SessionGaze { points: points.collect(), screen, calibration }))
}

fn uncalibrated(sample: &Sample) -> (f64, Gaze) {
    match sample.reading {
        Reading::Gap(gap) => (sample.time_ms, Gaze::Gap(gap)),
        _ => (sample.time_ms, Gaze::Uncalibrated),
    }
}

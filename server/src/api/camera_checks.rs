//! Counts those who consented and got no further than the camera check.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use tacit_protocol::participation::{CheckCount, CheckCounts, CheckReport};
use utoipa_axum::routes;

use super::join::{checked_key, follow_link};
use crate::access::Viewer;
use crate::db::{sql, word};
use crate::http::origin::ForeignOrigin;
use crate::http::{Input, Routes};
use crate::rate::Address;
use crate::sessions::Credentials;
use crate::{App, Result, secret};

pub fn participant_routes() -> Routes {
    Routes::new().routes(routes!(report_camera_check))
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(count_camera_checks))
}

/// Say how far the camera check has come, after consent
///
/// Only the last report counts, and joining with the same key deletes it.
#[utoipa::path(put, path = "/join/{slug}/camera-check", security(()), params(("slug" = String, Path)), request_body = CheckReport, responses((status = 204)))]
async fn report_camera_check(
    State(app): State<App>,
    origin: ForeignOrigin,
    address: Address,
    Path(slug): Path<String>,
    Input(CheckReport { key, stage }): Input<CheckReport>,
) -> Result<StatusCode> {
    app.rates.camera_checks.check(&address)?;
    let (study, _) = follow_link(&app, &origin, &slug, None).await?;
    let Credentials { token, .. } = Credentials::new(study.id, checked_key(key)?);
    sql("insert into camera_checks select id, $2, $3 from studies
         where id = $1 and state = 'open' and not exists (select from sessions where token_hash = $2)
         on conflict (study_id, token_hash) do update set stage = excluded.stage")
    .bind(study.id)
    .bind(secret::hash(&token))
    .bind(word(stage))
    .run(&app.db)
    .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Count the browsers that consented and have not passed the camera check
#[utoipa::path(get, path = "/studies/{id}/camera-checks", responses((status = 200, body = CheckCounts)))]
async fn count_camera_checks(State(app): State<App>, access: Viewer) -> Result<Json<CheckCounts>> {
    let stages = sql("select stage, count(*) as browsers from camera_checks where study_id = $1
         group by stage order by browsers desc, stage");
    let stages: Vec<CheckCount> = stages.bind(access.study.id).all(&app.db).await?;
    Ok(Json(CheckCounts { stages }))
}

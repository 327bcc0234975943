//! A study's jobs, so that its administrators see what is waiting and what has failed.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use tacit_protocol::operations::Job;
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::{Owner, Viewer};
use crate::db::sql;
use crate::http::Routes;
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_jobs)).routes(routes!(retry_jobs))
}

/// List a study's unfinished jobs, failed ones first
#[utoipa::path(get, path = "/studies/{id}/jobs", params(Paging), responses((status = 200, body = Paged<Job>)))]
async fn list_jobs(
    State(app): State<App>,
    access: Viewer,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Job>>> {
    let jobs = sql(
        "select task ->> 'kind' as kind, stimulus_id, session_id, attempts, error, created_at,
            case when failed or attempts >= $2 then 'failed' when leased_until > now() then 'running' else 'waiting' end as state
         from jobs where study_id = $1 order by failed or attempts >= $2 desc, created_at, task",
    );
    Ok(Json(
        jobs.bind(access.study.id)
            .bind(i64::from(crate::worker::ATTEMPTS))
            .page(&app.db, paging)
            .await?,
    ))
}

/// Try a study's failed jobs again
#[utoipa::path(post, path = "/studies/{id}/jobs/retry", responses((status = 204)))]
async fn retry_jobs(State(app): State<App>, access: Owner) -> Result<StatusCode> {
    sql("with retried as (
            update jobs set failed = false, attempts = 0, vanished = 0, run_at = now()
            where study_id = $1 and (failed or attempts > 0) returning stimulus_id)
         update stimuli set state = 'processing', error = null where id in (select stimulus_id from retried)")
    .bind(access.study.id)
    .run(&app.db)
    .await?;
    Ok(StatusCode::NO_CONTENT)
}

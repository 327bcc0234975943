//! Readiness and metrics, for whoever runs the server.

use axum::extract::State;
use axum::routing::get;
use axum::{Extension, Json, Router};
use tacit_protocol::ProblemCode;
use tacit_protocol::operations::Health;

use crate::access::Admin;
use crate::db::sql;
use crate::http::telemetry;
use crate::ingest::Writer;
use crate::{App, Error, Result};

pub fn routes() -> Router<App> {
    Router::new().route("/healthz", get(health)).route("/metrics", get(metrics))
}

async fn health(
    State(app): State<App>,
    Extension(writer): Extension<Writer>,
) -> Result<Json<Health>> {
    if app.stopping.is_cancelled() {
        return Err(Error::refused(ProblemCode::Unavailable, "The server is stopping."));
    }
    sql("select 1").run(&app.db).await?;
    if let Some(problem) = writer.trouble() {
        return Err(problem.into());
    }
    Ok(Json(Health { version: env!("CARGO_PKG_VERSION").to_owned() }))
}

async fn metrics(State(app): State<App>, admin: Admin) -> Result<String> {
    admin.require_unconfined()?;
    Ok(telemetry::render(&app).await)
}

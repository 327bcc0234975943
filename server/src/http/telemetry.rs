//! Request logs and Prometheus metrics.

use std::sync::LazyLock;
use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tracing::Instrument;

use crate::App;

const SECONDS: [f64; 10] = [0.002, 0.01, 0.025, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0, 300.0];

static METRICS: LazyLock<Option<PrometheusHandle>> = LazyLock::new(|| {
    PrometheusBuilder::new().set_buckets(&SECONDS).and_then(|all| all.install_recorder()).ok()
});

/// Starts collecting, and folds what was measured into buckets. Call it every few seconds.
pub fn upkeep() {
    if let Some(metrics) = &*METRICS {
        metrics.run_upkeep();
    }
}

pub async fn render(app: &App) -> String {
    let jobs = crate::jobs::count(&app.db).await;
    metrics::gauge!("tacit_database_up").set(u8::from(jobs.is_ok()));
    if let Ok(jobs) = jobs {
        metrics::gauge!("tacit_jobs_pending").set(jobs.pending);
        metrics::gauge!("tacit_jobs_failed").set(jobs.failed);
    }
    METRICS.as_ref().map(PrometheusHandle::render).unwrap_or_default()
}

/// Names a request by its route's pattern. Its address may hold secrets and recruitment ids.
pub async fn observe(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str);
    let route = route.to_owned();
    let span = tracing::info_span!("request", method = %request.method(), route);
    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    tracing::debug!(parent: &span, status, seconds, "answered");
    metrics::histogram!("tacit_request_seconds", "route" => route, "status" => status.to_string())
        .record(seconds);
    response
}

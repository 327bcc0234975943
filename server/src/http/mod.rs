//! Joins every area's routes into one service.

mod connections;
mod health;
mod input;
mod models;
mod openapi;
pub mod origin;
pub mod rate;
mod responses;
pub mod telemetry;

use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::routing::get;
use axum::{Json, Router};
pub use connections::serve;
pub use input::{Input, check_shape};
pub use responses::cacheable;
use tacit_protocol::API;
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;
use utoipa_axum::router::OpenApiRouter;
use utoipa_swagger_ui::SwaggerUi;

use crate::{App, Error};

/// Routes with their OpenAPI entries, whose paths are relative to `/api/v1`.
pub type Routes = OpenApiRouter<App>;
pub type Created<T> = (StatusCode, Json<T>);

pub fn created<T>(value: T) -> Created<T> {
    (StatusCode::CREATED, Json(value))
}

/// For every body but an upload's.
const BODY_BYTES: usize = 4 << 20;
/// How long a client may pause in the middle of a body.
const BODY_PAUSE: Duration = Duration::from_secs(60);

fn api() -> Routes {
    let areas = [
        ("Accounts", crate::accounts::routes()),
        ("Studies", crate::studies::routes()),
        ("Studies", crate::jobs::routes()),
        ("Studies", crate::audit::routes()),
        ("Stimuli", crate::stimuli::routes()),
        ("Stimuli", crate::sites::routes()),
        ("Subjects", crate::subjects::routes()),
        ("Sessions", crate::sessions::routes()),
        ("Taking part", crate::sessions::participant_routes()),
        ("Taking part", crate::ingest::routes()),
        ("Calibrations", crate::calibration::routes()),
        ("Results", crate::analysis::routes()),
    ];
    let areas = areas.into_iter().map(|(tag, routes)| openapi::tagged(tag, routes));
    Routes::new().nest(API, areas.fold(Routes::new(), Routes::merge))
}

pub fn router(app: App) -> Router {
    let always =
        |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    let (api, document) = api().split_for_parts();
    let api = api
        .route("/api/{*unknown}", axum::routing::any(async || Error::not_found("route")))
        .merge(health::routes())
        .layer(CatchPanicLayer::new())
        .layer(map_response(responses::as_problem))
        .layer(from_fn_with_state(app.clone(), origin::guard))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(always(header::CACHE_CONTROL, "no-store"))
        .layer(always(header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"));
    let docs = SwaggerUi::new("/api/docs")
        .url(format!("{API}/openapi.json"), openapi::finish(document))
        .config(utoipa_swagger_ui::Config::default().validator_url("none"));
    let docs = Router::from(docs).layer(always(
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    ));
    let files = Router::new()
        .route("/app/networks.bin", get(models::download))
        .route("/media/{key}", get(crate::stimuli::serve_media))
        .merge(crate::assets::router())
        // None of these takes a credential, and other sites' pages load the tracker from here.
        .layer(always(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"));
    files
        .merge(api)
        .merge(docs)
        .merge(crate::sites::hosted_routes())
        .layer(from_fn(crate::sites::return_strays))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(RequestBodyTimeoutLayer::new(BODY_PAUSE))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(from_fn(telemetry::observe))
        .with_state(app)
}

//! Joins every area's routes into one service.

mod assets;
mod audit;
mod auth;
mod calibrations;
mod camera_checks;
mod health;
mod ingest;
mod invitations;
mod jobs;
mod join;
mod members;
mod models;
mod openapi;
mod progress;
mod reference_gaze;
mod results;
mod sessions;
mod sites;
mod stimuli;
mod stream;
mod studies;
mod subjects;
mod tokens;
mod withdrawals;

use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::routing::get;
use axum::{Extension, Router};
use tacit_protocol::API;
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;
use utoipa_swagger_ui::SwaggerUi;

use crate::http::{BODY_BYTES, Routes, as_problem, origin, telemetry};
use crate::ingest::Writer;
use crate::{App, Error};

/// How long a client may pause in the middle of a body.
const BODY_PAUSE: Duration = Duration::from_secs(60);

fn api() -> Routes {
    let areas = [
        ("Accounts", auth::routes().merge(invitations::routes()).merge(tokens::routes())),
        ("Studies", studies::routes()),
        ("Studies", jobs::routes()),
        ("Studies", audit::routes()),
        ("Stimuli", stimuli::routes()),
        ("Stimuli", sites::routes()),
        ("Subjects", subjects::routes()),
        ("Sessions", sessions::routes()),
        (
            "Taking part",
            join::routes().merge(camera_checks::participant_routes()).merge(progress::routes()),
        ),
        ("Taking part", ingest::routes()),
        ("Calibrations", calibrations::routes()),
        ("Results", results::routes()),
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
        .layer(map_response(as_problem))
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
        .merge(assets::router())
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
        .layer(Extension(Writer::start(&app.db)))
        .with_state(app)
}

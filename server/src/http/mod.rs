//! What all routes build on.

mod address;
mod connections;
mod input;
pub mod origin;
mod responses;
pub mod telemetry;

use axum::Json;
use axum::http::StatusCode;
pub use connections::serve;
pub use input::{Input, check_shape};
pub use responses::{as_problem, cacheable};
use utoipa_axum::router::OpenApiRouter;

use crate::App;

/// Routes with their OpenAPI entries, whose paths are relative to `/api/v1`.
pub type Routes = OpenApiRouter<App>;
pub type Created<T> = (StatusCode, Json<T>);

pub fn created<T>(value: T) -> Created<T> {
    (StatusCode::CREATED, Json(value))
}

/// For every body but an upload's.
pub const BODY_BYTES: usize = 4 << 20;

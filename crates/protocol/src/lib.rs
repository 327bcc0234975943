//! The REST and stream types, written once for both ends.
//!
//! `docs/api.md` says which route takes and gives which type.

pub mod account;
pub mod analysis;
pub mod batch;
pub mod calibration;
pub mod event;
pub mod limits;
pub mod operations;
pub mod page;
pub mod paging;
pub mod participation;
pub mod problem;
pub mod session;
pub mod site_message;
pub mod site_terms;
pub mod stimulus;
pub mod stream;
pub mod study;
pub mod timeline;
pub mod trials;

pub use paging::{Paged, Paging};
pub use problem::{FieldError, Problem, ProblemCode};

/// Where every route of the API begins.
pub const API: &str = "/api/v1";

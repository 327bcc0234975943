//! Self-hosted webcam eye tracking for remote studies, with no calibration dots.
//!
//! Each area holds its routes beside its SQL. [`http`] joins the routes, [`access`] decides who
//! may call them, and [`jobs`] runs what takes too long for a request.

pub mod access;
pub mod accounts;
pub mod analysis;
pub mod app;
pub mod assets;
pub mod audit;
pub mod backup;
pub mod calibration;
pub mod cli;
pub mod db;
pub mod demo;
pub mod erasure;
pub mod error;
pub mod files;
pub mod http;
pub mod ingest;
pub mod jobs;
pub mod retention;
pub mod secret;
pub mod sessions;
pub mod sites;
pub mod stimuli;
pub mod studies;
pub mod subjects;

pub use app::App;
pub use error::{Error, Result};

//! Self-hosted webcam eye tracking for remote studies, with no calibration dots.
//!
//! The modules stand in layers, and each uses only those below it. [`cli`] starts [`api`], which
//! has the routes, and [`worker`], which runs the jobs. Both call the domain, such as [`sessions`]
//! and [`analysis`], and that rests on plumbing such as [`db`] and [`jobs`]. `docs/development.md`
//! draws them all.

pub mod access;
pub mod accounts;
pub mod analysis;
pub mod api;
pub mod app;
pub mod audit;
pub mod authoring;
pub mod background;
pub mod backup;
pub mod cache;
pub mod calibration;
pub mod cli;
pub mod config;
pub mod db;
pub mod demo;
pub mod erasure;
pub mod error;
pub mod files;
pub mod http;
pub mod import;
pub mod ingest;
pub mod jobs;
pub mod names;
pub mod preparation;
pub mod rate;
pub mod retention;
pub mod scratch;
pub mod secret;
pub mod sessions;
pub mod sites;
pub mod staging;
pub mod stimuli;
pub mod studies;
pub mod worker;

pub use app::App;
pub use error::{Error, Result};

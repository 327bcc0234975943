//! Analyses each session's stored gaze, and reads what views and exports are made of.

mod amend;
mod entries;
pub mod export;
pub mod frozen;
pub mod groups;
mod job;
pub mod reanalysis;
pub mod set;
pub mod store;
pub mod surfaces;

pub use job::analyse;
pub use set::AnalysisSet;
pub use store::{forget_unseen_pages, forget_unused_results};
pub use surfaces::set_areas;

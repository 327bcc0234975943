//! Stores each complete calibration's summary, and reads what views and exports are made of.

pub mod export;
pub mod frozen;
pub mod roster;
pub mod store;
pub mod surfaces;

pub use frozen::replace_frozen;
pub use roster::AnalysisSet;
pub use store::{Prepared, forget_head, forget_unseen_pages};
pub use surfaces::set_areas;

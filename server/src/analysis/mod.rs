//! Results: quality, exclusions, gaze on stimuli, areas, frozen analyses and exports.
//!
//! The work is in `tacit_analysis`. This area stores each complete calibration's summary, and
//! serves what is made of those.

mod cache;
pub mod export;
mod frozen;
mod gaze;
mod quality;
mod report;
mod roster;
mod store;
mod surfaces;

pub use cache::Caches;
pub use frozen::replace_frozen;
pub use roster::Roster;
pub use store::{Prepared, forget_head, forget_unseen_pages};
pub use surfaces::set_areas;

use crate::http::Routes;

pub fn routes() -> Routes {
    let areas =
        [quality::routes(), report::routes(), gaze::routes(), frozen::routes(), export::routes()];
    areas.into_iter().fold(surfaces::routes(), Routes::merge)
}

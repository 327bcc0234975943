//! The routes of results: quality, exclusions, gaze on stimuli, areas, frozen analyses and exports.

mod export;
mod frozen;
mod gaze;
mod quality;
mod report;
mod surfaces;

use crate::http::Routes;

pub fn routes() -> Routes {
    let areas =
        [quality::routes(), report::routes(), gaze::routes(), frozen::routes(), export::routes()];
    areas.into_iter().fold(surfaces::routes(), Routes::merge)
}

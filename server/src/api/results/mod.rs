//! The routes of results: quality, exclusions, gaze on stimuli, areas, frozen analyses and exports.

mod export;
mod frozen;
mod gaze;
mod quality;
mod reanalysis;
mod report;
pub mod session_gaze;
mod surfaces;

use crate::http::Routes;

pub fn routes() -> Routes {
    let areas = [
        quality::routes(),
        reanalysis::routes(),
        report::routes(),
        gaze::routes(),
        frozen::routes(),
        export::routes(),
    ];
    areas.into_iter().fold(surfaces::routes(), Routes::merge)
}

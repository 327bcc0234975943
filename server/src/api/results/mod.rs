//! The routes of results: quality, exclusions, gaze on stimuli, areas, frozen analyses and exports.

mod experiment;
mod export;
mod frozen;
mod gaze;
mod groups;
mod quality;
mod reanalysis;
mod report;
pub mod session_gaze;
mod surfaces;

use std::sync::Arc;

use tacit_protocol::analysis::Scope;

use crate::access::Viewer;
use crate::analysis::{self, AnalysisSet};
use crate::http::Routes;
use crate::{App, Error, Result};

/// The sessions that a caller asks for, split as they ask if they may.
async fn set_for(app: &App, access: &Viewer, scope: &Scope) -> Result<Arc<AnalysisSet>> {
    if let Some(name) = analysis::groups::parameter(scope)
        && !access.release_ids(&app.db, &format!("results by the parameter {name}")).await?
    {
        return Err(Error::forbidden("Only an owner can split by a link's parameter."));
    }
    AnalysisSet::of(app, &access.study, scope).await
}

pub fn routes() -> Routes {
    let areas = [
        quality::routes(),
        reanalysis::routes(),
        report::routes(),
        gaze::routes(),
        experiment::routes(),
        groups::routes(),
        frozen::routes(),
        export::routes(),
    ];
    areas.into_iter().fold(surfaces::routes(), Routes::merge)
}

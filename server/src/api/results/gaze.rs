//! The routes of gaze on one surface.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use tacit_pipeline::{Digest, Scanpath, Track, Viewed};
use tacit_protocol::analysis::{
    AreaResults, ElementLooks, Heatmap, Scope, SessionQuality, TimeWindow, Trial,
};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;
use uuid::Uuid;

use super::quality::page;
use super::surfaces::SurfacePath;
use crate::access::Viewer;
use crate::analysis::roster::AnalysisSet;
use crate::analysis::store::unpack;
use crate::analysis::surfaces::StoredSurface;
use crate::background::blocking;
use crate::cache::ByCalibration;
use crate::http::Routes;
use crate::{App, Result};

/// Trials hold every sample, so they come few to a page.
const TRIALS_PER_PAGE: u32 = 50;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_heatmap))
        .routes(routes!(list_trials))
        .routes(routes!(list_elements))
        .routes(routes!(get_area_results))
}

/// A calibration never changes, so these name all that is known of the sessions' gaze.
pub(super) fn calibrations(shown: &[(Uuid, &SessionQuality)]) -> Vec<Uuid> {
    shown.iter().map(|(calibration, _)| *calibration).collect()
}

/// One surface, as the sessions of a scope saw it.
struct View {
    app: App,
    roster: Arc<AnalysisSet>,
    scope: Scope,
    surface: StoredSurface,
    calibrations: Vec<Uuid>,
}

impl View {
    async fn new(app: App, access: Viewer, path: SurfacePath, scope: Scope) -> Result<Self> {
        let roster = AnalysisSet::of(&app, &access.study, &scope).await?;
        let surface = roster.surface(&app.db, &path.surface).await?;
        Ok(Self { calibrations: calibrations(&roster.shown(&scope)), app, roster, scope, surface })
    }

    async fn digests(&self) -> Result<Arc<ByCalibration<Digest>>> {
        let Self { app, roster, surface, calibrations, .. } = self;
        let load = |missing| async move {
            let rows = self.column("select calibration_id, looks from trials where surface_id = $1 and calibration_id = any($2)", missing).await?;
            let digest =
                |(id, looks): (Uuid, Vec<u8>)| Ok((id, unpack::<Scanpath>(&looks)?.into()));
            blocking(move || rows.into_iter().map(digest).collect()).await?
        };
        let key = (roster.study, roster.analysis, &surface.stage.id);
        app.caches.large.by_calibration(key, calibrations, roster.calibrations(), load).await
    }

    async fn column(&self, query: &'static str, of: Vec<Uuid>) -> Result<Vec<(Uuid, Vec<u8>)>> {
        Ok(sqlx::query_as(query)
            .bind(&self.surface.stage.id)
            .bind(of)
            .fetch_all(&self.app.db)
            .await?)
    }

    fn trials<'a>(&'a self, digests: &'a ByCalibration<Digest>) -> Vec<(Uuid, Viewed<'a>)> {
        let viewed = |(calibration, session)| {
            Some((calibration, Viewed { session, digest: digests.get(&calibration)?.as_deref()? }))
        };
        self.roster.shown(&self.scope).into_iter().filter_map(viewed).collect()
    }

    /// What `work` makes of the trials. `given` names all else that it uses.
    async fn compute<T: Send + Sync + 'static>(
        self,
        given: String,
        work: impl FnOnce(&StoredSurface, &[Viewed]) -> T + Send + 'static,
    ) -> Result<Arc<T>> {
        let (app, key) =
            (self.app.clone(), (self.surface.stage.id.clone(), self.calibrations.clone(), given));
        let compute = async move {
            let digests = self.digests().await?;
            blocking(move || {
                let trials: Vec<_> =
                    self.trials(&digests).into_iter().map(|trial| trial.1).collect();
                work(&self.surface, &trials)
            })
            .await
        };
        app.caches.small.get(key, compute).await
    }
}

/// Get a heatmap of the fixations on a surface
#[utoipa::path(get, path = "/studies/{id}/surfaces/{surface}/heatmap", params(SurfacePath, Scope, TimeWindow), responses((status = 200, body = Heatmap)))]
async fn get_heatmap(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<SurfacePath>,
    Query(scope): Query<Scope>,
    Query(window): Query<TimeWindow>,
) -> Result<Json<Heatmap>> {
    let view = View::new(app, access, path, scope).await?;
    let heatmap = view
        .compute(format!("{window:?}"), move |_, trials| tacit_pipeline::heatmap(trials, &window));
    Ok(Json(Heatmap::clone(&*heatmap.await?)))
}

/// List a page's elements, from the most to the least looked at
#[utoipa::path(get, path = "/studies/{id}/surfaces/{surface}/elements", params(SurfacePath, Scope, Paging), responses((status = 200, body = Paged<ElementLooks>)))]
async fn list_elements(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<SurfacePath>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<ElementLooks>>> {
    let view = View::new(app, access, path, scope).await?;
    let study = view.roster.study.to_string();
    let elements = view
        .compute(study, |surface, trials| tacit_pipeline::element_looks(&surface.stage, trials));
    Ok(Json(page(&elements.await?, paging, ElementLooks::clone)))
}

/// Get each area's dwell, first fixation, visits and share of looks, by condition
#[utoipa::path(get, path = "/studies/{id}/surfaces/{surface}/area-results", params(SurfacePath, Scope), responses((status = 200, body = AreaResults)))]
async fn get_area_results(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<SurfacePath>,
    Query(scope): Query<Scope>,
) -> Result<Json<AreaResults>> {
    let view = View::new(app, access, path, scope).await?;
    let areas = format!("{:?}", view.surface.areas);
    let results = view.compute(areas, |StoredSurface { stage, areas, .. }, trials| {
        tacit_pipeline::area_results(stage, areas, trials)
    });
    Ok(Json(AreaResults::clone(&*results.await?)))
}

/// List each session's samples and fixations on a surface
///
/// A page has at most 50.
#[utoipa::path(get, path = "/studies/{id}/surfaces/{surface}/trials", params(SurfacePath, Scope, Paging), responses((status = 200, body = Paged<Trial>)))]
async fn list_trials(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<SurfacePath>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Trial>>> {
    let view = View::new(app, access, path, scope).await?;
    let digests = view.digests().await?;
    let limit = Some(paging.limit.unwrap_or(u32::MAX).min(TRIALS_PER_PAGE));
    let Paged { items, total, next_offset } =
        page(&view.trials(&digests), Paging { limit, ..paging }, |&trial| trial);
    let tracks = "select calibration_id, track from trials where surface_id = $1 and calibration_id = any($2)";
    let tracks = view.column(tracks, items.iter().map(|trial| trial.0).collect()).await?;
    let mut trials = Vec::new();
    for (calibration, viewed) in items {
        if let Some((_, track)) = tracks.iter().find(|track| track.0 == calibration) {
            trials.push(viewed.replay(calibration, unpack::<Track>(track)?));
        }
    }
    Ok(Json(Paged { items: trials, total, next_offset }))
}

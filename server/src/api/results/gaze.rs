//! The routes of gaze on one surface.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use tacit_pipeline::Track;
use tacit_pipeline::results::{Digest, Viewed};
use tacit_protocol::analysis::{
    AreaResults, ElementLooks, Heatmap, Scope, SessionQuality, TimeWindow, Trial, TrialExclusion,
};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;
use uuid::Uuid;

use super::quality::page;
use super::surfaces::SurfacePath;
use crate::access::Viewer;
use crate::analysis::set::AnalysisSet;
use crate::analysis::store::unpack;
use crate::analysis::surfaces::StoredSurface;
use crate::background::blocking;
use crate::cache::ByResult;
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

/// A result never changes, so these name all that is known of the sessions' gaze.
pub(super) fn results(shown: &[(Uuid, &SessionQuality)]) -> Vec<Uuid> {
    shown.iter().map(|(result, _)| *result).collect()
}

/// One surface, as the sessions of a scope saw it.
struct View {
    app: App,
    set: Arc<AnalysisSet>,
    scope: Scope,
    stored: StoredSurface,
    results: Vec<Uuid>,
}

impl View {
    async fn new(app: App, access: Viewer, path: SurfacePath, scope: Scope) -> Result<Self> {
        let set = super::set_for(&app, &access, &scope).await?;
        let stored = set.surface(&app.db, &path.surface).await?;
        Ok(Self { results: results(&set.shown(&scope)), app, set, scope, stored })
    }

    async fn digests(&self) -> Result<Arc<ByResult<Digest>>> {
        let Self { app, set, stored, results, .. } = self;
        let load = |missing: Vec<Uuid>| async move {
            let rows = "select result_id, exclusion, scanpath from trials where surface_id = $1 and result_id = any($2)";
            let rows = sqlx::query_as(rows)
                .bind(&stored.surface.id)
                .bind(missing)
                .fetch_all(&app.db)
                .await?;
            let digest = |(id, exclusion, scanpath): (
                Uuid,
                Option<sqlx::types::Json<TrialExclusion>>,
                Vec<u8>,
            )| {
                Ok((id, Digest::new(unpack(&scanpath)?, exclusion.map(|why| why.0))))
            };
            blocking(move || rows.into_iter().map(digest).collect()).await?
        };
        let key = (set.study, set.analysis(), &stored.surface.id);
        app.caches.large.by_result(key, results, set.results(), load).await
    }

    /// Those that count, or else the one of the session that is asked for.
    fn trials<'a>(&'a self, digests: &'a ByResult<Digest>) -> Vec<(Uuid, Viewed<'a>)> {
        let viewed = |(result, session)| {
            let digest = digests.get(&result)?.as_deref()?;
            let is_shown = digest.exclusion.is_none() || self.scope.session.is_some();
            is_shown.then_some((result, Viewed { session, digest }))
        };
        self.set.shown(&self.scope).into_iter().filter_map(viewed).collect()
    }

    /// What `work` makes of the trials. `given` names all else that it uses.
    async fn compute<T: Send + Sync + 'static>(
        self,
        given: String,
        work: impl FnOnce(&StoredSurface, &[Viewed]) -> T + Send + 'static,
    ) -> Result<Arc<T>> {
        let groups = self.scope.by.is_some().then_some(self.set.stamp);
        let (app, key) = (
            self.app.clone(),
            (
                self.stored.surface.id.clone(),
                self.results.clone(),
                self.scope.session,
                groups,
                given,
            ),
        );
        let compute = async move {
            let digests = self.digests().await?;
            blocking(move || {
                let trials: Vec<_> =
                    self.trials(&digests).into_iter().map(|trial| trial.1).collect();
                work(&self.stored, &trials)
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
    let heatmap = view.compute(format!("{window:?}"), move |_, trials| {
        tacit_pipeline::results::heatmap(trials, &window)
    });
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
    let study = view.set.study.to_string();
    let elements = view.compute(study, |stored, trials| {
        tacit_pipeline::results::element_dwells(&stored.surface, trials)
    });
    Ok(Json(page(&elements.await?, paging, ElementLooks::clone)))
}

/// Get each area's dwell, first fixation, visits and share of looks, by condition or group
#[utoipa::path(get, path = "/studies/{id}/surfaces/{surface}/area-results", params(SurfacePath, Scope), responses((status = 200, body = AreaResults)))]
async fn get_area_results(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<SurfacePath>,
    Query(scope): Query<Scope>,
) -> Result<Json<AreaResults>> {
    let view = View::new(app, access, path, scope).await?;
    let areas = format!("{:?}", view.stored.areas);
    let results = view.compute(areas, |StoredSurface { surface, areas, .. }, trials| {
        tacit_pipeline::results::area_results(surface, areas, trials)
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
    let tracks =
        "select result_id, track from trials where surface_id = $1 and result_id = any($2)";
    let tracks = sqlx::query_as::<_, (Uuid, Vec<u8>)>(tracks).bind(&view.stored.surface.id);
    let tracks = tracks
        .bind(Vec::from_iter(items.iter().map(|trial| trial.0)))
        .fetch_all(&view.app.db)
        .await?;
    let mut trials = Vec::new();
    for (result, viewed) in items {
        if let Some((_, track)) = tracks.iter().find(|track| track.0 == result) {
            trials.push(viewed.replay(unpack::<Track>(track)?));
        }
    }
    Ok(Json(Paged { items: trials, total, next_offset }))
}

//! The things that gaze is shown on, and their areas.

use std::collections::HashMap;

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use tacit_pipeline::results::typical_error;
use tacit_pipeline::{Source, StimulusSurface};
use tacit_protocol::analysis::{Areas, Background, Scope, SessionQuality, Surface};
use tacit_protocol::study::{Design, SiteSource};
use tacit_protocol::{Paged, Paging};
use url::Url;
use utoipa::IntoParams;
use utoipa_axum::routes;
use uuid::Uuid;

use super::quality::page;
use crate::access::{Owner, Viewer};
use crate::analysis::AnalysisSet;
use crate::analysis::surfaces::{StoredSurface, set_areas, stored};
use crate::http::{Input, Routes};
use crate::stimuli::{self, StoredStimulus};
use crate::{App, Error, Result, studies};

/// The warm-up fills whatever screen there is.
const WARMUP_SIZE: (f64, f64) = (1440.0, 900.0);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_surfaces)).routes(routes!(get_areas, put_areas))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SurfacePath {
    /// From the list of the study's surfaces.
    pub surface: String,
}

/// What the sessions in a scope saw of one surface.
#[derive(Clone, Copy, Default)]
struct Seen {
    trials: u32,
    excluded_trials: u32,
    duration_ms: f64,
    error: Option<([f64; 2], bool)>,
}

/// A result's trials: each one's surface, duration and degree, and whether it counts.
type Visits = Vec<(String, f64, [f64; 2], bool)>;

async fn seen(app: &App, set: &AnalysisSet, scope: &Scope) -> Result<HashMap<String, Seen>> {
    let load = |missing: Vec<Uuid>| async {
        let visits = "select result_id, json_agg(json_build_array(surface_id, duration_ms, degree, exclusion is null))
             from trials where result_id = any($1) group by 1";
        let visits: Vec<(Uuid, sqlx::types::Json<Visits>)> =
            sqlx::query_as(visits).bind(missing).fetch_all(&app.db).await?;
        Ok(visits.into_iter().map(|(id, visits)| (id, visits.0)).collect())
    };
    let (shown, key) = (set.shown(scope), (set.study, set.analysis()));
    let wanted = super::gaze::results(&shown);
    let visits = app.caches.studies.by_result(key, &wanted, set.results(), load).await?;
    let mut surfaces = HashMap::<&str, (Seen, Vec<(&SessionQuality, [f64; 2])>)>::new();
    for (result, session) in shown {
        for (surface, duration_ms, degree, counts) in
            visits[&result].as_deref().into_iter().flatten()
        {
            let (seen, degrees) = surfaces.entry(surface).or_default();
            seen.duration_ms = seen.duration_ms.max(*duration_ms);
            seen.excluded_trials += u32::from(!counts);
            degrees.extend(counts.then_some((session, *degree)));
        }
    }
    let each = surfaces.into_iter().map(|(id, (seen, degrees))| {
        (
            id.to_owned(),
            Seen { trials: degrees.len() as u32, error: typical_error(&degrees), ..seen },
        )
    });
    Ok(each.collect())
}

/// List the videos, pictures and pages that gaze can be shown on
///
/// They come in the order of the steps, and a website's pages from the most to the least visited.
#[utoipa::path(get, path = "/studies/{id}/surfaces", params(Scope, Paging), responses((status = 200, body = Paged<Surface>)))]
async fn list_surfaces(
    State(app): State<App>,
    access: Viewer,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Surface>>> {
    let set = super::set_for(&app, &access, &scope).await?;
    let design = &set.settings.design;
    let seen = app.caches.small.get((set.stamp, &scope), seen(&app, &set, &scope)).await?;
    let earlier = app.caches.small.get(set.stamp, set.designs(&app.db)).await?;
    let uploads = stimuli::of_study(&app.db, set.study).await?;
    let listed = |StoredSurface { surface, areas, .. }: StoredSurface| {
        let step_in = |design: &'_ Design| {
            design
                .step(&surface.step)
                .filter(|step| surface.is_shown_by(step))
                .map(|step| step.title().to_owned())
        };
        let planned = surface.source.is_media() && step_in(design).is_some();
        // A stimulus that has been replaced keeps the name under which it was seen.
        let name = [design].into_iter().chain(earlier.values().rev()).find_map(step_in);
        let seen =
            seen.get(&surface.id).copied().or((planned || !areas.is_empty()).then(Seen::default))?;
        describe(surface, name, seen, &uploads)
    };
    let mut surfaces: Vec<_> =
        set.surfaces(&app.db, None).await?.into_iter().filter_map(listed).collect();
    surfaces.sort_by_key(|surface| {
        let place = design.steps.iter().position(|step| step.id == surface.step);
        (place.unwrap_or(usize::MAX), std::cmp::Reverse(surface.trials))
    });
    Ok(Json(page(&surfaces, paging, Surface::clone)))
}

fn describe(
    surface: StimulusSurface,
    name: Option<String>,
    seen: Seen,
    uploads: &HashMap<Uuid, StoredStimulus>,
) -> Option<Surface> {
    let media = |stimulus| uploads.get(stimulus)?.stimulus.media.clone();
    let (mut name, mut duration_ms) =
        (name.unwrap_or_else(|| surface.step.clone()), seen.duration_ms);
    let (background, (width, height)) = match &surface.source {
        Source::Warmup => (Background::Warmup, WARMUP_SIZE),
        Source::Picture { stimulus } => {
            let media = media(stimulus)?;
            (Background::Picture { url: media.url }, (media.width.into(), media.height.into()))
        }
        Source::Video { stimulus } => {
            let media = media(stimulus)?;
            duration_ms = media.duration_ms.unwrap_or(duration_ms);
            (Background::Video { url: media.url }, (media.width.into(), media.height.into()))
        }
        Source::Page { site, url, width, height } => {
            name = format!("{name}: {}", surface.source.name());
            let url = match site {
                SiteSource::Hosted { stimulus } => within(&media(stimulus)?.url, url),
                SiteSource::Live { url: home } => within(home, url),
            };
            (Background::Page { url }, (*width, *height))
        }
    };
    let (error, error_measured) = seen.error.unzip();
    let (StimulusSurface { id, step, .. }, error_measured) =
        (surface, error_measured.unwrap_or(false));
    Some(Surface {
        id,
        step,
        name,
        background,
        width,
        height,
        duration_ms,
        trials: seen.trials,
        excluded_trials: seen.excluded_trials,
        error,
        error_measured,
    })
}

/// A page's address comes from a participant, so one that leaves the site gives the site's own.
fn within(home: &str, page: &str) -> String {
    const HERE: &str = "http://tacit.invalid";
    let resolved = || {
        let base = Url::parse(HERE).ok()?.join(home).ok()?;
        let page = base.join(page).ok().filter(|page| page.origin() == base.origin())?;
        match page.as_str().strip_prefix(HERE) {
            Some(path) => path.starts_with(home).then(|| path.to_owned()),
            None => Some(page.into()),
        }
    };
    resolved().unwrap_or_else(|| home.to_owned())
}

/// Get a surface's areas of interest
#[utoipa::path(get, path = "/studies/{id}/surfaces/{surface}/areas", params(SurfacePath, Scope), responses((status = 200, body = Areas)))]
async fn get_areas(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<SurfacePath>,
    Query(scope): Query<Scope>,
) -> Result<Json<Areas>> {
    let set = super::set_for(&app, &access, &scope).await?;
    let StoredSurface { areas, areas_revision, .. } = set.surface(&app.db, &path.surface).await?;
    Ok(Json(Areas { areas, revision: scope.analysis.is_none().then_some(areas_revision) }))
}

/// Replace a surface's areas of interest
#[utoipa::path(put, path = "/studies/{id}/surfaces/{surface}/areas", params(SurfacePath), request_body = Areas, responses((status = 200, body = Areas)))]
async fn put_areas(
    State(app): State<App>,
    access: Owner,
    Path(path): Path<SurfacePath>,
    Input(areas): Input<Areas>,
) -> Result<Json<Areas>> {
    let study = access.study;
    let design = studies::design(&app.db, study.id, study.revision).await?;
    let surface = stored(&app.db, study.id, &design, Some(&path.surface)).await?.pop();
    let surface = surface.ok_or_else(|| Error::not_found("surface"))?.surface;
    let revision = set_areas(&app.db, study.id, surface, &areas).await?;
    Ok(Json(Areas { revision: Some(revision), ..areas }))
}

#[cfg(test)]
mod tests {
    use super::within;

    #[test]
    fn a_pages_address_cannot_leave_its_site() {
        assert_eq!(within("/sites/key/", "cart?item=2"), "/sites/key/cart?item=2");
        assert_eq!(
            within("https://shop.example/", "https://shop.example/cart"),
            "https://shop.example/cart"
        );
        for stray in ["../../api/v1/studies", "//other.example/", "javascript:void(0)"] {
            assert_eq!(within("/sites/key/", stray), "/sites/key/");
        }
        assert_eq!(
            within("https://shop.example/", "https://other.example/"),
            "https://shop.example/"
        );
    }
}

//! The things that gaze is shown on, and their areas.

use std::collections::HashMap;

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use tacit_pipeline::{Source, StimulusSurface, typical_error};
use tacit_protocol::analysis::{Areas, Background, Scope, SessionQuality, Surface};
use tacit_protocol::study::{Design, SiteSource, Step};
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
    duration_ms: f64,
    error: Option<([f64; 2], bool)>,
}

/// A calibration's trials: each one's surface, duration and degree.
type Visits = Vec<(String, f64, [f64; 2])>;

async fn seen(app: &App, roster: &AnalysisSet, scope: &Scope) -> Result<HashMap<String, Seen>> {
    let load = |missing: Vec<Uuid>| async {
        let visits =
            "select calibration_id, json_agg(json_build_array(surface_id, duration_ms, degree))
             from trials where calibration_id = any($1) group by 1";
        let visits: Vec<(Uuid, sqlx::types::Json<Visits>)> =
            sqlx::query_as(visits).bind(missing).fetch_all(&app.db).await?;
        Ok(visits.into_iter().map(|(id, visits)| (id, visits.0)).collect())
    };
    let (shown, key) = (roster.shown(scope), (roster.study, roster.analysis));
    let wanted = super::gaze::calibrations(&shown);
    let visits =
        app.caches.studies.by_calibration(key, &wanted, roster.calibrations(), load).await?;
    let mut surfaces = HashMap::<&str, (f64, Vec<(&SessionQuality, [f64; 2])>)>::new();
    for (calibration, session) in shown {
        for (surface, duration_ms, degree) in visits[&calibration].as_deref().into_iter().flatten()
        {
            let (longest_ms, degrees) = surfaces.entry(surface).or_default();
            *longest_ms = longest_ms.max(*duration_ms);
            degrees.push((session, *degree));
        }
    }
    let each = surfaces.into_iter().map(|(id, (duration_ms, degrees))| {
        let trials = degrees.len() as u32;
        (id.to_owned(), Seen { trials, duration_ms, error: typical_error(&degrees) })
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
    let roster = AnalysisSet::of(&app, &access.study, &scope).await?;
    let design = &roster.settings.design;
    let seen = app.caches.small.get((roster.stamp, &scope), seen(&app, &roster, &scope)).await?;
    let uploads = stimuli::of_study(&app.db, roster.study).await?;
    let listed = |StoredSurface { stage, areas, .. }: StoredSurface| {
        let planned = design
            .step(&stage.step)
            .and_then(StimulusSurface::of_step)
            .is_some_and(|own| own.id == stage.id);
        let seen =
            seen.get(&stage.id).copied().or((planned || !areas.is_empty()).then(Seen::default))?;
        describe(stage, seen, design, &uploads)
    };
    let mut surfaces: Vec<_> =
        roster.surfaces(&app.db, None).await?.into_iter().filter_map(listed).collect();
    surfaces.sort_by_key(|surface| {
        let place = design.steps.iter().position(|step| step.id == surface.step);
        (place.unwrap_or(usize::MAX), std::cmp::Reverse(surface.trials))
    });
    Ok(Json(page(&surfaces, paging, Surface::clone)))
}

fn describe(
    stage: StimulusSurface,
    seen: Seen,
    design: &Design,
    uploads: &HashMap<Uuid, StoredStimulus>,
) -> Option<Surface> {
    let media = |stimulus| uploads.get(stimulus)?.stimulus.media.clone();
    let step = design.step(&stage.step).map(Step::title);
    let (mut name, mut duration_ms) = (step.unwrap_or(&stage.step).to_owned(), seen.duration_ms);
    let (background, (width, height)) = match &stage.source {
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
            name = format!("{name}: {}", stage.source.name());
            let url = match site {
                SiteSource::Hosted { stimulus } => within(&media(stimulus)?.url, url),
                SiteSource::Live { url: home } => within(home, url),
            };
            (Background::Page { url }, (*width, *height))
        }
    };
    let (error, error_measured) = seen.error.unzip();
    let (StimulusSurface { id, step, .. }, error_measured) =
        (stage, error_measured.unwrap_or(false));
    Some(Surface {
        id,
        step,
        name,
        background,
        width,
        height,
        duration_ms,
        trials: seen.trials,
        excluded_trials: 0,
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
    let roster = AnalysisSet::of(&app, &access.study, &scope).await?;
    let StoredSurface { areas, areas_revision, .. } =
        roster.surface(&app.db, &path.surface).await?;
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
    let stage = surface.ok_or_else(|| Error::not_found("surface"))?.stage;
    let revision = set_areas(&app.db, study.id, stage, &areas).await?;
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

//! The routes of a Trials step's results.

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use tacit_pipeline::experiment::{Experiment, Performance, summaries, time_course};
use tacit_protocol::analysis::{
    Alignment, Contrast, RowStanding, Scope, TimeCourse, TrialSplit, TrialSummary,
};
use tacit_protocol::study::Design;
use tacit_protocol::trials::Trials;
use tacit_protocol::{Paged, Paging};
use utoipa::IntoParams;
use utoipa_axum::routes;
use uuid::Uuid;

use super::quality::page;
use crate::access::Viewer;
use crate::analysis::store;
use crate::background::blocking;
use crate::http::Routes;
use crate::{App, Error, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_time_course))
        .routes(routes!(list_trial_summaries))
        .routes(routes!(list_rows))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct StepPath {
    /// The id of a Trials step.
    step: String,
}

/// What `work` makes of the step's tables, the latest first, and of each session's rows.
async fn compute<T: Send + 'static>(
    app: &App,
    access: &Viewer,
    StepPath { step }: StepPath,
    scope: Scope,
    work: impl FnOnce(&[&Trials], &[Performance]) -> Result<T> + Send + 'static,
) -> Result<T> {
    let set = super::set_for(app, access, &scope).await?;
    let designs = app.caches.small.get(set.stamp, set.designs(&app.db)).await?;
    let wanted = super::gaze::results(&set.shown(&scope));
    let load = |missing: Vec<Uuid>| async move { store::looks(&app.db, &missing).await };
    let looks = app
        .caches
        .large
        .by_result((set.study, set.analysis()), &wanted, set.results(), load)
        .await?;
    let compute = move || {
        fn trials<'a>(design: &'a Design, step: &str) -> Option<&'a Trials> {
            design.step(step)?.trials()
        }
        let all = [&set.settings.design].into_iter().chain(designs.values().rev());
        let tables: Vec<_> = all.filter_map(|design| trials(design, &step)).collect();
        if tables.is_empty() {
            return Err(Error::not_found("Trials step"));
        }
        let experiments = designs.iter().filter_map(|(revision, design)| {
            Some((*revision, Experiment::new(&step, trials(design, &step)?)))
        });
        let experiments: std::collections::HashMap<_, _> = experiments.collect();
        let performances = set.shown_entries(&scope).filter_map(|entry| {
            let rows = looks.get(&entry.result?.id)?.as_deref()?;
            Some(Performance {
                session: &entry.quality,
                experiment: experiments.get(&entry.revision)?,
                rows,
            })
        });
        work(&tables, &Vec::from_iter(performances))
    };
    blocking(compute).await?
}

fn column<'a>(split: &'a TrialSplit, tables: &[&Trials]) -> Result<Option<&'a str>> {
    match split.column.as_deref() {
        Some(name) if tables.iter().all(|trials| trials.table.column(name).is_none()) => {
            Err(Error::invalid("column", format!("The table has no column `{name}`.")))
        }
        column => Ok(column),
    }
}

/// Get the share of looks to each role over time, and test two curves against each other
#[utoipa::path(get, path = "/studies/{id}/steps/{step}/time-course", params(StepPath, Scope, Alignment, TrialSplit, Contrast), responses((status = 200, body = TimeCourse)))]
async fn get_time_course(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<StepPath>,
    Query(scope): Query<Scope>,
    Query(alignment): Query<Alignment>,
    Query(split): Query<TrialSplit>,
    Query(contrast): Query<Contrast>,
) -> Result<Json<TimeCourse>> {
    let work = move |tables: &[&Trials], all: &[Performance]| {
        Error::check(alignment.faults(tables.iter().copied()))?;
        let event = alignment.event.as_deref().or(tables[0].usual_event()).unwrap_or_default();
        Ok(Json(time_course(all, event, &alignment, column(&split, tables)?, &contrast)))
    };
    compute(&app, &access, path, scope, work).await
}

/// List responses, dwell, and first and last looks, by group and by a column's values
#[utoipa::path(get, path = "/studies/{id}/steps/{step}/summaries", params(StepPath, Scope, TrialSplit, Paging), responses((status = 200, body = Paged<TrialSummary>)))]
async fn list_trial_summaries(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<StepPath>,
    Query(scope): Query<Scope>,
    Query(split): Query<TrialSplit>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<TrialSummary>>> {
    let work = move |tables: &[&Trials], all: &[Performance]| {
        Ok(Json(page(&summaries(all, column(&split, tables)?), paging, TrialSummary::clone)))
    };
    compute(&app, &access, path, scope, work).await
}

/// List the rows as they were shown, each with its response and its quality
#[utoipa::path(get, path = "/studies/{id}/steps/{step}/rows", params(StepPath, Scope, Paging), responses((status = 200, body = Paged<RowStanding>)))]
async fn list_rows(
    State(app): State<App>,
    access: Viewer,
    Path(path): Path<StepPath>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<RowStanding>>> {
    let work = move |_: &[&Trials], all: &[Performance]| {
        let rows = all.iter().flat_map(|each| {
            each.rows
                .iter()
                .filter_map(|looks| Some((each.session.session_id, each.experiment.read(looks)?)))
        });
        Ok(Json(page(&Vec::from_iter(rows), paging, |(session, reading)| {
            reading.standing(*session)
        })))
    };
    compute(&app, &access, path, scope, work).await
}

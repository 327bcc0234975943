//! The routes of a study's overview, its sessions' quality and its exclusions.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use tacit_protocol::analysis::{
    ExclusionRules, ManualExclusion, Overview, QualityQuery, QualitySort, Scope, SessionQuality,
    TrialStanding,
};
use tacit_protocol::session::Session;
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::{Owner, Viewer};
use crate::analysis::set;
use crate::db::sql;
use crate::http::{Input, Routes};
use crate::{App, Error, Result};

const NOTE_LENGTH: usize = 1_000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_overview))
        .routes(routes!(list_quality))
        .routes(routes!(list_trial_quality))
        .routes(routes!(get_exclusion_rules, set_exclusion_rules))
        .routes(routes!(set_manual_exclusion, remove_manual_exclusion))
}

/// One page of a list that is in memory.
pub(super) fn page<T, U>(items: &[T], paging: Paging, show: impl FnMut(&T) -> U) -> Paged<U> {
    let wanted = items.iter().skip(paging.offset() as usize).take(paging.limit() as usize);
    paging.page(wanted.map(show).collect(), items.len() as i64)
}

/// Get a study's counts, drop-out and errors
#[utoipa::path(get, path = "/studies/{id}/overview", params(Scope), responses((status = 200, body = Overview)))]
async fn get_overview(
    State(app): State<App>,
    access: Viewer,
    Query(scope): Query<Scope>,
) -> Result<Json<Overview>> {
    let set = super::set_for(&app, &access, &scope).await?;
    let (method, design) = (set.settings.method, &set.settings.design);
    let overview =
        async { Ok(tacit_pipeline::results::overview(method, design, &set.within(&scope))) };
    Ok(Json(Overview::clone(&*app.caches.small.get((&set.stamp, &scope), overview).await?)))
}

/// List each trial's expected error and flags, and why it does not count
#[utoipa::path(get, path = "/studies/{id}/trial-quality", params(Scope, Paging), responses((status = 200, body = Paged<TrialStanding>)))]
async fn list_trial_quality(
    State(app): State<App>,
    access: Viewer,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<TrialStanding>>> {
    let set = super::set_for(&app, &access, &scope).await?;
    let results =
        Vec::from_iter(set.within(&scope).iter().filter_map(|entry| Some(entry.result?.id)));
    let total = sql("select count(*) from trials where result_id = any($1)").bind(&results);
    let total = total.values(&app.db).await?.pop().unwrap_or(0);
    let trials = sql("select session_id, surface_id, duration_ms, exclusion, quality
         from trials join results on id = result_id where result_id = any($1)
         order by session_id, surface_id limit $2 offset $3");
    let trials = trials.bind(&results).bind(paging.limit()).bind(paging.offset());
    Ok(Json(paging.page(trials.all(&app.db).await?, total)))
}

/// List the quality of a study's sessions
#[utoipa::path(get, path = "/studies/{id}/quality", params(Scope, QualityQuery, Paging), responses((status = 200, body = Paged<SessionQuality>)))]
async fn list_quality(
    State(app): State<App>,
    access: Viewer,
    Query(scope): Query<Scope>,
    Query(query): Query<QualityQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<SessionQuality>>> {
    let set = super::set_for(&app, &access, &scope).await?;
    let mut rows: Vec<_> = set.within(&scope).into_iter().map(|entry| &entry.quality).collect();
    rows.retain(|row| {
        (query.grade.is_none() || query.grade == row.grade)
            && query.excluded.is_none_or(|excluded| excluded == row.exclusion.is_some())
    });
    tacit_pipeline::results::sort(
        &mut rows,
        query.sort.unwrap_or(QualitySort::Started),
        query.descending,
    );
    Ok(Json(page(&rows, paging, |&row| row.clone())))
}

/// Get a study's exclusion rules
#[utoipa::path(get, path = "/studies/{id}/exclusion-rules", responses((status = 200, body = ExclusionRules)))]
async fn get_exclusion_rules(
    State(app): State<App>,
    access: Viewer,
) -> Result<Json<ExclusionRules>> {
    Ok(Json(set::rules(&app.db, access.study.id).await?))
}

/// Set a study's exclusion rules
#[utoipa::path(put, path = "/studies/{id}/exclusion-rules", request_body = ExclusionRules, responses((status = 200, body = ExclusionRules)))]
async fn set_exclusion_rules(
    State(app): State<App>,
    access: Owner,
    Input(rules): Input<ExclusionRules>,
) -> Result<Json<ExclusionRules>> {
    Error::check(tacit_pipeline::results::rule_faults(&rules))?;
    let set = sql(
        "insert into exclusion_rules values ($1, $2) on conflict (study_id) do update set rules = $2",
    );
    set.bind(access.study.id).bind(sqlx::types::Json(&rules)).run(&app.db).await?;
    Ok(Json(rules))
}

/// Exclude or keep a session by hand, whatever the rules say
#[utoipa::path(put, path = "/sessions/{id}/exclusion", request_body = ManualExclusion, responses((status = 204)))]
async fn set_manual_exclusion(
    State(app): State<App>,
    access: Owner<Session>,
    Input(decision): Input<ManualExclusion>,
) -> Result<StatusCode> {
    if decision.note.chars().count() > NOTE_LENGTH {
        return Err(Error::invalid(
            "note",
            format!("A note has at most {NOTE_LENGTH} characters."),
        ));
    }
    let set = sql(
        "insert into manual_exclusions values ($1, $2, $3) on conflict (session_id) do update set decision = $3",
    );
    set.bind(access.item.id)
        .bind(access.study.id)
        .bind(sqlx::types::Json(decision))
        .run(&app.db)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Leave a session to the exclusion rules again
#[utoipa::path(delete, path = "/sessions/{id}/exclusion", responses((status = 204)))]
async fn remove_manual_exclusion(
    State(app): State<App>,
    access: Owner<Session>,
) -> Result<StatusCode> {
    sql("delete from manual_exclusions where session_id = $1")
        .bind(access.item.id)
        .run(&app.db)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

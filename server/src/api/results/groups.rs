//! The routes of answers, of tags, and of what else results can be split by.

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use tacit_pipeline::results::answer_summaries;
use tacit_protocol::account::Role;
use tacit_protocol::analysis::{AnswerSummary, Factor, Scope, Tagged};
use tacit_protocol::trials::Sheet;
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use super::quality::page;
use crate::access::{Owner, Viewer};
use crate::analysis::groups;
use crate::http::Routes;
use crate::stimuli::upload;
use crate::{App, Result};

const TAG_ROWS: usize = 50_000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_factors))
        .routes(routes!(list_answers))
        .routes(routes!(set_tags, delete_tags))
}

/// List what results can be split by
#[utoipa::path(get, path = "/studies/{id}/factors", params(Scope, Paging), responses((status = 200, body = Paged<Factor>)))]
async fn list_factors(
    State(app): State<App>,
    access: Viewer,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Factor>>> {
    let set = super::set_for(&app, &access, &scope).await?;
    let (entries, is_owner) = (set.within(&scope), access.role == Role::Owner);
    let factors = groups::factors(&app.db, &set.settings.design, &entries, is_owner);
    let factors = app.caches.small.get((set.stamp, &scope, is_owner), factors).await?;
    Ok(Json(page(&factors, paging, Factor::clone)))
}

/// List each question's answers, by condition or group
#[utoipa::path(get, path = "/studies/{id}/answers", params(Scope, Paging), responses((status = 200, body = Paged<AnswerSummary>)))]
async fn list_answers(
    State(app): State<App>,
    access: Viewer,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<AnswerSummary>>> {
    let set = super::set_for(&app, &access, &scope).await?;
    let summarise = async {
        let entries = Vec::from_iter(set.shown_entries(&scope));
        let answers = groups::answers(&app.db, &entries).await?;
        let own = entries.iter().filter_map(|entry| {
            Some((&entry.quality, answers.get(&entry.quality.calibration_id?)?.as_slice()))
        });
        Ok(answer_summaries(&set.settings.design, &Vec::from_iter(own)))
    };
    let summaries = app.caches.small.get((set.stamp, &scope), summarise).await?;
    Ok(Json(page(&summaries, paging, AnswerSummary::clone)))
}

/// Replace the subjects' tags with those of a CSV or xlsx file
///
/// One column holds pseudonyms or recruitment ids, and each other is a tag. Frozen analyses keep the tags that they had.
#[utoipa::path(put, path = "/studies/{id}/tags", request_body(content = String, content_type = "application/octet-stream"), responses((status = 200, body = Tagged)))]
async fn set_tags(State(app): State<App>, access: Owner, body: Body) -> Result<Json<Tagged>> {
    let table = upload::sheet(&app, body, TAG_ROWS).await?;
    let (tagged, has_ids) = groups::set_tags(&app.db, access.study.id, &table).await?;
    if has_ids {
        access.release_ids(&app.db, "those in a table of tags").await?;
    }
    Ok(Json(tagged))
}

/// Remove all tags
#[utoipa::path(delete, path = "/studies/{id}/tags", responses((status = 204)))]
async fn delete_tags(State(app): State<App>, access: Owner) -> Result<StatusCode> {
    groups::set_tags(&app.db, access.study.id, &Sheet::default()).await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Uploading, listing and deleting stimuli.

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use tacit_protocol::stimulus::{Stimulus, Unpacked, Upload};
use tacit_protocol::trials::Sheet;
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::{Owner, Viewer};
use crate::db::sql;
use crate::http::{Created, Routes, created};
use crate::jobs::Task;
use crate::names::checked_name;
use crate::stimuli::{StoredStimulus, upload};
use crate::studies::StoredStudy;
use crate::{App, Error, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_stimuli, upload_stimulus))
        .routes(routes!(upload_archive))
        .routes(routes!(read_table))
        .routes(routes!(get_stimulus, delete_stimulus))
        .merge(super::reference_gaze::routes())
}

/// List a study's stimuli
#[utoipa::path(get, path = "/studies/{id}/stimuli", params(Paging), responses((status = 200, body = Paged<Stimulus>)))]
async fn list_stimuli(
    State(app): State<App>,
    access: Viewer,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Stimulus>>> {
    let stimuli =
        sql("select * from stimulus_documents where study_id = $1 order by created_at, id");
    Ok(Json(stimuli.bind(access.study.id).page(&app.db, paging).await?))
}

/// Upload a video, a picture, a sound or a site
///
/// The body is the file itself. A sound is known by its name's ending. A job then prepares it; follow its `state` and `progress`.
#[utoipa::path(post, path = "/studies/{id}/stimuli", params(Upload), request_body(content = String, content_type = "application/octet-stream"), responses((status = 201, body = Stimulus)))]
async fn upload_stimulus(
    State(app): State<App>,
    access: Owner,
    Query(Upload { name, site }): Query<Upload>,
    body: Body,
) -> Result<Created<Stimulus>> {
    let name = checked_name("name", &name)?;
    let file = upload::receive(&app, body, u64::from(app.config.max_upload_mb) * 1_000_000).await?;
    let stored = if site {
        crate::sites::add_upload(&app, access.study.id, &name, file.path()).await?
    } else {
        crate::stimuli::add_file(&app, access.study.id, &name, file.path()).await?
    };
    Ok(created(stored.stimulus))
}

/// Upload the pictures, videos and sounds in a zip archive
#[utoipa::path(post, path = "/studies/{id}/archives", request_body(content = String, content_type = "application/octet-stream"), responses((status = 201, body = Unpacked)))]
async fn upload_archive(
    State(app): State<App>,
    access: Owner,
    body: Body,
) -> Result<Created<Unpacked>> {
    let file = upload::receive(&app, body, u64::from(app.config.max_upload_mb) * 1_000_000).await?;
    Ok(created(crate::stimuli::archive::add(&app, access.study.id, file.path()).await?))
}

/// Read a CSV or xlsx file as the table of a Trials step
///
/// Nothing is stored. Put the answer into the step's `table`.
#[utoipa::path(post, path = "/studies/{id}/tables", request_body(content = String, content_type = "application/octet-stream"), responses((status = 200, body = Sheet)))]
async fn read_table(State(app): State<App>, _: Owner, body: Body) -> Result<Json<Sheet>> {
    Ok(Json(upload::sheet(&app, body, tacit_protocol::limits::TRIAL_ROWS).await?))
}

/// Get a stimulus
#[utoipa::path(get, path = "/stimuli/{id}", responses((status = 200, body = Stimulus)))]
async fn get_stimulus(access: Viewer<StoredStimulus>) -> Json<Stimulus> {
    Json(access.item.stimulus)
}

/// Delete a stimulus that no step and no participant needs
#[utoipa::path(delete, path = "/stimuli/{id}", responses((status = 204)))]
async fn delete_stimulus(
    State(app): State<App>,
    access: Owner<StoredStimulus>,
) -> Result<StatusCode> {
    let StoredStimulus { stimulus, content_hash, .. } = access.item;
    let mut tx = app.db.begin().await?;
    let study = StoredStudy::lock(&mut tx, stimulus.study_id).await?;
    let needed = sql(
        "select exists (
            select from revisions r
            where study_id = $1
                and jsonb_path_exists(design, '$.steps[*].**.stimulus ? (@ == $id)', jsonb_build_object('id', $3::uuid))
                and (number = $2 or exists (
                    select from sessions where study_id = $1 and revision = r.number and not preview)))",
    );
    if needed
        .bind(study.id)
        .bind(i64::from(study.revision))
        .bind(stimulus.id)
        .value(&mut *tx)
        .await?
    {
        return Err(Error::conflict("A step shows this stimulus, or participants have seen it."));
    }
    sql("delete from stimuli where id = $1").bind(stimulus.id).run(&mut *tx).await?;
    Task::DeleteFiles { study: study.id, content_hash: Some(content_hash) }
        .enqueue(&mut *tx)
        .await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

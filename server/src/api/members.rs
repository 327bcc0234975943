//! Who a study is shared with.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use tacit_protocol::account::{Member, Role, Share};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::{Owner, Viewer};
use crate::db::{sql, word};
use crate::http::{Created, Input, Routes, created};
use crate::studies::StoredStudy;
use crate::{App, Error, Result, accounts};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_members, share_study)).routes(routes!(remove_member))
}

/// List who can see a study
#[utoipa::path(get, path = "/studies/{id}/members", params(Paging), responses((status = 200, body = Paged<Member>)))]
async fn list_members(
    State(app): State<App>,
    access: Viewer,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Member>>> {
    let members =
        sql("select role, json_build_object('id', id, 'email', email, 'name', name) as account
         from members join accounts on id = account_id where study_id = $1 order by role, email");
    Ok(Json(members.bind(access.study.id).page(&app.db, paging).await?))
}

/// Share a study, or change someone's role
#[utoipa::path(post, path = "/studies/{id}/members", request_body = Share, responses((status = 201, body = Member)))]
async fn share_study(
    State(app): State<App>,
    access: Owner,
    Input(Share { email, role }): Input<Share>,
) -> Result<Created<Member>> {
    let id = accounts::find_by_email(&app.db, &email).await?;
    set_role(&app, access.study.id, id, Some(role)).await?;
    let account = sql("select id, email, name from accounts where id = $1").bind(id);
    Ok(created(Member { account: account.one(&app.db).await?, role }))
}

/// Stop sharing a study with someone
///
/// The study gets a new preview link, and previews that are under way end.
#[utoipa::path(delete, path = "/studies/{id}/members/{account}", params(("id" = Uuid, Path), ("account" = Uuid, Path)), responses((status = 204)))]
async fn remove_member(
    State(app): State<App>,
    _: Owner,
    Path((id, account)): Path<(Uuid, Uuid)>,
) -> Result<StatusCode> {
    set_role(&app, id, account, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn set_role(app: &App, study: Uuid, account: Uuid, role: Option<Role>) -> Result<()> {
    let mut tx = app.db.begin().await?;
    StoredStudy::lock(&mut tx, study).await?;
    match role {
        Some(role) => {
            let set = sql("insert into members values ($1, $2, $3)
                 on conflict (study_id, account_id) do update set role = excluded.role");
            set.bind(study).bind(account).bind(word(role)).run(&mut *tx).await?;
        }
        None => accounts::remove_from_studies(&mut tx, account, Some(study)).await?,
    }
    let owned = sql("select exists (select from members where study_id = $1 and role = 'owner')");
    if !owned.bind(study).value::<bool>(&mut *tx).await? {
        return Err(Error::conflict("A study needs an owner. Make someone else one first."));
    }
    Ok(tx.commit().await?)
}

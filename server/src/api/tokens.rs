//! Bearer tokens for REST clients. A token can do no more than its account can.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use tacit_protocol::account::{NewToken, Token};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::{Admin, SignedIn};
use crate::accounts::{Credential, revoke};
use crate::db::sql;
use crate::http::{Created, Input, Routes, created};
use crate::names::checked_name;
use crate::{App, Error, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_tokens, create_token)).routes(routes!(revoke_token))
}

/// List your tokens
#[utoipa::path(get, path = "/tokens", security(("cookie" = [])), params(Paging), responses((status = 200, body = Paged<Token>)))]
async fn list_tokens(
    State(app): State<App>,
    SignedIn(account): SignedIn,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Token>>> {
    let tokens = sql("select id, name, scope, study_id, created_at from credentials
         where kind = 'token' and account_id = $1 order by created_at desc");
    Ok(Json(tokens.bind(account.id).page(&app.db, paging).await?))
}

/// Create a token
#[utoipa::path(post, path = "/tokens", security(("cookie" = [])), request_body = NewToken, responses((status = 201, body = Token)))]
async fn create_token(
    State(app): State<App>,
    SignedIn(account): SignedIn,
    admin: Admin,
    Input(NewToken { name, scope, study_id }): Input<NewToken>,
) -> Result<Created<Token>> {
    let name = checked_name("name", &name)?;
    if let Some(study) = study_id {
        admin.role_in(&app.db, study).await?.ok_or_else(|| Error::not_found("study"))?;
    }
    let token =
        Credential::Token { account: Some(account.id), name: &name, scope, study: study_id };
    let issued = token.issue(&app.db).await?;
    let (id, created_at, secret) = (issued.id, issued.created_at, Some(issued.secret));
    Ok(created(Token { id, name, scope, study_id, created_at, secret }))
}

/// Revoke a token
#[utoipa::path(delete, path = "/tokens/{id}", security(("cookie" = [])), responses((status = 204)))]
async fn revoke_token(
    State(app): State<App>,
    SignedIn(account): SignedIn,
    Path(id): Path<Uuid>,
) -> Result<StatusCode> {
    revoke(&app.db, "token", id, account.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

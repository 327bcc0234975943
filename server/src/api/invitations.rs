//! Links by which further administrators make their accounts.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use chrono::TimeDelta;
use tacit_protocol::account::{Invitation, NewInvitation};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::SignedIn;
use crate::accounts::{Credential, LINK_DAYS, checked_email, revoke};
use crate::db::sql;
use crate::http::{Created, Input, Routes, created};
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_invitations, invite)).routes(routes!(revoke_invitation))
}

/// List your open invitations
#[utoipa::path(get, path = "/invitations", security(("cookie" = [])), params(Paging), responses((status = 200, body = Paged<Invitation>)))]
async fn list_invitations(
    State(app): State<App>,
    SignedIn(account): SignedIn,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Invitation>>> {
    let invitations = sql("select id, name as email, expires_at from credentials
         where kind = 'invitation' and account_id = $1 and expires_at > now()
         order by created_at desc");
    Ok(Json(invitations.bind(account.id).page(&app.db, paging).await?))
}

/// Invite an administrator
///
/// Tacit sends no email: pass the link on yourself.
#[utoipa::path(post, path = "/invitations", security(("cookie" = [])), request_body = NewInvitation, responses((status = 201, body = Invitation)))]
async fn invite(
    State(app): State<App>,
    SignedIn(account): SignedIn,
    Input(form): Input<NewInvitation>,
) -> Result<Created<Invitation>> {
    let email = checked_email(&form.email)?;
    let issued = Credential::Invitation { by: account.id, email: &email }.issue(&app.db).await?;
    Ok(created(Invitation {
        id: issued.id,
        email,
        expires_at: issued.created_at + TimeDelta::days(LINK_DAYS),
        link: Some(format!("/invitation#{}", issued.secret)),
    }))
}

/// Take back an invitation
#[utoipa::path(delete, path = "/invitations/{id}", security(("cookie" = [])), responses((status = 204)))]
async fn revoke_invitation(
    State(app): State<App>,
    SignedIn(account): SignedIn,
    Path(id): Path<Uuid>,
) -> Result<StatusCode> {
    revoke(&app.db, "invitation", id, account.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Who is calling.

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum_extra::extract::CookieJar;
use serde::Deserialize;
use sqlx::PgPool;
use tacit_protocol::ProblemCode;
use tacit_protocol::account::{Account, Role, Scope};
use uuid::Uuid;

use crate::accounts::LOGIN_COOKIE;
use crate::db::sql;
use crate::http::origin::ForeignOrigin;
use crate::sessions::TOKEN_PREFIX;
use crate::{App, Error, Result, secret};

pub enum Caller {
    Admin(Admin),
    /// The holder of this session's token.
    Participant(Uuid),
}

/// Someone signed in, or the holder of an API token.
#[derive(Clone, Deserialize)]
pub struct Admin {
    /// The operator, whose tokens come from the command line, has none.
    pub account: Option<Account>,
    /// The only study that the token opens.
    pub only_study: Option<Uuid>,
    scope: Scope,
    signed_in: bool,
}

/// A person at the dashboard. Tokens cannot make tokens, invite or change passwords.
pub struct SignedIn(pub Account);

fn unauthenticated(detail: &str) -> Error {
    Error::refused(ProblemCode::Unauthenticated, detail)
}

impl Caller {
    pub async fn from_token(db: &PgPool, token: &str) -> Result<Self> {
        let caller = if token.starts_with(TOKEN_PREFIX) {
            let session = sql("select id from sessions where token_hash = $1");
            session.bind(secret::hash(token)).values(db).await?.pop().map(Self::Participant)
        } else {
            Admin::find(db, "token", token).await?.map(Self::Admin)
        };
        caller.ok_or_else(|| unauthenticated("This token is unknown, revoked or erased."))
    }

    pub fn admin(&self) -> Result<&Admin> {
        match self {
            Self::Admin(admin) => Ok(admin),
            Self::Participant(_) => Err(Error::forbidden("A session's token cannot do this.")),
        }
    }

    /// For the audit log.
    pub fn name(&self) -> &str {
        match self {
            Self::Admin(Admin { account: Some(account), .. }) => &account.email,
            Self::Admin(_) => "operator",
            Self::Participant(_) => "participant",
        }
    }
}

impl Admin {
    async fn find(db: &PgPool, kind: &str, secret: &str) -> Result<Option<Self>> {
        sql("select scope, study_id as only_study, kind = 'login' as signed_in,
                (select json_build_object('id', id, 'email', email, 'name', name)
                 from accounts where id = account_id) as account
             from credentials where hash = $1 and kind = $2 and expires_at > now()")
        .bind(secret::hash(secret))
        .bind(kind)
        .optional(db)
        .await
    }

    pub fn account_id(&self) -> Option<Uuid> {
        self.account.as_ref().map(|account| account.id)
    }

    /// Refuses a token that is confined to one study.
    pub fn require_unconfined(&self) -> Result<()> {
        match self.only_study {
            Some(_) => Err(Error::forbidden("This token is confined to one study.")),
            None => Ok(()),
        }
    }

    pub async fn role_in(&self, db: &PgPool, study: Uuid) -> Result<Option<Role>> {
        if self.only_study.is_some_and(|only| only != study) {
            return Ok(None);
        }
        let Some(account) = self.account_id() else { return Ok(Some(Role::Owner)) };
        let owns =
            sql("select role = 'owner' from members where study_id = $1 and account_id = $2");
        let owns: Option<bool> = owns.bind(study).bind(account).values(db).await?.pop();
        Ok(owns.map(|owns| if owns { Role::Owner } else { Role::Viewer }))
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let caller = if let Some(header) = parts.headers.get(AUTHORIZATION) {
            match header.to_str().unwrap_or_default().split_once(' ') {
                Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                    Some(Self::from_token(&app.db, token.trim()).await?)
                }
                _ => None,
            }
        } else {
            None
        };
        // A proxy's own password may fill the header, so the cookie counts beside other schemes.
        let caller = match (caller, CookieJar::from_headers(&parts.headers).get(LOGIN_COOKIE)) {
            (None, Some(login)) => {
                Admin::find(&app.db, "login", login.value()).await?.map(Self::Admin)
            }
            (caller, _) => caller,
        };
        match caller {
            None => Err(unauthenticated("Sign in, or send `Authorization: Bearer TOKEN`.")),
            Some(Self::Admin(Admin { scope: Scope::Read, .. })) if !parts.method.is_safe() => {
                Err(Error::forbidden("This token can only read."))
            }
            Some(caller) => Ok(caller),
        }
    }
}

impl FromRequestParts<App> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        ForeignOrigin::of(parts).refuse()?;
        Caller::from_request_parts(parts, app).await?.admin().cloned()
    }
}

impl FromRequestParts<App> for SignedIn {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        match Admin::from_request_parts(parts, app).await? {
            Admin { account: Some(account), signed_in: true, .. } => Ok(Self(account)),
            _ => Err(Error::forbidden("A token cannot do this; sign in.")),
        }
    }
}

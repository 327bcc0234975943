//! Administrators, and the secrets by which they are known.

pub mod password;

use chrono::{DateTime, TimeDelta, Utc};
pub use password::reset_password;
use serde::Deserialize;
use sqlx::{PgExecutor, PgPool};
use tacit_protocol::account::Scope;
use uuid::Uuid;

use crate::db::{sql, word};
use crate::names::checked_name;
use crate::{Error, Result, secret};

pub const LOGIN_COOKIE: &str = "tacit_login";
pub const LOGIN_DAYS: i64 = 14;
pub const LINK_DAYS: i64 = 7;

/// A secret to give out.
pub enum Credential<'a> {
    Setup,
    Invitation { by: Uuid, email: &'a str },
    Login { account: Uuid },
    Token { account: Option<Uuid>, name: &'a str, scope: Scope, study: Option<Uuid> },
}

#[derive(Deserialize)]
pub struct Issued {
    pub id: Uuid,
    pub created_at: DateTime<Utc>,
    #[serde(skip)]
    pub secret: String,
}

impl Credential<'_> {
    pub async fn issue(self, db: impl PgExecutor<'_>) -> Result<Issued> {
        let (mut scope, mut study) = (Scope::Write, None);
        let (kind, account, name, days) = match self {
            Self::Setup => ("setup", None, "", Some(LINK_DAYS)),
            Self::Invitation { by, email } => ("invitation", Some(by), email, Some(LINK_DAYS)),
            Self::Login { account } => ("login", Some(account), "", Some(LOGIN_DAYS)),
            Self::Token { account, name, scope: own_scope, study: own_study } => {
                (scope, study) = (own_scope, own_study);
                ("token", account, name, None)
            }
        };
        let secret = format!("tacit_{}", secret::token());
        let issued = sql(
            "insert into credentials (id, hash, kind, account_id, name, scope, study_id, expires_at)
             values ($1, $2, $3, $4, $5, $6, $7, coalesce(now() + $8, 'infinity'))
             returning id, created_at",
        )
        .bind(Uuid::new_v4())
        .bind(secret::hash(&secret))
        .bind(kind)
        .bind(account)
        .bind(name)
        .bind(word(scope))
        .bind(study)
        .bind(days.map(TimeDelta::days));
        Ok(Issued { secret, ..issued.one(db).await? })
    }
}

pub async fn revoke(db: &PgPool, kind: &str, id: Uuid, account: Uuid) -> Result<()> {
    let delete = sql("delete from credentials where kind = $1 and id = $2 and account_id = $3");
    match delete.bind(kind).bind(id).bind(account).run(db).await? {
        0 => Err(Error::not_found(kind)),
        _ => Ok(()),
    }
}

pub async fn needs_setup(db: impl PgExecutor<'_>) -> Result<bool> {
    sql("select not exists (select from accounts)").value(db).await
}

/// The path at which the first administrator is created, while there is none.
pub async fn setup_link(db: &PgPool) -> Result<Option<String>> {
    if !needs_setup(db).await? {
        return Ok(None);
    }
    Ok(Some(format!("/setup#{}", Credential::Setup.issue(db).await?.secret)))
}

pub async fn find_by_email(db: impl PgExecutor<'_>, email: &str) -> Result<Uuid> {
    let found = sql("select id from accounts where email = $1").bind(normalised(email));
    let unknown = || Error::invalid("email", "No account has this email address; invite it first.");
    found.values(db).await?.pop().ok_or_else(unknown)
}

/// The studies that would be left without an owner go to the oldest remaining account.
pub async fn delete(db: &PgPool, email: &str) -> Result<()> {
    let mut tx = db.begin().await?;
    let account = find_by_email(&mut *tx, email).await?;
    remove_from_studies(&mut tx, account, None).await?;
    sql("delete from accounts where id = $1").bind(account).run(&mut *tx).await?;
    adopt_studies(&mut tx).await?;
    Ok(tx.commit().await?)
}

/// Ends an account's access to one study, or to all. It may have kept a preview link or have a
/// preview open, so each such study gets a new link, and its previews' tokens end.
pub async fn remove_from_studies(
    tx: &mut sqlx::PgConnection,
    account: Uuid,
    only: Option<Uuid>,
) -> Result<()> {
    let own = sql("select study_id from members
         where account_id = $1 and study_id = coalesce($2, study_id) order by study_id");
    for study in own.bind(account).bind(only).values::<Uuid>(&mut *tx).await? {
        sql("with removed as (delete from members where study_id = $1 and account_id = $2)
             update studies set preview_key = $3 where id = $1")
        .bind(study)
        .bind(account)
        .bind(secret::preview_key())
        .run(&mut *tx)
        .await?;
        // No token has a session's id as its hash.
        let end =
            sql("update sessions set token_hash = uuid_send(id) where study_id = $1 and preview");
        end.bind(study).run(&mut *tx).await?;
    }
    Ok(())
}

pub async fn adopt_studies(tx: &mut sqlx::PgConnection) -> Result<()> {
    sql("insert into members
         select studies.id, oldest.id, 'owner'
         from studies, (select id from accounts order by created_at limit 1) oldest
         where not exists (select from members where study_id = studies.id and role = 'owner')
         on conflict (study_id, account_id) do update set role = 'owner'")
    .run(tx)
    .await?;
    Ok(())
}

pub fn normalised(email: &str) -> String {
    email.trim().to_lowercase()
}

pub fn checked_email(email: &str) -> Result<String> {
    let email = checked_name("email", &normalised(email))?;
    match email.split_once('@') {
        Some((user, host)) if !user.is_empty() && !host.is_empty() && !email.contains(' ') => {
            Ok(email)
        }
        _ => Err(Error::invalid("email", "This is not an email address.")),
    }
}

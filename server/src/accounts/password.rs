//! Hashes and checks passwords.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use sqlx::PgPool;
use tacit_protocol::limits::PASSWORD_MIN_LENGTH;
use tokio::sync::Semaphore;
use uuid::Uuid;

use crate::background::blocking;
use crate::db::sql;
use crate::{Error, Result};

/// Each hash takes 19 MB, so a crowd waits its turn.
static HASHING: Semaphore = Semaphore::const_new(2);

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await;
    blocking(move || (work(), turn).0).await
}

pub async fn hash(field: &str, password: String) -> Result<String> {
    if password.chars().count() < PASSWORD_MIN_LENGTH {
        let message = format!("A password needs {PASSWORD_MIN_LENGTH} characters or more.");
        return Err(Error::invalid(field, message));
    }
    let hash = in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(hash.map_err(|error| anyhow::anyhow!("hashing a password: {error}"))?.to_string())
}

/// The account that these open. An unknown address takes as long as a wrong password.
pub async fn verify(db: &PgPool, email: &str, password: String) -> Result<Option<Uuid>> {
    let found: Option<(Uuid, String)> =
        sqlx::query_as("select id, password_hash from accounts where email = $1")
            .bind(email)
            .fetch_optional(db)
            .await?;
    in_turn(move || {
        let Some((id, stored)) = found else {
            return Argon2::default().hash_password(password.as_bytes()).ok().and(None);
        };
        let stored = PasswordHash::new(&stored).ok()?;
        Argon2::default().verify_password(password.as_bytes(), &stored).ok().map(|()| id)
    })
    .await
}

/// For one who knows their password. It signs the account out everywhere.
pub async fn change_password(db: &PgPool, account: Uuid, password: String) -> Result<()> {
    set_password(db, account, password, &["login"]).await
}

/// For an account that may be in other hands. It ends all that was issued to it or by it.
pub async fn reset_password(db: &PgPool, account: Uuid, password: String) -> Result<()> {
    set_password(db, account, password, &["login", "token", "invitation"]).await
}

async fn set_password(db: &PgPool, account: Uuid, password: String, ended: &[&str]) -> Result<()> {
    sql("with ended as (delete from credentials where account_id = $1 and kind = any($3))
         update accounts set password_hash = $2 where id = $1")
    .bind(account)
    .bind(hash("new_password", password).await?)
    .bind(ended)
    .run(db)
    .await?;
    Ok(())
}

//! `tacit token` and `tacit account`.

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::PgPool;
use tacit_protocol::account::Scope;
use uuid::Uuid;

use crate::accounts::{self, Credential};
use crate::config::Storage;
use crate::db::{Database, sql};
use crate::names::checked_name;
use crate::secret;
use crate::studies::StoredStudy;

#[derive(clap::Subcommand)]
pub enum TokenCommand {
    /// Print a new bearer token for the API
    Create {
        #[command(flatten)]
        token: NewToken,
        #[command(flatten)]
        storage: Storage,
    },
    /// List all tokens
    List(Storage),
    /// Revoke a token
    Revoke {
        /// Its id, from `tacit token list`
        id: Uuid,
        #[command(flatten)]
        storage: Storage,
    },
}

#[derive(clap::Args)]
pub struct NewToken {
    /// What it is for
    #[arg(long, default_value = "command line")]
    name: String,
    /// Opens only what this administrator can see, in place of every study
    #[arg(long, value_name = "EMAIL")]
    account: Option<String>,
    /// Opens only this study
    #[arg(long, value_name = "ID")]
    study: Option<Uuid>,
    /// Lets it read but not write
    #[arg(long)]
    read_only: bool,
}

#[derive(clap::Subcommand)]
pub enum AccountCommand {
    /// Print a new password for an administrator, and end their sign-ins, tokens and invitations
    ResetPassword {
        email: String,
        #[command(flatten)]
        storage: Storage,
    },
    /// Delete an administrator and their tokens; studies that only they own go to the oldest account
    Delete {
        email: String,
        #[command(flatten)]
        storage: Storage,
    },
}

impl TokenCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Create { token, storage } => {
                Database::run(&storage, async |database| token.create(&database.pool).await).await
            }
            Self::List(storage) => on_existing(&storage, list_tokens).await,
            Self::Revoke { id, storage } => {
                on_existing(&storage, async |db| {
                    let revoke = sql("delete from credentials where kind = 'token' and id = $1");
                    ensure!(
                        revoke.bind(id).run(db).await? == 1,
                        "No token has this id; see `tacit token list`."
                    );
                    Ok(())
                })
                .await
            }
        }
    }
}

impl NewToken {
    async fn create(self, db: &PgPool) -> Result<()> {
        let account = match &self.account {
            Some(email) => Some(accounts::find_by_email(db, email).await?),
            None => None,
        };
        if let Some(study) = self.study {
            StoredStudy::load(db, study).await?;
        }
        let name = &checked_name("name", &self.name)?;
        let scope = if self.read_only { Scope::Read } else { Scope::Write };
        println!(
            "{}",
            Credential::Token { account, name, scope, study: self.study }.issue(db).await?.secret
        );
        Ok(())
    }
}

async fn list_tokens(db: &PgPool) -> Result<()> {
    #[derive(Deserialize)]
    struct Listed {
        id: Uuid,
        created_at: DateTime<Utc>,
        scope: String,
        owner: String,
        name: String,
    }

    let tokens =
        sql("select c.id, c.created_at, scope, coalesce(email, 'operator') as owner, c.name
         from credentials c left join accounts on accounts.id = account_id
         where kind = 'token' order by c.created_at");
    for Listed { id, created_at, scope, owner, name } in tokens.all(db).await? {
        println!("{id}\t{}\t{scope}\t{owner}\t{name}", created_at.date_naive());
    }
    Ok(())
}

impl AccountCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::ResetPassword { email, storage } => {
                on_existing(&storage, async |db| {
                    let (account, password) =
                        (accounts::find_by_email(db, &email).await?, secret::readable(20));
                    accounts::reset_password(db, account, password.clone()).await?;
                    println!("{password}");
                    Ok(())
                })
                .await
            }
            Self::Delete { email, storage } => {
                on_existing(&storage, async |db| Ok(accounts::delete(db, &email).await?)).await
            }
        }
    }
}

async fn on_existing(
    storage: &Storage,
    work: impl AsyncFnOnce(&PgPool) -> Result<()>,
) -> Result<()> {
    storage.require_existing()?;
    Database::run(storage, async |database| work(&database.pool).await).await
}

//! Sessions: how they begin and end, and what is stored in them.

mod admission;
mod places;
mod plan;
mod progress;
mod record;

use std::collections::BTreeMap;

pub use admission::{Arrival, Credentials, Recorded, admit};
pub use places::{availability, hold_place};
pub use plan::plan;
pub use progress::{finish, start_run};
pub use record::record;
use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool};
use tacit_protocol::participation::Ending;
use tacit_protocol::session::Session;
use tacit_protocol::study::{Exit, Outcome};
use uuid::Uuid;

use crate::db::sql;
use crate::{Result, studies};

/// Tells a session's token from an administrator's.
pub const TOKEN_PREFIX: &str = "session_";

/// Selects a [`Session`].
pub const BY_ID: &str = "select * from session_documents where id = $1";

pub async fn load(db: impl PgExecutor<'_>, id: Uuid) -> Result<Option<Session>> {
    sql(BY_ID).bind(id).optional(db).await
}

pub async fn ending(db: &PgPool, session: &Session, outcome: Outcome) -> Result<Ending> {
    let exit = exit(db, session, outcome).await?.filled(&link_parameters(db, session).await?);
    Ok(Ending { outcome, exit })
}

/// Where an outcome leads, before the link's parameters are filled in.
pub async fn exit(db: &PgPool, session: &Session, outcome: Outcome) -> Result<Exit> {
    let mut design = studies::design(db, session.study_id, session.revision).await?;
    let exit = design.recruitment.exits.remove(&outcome).unwrap_or_default();
    Ok(if session.preview { exit.for_preview() } else { exit })
}

pub async fn link_parameters(db: &PgPool, session: &Session) -> Result<BTreeMap<String, String>> {
    let parameters = sql("select parameters from subjects where id = $1").bind(session.subject_id);
    Ok(parameters.value::<Json<BTreeMap<String, String>>>(db).await?.0)
}

//! Studies and their revisions.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor, PgPool};
use tacit_gaze::Method;
use tacit_protocol::account::Role;
use tacit_protocol::analysis::AnalysisSettings;
use tacit_protocol::session::Session;
use tacit_protocol::study::{Design, Study, StudySettings, StudyState, StudySummary};
use uuid::Uuid;

use crate::db::sql;
use crate::files::Key;
use crate::{Error, Result};

#[derive(Clone, Deserialize)]
pub struct StoredStudy {
    pub id: Uuid,
    pub name: String,
    pub slug: String,
    pub preview_key: String,
    pub state: StudyState,
    pub revision: u32,
    pub settings: StudySettings,
    pub analysis_settings: AnalysisSettings,
    pub created_at: DateTime<Utc>,
}

impl StoredStudy {
    pub async fn load(db: impl PgExecutor<'_>, id: Uuid) -> Result<Self> {
        let study = sql("select * from studies where id = $1").bind(id).optional(db).await?;
        study.ok_or_else(|| Error::not_found("study"))
    }

    /// Until the transaction ends, nobody else edits or joins it.
    pub async fn lock(tx: &mut PgConnection, id: Uuid) -> Result<Self> {
        let study = sql("select * from studies where id = $1 for no key update").bind(id);
        study.optional(tx).await?.ok_or_else(|| Error::not_found("study"))
    }

    /// The method whose gaze one of its sessions' results use.
    pub fn method_of(&self, session: &Session) -> Method {
        session.calibration.as_ref().map_or(self.settings.method, |latest| latest.method)
    }

    pub fn link(&self) -> String {
        format!("/s/{}", self.slug)
    }

    pub async fn document(self, db: &PgPool, role: Role) -> Result<Study> {
        let counts = sql("select * from session_counts where study_id = $1").bind(self.id);
        let link = self.link();
        Ok(Study {
            preview_link: format!("{link}?preview={}", self.preview_key),
            design: design(db, self.id, self.revision).await?,
            settings: self.settings,
            summary: StudySummary {
                id: self.id,
                name: self.name,
                slug: self.slug,
                link,
                state: self.state,
                role,
                revision: self.revision,
                sessions: counts.optional(db).await?.unwrap_or_default(),
                created_at: self.created_at,
            },
        })
    }
}

pub async fn design(db: impl PgExecutor<'_>, study: Uuid, revision: u32) -> Result<Design> {
    let design = sql("select design from revisions where study_id = $1 and number = $2");
    let design: Option<Json<Design>> =
        design.bind(study).bind(i64::from(revision)).values(db).await?.pop();
    Ok(design.ok_or_else(|| Error::not_found("revision"))?.0)
}

/// Where all of a study's files are.
pub fn folder(study: Uuid) -> Key {
    Key::from(format!("studies/{study}"))
}

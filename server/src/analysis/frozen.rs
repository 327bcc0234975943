//! Analyses that stay as they are while recruitment goes on.

use serde::Deserialize;
use sqlx::PgConnection;
use tacit_pipeline::Entry;
use uuid::Uuid;

use super::roster::{Fit, Settings};
use crate::Result;
use crate::db::sql;

/// Selects an [`tacit_protocol::analysis::Analysis`].
pub const BY_ID: &str = "select * from analysis_documents where id = $1";

/// Where an analysis holds a calibration that an erasure has deleted, it gets the session's latest,
/// judged by the frozen rules.
pub async fn replace_frozen(tx: &mut PgConnection, session: Uuid, deleted: &[Uuid]) -> Result<()> {
    #[derive(Deserialize)]
    struct Frozen {
        id: Uuid,
        settings: Settings,
        entry: Entry,
    }

    let frozen =
        sql("select id, settings, entry from analyses join analysis_sessions on analysis_id = id
         where session_id = $1 and (entry #>> '{quality,calibration_id}')::uuid = any($2)");
    for Frozen { id, settings, entry } in frozen.bind(session).bind(deleted).all(&mut *tx).await? {
        let fits = sql("select distinct on (method) id, method, version, figures
             from calibrations join summaries on calibration_id = id
             where session_id = $1 order by method, version desc");
        let mut fits: Vec<Fit> = fits.bind(session).all(&mut *tx).await?;
        fits.retain(|fit| entry.quality.methods.iter().any(|held| held.method == fit.method));
        sql("update analysis_sessions set entry = $3 where analysis_id = $1 and session_id = $2")
            .bind(id)
            .bind(session)
            .bind(sqlx::types::Json(settings.entry(entry.quality, fits)))
            .run(&mut *tx)
            .await?;
    }
    Ok(())
}

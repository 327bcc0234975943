//! Reads sessions as the results know them now.

use std::sync::Arc;

use serde::Deserialize;
use sqlx::PgPool;
use tacit_gaze::Method;
use tacit_pipeline::results::{Entry, ResultVersion};
use tacit_pipeline::{QualityMeasures, device};
use tacit_protocol::analysis::ExclusionRules;
use uuid::Uuid;

use super::job::analyse;
use crate::Result;
use crate::db::sql;

/// The calibration that a result is of.
#[derive(Deserialize)]
pub(super) struct Fitted {
    id: Uuid,
    method: Method,
    version: u32,
    measures: QualityMeasures,
    lag_ms: f64,
}

impl Fitted {
    /// Has an entry rest on it. The entry is to be judged afterwards.
    pub fn enter(self, mut entry: Entry, result: ResultVersion) -> Entry {
        let quality = &mut entry.quality;
        (quality.calibration_id, quality.calibration_version) = (Some(self.id), Some(self.version));
        quality.method = Some(self.method);
        let measures = Some(QualityMeasures { lag_ms: self.lag_ms, ..self.measures });
        Entry { measures, result: Some(result), ..entry }
    }
}

#[derive(Deserialize)]
struct Row {
    cache_key: i64,
    entry: Entry,
    /// That of its last run.
    client: Option<String>,
    fitted: Option<Fitted>,
    result: Option<ResultVersion>,
    /// Whether it has a newer calibration than its results have.
    is_behind: bool,
}

/// Each with its cache key. Whoever has seen that a session is calibrated finds it in the results,
/// so one whose job has yet to run is analysed first.
pub(super) async fn read(
    db: &PgPool,
    sessions: &[Uuid],
    rules: &ExclusionRules,
) -> Result<Vec<(i64, Arc<Entry>)>> {
    let mut found = rows(db, sessions).await?;
    let behind = found.extract_if(.., |row| row.is_behind);
    let behind: Vec<_> = behind.map(|row| row.entry.quality.session_id).collect();
    if !behind.is_empty() {
        for &session in &behind {
            // If it fails, so does its job, which says why.
            Box::pin(analyse(db, session)).await.ok();
        }
        found.extend(rows(db, &behind).await?);
    }
    let judged = |Row { cache_key, mut entry, client, fitted, result, .. }| {
        (entry.quality.device, entry.quality.browser) =
            client.as_deref().map(device::describe).unwrap_or_default();
        if let Some((fitted, result)) = Option::zip(fitted, result) {
            entry = Fitted::enter(fitted, entry, result);
        }
        (cache_key, Arc::new(Entry::judged(entry, rules)))
    };
    Ok(found.into_iter().map(judged).collect())
}

async fn rows(db: &PgPool, sessions: &[Uuid]) -> Result<Vec<Row>> {
    let rows = sql("select (select mark from session_marks where id = s.id) as cache_key,
            json_build_object('revision', s.revision, 'tags', tags, 'quality', json_build_object(
                'session_id', s.id, 'subject_id', subject_id, 'pseudonym', pseudonym,
                'condition', condition, 'state', s.state, 'outcome', outcome, 'simulated', simulated,
                'started_at', started_at, 'steps', s.steps, 'last_step', s.steps[reached],
                'manual', decision, 'reasons', '[]'::json, 'degrees_estimated', false,
                'methods', coalesce((select methods from method_errors
                    where session_id = s.id and s.state <> 'running'), '[]'))) as entry,
            (select setup ->> 'client' from runs where session_id = s.id order by number desc limit 1) as client,
            (select json_build_object('id', c.id, 'method', c.method, 'version', c.version,
                    'measures', figures, 'lag_ms', r.lag_ms)
             from calibrations c join summaries on calibration_id = c.id
             where c.id = r.calibration_id) as fitted,
            case when r.id is not null then json_build_object('id', r.id, 'recipe', r.recipe) end as result,
            s.state <> 'running' and r.calibration_id is distinct from
                (select calibration_id from wanted_results where session_id = s.id) as is_behind
         from sessions s join subjects on subjects.id = subject_id
            left join manual_exclusions on manual_exclusions.session_id = s.id
            left join results r on r.session_id = s.id and unused_since is null and s.state <> 'running'
         where s.id = any($1)");
    rows.bind(sessions).all(db).await
}

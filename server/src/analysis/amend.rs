//! The last part of an erasure: frozen analyses give up the calibrations that drew on the erased
//! subject, and those are deleted.

use serde::Deserialize;
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor};
use tacit_pipeline::results::{Entry, ResultVersion};
use tacit_protocol::analysis::{ExclusionRules, MethodError};
use uuid::Uuid;

use super::entries::Fitted;
use super::job::Wanted;
use super::store;
use crate::Result;
use crate::db::sql;

/// A frozen entry whose calibration is outdated and has a replacement.
#[derive(Deserialize)]
pub(super) struct Need {
    analysis_id: Uuid,
    rules: ExclusionRules,
    entry: Entry,
    /// The replacement, analysed as the frozen one was.
    pub wanted: Wanted,
}

pub(super) async fn needs(db: impl PgExecutor<'_>, session: Uuid) -> Result<Vec<Need>> {
    let needs = sql("select analysis_id, analyses.settings -> 'rules' as rules, entry,
            json_build_object('calibration_id', heir.id, 'recipe', entry #> '{result,recipe}') as wanted
         from analysis_sessions held join analyses on analyses.id = analysis_id
            join calibrations gone on gone.id = (entry #>> '{quality,calibration_id}')::uuid
            join lateral (
                select id from calibrations
                where session_id = $1 and method = gone.method and complete and not outdated
                    and version > gone.version
                order by version desc limit 1) heir on true
         where held.session_id = $1 and gone.outdated");
    needs.bind(session).all(db).await
}

/// The study must be locked. It gives up, with `false`, if a result that it needs is missing.
pub(super) async fn apply(tx: &mut PgConnection, session: Uuid) -> Result<bool> {
    for Need { analysis_id, rules, entry, wanted } in needs(&mut *tx, session).await? {
        let Some(id) = store::find(&mut *tx, &wanted).await? else { return Ok(false) };
        let fitted = sql("select c.id, method, version, figures as measures, lag_ms
             from results r join summaries using (calibration_id) join calibrations c on c.id = calibration_id
             where r.id = $1");
        let fitted: Fitted = fitted.bind(id).one(&mut *tx).await?;
        let methods = sql("select methods from method_errors where session_id = $1").bind(session);
        let Json::<Vec<MethodError>>(mut methods) = methods.value(&mut *tx).await?;
        methods.retain(|fit| entry.quality.methods.iter().any(|held| held.method == fit.method));
        let mut entry = fitted.enter(entry, ResultVersion { id, recipe: wanted.recipe });
        entry.quality.methods = methods;
        sql("update analysis_sessions set entry = $3 where analysis_id = $1 and session_id = $2")
            .bind(analysis_id)
            .bind(session)
            .bind(Json(entry.judged(&rules)))
            .run(&mut *tx)
            .await?;
    }
    sql("delete from calibrations gone where session_id = $1 and outdated and exists (
            select from calibrations heir
            where heir.session_id = $1 and heir.method = gone.method and not heir.outdated
                and heir.version > gone.version and (heir.complete or not gone.complete))")
    .bind(session)
    .run(tx)
    .await?;
    Ok(true)
}

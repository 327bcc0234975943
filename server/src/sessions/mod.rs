//! Sessions: how they begin and end, and what is stored in them.

mod admission;
mod places;
mod progress;
mod record;

use std::collections::BTreeMap;

pub use admission::{Arrival, Credentials, Recorded, admit};
pub use places::{availability, hold_place};
pub use progress::{finish, start_run};
pub use record::record;
use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool};
use tacit_protocol::participation::{Ending, Plan, PlannedStep};
use tacit_protocol::session::{Session, SessionState};
use tacit_protocol::study::{Exit, Outcome};
use uuid::Uuid;

use crate::db::sql;
use crate::studies::StoredStudy;
use crate::{App, Result, stimuli, studies};

/// Tells a session's token from an administrator's.
pub const TOKEN_PREFIX: &str = "session_";

/// Selects a [`Session`].
pub const BY_ID: &str = "select * from session_documents where id = $1";

pub async fn load(db: impl PgExecutor<'_>, id: Uuid) -> Result<Option<Session>> {
    sql(BY_ID).bind(id).optional(db).await
}

/// What the session's participant is to see, and how far they are.
pub async fn plan(app: &App, study: &StoredStudy, session: &Session) -> Result<Plan> {
    let design = studies::design(&app.db, session.study_id, session.revision).await?;
    let uploads = stimuli::of_study(&app.db, session.study_id).await?;
    let fit = tacit_pipeline::FitSettings::from(&study.settings);
    let steps = session.steps.iter().filter_map(|id| design.step(id)).map(|step| PlannedStep {
        fitted: step.kind.is_stimulus() && fit.usable(&design, &step.id).is_some(),
        media: step.stimulus().and_then(|id| uploads.get(&id)?.stimulus.media.clone()),
        // A name or a condition could give the study's purpose away.
        step: tacit_protocol::study::Step::new(&step.id, step.kind.clone()),
    });
    let steps = steps.collect();
    let site_terms = crate::sites::terms::of_live_sites(&app.db, study.id, &design).await?;
    let completed_steps = if session.last_step.is_some() && session.state != SessionState::Finished
    {
        let spans = record(&app.db, session.id).await?.timeline.steps;
        spans.into_iter().filter(|span| span.completed).map(|span| span.step).collect()
    } else {
        Vec::new()
    };
    let ending = match session.outcome {
        Some(outcome) => Some(ending(&app.db, session, outcome).await?),
        None => None,
    };
    Ok(Plan {
        session_id: session.id,
        subject_id: session.subject_id,
        state: session.state,
        place_lost: places::is_lost(&app.db, study, session).await?,
        preview: session.preview,
        presentation: design.presentation,
        steps,
        site_terms,
        completed_steps,
        ending,
    })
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

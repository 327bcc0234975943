//! Gives a newcomer a subject, a condition, an order of steps and a session.

use std::collections::BTreeMap;

use rand::seq::{IndexedRandom, SliceRandom};
use serde::Deserialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use tacit_protocol::ProblemCode;
use tacit_protocol::participation::{Availability, Joined};
use tacit_protocol::study::{Design, StudyState};
use uuid::Uuid;

use super::TOKEN_PREFIX;
use super::places::{self, availability};
use crate::db::sql;
use crate::names::checked_name;
use crate::studies::{self, StoredStudy};
use crate::{App, Error, Result, secret};

#[derive(Default)]
pub struct Arrival {
    /// The revision whose consent text was agreed to. Without it, an owner's client is asking,
    /// for whom the study need not be open or have room.
    pub consent: Option<u32>,
    pub key: Option<Uuid>,
    pub external_id: Option<String>,
    pub parameters: BTreeMap<String, String>,
    pub condition: Option<String>,
    pub preview: bool,
    pub simulated: bool,
    pub recorded: Option<Recorded>,
}

/// Someone who was recorded elsewhere, and so has a name and steps of their own.
pub struct Recorded {
    pub pseudonym: String,
    pub revision: u32,
}

/// A subject who is already known by the same id.
#[derive(Deserialize)]
struct Known {
    subject_id: Uuid,
    session_id: Uuid,
    condition: Option<String>,
    /// Whether it is a participant's own session, in which nothing can have been recorded yet.
    untouched: bool,
}

/// What opens a session and what withdraws it. Both follow from the client's key.
pub struct Credentials {
    pub token: String,
    receipt: String,
}

impl Credentials {
    pub fn new(study: Uuid, key: Uuid) -> Self {
        let seed = format!("{study} {key}");
        let token = format!("{TOKEN_PREFIX}{}", secret::token_from(&seed));
        Self { token, receipt: secret::receipt_from(&seed) }
    }
}

pub async fn admit(app: &App, study: Uuid, arrival: Arrival) -> Result<Joined> {
    let Credentials { token, receipt } =
        Credentials::new(study, arrival.key.unwrap_or_else(Uuid::new_v4));
    let token_hash = secret::hash(&token);
    let mut tx = app.db.begin().await?;
    let study = StoredStudy::lock(&mut tx, study).await?;
    let repeated = sql("select id from sessions where token_hash = $1").bind(&token_hash);
    let id = match repeated.values(&mut *tx).await?.pop() {
        Some(id) => id,
        None => session_for(&mut tx, &study, &arrival).await?,
    };
    sql("with passed as (delete from camera_checks where study_id = $4 and token_hash = $2)
         update sessions set token_hash = $2, receipt_hash = $3, last_seen_at = now() where id = $1")
    .bind(id)
    .bind(&token_hash)
    .bind(secret::receipt_hash(&receipt))
    .bind(study.id)
    .run(&mut *tx)
    .await?;
    let session = super::load(&mut *tx, id).await?.ok_or_else(|| Error::not_found("session"))?;
    tx.commit().await?;
    Ok(Joined { token, receipt, plan: super::plan(app, &study, &session).await? })
}

async fn session_for(
    tx: &mut PgConnection,
    study: &StoredStudy,
    arrival: &Arrival,
) -> Result<Uuid> {
    if arrival.consent.is_some_and(|revision| revision != study.revision) {
        let detail = "The study has changed since this page was loaded. Load it again.";
        return Err(Error::refused(ProblemCode::ConsentOutdated, detail));
    }
    match (known(tx, study.id, arrival).await?, arrival.consent) {
        // The person tries another browser. The first link's parameters must not come back to it.
        (Some(known), Some(_)) if known.untouched => {
            let relink = sql("update subjects set parameters = $2 where id = $1");
            relink.bind(known.subject_id).bind(Json(&arrival.parameters)).run(tx).await?;
            Ok(known.session_id)
        }
        (Some(_), Some(_)) => {
            let detail = "This id has already taken part. Continue in the browser that it used.";
            Err(Error::refused(ProblemCode::AlreadyJoined, detail))
        }
        (known, _) => add_session(tx, study, arrival, known).await,
    }
}

async fn known(tx: &mut PgConnection, study: Uuid, arrival: &Arrival) -> Result<Option<Known>> {
    let Some(id) = &arrival.external_id else { return Ok(None) };
    sql("select subject_id, s.id as session_id, condition,
            bool_and(state <> 'finished' and consented_at is not null
                and not exists (select from runs where session_id = s.id)) over () as untouched
         from subjects join sessions s on subject_id = subjects.id
         where subjects.study_id = $1 and external_id = $2 order by started_at desc limit 1")
    .bind(study)
    .bind(checked_name("id", id)?)
    .optional(tx)
    .await
}

async fn check_room(tx: &mut PgConnection, study: &StoredStudy, arrival: &Arrival) -> Result<()> {
    let invited =
        arrival.preview || (arrival.consent.is_none() && study.state != StudyState::Closed);
    match if invited { Availability::Open } else { availability(tx, study).await? } {
        Availability::Open => Ok(()),
        Availability::Full => Err(Error::refused(ProblemCode::StudyFull, "This study is full.")),
        Availability::Closed => {
            Err(Error::refused(ProblemCode::StudyNotOpen, "This study is not open."))
        }
    }
}

async fn add_session(
    tx: &mut PgConnection,
    study: &StoredStudy,
    arrival: &Arrival,
    known: Option<Known>,
) -> Result<Uuid> {
    check_room(tx, study, arrival).await?;
    let revision = arrival.recorded.as_ref().map_or(study.revision, |recorded| recorded.revision);
    let design = studies::design(&mut *tx, study.id, revision).await?;
    let earlier = known.as_ref().and_then(|known| known.condition.clone());
    let condition = match &arrival.condition {
        Some(asked) if design.conditions.contains(asked) => Some(asked.clone()),
        Some(_) => return Err(Error::invalid("condition", "The study has no such condition.")),
        None if arrival.recorded.is_some() => None,
        None => match earlier.filter(|earlier| design.conditions.contains(earlier)) {
            Some(earlier) => Some(earlier),
            None => emptiest_condition(tx, study.id, &design).await?,
        },
    };
    let steps = design.order(condition.as_deref(), |block| block.shuffle(&mut rand::rng()));
    let subject = match known {
        Some(known) => known.subject_id,
        None => add_subject(tx, study.id, arrival).await?,
    };
    // The hashes hold the id's bytes only until the caller sets the real ones. Whoever leaves gives
    // their turn to a newcomer, which keeps lists and places in balance.
    sql("insert into sessions (id, study_id, subject_id, revision, condition, steps, preview, simulated,
            consented_at, token_hash, receipt_hash, turn)
         values ($1, $2, $3, $4, $5, $6, $7, $8, case when $9 then now() end, uuid_send($1), uuid_send($1),
            (with held as (
                select turn from sessions where study_id = $2 and condition is not distinct from $5
                    and not preview and (state = 'running' or outcome = 'completed'))
             select min(turn) from (
                select 0 as turn union select turn + 1 from held except table held) free))
         returning id")
    .bind(Uuid::new_v4())
    .bind(study.id)
    .bind(subject)
    .bind(i64::from(revision))
    .bind(condition)
    .bind(steps.iter().map(|step| step.id.clone()).collect::<Vec<_>>())
    .bind(arrival.preview)
    .bind(arrival.simulated)
    .bind(arrival.consent.is_some())
    .value(tx)
    .await
}

/// Ties are broken at random, so that nobody can foresee an assignment.
async fn emptiest_condition(
    tx: &mut PgConnection,
    study: Uuid,
    design: &Design,
) -> Result<Option<String>> {
    if design.conditions.is_empty() {
        return Ok(None);
    }
    let places = places::filled(tx, study).await?;
    let filled = |name: &String| places.get(&Some(name.clone())).copied().unwrap_or(0);
    let fewest = design.conditions.iter().map(filled).min();
    let tied: Vec<_> =
        design.conditions.iter().filter(|name| Some(filled(name)) == fewest).collect();
    Ok(tied.choose(&mut rand::rng()).map(|name| name.to_string()))
}

async fn add_subject(tx: &mut PgConnection, study: Uuid, arrival: &Arrival) -> Result<Uuid> {
    let pseudonym = if arrival.preview {
        format!("preview-{}", secret::readable(6))
    } else if let Some(recorded) = &arrival.recorded {
        recorded.pseudonym.clone()
    } else {
        next_pseudonym(tx, study).await?
    };
    sql("insert into subjects (id, study_id, pseudonym, external_id, parameters, preview)
         values ($1, $2, $3, $4, $5, $6) returning id")
    .bind(Uuid::new_v4())
    .bind(study)
    .bind(pseudonym)
    .bind(arrival.external_id.as_deref().map(str::trim))
    .bind(Json(&arrival.parameters))
    .bind(arrival.preview)
    .value(tx)
    .await
}

/// It passes over those that recordings have brought with them.
async fn next_pseudonym(tx: &mut PgConnection, study: Uuid) -> Result<String> {
    loop {
        let next = sql(
            "update studies set subjects_named = subjects_named + 1 where id = $1 returning subjects_named",
        );
        let pseudonym = format!("p{:04}", next.bind(study).value::<i32>(&mut *tx).await?);
        let taken = sql("select from subjects where study_id = $1 and pseudonym = $2");
        if taken.bind(study).bind(&pseudonym).run(&mut *tx).await? == 0 {
            return Ok(pseudonym);
        }
    }
}

//! What participants' gaze does for each other. Each person's part is a row of its own, so that
//! it never feeds their own fit and can be erased.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::{PgConnection, PgPool};
use tacit_gaze::viewing::COHORT_LIMIT;
use tacit_pipeline::SessionViewing;
use tacit_pipeline::contribution::SharedFixation;
use tacit_protocol::session::Session;
use uuid::Uuid;

use super::refit::{Refit, refit};
use crate::Result;
use crate::db::{packed, sql};

#[derive(Default)]
pub struct Cohort {
    pub subjects: BTreeSet<Uuid>,
    /// Whether some stimulus had fewer viewers than a fit can use.
    pub has_room: bool,
}

/// Gives a viewing the earliest contributions, so that the cost stays the same however large the
/// study grows, and so does the fit. Simulated viewers help only each other.
pub async fn draw(db: &PgPool, session: &Session, viewing: &mut SessionViewing) -> Result<Cohort> {
    let (mut cohort, mut parts) = (Cohort::default(), BTreeMap::new());
    for content in BTreeSet::from_iter(viewing.contents.iter().flatten()) {
        let rows: Vec<(Uuid, Vec<u8>)> = sqlx::query_as(
            "select subject_id, looks from contributions
             where study_id = $1 and content = $2 and simulated = $3 and subject_id <> $4
             order by created_at limit $5",
        )
        .bind(session.study_id)
        .bind(content)
        .bind(session.simulated)
        .bind(session.subject_id)
        .bind(COHORT_LIMIT as i64)
        .fetch_all(db)
        .await?;
        cohort.has_room |= rows.len() < COHORT_LIMIT;
        cohort.subjects.extend(rows.iter().map(|(subject, _)| subject));
        let fixations = rows.iter().map(|(_, packed)| packed::unpack(packed));
        parts.insert(content.clone(), fixations.collect::<Result<Vec<Vec<SharedFixation>>>>()?);
    }
    let lent = parts
        .iter()
        .map(|(content, each)| (content.as_str(), each.iter().map(Vec::as_slice).collect()));
    viewing.draw_on(&lent.collect());
    Ok(cohort)
}

/// Replaces the session's part in the cohort. If that doubles the cohort of a study that is not
/// closed, earlier sessions are fitted again. The study must be locked.
pub async fn contribute(
    tx: &mut PgConnection,
    session: &Session,
    fixations: BTreeMap<String, Vec<SharedFixation>>,
) -> Result<()> {
    sql("delete from contributions where session_id = $1 and content <> all($2)")
        .bind(session.id)
        .bind(fixations.keys().cloned().collect::<Vec<_>>())
        .run(&mut *tx)
        .await?;
    for (content, own) in &fixations {
        sql("insert into contributions (study_id, subject_id, session_id, content, simulated, looks)
             values ($1, $2, $3, $4, $5, $6)
             on conflict (subject_id, content) do update set looks = excluded.looks
             where contributions.session_id = excluded.session_id")
        .bind(session.study_id)
        .bind(session.subject_id)
        .bind(session.id)
        .bind(content)
        .bind(session.simulated)
        .bind(packed::pack(own)?)
        .run(&mut *tx)
        .await?;
    }
    let grown = sql("with first as (
            update sessions set contributed = true where id = $2 and not contributed returning id)
         update studies set contributors = contributors + 1 from first where studies.id = $1
         returning case when state = 'closed' then 0 else contributors end");
    if !fixations.is_empty()
        && let Some(size) =
            grown.bind(session.study_id).bind(session.id).values::<i32>(&mut *tx).await?.pop()
        && size.unsigned_abs().is_power_of_two()
    {
        refit(tx, session.study_id, Refit::CohortGrew(session.id)).await?;
    }
    Ok(())
}

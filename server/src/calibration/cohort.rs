//! What participants' gaze does for each other. Each person's part is a row of its own, so that
//! it never feeds their own fit and can be erased.

use std::collections::{BTreeSet, HashMap};

use sqlx::{PgConnection, PgPool};
use tacit_gaze::viewing::{COHORT_LIMIT, StimulusFixation};
use tacit_protocol::session::Session;
use uuid::Uuid;

use super::{Refit, refit};
use crate::Result;
use crate::db::{packed, sql};

#[derive(Default)]
pub struct Cohort {
    /// By what was shown.
    pub looks: HashMap<String, Vec<StimulusFixation>>,
    pub subjects: BTreeSet<Uuid>,
    /// Whether some stimulus had fewer viewers than a fit can use.
    pub has_room: bool,
}

impl Cohort {
    /// The earliest contributions, so that the cost stays the same however large the study grows,
    /// and so does the fit. Simulated viewers help only each other.
    pub async fn load(db: &PgPool, session: &Session, contents: BTreeSet<&String>) -> Result<Self> {
        let mut cohort = Self::default();
        for content in contents {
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
            let all = cohort.looks.entry(content.clone()).or_default();
            for (viewer, (subject, looks)) in (0..).zip(rows) {
                all.extend(
                    packed::unpack(&looks)?
                        .into_iter()
                        .map(|look| StimulusFixation { viewer, ..look }),
                );
                cohort.subjects.insert(subject);
            }
        }
        Ok(cohort)
    }
}

/// Replaces the session's part in the cohort. If that doubles the cohort, earlier sessions are
/// fitted again. The study must be locked.
pub async fn contribute(
    tx: &mut PgConnection,
    session: &Session,
    looks: HashMap<String, Vec<StimulusFixation>>,
) -> Result<()> {
    sql("delete from contributions where session_id = $1 and content <> all($2)")
        .bind(session.id)
        .bind(looks.keys().cloned().collect::<Vec<_>>())
        .run(&mut *tx)
        .await?;
    for (content, looks) in &looks {
        sql("insert into contributions (study_id, subject_id, session_id, content, simulated, looks)
             values ($1, $2, $3, $4, $5, $6)
             on conflict (subject_id, content) do update set looks = excluded.looks
             where contributions.session_id = excluded.session_id")
        .bind(session.study_id)
        .bind(session.subject_id)
        .bind(session.id)
        .bind(content)
        .bind(session.simulated)
        .bind(packed::pack(looks)?)
        .run(&mut *tx)
        .await?;
    }
    let grown = sql("with first as (
            update sessions set contributed = true where id = $2 and not contributed returning id)
         update studies set contributors = contributors + 1 from first where studies.id = $1
         returning contributors");
    if !looks.is_empty()
        && let Some(size) =
            grown.bind(session.study_id).bind(session.id).values::<i32>(&mut *tx).await?.pop()
        && size.unsigned_abs().is_power_of_two()
    {
        refit(tx, session.study_id, Refit::WantingCohort).await?;
    }
    Ok(())
}

//! Recruitment ids, and a link's other parameters, can tell who somebody is. Of a study's members
//! only its owners get them, and the audit log says each time that one did.

use sqlx::PgPool;
use tacit_protocol::account::Role;
use tacit_protocol::session::Subject;

use super::{Access, Caller};
use crate::{Result, audit};

impl<R, const OWNER: bool, const PARTICIPANT: bool> Access<R, OWNER, PARTICIPANT> {
    /// Whether the caller gets the ids of the subjects that `whose` names. It logs that they did.
    pub async fn release_ids(&self, db: &PgPool, whose: &str) -> Result<bool> {
        match (&self.caller, self.role) {
            (Caller::Participant(_), _) => Ok(true),
            (Caller::Admin(_), Role::Viewer) => Ok(false),
            (Caller::Admin(_), Role::Owner) => {
                let actor = self.caller.name();
                audit::record(db, actor, "read_recruitment_ids", self.study.id, whose).await?;
                Ok(true)
            }
        }
    }

    /// Takes out the ids that the caller does not get.
    pub async fn guard_ids(&self, db: &PgPool, subjects: &mut [Subject]) -> Result<()> {
        let has_ids = |one: &&Subject| one.external_id.is_some() || !one.parameters.is_empty();
        let named: Vec<_> = subjects.iter().filter(has_ids).map(|one| &one.pseudonym).collect();
        let whose = match named[..] {
            [] => return Ok(()),
            [only] => only.clone(),
            [first, .., last] => format!("{} subjects, from {first} to {last}", named.len()),
        };
        if !self.release_ids(db, &whose).await? {
            for subject in subjects {
                subject.external_id = None;
                subject.parameters.clear();
            }
        }
        Ok(())
    }
}

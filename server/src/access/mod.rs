//! Extractors that authenticate, load what `{id}` names and authorise, so that no route can
//! forget to.

mod caller;
mod recruitment_ids;
mod resources;

use std::collections::HashMap;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
pub use caller::{Admin, Caller, SignedIn};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tacit_protocol::account::Role;
use uuid::Uuid;

use crate::db::sql;
use crate::http::origin::ForeignOrigin;
use crate::studies::StoredStudy;
use crate::{App, Error, Result};

/// Something that belongs to a study and has an id.
pub trait Resource: DeserializeOwned + Send + Unpin + 'static {
    /// What to call it in a message.
    const NAME: &str;
    /// Selects it by `$1`.
    const QUERY: &str;

    fn study_id(&self) -> Uuid;

    /// The session whose participant may be let in.
    fn session_id(&self) -> Option<Uuid> {
        None
    }
}

/// For routes whose `{id}` is that of the study itself.
#[derive(Deserialize)]
pub struct WholeStudy {
    id: Uuid,
}

impl Resource for WholeStudy {
    const NAME: &str = "study";
    const QUERY: &str = "select id from studies where id = $1";

    fn study_id(&self) -> Uuid {
        self.id
    }
}

pub struct Access<R, const OWNER: bool, const PARTICIPANT: bool> {
    pub item: R,
    pub study: StoredStudy,
    pub role: Role,
    pub caller: Caller,
}

/// Anyone with whom the study is shared.
pub type Viewer<R = WholeStudy> = Access<R, false, false>;
pub type Owner<R = WholeStudy> = Access<R, true, false>;
pub type ParticipantOrViewer<R> = Access<R, false, true>;
pub type ParticipantOrOwner<R> = Access<R, true, true>;

impl<R: Resource, const OWNER: bool, const PARTICIPANT: bool> FromRequestParts<App>
    for Access<R, OWNER, PARTICIPANT>
{
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        if !PARTICIPANT {
            caller.admin()?;
        }
        let hidden = || Error::not_found(R::NAME);
        let path = Path::<HashMap<String, String>>::from_request_parts(parts, app).await;
        let id = path.ok().and_then(|path| path.get("id")?.parse::<Uuid>().ok());
        let item = sql(R::QUERY).bind(id).optional::<R>(&app.db).await?.ok_or_else(hidden)?;
        let role = match &caller {
            Caller::Admin(admin) => admin.role_in(&app.db, item.study_id()).await?,
            Caller::Participant(session) => {
                (item.session_id() == Some(*session)).then_some(Role::Owner)
            }
        };
        let role = role.ok_or_else(hidden)?;
        if OWNER && role != Role::Owner {
            return Err(Error::forbidden("Only an owner of the study can do this."));
        }
        let study = StoredStudy::load(&app.db, item.study_id()).await?;
        ForeignOrigin::of(parts).check(&study.settings)?;
        Ok(Self { item, study, role, caller })
    }
}

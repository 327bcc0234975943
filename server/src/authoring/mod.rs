//! Makes, edits and copies studies.

mod duplicate;
mod edit;
pub mod sample;

pub use duplicate::duplicate;
pub use edit::change;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use tacit_protocol::study::{Design, NewStudy};
use uuid::Uuid;

use crate::db::sql;
use crate::names::checked_name;
use crate::studies::StoredStudy;
use crate::{Error, Result, secret};

/// Makes a draft. One that the operator makes, with no `owner`, goes to the first administrator.
pub async fn create(db: &PgPool, owner: Option<Uuid>, new: &NewStudy) -> Result<StoredStudy> {
    let mut tx = db.begin().await?;
    let study = insert(&mut tx, Uuid::new_v4(), owner, new).await?;
    edit::check_stimuli(&mut tx, &study, &new.design).await?;
    tx.commit().await?;
    Ok(study)
}

async fn insert(
    tx: &mut PgConnection,
    id: Uuid,
    owner: Option<Uuid>,
    new: &NewStudy,
) -> Result<StoredStudy> {
    Error::check([new.design.faults(), new.settings.faults()].concat())?;
    let study = sql(
        "insert into studies (id, name, slug, preview_key, settings) values ($1, $2, $3, $4, $5)
         returning *",
    )
    .bind(id)
    .bind(checked_name("name", &new.name)?)
    .bind(secret::readable(14))
    .bind(secret::preview_key())
    .bind(Json(&new.settings));
    let study: StoredStudy = study.one(&mut *tx).await?;
    add_revision(tx, id, &new.design).await?;
    sql("insert into members
         select $1, id, 'owner' from accounts where id = coalesce($2, id) order by created_at limit 1")
    .bind(id)
    .bind(owner)
    .run(tx)
    .await?;
    Ok(study)
}

/// Gives its number. It is shown to newcomers only once it is made the study's revision. The study
/// must be new or locked.
pub async fn add_revision(tx: &mut PgConnection, study: Uuid, design: &Design) -> Result<u32> {
    let add = sql("insert into revisions (study_id, number, design)
         select $1, 1 + coalesce(max(number), 0), $2 from revisions where study_id = $1 returning number");
    Ok(add.bind(study).bind(Json(design)).value::<i32>(tx).await?.unsigned_abs())
}

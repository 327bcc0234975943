//! Websites as stimuli: copies that Tacit hosts in a sandbox, and checks of live ones.
//!
//! An upload or an import becomes a [`Copy`], whose files are stored as they came. Addresses in
//! them are rewritten as they are served.

pub mod check;
mod copy;
pub mod fetch;
mod guard;
mod hosting;
mod import;
mod references;
pub mod terms;
mod unpack;

use std::path::Path;

pub use hosting::{hosted_routes, return_strays};
use sqlx::types::Json;
use tacit_protocol::stimulus::{Media, StimulusKind};
use uuid::Uuid;

use self::copy::Copy;
use crate::background::blocking;
use crate::db::sql;
use crate::stimuli::{self, NewStimulus, StoredStimulus};
use crate::{App, Result};

/// Stores a zip archive, an HTML file or a screenshot, and refuses anything else.
pub async fn add_upload(app: &App, study: Uuid, name: &str, file: &Path) -> Result<StoredStimulus> {
    let path = file.to_owned();
    let media_type = blocking(move || unpack::media_type(&path)).await??;
    let kind = StimulusKind::Site;
    stimuli::add(app, NewStimulus { study, name, kind, media_type, source_url: None, file }).await
}

/// The job's work: makes the copy, unless an earlier attempt did, and opens it.
pub async fn prepare(app: &App, stored: &StoredStimulus) -> Result<()> {
    let copy = match (Copy::load(app, stored).await?, &stored.stimulus.source_url) {
        (Some(copy), _) => copy,
        (None, Some(address)) => import::import(app, stored, address).await?,
        (None, None) => unpack::unpack(app, stored).await?,
    };
    terms::of_copy(app, stored, &copy).await?;
    let media = Media { url: hosting::root(stored), width: 0, height: 0, duration_ms: None };
    let update = sql("update stimuli set media = $2, warnings = $3 where id = $1");
    update.bind(stored.stimulus.id).bind(Json(media)).bind(copy.warnings).run(&app.db).await?;
    Ok(())
}

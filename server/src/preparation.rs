//! The job that makes an upload ready to be shown and fitted on.

use tacit_protocol::stimulus::StimulusKind;
use uuid::Uuid;

use crate::db::sql;
use crate::stimuli::{self, StoredStimulus};
use crate::{App, Result, sites};

pub async fn prepare(app: &App, id: Uuid) -> Result<()> {
    let Some(stored) = StoredStimulus::load(&app.db, id).await? else { return Ok(()) };
    match stored.stimulus.kind {
        StimulusKind::Site => sites::prepare(app, &stored).await?,
        StimulusKind::Video | StimulusKind::Picture => stimuli::make_maps(app, &stored).await?,
        StimulusKind::Sound => {}
    }
    let ready = sql("update stimuli set state = 'ready', progress = 1, error = null where id = $1");
    if ready.bind(id).run(&app.db).await? == 0 {
        // It was deleted while its files were being written.
        stimuli::delete_unused_files(app, stored.stimulus.study_id, Some(&stored.content_hash))
            .await?;
    }
    Ok(())
}

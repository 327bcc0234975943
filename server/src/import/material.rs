//! Gives a study the files, the reference gaze and the areas that recordings name.

use anyhow::{Result, anyhow, ensure};
use tacit_protocol::analysis::Areas;
use tacit_recording::{Collection, StimulusFile, merge_areas};
use uuid::Uuid;

use crate::analysis::{set_areas, surfaces};
use crate::{App, stimuli};

/// The collection's files then have the ids of the study's. What the study has stays as it is.
pub async fn add_material(app: &App, study: Uuid, collection: &mut Collection) -> Result<()> {
    let mut uploads = Vec::from_iter(stimuli::of_study(&app.db, study).await?.into_values());
    uploads.sort_by_key(|upload| upload.stimulus.created_at);
    for index in 0..collection.files.len() {
        let StimulusFile { name, path, content_hash, maps, .. } = &collection.files[index];
        let trials = collection.recordings.iter().flat_map(|recording| &recording.trials);
        let trials = trials.filter(|trial| collection.file_index(trial) == Some(index));
        let references: Vec<_> = trials.map(|trial| &*trial.reference).collect();
        let reference = references[0];
        ensure!(
            references.iter().all(|other| *other == reference),
            "A study has one reference gaze for each file. Give {name} the same wherever it is shown, or none."
        );
        let id = match uploads.iter().find(|upload| upload.content_hash == *content_hash) {
            Some(upload) => {
                ensure!(
                    reference.is_empty() || upload.reference_gaze(app).await? == reference,
                    "The study has {name} without this reference gaze. Upload that in the dashboard, or leave it out here."
                );
                upload.stimulus.id
            }
            None => {
                if let Some(maps) = maps {
                    stimuli::set_maps(app, study, content_hash, maps).await?;
                }
                let id = stimuli::add_file(app, study, name, path).await?.stimulus.id;
                stimuli::set_reference_gaze(&app.db, id, reference).await?;
                id
            }
        };
        collection.files[index].id = id;
    }
    let known = surfaces::stored(&app.db, study, &Default::default(), None).await?;
    for (surface, own) in collection.areas()?.into_iter().filter(|(_, areas)| !areas.is_empty()) {
        let known = known.iter().find(|known| known.surface.id == surface.id);
        let mut areas = known.map_or(Vec::new(), |known| known.areas.clone());
        merge_areas(&mut areas, &own).map_err(|name| {
            anyhow!("The study's area `{name}` of the trial `{}` has another shape. Rename one of the two.", surface.step)
        })?;
        let revision = known.map(|known| known.areas_revision);
        set_areas(&app.db, study, surface, &Areas { areas, revision }).await?;
    }
    Ok(())
}

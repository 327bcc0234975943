//! Reads all that a session's fits need.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Context;
use sha2::{Digest, Sha256};
use tacit_gaze::Method;
use tacit_pipeline::{FitSettings, Material, SessionViewing};
use tacit_protocol::session::{Session, SessionState};
use tacit_protocol::stimulus::{StimulusKind, StimulusState};
use tacit_protocol::timeline::Timeline;

use super::cohort::{self, Cohort};
use crate::background::blocking;
use crate::stimuli::{self, StoredStimulus};
use crate::{App, Result, sessions, studies};

pub(super) struct Inputs {
    pub session: Session,
    pub viewing: SessionViewing,
    pub timeline: Timeline,
    pub cohort: Cohort,
}

impl Inputs {
    /// `None` while a stimulus that was shown is still without its attention maps.
    pub async fn gather(
        app: &App,
        session: &Session,
        settings: &FitSettings,
    ) -> Result<Option<Self>> {
        let design = studies::design(&app.db, session.study_id, session.revision).await?;
        let uploads = stimuli::of_study(&app.db, session.study_id).await?;
        let upload = |step: &str| uploads.get(&settings.usable(&design, step)?.stimulus()?);
        let mut planned = session.steps.iter().filter_map(|step| upload(step));
        if planned.any(|upload| upload.stimulus.state == StimulusState::Processing) {
            return Ok(None);
        }
        let record = sessions::record(&app.db, session.id).await?;
        let shown =
            record.timeline.showings.iter().filter(|span| !span.held_out).map(|span| &span.step);
        let (mut by_upload, mut materials) = (HashMap::new(), HashMap::new());
        for step in
            shown.chain(record.timeline.pages.iter().map(|span| &span.step)).collect::<HashSet<_>>()
        {
            let Some(upload) = upload(step) else { continue };
            let material = match by_upload.entry(upload.stimulus.id) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(material(app, upload).await?),
            };
            materials.insert(step.clone(), material.clone());
        }
        let settings = settings.clone();
        let (mut viewing, timeline) =
            blocking(move || SessionViewing::assemble(record, &design, &settings, &materials))
                .await?;
        viewing.viewing.finished = session.state != SessionState::Running;
        let cohort = cohort::draw(&app.db, session, &mut viewing).await?;
        Ok(Some(Self { session: session.clone(), viewing, timeline, cohort }))
    }

    pub fn is_complete(&self) -> bool {
        self.viewing.viewing.finished
    }

    pub fn without_cohort(mut self) -> Self {
        self.viewing.draw_on(&Default::default());
        self.cohort.subjects.clear();
        self
    }

    /// Of all that goes into a method's fit, and of nothing else.
    pub fn hash(&self, method: Method, settings: &FitSettings) -> Result<Vec<u8>> {
        let SessionViewing { viewing, contents, .. } = &self.viewing;
        // Samples and events are only ever added, so their counts stand for them.
        let counts =
            [viewing.samples.len(), viewing.presses.len(), viewing.calibration_targets.len()];
        let shown: Vec<_> =
            viewing.presentations.iter().map(|each| (each.start_ms, each.end_ms)).collect();
        let others = viewing.stimuli.iter().filter(|_| settings.uses_others_gaze(method));
        let others: Vec<_> = others.map(|each| (&each.reference, &each.cohort)).collect();
        let (version, relevant) = (env!("CARGO_PKG_VERSION"), settings.relevant_to(method));
        let described = (version, viewing.finished, counts, shown, contents, others, relevant);
        Ok(Sha256::digest(postcard::to_stdvec(&described).context("hashing a fit's inputs")?)
            .to_vec())
    }
}

async fn material(app: &App, upload: &StoredStimulus) -> Result<Material> {
    let has_maps =
        upload.stimulus.state == StimulusState::Ready && upload.stimulus.kind != StimulusKind::Site;
    let maps = if has_maps { Some(Arc::new(upload.maps(app).await?)) } else { None };
    Ok(Material { maps, reference: upload.reference_gaze(app).await?.into() })
}

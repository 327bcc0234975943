//! Changes a study without changing what earlier sessions saw.

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use tacit_protocol::FieldError;
use tacit_protocol::stimulus::{StimulusKind, StimulusState};
use tacit_protocol::study::{Design, StepKind, StudyChange, StudyState};
use uuid::Uuid;

use super::add_revision;
use crate::calibration::{self, Refit};
use crate::db::{sql, word};
use crate::names::checked_name;
use crate::studies::{self, StoredStudy};
use crate::{Error, Result, stimuli};

/// New settings apply to later sessions only.
pub async fn change(
    db: &PgPool,
    id: Uuid,
    change: StudyChange,
    actor: &str,
) -> Result<StoredStudy> {
    let mut tx = db.begin().await?;
    let before = StoredStudy::lock(&mut tx, id).await?;
    if change.base_revision.is_some_and(|base| base != before.revision) {
        return Err(Error::conflict("Someone else has changed this study. Load it again."));
    }
    let mut study = StoredStudy {
        name: checked_name("name", change.name.as_ref().unwrap_or(&before.name))?,
        state: change.state.unwrap_or(before.state),
        settings: change.settings.unwrap_or_else(|| before.settings.clone()),
        ..before.clone()
    };
    let earlier = studies::design(&mut *tx, id, before.revision).await?;
    let design = change.design.as_ref().unwrap_or(&earlier);
    Error::check([design.faults(), study.settings.faults()].concat())?;
    if study.state == StudyState::Open && design.steps.is_empty() {
        return Err(Error::invalid("design.steps", "An open study needs a step."));
    }
    check_stimuli(&mut tx, &study, design).await?;
    if *design != earlier {
        study.revision = add_revision(&mut tx, id, design).await?;
    }
    sql("update studies set name = $2, state = $3, revision = $4, settings = $5 where id = $1")
        .bind(id)
        .bind(&study.name)
        .bind(word(study.state))
        .bind(i64::from(study.revision))
        .bind(Json(&study.settings))
        .run(&mut *tx)
        .await?;
    if study.state == StudyState::Closed && before.state != StudyState::Closed {
        calibration::refit(&mut tx, id, Refit::Closed { by: actor }).await?;
    }
    tx.commit().await?;
    Ok(study)
}

/// Each step must show an upload of this study, of the step's kind.
pub async fn check_stimuli(
    tx: &mut PgConnection,
    study: &StoredStudy,
    design: &Design,
) -> Result<()> {
    let uploads = stimuli::of_study(tx, study.id).await?;
    let faults = design.steps.iter().enumerate().filter_map(|(index, step)| {
        let kind = match step.kind {
            StepKind::Video { .. } => StimulusKind::Video,
            StepKind::Picture { .. } => StimulusKind::Picture,
            _ => StimulusKind::Site,
        };
        let fault = match uploads.get(&step.stimulus()?).map(|upload| &upload.stimulus) {
            None => "choose a file that was uploaded to this study.".to_owned(),
            Some(upload) if upload.kind != kind => {
                format!("{} is not a {}.", upload.name, word(kind)?)
            }
            Some(upload)
                if upload.state == StimulusState::Failed && study.state == StudyState::Open =>
            {
                format!("{} could not be processed, so an open study cannot show it.", upload.name)
            }
            Some(_) => return None,
        };
        let field = format!("design.steps.{index}.stimulus");
        Some(FieldError::new(field, format!("Step {}: {fault}", index + 1)))
    });
    Error::check(faults.collect())
}

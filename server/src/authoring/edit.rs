//! Changes a study without changing what earlier sessions saw.

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use tacit_protocol::FieldError;
use tacit_protocol::stimulus::{StimulusKind, StimulusState};
use tacit_protocol::study::{Design, Step, StepKind, StudyChange, StudyState};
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

/// Each upload that a step names, with the kind that it must be.
fn needs(step: &Step) -> Vec<(Uuid, StimulusKind)> {
    let kind = match step.kind {
        StepKind::Video { .. } => StimulusKind::Video,
        StepKind::Picture { .. } => StimulusKind::Picture,
        _ => StimulusKind::Site,
    };
    let trials = step.trials().into_iter();
    let rows = trials
        .flat_map(|all| (0..all.table.rows.len() as u32).filter_map(|row| all.trial(row, 0).ok()));
    let mut needs: Vec<_> = rows.flat_map(|trial| Vec::from_iter(trial.files())).collect();
    needs.extend(step.stimulus().map(|id| (id, kind)));
    needs.extend(step.sound.as_ref().map(|sound| (sound.stimulus, StimulusKind::Sound)));
    needs
}

/// Each step must show uploads of this study, of the kinds that it needs.
pub async fn check_stimuli(
    tx: &mut PgConnection,
    study: &StoredStudy,
    design: &Design,
) -> Result<()> {
    let uploads = stimuli::of_study(tx, study.id).await?;
    let fault = |(id, kind)| match uploads.get(&id).map(|upload| &upload.stimulus) {
        None => Some("choose a file that was uploaded to this study.".to_owned()),
        Some(upload) if upload.kind != kind => {
            Some(format!("{} is not a {}.", upload.name, word(kind)?))
        }
        Some(upload)
            if upload.state == StimulusState::Failed && study.state == StudyState::Open =>
        {
            Some(format!(
                "{} could not be processed, so an open study cannot show it.",
                upload.name
            ))
        }
        Some(_) => None,
    };
    let faults = design.steps.iter().enumerate().filter_map(|(index, step)| {
        let (field, fault) =
            (format!("design.steps.{index}.stimulus"), needs(step).into_iter().find_map(fault)?);
        Some(FieldError::new(field, format!("Step {}: {fault}", index + 1)))
    });
    Error::check(faults.collect())
}

//! What a session's participant is to see, and how far they are.

use tacit_protocol::participation::{Plan, PlannedStep};
use tacit_protocol::session::{Session, SessionState};
use tacit_protocol::study::{Step, StepKind};
use tacit_protocol::timeline::TrialSpan;
use tacit_protocol::trials::Turn;

use super::{ending, places, record};
use crate::db::sql;
use crate::studies::StoredStudy;
use crate::{App, Result, stimuli, studies};

/// Without its name, its conditions and its table, which could give the study's purpose away.
fn as_shown(step: &Step) -> Step {
    let kind =
        if step.trials().is_some() { StepKind::Trials(Box::default()) } else { step.kind.clone() };
    Step {
        sound: step.sound.clone(),
        keys: step.keys.clone(),
        ends_on_click: step.ends_on_click,
        only_if: step.only_if.clone(),
        passing_answers: step.passing_answers.clone(),
        ..Step::new(&step.id, kind)
    }
}

pub async fn plan(app: &App, study: &StoredStudy, session: &Session) -> Result<Plan> {
    let design = studies::design(&app.db, session.study_id, session.revision).await?;
    let uploads = stimuli::of_study(&app.db, session.study_id).await?;
    let turn: i32 = sql("select turn from sessions where id = $1")
        .bind(session.id)
        .values(&app.db)
        .await?
        .pop()
        .unwrap_or(0);
    let (spans, shown_rows, answers) =
        if session.last_step.is_some() && session.state != SessionState::Finished {
            let timeline = record(&app.db, session.id).await?.timeline;
            (timeline.steps, timeline.trials, timeline.answers)
        } else {
            Default::default()
        };
    let fit = tacit_pipeline::FitSettings::from(&study.settings);
    let media = |id| uploads.get(&id)?.stimulus.media.clone();
    let planned = |(step, position): (&Step, u64)| {
        let seed = session.id.as_u64_pair().1.wrapping_add(position);
        let turn =
            Turn { condition: session.condition.as_deref(), number: turn.unsigned_abs(), seed };
        let trials = step.trials().map(|trials| trials.plan(turn)).unwrap_or_default();
        let files = trials.iter().flat_map(|trial| trial.files()).map(|(id, _)| id);
        let files = files.chain(step.sound.as_ref().map(|sound| sound.stimulus));
        let is_done = |span: &&TrialSpan| span.completed && span.step == step.id;
        PlannedStep {
            step: as_shown(step),
            fitted: step.kind.is_stimulus() && fit.usable(&design, &step.id).is_some(),
            media: step.stimulus().and_then(media),
            files: files.filter_map(|id| Some((id, media(id)?))).collect(),
            completed_rows: shown_rows.iter().filter(is_done).map(|span| span.row).collect(),
            trials,
        }
    };
    let steps =
        session.steps.iter().filter_map(|id| design.step(id)).zip(0..).map(planned).collect();
    let ending = match session.outcome {
        Some(outcome) => Some(ending(&app.db, session, outcome).await?),
        None => None,
    };
    Ok(Plan {
        session_id: session.id,
        subject_id: session.subject_id,
        state: session.state,
        place_lost: places::is_lost(&app.db, study, session).await?,
        preview: session.preview,
        site_terms: crate::sites::terms::of_live_sites(&app.db, study.id, &design).await?,
        presentation: design.presentation,
        steps,
        completed_steps: spans
            .into_iter()
            .filter(|span| span.completed)
            .map(|span| span.step)
            .collect(),
        answers: answers.into_iter().map(|answer| (answer.step, answer.values)).collect(),
        ending,
    })
}

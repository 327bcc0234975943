//! What the holder of a study's link can do.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Path, Query, State};
use tacit_protocol::ProblemCode;
use tacit_protocol::limits::NAME_LENGTH;
use tacit_protocol::participation::{Availability, Join, Joined, PreviewKey, Welcome};
use tacit_protocol::stimulus::StimulusState;
use tacit_protocol::study::{Design, Step};
use utoipa_axum::routes;
use uuid::{Uuid, Version};

use crate::db::sql;
use crate::http::origin::ForeignOrigin;
use crate::http::{Created, Input, Routes, created};
use crate::rate::Address;
use crate::sessions::{Arrival, admit, availability};
use crate::studies::{self, StoredStudy};
use crate::{App, Error, Result, secret, stimuli};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_welcome, join)).merge(super::withdrawals::routes())
}

/// The study behind a link. A preview's key must be the study's own.
pub(super) async fn follow_link(
    app: &App,
    origin: &ForeignOrigin,
    slug: &str,
    preview: Option<&str>,
) -> Result<(StoredStudy, Design)> {
    let study = sql("select * from studies where slug = $1").bind(slug).optional(&app.db).await?;
    let opens = |study: &StoredStudy| {
        preview.is_none_or(|key| secret::hash(key) == secret::hash(&study.preview_key))
    };
    let unknown =
        || Error::refused(ProblemCode::NotFound, "No study has this link. Check that it is whole.");
    let study = study.filter(opens).ok_or_else(unknown)?;
    origin.check(&study.settings)?;
    let design = studies::design(&app.db, study.id, study.revision).await?;
    Ok((study, design))
}

/// Get what a study shows before consent
#[utoipa::path(get, path = "/join/{slug}", security(()), params(("slug" = String, Path), PreviewKey), responses((status = 200, body = Welcome)))]
async fn get_welcome(
    State(app): State<App>,
    origin: ForeignOrigin,
    Path(slug): Path<String>,
    Query(PreviewKey { preview }): Query<PreviewKey>,
) -> Result<Json<Welcome>> {
    let (study, design) = follow_link(&app, &origin, &slug, preview.as_deref()).await?;
    let Design { presentation, mut recruitment, .. } = design;
    recruitment.exits.retain(|outcome, _| outcome.needs_no_session());
    if preview.is_some() {
        recruitment.exits.values_mut().for_each(|exit| *exit = exit.for_preview());
    }
    Ok(Json(Welcome {
        availability: match preview {
            Some(_) => Availability::Open,
            None => availability(&app.db, &study).await?,
        },
        revision: study.revision,
        presentation,
        parameters: recruitment.parameters(),
        id_parameter: recruitment.id_parameter.filter(|_| preview.is_none()),
        exits: recruitment.exits,
    }))
}

/// Give consent and start a session
#[utoipa::path(post, path = "/join/{slug}", security(()), params(("slug" = String, Path)), request_body = Join, responses((status = 201, body = Joined)))]
async fn join(
    State(app): State<App>,
    origin: ForeignOrigin,
    address: Address,
    Path(slug): Path<String>,
    Input(form): Input<Join>,
) -> Result<Created<Joined>> {
    app.rates.joins.check(&address)?;
    let (study, design) = follow_link(&app, &origin, &slug, form.preview.as_deref()).await?;
    check_stimuli_show(&app, &study, &design).await?;
    let (preview, kept) = (form.preview.is_some(), design.recruitment.parameters());
    let parameters: BTreeMap<_, _> =
        form.parameters.into_iter().filter(|(name, _)| kept.contains(name)).collect();
    if parameters.values().any(|value| value.chars().count() > NAME_LENGTH) {
        let message = format!("A link's parameter has at most {NAME_LENGTH} characters.");
        return Err(Error::invalid("parameters", message));
    }
    let external_id = match &design.recruitment.id_parameter {
        Some(name) if !preview => Some(recruitment_id(name, &parameters)?),
        _ => None,
    };
    let condition = form.condition.filter(|_| preview);
    let (consent, key) = (Some(form.revision), form.key.map(checked_key).transpose()?);
    let arrival =
        Arrival { consent, key, external_id, parameters, condition, preview, ..Arrival::default() };
    Ok(created(admit(&app, study.id, arrival).await?))
}

/// Any other kind of UUID could be guessed.
pub(super) fn checked_key(key: Uuid) -> Result<Uuid> {
    let is_random = key.get_version() == Some(Version::Random);
    is_random
        .then_some(key)
        .ok_or_else(|| Error::invalid("key", "Use a random UUID, of version 4."))
}

fn recruitment_id(name: &str, parameters: &BTreeMap<String, String>) -> Result<String> {
    let id = parameters.get(name).filter(|id| !id.trim().is_empty());
    let message = || format!("This link lacks its {name}. Open it from where you signed up.");
    id.cloned().ok_or_else(|| Error::invalid("parameters", message()))
}

async fn check_stimuli_show(app: &App, study: &StoredStudy, design: &Design) -> Result<()> {
    let uploads = stimuli::of_study(&app.db, study.id).await?;
    let shown = design.steps.iter().filter_map(Step::stimulus).filter_map(|id| uploads.get(&id));
    match shown.map(|upload| &upload.stimulus).find(|stimulus| stimulus.media.is_none()) {
        None => Ok(()),
        Some(stimulus) if stimulus.state == StimulusState::Failed => Err(Error::refused(
            ProblemCode::StudyNotOpen,
            "One of this study's files could not be prepared. Please tell the researcher.",
        )),
        Some(_) => Err(Error::refused(
            ProblemCode::Unavailable,
            "This study's files are still being prepared. Try again shortly.",
        )),
    }
}

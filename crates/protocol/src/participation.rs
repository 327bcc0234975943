//! A study as its participants see it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::session::SessionState;
use crate::stimulus::Media;
use crate::study::{Exit, Outcome, Presentation, Step};
use crate::trials::PlannedTrial;

/// What the link shows before consent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Welcome {
    pub availability: Availability,
    /// The version of the consent text; send it back when joining.
    pub revision: u32,
    pub presentation: Presentation,
    /// The link's parameters to send when joining.
    pub parameters: Vec<String>,
    /// The one among them without which nobody may join.
    pub id_parameter: Option<String>,
    /// For the outcomes that need no session. Fill them in with [`Exit::filled`].
    pub exits: BTreeMap<Outcome, Exit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Availability {
    Open,
    Full,
    /// A draft, or closed.
    Closed,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct PreviewKey {
    /// The `preview` parameter of a study's preview link.
    pub preview: Option<String>,
}

/// Gives consent and asks for a session.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Join {
    pub revision: u32,
    /// A random UUID that the client makes and keeps secret. Asking again with the same key gives
    /// the same session and secrets, so that a lost reply does no harm.
    pub key: Option<Uuid>,
    /// The link's query parameters. Those that the study does not keep are dropped.
    #[serde(default)]
    pub parameters: BTreeMap<String, String>,
    /// The `preview` parameter of a preview link.
    pub preview: Option<String>,
    /// The `condition` parameter of a preview link; ignored otherwise.
    pub condition: Option<String>,
}

/// Says, after consent, how far the camera check has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CheckReport {
    /// The key with which this client will join.
    pub key: Uuid,
    pub stage: CheckStage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CheckStage {
    /// The browser is asking for the camera, or the tracker is loading.
    Waiting,
    CameraRefused,
    /// There is none, or it is busy or has stopped.
    CameraFailed,
    TrackerFailed,
    NoFace,
    FaceSeen,
}

/// The browsers that consented and have no session, by the stage that they reported last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CheckCounts {
    /// The commonest first.
    pub stages: Vec<CheckCount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CheckCount {
    pub stage: CheckStage,
    pub browsers: u32,
}

/// A session and its secrets, of which the server keeps only hashes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Joined {
    /// A bearer token that opens this session and nothing else.
    pub token: String,
    /// Lets the person withdraw later.
    pub receipt: String,
    pub plan: Plan,
}

/// What one person is to see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Plan {
    pub session_id: Uuid,
    pub subject_id: Uuid,
    pub state: SessionState,
    /// Whether others filled the study while this session was abandoned. Its batches are still
    /// stored, but it can start no run, and ends as `full`.
    pub place_lost: bool,
    pub preview: bool,
    pub presentation: Presentation,
    /// In this person's order.
    pub steps: Vec<PlannedStep>,
    /// The hashes of the words and addresses that may be reported of a live site.
    #[serde(default)]
    pub site_terms: Vec<u32>,
    /// The ids of the steps whose end is stored; resume with the first that is not among them.
    pub completed_steps: Vec<String>,
    /// Those given so far, by the question's step.
    #[serde(default)]
    pub answers: BTreeMap<String, Vec<String>>,
    /// Present once the session has finished.
    pub ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PlannedStep {
    pub step: Step,
    /// For a video, a picture or a hosted website.
    pub media: Option<Media>,
    /// Whether watching it helps to calibrate.
    #[serde(default)]
    pub fitted: bool,
    /// A Trials step's, in this person's order. Its `step` holds no table.
    #[serde(default)]
    pub trials: Vec<PlannedTrial>,
    /// The rows among them that are done.
    #[serde(default)]
    pub completed_rows: Vec<u32>,
    /// Its sound, and its trials' files, by their ids.
    #[serde(default)]
    pub files: BTreeMap<Uuid, Media>,
}

/// How a session ended, and where the person goes next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Ending {
    pub outcome: Outcome,
    /// Already filled in.
    pub exit: Exit,
}

/// Deletes all that is stored about a person.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Withdrawal {
    pub receipt: String,
    /// The last part of a study's link. With it, a receipt of any other study is refused.
    pub slug: Option<String>,
    /// The link's query parameters, which are not stored. They fill in the redirect if an earlier
    /// request has already erased the subject's own.
    #[serde(default)]
    pub parameters: BTreeMap<String, String>,
}

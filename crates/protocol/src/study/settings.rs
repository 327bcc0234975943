//! How a study's data is treated. Changing these makes no new revision.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacit_gaze::Method;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct StudySettings {
    /// The method whose gaze the results use.
    pub method: Method,
    /// Further methods to fit on each ended session, for comparison.
    pub compare_methods: Vec<Method>,
    pub method_settings: tacit_gaze::methods::Settings,
    /// Whether a step's viewing may fit calibrations, by step id. A step that is not named here
    /// may, unless it differs by condition.
    pub use_in_fit: BTreeMap<String, bool>,
    /// Counts running and completed sessions.
    pub participant_limit: Option<u32>,
    /// A session that is silent for this long gives up its place.
    pub abandon_after_minutes: u32,
    pub retention: Retention,
    /// Other sites, such as `https://lab.example`, whose pages may join the study and send data.
    pub allowed_origins: Vec<String>,
}

/// Days from a session's last activity. Absent means never.
#[derive(Clone, Debug, PartialEq, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// The gaze is kept, but the session can no longer be recalibrated.
    pub delete_features_after_days: Option<u32>,
    pub delete_recruitment_ids_after_days: Option<u32>,
}

impl Default for StudySettings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            compare_methods: Vec::new(),
            method_settings: Default::default(),
            use_in_fit: BTreeMap::new(),
            participant_limit: None,
            abandon_after_minutes: 20,
            retention: Retention::default(),
            allowed_origins: Vec::new(),
        }
    }
}

impl StudySettings {
    /// The study's own method, then the others, each once.
    pub fn methods(&self) -> Vec<Method> {
        let compared =
            |method: &Method| *method != self.method && self.compare_methods.contains(method);
        [self.method].into_iter().chain(Method::ALL.iter().copied().filter(compared)).collect()
    }
}

//! Results: data quality, exclusions, gaze on stimuli, areas of interest and exports.
//!
//! A session enters the results once it has ended and its calibration is complete. Previews never
//! do. `docs/analysis.md` lists the routes and defines the measures.

mod areas;
mod experiment;
mod frozen;
mod gaze;
mod groups;
mod overview;
mod quality;
mod report;
mod settings;
mod trial_quality;

pub use areas::{AreaResult, AreaResults, Areas, ConditionResult};
pub use experiment::{
    Alignment, Cluster, ClusterTest, Contrast, Curve, RoleSummary, RowStanding, TimeCourse,
    TrialSplit, TrialSummary,
};
pub use frozen::{Analysis, ExportFormat, ExportQuery, MethodsParagraph, NewAnalysis};
pub use gaze::{
    Background, ElementLooks, Heatmap, ScrollKey, Surface, TimeWindow, Trial, TrialFixation,
    TrialPoint,
};
pub use groups::{AnswerSummary, Factor, GroupAnswers, Tagged};
pub use overview::{ConditionCounts, Distribution, GradeCount, MethodSummary, Overview, StepReach};
pub use quality::{
    Exclusion, ExclusionRules, Grade, ManualExclusion, MethodError, QualityQuery, QualitySort,
    SessionQuality,
};
pub use report::{CurvePoint, HeadPoint, LearningCurve, ReportQuery, SessionReport};
use serde::{Deserialize, Serialize};
pub use settings::{AnalysisSettings, AnalysisStatus};
pub use tacit_gaze::measures::{
    Area, Estimate, Keyframe, Length, Region, Shape, TargetResult, Validation,
};
pub use trial_quality::{TrialExclusion, TrialFlag, TrialQuality, TrialStanding};
use uuid::Uuid;

/// Whose data a view shows. Excluded sessions are left out of gaze views, unless named here.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Scope {
    /// A frozen analysis, in place of the study as it is now.
    pub analysis: Option<Uuid>,
    pub condition: Option<String>,
    pub session: Option<Uuid>,
    /// Splits the results by this in place of the condition: `answer:STEP`, `parameter:NAME` or
    /// `tag:COLUMN`. Only owners can name a parameter.
    pub by: Option<String>,
    /// Keeps only those with this value of `by`.
    pub group: Option<String>,
}

//! How steps are named and pictured.

use tacit_protocol::study::{Step, StepKind};

use crate::ui::Icon;

pub fn kind(kind: &StepKind) -> (Icon, &'static str) {
    match kind {
        StepKind::Instructions { .. } => (Icon::Text, "Instructions"),
        StepKind::Warmup => (Icon::Spark, "Warm-up"),
        StepKind::Video { .. } => (Icon::Video, "Video"),
        StepKind::Picture { .. } => (Icon::Picture, "Picture"),
        StepKind::Website { .. } => (Icon::Globe, "Website"),
        StepKind::Question(_) => (Icon::Question, "Question"),
        StepKind::Validation { .. } => (Icon::Check, "Validation"),
        StepKind::Calibration { .. } => (Icon::Target, "Explicit calibration"),
        StepKind::Debrief { .. } => (Icon::Flag, "Debrief"),
    }
}

pub fn title(step: &Step) -> String {
    if step.name.trim().is_empty() { kind(&step.kind).1.to_owned() } else { step.name.clone() }
}

/// Whether it shows something that a calibration can be fitted on.
pub fn is_watched(kind: &StepKind) -> bool {
    use StepKind::{Picture, Video, Warmup, Website};
    matches!(kind, Warmup | Video { .. } | Picture { .. } | Website { .. })
}

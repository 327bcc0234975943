//! Tables about whole sessions.

use std::io::Result;
use tacit_protocol::study::{Step, StepKind};

use super::table::{Emit, Input, Kind, Rows, Table, columns, row};
use super::{REVISION, TRIAL, TRIAL_NAME};
use crate::quality::QualityMeasures;
use crate::results::{Entry, broken_rules};

const DEGREES: Kind = Kind::Number(4);

pub const QUALITY: Table = Table {
    name: "quality",
    rows: Rows::AllSessions(quality),
    own_columns: |_| {
        columns(&[
            ("included", Kind::Boolean, "Whether the session is in the tables of gaze."),
            ("exclusion", Kind::Text, "Why it is excluded."),
            (
                "excluded_by_hand",
                Kind::Boolean,
                "Whether an administrator, not a rule, excluded it.",
            ),
            ("completed", Kind::Boolean, "Whether the participant reached the study's end."),
            ("last_trial", Kind::Text, "The furthest step that was started."),
            ("simulated", Kind::Boolean, "Whether the data comes from no person."),
            ("method", Kind::Text, "The calibration method."),
            ("calibration", Kind::Text, "The id of the calibration that gave the gaze."),
            ("calibration_version", Kind::Integer, "Its version."),
            ("grade", Kind::Text, "good, fair, poor or unusable."),
            ("grade_reasons", Kind::Text, "What keeps the grade down."),
            ("measured_error_deg", DEGREES, "Mean error per sample on validation targets."),
            (
                "expected_error_deg",
                DEGREES,
                "What the calibration predicts for that, without targets. Not a measurement.",
            ),
            (
                "accuracy_deg",
                DEGREES,
                "The angle between the mean gaze and the target, averaged over targets.",
            ),
            ("precision_rms_deg", DEGREES, "RMS sample-to-sample distance, averaged over targets."),
            (
                "precision_std_deg",
                DEGREES,
                "RMS distance from the mean gaze, averaged over targets.",
            ),
            (
                "bcea_deg2",
                DEGREES,
                "Area of the 68% bivariate contour ellipse, averaged over targets.",
            ),
            (
                "data_loss",
                Kind::Number(4),
                "The share of frames without gaze while a stimulus or target showed.",
            ),
            ("rate_hz", Kind::Number(2), "Samples with gaze per second over that time."),
            ("lag_ms", Kind::Number(1), "What was taken off the camera's times."),
            ("distance_mm", Kind::Number(1), "The eyes' median distance from the screen."),
            ("screen_width_px", Kind::Number(1), "The screen's width, in the pixels of x."),
            ("screen_height_px", Kind::Number(1), "The screen's height, in the pixels of y."),
            ("screen_width_mm", Kind::Number(1), "The screen's width."),
            ("screen_height_mm", Kind::Number(1), "The screen's height."),
            (
                "degrees_estimated",
                Kind::Boolean,
                "Whether that size is a guess, and with it all degrees.",
            ),
            (
                "kept_by_hand",
                Kind::Boolean,
                "Whether an administrator kept it, whatever the rules say.",
            ),
            (
                "decision_note",
                Kind::Text,
                "The administrator's reason for excluding or keeping it.",
            ),
            (
                "broken_rules",
                Kind::Text,
                "Why the rules exclude it, or would have but for that decision.",
            ),
            REVISION,
            (
                "setups",
                Kind::Integer,
                "How many combinations of camera and screen it used; each has its own calibration.",
            ),
            (
                "analysis_version",
                Kind::Integer,
                "The version of the analysis that found its fixations.",
            ),
            ("min_fixation_ms", Kind::Number(1), "The shortest fixation that the analysis kept."),
            ("max_gap_ms", Kind::Number(1), "The longest gap that a fixation could last through."),
            (
                "merge_distance_deg",
                DEGREES,
                "The distance within which neighbouring fixations were merged.",
            ),
            (
                "lag_measured",
                Kind::Boolean,
                "Whether the equipment's lag was measured. If not, lag_ms is the study's one value.",
            ),
            (
                "eye_delay_ms",
                Kind::Number(1),
                "How far the eyes trailed what they followed, where the lag was measured. It is left in the times.",
            ),
            (
                "mirrored",
                Kind::Boolean,
                "Whether the camera gave a mirror image, which was corrected.",
            ),
            ("eyes_used", Kind::Integer, "2, or 1 where the other was often covered."),
            ("device", Kind::Text, "The kind of device and its system, as the browser gave them."),
            ("browser", Kind::Text, "The browser and its version, or the name of another client."),
        ])
    },
};

pub const SETUPS: Table = Table {
    name: "setups",
    rows: Rows::IncludedSessions(setups),
    own_columns: |_| {
        columns(&[
            ("setup", Kind::Integer, "A combination of camera and screen, numbered from 1."),
            (
                "start",
                Kind::Number(2),
                "The time from which it was used. Missing for the last, which has all other times.",
            ),
            ("end", Kind::Number(2), "The time until which it was used."),
            ("calibrated", Kind::Boolean, "Whether its calibration is ready."),
            (
                "expected_error_deg",
                DEGREES,
                "What that calibration predicts of itself. Not a measurement.",
            ),
            ("distance_mm", Kind::Number(1), "The eyes' median distance from its screen."),
            (
                "screen_width_mm",
                Kind::Number(1),
                "Its screen's width, which x always spans from 0 to screen_width_px.",
            ),
            ("screen_height_mm", Kind::Number(1), "Its screen's height."),
            ("degrees_estimated", Kind::Boolean, "Whether that size is a guess."),
        ])
    },
};

pub const ANSWERS: Table = Table {
    name: "answers",
    rows: Rows::AllSessions(answers),
    own_columns: |_| {
        columns(&[
            TRIAL,
            ("time", Kind::Number(2), "Milliseconds on the session's clock."),
            (
                "answer",
                Kind::Text,
                "The text, the number or the option; a row for each option chosen.",
            ),
            TRIAL_NAME,
            ("question", Kind::Text, "The question, as this participant read it."),
            REVISION,
            (
                "included",
                Kind::Boolean,
                "Whether the session is in the tables of gaze. Answers are here either way.",
            ),
            ("exclusion", Kind::Text, "Why it is excluded."),
        ])
    },
};

pub const RECRUITMENT: Table = Table {
    name: "recruitment",
    rows: Rows::AllSessions(recruitment),
    own_columns: |_| {
        columns(&[
            ("name", Kind::Text, "external_id, or a parameter of the participant's link."),
            ("value", Kind::Text, "Its value, which may identify the person."),
        ])
    },
};

fn quality(Input { study, entry, .. }: Input, emit: Emit) -> Result<()> {
    let (row, measures) = (&entry.quality, entry.measures.as_ref());
    let measure = |measure: fn(&QualityMeasures) -> Option<f64>| measures.and_then(measure);
    let screen = measures.map(|measures| measures.screen);
    let (exclusion, broken) = (exclusion(entry), broken_rules(entry, &study.rules).join(" "));
    let (manual, recipe) = (row.manual.as_ref(), entry.result.map(|result| result.recipe));
    let (calibration, reasons) =
        (row.calibration_id.map(|id| id.to_string()), row.reasons.join(" "));
    emit(&row![
        row.is_included(),
        exclusion.as_ref(),
        row.exclusion.as_ref().is_some_and(|exclusion| exclusion.by_hand),
        row.is_completed(),
        row.last_step.as_ref(),
        row.simulated,
        row.method.unwrap_or(study.method).name(),
        calibration.as_ref(),
        row.calibration_version,
        row.grade.map(|grade| grade.name()),
        Some(&reasons).filter(|reasons| !reasons.is_empty()),
        row.measured_error_deg,
        row.expected_error_deg,
        measure(|measures| measures.accuracy_deg),
        measure(|measures| measures.precision_rms_deg),
        measure(|measures| measures.precision_std_deg),
        measure(|measures| measures.bcea_deg2),
        row.data_loss,
        row.rate_hz,
        measure(|measures| Some(measures.lag_ms)),
        measure(|measures| measures.distance_mm),
        screen.map(|screen| screen.width_px),
        screen.map(|screen| screen.height_px),
        screen.map(|screen| screen.width_mm),
        screen.map(|screen| screen.height_mm),
        screen.map(|screen| screen.size_estimated),
        manual.is_some_and(|decision| !decision.excluded),
        manual.map(|decision| &decision.note).filter(|note| !note.is_empty()),
        Some(&broken).filter(|broken| !broken.is_empty()),
        entry.revision,
        measures.map(|measures| measures.all_setups().len() as u32),
        recipe.map(|recipe| recipe.version),
        recipe.map(|recipe| recipe.settings.min_fixation_ms),
        recipe.map(|recipe| recipe.settings.max_gap_ms),
        recipe.map(|recipe| recipe.settings.merge_distance_deg),
        measures.map(|measures| measures.camera_lag_ms.is_some()),
        measure(|measures| measures.eye_delay_ms),
        measures.map(|measures| measures.correction.mirrored),
        measures.map(|measures| 2 - u32::from(measures.correction.only_eye.is_some())),
        row.device.as_ref(),
        row.browser.as_ref(),
    ])
}

fn exclusion(entry: &Entry) -> Option<String> {
    entry.quality.exclusion.as_ref().map(|exclusion| exclusion.reasons.join(" "))
}

fn setups(Input { entry, .. }: Input, emit: Emit) -> Result<()> {
    let Some(measures) = &entry.measures else { return Ok(()) };
    for (number, setup) in (1_u32..).zip(measures.all_setups()) {
        for stretch in at_least_one(&setup.stretches) {
            emit(&row![
                number,
                stretch.map(|stretch| stretch.start_ms - measures.lag_ms),
                stretch.map(|stretch| stretch.end_ms - measures.lag_ms),
                setup.ready,
                setup.expected_error_deg,
                setup.distance_mm,
                setup.screen.width_mm,
                setup.screen.height_mm,
                setup.screen.size_estimated,
            ])?;
        }
    }
    Ok(())
}

fn answers(Input { study, sessions, entry, .. }: Input, emit: Emit) -> Result<()> {
    let exclusion = exclusion(entry);
    for answer in sessions.events(entry)?.1 {
        let step = study.step(entry, &answer.step);
        let question = step.and_then(|step| match &step.kind {
            StepKind::Question(question) => Some(&question.prompt),
            _ => None,
        });
        for value in at_least_one(&answer.values) {
            emit(&row![
                &answer.step,
                answer.time_ms,
                value,
                step.map(Step::title),
                question,
                entry.revision,
                entry.quality.is_included(),
                exclusion.as_ref(),
            ])?;
        }
    }
    Ok(())
}

fn recruitment(Input { sessions, entry, .. }: Input, emit: Emit) -> Result<()> {
    sessions.recruitment(entry)?.iter().try_for_each(|(name, value)| emit(&row![name, value]))
}

/// So that an empty list still gets a row.
fn at_least_one<T>(items: &[T]) -> impl Iterator<Item = Option<&T>> {
    items.iter().map(Some).chain(items.is_empty().then_some(None))
}

//! Tables about whole sessions.

use tacit_pipeline::QualityMeasures;

use super::TRIAL;
use crate::Result;
use crate::table::{Emit, Input, Kind, Table, columns, row};

const DEGREES: Kind = Kind::Number(4);

pub const QUALITY: Table = Table {
    name: "quality",
    with_excluded: true,
    columns: || {
        columns(&[
            ("included", Kind::Boolean, "Whether the session is in the other tables."),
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
            (
                "lag_ms",
                Kind::Number(1),
                "The camera's fitted lag, which the times are corrected for.",
            ),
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
        ])
    },
    session_rows: quality,
};

pub const ANSWERS: Table = Table {
    name: "answers",
    with_excluded: false,
    columns: || {
        columns(&[
            TRIAL,
            ("time", Kind::Number(2), "Milliseconds on the session's clock."),
            (
                "answer",
                Kind::Text,
                "The text, the number or the option; a row for each option chosen.",
            ),
        ])
    },
    session_rows: |Input { sessions, entry, .. }, emit| {
        for answer in sessions.events(entry)?.1 {
            let values =
                answer.values.iter().map(Some).chain(answer.values.is_empty().then_some(None));
            values
                .into_iter()
                .try_for_each(|value| emit(&row![&answer.step, answer.time_ms, value]))?;
        }
        Ok(())
    },
};

pub const RECRUITMENT: Table = Table {
    name: "recruitment",
    with_excluded: true,
    columns: || {
        columns(&[
            ("name", Kind::Text, "external_id, or a parameter of the participant's link."),
            ("value", Kind::Text, "Its value, which may identify the person."),
        ])
    },
    session_rows: |Input { sessions, entry, .. }, emit| {
        sessions.recruitment(entry)?.iter().try_for_each(|(name, value)| emit(&row![name, value]))
    },
};

fn quality(Input { study, entry, .. }: Input, emit: Emit) -> Result<()> {
    let (row, figures) = (&entry.quality, entry.figures.as_ref());
    let figure = |figure: fn(&QualityMeasures) -> Option<f64>| figures.and_then(figure);
    let screen = figures.map(|figures| figures.screen);
    let exclusion = row.exclusion.as_ref().map(|exclusion| exclusion.reasons.join(" "));
    let (calibration, reasons) =
        (row.calibration_id.map(|id| id.to_string()), row.reasons.join(" "));
    emit(&row![
        row.is_included(),
        exclusion.as_ref(),
        row.exclusion.as_ref().is_some_and(|exclusion| exclusion.by_hand),
        row.is_completed(),
        row.last_step.as_ref(),
        row.simulated,
        study.method.name(),
        calibration.as_ref(),
        row.calibration_version,
        row.grade.map(|grade| grade.name()),
        Some(&reasons).filter(|reasons| !reasons.is_empty()),
        row.measured_error_deg,
        row.expected_error_deg,
        figure(|figures| figures.accuracy_deg),
        figure(|figures| figures.precision_rms_deg),
        figure(|figures| figures.precision_std_deg),
        figure(|figures| figures.bcea_deg2),
        row.data_loss,
        row.rate_hz,
        figure(|figures| Some(figures.lag_ms)),
        figure(|figures| figures.distance_mm),
        screen.map(|screen| screen.width_px),
        screen.map(|screen| screen.height_px),
        screen.map(|screen| screen.width_mm),
        screen.map(|screen| screen.height_mm),
        screen.map(|screen| screen.size_estimated),
    ])
}

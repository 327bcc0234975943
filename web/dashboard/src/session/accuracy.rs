//! How good one session's gaze is.

use tacit_gaze::Method;
use tacit_gaze::geometry::{Screen, ScreenMm, ScreenPx};
use tacit_protocol::analysis::{CurvePoint, HeadPoint, LearningCurve, SessionReport, Validation};
use tacit_protocol::calibration::CalibrationSummary;

use super::{OpenSession, grade_badge, reasons, standing};
use crate::api;
use crate::chart::{Axis, EXPECTED, MEASURED, Plot, legend, series_class};
use crate::ui::*;

/// The session's grade, and whether it is in the results.
pub fn verdict(open: OpenSession) -> AnyView {
    open.quality.view(move |page| {
        let Some(session) = page.items.first() else { return nothing() };
        let grade = session.grade.map_or_else(|| muted("Not graded yet"), grade_badge);
        let title =
            session.method.map_or("Quality".into(), |method| format!("Quality by {method}"));
        let standing = standing(session, open.filter.is_editable(), move || open.quality.reload());
        let quality = row(views![muted(title), grade, prose(reasons(session))]);
        block("card slim", block("toolbar", views![quality, standing]))
    })
}

pub fn cards(open: OpenSession) -> AnyView {
    keyed(
        move || open.calibration.get(),
        move |calibration| {
            let Some(calibration) = calibration else { return nothing() };
            let (method, path) = (calibration.method, open.calibrated_path("/report"));
            let report = Remote::<SessionReport>::at(move || path.clone());
            report.once(move |report| {
                let charts = views![
                    validation(report),
                    card(
                        "Error against viewing time",
                        &format!("The method {method}, fitted on ever more of the session."),
                        curve(open, method)
                    ),
                    card(
                        "Head position",
                        "How far the eyes moved from where they began.",
                        head(&report.head)
                    ),
                ];
                views![stats(report, &calibration), block("halves", charts)]
            })
        },
    )
}

fn stats(report: &SessionReport, calibration: &CalibrationSummary) -> AnyView {
    let measured = report.validation.as_ref().map(|validation| validation.mean_error.deg);
    let source = format!("By {}, version {}", calibration.method, calibration.version);
    let expected = calibration.expected_error;
    let interval = expected
        .map(|error| format!("An estimate: {:.1}° to {:.1}° (90%)", error.low_deg, error.high_deg));
    let distance = report.distance_mm.map(|mm| format!("From {:.0} cm away", mm / 10.0));
    let lag = match (report.camera_lag_ms, report.eye_delay_ms) {
        (None, _) => "Not measured; the study's value is used".to_owned(),
        (_, Some(ms)) => format!("The eyes' own delay is {ms:.0} ms"),
        (_, None) => "Measured by the screen's light".to_owned(),
    };
    block(
        "stats",
        views![
            stat("Measured error", format::or_missing(measured, format::degrees), source),
            stat(
                "Expected error",
                format::or_missing(expected, |error| format::degrees(error.mean_deg)),
                interval.unwrap_or_default()
            ),
            stat(
                "Data loss",
                format::or_missing(report.data_loss, format::fine_percent),
                "Frames without gaze"
            ),
            stat(
                "Rate",
                format::or_missing(report.rate_hz, format::hertz),
                distance.unwrap_or_default()
            ),
            stat(
                "Camera's lag",
                format::or_missing(report.camera_lag_ms, |ms| format!("{ms:.0} ms")),
                lag
            ),
        ],
    )
}

fn validation(report: &SessionReport) -> AnyView {
    let Some(validation) = &report.validation else { return nothing() };
    let measures = [
        ("Mean error", "Of single samples", validation.mean_error),
        ("Accuracy", "Of the mean gaze on each target", validation.accuracy),
        ("Precision, RMS", "From one sample to the next", validation.precision_rms),
        ("Precision, STD", "Around the mean gaze", validation.precision_std),
    ];
    let rows = measures.map(|(name, meaning, length)| {
        let name = view! { <span class="label">{name}</span><small>{meaning}</small> };
        cells![
            name,
            format!("{:.2}", length.deg),
            format!("{:.2}", length.cm),
            format!("{:.0}", length.px)
        ]
    });
    let guess = "The screen's size is a guess, so degrees and centimetres are estimates.";
    let figures = views![
        table(&Column::many(&["Measure"], &["Degrees", "cm", "Pixels"]), rows),
        muted(format!(
            "68% of samples lie within an ellipse (BCEA) of {:.1} square degrees.",
            validation.bcea_deg2
        )),
        report.screen.size_estimated.then(|| notice(Tone::Neutral, guess)),
    ];
    let seen = format!(
        "{} of {} have gaze. A line runs from each to its mean gaze.",
        validation.targets.len(),
        validation.targets_shown
    );
    views![
        card("Validation targets", &seen, targets(&report.screen, validation)),
        card("Measured on those targets", "", figures),
    ]
}

fn targets(screen: &Screen, validation: &Validation) -> AnyView {
    let dot = |at: &ScreenPx| format!("M{:.0} {:.0}h0", at.x, at.y);
    let arm = screen.width_px / 90.0;
    let (mut samples, mut errors, mut means, mut crosses) =
        <(String, String, String, String)>::default();
    for result in &validation.targets {
        let (ScreenPx { x, y }, gaze) = (result.target, result.gaze);
        samples.extend(result.samples.iter().map(dot));
        errors += &format!("M{x:.0} {y:.0}L{:.0} {:.0}", gaze.x, gaze.y);
        means += &dot(&gaze);
        crosses += &format!("M{} {y}H{}M{x} {}V{}", x - arm, x + arm, y - arm, y + arm);
    }
    view! {
        <svg
            class=format!("screen {}", series_class(MEASURED))
            viewBox=format!("0 0 {} {}", screen.width_px, screen.height_px)
            role="img"
            aria-label="Validation targets and the gaze on each"
        >
            <path class="samples" d=samples />
            <path class="errors" d=errors />
            <path class="targets" d=crosses />
            <path class="means" d=means />
        </svg>
    }
    .into_any()
}

fn curve(open: OpenSession, method: Method) -> AnyView {
    if open.filter.is_frozen() {
        let help = "It takes new fits, so it is shown only for the study as it is now.";
        return empty(Icon::Lock, "Not part of a frozen analysis", help);
    }
    if open
        .session
        .peek()
        .is_some_and(|session| session.state == tacit_protocol::session::SessionState::Running)
    {
        return empty(Icon::Spark, "Not yet", "It is worked out once the session has ended.");
    }
    let path =
        move || api::query(open.path("/learning-curve"), &[("method", Some(method.to_string()))]);
    Remote::<LearningCurve>::at(path).once(|LearningCurve { points, .. }| {
        let series = |error: fn(&CurvePoint) -> Option<f64>| -> Vec<_> {
            points
                .iter()
                .filter_map(|point| Some((point.viewing_ms / 1e3, error(point)?)))
                .collect()
        };
        let lines = [
            (MEASURED, "Measured", series(|point| point.measured_error_deg)),
            (EXPECTED, "Expected", series(|point| point.expected_error_deg)),
        ];
        let lines: Vec<_> = lines.into_iter().filter(|(.., points)| !points.is_empty()).collect();
        if lines.is_empty() {
            return empty(
                Icon::Spark,
                "No curve",
                "It needs validation targets and the eye features.",
            );
        }
        let all = || lines.iter().flat_map(|(.., points)| points);
        let mut plot = Plot::new(
            Axis::from_zero("Viewing (s)", all().map(|at| at.0)),
            Axis::from_zero("Error (°)", all().map(|at| at.1)),
        );
        for (series, name, points) in &lines {
            plot.line(*series, points);
            points.iter().for_each(|at| {
                plot.dot(*series, *at, format!("{name}: {:.1}° after {:.0} s", at.1, at.0))
            });
        }
        views![
            plot.view("Error against viewing time"),
            legend(lines.iter().map(|(series, name, _)| (*series, *name)))
        ]
    })
}

fn head(track: &[HeadPoint]) -> AnyView {
    let Some(first) = track.first() else { return empty(Icon::People, "No face was seen", "") };
    let line = |axis: fn(ScreenMm) -> f64| -> Vec<_> {
        let moved = |at: &HeadPoint| (axis(at.position) - axis(first.position)) / 10.0;
        track.iter().map(|at| ((at.time_ms - first.time_ms) / 1e3, moved(at))).collect()
    };
    let lines =
        [(4, "Right", line(|at| at.x)), (1, "Up", line(|at| -at.y)), (3, "Back", line(|at| at.z))];
    let all = || lines.iter().flat_map(|(.., points)| points);
    let movement = Axis::covering("Movement (cm)", all().map(|at| at.1).chain([-2.0, 2.0]));
    let mut plot = Plot::new(Axis::from_zero("Time (s)", all().map(|at| at.0)), movement);
    lines.iter().for_each(|(series, _, points)| plot.line(*series, points));
    views![
        plot.view("Head position over time"),
        legend(lines.iter().map(|(series, name, _)| (*series, *name)))
    ]
}

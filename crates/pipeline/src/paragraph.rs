//! A methods paragraph, with the items that Dunn et al. (2023) ask a paper to report.

use tacit_gaze::Method;
use tacit_gaze::measures::FixationLimits;
use tacit_protocol::analysis::{Distribution, ExclusionRules};

use crate::grading::Entry;
use crate::summary::QualityMeasures;

/// `version` is that of the program.
pub fn methods_paragraph(
    version: &str,
    method: Method,
    rules: &ExclusionRules,
    entries: &[&Entry],
) -> String {
    let included: Vec<&Entry> =
        entries.iter().copied().filter(|entry| entry.quality.is_included()).collect();
    let figures = || included.iter().filter_map(|entry| entry.figures.as_ref());
    let spread = |figure: fn(&QualityMeasures) -> Option<f64>, unit: &str| {
        let Distribution { median, lower_quartile: low, upper_quartile: high, .. } =
            crate::overview::distribution(figures().filter_map(figure))?;
        Some(format!("{median:.1}{unit} ({low:.1} to {high:.1})"))
    };
    let count =
        |holds: fn(&QualityMeasures) -> bool| figures().filter(|figures| holds(figures)).count();
    let simulated = entries.iter().filter(|entry| entry.quality.simulated).count();
    let (infrared, guessed) = (count(|one| one.infrared), count(|one| one.screen.size_estimated));
    let technique = match infrared {
        0 => {
            "from both eyes' appearance and the head's pose in each participant's own webcam, with no head restraint"
        }
        some if some == included.len() => {
            "from the pupil and corneal reflections of one eye under infrared light"
        }
        _ => {
            "from a webcam in some sessions, and from the pupil and infrared corneal reflections in others"
        }
    };
    let sentences = [
        (simulated > 0).then(|| format!("The data of {simulated} of the sessions is simulated.")),
        Some(format!("Gaze was estimated with Tacit {version} {technique}.")),
        Some(calibration(method).to_owned()),
        Some(sample(rules, entries, included.len())),
        figures().next().map(|_| "Figures are medians over those sessions, with quartiles.".to_owned()),
        spread(|one| one.rate_hz, " Hz").zip(spread(|one| Some(one.data_loss? * 100.0), "%")).map(
            |(rate, loss)| format!("The effective sampling rate was {rate}, and data loss {loss}."),
        ),
        spread(|one| Some(one.distance_mm? / 10.0), " cm")
            .map(|distance| format!("The viewing distance, estimated from the camera, was {distance}.")),
        spread(|one| Some(one.lag_ms), " ms").filter(|_| count(|one| one.lag_ms != 0.0) > 0)
            .map(|lag| format!("Times were corrected for the camera's fitted latency of {lag}.")),
        Some(match spread(|one| one.measured_error_deg, "°") {
            Some(error) => format!(
                "On validation targets that no calibration was fitted on ({} sessions), the mean error per sample was {error}, accuracy (the offset of the mean gaze) {}, and precision (RMS sample-to-sample) {}.",
                count(|one| one.measured_error_deg.is_some()),
                spread(|one| one.accuracy_deg, "°").unwrap_or_default(),
                spread(|one| one.precision_rms_deg, "°").unwrap_or_default(),
            ),
            None => "Accuracy was not measured on validation targets.".to_owned(),
        }),
        spread(|one| one.expected_error_deg, "°").map(|error| {
            format!("The error that the calibrations predicted for themselves, which is not a measurement, was {error}.")
        }),
        (guessed > 0).then(|| {
            format!("In {guessed} sessions the screen's size was not measured, so their degrees are estimates.")
        }),
        Some(format!(
            "Gaze was neither smoothed nor moved towards the stimuli. Fixations were found by dispersion, scaled to each participant's noise, and lasted at least {} ms, through gaps of up to {} ms.",
            FixationLimits::default().min_duration_ms,
            FixationLimits::default().max_gap_ms,
        )),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn calibration(method: Method) -> &'static str {
    match method {
        Method::Fused => {
            "Each participant was calibrated without targets, by fitting their eye features to maps of where people tend to look (method \"fused\")."
        }
        Method::WangJi => {
            "Each participant was calibrated without targets, by the constraints of Wang and Ji (2018)."
        }
        Method::Choi => {
            "Each participant was calibrated without targets, by the saliency aggregation of Choi et al. (2014)."
        }
        Method::Sugano => {
            "Each participant was calibrated without targets, by saliency aggregation in hard clusters (Sugano et al. 2010)."
        }
        Method::CentrePrior => {
            "Each participant was calibrated without targets, by assuming that their gaze centred on the screen."
        }
        Method::SaliencyPrior => {
            "Each participant was calibrated without targets, by fitting an eye model's offset to saliency maps."
        }
        Method::Explicit => "Each participant was calibrated on known targets.",
    }
}

fn sample(rules: &ExclusionRules, entries: &[&Entry], included: usize) -> String {
    let excluded = |by_hand| {
        let kinds = entries.iter().filter_map(|entry| entry.quality.exclusion.as_ref());
        kinds.filter(|exclusion| exclusion.by_hand == by_hand).count()
    };
    let criteria = [
        Some("a failed calibration".to_owned()),
        rules.require_completed.then(|| "not completing the study".to_owned()),
        rules.max_measured_error_deg.map(|deg| format!("a measured error over {deg}° or none")),
        rules.max_expected_error_deg.map(|deg| format!("an expected error over {deg}°")),
        rules.max_data_loss.map(|loss| format!("data loss over {:.0}%", loss * 100.0)),
        rules.min_rate_hz.map(|rate| format!("a rate under {rate} Hz")),
    ];
    let (started, by_rule, by_hand) = (entries.len(), excluded(false), excluded(true));
    let unfinished = match started - by_rule - by_hand - included {
        0 => String::new(),
        count => format!(" Another {count} had no final calibration."),
    };
    format!(
        "The analysis includes {included} of {started} sessions, after excluding {by_rule} by rule ({}) and {by_hand} by hand.{unfinished}",
        criteria.into_iter().flatten().collect::<Vec<_>>().join("; "),
    )
}

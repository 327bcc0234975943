//! Grades sessions, and decides which are in the results.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use tacit_protocol::FieldError;
use tacit_protocol::analysis::{
    Exclusion, ExclusionRules, Grade, ManualExclusion, QualitySort, SessionQuality,
};

use uuid::Uuid;

use crate::analysis::Recipe;
use crate::quality::QualityMeasures;
use crate::trial_quality::is_late;

/// The worst that is still good, and the worst that is still fair.
const ERROR_DEG: [f64; 2] = [3.0, 5.0];
const DATA_LOSS: [f64; 2] = [0.15, 0.35];
const RATE_HZ: [f64; 2] = [15.0, 8.0];

/// A session as the results know it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub quality: SessionQuality,
    /// The revision of the design that the person saw.
    pub revision: u32,
    /// Of the calibration that the results use.
    #[serde(rename = "figures")]
    pub measures: Option<QualityMeasures>,
    /// The analysis of that calibration's gaze.
    pub result: Option<ResultVersion>,
    /// Its subject's, by their columns.
    #[serde(default)]
    pub tags: std::collections::BTreeMap<String, String>,
}

/// Names one analysis of one calibration's gaze. It never changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultVersion {
    pub id: Uuid,
    pub recipe: Recipe,
}

impl Entry {
    /// Fills in all of `quality` that follows from the measures and the rules.
    pub fn judged(self, rules: &ExclusionRules) -> Self {
        let (broken, mut quality) = (broken_rules(&self, rules), self.quality);
        if let Some(measures) = &self.measures {
            let (grade, reasons) = grade(measures);
            quality = SessionQuality {
                grade: Some(grade),
                reasons,
                measured_error_deg: measures.measured_error_deg,
                expected_error_deg: measures.expected_error_deg,
                data_loss: measures.data_loss,
                rate_hz: measures.rate_hz,
                degrees_estimated: measures.screen.size_estimated,
                ..quality
            };
        }
        quality.exclusion = match &quality.manual {
            Some(ManualExclusion { excluded, note }) => excluded.then(|| {
                let reason = if note.is_empty() { "Excluded by hand." } else { note };
                Exclusion { by_hand: true, reasons: vec![reason.to_owned()] }
            }),
            None => (!broken.is_empty()).then_some(Exclusion { by_hand: false, reasons: broken }),
        };
        Self { quality, ..self }
    }
}

fn grade(measures: &QualityMeasures) -> (Grade, Vec<String>) {
    if let Some(failure) = &measures.failure {
        return (Grade::Unusable, vec![failure.clone()]);
    }
    let against = |value: f64, [good, fair]: [f64; 2]| match (value - good) / (fair - good) {
        way if way <= 0.0 => Grade::Good,
        way if way <= 1.0 => Grade::Fair,
        _ => Grade::Poor,
    };
    let mut marks = vec![match (measures.measured_error_deg, measures.expected_error_deg) {
        (Some(deg), _) => (against(deg, ERROR_DEG), format!("The measured error is {deg:.1}°.")),
        (None, Some(deg)) => (
            against(deg, ERROR_DEG).max(Grade::Fair),
            format!("No error was measured; {deg:.1}° is expected."),
        ),
        (None, None) => (Grade::Fair, "No error was measured.".to_owned()),
    }];
    if let Some(loss) = measures.data_loss {
        marks.push((
            against(loss, DATA_LOSS),
            format!("{:.0}% of frames have no gaze.", loss * 100.0),
        ));
    }
    if let Some(rate) = measures.rate_hz {
        marks.push((against(rate, RATE_HZ), format!("There are {rate:.1} samples a second.")));
    }
    if measures.setups.len() > 1 {
        let uncalibrated = measures.setups.iter().filter(|setup| !setup.ready).count();
        let ending = if uncalibrated > 0 { ", and a part has no calibration" } else { "" };
        marks.push((Grade::Fair, format!("The camera or the screen changed on the way{ending}.")));
    }
    if let Some(late_ms) = measures.fitted_lag_ms.filter(|&ms| is_late(ms, measures.lag_ms)) {
        let lag_ms = measures.lag_ms;
        let reason = format!(
            "The gaze is {late_ms:.0} ms late, and its times are corrected by only {lag_ms:.0} ms."
        );
        marks.push((Grade::Poor, reason));
    }
    if measures.correction.only_eye.is_some() {
        marks.push((
            Grade::Fair,
            "One eye was often covered, so only the other is used.".to_owned(),
        ));
    }
    marks.retain(|mark| mark.0 != Grade::Good);
    marks.sort_by_key(|mark| std::cmp::Reverse(mark.0));
    let worst = marks.first().map_or(Grade::Good, |mark| mark.0);
    (worst, marks.into_iter().map(|mark| mark.1).collect())
}

/// Why the rules would exclude a session, whatever was decided by hand.
pub fn broken_rules(entry: &Entry, rules: &ExclusionRules) -> Vec<String> {
    let mut broken = entry.measures.as_ref().map_or(Vec::new(), |own| broken_limits(own, rules));
    if rules.require_completed && entry.quality.dropped_out() {
        broken.push("The study was not completed.".to_owned());
    }
    broken
}

/// A limit from 0 to 1 as it was typed in percent, without the error that multiplying adds.
pub(super) fn percent(share: f64) -> String {
    format!("{}%", (share * 1e10).round() / 1e8)
}

fn broken_limits(measures: &QualityMeasures, rules: &ExclusionRules) -> Vec<String> {
    if measures.failure.is_some() {
        return vec!["The calibration failed.".to_owned()];
    }
    let over = |value: Option<f64>, limit: Option<f64>| limit.filter(|&limit| value > Some(limit));
    let unmeasured = rules.max_measured_error_deg.filter(|_| measures.measured_error_deg.is_none());
    let slow = rules.min_rate_hz.filter(|&least| measures.rate_hz < Some(least));
    let broken = [
        unmeasured.map(|_| "No error was measured.".to_owned()),
        over(measures.measured_error_deg, rules.max_measured_error_deg)
            .map(|limit| format!("The measured error is over {limit}°.")),
        over(measures.expected_error_deg, rules.max_expected_error_deg)
            .map(|limit| format!("The expected error is over {limit}°.")),
        over(measures.data_loss, rules.max_data_loss)
            .map(|limit| format!("The data loss is over {}.", percent(limit))),
        slow.map(|least| format!("There are under {least} samples a second.")),
    ];
    broken.into_iter().flatten().collect()
}

pub fn rule_faults(rules: &ExclusionRules) -> Vec<FieldError> {
    let limits = [
        ("max_measured_error_deg", rules.max_measured_error_deg, 90.0),
        ("max_expected_error_deg", rules.max_expected_error_deg, 90.0),
        ("max_data_loss", rules.max_data_loss, 1.0),
        ("min_rate_hz", rules.min_rate_hz, 2000.0),
    ];
    let fault =
        |(field, value, max): (_, Option<f64>, _)| FieldError::unless_up_to(field, value?, max);
    limits.into_iter().filter_map(fault).collect()
}

/// Unknown values come last in both directions.
pub fn sort(rows: &mut [&SessionQuality], by: QualitySort, descending: bool) {
    fn known<T: PartialOrd>(a: Option<T>, b: Option<T>, descending: bool) -> Ordering {
        let order = a.partial_cmp(&b).unwrap_or(Ordering::Equal);
        if descending || a.is_none() || b.is_none() { order.reverse() } else { order }
    }
    rows.sort_by(|a, b| match by {
        QualitySort::Started => known(Some(a.started_at), Some(b.started_at), descending),
        QualitySort::Pseudonym => known(Some(&a.pseudonym), Some(&b.pseudonym), descending),
        QualitySort::Condition => known(a.condition.as_ref(), b.condition.as_ref(), descending),
        QualitySort::Grade => known(a.grade, b.grade, descending),
        QualitySort::MeasuredError => known(a.measured_error_deg, b.measured_error_deg, descending),
        QualitySort::ExpectedError => known(a.expected_error_deg, b.expected_error_deg, descending),
        QualitySort::DataLoss => known(a.data_loss, b.data_loss, descending),
        QualitySort::Rate => known(a.rate_hz, b.rate_hz, descending),
    });
}

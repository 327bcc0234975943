//! A methods paragraph, with the items that Dunn et al. (2023) ask a paper to report.

use chrono::{DateTime, Utc};
use serde::Serialize;
use tacit_gaze::Method;
use tacit_protocol::analysis::{AnalysisSettings, Distribution, ExclusionRules};
use tacit_protocol::study::{Design, StepKind};

use super::grading::{Entry, broken_rules, percent};
use super::overview::distribution;
use crate::analysis::Recipe;
use crate::quality::{FittedOn, QualityMeasures};

/// What a methods paragraph describes.
pub struct Methods<'a> {
    /// That of the program.
    pub version: &'a str,
    pub rules: &'a ExclusionRules,
    pub design: &'a Design,
    /// Whether excluded or not.
    pub entries: &'a [&'a Entry],
    /// The only condition that they are of.
    pub condition: Option<&'a str>,
    /// The only group that they are of, after what it is a group of.
    pub group: Option<(&'a str, &'a str)>,
    pub amendment: Option<Amendment>,
}

/// How erasures have changed a frozen analysis.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Amendment {
    /// The last time.
    pub at: DateTime<Utc>,
    pub erased_sessions: u32,
}

impl Methods<'_> {
    pub fn paragraph(&self) -> String {
        let simulated = self.entries.iter().filter(|entry| entry.quality.simulated).count();
        let mut sentences = Vec::from_iter(
            (simulated > 0)
                .then(|| format!("The data of {simulated} of the sessions is simulated.")),
        );
        sentences.push(self.technique());
        sentences.extend(self.calibration());
        sentences.extend(self.sample().into_iter().chain(self.quality()).flatten());
        sentences.push("Gaze was neither smoothed nor moved towards the stimuli.".to_owned());
        for (recipe, whom) in self.groups(|entry| Some(entry.result?.recipe)) {
            sentences.extend(self.analysis(&recipe, &whom));
        }
        sentences.join(" ")
    }

    fn included(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().copied().filter(|entry| entry.quality.is_included())
    }

    fn measures(&self) -> impl Iterator<Item = &QualityMeasures> {
        self.included().filter_map(|entry| entry.measures.as_ref())
    }

    fn count(&self, holds: fn(&QualityMeasures) -> bool) -> usize {
        self.measures().filter(|measures| holds(measures)).count()
    }

    fn spread(&self, measure: fn(&QualityMeasures) -> Option<f64>, unit: &str) -> Option<String> {
        spread(self.measures().filter_map(measure), unit)
    }

    /// Words that say how many sessions something holds for, unless it holds for all.
    fn share(&self, count: usize) -> String {
        if count == self.included().count() {
            String::new()
        } else {
            format!(" (in {})", sessions(count))
        }
    }

    /// Each value that included sessions have, with its share.
    fn groups<T: PartialEq>(&self, value: impl Fn(&Entry) -> Option<T>) -> Vec<(T, String)> {
        let mut groups: Vec<(T, usize)> = Vec::new();
        for value in self.included().filter_map(value) {
            match groups.iter_mut().find(|group| group.0 == value) {
                Some(group) => group.1 += 1,
                None => groups.push((value, 1)),
            }
        }
        groups.into_iter().map(|(value, count)| (value, self.share(count))).collect()
    }

    fn technique(&self) -> String {
        let technique = match self.count(|one| one.infrared) {
            0 => {
                "from both eyes' appearance and the head's pose in each participant's own webcam, with no head restraint"
            }
            some if some == self.included().count() => {
                "from the pupil and corneal reflections of one eye under infrared light"
            }
            _ => {
                "from a webcam in some sessions, and from the pupil and infrared corneal reflections in others"
            }
        };
        format!("Gaze was estimated with Tacit {} {technique}.", self.version)
    }

    fn calibration(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (method, whom) in self.groups(|entry| entry.quality.method) {
            sentences.push(format!("Each participant was calibrated {}{whom}.", by(method)));
        }
        let given = |what: &str, by: fn(Method) -> bool, had: fn(FittedOn) -> bool| {
            let holds =
                |entry: &&Entry| entry.quality.method.is_some_and(by) && had(self.fitted_on(entry));
            let count = self.included().filter(holds).count();
            (count > 0).then(|| format!("{what}{}", self.share(count)))
        };
        let warm_up = "a warm-up in which a moving target, a firefly, crossed the screen";
        let is_fused = |method| method == Method::Fused;
        let used = [
            given(&format!("the known path of {warm_up}"), is_fused, |on| on.warm_up),
            given(
                &format!("viewing during {warm_up}"),
                |method| !matches!(method, Method::Fused | Method::Explicit),
                |on| on.warm_up,
            ),
            given("other people's gaze from a reference tracker", is_fused, |on| on.reference_gaze),
            given("other participants' gaze on the same stimuli", is_fused, |on| on.cohort),
            given("the places of mouse presses", is_fused, |on| on.presses),
            given(
                "the fixation crosses that opened the trials, but nothing else in them",
                is_fused,
                |on| on.crosses,
            ),
        ];
        let used: Vec<_> = used.into_iter().flatten().collect();
        sentences
            .extend((!used.is_empty()).then(|| format!("The fit also used {}.", used.join("; "))));
        let changed = self.count(|one| one.setups.len() > 1);
        sentences.extend((changed > 0).then(|| {
            format!(
                "In {} the camera or the screen changed, and each part was calibrated on its own.",
                sessions(changed)
            )
        }));
        sentences
    }

    fn fitted_on(&self, entry: &Entry) -> FittedOn {
        let is_warm_up =
            |id: &String| self.design.step(id).is_some_and(|step| step.kind == StepKind::Warmup);
        let by_design = || FittedOn {
            warm_up: entry.quality.steps.iter().any(is_warm_up),
            ..FittedOn::default()
        };
        entry.measures.as_ref().and_then(|measures| measures.fitted_on).unwrap_or_else(by_design)
    }

    fn sample(&self) -> [Option<String>; 5] {
        let (rules, entries) = (self.rules, self.entries);
        let excluded = |by_hand| {
            let kinds = entries.iter().filter_map(|entry| entry.quality.exclusion.as_ref());
            kinds.filter(|exclusion| exclusion.by_hand == by_hand).count()
        };
        let fitted = || {
            entries
                .iter()
                .filter_map(|entry| entry.measures.as_ref())
                .filter(|one| one.failure.is_none())
        };
        let unforeseen = fitted().filter(|one| one.expected_error_deg.is_none()).count();
        let expected_limit = rules
            .max_expected_error_deg
            .filter(|_| unforeseen == 0 || unforeseen < fitted().count());
        let criteria = [
            Some("a failed calibration".to_owned()),
            rules.require_completed.then(|| "not completing the study".to_owned()),
            rules.max_measured_error_deg.map(|deg| format!("a measured error over {deg}° or none")),
            expected_limit.map(|deg| format!("an expected error over {deg}°")),
            rules.max_data_loss.map(|loss| format!("data loss over {}", percent(loss))),
            rules.min_rate_hz.map(|rate| format!("a rate under {rate} Hz")),
        ];
        let (started, by_rule, by_hand) = (entries.len(), excluded(false), excluded(true));
        let included = self.included().count();
        let unfinished = started - by_rule - by_hand - included;
        let kept = self.included().filter(|entry| !broken_rules(entry, rules).is_empty()).count();
        let condition =
            self.condition.map_or(String::new(), |name| format!(" of the condition \"{name}\""));
        let group =
            self.group.map_or(String::new(), |(by, value)| format!(" whose {by} was \"{value}\""));
        [
            Some(format!(
                "The analysis includes {included} of {started} sessions{condition}{group}, after excluding {by_rule} by rule ({}) and {by_hand} by hand.",
                criteria.into_iter().flatten().collect::<Vec<_>>().join("; "),
            )),
            (kept > 0).then(|| format!("The included ones hold {} that broke a rule but had been kept by hand.", sessions(kept))),
            rules.max_expected_error_deg.filter(|_| unforeseen > 0).map(|deg| {
                format!("A limit of {deg}° on expected error was set, but could not apply to {}, whose method gives none.", sessions(unforeseen))
            }),
            (unfinished > 0).then(|| format!("Another {unfinished} had no final calibration.")),
            self.amendment.map(|Amendment { at, erased_sessions }| {
                format!(
                    "The analysis was amended after it was frozen, last on {}, because of an erasure: {} left it, and calibrations that had drawn on erased data were fitted again.",
                    at.format("%Y-%m-%d at %H:%M UTC"),
                    sessions(erased_sessions as usize),
                )
            }),
        ]
    }

    fn quality(&self) -> [Option<String>; 6] {
        let (rate, loss) = (
            self.spread(|one| one.rate_hz, " Hz"),
            self.spread(|one| Some(one.data_loss? * 100.0), "%"),
        );
        let guessed = self.count(|one| one.screen.size_estimated);
        [
            self.measures().next().map(|_| "Figures are medians over the included sessions, with quartiles.".to_owned()),
            rate.zip(loss).map(|(rate, loss)| format!("The effective sampling rate was {rate}, and data loss {loss}.")),
            self.spread(|one| Some(one.distance_mm? / 10.0), " cm")
                .map(|distance| format!("The viewing distance, estimated from the camera, was {distance}.")),
            Some(match self.spread(|one| one.measured_error_deg, "°") {
                Some(error) => format!(
                    "On validation targets that no calibration was fitted on ({}), the mean error per sample was {error}, accuracy (the offset of the mean gaze) {}, and precision (RMS sample-to-sample) {}.",
                    sessions(self.count(|one| one.measured_error_deg.is_some())),
                    self.spread(|one| one.accuracy_deg, "°").unwrap_or_default(),
                    self.spread(|one| one.precision_rms_deg, "°").unwrap_or_default(),
                ),
                None => "Accuracy was not measured on validation targets.".to_owned(),
            }),
            self.spread(|one| one.expected_error_deg, "°").map(|error| {
                format!("The error that the calibrations predicted for themselves, which is not a measurement, was {error}.")
            }),
            (guessed > 0).then(|| {
                format!("In {} the screen's size was not measured, so degrees there are estimates.", sessions(guessed))
            }),
        ]
    }

    fn analysis(&self, recipe: &Recipe, whom: &str) -> Vec<String> {
        let AnalysisSettings {
            min_fixation_ms,
            max_gap_ms,
            merge_distance_deg,
            camera_lag_ms,
            include_cut_short,
            max_trial_data_loss,
            max_trial_expected_error_deg,
        } = recipe.settings;
        let own = self
            .included()
            .filter(|entry| entry.result.is_some_and(|result| result.recipe == *recipe));
        let own: Vec<_> = own.filter_map(|entry| entry.measures.as_ref()).collect();
        let lags_ms: Vec<_> = own.iter().map(|measures| measures.lag_ms).collect();
        let measured_ms: Vec<_> =
            own.iter().filter_map(|measures| measures.camera_lag_ms).collect();
        let measured = spread(measured_ms.iter().copied(), " ms").map(|lag| {
            let others = match own.len() - measured_ms.len() {
                0 => String::new(),
                count => format!("; in {} it could not be measured, and {camera_lag_ms} ms was assumed", sessions(count)),
            };
            format!("Times were corrected for the equipment's latency of {lag}, measured from the screen's light on the face{others}{whom}.")
        });
        let has_limit = max_trial_expected_error_deg < 90.0
            && own.iter().any(|one| one.expected_error_deg.is_some());
        let lag =
            spread(lags_ms.iter().copied(), " ms").filter(|_| lags_ms.iter().any(|&ms| ms != 0.0));
        let left_out = [
            (!include_cut_short).then(|| "were cut short".to_owned()),
            (max_trial_data_loss < 1.0)
                .then(|| format!("had over {} data loss", percent(max_trial_data_loss))),
            has_limit
                .then(|| format!("had an expected error over {max_trial_expected_error_deg}°")),
        ];
        let left_out: Vec<_> = left_out.into_iter().flatten().collect();
        let sentences = [
            lag.map(|lag| match recipe.uses_fitted_lag() {
                true => format!("Times were corrected by each participant's fitted latency of {lag}, which holds their eyes' own delay as well as the camera's{whom}."),
                false => measured.unwrap_or_else(|| format!("Times were corrected for an assumed camera latency of {camera_lag_ms} ms, the same for everyone{whom}.")),
            }),
            Some(format!(
                "Fixations were found by dispersion, scaled to each participant's noise, and lasted at least {min_fixation_ms} ms, through gaps of up to {max_gap_ms} ms; neighbours closer than {merge_distance_deg}° were merged{whom}."
            )),
            Some(match left_out.is_empty() {
                true => format!("Every trial was counted, also if it was cut short{whom}."),
                false => format!("Trials were left out if they {}{whom}.", left_out.join(" or ")),
            }),
        ];
        sentences.into_iter().flatten().collect()
    }
}

fn sessions(count: usize) -> String {
    format!("{count} session{}", if count == 1 { "" } else { "s" })
}

fn spread(values: impl Iterator<Item = f64>, unit: &str) -> Option<String> {
    let Distribution { median, lower_quartile: low, upper_quartile: high, .. } =
        distribution(values)?;
    Some(format!("{median:.1}{unit} ({low:.1} to {high:.1})"))
}

fn by(method: Method) -> &'static str {
    match method {
        Method::Fused => {
            "implicitly, by fitting their eye features to maps of where people tend to look (method \"fused\")"
        }
        Method::WangJi => "implicitly, by the constraints of Wang and Ji (2018)",
        Method::Choi => "implicitly, by the saliency aggregation of Choi et al. (2014)",
        Method::Sugano => {
            "implicitly, by saliency aggregation in hard clusters (Sugano et al. 2010)"
        }
        Method::CentrePrior => "implicitly, by assuming that their gaze centred on the screen",
        Method::SaliencyPrior => "implicitly, by fitting an eye model's offset to saliency maps",
        Method::Explicit => "on known targets",
    }
}

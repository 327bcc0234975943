//! All that participants see.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Recruitment, Step, StepKind, TargetPattern, Text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Design {
    pub steps: Vec<Step>,
    /// Assigned in balance. With none, everyone sees every step.
    pub conditions: Vec<String>,
    pub presentation: Presentation,
    pub recruitment: Recruitment,
}

/// The pages around the steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Presentation {
    /// A BCP 47 tag.
    pub language: String,
    pub right_to_left: bool,
    /// Replacements for the English texts, by key. The consent text's key is `consent_body`.
    pub texts: BTreeMap<String, String>,
    /// Whether to ask for the screen's size. Without it, degrees are estimates.
    pub measure_screen: bool,
    /// Whether to offer a live gaze dot at the end.
    pub live_gaze: bool,
    pub warmup: WarmupOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WarmupOptions {
    /// Whether the firefly chimes wherever it lands, which holds children's attention.
    pub sound: bool,
    /// Whether it comes back for a few seconds between steps, after a change of posture or light,
    /// or a long stretch with nothing to fit on.
    pub refresh: bool,
    pub gate: Option<QualityGate>,
}

/// Someone whose warm-up is not good enough is given advice and tries again, and is then screened out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct QualityGate {
    /// Of a rough fit in the browser, at the firefly's stops.
    pub max_error_deg: f64,
    /// The first one included.
    pub attempts: u32,
}

impl Default for WarmupOptions {
    fn default() -> Self {
        Self { sound: false, refresh: true, gate: None }
    }
}

impl Default for QualityGate {
    fn default() -> Self {
        Self { max_error_deg: tacit_gaze::warmup::progress::GOOD_DEG, attempts: 2 }
    }
}

impl Default for Design {
    fn default() -> Self {
        let validation = StepKind::Validation { pattern: TargetPattern::Thirteen };
        Self {
            steps: vec![
                Step::new("warm-up", StepKind::Warmup),
                Step::new("validation", validation),
            ],
            conditions: Vec::new(),
            presentation: Presentation::default(),
            recruitment: Recruitment::default(),
        }
    }
}

impl Default for Presentation {
    fn default() -> Self {
        Self {
            language: "en".to_owned(),
            right_to_left: false,
            texts: BTreeMap::new(),
            measure_screen: true,
            live_gaze: true,
            warmup: WarmupOptions::default(),
        }
    }
}

impl Presentation {
    pub fn text(&self, text: Text) -> &str {
        self.texts.get(text.key()).map_or(text.english(), String::as_str)
    }
}

impl Design {
    pub fn step(&self, id: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.id == id)
    }

    /// One person's steps. `shuffle` is given each stretch of neighbours that are to be shuffled,
    /// as groups. A group is shuffled if any of its steps is.
    pub fn order(
        &self,
        condition: Option<&str>,
        mut shuffle: impl FnMut(&mut [&[Step]]),
    ) -> Vec<&Step> {
        let mut groups = self.groups();
        groups.chunk_by_mut(|a, b| is_shuffled(a) && is_shuffled(b)).for_each(&mut shuffle);
        groups.into_iter().flatten().filter(|step| step.is_shown_in(condition)).collect()
    }

    fn groups(&self) -> Vec<&[Step]> {
        self.steps.chunk_by(|a, b| !a.group.is_empty() && a.group == b.group).collect()
    }

    /// Whether the step `first` comes before the step `second` in everybody's order.
    pub fn always_precedes(&self, first: &str, second: &str) -> bool {
        let groups = self.groups();
        let stretches = groups.chunk_by(|a, b| is_shuffled(a) && is_shuffled(b)).enumerate();
        let place = |id: &str| {
            stretches.clone().find_map(|(stretch, groups)| {
                let within = |(group, steps): (usize, &&[Step])| {
                    Some((group, steps.iter().position(|step| step.id == id)?))
                };
                Some((stretch, groups.iter().enumerate().find_map(within)?))
            })
        };
        place(first)
            .zip(place(second))
            .is_some_and(|(a, b)| a.0 < b.0 || (a.0, a.1.0) == (b.0, b.1.0) && a.1.1 < b.1.1)
    }

    /// Whether some condition is not shown what this step shows.
    pub fn differs_by_condition(&self, step: &Step) -> bool {
        self.conditions.iter().any(|condition| {
            let same = |other: &Step| other.kind == step.kind && other.is_shown_in(Some(condition));
            !self.steps.iter().any(same)
        })
    }
}

fn is_shuffled(group: &[Step]) -> bool {
    group.iter().any(|step| step.shuffle)
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    fn video(id: &str, stimulus: u128, conditions: &[&str], shuffle: bool) -> Step {
        let kind = StepKind::Video { stimulus: Uuid::from_u128(stimulus), muted: false };
        let conditions = conditions.iter().map(|name| name.to_string()).collect();
        Step { conditions, shuffle, ..Step::new(id, kind) }
    }

    fn design() -> Design {
        let steps = vec![
            video("first", 1, &[], false),
            video("a", 2, &["A"], true),
            video("b", 3, &["B"], true),
            video("both", 4, &[], true),
            video("late-a", 5, &["A"], false),
            video("late-b", 5, &["B"], false),
        ];
        Design { steps, conditions: vec!["A".into(), "B".into()], ..Design::default() }
    }

    #[test]
    fn only_neighbours_marked_for_it_are_shuffled() {
        let design = design();
        let order = design.order(Some("B"), |block| block.reverse());
        let ids: Vec<_> = order.iter().map(|step| step.id.as_str()).collect();
        assert_eq!(ids, ["first", "both", "b", "late-b"]);
    }

    #[test]
    fn a_group_is_shuffled_as_one() {
        let mut design = design();
        design.steps[2..4].iter_mut().for_each(|step| step.group = "pair".into());
        design.steps[1].conditions.clear();
        let order = design.order(Some("B"), |block| block.reverse());
        let ids: Vec<_> = order.iter().map(|step| step.id.as_str()).collect();
        assert_eq!(ids, ["first", "b", "both", "a", "late-b"]);
        let before = |first| design.always_precedes(first, "both");
        assert_eq!(["first", "a", "b", "late-a"].map(before), [true, false, true, false]);
    }

    #[test]
    fn a_stimulus_differs_by_condition_unless_every_condition_sees_it() {
        let design = design();
        let differs: Vec<_> = design.steps.iter().map(|s| design.differs_by_condition(s)).collect();
        assert_eq!(differs, [false, true, true, false, false, false]);
    }
}

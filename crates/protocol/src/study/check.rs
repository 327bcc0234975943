//! What makes a design or settings unusable. The builder and the server check the same.

use std::collections::HashSet;

use super::{AnswerFormat, Design, Question, SiteSource, Step, StepKind, StudySettings};
use crate::{FieldError, limits};

/// How many of a table's faults are listed.
const TRIAL_FAULTS: usize = 50;

#[derive(Default)]
struct Faults(Vec<FieldError>);

impl Faults {
    fn require(&mut self, holds: bool, field: impl Into<String>, message: impl Into<String>) {
        if !holds {
            self.0.push(FieldError::new(field, message));
        }
    }
}

impl Design {
    pub fn faults(&self) -> Vec<FieldError> {
        let mut faults = Faults::default();
        let (steps, conditions) = (limits::STEPS, limits::CONDITIONS);
        if self.steps.len() > steps || self.conditions.len() > conditions {
            let message = format!("A study has at most {steps} steps and {conditions} conditions.");
            return vec![FieldError::new("design", message)];
        }
        let mut names = HashSet::new();
        faults.require(
            self.conditions.iter().all(|name| is_name(name) && names.insert(name)),
            "design.conditions",
            "Each condition needs a short name of its own.",
        );
        let mut ids = HashSet::new();
        for (index, step) in self.steps.iter().enumerate() {
            let field = |name| format!("design.steps.{index}.{name}");
            let about = |fault| format!("Step {}: {fault}", index + 1);
            faults.require(
                is_id(&step.id) && ids.insert(&step.id),
                field("id"),
                about("its id must be unique and hold only letters, digits, - and _."),
            );
            faults.require(
                step.conditions.iter().all(|name| self.conditions.contains(name)),
                field("conditions"),
                about("it names a condition that the study does not have."),
            );
            if let Some((name, fault)) = step_fault(step) {
                faults.require(false, field(name), about(fault));
            }
            for fault in
                step.trials().into_iter().flat_map(|trials| trials.faults()).take(TRIAL_FAULTS)
            {
                faults.require(false, field("table"), format!("Step {}: {}", index + 1, fault.0));
            }
            if let Some(branch) = &step.only_if {
                let asks = self
                    .step(&branch.step)
                    .is_some_and(|it| matches!(it.kind, StepKind::Question(_)));
                faults.require(
                    asks && !branch.answers.is_empty()
                        && self.always_precedes(&branch.step, &step.id),
                    field("only_if"),
                    about(
                        "it can depend only on answers to a question that always comes before it.",
                    ),
                );
            }
        }
        faults.require(
            self.recruitment.parameters().iter().all(|name| is_name(name)),
            "design.recruitment",
            "A link parameter needs a short name.",
        );
        let mut redirects = self.recruitment.exits.values().flat_map(|exit| &exit.redirect);
        faults.require(
            redirects.all(|url| web_host(url).is_some()),
            "design.recruitment.exits",
            "A redirect must begin with https:// or http:// and a host name.",
        );
        if let Some(gate) = self.presentation.warmup.gate {
            let field = "design.presentation.warmup.gate";
            faults.require(
                (1.0..=10.0).contains(&gate.max_error_deg) && (1..=5).contains(&gate.attempts),
                field,
                "A quality gate needs an error from 1° to 10°, and 1 to 5 attempts.",
            );
            faults.require(
                self.steps.iter().any(|step| step.kind == StepKind::Warmup),
                field,
                "A quality gate judges the warm-up, and the study has none.",
            );
        }
        faults.0
    }
}

fn step_fault(step: &Step) -> Option<(&'static str, &'static str)> {
    match &step.kind {
        kind if !kind.can_end_early() && (step.ends_on_click || !step.keys.trim().is_empty()) => {
            Some(("keys", "only instructions, a picture or a video can end on a key or a click."))
        }
        StepKind::Question(Question { format: AnswerFormat::Choice { options, .. }, .. })
            if !step.passing_answers.is_empty() && step.screens_out(options) =>
        {
            Some(("passing_answers", "none of its options is an answer that passes."))
        }
        StepKind::Picture { duration_ms, .. } if !(16..=3_600_000).contains(duration_ms) => {
            Some(("duration_ms", "a picture shows for 16 ms to an hour."))
        }
        StepKind::Website { time_limit_ms, .. } if !(1_000..=3_600_000).contains(time_limit_ms) => {
            Some(("time_limit_ms", "a website shows for a second to an hour."))
        }
        StepKind::Website { page_width: Some(width), .. } if !(320..=3_840).contains(width) => {
            Some(("page_width", "a page is 320 to 3,840 pixels wide."))
        }
        StepKind::Website { source: SiteSource::Live { url }, .. } if web_host(url).is_none() => {
            Some(("source", "the address must begin with https:// or http:// and a host name."))
        }
        StepKind::Question(question) if question.prompt.trim().is_empty() => {
            Some(("prompt", "the question is empty."))
        }
        StepKind::Question(question) => match &question.format {
            AnswerFormat::Choice { options, .. } if options.len() < 2 => {
                Some(("format", "a choice needs two options or more."))
            }
            AnswerFormat::Scale { min, max, .. } if min >= max || min.abs_diff(*max) > 100 => {
                Some(("format", "a scale rises from its minimum, by 100 at most."))
            }
            _ => None,
        },
        _ => None,
    }
}

impl StudySettings {
    pub fn faults(&self) -> Vec<FieldError> {
        let mut faults = Faults::default();
        if let Err(invalid) = self.method_settings.validate() {
            faults.require(false, "settings.method_settings", format!("Out of range: {invalid}."));
        }
        faults.require(
            (1..=10_080).contains(&self.abandon_after_minutes),
            "settings.abandon_after_minutes",
            "A place is freed after a minute at the least and a week at the most.",
        );
        let days = [
            self.retention.delete_features_after_days,
            self.retention.delete_recruitment_ids_after_days,
        ];
        faults.require(
            days.iter().flatten().all(|days| (1..=36_500).contains(days)),
            "settings.retention",
            "Data is kept for 1 to 36,500 days.",
        );
        let is_origin = |origin: &String| {
            web_host(origin).is_some_and(|host| origin.ends_with(&format!("://{host}")))
                && *origin == origin.to_lowercase()
        };
        faults.require(
            self.allowed_origins.iter().all(is_origin),
            "settings.allowed_origins",
            "An origin is a scheme and a host in lower case, such as https://lab.example, with no path.",
        );
        faults.0
    }
}

fn is_name(name: &str) -> bool {
    !name.trim().is_empty() && name.chars().count() <= limits::NAME_LENGTH
}

fn is_id(id: &str) -> bool {
    is_name(id) && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// The host and port of an http or https address, if they are spelt out in full.
fn web_host(url: &str) -> Option<&str> {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
    let host = rest.split(['/', '?', '#']).next()?;
    let plain = |c: char| c.is_alphanumeric() || ".-:[]".contains(c);
    (!host.is_empty() && host.chars().all(plain)).then_some(host)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::{Exit, Outcome, Platform, Recruitment};

    #[test]
    fn the_defaults_and_presets_are_sound() {
        for platform in [Platform::Link, Platform::Prolific, Platform::Sona, Platform::Qualtrics] {
            let design = Design { recruitment: Recruitment::preset(platform), ..Design::default() };
            assert_eq!(design.faults(), []);
        }
        assert_eq!(StudySettings::default().faults(), []);
    }

    #[test]
    fn a_link_parameter_cannot_choose_where_a_redirect_leads() {
        for redirect in ["javascript:alert(1)", "https://{id}/", "https://lab.example{id}"] {
            let mut design = Design::default();
            let exit = Exit { code: None, redirect: Some(redirect.into()) };
            design.recruitment.exits.insert(Outcome::Completed, exit);
            assert_eq!(design.faults()[0].field, "design.recruitment.exits");
        }
    }

    #[test]
    fn a_repeated_id_is_named_by_its_place() {
        let mut design = Design::default();
        design.steps.push(design.steps[0].clone());
        assert_eq!(design.faults()[0].field, "design.steps.2.id");
    }
}

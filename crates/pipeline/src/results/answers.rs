//! What each group answered.

use std::collections::BTreeMap;

use tacit_gaze::measures::{Estimate, Moments};
use tacit_protocol::analysis::{AnswerSummary, GroupAnswers, SessionQuality};
use tacit_protocol::study::{AnswerFormat, Design, StepKind};
use tacit_protocol::timeline::Answer;

const LISTED: usize = 50;

pub fn answer_summaries(
    design: &Design,
    sessions: &[(&SessionQuality, &[Answer])],
) -> Vec<AnswerSummary> {
    let summary = |step: &tacit_protocol::study::Step| {
        let StepKind::Question(question) = &step.kind else { return None };
        let mut groups = BTreeMap::<_, Vec<&[String]>>::new();
        for (session, answers) in sessions {
            let own = answers.iter().filter(|it| it.step == step.id && !it.values.is_empty());
            own.for_each(|answer| groups.entry(session.group()).or_default().push(&answer.values));
        }
        let groups =
            groups.into_iter().map(|(group, given)| of_group(group, &given, &question.format));
        Some(AnswerSummary {
            step: step.id.clone(),
            question: question.prompt.clone(),
            groups: groups.collect(),
        })
    };
    design.steps.iter().filter_map(summary).collect()
}

fn of_group(group: &Option<String>, given: &[&[String]], format: &AnswerFormat) -> GroupAnswers {
    let mut counts = BTreeMap::<&String, u32>::new();
    given.iter().copied().flatten().for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts: Vec<_> =
        counts.into_iter().map(|(value, count)| (value.clone(), count)).collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.truncate(LISTED);
    let mean = if let AnswerFormat::Scale { min, max, .. } = *format {
        counts.sort_by_key(|(value, _)| value.parse::<i32>().ok());
        // An estimate's interval is cut at 0, so the scale starts there meanwhile.
        let steps: Vec<_> = given
            .iter()
            .filter_map(|values| Some([values[0].parse::<f64>().ok()? - f64::from(min)]))
            .collect();
        let back = |step: f64| step + f64::from(min);
        Estimate::of_mean(Moments::of_columns(&steps, 1)[0], f64::from(max) - f64::from(min)).map(
            |it| Estimate {
                mean: back(it.mean),
                low: it.low.map(back),
                high: it.high.map(back),
                ..it
            },
        )
    } else {
        None
    };
    GroupAnswers { group: group.clone(), sessions: given.len() as u32, counts, mean }
}

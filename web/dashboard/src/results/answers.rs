//! What each condition or group answered.

use tacit_protocol::analysis::{AnswerSummary, GroupAnswers};

use super::estimates::figure;
use crate::chart::bar_rows;
use crate::study::Filter;
use crate::ui::*;

pub fn page(filter: Filter) -> AnyView {
    filter.view(|filter| {
        Remote::<Vec<AnswerSummary>>::all(move || filter.path("/answers")).view(|questions| {
            if questions.iter().all(|question| question.groups.is_empty()) {
                let help =
                    "A session's answers appear here once it has ended, unless it is excluded.";
                return block("card", empty(Icon::Question, "No answers yet", help));
            }
            list(questions.iter().map(|one| {
                card(&one.question, "", block("halves", list(one.groups.iter().map(group))))
            }))
        })
    })
}

fn group(answers: &GroupAnswers) -> AnyView {
    let bar = |(answer, count): &(String, u32)| {
        let share = f64::from(*count) / f64::from(answers.sessions);
        (answer.clone().into_any(), share, format!("{count} · {}", format::percent(share)))
    };
    let title = format!(
        "{} · {}",
        answers.group.as_deref().unwrap_or("Everyone"),
        format::count(answers.sessions, "participant")
    );
    let mean =
        answers.mean.as_ref().map(|mean| muted(format!("The mean is {}.", figure(mean, 1.0, 2))));
    block(
        "stack",
        views![view! { <h3>{title}</h3> }, bar_rows(answers.counts.iter().map(bar)), mean],
    )
}

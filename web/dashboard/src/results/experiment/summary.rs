//! Responses, dwell, and first and last looks.

use tacit_protocol::analysis::{Estimate, RoleSummary, TrialSummary};

use super::{Chosen, label};
use crate::results::estimates::figure;
use crate::ui::*;

fn cell(estimate: &Option<Estimate>, scale: f64) -> AnyView {
    format::or_missing(estimate.as_ref(), |estimate| figure(estimate, scale, 0)).into_any()
}

fn responses(one: &TrialSummary) -> Vec<AnyView> {
    let name = label([one.group.as_deref(), one.value.as_deref()]);
    cells![
        if name.is_empty() { "All".to_owned() } else { name },
        one.trials.to_string(),
        one.excluded_trials.to_string(),
        cell(&one.correct, 100.0),
        cell(&one.rt_ms, 1.0),
        cell(&one.chose_last_look, 100.0),
    ]
}

fn looks(one: &TrialSummary, role: &RoleSummary) -> Vec<AnyView> {
    cells![
        label([Some(role.role.as_str()), one.group.as_deref(), one.value.as_deref()]),
        cell(&role.dwell_ms, 1.0),
        cell(&role.first_look, 100.0),
        cell(&role.last_look, 100.0),
        cell(&role.chosen, 100.0),
        cell(&role.dwell_if_chosen_ms, 1.0),
        cell(&role.dwell_if_not_chosen_ms, 1.0),
    ]
}

pub fn cards(chosen: Chosen) -> AnyView {
    Remote::<Vec<TrialSummary>>::all(move || chosen.path("/summaries")).view(|all| {
        if all.is_empty() {
            return nothing();
        }
        let about = "Means over participants, with 95% confidence intervals.";
        let of_responses =
            ["Count", "Left out", "Right (%)", "Response time (ms)", "Chose the last look (%)"];
        let of_looks = [
            "Dwell (ms)",
            "First look (%)",
            "Last look (%)",
            "Chosen (%)",
            "Dwell if chosen",
            "Dwell if not",
        ];
        let roles = all.iter().flat_map(|one| one.roles.iter().map(move |role| looks(one, role)));
        views![
            card(
                "Responses",
                about,
                table(&Column::many(&["Trials"], &of_responses), all.iter().map(responses))
            ),
            card("Looks", about, table(&Column::many(&["Role"], &of_looks), roles)),
        ]
    })
}

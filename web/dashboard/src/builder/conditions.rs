//! The groups that participants are divided into.

use super::{Draft, editable};
use crate::api;
use crate::ui::*;

pub fn card(draft: Draft) -> AnyView {
    let names = draft.design.part(|design| &mut design.conditions);
    let remove = move |name: String| {
        if draft.design.peek().steps.iter().any(|step| step.conditions == [name.clone()]) {
            return overlay::toast(format!(
                "First remove or reassign the steps that only {name} sees."
            ));
        }
        draft.design.update(|design| {
            design.conditions.retain(|other| *other != name);
            design.steps.iter_mut().for_each(|step| step.conditions.retain(|other| *other != name));
        });
    };
    let chip = move |name: String| {
        let label = format!("Remove {name}");
        views![
            badge(Tone::Accent, &name),
            icon_button(Icon::Close, label).on(move || remove(name.clone()))
        ]
    };
    let chips = live(move || match names.get() {
        names if names.is_empty() => muted("None: everyone sees every step."),
        names => row(list(names.into_iter().map(chip))),
    });
    let add = draft
        .study
        .for_owner(|| button("Add condition").icon(Icon::Plus).on(move || add_condition(names)));
    let about = "Each new participant joins the emptiest one. Choose in each step who sees it.";
    card_with("Conditions", about, add, editable(draft, chips))
}

fn add_condition(names: Bind<Vec<String>>) {
    overlay::open("New condition", move || {
        let name = Bind::new(String::new());
        form("Add", Field::new("Name").required().text(name), move || async move {
            let name = name.peek().trim().to_owned();
            if name.is_empty() || names.peek().contains(&name) {
                return Err(api::invalid("Each condition needs a name of its own."));
            }
            names.update(|names| names.push(name));
            overlay::close();
            Ok(())
        })
    });
}

//! The editor of a Trials step.

mod preview;
mod screens;

use tacit_protocol::stimulus::{Stimulus, StimulusState, Unpacked};
use tacit_protocol::trials::{NamedFile, Role, Sheet, Template, Trials};

use super::{Draft, beside};
use crate::api;
use crate::study::OpenStudy;
use crate::ui::*;

const LISTED_FAULTS: usize = 8;

pub fn editor(draft: Draft, trials: Bind<Trials>) -> AnyView {
    let study = draft.study;
    let take = move |table: Sheet| trials.update(|trials| trials.set_table(table));
    let table = upload_button(
        "Upload a table",
        ".csv,.tsv,.txt,.xlsx",
        "POST",
        move |_| study.path("/tables"),
        take,
    );
    let refused = Bind::new(Vec::new());
    views![
        templates(trials),
        row(views![table, files(study, trials, refused)]),
        live(move || listed(Tone::Warning, refused.get())),
        live(move || trials.with(|trials| standing(study, trials))),
        lists(draft, trials),
        when(
            move || trials.with(|trials| !trials.table.rows.is_empty()),
            move || preview::view(study, trials)
        ),
        folded(
            "Screens",
            block("stack", screens::editor(trials.part(|trials| &mut trials.screens)))
        ),
        folded("Roles", block("stack", roles(trials.part(|trials| &mut trials.roles)))),
        folded("Order, blocks and lists", block("stack", order(trials))),
    ]
}

fn templates(trials: Bind<Trials>) -> AnyView {
    let in_use = |trials: &Trials| {
        let is_it = |template: &Template| {
            let ready = Trials::new(*template);
            (&ready.screens, &ready.roles) == (&trials.screens, &trials.roles)
        };
        Template::ALL.into_iter().find(is_it)
    };
    let choose = move |template: Option<Template>| {
        let Some(template) = template else { return };
        let apply = move || trials.update(|trials| template.apply(trials));
        if in_use(&trials.peek()).is_some() {
            return apply();
        }
        let consequence = "It replaces the screens and roles that you have changed. The table and the files stay.";
        overlay::confirm("Use this template?".into(), consequence, "Replace", move || async move {
            apply();
            Ok(())
        });
    };
    let chosen = Bind::derived(move || trials.with(in_use), choose);
    let needs = live(move || match chosen.get() {
        Some(template) => muted(format!(
            "Its table needs the columns {}. It may also have block, list and practice, and any others.",
            template.columns()
        )),
        None => muted("The screens are your own."),
    });
    views![
        row(segmented(
            "Template",
            choices(Template::ALL.map(|one| (Some(one), one.title()))),
            chosen
        )),
        needs
    ]
}

fn files(study: OpenStudy, trials: Bind<Trials>, refused: Bind<Vec<String>>) -> AnyView {
    let send = move |file: web_sys::File, report: Report| async move {
        let Unpacked { stimuli, refused: more } = if file.name().to_lowercase().ends_with(".zip") {
            api::upload("POST", &study.path("/archives"), &file, report).await?
        } else {
            let path = api::query(study.path("/stimuli"), &[("name", Some(file.name()))]);
            Unpacked {
                stimuli: vec![api::upload("POST", &path, &file, report).await?],
                refused: Vec::new(),
            }
        };
        trials.update(|trials| {
            for Stimulus { id, name, .. } in stimuli {
                trials.files.retain(|other| other.name.to_lowercase() != name.to_lowercase());
                trials.files.push(NamedFile { name, stimulus: id });
            }
        });
        refused.update(|refused| refused.extend(more));
        study.stimuli.reload();
        Ok(())
    };
    file_picker("Add files or a zip", ".zip,image/*,video/*,audio/*", true, send)
}

fn listed(tone: Tone, mut lines: Vec<String>) -> AnyView {
    if lines.len() > LISTED_FAULTS {
        let more = lines.split_off(LISTED_FAULTS).len();
        lines.push(format!("There are {more} more."));
    }
    if lines.is_empty() { nothing() } else { notice(tone, lines.join("\n")) }
}

/// What is wrong with the table or its files, or else that they are ready.
fn standing(study: OpenStudy, trials: &Trials) -> AnyView {
    if trials.table.rows.is_empty() {
        return nothing();
    }
    let (uploads, own) =
        (study.stimuli.get().unwrap_or_default(), trials.files.iter().map(|file| file.stimulus));
    let own = std::collections::HashSet::<_>::from_iter(own);
    let in_state = |state| {
        Vec::from_iter(uploads.iter().filter(|file| file.state == state && own.contains(&file.id)))
    };
    let failed = in_state(StimulusState::Failed)
        .into_iter()
        .map(|file| format!("{}: {}", file.name, file.error.as_deref().unwrap_or_default()));
    let faults: Vec<_> = trials
        .faults()
        .into_iter()
        .map(|fault| format::words(&fault.0[..1]) + &fault.0[1..])
        .chain(failed)
        .collect();
    let waiting = in_state(StimulusState::Processing).len();
    if !faults.is_empty() {
        listed(Tone::Bad, faults)
    } else if waiting > 0 {
        progress(
            format!("Preparing {}", format::count(waiting, "file")),
            1.0 - waiting as f64 / own.len() as f64,
        )
    } else {
        notice(
            Tone::Good,
            format!(
                "{} and {} are ready.",
                format::count(trials.table.rows.len(), "row"),
                format::count(own.len(), "file")
            ),
        )
    }
}

fn lists(draft: Draft, trials: Bind<Trials>) -> AnyView {
    let conditions = draft.design.part(|design| &mut design.conditions);
    live(move || {
        let lists = trials.with(Trials::lists);
        if lists.len() < 2 {
            return nothing();
        }
        let are_conditions = conditions.with(|all| lists.iter().all(|list| all.contains(list)));
        let how = if are_conditions {
            "Each goes to the condition of its name."
        } else {
            "The people of each condition take them in turn."
        };
        let text = muted(format!("The table has the lists {}. {how}", lists.join(", ")));
        let adopt = conditions
            .with(Vec::is_empty)
            .then(|| button("Make them conditions").on(move || conditions.set(lists.clone())));
        row(views![text, adopt])
    })
}

/// Each item's fields in a line, with buttons that remove one and add one.
fn entries<T: Clone + PartialEq + Send + Sync + 'static>(
    items: Bind<Vec<T>>,
    noun: &'static str,
    blank: fn() -> T,
    fields: fn(Bind<T>) -> AnyView,
) -> AnyView {
    let entry = move |index, item| {
        block(
            "entry",
            views![
                fields(item),
                icon_button(Icon::Trash, format!("Remove {noun}")).on(move || items.remove(index))
            ],
        )
    };
    views![
        items.each(entry),
        row(button(format!("Add a {noun}"))
            .icon(Icon::Plus)
            .on(move || items.update(|all| all.push(blank()))))
    ]
}

fn roles(roles: Bind<Vec<Role>>) -> AnyView {
    let fields = |role: Bind<Role>| {
        views![
            Field::new("Role").text(role.part(|role| &mut role.name)),
            Field::new("Its slot or content")
                .placeholder("{target}")
                .text(role.part(|role| &mut role.slot))
        ]
    };
    views![
        muted("Results are pooled by role. With no roles, each slot is its own."),
        entries(roles, "role", Role::default, fields)
    ]
}

fn order(trials: Bind<Trials>) -> AnyView {
    let column =
        |label, hint, field| Field::new(label).hint(hint).placeholder("{column}").text(field);
    views![
        Field::new("Shuffle the rows of each block")
            .check(trials.part(|trials| &mut trials.shuffle_rows)),
        Field::new("Counterbalance places")
            .hint("The slots' contents move round from row to row and from person to person.")
            .check(trials.part(|trials| &mut trials.counterbalance)),
        beside(views![
            column(
                "Block",
                "A break comes between two blocks.",
                trials.part(|trials| &mut trials.block)
            ),
            column("List", "Each person gets one list.", trials.part(|trials| &mut trials.list)),
            column(
                "Practice",
                "Rows with yes come first and get feedback.",
                trials.part(|trials| &mut trials.practice)
            ),
            Field::new("Trials between breaks")
                .placeholder("A whole block")
                .optional_count(1..=2_000, trials.part(|trials| &mut trials.break_every)),
        ]),
    ]
}

//! Where participants come from, how many may, and where they go afterwards.

use tacit_protocol::study::{Exit, Outcome, Platform, Recruitment};

use super::{Draft, beside, group};
use crate::ui::*;

const PLATFORMS: [(Platform, &str); 4] = [
    (Platform::Link, "Plain link"),
    (Platform::Prolific, "Prolific"),
    (Platform::Sona, "SONA"),
    (Platform::Qualtrics, "Qualtrics"),
];

pub fn section(draft: Draft) -> AnyView {
    let recruitment = draft.design.part(|design| &mut design.recruitment);
    let preset = recruitment.map(
        |recruitment| recruitment.platform,
        |recruitment, platform| {
            if recruitment.platform != platform {
                *recruitment = Recruitment::preset(platform);
            }
        },
    );
    let source = views![
        segmented("Platform", choices(PLATFORMS), preset),
        beside(views![
            Field::new("Parameter with the person's id")
                .hint("One id gets one session. If this is set, nobody joins without it.")
                .text(recruitment.part(|all| &mut all.id_parameter).or_empty()),
            Field::new("Other parameters to keep")
                .hint("One to a line.")
                .paragraphs(2, recruitment.part(|all| &mut all.other_parameters).lines()),
        ]),
    ];
    let places = beside(views![
        Field::new("Most participants")
            .placeholder("No limit")
            .hint("Counts those running and those who completed.")
            .optional_count(1..=1_000_000, draft.settings.part(|all| &mut all.participant_limit)),
        Field::new("Minutes until a silent place is freed")
            .count(1..=10_080, draft.settings.part(|all| &mut all.abandon_after_minutes)),
    ]);
    let exits = list(Outcome::ALL.map(|outcome| exit(recruitment, outcome)));
    let about_exits = "A redirect is followed once all data is stored. In it, \
        {code} stands for the code and {NAME} for the link's parameter of that name.";
    views![
        group(draft, "Platform", "Choosing one fills in its parameters and redirects.", source),
        group(draft, "Places", "", places),
        group(draft, "Codes and redirects", about_exits, exits),
    ]
}

fn exit(recruitment: Bind<Recruitment>, outcome: Outcome) -> AnyView {
    let exit = recruitment.map(
        move |all| all.exits.get(&outcome).cloned().unwrap_or_default(),
        move |all, exit: Exit| {
            all.exits.remove(&outcome);
            all.exits.extend((exit != Exit::default()).then_some((outcome, exit)));
        },
    );
    let name = match outcome {
        Outcome::Completed => "Completed",
        Outcome::Declined => "Declined consent",
        Outcome::Incompatible => "No usable camera",
        Outcome::Full => "Full or closed",
        Outcome::LeftEarly => "Left early",
        Outcome::Withdrawn => "Withdrew",
        Outcome::ScreenedOut => "Screened out",
    };
    let redirect = exit.part(|exit| &mut exit.redirect).or_empty();
    block(
        "exit",
        views![
            Field::new(format!("{name}: code")).text(exit.part(|exit| &mut exit.code).or_empty()),
            Field::new(format!("{name}: redirect")).input("url", "off", redirect),
        ],
    )
}

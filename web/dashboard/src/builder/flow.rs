//! What any step can have: a sound, an early end, a group, a branch and a screen-out.

use tacit_protocol::stimulus::StimulusKind;
use tacit_protocol::study::{Branch, Step, StepKind, StepSound};

use super::{Draft, beside, files, seconds};
use crate::ui::*;

pub fn editor(draft: Draft, step: Bind<Step>) -> AnyView {
    let kind = step.peek().kind;
    let group = Field::new("Group")
        .hint("Neighbouring steps with the same group stay together and in order when they are shuffled.")
        .text(step.part(|step| &mut step.group));
    let keys = kind.can_end_early().then(|| {
        Field::new("Keys that end it")
            .hint("With spaces between, such as: f j space")
            .text(step.part(|step| &mut step.keys))
    });
    let click = matches!(kind, StepKind::Picture { .. } | StepKind::Video { .. })
        .then(|| Field::new("A click ends it").check(step.part(|step| &mut step.ends_on_click)));
    let passing = matches!(kind, StepKind::Question(_)).then(|| {
        Field::new("Answers that pass")
            .hint("One to a line. Whoever gives none of them is screened out. With none here, everyone passes.")
            .paragraphs(2, step.part(|step| &mut step.passing_answers).lines())
    });
    let sound = (!matches!(kind, StepKind::Trials(_)))
        .then(|| sound(draft, step.part(|step| &mut step.sound)));
    folded(
        "Sound, responses and branches",
        block("stack", views![sound, keys, click, passing, group, branch(draft, step)]),
    )
}

fn sound(draft: Draft, sound: Bind<Option<StepSound>>) -> AnyView {
    let has_sound =
        sound.map(|sound| sound.is_some(), |sound, has| *sound = has.then(StepSound::default));
    let details = move || {
        let Some(sound) = sound.try_part(Option::as_mut) else { return nothing() };
        views![
            files::picker(
                draft.study,
                StimulusKind::Sound,
                sound.part(|sound| &mut sound.stimulus)
            ),
            beside(
                Field::new("Seconds before it starts")
                    .number(0.0..=3_600.0, seconds(sound.part(|sound| &mut sound.at_ms)))
            ),
        ]
    };
    views![Field::new("Play a sound").check(has_sound), when(move || has_sound.get(), details)]
}

fn branch(draft: Draft, step: Bind<Step>) -> AnyView {
    let branch = step.part(|step| &mut step.only_if);
    let asked = branch.map(
        |branch| branch.map(|branch| branch.step),
        |branch, step| {
            *branch = step.map(|step| Branch { step, ..branch.take().unwrap_or_default() })
        },
    );
    let questions = move || {
        let (mut options, own) = (choices([(None, "Nothing")]), step.with(|step| step.id.clone()));
        draft.design.with(|design| {
            for other in design.steps.iter().filter(|other| other.id != own) {
                if let StepKind::Question(question) = &other.kind {
                    options
                        .push((Some(other.id.clone()), question.prompt.chars().take(60).collect()));
                }
            }
        });
        // A question that has been removed must still show, so that it can be changed.
        let gone =
            asked.get().filter(|id| options.iter().all(|(known, _)| known.as_ref() != Some(id)));
        options.extend(gone.map(|id| (Some(id), "A question that was removed".into())));
        options
    };
    let answers = move || {
        let Some(branch) = branch.try_part(Option::as_mut) else { return nothing() };
        let field = Field::new("Show it only after these answers").hint("One to a line.");
        field.paragraphs(2, branch.part(|branch| &mut branch.answers).lines())
    };
    views![
        keyed(questions, move |options| Field::new("Depends on the answer to")
            .select(options, asked)),
        when(move || asked.with(Option::is_some), answers),
    ]
}

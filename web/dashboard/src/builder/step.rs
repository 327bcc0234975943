//! The editor of one step.

use tacit_gaze::warmup;
use tacit_protocol::stimulus::{Stimulus, StimulusKind};
use tacit_protocol::study::{SiteSource, Step, StepKind, TargetPattern};

use super::{Draft, beside, files, flow, question, seconds, trials, website};
use crate::study::OpenStudy;
use crate::ui::*;

const PATTERNS: [(TargetPattern, &str); 4] = [
    (TargetPattern::Nine, "9 targets"),
    (TargetPattern::Thirteen, "13 targets"),
    (TargetPattern::TwentyFive, "25 targets"),
    (TargetPattern::Moving, "A moving target"),
];

/// One line that says what the step shows.
pub fn summary(study: OpenStudy, kind: &StepKind) -> String {
    let file = |id| study.stimulus(id).map_or("No file yet".into(), |stimulus| stimulus.name);
    let lasting = |what: &str, ms| format!("{what} · {}", format::duration(ms));
    let or_blank = |text: &str| if text.is_empty() { "No text yet" } else { text }.to_owned();
    match kind {
        StepKind::Instructions { title, text } | StepKind::Debrief { title, text } => {
            or_blank(if title.is_empty() { text } else { title })
        }
        StepKind::Warmup => format!(
            "An animation that calibrates unnoticed · {:.0} to {:.0} s",
            warmup::SHORTEST_MS / 1000.0,
            warmup::LONGEST_MS / 1000.0
        ),
        StepKind::Video { stimulus, .. } => {
            match study.stimulus(*stimulus).and_then(|video| video.media?.duration_ms) {
                Some(ms) => lasting(&file(*stimulus), ms),
                None => file(*stimulus),
            }
        }
        StepKind::Picture { stimulus, duration_ms } => {
            format!("{} · {} s", file(*stimulus), f64::from(*duration_ms) / 1000.0)
        }
        StepKind::Website { source, time_limit_ms, .. } => {
            let site = match source {
                SiteSource::Hosted { stimulus } => file(*stimulus),
                SiteSource::Live { url } => format!("Live site {url}"),
            };
            format!("{site} · up to {}", format::duration((*time_limit_ms).into()))
        }
        StepKind::Trials(trials) => match trials.table.rows.len() {
            0 => "No table yet".into(),
            rows => format!(
                "{} · {}",
                format::count(rows, "row"),
                format::count(trials.screens.len(), "screen")
            ),
        },
        StepKind::Question(question) => or_blank(&question.prompt),
        StepKind::Validation { pattern } | StepKind::Calibration { pattern } => {
            let name =
                PATTERNS.iter().find(|(known, _)| known == pattern).map_or("", |known| known.1);
            match pattern.points().len() {
                0 => lasting(name, TargetPattern::MOVING_MS),
                count => lasting(name, count as f64 * TargetPattern::TARGET_MS),
            }
        }
    }
}

/// Names a step after each file that is chosen for it, until someone names it otherwise.
fn name_after_file(study: OpenStudy, step: Bind<Step>) {
    let stem = move |id| {
        let Stimulus { name, source_url, .. } = study.stimulus(id?)?;
        // An import is named after its host, which has no extension.
        let parts = name.rsplit_once('.').filter(|_| source_url.is_none());
        Some(parts.map_or(name.as_str(), |(stem, _)| stem).to_owned())
    };
    let named_after = StoredValue::new(step.peek().stimulus());
    Effect::new(move || {
        let (file, earlier) = (step.with(Step::stimulus), named_after.get_value());
        if let Some(name) = stem(file).filter(|_| file != earlier) {
            named_after.set_value(file);
            step.update(|step| {
                if step.name.is_empty() || Some(&step.name) == stem(earlier).as_ref() {
                    step.name = name;
                }
            });
        }
    });
}

pub fn editor(draft: Draft, step: Bind<Step>) -> AnyView {
    name_after_file(draft.study, step);
    let name = Field::new("Name in results")
        .placeholder(step.peek().kind.title())
        .hint(format!("Participants never see it. The step's id in exports is {}.", step.peek().id))
        .text(step.part(|step| &mut step.name));
    let shuffle = Field::new("Shuffle")
        .hint("Neighbouring steps with this set come in a random order.")
        .check(step.part(|step| &mut step.shuffle));
    let content = content(draft, step.part(|step| &mut step.kind));
    views![
        content,
        name,
        shuffle,
        flow::editor(draft, step),
        audience(draft, step.part(|step| &mut step.conditions))
    ]
}

fn content(draft: Draft, kind: Bind<StepKind>) -> Option<AnyView> {
    use StepKind::{Calibration, Debrief, Instructions, Picture, Validation, Video};
    let file =
        |sort| Some(files::picker(draft.study, sort, kind.try_part(StepKind::stimulus_mut)?));
    let targets = |hint| {
        let pattern = variant!(kind, Validation { pattern } | Calibration { pattern })?;
        Some(Field::new("Targets").hint(hint).select(choices(PATTERNS), pattern))
    };
    Some(match kind.peek() {
        Instructions { .. } | Debrief { .. } => views![
            Field::new("Title").text(variant!(kind, Instructions { title } | Debrief { title })?),
            Field::new("Text")
                .hint("A blank line starts a paragraph.")
                .paragraphs(5, variant!(kind, Instructions { text } | Debrief { text })?),
        ],
        StepKind::Warmup => prose(
            "Something worth watching roams the whole screen. There is no instruction and no \
            task. It gives each calibration a good start, so keep it early in the study.",
        ),
        Video { .. } => views![
            file(StimulusKind::Video)?,
            Field::new("Play without sound").check(variant!(kind, Video { muted })?),
        ],
        Picture { .. } => views![
            file(StimulusKind::Picture)?,
            beside(
                Field::new("Seconds on screen")
                    .number(0.016..=3_600.0, seconds(variant!(kind, Picture { duration_ms })?))
            ),
        ],
        StepKind::Website { .. } => website::editor(draft.study, kind)?,
        StepKind::Trials(_) => trials::editor(
            draft,
            kind.try_part(|kind| match kind {
                StepKind::Trials(trials) => Some(&mut **trials),
                _ => None,
            })?,
        ),
        StepKind::Question(_) => question::editor(kind.try_part(|kind| match kind {
            StepKind::Question(question) => Some(question),
            _ => None,
        })?),
        Validation { .. } => targets("They measure each calibration's error, and never fit one.")?,
        Calibration { .. } => {
            targets("Only the explicit method fits on these. No other needs them.")?
        }
    })
}

fn audience(draft: Draft, chosen: Bind<Vec<String>>) -> AnyView {
    let boxes = move |names: Vec<String>| {
        if names.is_empty() {
            return nothing();
        }
        let tick = |name: String| Field::new(&name).check(chosen.has(name));
        view! {
            <fieldset class="field">
                <legend class="label">"Only for these conditions"</legend>
                {beside(list(names.into_iter().map(tick)))}
                <small>"With none ticked, everyone sees the step."</small>
            </fieldset>
        }
        .into_any()
    };
    draft.design.keyed(|design| design.conditions, boxes)
}

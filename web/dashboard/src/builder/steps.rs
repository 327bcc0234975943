//! The list of steps.

use tacit_protocol::study::{
    AnswerFormat, Design, Question, SiteSource, Step, StepKind, TargetPattern,
};
use tacit_protocol::trials::{Template, Trials};
use uuid::Uuid;
use wasm_bindgen::JsCast;

use super::{Draft, editable};
use crate::ui::*;

/// The list that is being edited, and which of its steps is unfolded.
#[derive(Clone, Copy)]
struct Sequence {
    draft: Draft,
    steps: Bind<Vec<Step>>,
    open: RwSignal<Option<String>>,
}

pub fn section(draft: Draft) -> AnyView {
    let steps = draft.design.part(|design| &mut design.steps);
    let sequence = Sequence { draft, steps, open: RwSignal::new(None) };
    let ids = move || steps.with(|all| all.iter().map(|step| step.id.clone()).collect::<Vec<_>>());
    let items = view! { <For each=ids key=String::clone children=move |id| sequence.item(id) /> };
    let add = |kind: StepKind| {
        button(kind.title()).icon(icon(&kind)).on(move || sequence.add(kind.clone()))
    };
    let adders = || views![view! { <h3>"Add a step"</h3> }, row(list(blanks().map(add)))];
    let content = views![
        block("items", items.into_any()),
        live(move || draft.design.with(advice)),
        draft.study.for_owner(adders),
    ];
    let about = "Participants consent and set up their camera, then go through these in order.";
    views![card("Steps", about, content), super::conditions::card(draft)]
}

fn blanks() -> [StepKind; 10] {
    let (stimulus, none) = (Uuid::nil(), String::new);
    let source = SiteSource::Hosted { stimulus };
    [
        StepKind::Instructions { title: none(), text: none() },
        StepKind::Warmup,
        StepKind::Video { stimulus, muted: false },
        StepKind::Picture { stimulus, duration_ms: 5_000 },
        StepKind::Website { source, task: none(), time_limit_ms: 60_000, page_width: None },
        StepKind::Trials(Box::new(Trials::new(Template::VisualWorld))),
        StepKind::Question(Question { prompt: none(), format: AnswerFormat::Text, required: true }),
        StepKind::Validation { pattern: TargetPattern::Thirteen },
        StepKind::Calibration { pattern: TargetPattern::Nine },
        StepKind::Debrief { title: none(), text: none() },
    ]
}

fn icon(kind: &StepKind) -> Icon {
    match kind {
        StepKind::Instructions { .. } => Icon::Text,
        StepKind::Warmup => Icon::Spark,
        StepKind::Video { .. } => Icon::Video,
        StepKind::Picture { .. } => Icon::Picture,
        StepKind::Website { .. } => Icon::Globe,
        StepKind::Trials(_) => Icon::Shapes,
        StepKind::Question(_) => Icon::Question,
        StepKind::Validation { .. } => Icon::Check,
        StepKind::Calibration { .. } => Icon::Target,
        StepKind::Debrief { .. } => Icon::Flag,
    }
}

fn advice(design: &Design) -> AnyView {
    let lacks = |wanted: fn(&StepKind) -> bool| !design.steps.iter().any(|step| wanted(&step.kind));
    let warmup = "Without the warm-up, calibration needs a few minutes of varied viewing.";
    let validation = "Without validation, accuracy can only be estimated, never measured.";
    views![
        lacks(|kind| *kind == StepKind::Warmup).then(|| notice(Tone::Warning, warmup)),
        lacks(|kind| matches!(kind, StepKind::Validation { .. }))
            .then(|| notice(Tone::Warning, validation)),
    ]
}

/// Results are kept by step id, so a new step must not take that of one deleted earlier.
fn new_id(kind: &StepKind) -> String {
    let suffix = (js_sys::Math::random() * f64::from(1 << 24)) as u32;
    format!("{}-{suffix:06x}", kind.title().to_lowercase().replace(' ', "-"))
}

/// Moves the focus, once the page has caught up.
fn focus(selector: String) {
    request_animation_frame(move || {
        if let Ok(Some(element)) = document().query_selector(&selector) {
            element.unchecked_into::<web_sys::HtmlElement>().focus().ok();
        }
    });
}

impl Sequence {
    /// Adds a step at the end, but before the validation and debrief that close the study.
    fn add(self, kind: StepKind) {
        let rank = |kind: &StepKind| match kind {
            StepKind::Debrief { .. } => 2,
            StepKind::Validation { .. } => 1,
            _ => 0,
        };
        let before = self.steps.peek().iter().rposition(|step| rank(&step.kind) <= rank(&kind));
        self.insert(before.map_or(0, |index| index + 1), Step::new(new_id(&kind), kind));
    }

    fn insert(self, index: usize, step: Step) {
        self.open.set(Some(step.id.clone()));
        focus(format!("#step-{} .opener", step.id));
        self.steps.update(|all| all.insert(index, step));
    }

    fn item(self, id: String) -> AnyView {
        let id = StoredValue::new(id);
        let find = move |all: &[Step]| all.iter().position(|step| *id.read_value() == step.id);
        let Some(step) = self.steps.item(find) else { return nothing() };
        let index = Memo::new(move |_| self.steps.with(|all| find(all)).unwrap_or_default());
        let is_open = move || self.open.read().as_ref() == Some(&*id.read_value());
        let label = live(move || {
            let step = step.get();
            let title = format!("{}. {}", index.get() + 1, step.title());
            let summary = super::step::summary(self.draft.study, &step.kind);
            views![
                icon(&step.kind).view(),
                view! { <span><span class="label">{title}</span><small>{summary}</small></span> },
                (!step.group.is_empty()).then(|| badge(Tone::Neutral, &step.group)),
                step.only_if.is_some().then(|| badge(Tone::Neutral, "Depends on an answer")),
                step.shuffle.then(|| badge(Tone::Neutral, "Shuffled")),
                (!step.conditions.is_empty())
                    .then(|| badge(Tone::Accent, step.conditions.join(", "))),
            ]
        });
        let editor =
            move || block("stack", editable(self.draft, super::step::editor(self.draft, step)));
        let toggle = move |_| self.open.set((!is_open()).then(|| id.get_value()));
        view! {
            <div class="item" id=format!("step-{}", id.get_value())>
                <header>
                    <button class="opener" aria-expanded=move || is_open().to_string() on:click=toggle>
                        {label}
                    </button>
                    {self.draft.study.for_owner(|| self.tools(step, index))}
                </header>
                {when(is_open, editor)}
            </div>
        }
        .into_any()
    }

    fn tools(self, step: Bind<Step>, index: Memo<usize>) -> AnyView {
        let shift = |icon, label: &'static str, by: isize| {
            let count = move || self.steps.with(Vec::len);
            let target = move || index.get().checked_add_signed(by).filter(|to| *to < count());
            icon_button(icon, label).disabled(move || target().is_none()).on(move || {
                if let (from, Some(to)) = (index.get(), target()) {
                    focus(format!("#step-{} [title='{label}']", step.peek().id));
                    self.steps.update(|all| all.swap(from, to));
                }
            })
        };
        views![
            shift(Icon::Up, "Move up", -1),
            shift(Icon::Down, "Move down", 1),
            icon_button(Icon::Copy, "Duplicate step").on(move || {
                let step = step.peek();
                self.insert(index.get() + 1, Step { id: new_id(&step.kind), ..step });
            }),
            icon_button(Icon::Trash, "Remove step").on(move || self.steps.remove(index.get())),
        ]
    }
}

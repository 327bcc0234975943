//! The areas as a list, in which all that the pointer does can also be typed.

use tacit_gaze::attention::BoxKind;
use tacit_protocol::analysis::{Area, Keyframe, Region};

use super::{Editor, element_name, shape};
use crate::stage::trail::colour;
use crate::ui::*;

/// How many of a page's elements the table lists.
const ELEMENTS_LISTED: usize = 15;

pub fn card(editor: Editor, saving: AnyView) -> AnyView {
    let surface = editor.shown.surface.get_value();
    let least = surface.error.map(|[x, y]| {
        let basis = if surface.error_measured { "measured" } else { "expected" };
        let (width, height) = (2.0 * x * surface.width, 2.0 * y * surface.height);
        format!("Make each at least {width:.0} × {height:.0} px: twice the median {basis} error.")
    });
    let help = if editor.editable { "Drag on the stimulus, or add a shape." } else { "" };
    let content = views![
        saving,
        when(
            move || editor.areas.with(Vec::is_empty),
            move || empty(Icon::Shapes, "No areas", help)
        ),
        block("items", editor.areas.each(move |index, area| item(editor, index, area))),
    ];
    crate::ui::card("Areas of interest", &least.unwrap_or_default(), content)
}

fn item(editor: Editor, index: usize, area: Bind<Area>) -> AnyView {
    let is_open = move || editor.chosen.get() == Some(index);
    let is_small =
        move || editor.shape_of(&area.get()).is_some_and(|shape| editor.is_too_small(&shape));
    let remove = move || {
        let title = format!("Delete “{}”?", area.peek().name);
        overlay::confirm(title, "Frozen analyses keep it.", "Delete", move || async move {
            editor.chosen.set(None);
            editor.areas.remove(index);
            Ok(())
        });
    };
    let details = move || {
        let name = Field::new("Name").when_left().text(area.part(|area| &mut area.name));
        let region = match area.peek().region {
            Region::Element { selector } => code(selector),
            Region::Shape { .. } => geometry(editor, index, area),
        };
        view! { <fieldset class="stack" disabled=!editor.editable>{name}{region}</fieldset> }
            .into_any()
    };
    view! {
        <div class="item" style=("--series", colour(index, 1.0))>
            <header>
                <button
                    class="opener"
                    aria-expanded=move || is_open().to_string()
                    on:click=move |_| editor.chosen.set((!is_open()).then_some(index))
                >
                    {Icon::Shapes.view()}
                    <span class="label">{move || area.get().name}</span>
                    {when(is_small, || badge(Tone::Warning, "Too small"))}
                </button>
                {editor.editable.then(|| icon_button(Icon::Trash, "Delete area").on(remove))}
            </header>
            {when(is_open, details)}
        </div>
    }
    .into_any()
}

fn geometry(editor: Editor, index: usize, area: Bind<Area>) -> AnyView {
    let now = move || area.get().region.shape_at(editor.time_ms());
    let side = move |(place, label): (usize, &str)| {
        let percent = Bind::derived(
            move || now().map_or(0.0, |shape| (shape.bounds()[place] * 1e3).round() / 10.0),
            move |percent| {
                let Some(shape) = untrack(now) else { return };
                let mut bounds = shape.bounds();
                bounds[place] = percent / 100.0;
                editor.reshape(index, Some(shape::fitted(&shape, bounds)));
            },
        );
        Field::new(label).number(if place < 2 { -100.0..=100.0 } else { 0.1..=100.0 }, percent)
    };
    let sides = ["Left (%)", "Top (%)", "Width (%)", "Height (%)"];
    let fields = when(
        move || now().is_some(),
        move || block("pairs", list(sides.into_iter().enumerate().map(side))),
    );
    let keys = variant!(area.part(|area| &mut area.region), Region::Shape { keyframes });
    views![
        fields,
        keys.filter(|_| editor.shown.stage.moves()).map(|keys| keyframes(editor, index, keys, now))
    ]
}

fn keyframes(
    editor: Editor,
    index: usize,
    keys: Bind<Vec<Keyframe>>,
    now: impl Fn() -> Option<tacit_protocol::analysis::Shape> + Copy + Send + Sync + 'static,
) -> AnyView {
    let key = move |(place, key): (usize, Keyframe)| {
        let label = format::clock(key.time_ms) + if key.shape.is_some() { "" } else { " hidden" };
        let is_last_shape =
            move || keys.with(|all| all.iter().filter(|key| key.shape.is_some()).count() == 1);
        let (time_ms, shows) = (key.time_ms, key.shape.is_some());
        row(views![
            button(label).on(move || editor.shown.stage.player.seek(time_ms)),
            icon_button(Icon::Close, "Remove keyframe")
                .disabled(move || shows && is_last_shape())
                .on(move || keys.remove(place)),
        ])
    };
    // An area keeps one keyframe with a shape, or it could never be shown again.
    let hide = move || {
        let elsewhere = move || {
            keys.with(|all| {
                all.iter().any(|key| key.shape.is_some() && key.time_ms != editor.time_ms())
            })
        };
        button("Hide from here")
            .disabled(move || !elsewhere())
            .on(move || editor.reshape(index, None))
    };
    let show = move || {
        let distance = |key: &&Keyframe| (key.time_ms - editor.time_ms()).abs() as u64;
        let all = keys.peek();
        let nearest = all.iter().filter(|key| key.shape.is_some()).min_by_key(distance);
        editor.reshape(index, nearest.and_then(|key| key.shape.clone()));
    };
    let toggle = keyed(
        move || now().is_some(),
        move |shown| if shown { hide() } else { button("Show from here").on(show) },
    );
    view! {
        <div class="field">
            <span class="label">"Keyframes"</span>
            <small>"Go to another time and move the area. It glides between keyframes."</small>
        </div>
        {row(live(move || list(keys.get().into_iter().enumerate().map(key))))}
        {row(toggle)}
    }
    .into_any()
}

/// A page's elements by the looks that they drew.
pub fn elements(editor: Editor) -> AnyView {
    let mut all = editor.shown.elements.get_value();
    all.retain(|looks| looks.element.kind != BoxKind::Container);
    if all.is_empty() {
        return nothing();
    }
    all.sort_by(|a, b| b.mean_dwell_ms.total_cmp(&a.mean_dwell_ms));
    let every = Bind::new(false);
    let more = (all.len() > ELEMENTS_LISTED).then(|| Field::new("List all").check(every));
    let rows = live(move || {
        let listed = all.iter().take(if every.get() { usize::MAX } else { ELEMENTS_LISTED });
        let rows = listed.map(|looks| {
            let element = looks.element.clone();
            cells![
                element_name(&element).to_owned(),
                format::label(element.kind),
                looks.viewers.to_string(),
                format::seconds(looks.mean_dwell_ms),
                editor
                    .editable
                    .then(|| button("Make an area").on(move || editor.add_element(&element))),
            ]
        });
        table(&Column::many(&["Element", "Kind"], &["Looked at by", "Mean dwell", ""]), rows)
    });
    card_with(
        "Elements of the page",
        "Counted wherever each person's layout put them.",
        more.into_any(),
        rows,
    )
}

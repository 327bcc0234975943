//! The areas of interest (AOIs) as a list, in which all that the pointer does can also be typed.

use tacit_gaze::attention::BoxKind;
use tacit_protocol::analysis::{Area, Region};

use super::{Editor, element_name, geometry};
use crate::stimulus::trail::colour;
use crate::ui::*;

/// How many of a page's elements the table lists.
const ELEMENTS_LISTED: usize = 15;

pub fn card(editor: Editor, saving: AnyView) -> AnyView {
    let surface = editor.shown.surface.get_value();
    let min_size = surface.error.map(|[x, y]| {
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
    crate::ui::card("Areas of interest (AOIs)", &min_size.unwrap_or_default(), content)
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
    let periods = move || area.with(|area| geometry::periods(&area.region));
    let details = move || {
        let name = Field::new("Name").when_left().text(area.part(|area| &mut area.name));
        let region = match area.peek().region {
            Region::Element { selector } => code(selector),
            Region::Shape { .. } => geometry::fields(editor, index, area),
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
                    <span>
                        <span class="label">{move || area.get().name}</span>
                        {editor.shown.stimulus.moves().then(|| view! { <small class="periods">{periods}</small> })}
                    </span>
                    {when(is_small, || badge(Tone::Warning, "Too small"))}
                </button>
                {editor.editable.then(|| icon_button(Icon::Trash, "Delete area").on(remove))}
            </header>
            {when(is_open, details)}
        </div>
    }
    .into_any()
}

/// A page's elements by the fixations that they drew.
pub fn elements(editor: Editor) -> AnyView {
    let mut all = editor.shown.elements.get_value();
    all.retain(|fixated| fixated.element.kind != BoxKind::Container);
    if all.is_empty() {
        return nothing();
    }
    all.sort_by(|a, b| b.mean_dwell_ms.total_cmp(&a.mean_dwell_ms));
    let every = Bind::new(false);
    let more = (all.len() > ELEMENTS_LISTED).then(|| Field::new("List all").check(every));
    let rows = live(move || {
        let listed = all.iter().take(if every.get() { usize::MAX } else { ELEMENTS_LISTED });
        let rows = listed.map(|fixated| {
            let element = fixated.element.clone();
            cells![
                element_name(&element).to_owned(),
                format::label(element.kind),
                fixated.viewers.to_string(),
                format::seconds(fixated.mean_dwell_ms),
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

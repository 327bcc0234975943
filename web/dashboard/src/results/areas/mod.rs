//! Areas of interest (AOIs): drawing them, and how they were looked at.

mod copy;
mod geometry;
mod keyframes;
mod list;
mod measures;
mod shape;
mod sketch;

use tacit_protocol::analysis::{Area, Areas, Keyframe, Region, Shape};
use tacit_protocol::page::Element;
use tacit_protocol::{Problem, ProblemCode};

use super::surfaces::{self, Shown};
use crate::api;
use crate::study::Filter;
use crate::ui::*;

/// The areas of one surface. Each change is saved as it is made.
#[derive(Clone, Copy)]
struct Editor {
    shown: Shown,
    areas: Bind<Vec<Area>>,
    chosen: Bind<Option<usize>>,
    /// Whether a click on the page picks an element.
    picking: Bind<bool>,
    editable: bool,
}

pub fn page(filter: Filter) -> AnyView {
    filter.view(|filter| {
        surfaces::choose(filter, |shown| {
            Remote::at(move || shown.path("/areas")).once(move |saved| edit(shown, saved))
        })
    })
}

fn edit(shown: Shown, saved: &Areas) -> AnyView {
    let (areas, editable) = (Bind::new(saved.areas.clone()), shown.filter.is_editable());
    let editor =
        Editor { shown, areas, chosen: Bind::new(None), picking: Bind::new(false), editable };
    let (saved, status) = editor.save_changes(saved.revision);
    let drawing = views![
        block("toolbar", views![row(editor.tools()), shown.download_button(|| "areas".into())]),
        sketch::view(editor),
        shown.stimulus.moves().then(|| shown.stimulus.player.controls()),
    ];
    views![
        block("with-aside", views![block("card", drawing), list::card(editor, status)]),
        measures::cards(shown, saved),
        list::elements(editor),
    ]
}

impl Editor {
    /// Gives the areas that the server has, and a view of how saving goes.
    fn save_changes(self, revision: Option<u32>) -> (Bind<Vec<Area>>, AnyView) {
        let (saved, task) = (Bind::new(self.areas.peek()), Task::new());
        let path = move || untrack(|| self.shown.path("/areas"));
        // They outlive the page, so that a change made during a save is sent even then.
        let (waiting, revision) = (ArcStoredValue::new(None), ArcStoredValue::new(revision));
        let (is_stale, reloaded) = (Bind::new(false), revision.clone());
        let save = Callback::new(move |()| {
            waiting.set_value(Some(self.areas.peek()));
            let (waiting, revision, path) = (waiting.clone(), revision.clone(), path());
            let next = move || waiting.write_value().take();
            task.run(async move {
                while let Some(areas) = next() {
                    let edited = Areas { areas: areas.clone(), revision: revision.get_value() };
                    let stored = api::put::<Areas>(path.clone(), edited).await;
                    is_stale
                        .set(matches!(stored, Err(Problem { code: ProblemCode::Conflict, .. })));
                    revision.set_value(stored?.revision);
                    saved.set(areas);
                }
                Ok(())
            });
        });
        let reload = Callback::new(move |()| {
            let (revision, path) = (reloaded.clone(), path());
            task.run(async move {
                let theirs: Areas = api::get(path).await?;
                revision.set_value(theirs.revision);
                self.chosen.set(None);
                saved.set(theirs.areas.clone());
                self.areas.set(theirs.areas);
                Ok(())
            });
        });
        Effect::watch(move || self.areas.get(), move |_, _, _| save.run(()), false);
        let failed = move || !task.busy() && self.areas.get() != saved.get();
        let remedy = move || match is_stale.peek() {
            true => row(button("Load their areas").on(move || reload.run(()))),
            false => row(button("Save again").on(move || save.run(()))),
        };
        (saved, views![task.error(), when(failed, remedy)])
    }

    fn tools(self) -> AnyView {
        if !self.editable {
            return nothing();
        }
        let add = |label: &str, make: fn([f64; 4]) -> Shape| {
            button(label).icon(Icon::Plus).on(move || {
                let surface = self.shown.surface.get_value();
                let (width, height) = (0.24, (0.2 * surface.width / surface.height).min(0.36));
                self.add_shape(make([
                    0.5 - width / 2.0,
                    self.shown.stimulus.middle() - height / 2.0,
                    width,
                    height,
                ]));
            })
        };
        let pick = live(move || {
            let label = if self.picking.get() { "Stop picking" } else { "Pick an element" };
            button(label)
                .icon(Icon::Target)
                .on(move || self.picking.update(|picking| *picking = !*picking))
        });
        views![
            add("Rectangle", shape::rectangle),
            add("Ellipse", shape::ellipse),
            add("Polygon", shape::polygon),
            (!self.shown.elements.read_value().is_empty()).then_some(pick),
            button("Copy from…").icon(Icon::Copy).on(move || copy::ask(self)),
        ]
    }

    /// The time at which a change makes its keyframe.
    fn time_ms(self) -> f64 {
        if self.shown.stimulus.moves() {
            self.shown.stimulus.player.time_ms.get().round()
        } else {
            0.0
        }
    }

    fn add(self, name: &str, region: Region) {
        let taken: Vec<_> = self.areas.peek().into_iter().map(|area| area.name).collect();
        let numbered = (taken.len() + 1..)
            .map(|number| format!("{} {number}", if name.is_empty() { "Area" } else { name }));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        let name = names.find(|name| !name.is_empty() && !taken.contains(name)).unwrap_or_default();
        self.areas.update(|areas| areas.push(Area { name, region }));
        self.chosen.set(Some(taken.len()));
        self.picking.set(false);
    }

    fn add_shape(self, shape: Shape) {
        let keyframes = keyframes::beginning_at(self.time_ms(), shape);
        self.add("", Region::Shape { keyframes });
    }

    fn add_element(self, element: &Element) {
        let name: String = element_name(element).chars().take(40).collect();
        self.add(name.trim(), Region::Element { selector: element.selector.clone() });
    }

    /// Changes one area's keyframes, and leaves it gliding.
    fn edit_keyframes(self, index: usize, edit: impl FnOnce(&mut Vec<Keyframe>)) {
        self.areas.update(|areas| {
            if let Some(Area { region: Region::Shape { keyframes: all }, .. }) =
                areas.get_mut(index)
            {
                edit(all);
                keyframes::match_corners(all);
            }
        });
    }

    /// Gives an area this shape from now on, or hides it.
    fn reshape(self, index: usize, shape: Option<Shape>) {
        self.edit_keyframes(index, |all| keyframes::set(all, self.time_ms(), shape));
    }

    /// Gives a polygon this shape, which has one more corner on `side`.
    fn add_corner(self, index: usize, side: usize, shape: Shape) {
        self.edit_keyframes(index, |all| keyframes::add_corner(all, self.time_ms(), side, shape));
    }

    fn remove_corner(self, index: usize, corner: usize) {
        self.edit_keyframes(index, |all| {
            match keyframes::without_corner(all, self.time_ms(), corner) {
                Some(fewer) => *all = fewer,
                None => overlay::toast("Without that corner, the polygon would be only a line."),
            }
        });
    }

    /// Where an area is now. An element is where the reference layout has it.
    fn shape_of(self, area: &Area) -> Option<Shape> {
        let Region::Element { selector } = &area.region else {
            return area.region.shape_at(self.time_ms());
        };
        let elements = self.shown.elements.read_value();
        Some(self.box_of(
            &elements.iter().find(|fixated| fixated.element.selector == *selector)?.element,
        ))
    }

    fn box_of(self, element: &Element) -> Shape {
        let surface = self.shown.surface.read_value();
        let (from, to) = crate::stimulus::corners(element, surface.width, surface.height);
        shape::rectangle([from.x, from.y, to.x - from.x, to.y - from.y])
    }

    fn is_too_small(self, shape: &Shape) -> bool {
        let ([.., width, height], error) = (shape.bounds(), self.shown.surface.read_value().error);
        error.is_some_and(|[x, y]| width < 2.0 * x || height < 2.0 * y)
    }
}

fn element_name(element: &Element) -> &str {
    if element.label.trim().is_empty() { &element.selector } else { &element.label }
}

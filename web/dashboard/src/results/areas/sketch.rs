//! Areas of interest (AOIs) on the stimulus, and what the pointer does to them.

use leptos::html::Div;
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::analysis::{Region, Shape};
use tacit_protocol::page::Element;
use web_sys::{MouseEvent, PointerEvent};

use super::Editor;
use super::shape::{self, Grip};
use crate::stimulus::canvas::{Drawn, Pen};
use crate::stimulus::trail::colour;
use crate::ui::*;

/// How near a handle a press must be, and how far it must move to be a drag.
const REACH_PX: f64 = 10.0;
const DRAG_PX: f64 = 4.0;

#[derive(Clone)]
struct Drag {
    /// None while a new rectangle is drawn.
    area: Option<usize>,
    grip: Grip,
    original: Shape,
    from: StimulusPoint,
    /// Once the pointer has moved.
    result: Option<Shape>,
}

#[derive(Clone, Copy)]
struct Sketch {
    editor: Editor,
    pad: NodeRef<Div>,
    drag: RwSignal<Option<Drag>>,
    hovered: Bind<Option<Element>>,
}

pub fn view(editor: Editor) -> AnyView {
    let sketch =
        Sketch { editor, pad: NodeRef::new(), drag: RwSignal::new(None), hovered: Bind::new(None) };
    let pad = editor.editable.then(|| {
        view! {
            <div
                class="sketch"
                node_ref=sketch.pad
                on:pointerdown=move |event| sketch.press(&event)
                on:pointermove=move |event| sketch.drag_to(&event)
                on:pointerup=move |_| sketch.release()
                on:dblclick=move |event| sketch.remove_corner(&event)
                on:pointercancel=move |_| sketch.drag.set(None)
            ></div>
        }
    });
    editor.shown.stimulus.view("The areas of interest", move |pen| sketch.draw(pen), pad.into_any())
}

impl Sketch {
    /// Where the pointer is, and a measure of its distance from a point in screen pixels.
    fn locate(self, event: &MouseEvent) -> Option<(StimulusPoint, impl Fn(StimulusPoint) -> f64)> {
        let pad = self.pad.get()?.get_bounding_client_rect();
        let x = ((f64::from(event.client_x()) - pad.left()) / pad.width()).clamp(0.0, 1.0);
        let y = ((f64::from(event.client_y()) - pad.top()) / pad.height()).clamp(0.0, 1.0);
        let distance =
            move |to: StimulusPoint| ((to.x - x) * pad.width()).hypot((to.y - y) * pad.height());
        Some((StimulusPoint::new(x, y), distance))
    }

    fn element_at(self, point: StimulusPoint) -> Option<Element> {
        let elements = self.editor.shown.elements.read_value();
        let under = elements
            .iter()
            .map(|fixated| &fixated.element)
            .filter(|one| self.editor.box_of(one).contains(point));
        under.min_by_key(|one| ((one.width * one.height) as u64, !one.fixed)).cloned()
    }

    /// The chosen area, that of its handles which is within reach, and its shape.
    fn handle(self, distance: impl Fn(StimulusPoint) -> f64) -> Option<(usize, Grip, Shape)> {
        let index = self.editor.chosen.peek()?;
        let shape = self.editor.areas.peek().get(index)?.region.shape_at(self.editor.time_ms())?;
        let (grip, _) =
            shape::handles(&shape).into_iter().find(|(_, at)| distance(*at) < REACH_PX)?;
        Some((index, grip, shape))
    }

    fn remove_corner(self, event: &MouseEvent) {
        let handle = self.locate(event).and_then(|(_, distance)| self.handle(distance));
        if let Some((index, Grip::Corner(corner), Shape::Polygon { .. })) = handle {
            self.editor.remove_corner(index, corner);
        }
    }

    fn press(self, event: &PointerEvent) {
        let editor = self.editor;
        let Some((from, distance)) = self.locate(event).filter(|_| event.button() == 0) else {
            return;
        };
        if editor.picking.peek() {
            return self.element_at(from).iter().for_each(|element| editor.add_element(element));
        }
        editor.shown.stimulus.player.pause();
        let areas = editor.areas.peek();
        let handle = self.handle(distance).map(|(index, grip, shape)| (Some(index), grip, shape));
        let body = areas.iter().enumerate().rev().find_map(|(index, area)| {
            Some((
                Some(index),
                Grip::Body,
                editor.shape_of(area).filter(|shape| shape.contains(from))?,
            ))
        });
        let new = (None, Grip::Corner(2), shape::rectangle([from.x, from.y, 0.0, 0.0]));
        let (area, grip, original) = handle.or(body).unwrap_or(new);
        editor.chosen.set(area);
        if area.is_none_or(|index| matches!(areas[index].region, Region::Shape { .. })) {
            self.pad.get().map(|pad| pad.set_pointer_capture(event.pointer_id()));
            self.drag.set(Some(Drag { area, grip, original, from, result: None }));
        }
    }

    fn drag_to(self, event: &PointerEvent) {
        let Some((to, distance)) = self.locate(event) else { return };
        if self.editor.picking.peek() {
            self.hovered.set(self.element_at(to));
        }
        if let Some(drag) =
            self.drag.get().filter(|drag| drag.result.is_some() || distance(drag.from) > DRAG_PX)
        {
            let result = Some(shape::dragged(&drag.original, drag.grip, drag.from, to));
            self.drag.set(Some(Drag { result, ..drag }));
        }
    }

    fn release(self) {
        match self.drag.get() {
            Some(Drag {
                area: Some(index), grip: Grip::Side(side), result: Some(shape), ..
            }) => self.editor.add_corner(index, side, shape),
            Some(Drag { area: Some(index), result: shape @ Some(_), .. }) => {
                self.editor.reshape(index, shape)
            }
            Some(Drag { result: Some(shape), .. }) => self.editor.add_shape(shape),
            _ => {}
        }
        self.drag.set(None);
    }

    fn draw(self, pen: &Pen) -> Drawn {
        let (editor, areas) = (self.editor, self.editor.areas.get());
        let dragged = |area| self.drag.get().filter(|drag| drag.area == area)?.result;
        let outline = |shape: &Shape, index| {
            let dashed = editor.is_too_small(shape);
            pen.polygon(&shape::outline(shape), &colour(index, 0.2), &colour(index, 1.0), dashed)
        };
        for (index, area) in areas.iter().enumerate() {
            let Some(shape) = dragged(Some(index)).or_else(|| editor.shape_of(area)) else {
                continue;
            };
            outline(&shape, index)?;
            let [left, top, width, height] = shape.bounds();
            pen.tag(StimulusPoint::new(left + width / 2.0, top + height / 2.0), &area.name)?;
            let is_drawn = matches!(area.region, Region::Shape { .. });
            if editor.editable && is_drawn && editor.chosen.get() == Some(index) {
                for (grip, at) in shape::handles(&shape) {
                    let colour = colour(index, 1.0);
                    match (grip, &shape) {
                        (Grip::Corner(corner), Shape::Polygon { .. }) => {
                            pen.disc(at, 10.0, &colour)?;
                            pen.text(at, 13.0, "#0b1a21", &(corner + 1).to_string())?;
                        }
                        (Grip::Side(_), _) => pen.disc(at, 4.0, &colour)?,
                        _ => pen.disc(at, 7.0, &colour)?,
                    }
                }
            }
        }
        let hovered = self
            .hovered
            .get()
            .filter(|_| editor.picking.get())
            .map(|element| editor.box_of(&element));
        dragged(None).or(hovered).map_or(Ok(()), |shape| outline(&shape, areas.len()))
    }
}

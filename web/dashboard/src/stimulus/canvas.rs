//! Canvases that follow signals, and the marks drawn on them.

use std::f64::consts::TAU;

use leptos::html::Canvas;
use tacit_gaze::geometry::StimulusPoint;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlAnchorElement, HtmlCanvasElement};

use crate::ui::*;

pub type Drawn<T = ()> = Result<T, JsValue>;

/// Draws in fractions of a canvas, with lengths in thousandths of its width.
pub struct Pen {
    pub canvas: HtmlCanvasElement,
    pub context: CanvasRenderingContext2d,
    width: f64,
    height: f64,
}

impl Pen {
    fn on(canvas: HtmlCanvasElement) -> Drawn<Self> {
        let context = canvas.get_context("2d")?.ok_or("no 2D context")?.unchecked_into();
        Ok(Self { width: canvas.width().into(), height: canvas.height().into(), canvas, context })
    }

    pub fn blank(width: f64, height: f64) -> Drawn<Self> {
        let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
        canvas.set_width(width as u32);
        canvas.set_height(height as u32);
        Self::on(canvas)
    }

    fn place(&self, point: StimulusPoint) -> (f64, f64) {
        (point.x * self.width, point.y * self.height)
    }

    fn length(&self, thousandths: f64) -> f64 {
        thousandths * self.width / 1000.0
    }

    /// Stretches a canvas, a picture or a video's frame over everything.
    pub fn cover(&self, source: &JsValue) -> Drawn {
        self.image(source, StimulusPoint::new(0.0, 0.0), StimulusPoint::new(1.0, 1.0))
    }

    pub fn image(&self, source: &JsValue, from: StimulusPoint, to: StimulusPoint) -> Drawn {
        let ((left, top), (right, bottom)) = (self.place(from), self.place(to));
        // The bindings for each kind of source are the same `drawImage`.
        self.context.draw_image_with_html_canvas_element_and_dw_and_dh(
            source.unchecked_ref(),
            left,
            top,
            right - left,
            bottom - top,
        )
    }

    pub fn rectangle(&self, from: StimulusPoint, to: StimulusPoint, colour: &str) {
        let (from, to) = (self.place(from), self.place(to));
        self.context.set_fill_style_str(colour);
        self.context.fill_rect(from.0, from.1, to.0 - from.0, to.1 - from.1);
    }

    pub fn fill(&self, colour: &str) {
        self.rectangle(StimulusPoint::new(0.0, 0.0), StimulusPoint::new(1.0, 1.0), colour);
    }

    pub fn line(&self, points: impl Iterator<Item = StimulusPoint>, width: f64, colour: &str) {
        self.trace(points);
        self.stroke(width, colour);
    }

    /// A disc with a white rim, which shows on any picture.
    pub fn disc(&self, centre: StimulusPoint, radius: f64, colour: &str) -> Drawn {
        let (x, y) = self.place(centre);
        self.context.begin_path();
        self.context.arc(x, y, self.length(radius), 0.0, TAU)?;
        self.context.set_fill_style_str(colour);
        self.context.fill();
        self.stroke(1.5, "#fffd");
        Ok(())
    }

    pub fn text(&self, centre: StimulusPoint, size: f64, colour: &str, text: &str) -> Drawn {
        let (x, y) = self.place(centre);
        self.set_font(size);
        self.context.set_text_align("center");
        self.context.set_text_baseline("middle");
        self.context.set_fill_style_str(colour);
        self.context.fill_text(text, x, y)
    }

    pub fn polygon(&self, corners: &[StimulusPoint], fill: &str, rim: &str, dashed: bool) -> Drawn {
        self.trace(corners.iter().copied());
        self.context.close_path();
        self.context.set_fill_style_str(fill);
        self.context.fill();
        self.context.save();
        let dashes = dashed.then(|| JsValue::from(self.length(7.0)));
        self.context.set_line_dash(&js_sys::Array::from_iter(dashes))?;
        self.stroke(3.0, rim);
        self.context.restore();
        Ok(())
    }

    /// White text on a dark ground.
    pub fn tag(&self, centre: StimulusPoint, text: &str) -> Drawn {
        const SIZE: f64 = 17.0;
        self.set_font(SIZE);
        let ((x, y), height) = (self.place(centre), self.length(SIZE * 1.6));
        let width = self.context.measure_text(text)?.width() + self.length(SIZE);
        self.context.set_fill_style_str("#0b1a21bf");
        self.context.fill_rect(x - width / 2.0, y - height / 2.0, width, height);
        self.text(centre, SIZE, "#fff", text)
    }

    fn set_font(&self, size: f64) {
        self.context.set_font(&format!("600 {}px Inter, system-ui, sans-serif", self.length(size)));
    }

    fn trace(&self, points: impl Iterator<Item = StimulusPoint>) {
        self.context.begin_path();
        points.map(|point| self.place(point)).for_each(|(x, y)| self.context.line_to(x, y));
        self.context.set_line_join("round");
    }

    fn stroke(&self, width: f64, colour: &str) {
        self.context.set_line_width(self.length(width));
        self.context.set_stroke_style_str(colour);
        self.context.stroke();
    }

    pub fn download(&self, name: &str) -> Drawn {
        let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
        link.set_href(&self.canvas.to_data_url()?);
        link.set_download(&format!("{name}.png"));
        link.click();
        Ok(())
    }
}

/// A canvas that is drawn again whenever a signal that `draw` reads changes.
pub fn canvas(
    node: NodeRef<Canvas>,
    (width, height): (f64, f64),
    label: String,
    draw: impl Fn(&Pen) -> Drawn + 'static,
) -> AnyView {
    Effect::new(move || {
        let Some(canvas) = node.get() else { return };
        let drawn = Pen::on(canvas).and_then(|pen| {
            pen.context.clear_rect(0.0, 0.0, pen.width, pen.height);
            draw(&pen)
        });
        if let Err(error) = drawn {
            leptos::logging::error!("cannot draw: {error:?}");
        }
    });
    view! { <canvas node_ref=node width=width as u32 height=height as u32 role="img" aria-label=label></canvas> }
        .into_any()
}

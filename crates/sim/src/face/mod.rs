//! A face drawn from soft ellipses, which the real tracker follows. It is nobody's picture.

mod paint;

pub use paint::paint;
use serde::Serialize;
use tacit_gaze::geometry::{Screen, ScreenMm, ScreenPx};

/// Over the image's shorter side, as in most webcams.
const FOCAL_LENGTH: f64 = 1.36;
const HALF_EYE_DISTANCE_MM: f64 = 31.5;
/// From the centre that the eye turns about.
const IRIS_DEPTH_MM: f64 = 11.0;

type Colour = [u8; 3];
const SKIN: Colour = [214, 166, 138];
const SHADE: Colour = [180, 130, 106];
const HAIR: Colour = [58, 42, 34];

/// A webcam above `screen`, and an upright head that faces it.
#[derive(Clone, Copy, Debug)]
pub struct DrawnFace {
    pub screen: Screen,
    pub width: usize,
    pub height: usize,
    /// The point between the eyes.
    pub head: ScreenMm,
    /// From 0, shut, to 1.
    pub openness: f64,
}

/// In image pixels. Ellipses are painted in order, and the first covers the image.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ellipse {
    pub x: f64,
    pub y: f64,
    pub radius_x: f64,
    pub radius_y: f64,
    pub colour: Colour,
    /// The outer share of its radius, over which it fades out evenly.
    pub softness: f64,
    /// The index of an earlier ellipse, outside which this one is not painted.
    pub inside: Option<usize>,
}

/// Ellipses given in millimetres from the point between the eyes.
struct Sketch {
    origin_px: [f64; 2],
    px_per_mm: f64,
    ellipses: Vec<Ellipse>,
    inside: Option<usize>,
}

impl Sketch {
    fn add(&mut self, [x, y]: [f64; 2], radii: [f64; 2], colour: Colour, softness: f64) {
        self.ellipses.push(Ellipse {
            x: self.origin_px[0] + x * self.px_per_mm,
            y: self.origin_px[1] + y * self.px_per_mm,
            radius_x: radii[0] * self.px_per_mm,
            radius_y: radii[1] * self.px_per_mm,
            colour,
            softness,
            inside: self.inside,
        });
    }
}

impl DrawnFace {
    /// At 640x480, with open eyes at a typical distance.
    pub fn new(screen: Screen) -> Self {
        let head = ScreenMm { y: 30.0, ..screen.typical_eye() };
        Self { screen, width: 640, height: 480, head, openness: 1.0 }
    }

    /// The camera's RGB image while the face looks at `gaze`.
    pub fn render(&self, gaze: ScreenPx) -> Vec<u8> {
        paint::paint(&self.ellipses(gaze), self.width, self.height)
    }

    /// The same picture for a canvas to paint.
    pub fn ellipses(&self, gaze: ScreenPx) -> Vec<Ellipse> {
        let head = self.screen.camera_from_screen(self.head);
        let px_per_mm = FOCAL_LENGTH * self.width.min(self.height) as f64 / self.head.z;
        let origin_px = [(self.width, head.x), (self.height, head.y)]
            .map(|(size, mm)| size as f64 / 2.0 + f64::from(mm) * px_per_mm);
        let mut sketch = Sketch { origin_px, px_per_mm, ellipses: Vec::new(), inside: None };
        draw_head(&mut sketch);
        let target = self.screen.mm_from_px(gaze);
        for side in [-1.0, 1.0] {
            // The image's right is the screen's left.
            let eye = ScreenMm { x: self.head.x - side * HALF_EYE_DISTANCE_MM, ..self.head };
            let turn = [eye.x - target.x, target.y - eye.y].map(|mm| mm / eye.distance(target));
            draw_eye(&mut sketch, side, turn.map(|sine| sine * IRIS_DEPTH_MM), self.openness);
        }
        sketch.ellipses
    }
}

fn draw_head(sketch: &mut Sketch) {
    sketch.add([0.0, 0.0], [3000.0, 3000.0], [150, 160, 168], 0.0);
    sketch.add([0.0, 270.0], [210.0, 125.0], [62, 82, 112], 0.02);
    sketch.add([0.0, 115.0], [50.0, 62.0], SHADE, 0.05);
    sketch.add([0.0, -28.0], [82.0, 86.0], HAIR, 0.05);
    for side in [-1.0, 1.0] {
        sketch.add([side * 74.0, 16.0], [10.0, 26.0], SHADE, 0.2);
    }
    sketch.add([0.0, 19.0], [73.0, 98.0], [196, 146, 120], 0.03);
    sketch.add([0.0, 15.0], [70.0, 94.0], SKIN, 0.35);
    for side in [-1.0, 1.0] {
        sketch.add([side * 30.0, -2.0], [27.0, 18.0], SHADE, 0.8);
        sketch.add([side * 33.0, -19.0], [22.0, 4.5], HAIR, 0.6);
        sketch.add([side * 12.0, 30.0], [9.0, 18.0], SHADE, 0.9);
    }
    sketch.add([0.0, 40.0], [21.0, 9.0], [160, 110, 90], 0.7);
    sketch.add([0.0, 22.0], [8.0, 22.0], [228, 182, 154], 0.8);
    for side in [-1.0, 1.0] {
        sketch.add([side * 8.5, 40.0], [5.0, 2.8], [84, 52, 44], 0.6);
    }
    sketch.add([0.0, 82.0], [20.0, 6.0], SHADE, 0.9);
    sketch.add([0.0, 67.0], [26.0, 9.5], [176, 100, 96], 0.4);
    sketch.add([0.0, 66.0], [26.0, 1.8], [92, 48, 46], 0.6);
}

/// `iris` is in millimetres from the eye's middle. The upper lid follows it up and down closely,
/// and the lower a little.
fn draw_eye(sketch: &mut Sketch, side: f64, iris: [f64; 2], openness: f64) {
    let x = side * HALF_EYE_DISTANCE_MM;
    let lower = 5.2 + 0.1 * iris[1];
    let gap = (lower - (-6.2 + 0.75 * iris[1])) * openness.clamp(0.01, 1.0);
    let middle = lower - gap / 2.0;
    // The corners stay where they are.
    sketch.add([x, 0.5], [17.0, 3.0], [70, 44, 40], 0.25);
    sketch.add([x, middle - 0.9], [14.5, gap / 2.0 + 1.6], [60, 40, 36], 0.25);
    sketch.add([x, middle], [13.0, gap / 2.0], [226, 220, 214], 0.12);
    sketch.inside = Some(sketch.ellipses.len() - 1);
    sketch.add([x + iris[0], iris[1]], [6.2, 6.2], [78, 54, 38], 0.15);
    sketch.add([x + iris[0], iris[1]], [2.6, 2.6], [14, 12, 12], 0.3);
    sketch.inside = None;
}

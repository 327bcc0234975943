//! Density as colour.

use wasm_bindgen::Clamped;
use web_sys::{HtmlCanvasElement, ImageData};

use super::canvas::{Drawn, Pen};
use crate::ui::*;

/// Red, green, blue and opacity, from no gaze to the most. Lightness rises with density, so the
/// order survives colour blindness and grey print.
const RAMP: [[f32; 4]; 6] = [
    [60.0, 30.0, 150.0, 0.0],
    [88.0, 36.0, 170.0, 115.0],
    [178.0, 44.0, 140.0, 160.0],
    [240.0, 88.0, 72.0, 190.0],
    [253.0, 168.0, 42.0, 205.0],
    [252.0, 246.0, 130.0, 220.0],
];

fn colour(level: f32) -> [u8; 4] {
    let place = level.clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let below = (place as usize).min(RAMP.len() - 2);
    let (from, to, part) = (RAMP[below], RAMP[below + 1], place - below as f32);
    std::array::from_fn(|channel| (from[channel] + (to[channel] - from[channel]) * part) as u8)
}

/// A grid of densities, row by row, as one pixel for each cell.
fn cells(columns: usize, values: &[u8]) -> Drawn<HtmlCanvasElement> {
    let pixels: Vec<u8> =
        values.iter().flat_map(|value| colour(f32::from(*value) / 255.0)).collect();
    let image = ImageData::new_with_u8_clamped_array(Clamped(&pixels), columns as u32)?;
    let pen = Pen::blank(image.width().into(), image.height().into())?;
    pen.context.put_image_data(&image, 0.0, 0.0)?;
    Ok(pen.canvas)
}

/// Stretches a grid of densities smoothly over the whole canvas.
pub fn draw(pen: &Pen, columns: usize, values: &[u8]) -> Drawn {
    if values.is_empty() {
        return Ok(());
    }
    js_sys::Reflect::set(&pen.context, &"imageSmoothingQuality".into(), &"high".into())?;
    pen.cover(cells(columns, values)?.as_ref())
}

pub fn legend() -> AnyView {
    let stops = RAMP.map(|[r, g, b, a]| format!("rgb({r} {g} {b} / {})", (a / 200.0).min(1.0)));
    let gradient = format!("linear-gradient(to right, {})", stops.join(","));
    view! { <div class="ramp">"Less gaze"<i style:background=gradient></i>"More"</div> }.into_any()
}

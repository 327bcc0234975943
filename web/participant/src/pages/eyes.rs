//! Shows the grey eye images, which are the only pictures that leave the browser.

use leptos::html::Canvas;
use leptos::prelude::*;
use tacit_gaze::sample::{EyeGrid, GRID_COLUMNS, GRID_ROWS};
use tacit_protocol::study::Text;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use crate::texts::say;

/// The two eyes, enlarged, with a caption.
pub fn pictures(caption: Text, grids: Signal<Option<[EyeGrid; 2]>>) -> AnyView {
    let picture = move |eye: usize| {
        let canvas = NodeRef::<Canvas>::new();
        Effect::new(move || {
            if let (Some(canvas), Some(grids)) = (canvas.get(), grids.get()) {
                paint(&canvas, &grids[eye]);
            }
        });
        view! { <canvas node_ref=canvas width=GRID_COLUMNS height=GRID_ROWS aria-hidden="true" /> }
    };
    view! {
        <figure class="eyes">
            <div>{picture(0)} {picture(1)}</div>
            <figcaption>{say(caption)}</figcaption>
        </figure>
    }
    .into_any()
}

/// A drawn pair of eyes, as coarse as the real ones.
pub fn example() -> [EyeGrid; 2] {
    let shade = |row: usize, column: usize| {
        let from_centre = |cell, cells| (2 * cell + 1) as f32 / cells as f32 - 1.0;
        let (x, y) = (from_centre(column, GRID_COLUMNS), from_centre(row, GRID_ROWS));
        let inside = |distance: f32| (0.5 + 2.5 * (1.0 - distance)).clamp(0.0, 1.0);
        let opening = inside((x / 0.85).hypot(y / 0.52));
        let iris = inside(((x - 0.08) / 0.32).hypot(y / 0.52));
        let lashes = inside((x / 0.9).hypot((y + 0.18) / 0.6)) * (1.0 - opening);
        (140.0 + 14.0 * y - 70.0 * lashes + opening * (58.0 - 160.0 * iris)) as u8
    };
    [std::array::from_fn(|row| std::array::from_fn(|column| shade(row, column))); 2]
}

fn paint(canvas: &HtmlCanvasElement, grid: &EyeGrid) -> Option<()> {
    let pixels: Vec<_> = grid.as_flattened().iter().flat_map(|&g| [g, g, g, u8::MAX]).collect();
    let image = ImageData::new_with_u8_clamped_array(Clamped(&pixels), GRID_COLUMNS as u32).ok()?;
    let brush: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    brush.put_image_data(&image, 0.0, 0.0).ok()
}

//! Brings a frame's bytes into the worker's memory, in the camera's own format.

use js_sys::{Reflect, Uint8Array};
use tacit_vision::{Frame, Packing, Plane, YuvRange};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{ImageData, VideoFrame, VideoPixelFormat as Format};

#[derive(Default)]
pub struct Pixels {
    /// `copyTo` finishes later, by when a view of this program's memory may be stale.
    staging: Uint8Array,
    bytes: Vec<u8>,
}

impl Pixels {
    /// Gives `None` for a `VideoFrame` that cannot be read as it is.
    pub async fn read(&mut self, picture: JsValue) -> Option<Frame<'_>> {
        if let Some(image) = picture.dyn_ref::<ImageData>() {
            self.bytes = image.data().0;
            let (width, height) = (image.width() as usize, image.height() as usize);
            return Some(Frame::packed(width, height, Packing::Rgba, &self.bytes));
        }
        let video: VideoFrame = picture.unchecked_into();
        let frame = self.copy(&video).await;
        video.close();
        frame
    }

    async fn copy(&mut self, video: &VideoFrame) -> Option<Frame<'_>> {
        let (format, rect) = (video.format()?, video.visible_rect()?);
        if Reflect::get(video, &"rotation".into()).ok()?.is_truthy() {
            return None;
        }
        let length = video.allocation_size().ok()?;
        if self.staging.length() != length {
            self.staging = Uint8Array::new_with_length(length);
        }
        JsFuture::from(video.copy_to_with_u8_array(&self.staging)).await.ok()?;
        self.bytes.resize(length as usize, 0);
        self.staging.copy_to(&mut self.bytes);

        // Without a layout, `copyTo` packs rows and planes tightly.
        let (width, height, bytes) = (rect.width() as usize, rect.height() as usize, &self.bytes);
        let (luma_length, half_width) = (width * height, width.div_ceil(2));
        let (step, second_chroma) = match format {
            Format::Rgba | Format::Rgbx => {
                return Some(Frame::packed(width, height, Packing::Rgba, bytes));
            }
            Format::Bgra | Format::Bgrx => {
                return Some(Frame::packed(width, height, Packing::Bgra, bytes));
            }
            Format::I420 | Format::I420a => (1, half_width * height.div_ceil(2)),
            Format::Nv12 => (2, 1),
            _ => return None,
        };
        let chroma = |at| {
            Some(Plane { data: bytes.get(luma_length + at..)?, stride: half_width * step, step })
        };
        let planes =
            [Plane { data: bytes, stride: width, step: 1 }, chroma(0)?, chroma(second_chroma)?];
        let is_full = video.color_space().full_range() == Some(true);
        Some(Frame::yuv(
            width,
            height,
            planes,
            if is_full { YuvRange::Full } else { YuvRange::Limited },
        ))
    }
}

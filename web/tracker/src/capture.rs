//! Takes frames from a camera through a video element.

use std::cell::{Cell, OnceCell};

use js_sys::{Array, Function, Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{
    CanvasRenderingContext2d, Document, HtmlCanvasElement, HtmlVideoElement, MediaStream,
    VideoFrame,
};

/// Safari stops a video that is hidden or outside the document.
const NEARLY_HIDDEN: &str =
    "position:fixed;left:0;top:0;width:2px;height:2px;opacity:0.01;pointer-events:none";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = HtmlVideoElement)]
    type Video;
    #[wasm_bindgen(method, js_name = requestVideoFrameCallback)]
    fn request_frame(this: &Video, callback: &Function) -> u32;
    #[wasm_bindgen(method, js_name = cancelVideoFrameCallback)]
    fn cancel_frame(this: &Video, request: u32);

    pub type FrameMetadata;
    #[wasm_bindgen(method, getter, js_name = captureTime)]
    pub fn capture_time(this: &FrameMetadata) -> Option<f64>;
    #[wasm_bindgen(method, getter, js_name = presentationTime)]
    pub fn presentation_time(this: &FrameMetadata) -> f64;
    #[wasm_bindgen(method, getter, js_name = presentedFrames)]
    pub fn presented_frames(this: &FrameMetadata) -> u32;
}

pub struct Capture {
    document: Document,
    video: Video,
    request: Cell<u32>,
    /// Set once the worker has turned out not to read `VideoFrame`s.
    sends_pixels: Cell<bool>,
    canvas: OnceCell<Option<CanvasRenderingContext2d>>,
}

/// One frame's pixels. Dropping it gives the camera its buffer back.
pub enum Picture {
    Frame(VideoFrame),
    Pixels(web_sys::ImageData),
}

impl Capture {
    pub fn new(document: Document, stream: &MediaStream) -> Result<Self, JsValue> {
        let video: Video = document.create_element("video")?.unchecked_into();
        video.style().set_css_text(NEARLY_HIDDEN);
        video.set_attribute("playsinline", "")?;
        video.set_attribute("aria-hidden", "true")?;
        video.set_muted(true);
        video.set_autoplay(true);
        video.set_src_object(Some(stream));
        document.body().ok_or(JsValue::NULL)?.append_child(&video)?;
        Ok(Self {
            document,
            video,
            request: Cell::new(0),
            sends_pixels: Cell::new(false),
            canvas: OnceCell::new(),
        })
    }

    pub fn is_hidden(&self) -> bool {
        self.document.hidden()
    }

    pub fn on_next_frame(&self, callback: &Function) {
        self.request.set(self.video.request_frame(callback));
    }

    /// Browsers pause a muted video that started by itself when they think it out of sight.
    pub fn keep_playing(&self) {
        if self.video.paused()
            && let Ok(playing) = self.video.play()
        {
            // If it fails, the next check tries again.
            let playing = wasm_bindgen_futures::JsFuture::from(playing);
            wasm_bindgen_futures::spawn_local(async { drop(playing.await) });
        }
    }

    pub fn picture(&self) -> Option<Picture> {
        // Chromium announces a camera's first frame before it plays, when it cannot be read.
        if self.video.paused() {
            return None;
        }
        if !self.sends_pixels.get()
            && let Ok(frame) = VideoFrame::new_with_html_video_element(&self.video)
        {
            return Some(Picture::Frame(frame));
        }
        let context = self.context()?;
        let (canvas, width, height) =
            (context.canvas()?, self.video.video_width(), self.video.video_height());
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        context.draw_image_with_html_video_element(&self.video, 0.0, 0.0).ok()?;
        context.get_image_data(0.0, 0.0, width.into(), height.into()).ok().map(Picture::Pixels)
    }

    /// Takes the slower way, which every browser has, from now on.
    pub fn use_canvas(&self) {
        self.sends_pixels.set(true);
    }

    fn context(&self) -> Option<&CanvasRenderingContext2d> {
        let create = || {
            let canvas: HtmlCanvasElement =
                self.document.create_element("canvas").ok()?.unchecked_into();
            let options = Object::new();
            Reflect::set(&options, &"willReadFrequently".into(), &JsValue::TRUE).ok()?;
            Some(canvas.get_context_with_context_options("2d", &options).ok()??.unchecked_into())
        };
        self.canvas.get_or_init(create).as_ref()
    }

    pub fn stop(&self) {
        self.video.cancel_frame(self.request.get());
        self.video.set_src_object(None);
        self.video.remove();
    }
}

impl Picture {
    /// The message for the worker, and what in it is transferred.
    pub fn message(&self, time_ms: f64, meet: bool) -> (Array, Array) {
        let (picture, transfer): (&JsValue, _) = match self {
            Self::Frame(frame) => (frame, Array::of1(frame)),
            Self::Pixels(pixels) => (pixels, Array::new()),
        };
        (Array::of3(picture, &time_ms.into(), &meet.into()), transfer)
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        if let Self::Frame(frame) = self {
            frame.close();
        }
    }
}

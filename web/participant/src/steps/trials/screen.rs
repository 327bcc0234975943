//! One screen of a trial, made ready out of sight so that it appears in the frame that is recorded.

use tacit_protocol::study::Text;
use tacit_protocol::trials::{Content, PlannedScreen, PlannedSlot, ScreenKind};
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlElement, HtmlImageElement, HtmlVideoElement};

use super::Stage;
use crate::browser::{self, Events};
use crate::sound::Sound;
use crate::steps::responses::{CLICK, RESPONSE};
use crate::trouble::Trouble;

pub struct Screen<'a> {
    pub planned: &'a PlannedScreen,
    pub sound: Option<Sound>,
    element: HtmlElement,
    videos: Vec<HtmlVideoElement>,
}

impl<'a> Screen<'a> {
    pub(super) async fn prepare(
        stage: &Stage<'_>,
        planned: &'a PlannedScreen,
    ) -> Result<Self, Trouble> {
        let element: HtmlElement = browser::element("div", planned.kind.class());
        element.set_hidden(true);
        stage.element.append_child(&element).ok();
        let mut screen = Self { planned, sound: None, element, videos: Vec::new() };
        if planned.ends_on_click {
            screen.element.class_list().add_1("pointing").ok();
            if planned.kind != ScreenKind::Slots {
                screen.element.set_attribute(RESPONSE, CLICK).ok();
            }
        }
        for slot in planned.slots.iter().filter(|slot| slot.content != Content::Text(String::new()))
        {
            screen.add(stage, slot).await?;
        }
        if let Some((id, speaker)) = planned.sound.zip(stage.speaker.as_ref()) {
            screen.sound = Some(speaker.load(&stage.preload.file(stage.planned, id)?).await?);
        }
        Ok(screen)
    }

    async fn add(&mut self, stage: &Stage<'_>, slot: &PlannedSlot) -> Result<(), Trouble> {
        let element: HtmlElement =
            browser::element(if self.planned.ends_on_click { "button" } else { "div" }, "slot");
        element.style().set_css_text(&slot.place.style());
        if self.planned.ends_on_click {
            element.set_attribute(RESPONSE, &slot.name).ok();
        }
        self.element.append_child(&element).ok();
        match &slot.content {
            Content::Text(text) => element.set_text_content(Some(text)),
            Content::Picture(id) => {
                let image: HtmlImageElement = browser::element("img", "");
                image.set_attribute("decoding", "sync").ok();
                image.set_src(&stage.preload.file(stage.planned, *id)?);
                element.append_child(&image).ok();
                JsFuture::from(image.decode()).await.map_err(|_| Text::MediaFailed)?;
            }
            Content::Video(id) => {
                let video: HtmlVideoElement = browser::element("video", "");
                let mut outcome = Events::on(&video, &["canplay", "error"]);
                video.set_attribute("playsinline", "").ok();
                video.set_preload("auto");
                video.set_muted(self.planned.sound.is_some());
                video.set_src(&stage.preload.file(stage.planned, *id)?);
                element.append_child(&video).ok();
                self.videos.push(video);
                if outcome.next().await.type_() == "error" {
                    return Err(Text::MediaFailed.into());
                }
            }
        }
        Ok(())
    }

    pub fn show(&self) {
        self.element.set_hidden(false);
        self.videos.iter().for_each(|video| drop(video.play()));
    }

    /// Leaves it ready to be shown again.
    pub fn hide(&self) {
        self.element.set_hidden(true);
        for video in &self.videos {
            video.pause().ok();
            video.set_current_time(0.0);
        }
    }

    pub fn has_media(&self) -> bool {
        self.sound.is_some() || !self.videos.is_empty()
    }

    /// Whether a video has failed, or has stopped before its end.
    pub fn is_broken(&self) -> bool {
        self.videos
            .iter()
            .any(|video| video.error().is_some() || (video.paused() && !video.ended()))
    }

    pub fn videos_have_ended(&self) -> bool {
        self.videos.iter().all(|video| video.ended())
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        self.element.remove();
        self.videos.iter().for_each(crate::steps::video::free_decoder);
    }
}

//! Plays sounds at a set time, and tells when they really began to be heard.

use js_sys::Promise;
use tacit_protocol::study::Text;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AudioContext, AudioDestinationNode};

use crate::browser::{self, Sleep};
use crate::trouble::Trouble;

/// A sound that is asked for sooner than this may start late without anybody knowing.
const LEAD_S: f64 = 0.02;
const WAKING_MS: f64 = 5_000.0;

#[wasm_bindgen]
extern "C" {
    type Output;
    #[wasm_bindgen(method, js_name = getOutputTimestamp)]
    fn timestamp(this: &Output) -> Timestamp;
    #[wasm_bindgen(method, js_name = createBufferSource)]
    fn source(this: &Output) -> Source;

    type Timestamp;
    #[wasm_bindgen(method, getter, js_name = contextTime)]
    fn context_s(this: &Timestamp) -> f64;
    #[wasm_bindgen(method, getter, js_name = performanceTime)]
    fn page_ms(this: &Timestamp) -> f64;

    pub type Sound;
    #[wasm_bindgen(method, getter, js_name = duration)]
    fn duration_s(this: &Sound) -> f64;

    type Source;
    #[wasm_bindgen(method, setter)]
    fn set_buffer(this: &Source, sound: &Sound);
    #[wasm_bindgen(method)]
    fn connect(this: &Source, to: &AudioDestinationNode);
    #[wasm_bindgen(method)]
    fn start(this: &Source, when_s: f64);
    #[wasm_bindgen(method)]
    fn stop(this: &Source);
}

pub struct Speaker(AudioContext);

fn failed<E>(_: E) -> Trouble {
    Text::MediaFailed.into()
}

impl Speaker {
    /// Waits until its clock runs.
    pub async fn open() -> Result<Self, Trouble> {
        let (speaker, since_ms) = (Self(AudioContext::new().map_err(failed)?), browser::now_ms());
        speaker.0.resume().map_err(failed).map(drop::<Promise>)?;
        while speaker.output().timestamp().context_s() <= 0.0 {
            if browser::now_ms() - since_ms > WAKING_MS {
                return Err(Text::SoundFailed.into());
            }
            Sleep::new(10).await;
        }
        Ok(speaker)
    }

    fn output(&self) -> &Output {
        self.0.unchecked_ref()
    }

    pub async fn load(&self, url: &str) -> Result<Sound, Trouble> {
        let response = gloo_net::http::Request::get(url).send().await.map_err(failed)?;
        let bytes = js_sys::Uint8Array::from(&response.binary().await.map_err(failed)?[..]);
        let decoding = self.0.decode_audio_data(&bytes.buffer()).map_err(failed)?;
        Ok(JsFuture::from(decoding).await.map_err(failed)?.unchecked_into())
    }

    /// What the page's clock reads when the speaker gives out its own clock's zero.
    fn origin_ms(&self) -> f64 {
        let timestamp = self.output().timestamp();
        timestamp.page_ms() - timestamp.context_s() * 1_000.0
    }

    /// To be heard at `time_ms` on the page's clock, or as soon after as can be.
    pub fn play(&self, sound: &Sound, time_ms: f64) -> Playing<'_> {
        let source = self.output().source();
        source.set_buffer(sound);
        source.connect(&self.0.destination());
        let start_s = ((time_ms - self.origin_ms()) / 1_000.0).max(self.0.current_time() + LEAD_S);
        source.start(start_s);
        Playing {
            speaker: self,
            source,
            start_s,
            duration_ms: sound.duration_s() * 1_000.0,
            onset_ms: None,
        }
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.0.close().ok();
    }
}

/// It falls silent when this is dropped.
pub struct Playing<'a> {
    speaker: &'a Speaker,
    source: Source,
    start_s: f64,
    duration_ms: f64,
    onset_ms: Option<f64>,
}

impl Playing<'_> {
    /// Its onset, once: when first asked at a time after it.
    pub fn began_by(&mut self, time_ms: f64) -> Option<f64> {
        let onset_ms = self.speaker.origin_ms() + self.start_s * 1_000.0;
        (self.onset_ms.is_none() && onset_ms < time_ms).then(|| *self.onset_ms.insert(onset_ms))
    }

    pub fn ended_by(&self, time_ms: f64) -> bool {
        self.onset_ms.is_some_and(|onset_ms| onset_ms + self.duration_ms <= time_ms)
    }
}

impl Drop for Playing<'_> {
    fn drop(&mut self) {
        self.source.stop();
    }
}

//! A soft note wherever the firefly lands.

use wasm_bindgen::JsValue;
use web_sys::AudioContext;

/// A pentatonic scale, in which any order is a tune.
const NOTES_HZ: [f32; 5] = [523.3, 587.3, 659.3, 784.0, 880.0];
const LOUDNESS: f32 = 0.12;
const LENGTH_S: f64 = 0.9;

pub struct Chimes(AudioContext);

impl Chimes {
    pub fn new() -> Option<Self> {
        AudioContext::new().ok().map(Self)
    }

    pub fn ring(&self, stop: u32) -> Result<(), JsValue> {
        let Self(context) = self;
        let (tone, volume, now_s) =
            (context.create_oscillator()?, context.create_gain()?, context.current_time());
        tone.frequency().set_value(NOTES_HZ[(stop * 3 + stop / 5) as usize % NOTES_HZ.len()]);
        volume.gain().set_value_at_time(0.0, now_s)?;
        volume.gain().linear_ramp_to_value_at_time(LOUDNESS, now_s + 0.02)?;
        volume.gain().exponential_ramp_to_value_at_time(0.001, now_s + LENGTH_S)?;
        tone.connect_with_audio_node(&volume)?.connect_with_audio_node(&context.destination())?;
        tone.start()?;
        tone.stop_with_when(now_s + LENGTH_S)
    }
}

impl Drop for Chimes {
    fn drop(&mut self) {
        self.0.close().ok();
    }
}

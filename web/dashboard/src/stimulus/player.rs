//! The clock of a replay, and its controls.

use std::cell::Cell;
use std::time::Duration;

use js_sys::Date;
use leptos::html::Video;

use crate::ui::*;

const FRAME: Duration = Duration::from_millis(16);

/// Follows a video if there is one, so that gaze stays on the frame that is showing.
#[derive(Clone, Copy)]
pub struct Player {
    pub time_ms: RwSignal<f64>,
    pub video: NodeRef<Video>,
    duration_ms: f64,
    playing: RwSignal<bool>,
    speed: Bind<f64>,
}

impl Player {
    pub fn new(duration_ms: f64) -> Self {
        let player = Self {
            time_ms: RwSignal::new(0.0),
            video: NodeRef::new(),
            duration_ms,
            playing: RwSignal::new(false),
            speed: Bind::new(1.0),
        };
        Effect::new(move || {
            let playing = player.playing.get();
            if let Some(video) = player.video.get() {
                video.set_playback_rate(player.speed.get());
                if playing { drop(video.play()) } else { drop(video.pause()) }
            }
            if playing {
                let last_ms = Cell::new(Date::now());
                every(FRAME, move || player.advance(Date::now() - last_ms.replace(Date::now())));
            }
        });
        player
    }

    fn advance(self, elapsed_ms: f64) {
        let time_ms = match self.video.get_untracked() {
            Some(video) if video.ended() => self.duration_ms,
            Some(video) => video.current_time() * 1000.0,
            None => self.time_ms.get_untracked() + elapsed_ms * self.speed.peek(),
        };
        self.time_ms.set(time_ms.min(self.duration_ms));
        if time_ms >= self.duration_ms {
            self.pause();
        }
    }

    pub fn seek(self, time_ms: f64) {
        self.time_ms.set(time_ms);
        if let Some(video) = self.video.get_untracked() {
            video.set_current_time(time_ms / 1000.0);
        }
    }

    pub fn pause(self) {
        self.playing.set(false);
    }

    fn toggle(self) {
        if self.time_ms.get_untracked() >= self.duration_ms {
            self.seek(0.0);
        }
        self.playing.update(|playing| *playing = !*playing);
    }

    pub fn controls(self) -> AnyView {
        let toggle = live(move || {
            let (icon, label) =
                if self.playing.get() { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
            icon_button(icon, label).on(move || self.toggle())
        });
        let position = move || {
            let times = [self.time_ms.get(), self.duration_ms];
            times.map(format::clock).join(" / ")
        };
        let speeds = choices([(0.5, "½×"), (1.0, "1×"), (2.0, "2×")]);
        view! {
            <div class="transport">
                {toggle}
                <input
                    type="range"
                    aria-label="Time"
                    aria-valuetext=position
                    step="any"
                    max=self.duration_ms
                    prop:value=move || self.time_ms.get()
                    on:input:target=move |event| self.seek(event.target().value_as_number())
                />
                <span class="muted">{position}</span>
                {segmented("Speed", speeds, self.speed)}
            </div>
        }
        .into_any()
    }
}

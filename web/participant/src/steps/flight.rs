//! One flight of the firefly along the path that the calibrator expects, under the changing sky.

use tacit_gaze::geometry::ScreenRect;
use tacit_gaze::warmup::light_lag::{self, Light};
use tacit_gaze::warmup::progress::Progress;
use tacit_gaze::warmup::{LEG_MS, SHORTEST_MS, sky};
use tacit_protocol::event::EventKind;
use tacit_protocol::study::Text;

use super::chimes::Chimes;
use super::firefly::Firefly;
use super::playhead::Playhead;
use crate::browser;
use crate::presenter::{Act, Presenter, Stop};
use crate::ui::{self, Scene};

/// What a camera's lag is taken to be until it is measured.
const USUAL_LAG_MS: f64 = 50.0;

#[derive(Clone, Copy)]
pub struct Course {
    /// On the path's own clock.
    pub from_ms: f64,
    pub longest_ms: f64,
    /// It ends early once its error is below this.
    pub good_deg: Option<f64>,
    /// Whether it is a step of the study, or comes between two.
    pub is_step: bool,
}

pub struct Landing {
    pub time_ms: f64,
    pub is_good: bool,
}

pub async fn fly(presenter: &Presenter, course: Course, sound: bool) -> Result<Landing, Stop> {
    let firefly = Firefly::new().ok_or(Stop::Trouble(Text::UnsupportedBrowser.into()))?;
    let mut flight = Flight {
        course,
        scene: ui::scene("sky", firefly.canvas()),
        firefly,
        chimes: sound.then(Chimes::new).flatten(),
        is_gentle: browser::matches("(prefers-reduced-motion: reduce)"),
        playhead: Playhead::default(),
        leg: None,
        progress: Progress::default(),
        sky: Vec::new(),
        face: Vec::new(),
        lag_ms: None,
    };
    flight.light(browser::now_ms(), course.from_ms);
    let landing = presenter.play(&mut flight).await;
    presenter.take_frames(false);
    presenter.refresh().firefly_left(browser::now_ms());
    landing
}

struct Flight {
    course: Course,
    scene: Scene,
    firefly: Firefly,
    chimes: Option<Chimes>,
    is_gentle: bool,
    playhead: Playhead,
    /// The one that it is on.
    leg: Option<u32>,
    progress: Progress,
    sky: Vec<Light>,
    face: Vec<Light>,
    lag_ms: Option<f64>,
}

impl Act for Flight {
    type Output = Landing;

    async fn play(&mut self, presenter: &Presenter) -> Result<Landing, Stop> {
        let (rect, Course { from_ms, longest_ms, is_step, .. }) =
            (browser::viewport(), self.course);
        self.firefly.fit(rect);
        presenter.take_frames(true);
        loop {
            let time_ms = browser::next_frame().await;
            if let Some(media_ms) = self.playhead.start(time_ms).map(|flown_ms| from_ms + flown_ms)
            {
                let event = match is_step {
                    true => EventKind::Showing { media_ms, rect },
                    false => EventKind::Firefly { media_ms, rect },
                };
                presenter.record(time_ms, event);
            }
            let flown_ms = self.playhead.at(time_ms);
            let media_ms = from_ms + flown_ms;
            self.watch(presenter, time_ms - media_ms);
            let leg = (media_ms / LEG_MS) as u32;
            if self.leg.replace(leg) != Some(leg) {
                let is_good = flown_ms >= SHORTEST_MS && self.is_good(presenter, rect);
                if is_good || flown_ms >= longest_ms {
                    return Ok(Landing { time_ms, is_good });
                }
                self.chimes.as_ref().map(|chimes| chimes.ring(leg));
            }
            self.light(time_ms, media_ms);
            self.firefly.draw(rect, media_ms);
        }
    }

    fn pause(&mut self, time_ms: f64) {
        self.playhead.pause(time_ms);
    }
}

impl Flight {
    fn light(&mut self, time_ms: f64, media_ms: f64) {
        let lightness = sky::lightness(media_ms, self.is_gentle);
        // The light that a screen gives goes with about the square of its lightness.
        let level = lightness * lightness;
        if self.sky.last().is_none_or(|last| last.level != level) {
            self.scene.set_style("--day", &format!("{lightness:.3}"));
            self.sky.push(Light { time_ms, level });
        }
    }

    /// Takes in the camera's new frames. The path's clock began at `origin_ms`.
    fn watch(&mut self, presenter: &Presenter, origin_ms: f64) {
        for seen in presenter.take_frames(true) {
            let time_ms = seen.sample.time_ms;
            self.face
                .extend(seen.face_brightness.map(|level| Light { time_ms, level: level.into() }));
            self.progress.add(time_ms - origin_ms, seen.sample);
        }
    }

    fn is_good(&mut self, presenter: &Presenter, rect: ScreenRect) -> bool {
        if self.sky.len() > 1 {
            self.lag_ms = light_lag::measure(&std::mem::take(&mut self.sky), &self.face);
            self.lag_ms.inspect(|&lag_ms| presenter.record_now(EventKind::CameraLag { lag_ms }));
        }
        let lag_ms = self.lag_ms.unwrap_or(USUAL_LAG_MS);
        let error_deg = self.progress.error_deg(&presenter.screen(), rect, lag_ms);
        error_deg
            .zip(self.course.good_deg)
            .is_some_and(|(error_deg, good_deg)| error_deg <= good_deg)
    }
}

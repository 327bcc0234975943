//! Simulated sessions: the warm-up, then a made-up video.

use std::sync::Arc;

use tacit_gaze::attention::ContentMaps;
use tacit_gaze::methods::Settings;
use tacit_gaze::viewing::{Content, Stimulus, StimulusFixation};
use tacit_gaze::{Calibration, Method, Viewing, calibrate};
use tacit_sim::{LAPTOP, Recording, Scanpath, Scene, Span, show};

const REFERENCE_VIEWERS: u32 = 12;

/// What a simulated person watches, built step by step.
pub struct Session {
    pub path: Scanpath,
    pub shown: Vec<(Stimulus, Span)>,
    seed: u64,
}

impl Session {
    pub fn new(seed: u64) -> Self {
        Self { path: Scanpath::new(LAPTOP, seed), shown: Vec::new(), seed }
    }

    pub fn warmup(mut self, share: f64) -> Self {
        self.shown.push((Stimulus::new(Content::Warmup), self.path.warmup(share)));
        self
    }

    pub fn video(self, seconds: f64, reference: bool) -> Self {
        self.video_with(seconds, reference, |_, _| {})
    }

    /// A video in which the person's fixations are changed first.
    pub fn video_with(
        mut self,
        seconds: f64,
        reference: bool,
        mut change: impl FnMut(&Scene, &mut StimulusFixation),
    ) -> Self {
        let scene = Scene::new(self.seed * 16 + self.shown.len() as u64, seconds * 1000.0);
        let mut fixations = scene.fixations(0);
        fixations.iter_mut().for_each(|fixation| change(&scene, fixation));
        let span = self.path.replay(&fixations, self.path.screen.rect(), scene.duration_ms);
        let others = (1..=REFERENCE_VIEWERS)
            .filter(|_| reference)
            .flat_map(|viewer| scene.fixations(viewer));
        self.shown.push((Stimulus { reference: others.collect(), ..video(scene.maps()) }, span));
        self
    }

    /// Looks all over the screen with nothing shown, so that they enter no fit.
    pub fn test(&mut self, seconds: f64) -> Span {
        self.path.uniform(seconds * 1000.0)
    }

    pub fn viewing(&self, recording: &Recording) -> Viewing {
        let mut viewing = recording.viewing();
        self.shown
            .iter()
            .for_each(|(stimulus, span)| show(&mut viewing, stimulus.clone(), span.clone()));
        viewing
    }

    pub fn fused(&self, recording: &Recording) -> Calibration {
        fit(Method::Fused, &self.viewing(recording))
    }
}

pub fn video(maps: ContentMaps) -> Stimulus {
    Stimulus::new(Content::Maps(Arc::new(maps)))
}

pub fn fit(method: Method, viewing: &Viewing) -> Calibration {
    calibrate(method, viewing, &Settings::default()).calibration
}

/// The mean error over a span, or infinity if there is no gaze.
pub fn error_deg(recording: &Recording, calibration: &Calibration, span: &Span) -> f64 {
    recording.error_deg(calibration, span.clone()).unwrap_or(f64::INFINITY)
}

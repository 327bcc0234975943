//! The published methods and the gaze measures, against simulated truth.

mod bad_input;
mod choi;
mod measures;
mod wang_ji;
mod warmup;

use std::sync::Arc;

use tacit_gaze::methods::Settings;
use tacit_gaze::viewing::{Content, Stimulus};
use tacit_gaze::{Calibration, Method, Viewing};
use tacit_sim::{Recording, Scanpath, Scene, Span, show, target_grid};

/// A person who watched a scene's maps, looked at 9 targets, and then at 25 that score them.
struct Trial {
    recording: Recording,
    viewing: Viewing,
    test: Span,
}

impl Trial {
    fn new(mut path: Scanpath, scene: &Scene, record: impl Fn(&Scanpath) -> Recording) -> Self {
        let watched = 0.0..path.duration_ms();
        let calibration_targets = path.targets(&target_grid(3));
        let test_start_ms = path.duration_ms();
        path.targets(&target_grid(5));
        let recording = record(&path);
        let mut viewing = Viewing { calibration_targets, ..recording.viewing() };
        show(&mut viewing, Stimulus::new(Content::Maps(Arc::new(scene.maps()))), watched);
        Self { recording, viewing, test: test_start_ms..path.duration_ms() }
    }

    fn calibrate(&self, method: Method, settings: &Settings) -> Calibration {
        tacit_gaze::calibrate(method, &self.viewing, settings).calibration
    }

    fn error_deg(&self, method: Method, settings: &Settings) -> f64 {
        let calibration = self.calibrate(method, settings);
        assert_eq!(calibration.reason, None, "{method}");
        self.recording.error_deg(&calibration, self.test.clone()).expect("gaze on the targets")
    }
}

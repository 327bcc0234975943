//! Simulated infrared subjects, put through Wang and Ji's protocol.

use rayon::prelude::*;
use tacit_gaze::methods::wang_ji::{EyeModel, Variant, WangJiSettings};
use tacit_gaze::methods::{Parameters, Settings};
use tacit_gaze::statistics::mean;
use tacit_gaze::viewing::Target;
use tacit_gaze::{Calibration, Method, Viewing, calibrate};
use tacit_sim::{
    InfraredSubject, MONITOR, Recording, Scanpath, corner_lights_rig, show, target_grid,
};

use crate::stimuli::{Pattern, Stimuli};

/// The paper's 1,000 samples in its 120 to 150 s.
const RATE_HZ: f64 = 7.5;
pub const VARIANTS: [(Variant, &str); 3] = [
    (Variant::Frozen, "A frozen"),
    (Variant::Refitted, "A refitted"),
    (Variant::RegionMiddle, "region's middle"),
];

pub struct Lab<'a> {
    stimuli: &'a Stimuli,
    pub subjects: u64,
    /// The noise that leaves 9 explicit points at 1 degree.
    pub noise_px: f64,
}

#[derive(Clone, Copy)]
pub struct Protocol {
    pub pattern: Pattern,
    pub samples: u32,
    pub noise_px: f64,
    pub glances: f64,
}

/// One subject, who watched, looked at 9 calibration points, and at 25 that score.
pub struct SubjectRun {
    pub subject: InfraredSubject,
    pub recording: Recording,
    pub viewing: Viewing,
    pub scored: Vec<Target>,
}

impl<'a> Lab<'a> {
    pub fn new(stimuli: &'a Stimuli, subjects: u64) -> Self {
        let lab = Self { stimuli, subjects, noise_px: 0.0 };
        Self { noise_px: lab.noise_for(1.0), ..lab }
    }

    pub fn protocol(&self, pattern: Pattern) -> Protocol {
        Protocol { pattern, samples: 1000, noise_px: self.noise_px, glances: 0.0 }
    }

    /// The pixel noise at which 9 explicit points are this far off, as the paper defines its levels.
    pub fn noise_for(&self, error_deg: f64) -> f64 {
        let squared = |noise_px| {
            let protocol = Protocol { samples: 0, noise_px, ..self.protocol(Pattern::Uniform) };
            self.means(protocol, |run| vec![run.explicit_deg()])[0].powi(2)
        };
        let floor = squared(0.0);
        let wanted = (error_deg.powi(2) - floor).max(1e-9);
        (0..3).fold(0.3, |noise_px, _| noise_px * (wanted / (squared(noise_px) - floor)).sqrt())
    }

    pub fn subject_run(&self, protocol: Protocol, seed: u64) -> SubjectRun {
        let mut path = Scanpath::new(MONITOR, seed);
        let calibration_targets = path.targets(&target_grid(3));
        let scored = path.targets(&target_grid(5));
        let (start_ms, watched_ms) =
            (path.duration_ms(), f64::from(protocol.samples) / RATE_HZ * 1e3);
        let shown = self.stimuli.watch(&mut path, protocol.pattern, seed, watched_ms);
        path.glance_away(start_ms..path.duration_ms(), protocol.glances);

        let mut subject =
            InfraredSubject { noise_px: protocol.noise_px, ..InfraredSubject::new(seed) };
        (subject.camera.rate_hz, subject.camera.blinks_per_minute) = (RATE_HZ, 0.0);
        let recording = subject.record(&corner_lights_rig(&MONITOR), &path);
        let mut viewing = Viewing { calibration_targets, ..recording.viewing() };
        shown.into_iter().for_each(|(stimulus, span)| show(&mut viewing, stimulus, span));
        SubjectRun { subject, recording, viewing, scored }
    }

    /// The mean of each measure over the subjects.
    pub fn means(
        &self,
        protocol: Protocol,
        measure: impl Fn(&SubjectRun) -> Vec<f64> + Sync,
    ) -> Vec<f64> {
        let seeds = (0..self.subjects).into_par_iter();
        let all: Vec<_> = seeds.map(|seed| measure(&self.subject_run(protocol, seed))).collect();
        (0..all[0].len()).map(|index| mean(all.iter().map(|measures| measures[index]))).collect()
    }
}

pub fn variant(variant: Variant) -> WangJiSettings {
    WangJiSettings { variant, ..Default::default() }
}

pub fn eye_model(calibration: &Calibration) -> anyhow::Result<&EyeModel> {
    match &calibration.parameters {
        Some(Parameters::Eye(model)) => Ok(model),
        _ => anyhow::bail!("{} failed: {:?}", calibration.method, calibration.message),
    }
}

impl SubjectRun {
    pub fn fit(&self, method: Method, wang_ji: WangJiSettings) -> Calibration {
        calibrate(method, &self.viewing, &Settings { wang_ji, ..Default::default() }).calibration
    }

    /// The mean error per sample on the 25 points. A fit without any gaze makes the mean NaN.
    pub fn error_deg(&self, calibration: &Calibration) -> f64 {
        let on =
            |target: &Target| self.recording.error_deg(calibration, target.start_ms..target.end_ms);
        mean(self.scored.iter().map(|target| on(target).unwrap_or(f64::NAN)))
    }

    pub fn explicit_deg(&self) -> f64 {
        self.error_deg(&self.fit(Method::Explicit, Default::default()))
    }

    pub fn wang_ji_deg(&self, settings: WangJiSettings) -> f64 {
        self.error_deg(&self.fit(Method::WangJi, settings))
    }

    pub fn variants_deg(&self) -> Vec<f64> {
        VARIANTS.iter().map(|&(which, _)| self.wang_ji_deg(variant(which))).collect()
    }
}

//! One recording, and what a live session of it would have sent.

use std::path::PathBuf;

use tacit_gaze::geometry::Screen;
use tacit_gaze::viewing::{Press, Target};
use tacit_gaze::{Method, Sample};
use tacit_pipeline::{Record, RecordBuilder};
use tacit_protocol::batch::Batch;
use tacit_protocol::event::{Event, EventKind, TargetPurpose};
use tacit_protocol::session::NewRun;

use crate::camera::Camera;
use crate::trial::Trial;

pub(crate) const CLIENT: &str = "tacit track";

/// The only step of a recording without stimuli.
pub(crate) const BLANK_STEP: &str = "recording";

/// A checked description, whose files all exist.
pub struct Recording {
    pub path: PathBuf,
    pub subject: String,
    pub condition: Option<String>,
    pub screen: Screen,
    pub(crate) camera: Camera,
    pub trials: Vec<Trial>,
    pub presses: Vec<Press>,
    pub unknown_keys: Vec<String>,
    pub(crate) validation: Vec<Target>,
    pub(crate) calibration: Vec<Target>,
}

impl Recording {
    /// The targets that fit a method, and those that score it. With none set aside for it, the
    /// explicit method fits on every other validation target.
    pub fn targets_for(&self, method: Method) -> (Vec<Target>, Vec<Target>) {
        let every_other = |first| self.validation.iter().skip(first).step_by(2).copied().collect();
        match method == Method::Explicit && self.calibration.is_empty() {
            true => (every_other(0), every_other(1)),
            false => (self.calibration.clone(), self.validation.clone()),
        }
    }

    /// All of it as one run and one batch, which may be past a server's limits.
    pub fn run(&self, method: Method, samples: Vec<Sample>) -> (NewRun, Batch) {
        let presented = self.trials.iter().map(|trial| {
            let (step, held_out) = (trial.id.clone(), trial.fit == Some(false));
            Event::new(
                trial.start_ms,
                EventKind::Presented { step, end_ms: trial.end_ms, rect: trial.rect, held_out },
            )
        });
        let mut events: Vec<_> = presented.collect();
        let (calibration, validation) = self.targets_for(method);
        for (purpose, targets) in
            [(TargetPurpose::Calibration, calibration), (TargetPurpose::Validation, validation)]
        {
            let fixated = |Target { start_ms, end_ms, point }| {
                Event::new(start_ms, EventKind::Fixated { purpose, point, end_ms })
            };
            events.extend(targets.into_iter().map(fixated));
        }
        events.extend(
            self.presses
                .iter()
                .map(|&Press { time_ms, point }| Event::new(time_ms, EventKind::Press { point })),
        );
        // Without a step, its whole time would be taken to have shown something, and be fitted.
        if let Some((first, last)) =
            samples.first().zip(samples.last()).filter(|_| self.trials.is_empty())
        {
            events.push(Event::new(
                first.time_ms,
                EventKind::StepStarted { step: BLANK_STEP.into() },
            ));
            events.push(Event::new(
                last.time_ms + 1.0,
                EventKind::StepEnded { step: BLANK_STEP.into() },
            ));
        }
        events.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        let batch = Batch::new(1, 0, samples, events);
        let clock_ms = batch.span_ms().map_or(0.0, |(start_ms, _)| start_ms);
        let client = Some(CLIENT.to_owned());
        (NewRun { clock_ms, screen: self.screen, camera: None, rig: None, client }, batch)
    }

    pub fn record(&self, method: Method, samples: Vec<Sample>) -> Record {
        let ((run, batch), mut record) = (self.run(method, samples), RecordBuilder::default());
        let end_ms = batch.span_ms().map(|(_, end_ms)| end_ms);
        record.add_run(run, 0.0);
        record.add_batch(batch, end_ms).expect("its run has just been added");
        record.finish()
    }
}

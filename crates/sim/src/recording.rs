//! What a simulated subject leaves behind.

use tacit_gaze::geometry::{Screen, ScreenMm, ScreenPx};
use tacit_gaze::infrared::InfraredRig;
use tacit_gaze::statistics::mean;
use tacit_gaze::viewing::{Stimulus, StimulusPresentation};
use tacit_gaze::{Calibration, Sample, Viewing};

use crate::scanpath::Span;

/// What was so at the moment that a frame shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Truth {
    pub gaze: ScreenPx,
    /// Between the eyes for a webcam; the cornea's centre for infrared.
    pub eye: ScreenMm,
}

#[derive(Clone, Debug)]
pub struct Recording {
    pub screen: Screen,
    pub rig: Option<InfraredRig>,
    pub samples: Vec<Sample>,
    /// One for each sample.
    pub truth: Vec<Truth>,
}

impl Recording {
    /// A finished viewing of these samples, in which nothing was shown yet: see [`show`].
    pub fn viewing(&self) -> Viewing {
        Viewing { rig: self.rig.clone(), ..Viewing::new(self.screen, self.samples.clone()) }
    }

    pub fn during(&self, span: Span) -> impl Iterator<Item = (&Sample, &Truth)> {
        let frames = self.samples.iter().zip(&self.truth);
        frames.filter(move |(sample, _)| span.contains(&sample.time_ms))
    }

    /// The mean error per sample over `span`, while the person looked at the screen; none if the
    /// calibration gives no gaze there.
    pub fn error_deg(&self, calibration: &Calibration, span: Span) -> Option<f64> {
        let errors = self
            .during(span)
            .filter(|(_, truth)| self.screen.rect().contains(truth.gaze))
            .filter_map(|(sample, truth)| {
                Some(self.screen.angle_deg(
                    truth.eye,
                    calibration.gaze(sample).point()?,
                    truth.gaze,
                ))
            });
        Some(mean(errors)).filter(|error| !error.is_nan())
    }
}

/// Adds a stimulus that filled the screen during `span`, which must follow those shown so far.
pub fn show(viewing: &mut Viewing, stimulus: Stimulus, span: Span) {
    viewing.presentations.push(StimulusPresentation {
        stimulus: viewing.stimuli.len(),
        start_ms: span.start,
        end_ms: span.end,
        stimulus_start_ms: 0.0,
        rect: viewing.screen.rect(),
    });
    viewing.stimuli.push(stimulus);
}

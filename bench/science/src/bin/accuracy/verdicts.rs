//! Whether `fused` knows when it is wrong.

use rand::prelude::*;
use rayon::prelude::*;
use tacit_gaze::attention::{ContentFrame, ContentMaps, Face};
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::statistics::{correlation, mean};
use tacit_gaze::{Calibration, Method};
use tacit_pipeline::SessionViewing;
use tacit_sim::{Scene, WebcamSubject};

use crate::people::Days;
use crate::splice::{Material, Outcome, Scenario};
use tacit_bench_science::session::{Session, error_deg, fit, video};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Viewer {
    Attentive,
    /// Never looks at the one face, which draws most people's fixations.
    AvoidsFaces,
    LeavesEarly,
    Stares,
    IgnoresTheScreen,
    Photograph,
    WrongVideo,
}

impl Viewer {
    pub const ALL: [(Self, &str); 7] = [
        (Self::Attentive, "attentive"),
        (Self::AvoidsFaces, "attentive, but avoids faces"),
        (Self::LeavesEarly, "watches for 10 s"),
        (Self::Stares, "stares at the centre"),
        (Self::IgnoresTheScreen, "ignores the screen"),
        (Self::Photograph, "a photograph, held by hand"),
        (Self::WrongVideo, "paired with the wrong video"),
    ];

    /// A simulated person of this kind in front of two minutes of video, with no warm-up.
    pub fn calibration(self, seed: u64) -> Calibration {
        let seconds = if self == Self::LeavesEarly { 10.0 } else { 120.0 };
        let (scene, mut session) = (Scene::new(seed, seconds * 1000.0), Session::new(seed));
        let (screen, mut random) = (session.path.screen, StdRng::seed_from_u64(seed));
        let mut fixations = scene.fixations(0);
        for fixation in &mut fixations {
            let things = scene.things(fixation.start_ms);
            fixation.point = match self {
                Self::AvoidsFaces if fixation.point.distance(things[0]) < 0.08 => {
                    things[random.random_range(1..4)]
                }
                Self::Stares | Self::Photograph => StimulusPoint::new(0.5, 0.5),
                Self::IgnoresTheScreen => StimulusPoint::new(
                    random.random_range(-0.6..1.6),
                    random.random_range(0.0..2.0),
                ),
                _ => fixation.point,
            };
        }
        let span = session.path.replay(&fixations, screen.rect(), scene.duration_ms);
        let shown =
            if self == Self::WrongVideo { Scene::new(!seed, scene.duration_ms) } else { scene };
        let with_face = |frame: &ContentFrame| {
            let face = Face { centre: shown.things(frame.time_ms)[0], width: 0.12 };
            ContentFrame::new(frame.time_ms, &frame.saliency(), vec![face])
        };
        session.shown.push((
            video(ContentMaps::new(shown.maps().frames().iter().map(with_face).collect())),
            span,
        ));
        let mut subject = WebcamSubject::new(seed);
        if self == Self::Photograph {
            (subject.noise, subject.camera.blinks_per_minute) = (0.3, 1e-6);
        }
        session.fused(&subject.record(&session.path))
    }
}

/// Spliced subjects whose stimuli are swapped for those of another seed.
pub fn wrongly_paired(material: &Material, scenario: Scenario, seed: u64) -> Vec<Calibration> {
    let [mut members, others] = [seed, !seed].map(|seed| scenario.members(material, seed));
    let calibration = |(member, other): (&mut SessionViewing, SessionViewing)| {
        (member.viewing.stimuli, member.viewing.presentations) =
            (other.viewing.stimuli, other.viewing.presentations);
        fit(Method::Fused, &member.viewing)
    };
    members.par_iter_mut().zip(others).map(calibration).collect()
}

/// A simulated session of any length, attention and noise.
pub fn mixed_simulated(seed: u64) -> Outcome {
    let (mut random, mut session) = (StdRng::seed_from_u64(seed), Session::new(seed));
    if random.random() {
        session = session.warmup(random.random_range(0.25..0.95));
    }
    let mut session = session.video(random.random_range(25.0..150.0), random.random());
    let test = session.test(20.0);
    let mut subject = WebcamSubject::new(seed);
    subject.noise = random.random_range(0.6..2.2);
    subject.camera.rate_hz = random.random_range(12.0..30.0);
    subject.camera.lag_ms = random.random_range(0.0..150.0);
    let recording = subject.record(&session.path);
    let calibration = session.fused(&recording);
    Outcome { error_deg: error_deg(&recording, &calibration, &test), calibration }
}

/// Spliced sessions of any kind and length.
pub fn mixed_spliced(material: &Material, seed: u64) -> Vec<Outcome> {
    let mut random = StdRng::seed_from_u64(seed);
    let scenario = Scenario {
        warmup: random.random_bool(0.3).then(|| random.random_range(0.25..0.95)),
        pages: random.random_bool(0.3),
        seconds: random.random_range(25.0..180.0),
        reference: random.random(),
        days: [Days::Many, Days::Sitting, Days::Moved][seed as usize % 3],
        ..Scenario::NOTHING
    };
    scenario.run(material, Method::Fused, seed)
}

/// Spearman's correlation between expected and true error, and the share of true errors inside
/// the 90% interval.
pub fn agreement<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> [f64; 2] {
    let pairs: Vec<_> = outcomes
        .filter_map(|outcome| Some((outcome.calibration.expected_error?, outcome.error_deg)))
        .collect();
    let ranks = pairs.iter().map(|(expected, error_deg)| {
        let by_expected = pairs.iter().filter(|other| other.0.mean_deg < expected.mean_deg).count();
        let by_truth = pairs.iter().filter(|other| other.1 < *error_deg).count();
        [by_expected as f64, by_truth as f64]
    });
    let covered = pairs.iter().map(|(expected, error_deg)| {
        f64::from((expected.low_deg..=expected.high_deg).contains(error_deg))
    });
    [correlation(ranks), mean(covered)]
}

//! A made-up video: things drift about, and take turns at drawing the eye.

use tacit_gaze::attention::{ContentFrame, ContentMaps, Grid};
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::viewing::StimulusFixation;

use crate::random::{Random, Wobble};

const THINGS: usize = 4;
const SHOT_MS: f64 = 3000.0;
const FRAME_MS: f64 = 200.0;

#[derive(Clone, Debug)]
pub struct Scene {
    pub duration_ms: f64,
    /// The share of fixations that go to no thing at all.
    pub stray_share: f64,
    /// Where each thing is in each shot. The first draws the most fixations.
    shots: Vec<[StimulusPoint; THINGS]>,
    drift: Wobble<{ 2 * THINGS }>,
    seed: u64,
}

impl Scene {
    const INTEREST: [f64; THINGS] = [0.55, 0.25, 0.15, 0.05];
    /// Saliency ranks the things otherwise than people do.
    const SALIENCY: [f64; THINGS] = [1.0, 0.6, 0.4, 0.7];

    pub fn new(seed: u64, duration_ms: f64) -> Self {
        let mut random = Random::new(seed, "scene");
        let drift = Wobble::new(&mut random, 8000.0);
        let mut place = || random.normal(0.5, 0.22).clamp(0.1, 0.9);
        let shots = (0..=(duration_ms / SHOT_MS) as usize)
            .map(|_| [(); THINGS].map(|()| StimulusPoint::new(place(), place())))
            .collect();
        Self { duration_ms, stray_share: 0.15, shots, drift, seed }
    }

    /// Where the things are, from the most to the least looked at.
    pub fn things(&self, time_ms: f64) -> [StimulusPoint; THINGS] {
        let shot = self.shots[((time_ms / SHOT_MS) as usize).min(self.shots.len() - 1)];
        let drift = self.drift.at(time_ms);
        std::array::from_fn(|i| {
            StimulusPoint::new(
                shot[i].x + 0.025 * drift[2 * i],
                shot[i].y + 0.025 * drift[2 * i + 1],
            )
        })
    }

    /// Saliency with a blob on each thing.
    pub fn maps(&self) -> ContentMaps {
        let frame = |index: u32| {
            let time_ms = f64::from(index) * FRAME_MS;
            let things = self.things(time_ms + FRAME_MS / 2.0);
            blob_frame(time_ms, &things.into_iter().zip(Self::SALIENCY).collect::<Vec<_>>())
        };
        ContentMaps::new((0..(self.duration_ms / FRAME_MS).ceil() as u32).map(frame).collect())
    }

    /// One viewer's fixations, which differ from every other's.
    pub fn fixations(&self, viewer: u32) -> Vec<StimulusFixation> {
        let mut random = Random::new(self.seed ^ (u64::from(viewer) << 32), "scene viewer");
        let (mut fixations, mut start_ms) = (Vec::new(), 0.0);
        while start_ms < self.duration_ms {
            let duration_ms = random.fixation_ms();
            let mut pick = random.between(0.0, 1.0);
            let chosen = Self::INTEREST.iter().position(|interest| {
                pick -= interest;
                pick < 0.0
            });
            let (aim, spread) = match chosen.filter(|_| !random.chance(self.stray_share)) {
                Some(thing) => (self.things(start_ms)[thing], 0.025),
                None => (StimulusPoint::new(0.5, 0.5), 0.22),
            };
            let [x, y] = [aim.x, aim.y].map(|aim| random.normal(aim, spread).clamp(0.0, 1.0));
            fixations.push(StimulusFixation {
                viewer,
                start_ms,
                duration_ms,
                point: StimulusPoint::new(x, y),
            });
            start_ms += duration_ms;
        }
        fixations
    }
}

/// Saliency with a blob of the given height at each point.
pub(crate) fn blob_frame(time_ms: f64, blobs: &[(StimulusPoint, f64)]) -> ContentFrame {
    let saliency = Grid::from_fn(32, 20, |x, y| {
        let blob = |(point, height): &(StimulusPoint, f64)| {
            let (across, down) = (x as f64 + 0.5 - point.x * 32.0, y as f64 + 0.5 - point.y * 20.0);
            height * (-(across * across + down * down) / 8.0).exp()
        };
        0.03 + blobs.iter().map(blob).sum::<f64>() as f32
    });
    ContentFrame::new(time_ms, &saliency, Vec::new())
}

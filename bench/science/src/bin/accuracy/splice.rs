//! Sessions in which real faces are spliced onto scanpaths: every 100 ms the "webcam" shows a
//! photo of someone looking near the scanpath's point.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rand::prelude::*;
use tacit_bench_science::data::Clip;
use tacit_gaze::attention::ContentMaps;
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::viewing::{Content, Stimulus, Target};
use tacit_gaze::warmup::progress::{GOOD_DEG, Progress};
use tacit_gaze::{Calibration, Method, Sample, Viewing, warmup};
use tacit_media::{Ffmpeg, attention_maps};
use tacit_pipeline::SessionViewing;
use tacit_pipeline::cohort::calibrate_together;
use tacit_sim::{Scanpath, show};
use tacit_vision::Networks;

use crate::filming::Camera;
use crate::people::{Days, Person};

const STEP_MS: f64 = 100.0;
/// With many days' photos, a frame is any of this many that look nearest to the point.
const NEAREST: usize = 8;

pub struct Material {
    pub folder: PathBuf,
    networks: Networks,
    /// Those that have been tracked so far.
    people: Mutex<HashMap<Camera, Vec<Person>>>,
    pub videos: Vec<(Clip, Arc<ContentMaps>)>,
    pub pages: Vec<(Clip, Arc<ContentMaps>)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    /// The share of the warm-up that is followed, if there is one.
    pub warmup: Option<f64>,
    pub pages: bool,
    pub seconds: f64,
    pub reference: bool,
    /// Whether eight people are calibrated together, instead of four apart.
    pub cohort: bool,
    pub days: Days,
    pub camera: Camera,
    /// The camera of the scored photos, if it is another.
    pub later: Option<Camera>,
}

impl Scenario {
    pub const NOTHING: Self = Self {
        warmup: None,
        pages: false,
        seconds: 0.0,
        reference: false,
        cohort: false,
        days: Days::Many,
        camera: Camera::Stills,
        later: None,
    };
    pub const REFERENCE: Self = Self { seconds: 120.0, reference: true, ..Self::NOTHING };
    pub const ALONE: Self = Self { seconds: 180.0, ..Self::NOTHING };
    pub const SITTING: Self = Self { days: Days::Sitting, ..Self::REFERENCE };
}

/// One subject of a scenario, after calibration.
pub struct Outcome {
    pub calibration: Calibration,
    pub error_deg: f64,
}

struct Splicer<'a> {
    person: &'a Person,
    nearest: usize,
    random: &'a mut StdRng,
    viewing: Viewing,
}

impl Material {
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let (ffmpeg, networks) = (Ffmpeg::find()?, tacit_models::networks(None)?);
        let with_maps = |clip: Clip| {
            let maps = attention_maps(&ffmpeg, &networks, &clip.file, |_| {})?;
            Ok((clip, Arc::new(maps)))
        };
        let clips = |name| {
            Clip::read_all(&folder.join(name))?
                .into_iter()
                .map(with_maps)
                .collect::<anyhow::Result<_>>()
        };
        let (videos, pages) = (clips("videos")?, clips("pages")?);
        Ok(Self { folder: folder.to_owned(), networks, people: Mutex::default(), videos, pages })
    }

    pub fn people(&self, camera: Camera) -> Vec<Person> {
        let track = || Person::read_all(&self.folder.join("faces"), &self.networks, camera);
        let mut all = self.people.lock().expect("no tracking has failed");
        all.entry(camera).or_insert_with(|| track().expect("the photos can be read")).clone()
    }
}

impl Splicer<'_> {
    /// Adds the warm-up, for as long as the participant's app would show it, and gives that time.
    fn warm_up(&mut self, path: &mut Scanpath, share: f64) -> f64 {
        let (screen, mut progress) = (path.screen, Progress::default());
        let place = |time_ms| screen.rect().screen_from_stimulus(warmup::position(time_ms));
        path.follow(warmup::LONGEST_MS, share, place);
        let mut end_ms = 0.0;
        while end_ms < warmup::LONGEST_MS {
            let known = self.viewing.samples.len();
            self.fixate(end_ms, end_ms + 1.0, path.at(end_ms));
            self.viewing.samples[known..].iter().for_each(|new| progress.add(end_ms, new.clone()));
            end_ms += STEP_MS;
            let is_good = || {
                progress.error_deg(&screen, screen.rect(), 0.0).is_some_and(|deg| deg <= GOOD_DEG)
            };
            if end_ms >= warmup::SHORTEST_MS && end_ms % warmup::LEG_MS == 0.0 && is_good() {
                break;
            }
        }
        show(&mut self.viewing, Stimulus::new(Content::Warmup), 0.0..end_ms);
        end_ms
    }

    /// Adds the frames of a fixation. Their true labels go where only `explicit` reads them.
    fn fixate(&mut self, start_ms: f64, end_ms: f64, point: ScreenPx) {
        if !self.viewing.screen.rect().contains(point) {
            return;
        }
        let mut near: Vec<_> =
            self.person.pool.iter().map(|each| (each.photo.target.distance(point), each)).collect();
        near.select_nth_unstable_by(self.nearest, |a, b| a.0.total_cmp(&b.0));
        for step in (start_ms / STEP_MS).ceil() as u32..(end_ms / STEP_MS).ceil() as u32 {
            let (time_ms, shown) =
                (f64::from(step) * STEP_MS, near[self.random.random_range(0..self.nearest)].1);
            if self.viewing.samples.last().is_none_or(|last| last.time_ms < time_ms) {
                self.viewing.samples.push(Sample { time_ms, reading: shown.reading.clone() });
                self.viewing.calibration_targets.push(Target {
                    start_ms: time_ms,
                    end_ms: time_ms + 1.0,
                    point: shown.photo.target,
                });
            }
        }
    }
}

impl Scenario {
    /// Each subject's photos. Subjects of one day take a person's fullest days in turn.
    pub fn people(&self, material: &Material, seed: u64) -> Vec<Person> {
        let count = if self.cohort || self.days != Days::Many { 8 } else { 4 };
        let by = |camera| {
            let (all, mut random) = (material.people(camera), StdRng::seed_from_u64(!seed));
            let on_days = |i: usize| all[i % all.len()].on(self.days, i / all.len(), &mut random);
            Vec::from_iter((0..count).map(on_days))
        };
        let both = by(self.camera).into_iter().zip(by(self.later.unwrap_or(self.camera)));
        both.map(|(fitted, later)| fitted.tested_on(later)).collect()
    }

    /// Subjects who all saw the same stimuli, which the seed picks.
    pub fn members(&self, material: &Material, seed: u64) -> Vec<SessionViewing> {
        let mut random = StdRng::seed_from_u64(seed);
        let mut clips: Vec<_> =
            if self.pages { &material.pages } else { &material.videos }.iter().collect();
        clips.shuffle(&mut random);
        let mut left_ms = self.seconds * 1000.0;
        clips.retain(|(clip, _)| {
            left_ms -= clip.duration_ms;
            left_ms + clip.duration_ms > 0.0
        });
        let first_viewer = u64::from(random.random::<u16>());
        let member = |(subject, person): (usize, &Person)| {
            let mut path = Scanpath::new(person.screen, random.random());
            let mut splicer = Splicer {
                person,
                nearest: if self.days == Days::Many { NEAREST } else { 1 },
                random: &mut random,
                viewing: Viewing::new(person.screen, Vec::new()),
            };
            let mut clock_ms = self.warmup.map_or(0.0, |share| splicer.warm_up(&mut path, share));
            for (clip, maps) in &clips {
                let own = clip.viewer(first_viewer + subject as u64);
                for fixation in &own {
                    let end_ms = (fixation.start_ms + fixation.duration_ms).min(clip.duration_ms);
                    let point = person.screen.rect().screen_from_stimulus(fixation.point);
                    splicer.fixate(clock_ms + fixation.start_ms, clock_ms + end_ms, point);
                }
                let others = clip
                    .fixations
                    .iter()
                    .filter(|fixation| self.reference && fixation.viewer != own[0].viewer);
                let stimulus = Stimulus {
                    reference: others.copied().collect(),
                    ..Stimulus::new(Content::Maps(maps.clone()))
                };
                show(&mut splicer.viewing, stimulus, clock_ms..clock_ms + clip.duration_ms);
                clock_ms += clip.duration_ms;
            }
            // They follow the viewing with nothing shown, as a validation's samples would.
            let times_ms = (1..).map(|step| clock_ms + f64::from(step) * STEP_MS);
            let later = person.tests().zip(times_ms);
            let later = later.map(|((_, sample), time_ms)| Sample { time_ms, ..sample });
            splicer.viewing.samples.extend(later);
            let shared = if self.cohort { 0 } else { 1000 * subject };
            // As in a study, people share their gaze on all but the warm-up.
            let content = |(key, stimulus): (usize, &Stimulus)| {
                (!matches!(stimulus.content, Content::Warmup)).then(|| key.to_string())
            };
            let contents = (shared..).zip(&splicer.viewing.stimuli).map(content).collect();
            SessionViewing { viewing: splicer.viewing, contents, setups: Vec::new() }
        };
        self.people(material, seed).iter().enumerate().map(member).collect()
    }

    pub fn run(&self, material: &Material, method: Method, seed: u64) -> Vec<Outcome> {
        let calibrations =
            calibrate_together(method, &Default::default(), &mut self.members(material, seed));
        let outcome = |(calibration, person): (Calibration, Person)| Outcome {
            error_deg: person.error_deg(&calibration),
            calibration,
        };
        calibrations
            .into_iter()
            .map(|each| each.last)
            .zip(self.people(material, seed))
            .map(outcome)
            .collect()
    }
}

//! Real people's photos, as the tracker reads them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rand::prelude::*;
use tacit_bench_science::faces::{Album, Photo};
use tacit_gaze::geometry::Screen;
use tacit_gaze::sample::Reading;
use tacit_gaze::statistics::{mean, median};
use tacit_gaze::{Calibration, Sample};
use tacit_media::{read_picture, side_by_side};
use tacit_vision::Networks;

use crate::filming::Camera;

/// How many of a sitting's photos are kept out of its fit.
const HELD_BACK: usize = 25;
/// How many of a person's days serve as sittings.
const SITTINGS: usize = 4;

pub struct Tracked {
    pub photo: Photo,
    pub reading: Reading,
}

/// Which of a person's photos are fitted on, and which are scored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Days {
    /// Some twenty days, and others.
    Many,
    /// One day, and that day's other photos.
    Sitting,
    /// One day, and others.
    Moved,
}

#[derive(Clone)]
pub struct Person {
    pub screen: Screen,
    /// To calibrate on.
    pub pool: Vec<Arc<Tracked>>,
    tests: Vec<Arc<Tracked>>,
}

impl Person {
    /// Tracks the photos in each of a folder's folders.
    pub fn read_all(folder: &Path, networks: &Networks, camera: Camera) -> Result<Vec<Self>> {
        let albums = Album::read_all(folder)?;
        albums.into_iter().map(|album| Self::track(album, networks, camera)).collect()
    }

    fn track(
        Album { screen, mut photos }: Album,
        networks: &Networks,
        camera: Camera,
    ) -> Result<Self> {
        if camera != Camera::Stills {
            let days = fullest_days(photos.iter().filter(|photo| !photo.is_test));
            photos.retain(|photo| days[..SITTINGS].contains(&photo.day));
        }
        let read = |photo: &Photo| Ok(camera.read(networks, read_picture(&photo.file)?));
        let readings = side_by_side(&photos, read).into_iter().collect::<Result<Vec<_>>>()?;
        let all = photos.into_iter().zip(readings);
        let all = all.map(|(photo, reading)| Arc::new(Tracked { photo, reading }));
        let (tests, pool) = all.partition(|tracked| tracked.photo.is_test);
        Ok(Self { screen, pool, tests })
    }

    /// The person on these `days`. One day is the fullest but for `turn` others.
    pub fn on(&self, days: Days, turn: usize, random: &mut StdRng) -> Self {
        if days == Days::Many {
            return self.clone();
        }
        let day = &fullest_days(self.pool.iter().map(|tracked| &tracked.photo))[turn % SITTINGS];
        let of_day = self.pool.iter().filter(|tracked| tracked.photo.day == *day);
        let mut held_back: Vec<_> = of_day.cloned().collect();
        held_back.shuffle(random);
        let pool = held_back.split_off(HELD_BACK);
        let tests = if days == Days::Sitting { held_back } else { self.tests.clone() };
        Self { screen: self.screen, pool, tests }
    }

    /// With the test photos of the same person by another camera.
    pub fn tested_on(self, later: Self) -> Self {
        Self { tests: later.tests, ..self }
    }

    /// The share of all photos in which the tracker found open eyes.
    pub fn share_with_eyes(&self) -> f64 {
        let photos = self.pool.iter().chain(&self.tests);
        mean(photos.map(|photo| f64::from(matches!(photo.reading, Reading::Webcam(_)))))
    }

    /// The test photos' samples, as if taken after all else.
    pub fn tests(&self) -> impl Iterator<Item = (&Photo, Sample)> {
        let sample = |reading: &Reading| Sample { time_ms: f64::MAX, reading: reading.clone() };
        self.tests.iter().map(move |tracked| (&tracked.photo, sample(&tracked.reading)))
    }

    pub fn error_deg(&self, calibration: &Calibration) -> f64 {
        mean(self.tests().map(|(photo, sample)| {
            photo.error_deg(&self.screen, calibration.gaze(&sample).point())
        }))
    }

    /// The median miss, as a share of the screen's diagonal.
    pub fn share_of_diagonal(&self, calibration: &Calibration) -> f64 {
        let misses = self
            .tests()
            .map(|(photo, sample)| photo.error_px(&self.screen, calibration.gaze(&sample).point()));
        median(misses).unwrap_or(f64::NAN) / self.screen.width_px.hypot(self.screen.height_px)
    }
}

/// The days of some photos, that with the most first.
fn fullest_days<'a>(photos: impl Iterator<Item = &'a Photo>) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    photos.for_each(|photo| *counts.entry(&photo.day).or_default() += 1);
    let mut days = Vec::from_iter(counts.keys().map(|&day| day.to_owned()));
    days.sort_by_key(|day| Reverse(counts[day.as_str()]));
    days
}

//! WebGazer's error on photos of people who look at known targets, after true clicks.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use serde_json::json;
use tacit_gaze::statistics::mean;
use tacit_tests::browser::{Browser, Options};
use tacit_tests::loopback::{Loopback, folder};

use crate::faces::{Album, Photo};

/// As many as on WebGazer's own calibration page.
const CLICKS: usize = 45;
/// Photos cost little to score once they are measured, so the clicks are drawn several times.
const DRAWS: usize = 10;

/// Mean errors on the test photos, over people. WebGazer's filter is off, since neighbouring
/// photos are unrelated.
#[derive(Clone, Copy, Debug)]
pub struct Accuracy {
    /// With clicks from the day of the photos that are scored, which is its best case.
    pub same_day_deg: f64,
    /// With clicks from the other days, which are all that Tacit's methods get.
    pub other_days_deg: f64,
}

/// `faces` holds the [`Album`]s. It blocks for a few minutes.
pub fn accuracy(faces: &Path) -> Result<Accuracy> {
    let albums = Album::read_all(faces)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        let server = Loopback::start(super::site()?.nest("/faces", folder(faces.into()))).await?;
        let options =
            Options { arguments: vec![super::SOFTWARE_WEBGL.into()], ..Options::default() };
        let peer = Peer { browser: Browser::start(&options).await?, faces };
        peer.browser.goto(server.url("/")).await?;
        peer.browser.execute(include_str!("photos.js"), vec![]).await?;
        let mut people = Vec::new();
        for album in &albums {
            people.push(peer.score(album).await?);
        }
        Ok(Accuracy {
            same_day_deg: mean(people.iter().map(|person| person.same_day_deg)),
            other_days_deg: mean(people.iter().map(|person| person.other_days_deg)),
        })
    })
}

struct Peer<'a> {
    browser: Browser,
    faces: &'a Path,
}

impl Peer<'_> {
    async fn score(&self, album: &Album) -> Result<Accuracy> {
        let (tests, mut pool): (Vec<_>, Vec<_>) =
            album.photos.iter().partition(|photo| photo.is_test);
        let mut rng = StdRng::seed_from_u64(0);
        pool.shuffle(&mut rng);
        pool.truncate(2 * CLICKS);
        for photo in tests.iter().chain(&pool) {
            let address = json!(self.address(photo));
            self.browser.execute("return photos.measure(arguments[0])", vec![address]).await?;
        }
        let mut days = BTreeMap::<_, Vec<_>>::new();
        tests.iter().for_each(|&photo| days.entry(&photo.day).or_default().push(photo));
        let (mut same_day, mut other_days) = (Vec::new(), Vec::new());
        for _ in 0..DRAWS {
            for day in days.values_mut().filter(|day| day.len() > CLICKS) {
                day.shuffle(&mut rng);
                same_day.extend(self.errors_deg(album, &day[..CLICKS], &day[CLICKS..]).await?);
            }
            pool.shuffle(&mut rng);
            other_days
                .extend(self.errors_deg(album, &pool[..CLICKS.min(pool.len())], &tests).await?);
        }
        Ok(Accuracy { same_day_deg: mean(same_day), other_days_deg: mean(other_days) })
    }

    async fn errors_deg(
        &self,
        album: &Album,
        clicks: &[&Photo],
        tests: &[&Photo],
    ) -> Result<Vec<f64>> {
        let click = |photo: &&Photo| json!([self.address(photo), photo.target.x, photo.target.y]);
        let arguments = vec![
            clicks.iter().map(click).collect(),
            tests.iter().map(|photo| self.address(photo)).collect(),
        ];
        let estimates =
            self.browser.execute("return photos.predict(...arguments)", arguments).await?;
        let estimates = estimates.convert::<Vec<_>>()?.into_iter().zip(tests);
        Ok(estimates.map(|(gaze, photo)| photo.error_deg(&album.screen, gaze)).collect())
    }

    fn address(&self, photo: &Photo) -> String {
        format!("/faces/{}", photo.file.strip_prefix(self.faces).unwrap_or(&photo.file).display())
    }
}

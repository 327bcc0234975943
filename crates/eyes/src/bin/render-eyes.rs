//! Writes rendered people to the standard output, as `train/` reads them.
//!
//! A line of JSON gives the layout. Then each frame has its view's cells as bytes, and its labels
//! as little-endian 32-bit floats.

use std::io::Write;

use clap::Parser;
use rayon::prelude::*;
use tacit_eyes::{Cover, Moment, Person, Random, Sitting};
use tacit_vision::EyeView;

/// Each person's frames are those of one sitting, then of others, then without an eye. Each of the
/// other sittings gives one moment twice, in two lights.
const SAME_SITTING: usize = 12;
const OTHER_SITTINGS: usize = 18;
const COVERED: usize = 2;
const PEOPLE_AT_ONCE: usize = 64;

const LABELS: [&str; 10] = [
    "gaze_x",
    "gaze_y",
    "head_x",
    "head_y",
    "eye_width_px",
    "skin_albedo",
    "glasses",
    "child",
    "make_up",
    "fold",
];

#[derive(Parser)]
struct Arguments {
    /// The first person's seed. Each next person has the next.
    first_seed: u64,
    people: u64,
}

fn main() -> anyhow::Result<()> {
    let Arguments { first_seed, people } = Arguments::parse();
    let layout = serde_json::json!({
        "rows": EyeView::ROWS,
        "columns": EyeView::COLUMNS,
        "same_sitting": SAME_SITTING,
        "other_sittings": OTHER_SITTINGS,
        "covered": COVERED,
        "labels": LABELS,
    });
    let mut out = std::io::stdout().lock();
    writeln!(out, "{layout}")?;
    let seeds: Vec<_> = (0..people).map(|person| first_seed.wrapping_add(person)).collect();
    for seeds in seeds.chunks(PEOPLE_AT_ONCE) {
        let people: Option<Vec<_>> = seeds.par_iter().map(|&seed| frames(seed)).collect();
        out.write_all(&people.ok_or_else(|| anyhow::anyhow!("a photo is unreadable"))?.concat())?;
    }
    Ok(out.flush()?)
}

fn moments(person: &Person, seed: u64, random: &mut Random) -> Vec<(Sitting, Moment)> {
    let first = Sitting::new(person, random);
    let mut moments: Vec<_> = (0..SAME_SITTING).map(|_| (first, first.moment(random))).collect();
    for _ in 0..OTHER_SITTINGS / 2 {
        let sitting = Sitting::new(person, random);
        let moment = sitting.moment(random);
        moments.extend([(sitting, moment), (sitting.relit(random), moment)]);
    }
    let covers = Cover::ALL.into_iter().cycle().skip((seed % Cover::ALL.len() as u64) as usize);
    for cover in covers.take(COVERED) {
        let sitting = Sitting::new(person, random);
        moments.push((sitting, Moment { cover: Some(cover), ..sitting.moment(random) }));
    }
    moments
}

fn frames(seed: u64) -> Option<Vec<u8>> {
    let random = &mut Random::new(seed);
    let person = Person::new(random);
    let mut bytes = Vec::new();
    for (sitting, moment) in moments(&person, seed, random) {
        let photo = sitting.photograph(moment, random);
        let view = EyeView::new(photo.corners, moment.side);
        let [gaze, head] = [moment.gaze_rad, photo.head_rad].map(|rad| view.view_from_image(rad));
        let labels: [f32; LABELS.len()] = [
            gaze.x,
            gaze.y,
            head.x,
            head.y,
            sitting.camera.eye_width_px,
            person.skin_albedo(),
            person.has_glasses().into(),
            person.is_child.into(),
            person.has_make_up.into(),
            person.has_fold.into(),
        ];
        bytes.extend(view.picture(&photo.frame())?);
        bytes.extend(labels.iter().flat_map(|label| label.to_le_bytes()));
    }
    Some(bytes)
}

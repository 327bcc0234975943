//! The tables that need real faces, scanpaths and stimuli.

use rayon::prelude::*;
use tacit_bench_science::page::Table;
use tacit_gaze::Method;
use tacit_gaze::attention::Grid;
use tacit_gaze::attention::gbvs::Pyramid;
use tacit_gaze::statistics::{correlation, mean};
use tacit_media::read_picture;

use crate::filming::Camera;
use crate::people::Days;
use crate::splice::{Material, Outcome, Scenario};
use crate::verdicts;

type Maker = fn(&Material) -> anyhow::Result<Table>;
pub const ALL: [(&str, Maker); 6] = [
    ("sittings", sittings),
    ("faults", faults),
    ("methods", methods),
    ("warmup", warmup),
    ("expected", expected),
    ("parts", parts),
];

const SEEDS: std::ops::Range<u64> = 0..3;

fn outcomes(material: &Material, scenario: Scenario, method: Method) -> Vec<Outcome> {
    SEEDS.flat_map(|seed| scenario.run(material, method, seed)).collect()
}

fn error(outcomes: &[Outcome]) -> String {
    format!("{:.2}", mean(outcomes.iter().map(|outcome| outcome.error_deg)))
}

fn ready<'a>(calibrations: impl ExactSizeIterator<Item = &'a tacit_gaze::Calibration>) -> String {
    let all = calibrations.len();
    format!("{} of {all}", calibrations.filter(|calibration| calibration.reason.is_none()).count())
}

fn sittings(material: &Material) -> anyhow::Result<Table> {
    let sitting = Scenario::SITTING;
    let warmup = Scenario { warmup: Some(0.7), reference: false, ..sitting };
    let mut table =
        Table::new(["scenario", "error", "expected", "median, of the diagonal", "`ready`"]);
    for (name, scenario) in [
        ("sitting", sitting),
        ("moved", Scenario { days: Days::Moved, ..sitting }),
        ("sitting, with the warm-up and no reference gaze", warmup),
        ("moved, with the warm-up and no reference gaze", Scenario { days: Days::Moved, ..warmup }),
        ("sitting, small eyes", Scenario { camera: Camera::Small, ..sitting }),
        ("sitting, gliding photos", Scenario { camera: Camera::Gliding, ..sitting }),
    ] {
        let all = outcomes(material, scenario, Method::Fused);
        let people = SEEDS.flat_map(|seed| scenario.people(material, seed));
        let calibrations = || all.iter().map(|one| &one.calibration);
        let shares = people.zip(calibrations()).map(|(person, fit)| person.share_of_diagonal(fit));
        let expected = calibrations().filter_map(|fit| Some(fit.expected_error?.mean_deg));
        let (expected, share) = (mean(expected), 100.0 * mean(shares));
        table.row(
            name,
            [error(&all), format!("{expected:.2}"), format!("{share:.1}%"), ready(calibrations())],
        );
    }
    Ok(table)
}

fn faults(material: &Material) -> anyhow::Result<Table> {
    let throughout = |camera| Scenario { camera, ..Scenario::SITTING };
    let later = |camera| Scenario { later: Some(camera), ..Scenario::SITTING };
    let mut table =
        Table::new(["one sitting, with", "photos with gaze", "their error", "expected", "`ready`"]);
    for (name, scenario) in [
        ("nothing wrong", Scenario::SITTING),
        ("a mirrored camera", throughout(Camera::Mirrored)),
        ("a camera that is upside down", throughout(Camera::UpsideDown)),
        ("one eye patched", throughout(Camera::Patched)),
        ("a mask", throughout(Camera::Masked)),
        ("a mask put on later", later(Camera::Masked)),
        ("a hand over one eye later", later(Camera::Hand)),
        ("a zoom by a third later", later(Camera::Zoomed)),
    ] {
        let all = outcomes(material, scenario, Method::Fused);
        let calibrations = || all.iter().map(|one| &one.calibration);
        let people = SEEDS.flat_map(|seed| scenario.people(material, seed));
        let mut errors_deg = Vec::new();
        for (person, fit) in people.zip(calibrations()).filter(|(_, fit)| fit.reason.is_none()) {
            errors_deg.extend(person.tests().map(|(photo, sample)| {
                Some(photo.error_deg(&person.screen, Some(fit.gaze(&sample).point()?)))
            }));
        }
        let with_gaze = 100.0 * mean(errors_deg.iter().map(|error| f64::from(error.is_some())));
        let expected = mean(calibrations().filter_map(|fit| Some(fit.expected_error?.mean_deg)));
        let error = mean(errors_deg.into_iter().flatten());
        let error = if error.is_nan() { "none".to_owned() } else { format!("{error:.2}") };
        table.row(
            name,
            [format!("{with_gaze:.1}%"), error, format!("{expected:.2}"), ready(calibrations())],
        );
    }
    Ok(table)
}

fn methods(material: &Material) -> anyhow::Result<Table> {
    let pages = Scenario { pages: true, reference: false, ..Scenario::REFERENCE };
    let scenarios = [
        ("warm-up and video", Scenario { warmup: Some(0.7), seconds: 120.0, ..Scenario::NOTHING }),
        ("alone", Scenario::ALONE),
        ("cohort", Scenario { cohort: true, ..Scenario::ALONE }),
        ("reference", Scenario::REFERENCE),
        ("pages, reference", Scenario { pages: true, ..Scenario::REFERENCE }),
        ("pages, cohort", Scenario { cohort: true, ..pages }),
        ("pages, alone", pages),
    ];
    let mut table = Table::new(["method"].into_iter().chain(scenarios.map(|(name, _)| name)));
    for &method in Method::ALL {
        let results = scenarios.map(|(_, scenario)| outcomes(material, scenario, method));
        let name = if method == Method::Explicit {
            "true labels".to_owned()
        } else {
            format!("`{method}`")
        };
        table.row(name, results.iter().map(|outcomes| error(outcomes)));
        if method == Method::Fused {
            table.row(
                "of which `ready`",
                results.iter().map(|all| ready(all.iter().map(|one| &one.calibration))),
            );
        }
    }
    let frames = scenarios.map(|(_, scenario)| {
        let members = SEEDS.flat_map(|seed| scenario.members(material, seed));
        format!("{:.0}", mean(members.map(|member| member.viewing.watched().count() as f64)))
    });
    table.row("frames that each had to fit on", frames);
    Ok(table)
}

fn warmup(material: &Material) -> anyhow::Result<Table> {
    let mut table = Table::new(["followed", "it lasted", "error", "`ready`"]);
    for share in [1.0, 0.7, 0.5, 0.3] {
        let scenario = Scenario { warmup: Some(share), days: Days::Sitting, ..Scenario::NOTHING };
        let all = outcomes(material, scenario, Method::Fused);
        let members = SEEDS.flat_map(|seed| scenario.members(material, seed));
        let seconds = mean(members.map(|member| member.viewing.presentations[0].end_ms / 1000.0));
        table.row(
            format!("{:.0}%", 100.0 * share),
            [format!("{seconds:.0} s"), error(&all), ready(all.iter().map(|one| &one.calibration))],
        );
    }
    Ok(table)
}

/// The constants of the expected error were fitted on other seeds than these.
fn expected(material: &Material) -> anyhow::Result<Table> {
    let spliced: Vec<_> =
        (0..30).flat_map(|seed| verdicts::mixed_spliced(material, seed)).collect();
    let simulated: Vec<_> = (0..120).into_par_iter().map(verdicts::mixed_simulated).collect();
    let mut table = Table::new(["sessions", "count", "Spearman", "inside the 90% interval"]);
    for (name, sets) in [
        ("spliced", vec![&spliced]),
        ("simulated", vec![&simulated]),
        ("both", vec![&spliced, &simulated]),
    ] {
        let all = sets.into_iter().flatten();
        let [spearman, covered] = verdicts::agreement(all.clone());
        table.row(
            name,
            [all.count().to_string(), format!("{spearman:.2}"), format!("{:.0}%", 100.0 * covered)],
        );
    }
    Ok(table)
}

fn parts(material: &Material) -> anyhow::Result<Table> {
    let mut table = Table::new(["check", "result"]);
    let found = material
        .people(Camera::Stills)
        .into_iter()
        .map(|person| format!("{:.1}%", 100.0 * person.share_with_eyes()));
    table.row(
        "photos in which open eyes are found, by person",
        [found.collect::<Vec<_>>().join(", ")],
    );
    let wrong = (0..10).flat_map(|seed| {
        [Scenario::REFERENCE, Scenario::ALONE]
            .map(|scenario| verdicts::wrongly_paired(material, scenario, seed))
    });
    table.row(
        "`ready` when spliced sessions are paired with the wrong videos",
        [ready(wrong.flatten().collect::<Vec<_>>().iter())],
    );

    let mut files: Vec<_> = material
        .folder
        .join("gbvs")
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<anyhow::Result<_>>()?;
    files.sort();
    let mut correlations = Vec::new();
    // Each picture, NAME_input, sorts just before its map, NAME_map.
    for [picture, map] in files.as_chunks().0 {
        let (picture, map) = (read_picture(picture)?, read_picture(map)?);
        let ours = Pyramid::new(picture.width() as usize, picture.height() as usize, &picture)
            .still_saliency();
        let theirs = Grid::from_fn(map.width() as usize, map.height() as usize, |x, y| {
            map.get_pixel(x as u32, y as u32)[0].into()
        });
        let cells = theirs.values().iter().enumerate();
        let pairs = cells.map(|(cell, &value)| [ours.sample(theirs.cell_centre(cell)), value]);
        correlations.push(format!("{:.3}", correlation(pairs.map(|pair| pair.map(f64::from)))));
    }
    table.row("correlation of GBVS with its authors' maps", [correlations.join(", ")]);
    Ok(table)
}

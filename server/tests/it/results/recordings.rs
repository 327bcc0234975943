//! `tacit track` and a study give the same results for the same recordings.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::warmup;
use tacit_protocol::analysis::Overview;
use tacit_protocol::study::{Study, StudySummary};
use tacit_sim::LAPTOP;
use tacit_sim::face::DrawnFace;
use tacit_tests::Server;
use tacit_tests::process::{output, tacit};

use super::rows;
use crate::fixtures::{Row, export, picture};

/// Two people with a drawn face follow the warm-up. Then they see two pictures side by side, of
/// which the right one differs by condition, and each looks at one of them for longer.
fn record(folder: &Path) -> Result<Vec<PathBuf>> {
    let face = DrawnFace::new(LAPTOP);
    let draw = |name: &str, point| {
        let pixels = face.render(LAPTOP.rect().screen_from_stimulus(point));
        image::save_buffer(
            folder.join(name),
            &pixels,
            face.width as u32,
            face.height as u32,
            image::ColorType::Rgb8,
        )
    };
    let mut following = "time_ms,file\n".to_owned();
    for stop in 0..24 {
        draw(&format!("{stop}.png"), warmup::position(f64::from(stop) * 1600.0))?;
        following.extend(
            (0..10).map(|frame| format!("{},{stop}.png\n", stop * 1600 + 100 + 70 * frame)),
        );
    }
    for (name, x) in [("left.png", 0.25), ("right.png", 0.75)] {
        draw(name, StimulusPoint::new(x, 0.5))?;
    }
    let mut descriptions = Vec::new();
    for (subject, colour, left_frames) in [("s01", "red", 60), ("s02", "blue", 20)] {
        let side = |frame| if frame < left_frames { "left" } else { "right" };
        let looking =
            (0..100).map(|frame| format!("{},{}.png\n", 40_050 + 50 * frame, side(frame)));
        fs::write(
            folder.join(format!("{subject}.csv")),
            [following.clone(), looking.collect()].concat(),
        )?;
        for colour in ["gray", colour] {
            fs::write(folder.join(format!("{colour}.png")), picture(colour)?)?;
        }
        let half = |file: &str, trial, left| {
            json!({ "file": format!("{file}.png"), "trial": trial, "start_ms": 40_000, "duration_ms": 4000,
                "rect_px": [left, 0, 720, 900], "areas": [{ "name": "Whole", "rect": [0, 0, 1, 1] }] })
        };
        let description = json!({
            "subject": subject,
            "condition": colour,
            "screen": { "width_px": 1440, "height_px": 900, "width_mm": 302.0 },
            "camera": { "frames": format!("{subject}.csv"), "stills": true },
            "stimuli": [{ "warmup": true, "start_ms": 0 }, half("gray", "On the left", 0), half(colour, "On the right", 720)],
            "validation": [{ "start_ms": 44_100, "end_ms": 45_000, "x_px": 1080, "y_px": 450 }],
        });
        descriptions.push(folder.join(format!("{subject}.json")));
        fs::write(folder.join(format!("{subject}.json")), description.to_string())?;
    }
    Ok(descriptions)
}

#[tokio::test]
async fn recordings_give_the_same_tables_offline_and_through_a_study() -> Result<()> {
    let (server, folder) = (Server::start(&["--no-sample", "--jobs", "0"])?, tempfile::tempdir()?);
    let (descriptions, out) = (record(folder.path())?, folder.path().join("out"));
    output(tacit()?.arg("track").args(&descriptions).arg("--out").arg(&out))?;
    let areas = rows(&fs::read(out.join("areas.csv"))?)?;
    let dwell_s = |row: &Row| row["dwell"].parse().map(|ms: f64| (ms / 500.0).round() / 2.0).ok();
    let seen = areas
        .iter()
        .filter_map(|row| Some((&*row["subject"], &*row["stimulus_name"], dwell_s(row)?)));
    assert_eq!(
        Vec::from_iter(seen),
        [
            ("s01", "gray.png", 3.0),
            ("s01", "red.png", 1.0),
            ("s02", "gray.png", 1.0),
            ("s02", "blue.png", 3.0)
        ]
    );
    assert!(out.join("s01/gaze.csv").exists() && areas[0]["trial_name"] == "On the left");

    let add = || output(server.command(&["track", "--study", "Imported"])?.args(&descriptions));
    assert!(add()?.contains("Added 2 sessions to the new study"));
    let api = server.api();
    let path = format!("/studies/{}", api.list::<StudySummary>("/studies").await?[0].id);
    let overview: Overview = api.get(&format!("{path}/overview")).await?;
    assert_eq!((overview.total.included, overview.conditions.len()), (2, 2));
    let exported = export(&api, &api.get::<Study>(&path).await?, "").await?;
    for table in ["gaze.csv", "fixations.csv", "areas.csv", "stimuli.csv", "quality.csv"] {
        // A study gives ids of its own, and numbers its versions.
        let comparable = |file: &[u8]| -> Result<Vec<_>> {
            let own = ["session", "stimulus", "calibration", "calibration_version", "revision"];
            let cells = |row: Row| {
                std::collections::BTreeMap::from_iter(
                    row.into_iter().filter(|(name, _)| !own.contains(&&**name)),
                )
            };
            let mut rows: Vec<_> = rows(file)?.into_iter().map(cells).collect();
            rows.sort();
            Ok(rows)
        };
        let (offline, through_study) =
            (comparable(&fs::read(out.join(table))?)?, comparable(&exported[table])?);
        assert!(offline.len() >= 2 && offline.len() == through_study.len(), "{table}");
        offline.iter().zip(&through_study).for_each(|(a, b)| assert_eq!(a, b, "{table}"));
    }
    assert!(add().err().context("added twice")?.to_string().contains("already has s01, s02"));
    Ok(())
}

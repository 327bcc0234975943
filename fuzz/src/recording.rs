//! A recording's description, then a form feed, then its table of frames.

use std::fs;
use std::path::{Component, Path};

use serde_json::json;
use tacit_gaze::Method;
use tacit_media::{Ffmpeg, table};

const BETWEEN: u8 = 0x0c;

pub fn seed() -> Vec<u8> {
    let target = |start_ms: u32| json!([{ "start_ms": start_ms, "end_ms": start_ms + 900, "x_px": 10, "y_px": 20.5 }]);
    let description = json!({
        "subject": "s01",
        "screen": { "width_px": 1440, "height_px": 900, "width_mm": 302.0, "height_mm": null },
        "camera": { "frames": "f.csv", "stills": true },
        "stimuli": [
            { "file": "a.png", "start_ms": 0, "duration_ms": 8000, "reference_gaze": "g.csv" },
            { "file": "a.png", "start_ms": 9e3, "duration_ms": 2e3, "rect_px": [0, 0, 64, 48], "fit": true },
        ],
        "validation": target(2000),
        "calibration": target(4000),
        "presses": [{ "time_ms": 100, "x_px": 5, "y_px": 6 }],
    });
    format!("{description}{}time_ms,file\n0,a.png\n33.3,a.png\n", char::from(BETWEEN)).into_bytes()
}

/// Whatever is accepted names one folder, and has finite showings that no validation target is in.
pub fn check(bytes: &[u8]) -> bool {
    let mut parts = bytes.splitn(2, |&byte| byte == BETWEEN);
    let [description, frames] = [(); 2].map(|()| parts.next().unwrap_or_default());
    // The search must not name files outside its own folder.
    if bytes.contains(&b'/') || table::text(description).contains("\\u") {
        return false;
    }
    let folder = tempfile::tempdir().expect("a folder");
    let path = |name| folder.path().join(name);
    image::GrayImage::new(16, 10).save(path("a.png")).expect("a picture");
    let gaze = crate::gaze_file::seed();
    for (name, bytes) in [("r.json", description), ("f.csv", frames), ("g.csv", &gaze)] {
        fs::write(path(name), bytes).expect("a file");
    }
    let ffmpeg = Ffmpeg::find().expect("ffmpeg");
    let Ok(recordings) = tacit_recording::read_all(&[path("r.json")], &ffmpeg) else {
        return false;
    };
    let recording = &recordings[0];
    let subject: Vec<_> = Path::new(&recording.subject).components().collect();
    assert!(matches!(subject[..], [Component::Normal(_)]) && recording.screen.is_plausible());
    let (_, validation) = recording.targets_for(Method::Fused);
    assert!(recording.showings.is_sorted_by(|a, b| a.start_ms <= b.start_ms));
    for showing in &recording.showings {
        let (length_ms, rect) = (showing.end_ms - showing.start_ms, showing.rect);
        assert!(length_ms > 0.0 && showing.stimulus < recording.stimuli.len(), "{showing:?}");
        let ends =
            [length_ms + showing.stimulus_start_ms, rect.left + rect.width, rect.top + rect.height];
        assert!(ends.iter().all(|end| end.is_finite()), "{showing:?}");
        for target in &validation {
            assert!(target.end_ms <= showing.start_ms || showing.end_ms <= target.start_ms);
        }
    }
    true
}

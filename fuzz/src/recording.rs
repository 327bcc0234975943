//! A recording's description, then a form feed, then its table of frames.

use std::fs;
use std::path::{Component, Path};

use serde_json::json;
use tacit_gaze::Method;
use tacit_media::table;
use tacit_pipeline::SessionViewing;
use tacit_protocol::study::StepKind;
use tacit_recording::Collection;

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
            { "warmup": true, "trial": "w", "start_ms": 2e4, "areas": [{ "name": "a", "rect": [0, 0, 0.5, 1] }] },
        ],
        "validation": target(2000),
        "calibration": target(4000),
        "presses": [{ "time_ms": 100, "x_px": 5, "y_px": 6 }],
    });
    format!("{description}{}time_ms,file\n0,a.png\n33.3,a.png\n", char::from(BETWEEN)).into_bytes()
}

/// Whatever is accepted names one folder, and has finite presentations that no validation target is in.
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
    let Ok(collection) = Collection::read(&[path("r.json")]) else { return false };
    let recording = &collection.recordings[0];
    let subject: Vec<_> = Path::new(&recording.subject).components().collect();
    assert!(matches!(subject[..], [Component::Normal(_)]) && recording.screen.is_plausible());
    let (_, validation) = recording.targets_for(Method::Fused);
    // As warm-ups, its steps need no attention maps to enter a fit.
    let mut design = collection.design(recording);
    design.steps.iter_mut().for_each(|step| step.kind = StepKind::Warmup);
    let record = recording.record(Method::Fused, Vec::new());
    let viewing =
        SessionViewing::assemble(record, &design, &Default::default(), &Default::default())
            .0
            .viewing;
    assert!(viewing.presentations.is_sorted_by(|a, b| a.start_ms <= b.start_ms));
    for presentation in &viewing.presentations {
        let (length_ms, rect) = (presentation.end_ms - presentation.start_ms, presentation.rect);
        assert!(
            length_ms > 0.0 && presentation.stimulus < viewing.stimuli.len(),
            "{presentation:?}"
        );
        let ends = [
            length_ms + presentation.stimulus_start_ms,
            rect.left + rect.width,
            rect.top + rect.height,
        ];
        assert!(ends.iter().all(|end| end.is_finite()), "{presentation:?}");
        for target in &validation {
            assert!(
                target.end_ms <= presentation.start_ms || presentation.end_ms <= target.start_ms
            );
        }
    }
    true
}

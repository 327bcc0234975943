//! Recordings of a drawn face, from their files to gaze.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tacit_gaze::calibration::State;
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::warmup;
use tacit_media::Ffmpeg;
use tacit_recording::{Collection, Outcome, TrackError};
use tacit_sim::LAPTOP;
use tacit_sim::face::DrawnFace;
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    /// Holds a grey picture, `page.png`.
    fn new() -> Self {
        let folder = Self(TempDir::new().expect("a folder"));
        image::RgbImage::from_pixel(160, 100, [128; 3].into())
            .save(folder.path("page.png"))
            .expect("a picture");
        folder
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), text).expect("a file");
        self.path(name)
    }

    fn draw(&self, name: &str, gaze: ScreenPx) {
        let face = DrawnFace::new(LAPTOP);
        let (width, height) = (face.width as u32, face.height as u32);
        image::save_buffer(
            self.path(name),
            &face.render(gaze),
            width,
            height,
            image::ColorType::Rgb8,
        )
        .expect("a picture");
    }

    fn track(&self, changes: Value) -> Result<Outcome, TrackError> {
        let mut description = json!({
            "subject": "s01",
            "screen": { "width_px": 1440, "height_px": 900, "width_mm": 302.0 },
            "camera": { "frames": "frames.csv", "stills": true },
            "stimuli": [{ "file": "page.png", "start_ms": 0, "duration_ms": warmup::DURATION_MS }],
        });
        for (key, value) in changes.as_object().expect("an object") {
            description[key] = value.clone();
        }
        let path = self.write("recording.json", format!("\u{feff}{description}"));
        let networks = tacit_models::networks(None).expect("the models");
        let mut collection = Collection::read(&[path])?;
        collection.add_maps(&networks, &|_| {})?;
        let samples = collection.track(&networks, &|_| {})?;
        Ok(collection.write(samples, &self.path("out"), &Default::default())?.remove(0))
    }

    fn gaze_rows(&self) -> Vec<String> {
        fs::read_to_string(self.path("out/s01/gaze.csv"))
            .expect("gaze")
            .lines()
            .map(str::to_owned)
            .collect()
    }
}

#[test]
fn a_face_that_looks_where_others_did_is_calibrated() {
    let folder = Folder::new();
    let (mut frames, mut reference) =
        ("time_ms,file\n".to_owned(), "viewer,start_ms,duration_ms,x,y\n".to_owned());
    for stop in 0..24 {
        let (start_ms, name) = (stop * 1600, format!("{stop}.png"));
        let point = warmup::position(start_ms.into());
        folder.draw(&name, LAPTOP.rect().screen_from_stimulus(point));
        reference += &format!("a,{start_ms},1600,{},{}\n", point.x, point.y);
        frames.extend((0..16).map(|frame| format!("{},{name}\n", start_ms + 100 * frame)));
    }
    let target = ScreenPx::new(1000.0, 400.0);
    folder.draw("target.png", target);
    folder.write("broken.png", "no picture");
    frames += "40000,target.png\n40100,target.png\n40200,target.png\n40300,target.png\n41000,page.png\n41100,broken.png\n";
    folder.write("frames.csv", frames);
    folder.write("others.csv", reference);
    let stimulus = json!({ "file": "page.png", "start_ms": 0, "duration_ms": 38_400, "reference_gaze": "others.csv", "rect": 1 });
    let validation =
        json!([{ "start_ms": 39_900, "end_ms": 40_900, "x_px": target.x, "y_px": target.y }]);
    let outcome = folder.track(json!({ "stimuli": [stimulus], "validation": validation })).unwrap();

    assert_eq!(outcome.calibration.state, State::Ready, "{outcome}");
    assert_eq!(outcome.unknown_keys, ["rect"]);
    assert!(outcome.validation.flatten().unwrap().mean_error.deg < 3.0);
    let rows = folder.gaze_rows();
    assert_eq!((rows.len(), rows[0].as_str()), (1 + 24 * 16 + 6, "time_ms,x_px,y_px,status"));
    assert!(rows[385].starts_with("40000,") && rows[385].ends_with(",ok"));
    assert_eq!(rows[389..], ["41000,,,no_face", "41100,,,unreadable"]);
    let stored = fs::read(folder.path("out/s01/calibration.json")).unwrap();
    assert_eq!(
        serde_json::from_slice::<tacit_gaze::Calibration>(&stored).unwrap(),
        outcome.calibration
    );
}

#[test]
fn a_video_keeps_its_own_times_and_a_short_one_fails_by_name() {
    let folder = Folder::new();
    folder.draw("face.png", LAPTOP.centre());
    let words = "-loop 1 -i face.png -frames:v 4 -vf setpts=N*N -fps_mode passthrough -c:v mjpeg -q:v 2 camera.mkv";
    let made = Command::new(Ffmpeg::find().unwrap().path())
        .current_dir(&folder.0)
        .args(words.split(' '))
        .output();
    assert!(made.unwrap().status.success());
    let outcome = folder.track(json!({ "camera": { "video": "camera.mkv" } })).unwrap();
    assert_eq!(
        folder.gaze_rows()[1..],
        ["0", "40", "160", "360"].map(|time| format!("{time},,,uncalibrated"))
    );
    assert!(
        outcome.to_string().contains("failed, eyes in 4 of 4 frames. There are too few samples")
    );
}

#[test]
fn a_bad_description_is_refused_by_its_cause() {
    let folder = Folder::new();
    folder.write("frames.csv", "time_ms,file\n0,page.png\n");
    folder.write("twice.csv", "time_ms,file\n0,page.png\n0,page.png\n");
    folder.write("lost.csv", "time_ms,file\n0,gone.png\n");
    for (change, cause) in [
        (json!({ "subject": "../s01" }), "no slash"),
        (json!({ "screen": { "width_px": 0, "height_px": 900 } }), "`screen` needs sizes"),
        (json!({ "screen": null }), "not a recording's description"),
        (json!({ "subject": "areas.CSV" }), "cannot end in .csv"),
        (json!({ "stimuli": [{ "start_ms": 0 }] }), "either `file` or"),
        (
            json!({ "stimuli": [{ "warmup": true, "start_ms": 0, "areas": [{ "name": "a", "rect": [0, 0, 700, 400] }] }] }),
            "in fractions of the stimulus",
        ),
        (json!({ "camera": {} }), "either `video` or `frames`"),
        (json!({ "camera": { "video": "frames.csv" } }), "not a video"),
        (json!({ "camera": { "frames": "twice.csv" } }), "two frames have the time 0"),
        (json!({ "camera": { "frames": "lost.csv" } }), "Line 2: `gone.png`"),
        (
            json!({ "stimuli": [{ "file": "page.png", "start_ms": 0 }] }),
            "stimulus 1: a picture needs",
        ),
        (json!({ "stimuli": [{ "file": "gone.mp4", "start_ms": 0 }] }), "gone.mp4: No such file"),
    ] {
        let error = folder.track(change).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(!folder.path("out").exists());
}

//! The samples as the tracker gave them.

use std::io::Result;
use tacit_gaze::sample::{EMBEDDING, GRID_COLUMNS, GRID_ROWS, Reading, WebcamFeatures};

use super::table::{Column, Emit, Input, Kind, Rows, Table, Value, columns, row};

const EXACT: Kind = Kind::Number(7);
const EYES: [&str; 2] = ["image_left", "image_right"];
const PER_EYE: usize = 15 + GRID_ROWS * GRID_COLUMNS + 5 + EMBEDDING;

pub const FEATURES: Table = Table {
    name: "features",
    rows: Rows::IncludedSessions(features),
    own_columns: feature_columns,
};

fn feature_columns(_: &super::Study) -> Vec<Column> {
    let position = "Between the eyes, in millimetres from the lens: right, down and ahead.";
    let mut all = columns(&[
        (
            "frame_time",
            Kind::Number(3),
            "Milliseconds on the session's clock; not corrected for lag.",
        ),
        ("reading", Kind::Text, "webcam, infrared, or why the frame has no features."),
        ("pupil_x", EXACT, "Infrared: the pupil, in image pixels from the left."),
        ("pupil_y", EXACT, "Infrared: the pupil, in image pixels from the top."),
        ("glints", Kind::Text, "Infrared: the glints in image pixels, as JSON."),
        ("confidence", EXACT, "The tracker's confidence, from 0 to 1."),
        ("head_x", EXACT, position),
        ("head_y", EXACT, position),
        ("head_z", EXACT, position),
        ("head_yaw", EXACT, "Radians; positive with the nose to the image's right."),
        ("head_pitch", EXACT, "Radians; positive with the nose down."),
        ("head_roll", EXACT, "Radians; positive clockwise in the image."),
    ]);
    for eye in EYES {
        let mut add = |name: String, kind, description| {
            all.push(Column { name: format!("{eye}_{name}").into(), kind, description });
        };
        add("openness".to_owned(), EXACT, "The gap between the lids, in eye-corner distances.");
        for point in ["iris", "upper1", "upper2", "upper3", "lower1", "lower2", "lower3"] {
            for axis in ["x", "y"] {
                add(
                    format!("{point}_{axis}"),
                    EXACT,
                    "The iris or a lid, from midway between the eye's corners, in their distance.",
                );
            }
        }
        for cell in 0..GRID_ROWS * GRID_COLUMNS {
            let name = format!("grey_{}_{}", cell / GRID_COLUMNS, cell % GRID_COLUMNS);
            add(name, Kind::Integer, "A cell of the eye's grey grid, by row and column; 0 to 255.");
        }
    }
    for eye in EYES {
        let mut add = |name: String, kind, description| {
            all.push(Column { name: format!("{eye}_{name}").into(), kind, description });
        };
        let angle = "The eye model's uncalibrated gaze, in radians from the line to the camera, to the image's right or down. Missing in feature version 1.";
        let deviation = "The eye model's standard deviation for that angle.";
        for (name, description) in [
            ("angle_x", angle),
            ("angle_y", angle),
            ("deviation_x", deviation),
            ("deviation_y", deviation),
            ("presence", "The eye model's probability that an open eye is there."),
        ] {
            add(name.to_owned(), EXACT, description);
        }
        for index in 0..EMBEDDING {
            add(
                format!("embedding_{index}"),
                Kind::Integer,
                "The eye model's description of the eye; -128 to 127.",
            );
        }
    }
    all
}

fn webcam(
    WebcamFeatures { head, eyes, confidence, estimates }: &WebcamFeatures,
) -> impl Iterator<Item = f32> {
    let at = head.position;
    let eyes = eyes.iter().flat_map(|eye| {
        let points = [eye.iris].into_iter().chain(eye.lids).flat_map(|point| [point.x, point.y]);
        let cells = eye.grid.as_flattened().iter().map(|&cell| f32::from(cell));
        [eye.openness].into_iter().chain(points).chain(cells)
    });
    let estimates = estimates.iter().flatten().flat_map(|eye| {
        let embedding = eye.embedding.map(f32::from);
        eye.angles_rad.into_iter().chain(eye.deviation_rad).chain([eye.presence]).chain(embedding)
    });
    [*confidence, at.x, at.y, at.z, head.yaw_rad, head.pitch_rad, head.roll_rad]
        .into_iter()
        .chain(eyes)
        .chain(estimates)
}

fn features(Input { sessions, entry, .. }: Input, emit: Emit) -> Result<()> {
    for sample in sessions.samples(entry)? {
        let (reading, pupil, glints) = match &sample.reading {
            Reading::Webcam(_) => ("webcam", None, None),
            Reading::Infrared(eye) => {
                ("infrared", Some(eye.pupil), Some(serde_json::to_string(&eye.glints)?))
            }
            Reading::Gap(gap) => (gap.name(), None, None),
        };
        let (x, y) = pupil.map(|pupil| (pupil.x, pupil.y)).unzip();
        let mut values = row![sample.time_ms, reading, x, y, glints.as_ref()].to_vec();
        let width = values.len() + 7 + EYES.len() * PER_EYE;
        values.extend(sample.webcam().into_iter().flat_map(webcam).map(Value::from));
        values.resize(width, Value::Missing);
        emit(&values)?;
    }
    Ok(())
}

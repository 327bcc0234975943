//! A meadow with a balloon, a sheep and a tree, as a video and as a picture.

use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::measures::{Area, Keyframe, Region, Shape};
use tacit_sim::face::{Ellipse, paint};

pub const DURATION_MS: f64 = 12_000.0;
/// The moment of the video that the picture shows.
pub const PICTURE_MS: f64 = 10_000.0;
pub const ASPECT: f64 = 1.6;
/// Each with its half width and half height, in fractions of the picture.
const THINGS: [(&str, f64, f64); 3] =
    [("Balloon", 0.13, 0.24), ("Sheep", 0.14, 0.18), ("Tree", 0.13, 0.26)];

/// Where the balloon, the sheep and the tree are.
pub fn things(time_ms: f64) -> [StimulusPoint; 3] {
    let part = time_ms / DURATION_MS;
    [
        StimulusPoint::new(0.38 + 0.48 * part, 0.3 - 0.05 * (5.0 * part).sin()),
        StimulusPoint::new(0.84 - 0.36 * part, 0.8),
        StimulusPoint::new(0.14, 0.5),
    ]
}

/// RGB pixels, `width` wide and `width / ASPECT` high.
pub fn frame(time_ms: f64, width: usize) -> Vec<u8> {
    const WOOL: [u8; 3] = [250, 248, 240];
    const DARK: [u8; 3] = [52, 48, 56];
    const WOOD: [u8; 3] = [122, 84, 52];
    let height = width as f64 / ASPECT;
    let mut ellipses = Vec::new();
    // Offsets and radii are in hundredths of the picture's height.
    let mut draw = |at: StimulusPoint, parts: &[([f64; 4], [u8; 3])]| {
        ellipses.extend(parts.iter().map(|&(part, colour)| {
            let [x, y, radius_x, radius_y] = part.map(|length| length * height / 100.0);
            let (x, y) = (at.x * width as f64 + x, at.y * height + y);
            Ellipse { x, y, radius_x, radius_y, colour, softness: 0.0, inside: None }
        }));
    };
    let ([balloon, sheep, tree], stride) = (things(time_ms), 1.2 * (time_ms / 160.0).sin());
    draw(
        StimulusPoint::default(),
        &[
            ([0.0; 4], [176, 214, 238]),
            ([38.0, 15.0, 16.0, 3.5], [208, 231, 246]),
            ([44.0, 12.0, 8.0, 4.0], [208, 231, 246]),
            ([100.0, 44.0, 18.0, 3.0], [200, 226, 244]),
            ([135.0, 104.0, 85.0, 46.0], [158, 198, 150]),
            ([35.0, 112.0, 115.0, 48.0], [132, 182, 118]),
        ],
    );
    draw(
        tree,
        &[
            ([0.0, 10.0, 2.2, 14.0], WOOD),
            ([-7.0, -3.0, 8.0, 7.5], [62, 128, 78]),
            ([7.0, -3.0, 8.0, 7.5], [62, 128, 78]),
            ([0.0, -10.0, 10.0, 9.0], [76, 146, 88]),
            ([-6.0, -4.0, 1.3, 1.3], [226, 74, 58]),
            ([2.0, -12.0, 1.3, 1.3], [226, 74, 58]),
            ([7.0, -2.0, 1.3, 1.3], [226, 74, 58]),
        ],
    );
    draw(
        balloon,
        &[
            ([-1.6, 9.0, 0.2, 3.5], DARK),
            ([1.6, 9.0, 0.2, 3.5], DARK),
            ([0.0, 12.5, 2.5, 1.9], WOOD),
            ([0.0, -3.0, 9.5, 11.0], [226, 74, 58]),
            ([0.0, -3.0, 6.2, 11.0], [252, 200, 72]),
            ([0.0, -3.0, 2.4, 11.0], [226, 74, 58]),
        ],
    );
    draw(
        sheep,
        &[
            ([-4.0 + stride, 6.0, 0.9, 4.0], DARK),
            ([5.0 - stride, 6.0, 0.9, 4.0], DARK),
            ([0.5, 0.0, 9.5, 5.5], WOOL),
            ([-3.0, -3.0, 4.0, 3.5], WOOL),
            ([3.5, -3.0, 4.5, 3.5], WOOL),
            ([-9.5, -2.5, 3.6, 2.7], DARK),
            ([-10.4, -3.2, 0.6, 0.6], WOOL),
        ],
    );
    paint(&ellipses, width, height as usize)
}

/// An ellipse around each thing, with a keyframe at each of the times.
pub fn areas(times_ms: &[f64]) -> Vec<Area> {
    let area = |(index, &(name, across, down)): (usize, &(&str, f64, f64))| {
        let keyframe = |&time_ms: &f64| {
            let StimulusPoint { x, y } = things(time_ms)[index];
            let shape = Shape::Ellipse {
                left: x - across,
                top: y - down,
                width: 2.0 * across,
                height: 2.0 * down,
            };
            Keyframe { time_ms: time_ms - times_ms[0], shape: Some(shape) }
        };
        Area {
            name: name.to_owned(),
            region: Region::Shape { keyframes: times_ms.iter().map(keyframe).collect() },
        }
    };
    THINGS.iter().enumerate().map(area).collect()
}

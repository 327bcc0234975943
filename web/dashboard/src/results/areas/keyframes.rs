//! Editing the keyframes of an area of interest (AOI).
//!
//! A polygon glides only to one with as many corners, so every edit leaves all of an area's
//! keyframes with the same number. Nothing here needs a browser, and the server's tests include
//! this file.

use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::analysis::{Keyframe, Shape};

/// A polygon that covers less of the stimulus than this has collapsed into a line.
const MIN_AREA: f64 = 1e-6;

/// An area that begins at `time_ms`. The first keyframe also holds before its time, so an area
/// that begins later needs a hidden one at the start.
pub fn beginning_at(time_ms: f64, shape: Shape) -> Vec<Keyframe> {
    let hidden = (time_ms > 0.0).then_some(Keyframe { time_ms: 0.0, shape: None });
    hidden.into_iter().chain([Keyframe { time_ms, shape: Some(shape) }]).collect()
}

/// When the area shows: each start, and the end unless it stays to the last.
pub fn periods(keyframes: &[Keyframe]) -> Vec<(f64, Option<f64>)> {
    let mut periods: Vec<(f64, Option<f64>)> = Vec::new();
    for (index, key) in keyframes.iter().enumerate() {
        match (periods.last_mut(), &key.shape) {
            (Some((_, end @ None)), None) => *end = Some(key.time_ms),
            (None | Some((_, Some(_))), Some(_)) => {
                periods.push((if index == 0 { 0.0 } else { key.time_ms }, None));
            }
            _ => {}
        }
    }
    periods
}

/// Adds a keyframe, in place of any at that time.
pub fn set(keyframes: &mut Vec<Keyframe>, time_ms: f64, shape: Option<Shape>) {
    keyframes.retain(|key| key.time_ms != time_ms);
    let index = keyframes.partition_point(|key| key.time_ms < time_ms);
    keyframes.insert(index, Keyframe { time_ms, shape });
    match_corners(keyframes);
}

/// Sets `shape`, which has gained a corner on the side that follows corner `side`. In the other
/// keyframes that corner lies in the middle of the side, so that their outlines stay.
pub fn add_corner(keyframes: &mut Vec<Keyframe>, time_ms: f64, side: usize, shape: Shape) {
    if let Shape::Polygon { points: grown } = &shape {
        for points in polygons(keyframes).filter(|points| points.len() + 1 == grown.len()) {
            let middle = between(points[side], points[(side + 1) % points.len()], 0.5);
            points.insert(side + 1, middle);
        }
    }
    set(keyframes, time_ms, Some(shape));
}

/// Takes a corner of the polygon that shows at `time_ms` out of every keyframe. `None` if there is
/// no such corner, or if any keyframe would be left without a surface.
pub fn without_corner(
    keyframes: &[Keyframe],
    time_ms: f64,
    corner: usize,
) -> Option<Vec<Keyframe>> {
    let showing = keyframes.partition_point(|key| key.time_ms <= time_ms).saturating_sub(1);
    let place = *corners(keyframes.get(showing)?)?.get(corner)?;
    let mut keyframes = keyframes.to_vec();
    match_corners(&mut keyframes);
    // Matching only inserts corners, so this one is where it was or further on.
    let matched = corners(&keyframes[showing])?;
    let corner = corner + matched[corner..].iter().position(|at| *at == place)?;
    for points in polygons(&mut keyframes) {
        points.remove(corner);
        if area(points) < MIN_AREA {
            return None;
        }
    }
    Some(keyframes)
}

/// Whether its polygons differ in their number of corners, and so jump from one to the next.
pub fn jumps(keyframes: &[Keyframe]) -> bool {
    let counts = || keyframes.iter().filter_map(corners).map(<[_]>::len);
    counts().min() != counts().max()
}

/// Gives every polygon as many corners as the one with the most, and changes no outline.
pub fn match_corners(keyframes: &mut [Keyframe]) {
    let mut all: Vec<_> = polygons(keyframes).collect();
    let Some(fullest) = (0..all.len()).max_by_key(|&index| all[index].len()) else { return };
    let later = (fullest + 1..all.len()).map(|index| (index, index - 1));
    for (index, neighbour) in later.chain((0..fullest).rev().map(|index| (index, index + 1))) {
        if all[index].len() < all[neighbour].len() {
            *all[index] = filled(all[index], all[neighbour]);
        }
    }
}

/// `points` with further corners on its sides, where `model` has those that it lacks.
fn filled(points: &[StimulusPoint], model: &[StimulusPoint]) -> Vec<StimulusPoint> {
    let mut partners = partners(points, model);
    partners.push(model.len());
    let side = |(index, pair): (usize, &[usize])| {
        let (from, to, steps) =
            (points[index], points[(index + 1) % points.len()], pair[1] - pair[0]);
        (0..steps).map(move |step| between(from, to, step as f64 / steps as f64))
    };
    partners.windows(2).enumerate().flat_map(side).collect()
}

/// For each corner, the one of `model` that it becomes: in order, and with the least squared
/// movement relative to the first corners, which are always partners.
fn partners(points: &[StimulusPoint], model: &[StimulusPoint]) -> Vec<usize> {
    let cost = |own: usize, other: usize| {
        let x = (points[own].x - points[0].x) - (model[other].x - model[0].x);
        let y = (points[own].y - points[0].y) - (model[other].y - model[0].y);
        x * x + y * y
    };
    // For each number of the model's corners passed over so far, the best match that does so.
    let mut best = vec![(0.0, vec![0]); model.len() - points.len() + 1];
    for own in 1..points.len() {
        let mut so_far: (f64, Vec<usize>) = (f64::INFINITY, Vec::new());
        for (skipped, entry) in best.iter_mut().enumerate() {
            if entry.0 < so_far.0 {
                so_far = entry.clone();
            }
            let other = own + skipped;
            *entry = (so_far.0 + cost(own, other), [&so_far.1[..], &[other]].concat());
        }
    }
    best.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}

fn corners(key: &Keyframe) -> Option<&[StimulusPoint]> {
    match &key.shape {
        Some(Shape::Polygon { points }) => Some(points),
        _ => None,
    }
}

fn polygons(keyframes: &mut [Keyframe]) -> impl Iterator<Item = &mut Vec<StimulusPoint>> {
    keyframes.iter_mut().filter_map(|key| match &mut key.shape {
        Some(Shape::Polygon { points }) => Some(points),
        _ => None,
    })
}

pub fn between(from: StimulusPoint, to: StimulusPoint, share: f64) -> StimulusPoint {
    StimulusPoint::new(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share)
}

/// By the shoelace formula.
fn area(points: &[StimulusPoint]) -> f64 {
    let sides = points.iter().zip(points.iter().cycle().skip(1));
    sides.map(|(a, b)| a.x * b.y - b.x * a.y).sum::<f64>().abs() / 2.0
}

//! Moving and reshaping the outline of an area of interest (AOI).

use std::f64::consts::TAU;

use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::analysis::Shape;

use super::keyframes::between;

/// No side becomes shorter than this fraction of the stimulus.
const MIN_SIDE: f64 = 0.002;

/// What a drag has hold of.
#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    Body,
    Corner(usize),
    /// The middle of the polygon's side that follows this corner; dragging it makes a corner.
    Side(usize),
}

pub fn rectangle([left, top, width, height]: [f64; 4]) -> Shape {
    Shape::Rectangle { left, top, width, height }
}

pub fn ellipse([left, top, width, height]: [f64; 4]) -> Shape {
    Shape::Ellipse { left, top, width, height }
}

pub fn polygon(bounds: [f64; 4]) -> Shape {
    Shape::Polygon { points: ring(bounds, 5) }
}

/// Points evenly around the ellipse within `bounds`, from its top.
fn ring([left, top, width, height]: [f64; 4], count: u32) -> Vec<StimulusPoint> {
    let point = |index| {
        let (sin, cos) = (TAU * f64::from(index) / f64::from(count)).sin_cos();
        StimulusPoint::new(left + width * (1.0 + sin) / 2.0, top + height * (1.0 - cos) / 2.0)
    };
    (0..count).map(point).collect()
}

fn corners(shape: &Shape) -> Vec<StimulusPoint> {
    if let Shape::Polygon { points } = shape {
        return points.clone();
    }
    let [left, top, width, height] = shape.bounds();
    let corner = |(x, y): (f64, f64)| StimulusPoint::new(left + x * width, top + y * height);
    [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(corner).into()
}

pub fn outline(shape: &Shape) -> Vec<StimulusPoint> {
    if matches!(shape, Shape::Ellipse { .. }) { ring(shape.bounds(), 64) } else { corners(shape) }
}

pub fn handles(shape: &Shape) -> Vec<(Grip, StimulusPoint)> {
    let corners = corners(shape);
    let mut handles: Vec<_> =
        corners.iter().enumerate().map(|(index, at)| (Grip::Corner(index), *at)).collect();
    if matches!(shape, Shape::Polygon { .. }) {
        let sides = corners.iter().zip(corners.iter().cycle().skip(1)).enumerate();
        handles.extend(sides.map(|(index, (a, b))| (Grip::Side(index), between(*a, *b, 0.5))));
    }
    handles
}

/// The same outline, stretched to other bounds.
pub fn fitted(shape: &Shape, [left, top, width, height]: [f64; 4]) -> Shape {
    let bounds = [left, top, width.max(MIN_SIDE), height.max(MIN_SIDE)];
    let old = shape.bounds();
    let moved = |at: &StimulusPoint| {
        let along = |at: f64, axis: usize| {
            bounds[axis] + (at - old[axis]) * bounds[axis + 2] / old[axis + 2].max(MIN_SIDE)
        };
        StimulusPoint::new(along(at.x, 0), along(at.y, 1))
    };
    match shape {
        Shape::Rectangle { .. } => rectangle(bounds),
        Shape::Ellipse { .. } => ellipse(bounds),
        Shape::Polygon { points } => Shape::Polygon { points: points.iter().map(moved).collect() },
    }
}

/// The shape after `grip` was dragged from one point to another.
pub fn dragged(shape: &Shape, grip: Grip, from: StimulusPoint, to: StimulusPoint) -> Shape {
    let mut points = corners(shape);
    match (grip, shape) {
        (Grip::Body, _) => {
            let [left, top, width, height] = shape.bounds();
            return fitted(shape, [left + to.x - from.x, top + to.y - from.y, width, height]);
        }
        (Grip::Corner(index), Shape::Polygon { .. }) => points[index] = to,
        (Grip::Side(index), _) => points.insert(index + 1, to),
        (Grip::Corner(index), _) => {
            let fixed = points[(index + 2) % 4];
            let (width, height) = ((to.x - fixed.x).abs(), (to.y - fixed.y).abs());
            return fitted(shape, [fixed.x.min(to.x), fixed.y.min(to.y), width, height]);
        }
    }
    Shape::Polygon { points }
}

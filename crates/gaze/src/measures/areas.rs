//! Areas of interest, and the measures of one trial in one of them.

use serde::{Deserialize, Serialize};

use crate::geometry::StimulusPoint;

const MAX_AREAS: usize = 100;
const MAX_KEYFRAMES: usize = 1000;
const MAX_CORNERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Area {
    pub name: String,
    pub region: Region,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = AreaRegion))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Region {
    /// One keyframe makes a still shape. The first also holds before its time, and the last after.
    Shape { keyframes: Vec<Keyframe> },
    /// An element of a web page, wherever each person's layout put it.
    Element { selector: String },
}

/// A shape moves evenly to the next keyframe's, if that is of the same kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Keyframe {
    pub time_ms: f64,
    /// Absent to hide the area until the next keyframe.
    pub shape: Option<Shape>,
}

/// In fractions of the stimulus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Shape {
    Rectangle {
        left: f64,
        top: f64,
        width: f64,
        height: f64,
    },
    /// The ellipse that fills this rectangle.
    Ellipse {
        left: f64,
        top: f64,
        width: f64,
        height: f64,
    },
    Polygon {
        points: Vec<StimulusPoint>,
    },
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum InvalidArea {
    #[error("A stimulus has at most {MAX_AREAS} areas.")]
    TooMany,
    #[error("Each area needs a name of its own, of 1 to 200 characters.")]
    Name,
    #[error("The area \"{0}\" needs 1 to {MAX_KEYFRAMES} keyframes, in order of time.")]
    Keyframes(String),
    #[error(
        "The area \"{0}\" needs a width and a height, or 3 to {MAX_CORNERS} corners, in fractions of the stimulus."
    )]
    Shape(String),
    #[error("The area \"{0}\" needs a selector of 1 to 2,000 characters.")]
    Selector(String),
}

impl Area {
    pub fn check_all(areas: &[Self]) -> Result<(), InvalidArea> {
        let is_text = |text: &str, most| {
            !text.trim().is_empty() && text.chars().count() <= most && !text.contains('\0')
        };
        if areas.len() > MAX_AREAS {
            return Err(InvalidArea::TooMany);
        }
        for (index, Self { name, region }) in areas.iter().enumerate() {
            if !is_text(name, 200) || areas[..index].iter().any(|other| other.name == *name) {
                return Err(InvalidArea::Name);
            }
            match region {
                Region::Element { selector } if !is_text(selector, 2000) => {
                    return Err(InvalidArea::Selector(name.clone()));
                }
                Region::Element { .. } => {}
                Region::Shape { keyframes } => {
                    let in_order = keyframes.is_sorted_by(|a, b| a.time_ms < b.time_ms);
                    if !in_order || !(1..=MAX_KEYFRAMES).contains(&keyframes.len()) {
                        return Err(InvalidArea::Keyframes(name.clone()));
                    }
                    if !keyframes.iter().flat_map(|key| &key.shape).all(Shape::is_possible) {
                        return Err(InvalidArea::Shape(name.clone()));
                    }
                }
            }
        }
        Ok(())
    }
}

impl Region {
    /// `None` for an element, and while a shape is hidden.
    pub fn shape_at(&self, time_ms: f64) -> Option<Shape> {
        let Self::Shape { keyframes } = self else { return None };
        let next = keyframes.partition_point(|key| key.time_ms <= time_ms);
        let from = keyframes.get(next.saturating_sub(1))?;
        let shape = from.shape.as_ref()?;
        Some(match keyframes.get(next) {
            Some(Keyframe { time_ms: end_ms, shape: Some(to) }) if next > 0 => {
                shape.towards(to, (time_ms - from.time_ms) / (end_ms - from.time_ms))
            }
            _ => shape.clone(),
        })
    }
}

impl Shape {
    /// The left, top, width and height of the rectangle around it.
    pub fn bounds(&self) -> [f64; 4] {
        match *self {
            Self::Rectangle { left, top, width, height }
            | Self::Ellipse { left, top, width, height } => [left, top, width, height],
            Self::Polygon { ref points } => {
                let range = |axis: fn(&StimulusPoint) -> f64| {
                    let widen = |(low, high): (f64, f64), at: f64| (low.min(at), high.max(at));
                    points.iter().map(axis).fold((f64::MAX, f64::MIN), widen)
                };
                let ((left, right), (top, bottom)) = (range(|at| at.x), range(|at| at.y));
                [left, top, right - left, bottom - top]
            }
        }
    }

    pub fn contains(&self, point: StimulusPoint) -> bool {
        let [left, top, width, height] = self.bounds();
        let (x, y) = ((point.x - left) / width, (point.y - top) / height);
        match self {
            Self::Rectangle { .. } => (0.0..1.0).contains(&x) && (0.0..1.0).contains(&y),
            Self::Ellipse { .. } => (x - 0.5).hypot(y - 0.5) <= 0.5,
            Self::Polygon { points } => {
                let sides = points.iter().zip(points.iter().cycle().skip(1));
                let crossed = sides.filter(|(a, b)| {
                    (a.y > point.y) != (b.y > point.y)
                        && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
                });
                crossed.count() % 2 == 1
            }
        }
    }

    fn towards(&self, other: &Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + (to - from) * share;
        let (from, to) = (self.bounds(), other.bounds());
        let [left, top, width, height] = std::array::from_fn(|i| mix(from[i], to[i]));
        match (self, other) {
            (Self::Rectangle { .. }, Self::Rectangle { .. }) => {
                Self::Rectangle { left, top, width, height }
            }
            (Self::Ellipse { .. }, Self::Ellipse { .. }) => {
                Self::Ellipse { left, top, width, height }
            }
            (Self::Polygon { points: from }, Self::Polygon { points: to })
                if from.len() == to.len() =>
            {
                let corner = |(a, b): (&StimulusPoint, &StimulusPoint)| {
                    StimulusPoint::new(mix(a.x, b.x), mix(a.y, b.y))
                };
                Self::Polygon { points: from.iter().zip(to).map(corner).collect() }
            }
            _ => self.clone(),
        }
    }

    fn is_possible(&self) -> bool {
        let corners = if let Self::Polygon { points } = self { points.len() } else { 4 };
        let [left, top, width, height] = self.bounds();
        (3..=MAX_CORNERS).contains(&corners)
            && width > 0.0
            && height > 0.0
            && [left, top, left + width, top + height].iter().all(|at| (-1.0..=2.0).contains(at))
    }
}

/// One trial in one area.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AreaMeasures {
    pub fixations: u32,
    /// The summed length of those fixations.
    pub dwell_ms: f64,
    /// When the first began; `None` if the person never looked.
    pub first_fixation_ms: Option<f64>,
    /// Runs of fixations in the area, with none elsewhere between them.
    pub visits: u32,
    /// The dwell over all of the trial's fixation time.
    pub share: f64,
}

impl AreaMeasures {
    /// From each fixation's start, length, and whether it is in the area. `None` if there are no
    /// fixations at all, which is no data.
    pub fn of(fixations: impl IntoIterator<Item = (f64, f64, bool)>) -> Option<Self> {
        let (mut measures, mut total_ms, mut was_inside) = (Self::default(), 0.0, false);
        for (start_ms, duration_ms, inside) in fixations {
            if inside {
                measures.fixations += 1;
                measures.dwell_ms += duration_ms;
                measures.first_fixation_ms.get_or_insert(start_ms);
                measures.visits += u32::from(!was_inside);
            }
            (total_ms, was_inside) = (total_ms + duration_ms, inside);
        }
        (total_ms > 0.0).then(|| Self { share: measures.dwell_ms / total_ms, ..measures })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn square(left: f64) -> Option<Shape> {
        Some(Shape::Rectangle { left, top: 0.25, width: 0.25, height: 0.25 })
    }

    #[test]
    fn a_shape_moves_between_keyframes_and_can_hide() {
        let keyframes = [(1000.0, square(0.0)), (2000.0, square(0.5)), (3000.0, None)]
            .map(|(time_ms, shape)| Keyframe { time_ms, shape });
        let region = Region::Shape { keyframes: keyframes.to_vec() };
        let found = [0.0, 1500.0, 2500.0, 3500.0].map(|time_ms| region.shape_at(time_ms));
        assert_eq!(found, [square(0.0), square(0.25), square(0.5), None]);
    }

    #[test]
    fn never_looking_is_not_the_same_as_no_data() {
        let looks = [(0.0, 100.0, false), (100.0, 200.0, true), (300.0, 100.0, true)];
        let twice = AreaMeasures::of([looks, looks].concat()).unwrap();
        assert_eq!(
            (twice.fixations, twice.visits, twice.dwell_ms, twice.share),
            (4, 2, 600.0, 0.75)
        );
        assert_eq!(twice.first_fixation_ms, Some(100.0));
        assert_eq!(AreaMeasures::of([looks[0]]), Some(AreaMeasures::default()));
        assert_eq!(AreaMeasures::of([]), None);
    }

    proptest! {
        #[test]
        fn a_triangle_holds_what_is_under_its_slope(x in 0.001..1.0, y in 0.001..1.0) {
            let points = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)].map(|(x, y)| StimulusPoint::new(x, y));
            let triangle = Shape::Polygon { points: points.to_vec() };
            prop_assert_eq!(triangle.contains(StimulusPoint::new(x, y)), x + y < 1.0);
        }
    }
}

//! Coordinate frames. Each has its own point type, so that a wrong frame does not compile.

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

macro_rules! point {
    ($(#[$doc:meta])* $name:ident: $number:ty { $($axis:ident),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
        pub struct $name {
            $(pub $axis: $number),+
        }

        impl $name {
            pub const fn new($($axis: $number),+) -> Self {
                Self { $($axis),+ }
            }

            pub fn distance(self, other: Self) -> $number {
                [$((self.$axis - other.$axis).powi(2)),+].iter().sum::<$number>().sqrt()
            }

            pub fn is_finite(self) -> bool {
                $(self.$axis.is_finite())&&+
            }
        }
    };
}

point! {
    /// Screen pixels from the top left corner; x runs right and y down.
    ScreenPx: f64 { x, y }
}
point! {
    /// Millimetres from the screen's top left corner; x runs right, y down and z to the viewer.
    ScreenMm: f64 { x, y, z }
}
point! {
    /// Fractions of a stimulus from its top left corner; x runs right and y down.
    StimulusPoint: f64 { x, y }
}
point! {
    /// CSS pixels from a web page's top left corner, however far it is scrolled.
    PagePx: f64 { x, y }
}
point! {
    /// Pixels of the camera's unmirrored image from its top left corner.
    ImagePx: f64 { x, y }
}
point! {
    /// Millimetres from the camera's lens; x runs to the image's right, y down and z ahead.
    CameraMm: f32 { x, y, z }
}
point! {
    /// From midway between an eye's corners, in units of their distance; x runs along the corners
    /// to the image's right and y down.
    EyePoint: f32 { x, y }
}

/// Where a stimulus is drawn, in screen pixels. It may reach past the screen's edges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ScreenRect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl ScreenRect {
    pub fn screen_from_stimulus(&self, point: StimulusPoint) -> ScreenPx {
        ScreenPx::new(self.left + point.x * self.width, self.top + point.y * self.height)
    }

    pub fn stimulus_from_screen(&self, point: ScreenPx) -> StimulusPoint {
        StimulusPoint::new((point.x - self.left) / self.width, (point.y - self.top) / self.height)
    }

    pub fn contains(&self, point: ScreenPx) -> bool {
        (self.left..=self.left + self.width).contains(&point.x)
            && (self.top..=self.top + self.height).contains(&point.y)
    }

    /// The largest centred rectangle inside this one with the given width over height.
    pub fn fit(&self, aspect: f64) -> Self {
        let width = self.width.min(self.height * aspect);
        let height = width / aspect;
        Self {
            left: self.left + (self.width - width) / 2.0,
            top: self.top + (self.height - height) / 2.0,
            width,
            height,
        }
    }
}

/// A participant's screen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Screen {
    pub width_px: f64,
    pub height_px: f64,
    pub width_mm: f64,
    pub height_mm: f64,
    /// Whether the millimetres are a guess, which makes all degrees estimates.
    #[serde(default)]
    pub size_estimated: bool,
}

impl Screen {
    /// How far people sit from a laptop, for when no head was measured.
    pub const TYPICAL_DISTANCE_MM: f64 = 550.0;
    /// CSS pixels are about this large on laptops and desktop monitors.
    const TYPICAL_MM_PER_PX: f64 = 0.22;
    const CAMERA_ABOVE_SCREEN_MM: f64 = 10.0;

    pub fn new(width_px: f64, height_px: f64, width_mm: f64, height_mm: f64) -> Self {
        Self { width_px, height_px, width_mm, height_mm, size_estimated: false }
    }

    /// A screen whose physical size nobody measured.
    pub fn estimated(width_px: f64, height_px: f64) -> Self {
        let width_mm = (width_px * Self::TYPICAL_MM_PER_PX).clamp(250.0, 600.0);
        let measured = Self::new(width_px, height_px, width_mm, width_mm * height_px / width_px);
        Self { size_estimated: true, ..measured }
    }

    /// Whether all sizes are positive and within what displays have.
    pub fn is_plausible(&self) -> bool {
        [self.width_px, self.height_px, self.width_mm, self.height_mm]
            .iter()
            .all(|size| (20.0..=20_000.0).contains(size))
    }

    /// Whether anybody would work at it from this distance. A very wide monitor fills 90 degrees.
    pub fn suits_distance(&self, distance_mm: f64) -> bool {
        2.0 * self.width_mm.atan2(2.0 * distance_mm).to_degrees() < 100.0
    }

    pub fn rect(&self) -> ScreenRect {
        ScreenRect { left: 0.0, top: 0.0, width: self.width_px, height: self.height_px }
    }

    pub fn centre(&self) -> ScreenPx {
        ScreenPx::new(self.width_px / 2.0, self.height_px / 2.0)
    }

    pub fn mm_from_px(&self, point: ScreenPx) -> ScreenMm {
        ScreenMm::new(
            point.x * self.width_mm / self.width_px,
            point.y * self.height_mm / self.height_px,
            0.0,
        )
    }

    /// The pixel straight behind a point.
    pub fn px_from_mm(&self, point: ScreenMm) -> ScreenPx {
        ScreenPx::new(
            point.x * self.width_px / self.width_mm,
            point.y * self.height_px / self.height_mm,
        )
    }

    /// Where a webcam is taken to be: just above the middle of the top edge, facing straight out.
    pub fn webcam(&self) -> ScreenMm {
        ScreenMm::new(self.width_mm / 2.0, -Self::CAMERA_ABOVE_SCREEN_MM, 0.0)
    }

    pub fn screen_from_camera(&self, point: CameraMm) -> ScreenMm {
        let webcam = self.webcam();
        ScreenMm::new(webcam.x - f64::from(point.x), webcam.y + f64::from(point.y), point.z.into())
    }

    pub fn camera_from_screen(&self, point: ScreenMm) -> CameraMm {
        let webcam = self.webcam();
        CameraMm::new((webcam.x - point.x) as f32, (point.y - webcam.y) as f32, point.z as f32)
    }

    /// An eye in front of the screen's centre, at a typical distance.
    pub fn typical_eye(&self) -> ScreenMm {
        ScreenMm::new(self.width_mm / 2.0, self.height_mm / 2.0, Self::TYPICAL_DISTANCE_MM)
    }

    /// The angle between two points of the screen, as seen from `eye`.
    pub fn angle_deg(&self, eye: ScreenMm, a: ScreenPx, b: ScreenPx) -> f64 {
        let ray = |point| {
            let point = self.mm_from_px(point);
            Vector3::new(point.x - eye.x, point.y - eye.y, -eye.z)
        };
        let (a, b) = (ray(a), ray(b));
        a.cross(&b).norm().atan2(a.dot(&b)).to_degrees()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_angle_is_that_of_the_right_triangle() {
        let screen = Screen::new(1000.0, 500.0, 400.0, 200.0);
        let eye = ScreenMm::new(200.0, 100.0, 200.0);
        let angle = screen.angle_deg(eye, screen.centre(), ScreenPx::new(1000.0, 250.0));
        assert!((angle - 45.0).abs() < 1e-9);
    }

    #[test]
    fn the_images_right_is_the_screens_left() {
        let screen = Screen::new(1000.0, 500.0, 400.0, 200.0);
        let head = screen.screen_from_camera(CameraMm::new(50.0, 30.0, 500.0));
        assert_eq!(head, ScreenMm::new(150.0, 20.0, 500.0));
    }

    #[test]
    fn a_wide_stimulus_is_letterboxed() {
        let rect = Screen::estimated(1280.0, 800.0).rect().fit(2.0);
        assert_eq!(rect, ScreenRect { left: 0.0, top: 80.0, width: 1280.0, height: 640.0 });
    }
}

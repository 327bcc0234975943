//! Simulated viewers and a drawn face, for tests, benchmarks and the demo.
//!
//! A [`Scanpath`] says where someone looks. A [`WebcamSubject`] or an [`InfraredSubject`] turns
//! it into a [`Recording`]: samples, each with the truth beside it. The same seeds give the same
//! recording.
//!
//! ```
//! use tacit_gaze::viewing::{Content, Stimulus};
//! use tacit_sim::{LAPTOP, Scanpath, WebcamSubject, show};
//!
//! let mut path = Scanpath::new(LAPTOP, 1);
//! let warmup = path.warmup(0.7);
//! let test = path.uniform(10_000.0);
//! let recording = WebcamSubject::new(1).record(&path);
//! let mut viewing = recording.viewing();
//! show(&mut viewing, Stimulus::new(Content::Warmup), warmup);
//! let fit = tacit_gaze::calibrate(Default::default(), &viewing, &Default::default());
//! println!("{:?}", recording.error_deg(&fit.calibration, test));
//! ```

mod camera;
pub mod face;
mod head;
mod infrared;
mod random;
mod recording;
mod room;
mod scanpath;
mod scene;
mod trajectory;
mod webcam;

pub use camera::Camera;
pub use head::{HeadMotion, PostureChange};
pub use infrared::{InfraredSubject, corner_lights_rig};
pub use recording::{Recording, Truth, show};
pub use room::Room;
pub use scanpath::{Scanpath, Span, target_grid};
pub use scene::Scene;
use tacit_gaze::geometry::Screen;
pub use trajectory::trajectory;
pub use webcam::{LightChange, WebcamSubject};

/// A 14-inch laptop.
pub const LAPTOP: Screen = Screen {
    width_px: 1440.0,
    height_px: 900.0,
    width_mm: 302.0,
    height_mm: 188.75,
    size_estimated: false,
};

/// The 21.5-inch monitor of Wang and Ji.
pub const MONITOR: Screen = Screen {
    width_px: 1920.0,
    height_px: 1080.0,
    width_mm: 476.0,
    height_mm: 267.75,
    size_estimated: false,
};

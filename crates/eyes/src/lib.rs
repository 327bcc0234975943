//! Renders the made-up eyes that the eye model learns from. It uses no picture of anybody.
//!
//! A [`Person`] has a face. A [`Sitting`] adds a posture, a room's light and a camera. A [`Moment`]
//! adds where they look, and [`Sitting::photograph`] gives what the camera saw of one eye. All
//! of it follows from seeds.
//!
//! Lengths are millimetres from the eyeball's centre, with x to the right, y down and z towards
//! the viewer. The *head's* axes turn with the head, and the *sight's* z runs to the camera. The
//! eye is drawn with the nose on its right, and mirrored for the other side.

mod camera;
mod compression;
mod cover;
mod face;
mod glasses;
mod light;
mod moment;
mod person;
mod photo;
mod random;
mod scene;
mod shapes;
mod sitting;
mod space;

pub use camera::Camera;
pub use cover::Cover;
pub use moment::Moment;
pub use person::Person;
pub use photo::Photo;
pub use random::Random;
pub use sitting::Sitting;

//! Tracks webcam recordings made elsewhere, and takes them through the pipeline of a live study,
//! with no server and no database. A [`Collection`] is read, given its maps, tracked and written.

mod camera;
mod collection;
mod description;
mod error;
mod recording;
mod report;
mod results;
mod trial;

pub use camera::track_stills;
pub use collection::{Collection, Progress, StimulusFile, merge_areas};
pub use error::{Problem, TrackError};
pub use recording::Recording;
pub use report::Outcome;
pub use results::Options;
pub use trial::Trial;

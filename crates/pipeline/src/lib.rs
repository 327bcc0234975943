//! The one way from a session's record to its results, for the server and for `tacit track` alike.
//! Every step is a pure function, with no I/O.
//!
//! | step | from | to |
//! |---|---|---|
//! | [`RecordBuilder`] | runs and batches | a [`Record`]: samples, timeline and setups |
//! | [`SessionViewing::assemble`] | the record and the study's design | what a fit may use |
//! | [`SessionViewing::calibrate`], [`cohort`] | that, and others' gaze | a [`SessionCalibration`] |
//! | [`SessionViewing::gaze`] | samples and the calibration | [`SessionGaze`] |
//! | [`assess`] | gaze and validation targets | the calibration's [`Quality`] |
//! | [`analyse`] | gaze, the timeline and a [`Recipe`] | fixations, trial by trial |
//! | [`results`], [`tables`] | many sessions' trials | views, and the rows of an export |

mod analysis;
mod between_trials;
mod calibration;
pub mod cohort;
pub mod contribution;
pub mod device;
pub mod episodes;
pub mod experiment;
mod gaze;
pub mod page;
mod placing;
mod quality;
mod record;
mod replay;
pub mod results;
mod screens;
mod setup;
mod surface;
pub mod tables;
mod trial;
mod trial_quality;
mod viewing;

pub use analysis::{Analysed, AnalysisInput, Recipe, analyse};
pub use calibration::{SessionCalibration, SessionFit};
pub use gaze::{SessionGaze, StoredSample};
pub use quality::{FittedOn, Quality, QualityMeasures, SetupQuality, assess, validate};
pub use record::{Record, RecordBuilder, UnknownRun};
pub use replay::TimelineBuilder;
pub use setup::Setup;
pub use surface::{Source, StimulusSurface, surfaces};
pub use trial::{Place, PlacedFixation, PlacedSample, Scanpath, Status, Track, TrialRecord};
pub use viewing::{FitSettings, Material, SessionViewing};

/// FNV-1a. Stored data holds these, so it must never change.
fn fingerprint(text: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

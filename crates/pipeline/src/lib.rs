//! Turns sessions into results: quality, trials, heatmaps and area statistics. No I/O.
//!
//! [`summarise`] runs once for each complete calibration. All else works on what it gives, so no
//! view and no export needs the samples again.

mod areas;
mod digest;
mod grading;
mod heatmap;
mod overview;
pub mod page;
mod paragraph;
mod placing;
mod replay;
mod stage;
mod summary;
mod trial;
mod viewed;

pub use areas::{area_results, element_looks, typical_error};
pub use digest::Digest;
pub use grading::{Entry, rule_faults, sort};
pub use heatmap::heatmap;
pub use overview::overview;
pub use paragraph::methods_paragraph;
pub use replay::TimelineBuilder;
pub use stage::{Source, StimulusSurface, stages};
pub use summary::{QualityMeasures, Summary, measure, report, summarise};
pub use trial::{Place, PlacedFixation, PlacedSample, Scanpath, Status, Track, TrialRecord};
pub use viewed::Viewed;

/// FNV-1a. Stored data holds these, so it must never change.
fn fingerprint(text: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

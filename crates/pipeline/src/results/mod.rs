//! What is made of many sessions: grades, exclusions, heatmaps, statistics of areas of interest
//! (AOIs) and the methods paragraph. None of it needs the samples again.

mod answers;
mod areas;
mod digest;
mod grading;
mod heatmap;
mod overview;
mod paragraph;
mod viewed;

pub use answers::answer_summaries;
pub use areas::{area_results, element_dwells, typical_error};
pub use digest::Digest;
pub use grading::{Entry, ResultVersion, broken_rules, rule_faults, sort};
pub use heatmap::heatmap;
pub use overview::overview;
pub use paragraph::{Amendment, Methods};
pub use viewed::Viewed;

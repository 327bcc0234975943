//! Reads videos, pictures, sounds and tables, and computes attention maps.
//!
//! Everything here blocks, and treats its input as a stranger's: see [`limits`].

mod attention;
mod error;
mod ffmpeg;
mod frames;
mod gaze_file;
mod hash;
pub mod limits;
mod lines;
mod metadata;
mod picture;
mod playable;
mod probe;
pub mod programs;
mod sheet;
mod sound;
pub mod table;
mod threads;
mod watchdog;
mod workbook;

pub use attention::attention_maps;
pub use error::MediaError;
pub use ffmpeg::Ffmpeg;
pub use frames::{Decoding, VideoFrame};
pub use gaze_file::read_gaze_file;
pub use hash::sha256;
pub use metadata::picture_without_metadata;
pub use picture::read_picture;
pub use probe::{MediaInfo, MediaKind};
pub use sheet::read_sheet;
pub use threads::side_by_side;
pub use watchdog::Watchdog;

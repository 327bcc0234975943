//! The parts of a face around one eye. Each draws its own measures for a new person.

mod eyeball;
mod lids;
mod relief;
mod skin;

pub use eyeball::Eyeball;
pub use lids::{Lids, Opening, Place};
pub use relief::Relief;
pub use skin::Skin;

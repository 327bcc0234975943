//! The parts that every page is made of. Views are `AnyView`, which keeps builds quick.

pub mod address;
mod bind;
mod button;
mod field;
pub mod format;
mod icon;
mod layout;
pub mod overlay;
mod remote;
mod site_frame;
mod table;
mod task;
mod upload;

pub use address::Address;
pub use bind::Bind;
pub(crate) use bind::variant;
pub use button::{button, copy_button, copyable, icon_button};
pub use field::{Field, choices, segmented};
pub use icon::Icon;
pub use layout::*;
pub use leptos::prelude::*;
pub use remote::Remote;
pub use site_frame::listen_to_site;
pub(crate) use table::cells;
pub use table::{Column, Pager, table};
pub use task::{Task, form, form_with_choice};
pub use upload::{Report, file_picker, upload_button};

/// Runs `tick` again and again, for as long as the current view or effect lives.
pub fn every(period: std::time::Duration, tick: impl Fn() + 'static) {
    if let Ok(interval) = set_interval_with_handle(tick, period) {
        on_cleanup(move || interval.clear());
    }
}

/// Any number of views, one after another.
macro_rules! views {
    ($($view:expr),* $(,)?) => { vec![$($view.into_any()),*].into_any() };
}
pub(crate) use views;

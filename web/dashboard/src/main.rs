//! The administrators' dashboard. It uses the public REST API and nothing else.
//!
//! Each layer uses only those before it:
//!
//! 1. `api`, the client;
//! 2. `ui`, then `chart` and `stimulus`: the parts that pages are made of;
//! 3. `study`: the open study, and which of its data is chosen;
//! 4. the pages: `account`, `studies`, `builder`, `manage`, `session`, then `results`;
//! 5. `shell`, which leads from an address to a page.

mod account;
mod api;
mod builder;
mod chart;
mod manage;
mod results;
mod session;
mod shell;
mod stimulus;
mod studies;
mod study;
mod ui;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(shell::app);
}

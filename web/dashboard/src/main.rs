//! The administrators' dashboard. It uses the public REST API and nothing else.

mod account;
mod api;
mod chart;
mod results;
mod session;
mod shell;
mod stage;
mod studies;
mod study;
mod ui;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(shell::app);
}

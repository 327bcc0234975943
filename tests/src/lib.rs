//! Drives a running Tacit from outside: its process, its API and a browser.

pub mod browser;

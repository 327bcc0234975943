//! From samples and events to the server: recorder, then outbox, then connection.

mod connection;
mod outbox;
mod recorder;
mod store;

pub use outbox::Outbox;
pub use recorder::Recorder;

//! Drives a running Tacit from outside: its process, its API and a browser.

mod api;
pub mod browser;
mod drawn;
pub mod faults;
pub mod loopback;
pub mod process;
mod server;
pub mod shop;
mod stream;
mod take;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
pub use api::{Api, refusal};
pub use drawn::drawn;
pub use server::Server;
pub use stream::Stream;
pub use take::{Client, Take};

/// That of every account that [`Server::administrator`] makes.
pub const PASSWORD: &str = "correct horse battery";

/// Long enough for anything on a machine that is busy with other work.
const PATIENCE: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(50);

/// Asks until `attempt` gives something.
pub async fn eventually<T>(
    what: &str,
    mut attempt: impl AsyncFnMut() -> Result<Option<T>>,
) -> Result<T> {
    let started = Instant::now();
    loop {
        if let Some(value) = attempt().await? {
            return Ok(value);
        }
        ensure!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(POLL + started.elapsed() / 20).await;
    }
}

//! Notices that the computer slept. Its clock may have run on meanwhile, with nothing on the screen.

use std::task::Poll;

use futures::{FutureExt, future};

use crate::browser::{self, Sleep};

const BEAT_MS: u32 = 100;
/// A page that is merely busy comes round sooner than this.
const ASLEEP_MS: f64 = 2_500.0;

/// Ends on waking, with the last time at which the page was awake. It looks at the clock whenever its
/// task wakes, so it can end before anything that is polled after it sees the late time.
pub async fn waking() -> f64 {
    let (mut awake_ms, mut beat) = (browser::now_ms(), Sleep::new(BEAT_MS));
    future::poll_fn(|context| {
        let now_ms = browser::now_ms();
        if now_ms - awake_ms > ASLEEP_MS {
            return Poll::Ready(awake_ms);
        }
        awake_ms = now_ms;
        while beat.poll_unpin(context).is_ready() {
            beat = Sleep::new(BEAT_MS);
        }
        Poll::Pending
    })
    .await
}

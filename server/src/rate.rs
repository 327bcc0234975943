//! Limits on how often something may be tried. Each process counts for itself.

use std::hash::Hash;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use governor::{DefaultKeyedRateLimiter, Quota};
use tacit_protocol::ProblemCode;
use uuid::Uuid;

use crate::{Error, Result};

pub struct Rates {
    /// Guesses at one account's password. Others at the same address are not affected.
    pub passwords: Rate<(Address, Vec<u8>)>,
    /// Wide enough for a lecture hall behind one address.
    pub sign_ins: Rate<Address>,
    pub joins: Rate<Address>,
    /// Each person sends a few before joining.
    pub camera_checks: Rate<Address>,
    /// Wide enough to catch up at once after a long time offline.
    pub batches: Rate<Uuid>,
}

impl Default for Rates {
    fn default() -> Self {
        Self {
            passwords: Rate::new(10, Duration::from_secs(30)),
            sign_ins: Rate::new(300, Duration::from_secs(1)),
            joins: Rate::new(1_000, Duration::from_secs(1)),
            camera_checks: Rate::new(4_000, Duration::from_millis(250)),
            batches: Rate::new(2_000, Duration::from_millis(20)),
        }
    }
}

impl Rates {
    pub fn forget_idle(&self) {
        self.passwords.0.retain_recent();
        self.sign_ins.0.retain_recent();
        self.joins.0.retain_recent();
        self.camera_checks.0.retain_recent();
        self.batches.0.retain_recent();
    }
}

pub struct Rate<K: Clone + Eq + Hash>(DefaultKeyedRateLimiter<K>);

impl<K: Clone + Eq + Hash> Rate<K> {
    /// Allows `burst` at once, and one more for each `period`.
    fn new(burst: u32, period: Duration) -> Self {
        let quota = Quota::with_period(period).zip(NonZeroU32::new(burst));
        let (quota, burst) = quota.expect("neither is zero");
        Self(DefaultKeyedRateLimiter::keyed(quota.allow_burst(burst)))
    }

    pub fn check(&self, key: &K) -> Result<()> {
        self.0.check_key(key).map_err(|_| {
            Error::refused(
                ProblemCode::RateLimited,
                "Too many attempts. Wait a minute and try again.",
            )
        })
    }

    pub async fn wait(&self, key: &K) {
        self.0.until_key_ready(key).await;
    }
}

/// Where a request came from. One IPv6 network counts as one address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address(pub IpAddr);

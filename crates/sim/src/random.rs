//! Seeded chance.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, StandardNormal};

#[derive(Clone, Debug)]
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Each `purpose` gets numbers of its own from one seed.
    pub fn new(seed: u64, purpose: &str) -> Self {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let salt = purpose.bytes().fold(0xcbf2_9ce4_8422_2325, mix);
        Self(Xoshiro256PlusPlus::seed_from_u64(seed ^ salt))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random::<f64>() < probability
    }

    pub fn normal(&mut self, mean: f64, deviation: f64) -> f64 {
        mean + deviation * self.0.sample::<f64, _>(StandardNormal)
    }

    /// The wait for an event that comes every `mean` on average.
    pub fn wait(&mut self, mean: f64) -> f64 {
        mean * self.0.sample::<f64, _>(Exp1)
    }

    pub fn fixation_ms(&mut self) -> f64 {
        self.normal(330.0_f64.ln(), 0.4).exp().clamp(120.0, 1200.0)
    }
}

/// `N` smooth, slow, independent wobbles, each with a standard deviation of 1.
#[derive(Clone, Debug)]
pub(crate) struct Wobble<const N: usize> {
    /// The radians per millisecond and the phase of each wave.
    waves: [[(f64, f64); 3]; N],
}

impl<const N: usize> Wobble<N> {
    pub fn new(random: &mut Random, typical_period_ms: f64) -> Self {
        use std::f64::consts::TAU;
        let mut wave = |scale: f64| {
            (TAU / (typical_period_ms * scale * random.between(0.7, 1.4)), random.between(0.0, TAU))
        };
        Self { waves: std::array::from_fn(|_| [0.4, 1.0, 2.7].map(&mut wave)) }
    }

    pub fn at(&self, time_ms: f64) -> [f64; N] {
        self.waves.map(|waves| {
            let sum: f64 = waves.iter().map(|(rate, phase)| (rate * time_ms + phase).sin()).sum();
            sum / 1.5_f64.sqrt()
        })
    }
}

/// Rises smoothly from 0 to 1 as `fraction` does.
pub(crate) fn ease(fraction: f64) -> f64 {
    let fraction = fraction.clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}

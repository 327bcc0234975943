//! Seeded chance.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use tacit_vision::Point;

#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(crate) fn seed(&mut self) -> u32 {
        self.0.random()
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.random::<f32>()
    }

    /// Each doubling between two positive numbers is as likely.
    pub(crate) fn scale(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    /// Mostly small: below a quarter of `high` in half of all draws.
    pub(crate) fn up_to(&mut self, high: f32) -> f32 {
        high * self.0.random::<f32>().powi(2)
    }

    pub(crate) fn chance(&mut self, probability: f32) -> bool {
        self.0.random::<f32>() < probability
    }

    /// A draw from a range with this probability, and otherwise 0.
    pub(crate) fn sometimes(&mut self, probability: f32, low: f32, high: f32) -> f32 {
        if self.chance(probability) { self.between(low, high) } else { 0.0 }
    }

    pub(crate) fn normal(&mut self, deviation: f32) -> f32 {
        deviation * self.0.sample::<f32, _>(StandardNormal)
    }

    pub(crate) fn normals(&mut self, deviation_x: f32, deviation_y: f32) -> Point {
        Point::new(self.normal(deviation_x), self.normal(deviation_y))
    }
}

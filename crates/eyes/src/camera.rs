//! A webcam: lens, sensor, tone curve, sharpening and compression.

use tacit_gaze::attention::Grid;

use crate::compression::compress;
use crate::random::Random;
use crate::shapes::{edge, mix, positive, scatter, unit};

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// From corner to corner of the eye.
    pub eye_width_px: f32,
    blur_px: f32,
    /// Stray light, in units of the picture's mean.
    haze: f32,
    /// The picture's mean, where the sensor is full at about 1.
    exposure: f32,
    /// The noise's deviation, in units of the picture's mean.
    noise: f32,
    /// Over how many pixels the camera smears it.
    denoising_px: f32,
    /// Bends the tone curve from a square root, at 0, to a straight line, at 1.
    straightness: f32,
    contrast: f32,
    sharpening: f32,
    /// In grey levels, or 0 for a picture that is not compressed.
    compression_step: f32,
}

impl Camera {
    pub(crate) fn new(random: &mut Random) -> Self {
        // Most eyes are in the middle of the range.
        let eye_width_px = (random.scale(12.0, 60.0) * random.scale(12.0, 60.0)).sqrt();
        let eye_width_px = if random.chance(0.5) { eye_width_px } else { random.scale(12.0, 60.0) };
        let exposure = random.scale(0.035, 0.9);
        Self {
            eye_width_px,
            blur_px: 0.3 + random.up_to(0.045 * eye_width_px),
            haze: random.up_to(1.0).powi(2) * 0.4,
            exposure,
            noise: (0.002 + random.up_to(0.035)) / exposure.sqrt(),
            denoising_px: random.between(0.3, 0.9),
            straightness: random.between(-0.15, 0.9),
            contrast: random.between(0.0, 0.6),
            sharpening: random.up_to(1.3),
            compression_step: random.sometimes(0.7, 1.0, 3.0).powi(2) * exposure.powf(0.25),
        }
    }

    /// The grey levels of a picture of this size, from the radiance at as many points or more.
    pub(crate) fn expose(
        &self,
        radiance: &Grid,
        [width, height]: [usize; 2],
        random: &mut Random,
    ) -> Vec<u8> {
        let blur_px = self.blur_px * random.between(0.9, 1.15);
        let mut sensed = radiance.resize(width, height).filter(&Grid::gaussian(blur_px), 1);
        let (gain, seed) = (1.0 / sensed.mean(), random.seed());
        for (value, key) in sensed.values_mut().iter_mut().zip((0_u32..).step_by(2)) {
            let light = positive(*value * gain + self.haze);
            let noise = scatter(seed.wrapping_add(key)) + scatter(seed.wrapping_add(key + 1));
            *value = light + self.noise * noise * (0.3 + 1.2 * light).sqrt();
        }
        let toned = sensed.map(|light| self.tone(light * self.exposure));
        let smooth = toned.filter(&Grid::gaussian(self.denoising_px), 1);
        let around = smooth.filter(&Grid::gaussian(1.3), 1);
        let mut picture = smooth.zip(&around, |at, around| at + self.sharpening * (at - around));
        if self.compression_step > 0.0 {
            let offset = [random.seed(), random.seed()].map(|seed| seed as usize % 8);
            compress(&mut picture, self.compression_step, offset);
        }
        picture.values().iter().map(|&grey| (grey + 0.5) as u8).collect()
    }

    #[inline(always)]
    fn tone(&self, light: f32) -> f32 {
        let light = positive(light);
        let filled = light / (1.0 + light * light * light * light).sqrt().sqrt();
        let grey = unit(mix(filled.sqrt(), filled, self.straightness));
        255.0 * mix(grey, edge(grey - 0.5, 0.5), self.contrast)
    }
}

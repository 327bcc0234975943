//! Draws the warm-up's firefly. All that is bright stays around the point to be looked at.
//!
//! The canvas is small and moves with the firefly, which costs a slow laptop far less than
//! painting the whole screen. Its unit is a hundredth of its half-width, from its centre.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use leptos::prelude::window;
use tacit_gaze::geometry::{ScreenPx, ScreenRect};
use tacit_gaze::warmup::position;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use crate::browser;

/// The canvas's width, as a share of the screen's height.
const SIZE: f64 = 0.48;
const SPARK_EVERY_MS: f64 = 9.0;
const SPARK_LIFE_MS: f64 = 520.0;
/// It turns to face where it will be this much later.
const FORESIGHT_MS: f64 = 330.0;

pub struct Firefly {
    canvas: HtmlCanvasElement,
    brush: CanvasRenderingContext2d,
    heading_rad: f64,
    /// From 0 in flight to 1 after a moment's rest.
    bloom: f64,
    drawn_ms: f64,
}

impl Firefly {
    pub fn new() -> Option<Self> {
        let canvas: HtmlCanvasElement = browser::element("canvas", "placed firefly");
        let brush = canvas.get_context("2d").ok()??.unchecked_into();
        Some(Self { canvas, brush, heading_rad: -FRAC_PI_2, bloom: 0.0, drawn_ms: 0.0 })
    }

    pub fn canvas(&self) -> &HtmlCanvasElement {
        &self.canvas
    }

    pub fn fit(&self, screen: ScreenRect) {
        let size = screen.height * SIZE;
        let pixels = (size * window().device_pixel_ratio()).min(640.0).round();
        self.canvas.set_width(pixels as u32);
        self.canvas.set_height(pixels as u32);
        browser::set_style(&self.canvas, "width", &format!("{size}px"));
        let (unit, centre) = (pixels / 200.0, pixels / 2.0);
        self.brush.set_transform(unit, 0.0, 0.0, unit, centre, centre).ok();
        self.brush.set_global_composite_operation("lighter").ok();
    }

    pub fn draw(&mut self, screen: ScreenRect, time_ms: f64) {
        let here = screen.screen_from_stimulus(position(time_ms));
        let units_per_px = 200.0 / (screen.height * SIZE);
        let offset_at = |time_ms| {
            let ScreenPx { x, y } = screen.screen_from_stimulus(position(time_ms));
            ((x - here.x) * units_per_px, (y - here.y) * units_per_px)
        };
        self.advance(time_ms, offset_at(time_ms + FORESIGHT_MS));
        // Gold, drifting to rose and to green and back.
        let hue = 46.0 + 44.0 * (time_ms / 2_300.0).sin();

        browser::place(&self.canvas, here);
        self.brush.clear_rect(-100.0, -100.0, 200.0, 200.0);
        self.glow(46.0 + 4.0 * (time_ms / 170.0).sin(), hue, 0.42);
        self.sparks(time_ms, hue, offset_at);
        self.petals(time_ms, hue);
        self.body(time_ms, hue);
    }

    fn advance(&mut self, time_ms: f64, (ahead_x, ahead_y): (f64, f64)) {
        let elapsed_ms = (time_ms - self.drawn_ms).max(0.0);
        let ease = |over_ms: f64| 1.0 - (-elapsed_ms / over_ms).exp();
        if ahead_x.hypot(ahead_y) > 1.0 {
            let turn = (ahead_y.atan2(ahead_x) - self.heading_rad + PI).rem_euclid(TAU) - PI;
            self.heading_rad += turn * ease(110.0);
        }
        let is_resting = position(time_ms).distance(position(time_ms + 60.0)) < 0.004;
        self.bloom +=
            if is_resting { (1.0 - self.bloom) * ease(230.0) } else { -self.bloom * ease(70.0) };
        self.drawn_ms = time_ms;
    }

    /// Each spark is a function of the time of its birth, so there is nothing to keep.
    fn sparks(&self, time_ms: f64, hue: f64, offset_at: impl Fn(f64) -> (f64, f64)) {
        let newest = (time_ms / SPARK_EVERY_MS) as u32;
        self.brush.set_fill_style_str(&colour(hue, 74.0, 1.0));
        for spark in newest.saturating_sub((SPARK_LIFE_MS / SPARK_EVERY_MS) as u32)..=newest {
            let born_ms = f64::from(spark) * SPARK_EVERY_MS;
            let age = (time_ms - born_ms) / SPARK_LIFE_MS;
            let chance = |salt: f64| ((f64::from(spark) * salt).sin() * 4_375.85).rem_euclid(1.0);
            let (drift, (sin, cos)) =
                (4.0 + 30.0 * age * chance(12.9), (TAU * chance(78.2)).sin_cos());
            let (x, y) = offset_at(born_ms);
            let (x, y) = (x + drift * cos, y + drift * sin);
            let strength = (1.0 - age) * (1.0 - x.hypot(y) / 96.0).max(0.0);
            if strength > 0.0 {
                self.brush.set_global_alpha(strength);
                self.oval((x, y), [0.5 + 1.5 * chance(37.7) * (1.0 - age); 2], 0.0);
            }
        }
        self.brush.set_global_alpha(1.0);
    }

    /// A flower of light opens around it wherever it rests.
    fn petals(&self, time_ms: f64, hue: f64) {
        for (count, reach, shift, spin) in [(7, 21.0, -70.0, 1.0), (5, 13.0, -30.0, -1.4)] {
            self.brush.set_fill_style_str(&colour(hue + shift, 66.0, 0.36 * self.bloom));
            let reach = reach * self.bloom;
            for petal in 0..count {
                let angle = TAU * f64::from(petal) / f64::from(count) + spin * time_ms / 1_500.0;
                let centre = (reach * angle.cos(), reach * angle.sin());
                self.oval(centre, [0.62 * reach, 0.3 * reach], angle);
            }
        }
    }

    fn body(&self, time_ms: f64, hue: f64) {
        let brush = &self.brush;
        brush.save();
        brush.rotate(self.heading_rad).ok();
        // Slow enough to be seen as a beat, not a flicker.
        let beat = (0.42 - 0.24 * self.bloom) * (time_ms / 42.0).sin();
        brush.set_fill_style_str("rgb(200 235 255 / 30%)");
        for (spread, length) in [(1.75, 11.0), (2.45, 8.5)] {
            for angle in [spread + beat, -spread - beat] {
                let centre = (5.0 + length * angle.cos(), length * angle.sin());
                self.oval(centre, [length, 0.36 * length], angle);
            }
        }
        self.glow(17.0, hue, 0.9);
        brush.set_global_composite_operation("source-over").ok();
        brush.set_fill_style_str(&colour(hue, 93.0, 1.0));
        self.oval((-0.5, 0.0), [7.0, 5.2], 0.0);
        brush.set_fill_style_str("#3d2b2e");
        self.oval((7.5, 0.0), [3.9, 3.9], 0.0);
        brush.set_fill_style_str("#fff");
        for side in [-1.0, 1.0] {
            self.oval((8.8, 1.8 * side), [1.15, 1.15], 0.0);
            self.oval((15.0, (4.2 + beat) * side), [0.9, 0.9], 0.0);
            self.oval((12.8, (2.8 + beat / 2.0) * side), [2.5, 0.25], (0.58 + beat / 6.0) * side);
        }
        brush.restore();
    }

    fn glow(&self, radius: f64, hue: f64, strength: f64) {
        let Ok(light) = self.brush.create_radial_gradient(0.0, 0.0, 0.0, 0.0, 0.0, radius) else {
            return;
        };
        for (stop, share) in [(0.0, 1.0), (0.3, 0.45), (0.65, 0.1), (1.0, 0.0)] {
            light.add_color_stop(stop, &colour(hue, 62.0, strength * share)).ok();
        }
        self.brush.set_fill_style_canvas_gradient(&light);
        self.oval((0.0, 0.0), [radius; 2], 0.0);
    }

    fn oval(&self, (x, y): (f64, f64), [along, across]: [f64; 2], angle: f64) {
        self.brush.begin_path();
        self.brush.ellipse(x, y, along, across, angle, 0.0, TAU).ok();
        self.brush.fill();
    }
}

fn colour(hue: f64, lightness: f64, opacity: f64) -> String {
    format!("hsl({} 100% {}% / {}%)", hue as i32, lightness as u32, (opacity * 100.0) as u32)
}

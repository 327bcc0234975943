//! Paints ellipses as a canvas would.

use super::Ellipse;

pub fn paint(ellipses: &[Ellipse], width: usize, height: usize) -> Vec<u8> {
    let Some((background, rest)) = ellipses.split_first() else { return Vec::new() };
    let mut pixels = vec![background.colour; width * height];
    let span = |centre: f64, radius: f64, size: usize| {
        (centre - radius) as usize..((centre + radius + 1.0) as usize).min(size)
    };
    for ellipse in rest {
        let clip = ellipse.inside.map(|index| Ellipse { softness: 0.0, ..ellipses[index] });
        for y in span(ellipse.y, ellipse.radius_y, height) {
            for x in span(ellipse.x, ellipse.radius_x, width) {
                let cover = ellipse.cover(x, y) * clip.map_or(1.0, |clip| clip.cover(x, y));
                for (under, over) in pixels[y * width + x].iter_mut().zip(ellipse.colour) {
                    *under =
                        (f64::from(*under) * (1.0 - cover) + f64::from(over) * cover + 0.5) as u8;
                }
            }
        }
    }
    pixels.into_flattened()
}

impl Ellipse {
    /// Its opacity at a pixel. Even a hard edge fades over one pixel.
    fn cover(&self, x: usize, y: usize) -> f64 {
        let across = (x as f64 + 0.5 - self.x) / self.radius_x;
        let down = (y as f64 + 0.5 - self.y) / self.radius_y;
        let fade = self.softness.max(1.0 / self.radius_x.min(self.radius_y));
        ((1.0 - (across * across + down * down).sqrt()) / fade).clamp(0.0, 1.0)
    }
}

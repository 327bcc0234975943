//! Draws on a grid that covers the screen.

use nalgebra::Vector2;

use crate::geometry::{Screen, ScreenPx, ScreenRect, StimulusPoint};
use crate::grid::Grid;

const CELLS: f64 = 1000.0;
/// A blob narrower than this, in cells, would be pulled to the middle of one.
const NARROWEST: f64 = 0.6;

pub(super) struct Canvas {
    pub screen: Screen,
    columns: usize,
    rows: usize,
}

impl Canvas {
    pub fn new(screen: Screen) -> Self {
        let aspect = (screen.width_mm / screen.height_mm).clamp(0.2, 5.0);
        let columns = ((CELLS * aspect).sqrt() / 8.0).round() * 8.0;
        Self { screen, columns: columns as usize, rows: (columns / aspect).round() as usize }
    }

    pub fn blank(&self) -> Grid {
        Grid::zeros(self.columns, self.rows)
    }

    /// Counted so that the first cell's middle is 0.
    fn cells_from_px(&self, point: ScreenPx) -> Vector2<f64> {
        Vector2::new(
            point.x / self.screen.width_px * self.columns as f64 - 0.5,
            point.y / self.screen.height_px * self.rows as f64 - 0.5,
        )
    }

    fn cell_mm(&self) -> Vector2<f64> {
        Vector2::new(
            self.screen.width_mm / self.columns as f64,
            self.screen.height_mm / self.rows as f64,
        )
    }

    /// Adds a Gaussian whose mass is proportional to `weight`.
    pub fn add_blob(&self, map: &mut Grid, centre: ScreenPx, sigma_mm: Vector2<f64>, weight: f64) {
        let (centre, sigma) = (self.cells_from_px(centre), sigma_mm.component_div(&self.cell_mm()));
        let profile = |axis: usize, cells: usize, mass: f64| {
            let sigma = sigma[axis].max(NARROWEST);
            let value = |cell: usize| match (cell as f64 - centre[axis]) / sigma {
                z if z.abs() < 3.5 => (mass / sigma) as f32 * (-0.5 * (z * z) as f32).exp(),
                _ => 0.0,
            };
            (0..cells).map(value).collect::<Vec<_>>()
        };
        map.add_product(&profile(0, self.columns, 1.0), &profile(1, self.rows, weight));
    }

    pub fn spot(&self, centre: ScreenPx, sigma_mm: Vector2<f64>) -> Grid {
        let mut map = self.blank();
        self.add_blob(&mut map, centre, sigma_mm, 1.0);
        map
    }

    /// Many weighted points at once, each spread over about `sigma_mm`.
    pub fn density(
        &self,
        points: impl Iterator<Item = (ScreenPx, f64)>,
        sigma_mm: f64,
    ) -> Option<Grid> {
        let mut points = points.filter(|(point, _)| self.screen.rect().contains(*point)).peekable();
        points.peek()?;
        let mut map = self.blank();
        for (point, weight) in points {
            let at = self.cells_from_px(point).sup(&Vector2::zeros());
            let (x, y, across, down) = (at.x as usize, at.y as usize, at.x.fract(), at.y.fract());
            for (row, share) in [(y, 1.0 - down), ((y + 1).min(self.rows - 1), down)] {
                for (column, part) in [(x, 1.0 - across), ((x + 1).min(self.columns - 1), across)] {
                    map.values_mut()[row * self.columns + column] += (weight * share * part) as f32;
                }
            }
        }
        let sigma = (sigma_mm / self.cell_mm().x) as f32;
        let reach = (2.5 * sigma).ceil() as i32;
        let kernel: Vec<_> =
            (-reach..=reach).map(|cell| (-0.5 * (cell as f32 / sigma).powi(2)).exp()).collect();
        Some(map.filter(&kernel, 1))
    }

    /// A stimulus's map, drawn where the stimulus is.
    pub fn place(&self, source: &Grid, rect: ScreenRect) -> Grid {
        Grid::from_fn(self.columns, self.rows, |x, y| {
            let cell = ScreenPx::new(
                (x as f64 + 0.5) / self.columns as f64 * self.screen.width_px,
                (y as f64 + 0.5) / self.rows as f64 * self.screen.height_px,
            );
            if rect.contains(cell) { source.sample(rect.stimulus_from_screen(cell)) } else { 0.0 }
        })
    }

    /// What is on screen of the part of a stimulus between two corners, and its size in mm.
    pub fn visible(
        &self,
        rect: ScreenRect,
        corners: [StimulusPoint; 2],
    ) -> Option<(ScreenRect, Vector2<f64>)> {
        let [from, to] = corners.map(|corner| {
            let ScreenPx { x, y } = rect.screen_from_stimulus(corner);
            ScreenPx::new(x.clamp(0.0, self.screen.width_px), y.clamp(0.0, self.screen.height_px))
        });
        let part =
            ScreenRect { left: from.x, top: from.y, width: to.x - from.x, height: to.y - from.y };
        let size = self.screen.mm_from_px(ScreenPx::new(part.width, part.height));
        (size.x > 0.0 && size.y > 0.0).then(|| (part, Vector2::new(size.x, size.y)))
    }
}

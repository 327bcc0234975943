//! Reading and steering the view of the stimulus, on which gaze is drawn.

use anyhow::{Context, Result};
use tacit_gaze::geometry::StimulusPoint;

use super::Dashboard;

impl Dashboard {
    /// Waits until what is drawn over the stimulus is centred near `point`.
    pub async fn draws_near(&self, point: StimulusPoint) -> Result<()> {
        const SIDE: usize = 48;
        let pixels = format!(
            "(() => {{
                const small = new OffscreenCanvas({SIDE}, {SIDE}).getContext('2d');
                small.imageSmoothingQuality = 'high';
                small.drawImage([...document.querySelectorAll('.surface canvas')].pop(), 0, 0, {SIDE}, {SIDE});
                return [...small.getImageData(0, 0, {SIDE}, {SIDE}).data.filter((_, i) => i % 4 == 3)];
            }})()"
        );
        self.until("gaze in its place", || async {
            let opacity: Vec<f64> = self.evaluate(&pixels).await?;
            let mean = |place: fn(usize) -> usize| {
                let sum: f64 = opacity
                    .iter()
                    .enumerate()
                    .map(|(i, weight)| weight * (place(i) as f64 + 0.5))
                    .sum();
                sum / opacity.iter().sum::<f64>() / SIDE as f64
            };
            let centre = StimulusPoint::new(mean(|i| i % SIDE), mean(|i| i / SIDE));
            anyhow::ensure!(centre.distance(point) < 0.2, "it is at {centre:?}");
            Ok(())
        })
        .await
    }

    pub(super) async fn seek(&self, time_ms: u32) -> Result<()> {
        let slider = self.wait_for(".transport input").await?.to_json()?;
        let script = format!(
            "arguments[0].value = {time_ms}; arguments[0].dispatchEvent(new Event('input'))"
        );
        Ok(self.execute(script, [slider]).await.map(drop)?)
    }

    /// The bytes of the download whose name ends so.
    pub(super) async fn downloaded(&self, ending: &str) -> Result<Vec<u8>> {
        self.until(ending, || async {
            let mut paths =
                std::fs::read_dir(self.downloads())?.flatten().map(|entry| entry.path());
            let path = paths.find(|path| path.to_string_lossy().ends_with(ending));
            let bytes = std::fs::read(path.context("there is no such file")?)?;
            anyhow::ensure!(!bytes.is_empty(), "it is still empty");
            Ok(bytes)
        })
        .await
    }
}

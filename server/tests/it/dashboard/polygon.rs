//! A polygon that is drawn in the middle of a video, and whose corners change.

use anyhow::{Context, Result};
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::analysis::{Areas, Region, Shape};
use tacit_tests::{Api, eventually};

use super::Dashboard;

fn corners(region: &Region, time_ms: f64) -> Vec<StimulusPoint> {
    match region.shape_at(time_ms) {
        Some(Shape::Polygon { points }) => points,
        _ => Vec::new(),
    }
}

/// Draws it at 2 s and moves it at 3 s. `path` is that of the video's areas in the API.
pub async fn draw_late(page: &Dashboard, api: &Api, path: &str) -> Result<()> {
    let saved = async |count: usize, time_ms: f64| {
        eventually("the polygon is saved", async || {
            let last = api.get::<Areas>(path).await?.areas.pop().context("no areas")?.region;
            let has_moved = corners(&last, 3_000.0).iter().any(|corner| corner.x > 0.8);
            Ok((has_moved && corners(&last, time_ms).len() == count).then_some(last))
        })
        .await
    };
    page.seek(2_000).await?;
    page.push("Polygon").await?;
    page.wait_for_text("From 0:02.0 to the end").await?;
    page.seek(3_000).await?;
    page.enter("Left (%)", "70").await?;
    let five = corners(&saved(5, 3_000.0).await?, 3_000.0);

    let pad = page.wait_for(".sketch").await?;
    page.execute("arguments[0].scrollIntoView({ block: 'center' })", [pad.to_json()?]).await?;
    let size = pad.rect().await?;
    let point_at = |x: f64, y: f64| {
        let (x, y) = ((x - 0.5) * size.width, (y - 0.5) * size.height);
        page.action_chain().move_to_element_with_offset(&pad, x as i64, y as i64)
    };
    let side = point_at(five[0].x.midpoint(five[1].x), five[0].y.midpoint(five[1].y));
    side.click_and_hold().move_by_offset(20, -60).release().perform().await?;
    let region = saved(6, 3_000.0).await?;
    let left = |time_ms| region.shape_at(time_ms).map(|shape| shape.bounds()[0]);
    assert_eq!(left(1_999.0), None);
    assert!(left(2_000.0) < left(2_500.0) && left(2_500.0) < left(3_000.0), "{region:?}");
    page.shoot("dashboard-late-polygon").await?;
    point_at(five[3].x, five[3].y).double_click().perform().await?;
    saved(5, 2_000.0).await?;

    page.push("Corners").await?;
    page.push("Add a corner after it").await?;
    saved(6, 2_000.0).await?;
    page.push("Remove the corner").await?;
    page.push("Show the whole time").await?;
    saved(5, 0.0).await.map(drop)
}

use anyhow::{Context, Result};
use tacit_demo::shop;
use tacit_gaze::geometry::{Screen, StimulusPoint};
use tacit_protocol::Paged;
use tacit_protocol::analysis::{AreaResults, ElementLooks, Heatmap, Region, Surface, Trial};
use tacit_protocol::event::{Event, EventKind};
use tacit_protocol::study::{SiteSource, StepKind};
use tacit_sim::LAPTOP;
use tacit_tests::{Take, refusal};

use super::{Lab, left_part, rows};

fn hottest(heatmap: &Heatmap) -> StimulusPoint {
    let cell = heatmap.values.iter().position(|&value| value == 255).unwrap_or(0) as u32;
    let [x, y] =
        [(cell % heatmap.columns, heatmap.columns), (cell / heatmap.columns, heatmap.rows)]
            .map(|(cell, cells)| (f64::from(cell) + 0.5) / f64::from(cells));
    StimulusPoint::new(x, y)
}

#[tokio::test]
async fn areas_give_back_what_each_condition_did() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    for (seed, condition, left_ms) in [(1, "a", 3000.0), (2, "a", 4000.0), (3, "=b", 0.0)] {
        lab.looker(seed, condition, left_ms).await?;
    }
    let surface = lab.mark(left_part(0.5)).await?;
    let results: AreaResults = lab.get(&format!("{surface}/area-results")).await?;
    let [never, looked] = results.areas[0].conditions.as_slice() else { panic!("{results:?}") };
    let dwell = looked.dwell_ms.as_ref().context("no dwell")?;
    assert!((dwell.mean - 3500.0).abs() < 250.0 && dwell.high > Some(dwell.mean), "{dwell:?}");
    assert!((looked.first_fixation_ms.as_ref().context("no look")?.mean - 1020.0).abs() < 80.0);
    let share_at =
        |ms: f64| looked.share_over_time[(ms / results.bin_ms) as usize].as_ref().map(|s| s.mean);
    assert_eq!([share_at(600.0), share_at(2000.0), share_at(4600.0)], [0.0, 1.0, 0.5].map(Some));
    assert_eq!(
        (never.dwell_ms.as_ref().map(|dwell| dwell.mean), &never.first_fixation_ms),
        (Some(0.0), &None)
    );
    assert!(!results.areas[0].too_small);

    let moment: Heatmap =
        lab.get(&format!("{surface}/heatmap?condition=a&from_ms=1500&to_ms=3500")).await?;
    assert!(hottest(&moment).distance(StimulusPoint::new(0.15, 0.5)) < 0.15);
    let trials: Paged<Trial> = lab.get(&format!("{surface}/trials?limit=2")).await?;
    assert_eq!((trials.total, trials.next_offset), (3, Some(2)));
    assert!(trials.items[0].points.len() > 150 && trials.items[0].fixations.len() >= 3);
    assert_eq!(refusal(lab.mark(left_part(-0.5)).await)?.status, 422);
    Ok(())
}

/// Scrolls to the shop's end, and rests on the wool.
fn find_wool(take: &mut Take) {
    let (mut view, elements) = shop::layout(take.path.screen.rect());
    view.scroll.y = view.page_height - view.viewport.height;
    let wool = view.element_rect(&elements[4]).screen_from_stimulus(StimulusPoint::new(0.5, 0.5));
    let span = take.path.fixate(wool, 4000.0);
    let url = "https://shop.example/".to_owned();
    let events = [EventKind::Page { url }, EventKind::Layout { elements }, EventKind::View(view)];
    take.step("trial", span.clone(), events.map(|kind| Event::new(span.start, kind)).to_vec());
}

#[tokio::test]
async fn pages_of_differing_layout_are_combined_by_element() -> Result<()> {
    let source = SiteSource::Live { url: "https://shop.example/".into() };
    let lab = Lab::new(StepKind::Website {
        source,
        task: "Look".into(),
        time_limit_ms: 5000,
        page_width: None,
    })
    .await?;
    lab.sit(Take::on(LAPTOP, 1), "a", find_wool).await?;
    // On this screen the wool is in another row and another column.
    let narrow =
        lab.sit(Take::on(Screen::new(1280.0, 800.0, 286.0, 179.0), 2), "a", find_wool).await?;
    let surface = lab.mark(Region::Element { selector: "#wool".into() }).await?;

    let page = lab.get::<Paged<Surface>>("surfaces").await?.items.remove(0);
    assert_eq!((page.trials, page.width), (2, LAPTOP.width_px));
    let wool =
        lab.get::<Paged<ElementLooks>>(&format!("{surface}/elements")).await?.items.remove(0);
    assert_eq!((wool.element.selector.as_str(), wool.viewers), ("#wool", 2));
    assert!(wool.mean_dwell_ms > 3300.0, "{wool:?}");
    let peak =
        hottest(&lab.get(&format!("{surface}/heatmap?session={}", narrow.session.id)).await?);
    let (x, y) = (
        (peak.x * page.width) as f32 - wool.element.left,
        (peak.y * page.height) as f32 - wool.element.top,
    );
    assert!(
        (0.0..wool.element.width).contains(&x) && (0.0..wool.element.height).contains(&y),
        "{peak:?}"
    );

    let fixations = rows(&lab.export("").await?["fixations.csv"])?;
    assert!(
        fixations.iter().filter(|row| row["element"] == "#wool").count() * 10
            >= fixations.len() * 8
    );
    let in_wool = fixations.iter().filter(|row| row["elements"].contains("\"#wool\""));
    let dwell_ms: f64 = in_wool.filter_map(|row| row["duration"].parse::<f64>().ok()).sum();
    assert!((dwell_ms / 2.0 - wool.mean_dwell_ms).abs() < 1.0);
    lab.mark(Region::Element { selector: "#absent".into() }).await?;
    let areas = rows(&lab.export("").await?["areas.csv"])?;
    assert!(
        areas.len() == 2
            && areas.iter().all(|row| row["status"] == "no_data" && row["dwell"].is_empty())
    );
    Ok(())
}

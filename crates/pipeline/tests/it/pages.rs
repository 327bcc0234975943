use std::collections::HashMap;

use tacit_demo::{Script, Uploads, design, shop};
use tacit_gaze::Method;
use tacit_gaze::geometry::{Screen, ScreenRect, StimulusPoint};
use tacit_pipeline::SessionViewing;
use tacit_pipeline::cohort::calibrate_together;
use tacit_protocol::event::{Event, EventKind};
use tacit_sim::{LAPTOP, WebcamSubject};
use uuid::Uuid;

use crate::{Run, record};

/// The third card, which is at the right of three columns and at the left of two.
const PLUMS: usize = 2;

/// Somebody who follows the warm-up, and then looks at the plums in a window of this width. Also
/// gives the card's place in their page.
fn shopper(seed: u64, width_px: f64, url: &str) -> (SessionViewing, ScreenRect) {
    let screen = Screen { width_px, height_px: 1100.0, ..LAPTOP };
    let (view, elements) = shop::layout(screen.rect());
    let card = view.element_rect(&elements[PLUMS]);
    let mut script = Script::new(screen, seed);
    script.watch("warm-up", |path| path.warmup(0.9));
    let span = script.path.fixate(card.screen_from_stimulus(StimulusPoint::new(0.5, 0.5)), 4000.0);
    let shown = [
        EventKind::Page { url: url.to_owned() },
        EventKind::Layout { elements },
        EventKind::View(view),
    ];
    script.step("shop", span.clone(), shown.map(|kind| Event::new(span.start, kind)).to_vec());
    let samples = &WebcamSubject::new(seed).record(&script.path).samples;
    let record =
        record(&[Run { camera: "built in", feature_version: 2, script: &script, samples }]);
    let [video, picture, shop] = [1, 2, 3].map(Uuid::from_u128);
    let design = design(&Uploads { video, picture, shop });
    (SessionViewing::assemble(record, &design, &Default::default(), &HashMap::new()).0, card)
}

#[test]
fn gaze_on_a_page_reaches_the_same_element_in_another_layout_and_no_other_page() {
    let (mut members, cards): (Vec<_>, Vec<_>) =
        [shopper(1, 1600.0, ""), shopper(2, 1200.0, ""), shopper(3, 1200.0, "sale.html")]
            .into_iter()
            .unzip();
    calibrate_together(Method::Fused, &Default::default(), &mut members);
    assert!(cards[0].left > 1000.0 && cards[1].left < 100.0);
    for (member, card) in members.iter().zip(&cards).take(2) {
        let shown = member.viewing.presentations.last().unwrap();
        let others = &member.viewing.stimuli[shown.stimulus].cohort;
        let on_card =
            others.iter().filter(|each| card.contains(shown.rect.screen_from_stimulus(each.point)));
        assert!(others.len() > 30 && on_card.count() > others.len() * 8 / 10, "{others:?}");
    }
    assert!(!members[2].draws_on_others());
}

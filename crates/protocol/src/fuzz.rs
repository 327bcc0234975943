//! Damages a batch that holds every kind of sample and event, and reads it as a server would.
//! `PROPTEST_CASES` makes the search longer.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tacit_gaze::Sample;
use tacit_gaze::attention::BoxKind;
use tacit_gaze::geometry::{ImagePx, PagePx, Screen};
use tacit_gaze::infrared::InfraredFeatures;
use tacit_gaze::sample::{Gap, Reading};

use crate::batch::{Batch, BatchError, FORMAT};
use crate::event::{Event, EventKind, TargetPurpose};
use crate::page::{Element, View};
use crate::timeline::{Timeline, TimelineBuilder};

fn screen() -> Screen {
    Screen::estimated(1280.0, 800.0)
}

fn one_of_everything() -> Batch {
    let (rect, point) = (screen().rect(), screen().centre());
    let (selector, label, kind) = ("#cart".to_owned(), "Cart".to_owned(), BoxKind::Control);
    let element = Element {
        selector,
        label,
        kind,
        left: 1.0,
        top: 2.0,
        width: 30.0,
        height: 40.0,
        fixed: true,
    };
    let scroll = PagePx::new(0.0, 9.0);
    let events = [
        EventKind::StepStarted { step: "shop".into() },
        EventKind::Showing { media_ms: 5.0, rect },
        EventKind::Paused,
        EventKind::Target { purpose: TargetPurpose::Validation, point, moving: true },
        EventKind::Press { point },
        EventKind::Page { url: "/cart".into() },
        EventKind::View(View {
            viewport: rect,
            scale: 1.0,
            scroll,
            page_width: 900.0,
            page_height: 4000.0,
        }),
        EventKind::Layout { elements: vec![element] },
        EventKind::Answer { values: vec!["yes".into()] },
        EventKind::Screen(screen()),
        EventKind::Visibility { visible: false },
        EventKind::FullScreen { on: true },
        EventKind::StepEnded { step: "shop".into() },
    ];
    let pupil = ImagePx::new(1.0, 2.0);
    let infrared = Reading::Infrared(InfraredFeatures { pupil, glints: vec![pupil; 2] });
    let readings = [Reading::Webcam(Box::default()), infrared, Reading::Gap(Gap::Blink)];
    let times = || (1..).map(|index| f64::from(index) * 700.0);
    let samples = times().zip(readings).map(|(time_ms, reading)| Sample { time_ms, reading });
    Batch::new(
        1,
        300,
        samples.collect(),
        times().zip(events).map(|(time, kind)| Event::new(time, kind)).collect(),
    )
}

#[test]
fn a_length_that_the_batch_does_not_have_is_refused_without_allocating_it() {
    let endless = [[FORMAT, 1, 0, 1].as_slice(), &[0xff; 9], &[0x01]].concat();
    assert_eq!(Batch::decode(&endless), Err(BatchError::Malformed));
    assert_eq!(Batch::header(&endless), Ok((1, 0)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_accepted_gives_an_orderly_timeline_that_json_can_hold(
        damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0x7f), Just(0xff)]), 0..8),
    ) {
        let mut bytes = one_of_everything().encode();
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        let Ok(batch) = Batch::decode(&bytes) else { return Ok(()) };
        if batch.check().is_err() {
            return Ok(());
        }
        prop_assert_eq!(Batch::header(&bytes), Ok((batch.run, batch.number)));
        let mut builder = TimelineBuilder::new(screen());
        let end_ms = batch.span_ms().map_or(0.0, |span| span.1);
        builder.add_run(screen(), batch.events, end_ms);
        let timeline = builder.finish();
        prop_assert!(timeline.pages.is_sorted_by(|a, b| a.end_ms <= b.start_ms));
        prop_assert!(timeline.steps.iter().all(|span| span.start_ms <= span.end_ms));
        let json = serde_json::to_string(&timeline)?;
        prop_assert_eq!(serde_json::from_str::<Timeline>(&json)?, timeline);
    }
}

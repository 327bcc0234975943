//! An encoded batch, read as a server would.

use tacit_gaze::attention::BoxKind;
use tacit_gaze::geometry::{ImagePx, PagePx, Screen};
use tacit_gaze::infrared::InfraredFeatures;
use tacit_gaze::sample::{Gap, Reading};
use tacit_gaze::{Method, Sample};
use tacit_pipeline::{AnalysisInput, Recipe, Record, SessionViewing, TimelineBuilder};
use tacit_protocol::batch::Batch;
use tacit_protocol::event::{Event, EventKind, TargetPurpose};
use tacit_protocol::limits;
use tacit_protocol::page::{Element, Fill, Paint, View};
use tacit_protocol::study::{Design, SiteSource, Step, StepKind};
use tacit_protocol::timeline::Timeline;

fn screen() -> Screen {
    Screen::estimated(1280.0, 800.0)
}

/// It holds every kind of sample and event.
pub fn seed() -> Vec<u8> {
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
        EventKind::Layout { elements: vec![element.clone()] },
        EventKind::PaintedLayout {
            elements: vec![element],
            paint: vec![Paint { fill: Fill::Solid, may_overlap: true, first: 0, last: 0 }],
        },
        EventKind::SiteTerms { hashes: vec![7] },
        EventKind::Answer { values: vec!["yes".into()] },
        EventKind::Screen(screen()),
        EventKind::Visibility { visible: false },
        EventKind::FullScreen { on: true },
        EventKind::StepEnded { step: "shop".into() },
        EventKind::Presented { step: "warm-up".into(), end_ms: 20_000.0, rect, held_out: false },
        EventKind::Fixated { purpose: TargetPurpose::Validation, point, end_ms: 21_000.0 },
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
    .encode()
}

/// Whatever is accepted gives an orderly timeline, and results, that JSON can hold.
pub fn check(bytes: &[u8]) -> bool {
    let Some(batch) = Batch::decode(bytes).ok().filter(|batch| batch.check().is_ok()) else {
        return false;
    };
    assert_eq!(Batch::header(bytes), Ok((batch.run, batch.number)));
    let (start_ms, end_ms) = batch.span_ms().unwrap_or_default();
    let mut builder = TimelineBuilder::new(screen());
    builder.add_run(screen(), batch.events, end_ms);
    let timeline = builder.finish();
    assert!(timeline.pages.is_sorted_by(|a, b| a.end_ms <= b.start_ms));
    assert!(timeline.steps.iter().all(|span| span.start_ms <= span.end_ms));
    let read = serde_json::to_string(&timeline).and_then(|json| serde_json::from_str(&json));
    assert_eq!(read.ok().as_ref(), Some(&timeline));
    // The database refuses times that are further from the run's clock.
    if start_ms.abs().max(end_ms.abs()) <= limits::SESSION_MS {
        summarise(&timeline, batch.samples);
    }
    true
}

fn summarise(timeline: &Timeline, samples: Vec<Sample>) {
    let source = SiteSource::Live { url: "https://shop.example/".to_owned() };
    let shop =
        StepKind::Website { source, task: String::new(), time_limit_ms: 1_000, page_width: None };
    let design = Design { steps: vec![Step::new("shop", shop)], ..Design::default() };
    let (viewing, _) =
        SessionViewing::bare(Record { samples, timeline: timeline.clone(), setups: Vec::new() });
    let calibration = viewing.calibrate(Method::CentrePrior, &Default::default()).calibration;
    let (gaze, surfaces) =
        (viewing.gaze(&calibration), tacit_pipeline::surfaces(&design, timeline));
    let quality =
        tacit_pipeline::assess(Default::default(), &calibration, &viewing, timeline, &gaze);
    let (videos_ms, measures) = (&Default::default(), &quality.measures);
    let input =
        AnalysisInput { timeline, design: &design, videos_ms, surfaces: &surfaces, measures };
    tacit_pipeline::analyse(&input, gaze, &Recipe::new(Default::default()));
    let stored = (
        surfaces,
        quality.measures,
        quality.report,
        timeline.steps.clone(),
        timeline.answers.clone(),
    );
    let json = serde_json::to_string(&stored).expect("it can be written");
    assert!(!json.replace("\\\\", "").contains("\\u0000"), "Postgres takes no NUL: {json}");
    assert_eq!(serde_json::from_str(&json).ok(), Some(stored));
}

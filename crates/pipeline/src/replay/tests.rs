use tacit_gaze::geometry::{Screen, ScreenPx};

use super::*;

fn screen() -> Screen {
    Screen::estimated(1000.0, 500.0)
}

fn timeline(events: Vec<(f64, EventKind)>, end_ms: f64) -> Timeline {
    let mut builder = TimelineBuilder::new(screen());
    let events = events.into_iter().map(|(time_ms, kind)| Event::new(time_ms, kind));
    builder.add_run(screen(), events.collect(), end_ms);
    builder.finish()
}

fn showing(media_ms: f64) -> EventKind {
    EventKind::Showing { media_ms, rect: screen().rect() }
}

fn target(x: f64, moving: bool) -> EventKind {
    EventKind::Target { purpose: TargetPurpose::Validation, point: ScreenPx::new(x, 0.0), moving }
}

#[test]
fn steady_play_is_one_showing_and_a_hidden_tab_splits_it() {
    let timeline = timeline(
        vec![
            (0.0, EventKind::StepStarted { step: "clip".into() }),
            (100.0, showing(0.0)),
            (1100.0, showing(1010.0)),
            (2100.0, EventKind::Visibility { visible: false }),
            (5000.0, showing(2000.0)),
        ],
        6000.0,
    );
    let periods: Vec<_> = timeline.showings.iter().map(|s| (s.start_ms, s.end_ms)).collect();
    assert_eq!(periods, [(100.0, 2100.0), (5000.0, 6000.0)]);
    assert_eq!(timeline.showing_at(3000.0), None);
    assert_eq!(timeline.showing_at(5500.0).unwrap().media_ms(5500.0), 2500.0);
    assert!(!timeline.steps[0].completed);
}

#[test]
fn the_eye_gets_time_to_reach_each_jump_but_not_each_move() {
    let events = vec![
        (0.0, target(1.0, false)),
        (1500.0, target(2.0, true)),
        (1800.0, target(3.0, true)),
        (2100.0, target(4.0, true)),
    ];
    let targets = timeline(events, 2400.0).validation_targets;
    let periods: Vec<_> = targets.iter().map(|t| (t.point.x, t.start_ms, t.end_ms)).collect();
    assert_eq!(periods, [(1.0, 500.0, 1500.0), (3.0, 2000.0, 2100.0), (4.0, 2100.0, 2400.0)]);
}

#[test]
fn positions_after_a_zoom_are_in_the_first_screens_pixels() {
    let events = vec![
        (0.0, showing(0.0)),
        (10.0, EventKind::Screen(Screen::estimated(500.0, 250.0))),
        (20.0, EventKind::Press { point: ScreenPx::new(250.0, 50.0) }),
    ];
    let timeline = timeline(events, 30.0);
    assert_eq!(timeline.screen, screen());
    assert_eq!(timeline.presses[0].point, ScreenPx::new(500.0, 100.0));
}

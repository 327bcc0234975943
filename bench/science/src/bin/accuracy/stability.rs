//! Whether `fused` holds up over time, in the simulator. Each function is one person.

use rand::prelude::*;
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::statistics::mean;
use tacit_gaze::viewing::{Content, Press, Stimulus};
use tacit_gaze::{Method, Viewing};
use tacit_sim::{
    InfraredSubject, MONITOR, PostureChange, Scanpath, WebcamSubject, corner_lights_rig,
    target_grid,
};

use tacit_bench_science::session::{Session, error_deg, fit};

/// How far the lag that is found is from a true one of 0 to 200 ms. The eye trails what it follows
/// by `eye_lag_ms`, or else by a personal 80 to 180 ms, which looks the same as a late camera.
pub fn lag_miss_ms(seed: u64, eye_lag_ms: Option<f64>) -> f64 {
    let mut session = Session::new(seed);
    session.path.eye_lag_ms = eye_lag_ms.unwrap_or(session.path.eye_lag_ms);
    let session = session.warmup(0.7).video(120.0, false);
    let mut subject = WebcamSubject::new(seed);
    subject.camera.lag_ms = (seed % 5) as f64 * 50.0;
    (session.fused(&subject.record(&session.path)).lag_ms - subject.camera.lag_ms).abs()
}

/// The error before the head shifts 5 cm and turns 10 degrees, and 30 s later, with nothing
/// watched after those 30 s.
pub fn posture_errors_deg(seed: u64) -> [f64; 2] {
    let mut session = Session::new(seed).warmup(0.7).video(60.0, false);
    let before = session.test(15.0);
    let mut subject = WebcamSubject::new(seed);
    let [shift, turn] = [seed % 2, seed / 2 % 2].map(|side| if side == 0 { 1.0 } else { -1.0 });
    let old = session.fused(&subject.record(&session.path));
    let change = PostureChange {
        time_ms: before.end,
        shift_mm: [40.0 * shift, 20.0, 22.0],
        turn_deg: 10.0 * turn,
        nod_deg: 0.0,
    };
    subject.head.changes.push(change);
    let mut session = session.video(30.0, false);
    let after = session.test(15.0);
    let recording = subject.record(&session.path);
    [
        error_deg(&recording, &old, &before),
        error_deg(&recording, &session.fused(&recording), &after),
    ]
}

/// The error after three minutes, and over half an hour in which the head slumps 4 cm and the
/// eyes' look creeps by 3 degrees.
pub fn drift_errors_deg(seed: u64) -> [f64; 2] {
    let mut subject = WebcamSubject::new(seed);
    subject.head.drift_mm_per_minute = [0.3, 1.0, -0.8];
    subject.drift_deg_per_minute = [0.05, 0.09];
    subject.camera.rate_hz = 15.0;
    [1, 10].map(|parts| {
        let (mut session, mut tests) = (Session::new(seed).warmup(0.7), Vec::new());
        for _ in 0..parts {
            session = session.video(165.0, false);
            tests.push(session.test(15.0));
        }
        let recording = subject.record(&session.path);
        let calibration = session.fused(&recording);
        mean(tests.iter().map(|test| error_deg(&recording, &calibration, test)))
    })
}

/// The error of an infrared subject by nine explicit points, and by `fused` with reference gaze.
pub fn infrared_errors_deg(seed: u64) -> [f64; 2] {
    let mut session = Session::new(seed);
    session.path = Scanpath::new(MONITOR, seed);
    let calibration_targets = session.path.targets(&target_grid(3));
    let mut session = session.video(60.0, true);
    let test = session.test(15.0);
    let recording = InfraredSubject::new(seed).record(&corner_lights_rig(&MONITOR), &session.path);
    let explicit = fit(Method::Explicit, &Viewing { calibration_targets, ..recording.viewing() });
    [explicit, session.fused(&recording)]
        .map(|calibration| error_deg(&recording, &calibration, &test))
}

/// The error after `session` and then 90 s on a page of which nothing is known but a press every
/// 2 s, when this share of the presses is made without looking.
pub fn press_error_deg(mut session: Session, seed: u64, unwatched: f64) -> f64 {
    let mut random = StdRng::seed_from_u64(seed);
    let (screen, start_ms) = (session.path.screen, session.path.duration_ms());
    let mut presses = Vec::new();
    for _ in 0..45 {
        let mut anywhere = || {
            ScreenPx::new(
                random.random_range(0.0..screen.width_px),
                random.random_range(0.0..screen.height_px),
            )
        };
        let (looked_at, elsewhere) = (anywhere(), anywhere());
        session.path.centred(1400.0);
        let time_ms = session.path.fixate(looked_at, 600.0).end - 100.0;
        presses.push(Press {
            time_ms,
            point: if random.random::<f64>() < unwatched { elsewhere } else { looked_at },
        });
    }
    session
        .shown
        .push((Stimulus::new(Content::Layout([].into())), start_ms..session.path.duration_ms()));
    let test = session.test(15.0);
    let recording = WebcamSubject::new(seed).record(&session.path);
    error_deg(
        &recording,
        &fit(Method::Fused, &Viewing { presses, ..session.viewing(&recording) }),
        &test,
    )
}

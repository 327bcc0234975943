//! Tells whether the eyes rest on the cross.

use std::cell::{Cell, RefCell};

use tacit_gaze::Calibration;
use tacit_gaze::calibration::State;

use crate::browser::Sleep;
use crate::presenter::Presenter;
use crate::storage::Credentials;
use crate::{api, own_gaze};

const REST_MS: f64 = 300.0;
/// From the middle, in fractions of each side. The middles of slots are 0.25 away on one side or both.
const RADIUS: f64 = 0.17;

/// Until there is a calibration, the eyes never rest, and the screen's time-out ends it.
#[derive(Default)]
pub struct Fixation {
    calibration: RefCell<Option<Calibration>>,
    since_ms: Cell<Option<f64>>,
}

impl Fixation {
    pub async fn keep_calibrated<T>(&self, credentials: &Credentials) -> T {
        loop {
            let latest =
                api::calibration(credentials).await.ok().map(|document| document.calibration);
            if let Some(ready) = latest.filter(|calibration| calibration.state == State::Ready) {
                self.calibration.replace(Some(ready));
            }
            let has_one = self.calibration.borrow().is_some();
            Sleep::new(if has_one { 30_000 } else { 2_000 }).await;
        }
    }

    /// Starts afresh, or stops.
    pub fn watch(&self, presenter: &Presenter, is_wanted: bool) {
        presenter.take_frames(is_wanted);
        self.since_ms.set(None);
    }

    pub fn has_rested(&self, presenter: &Presenter) -> bool {
        let calibration = self.calibration.borrow();
        presenter.take_frames(true).into_iter().any(|seen| {
            let point = calibration
                .as_ref()
                .and_then(|calibration| own_gaze::point(calibration, &seen.sample));
            let (is_on, time_ms) = (
                point.is_some_and(|at| (at.x - 0.5).hypot(at.y - 0.5) < RADIUS),
                seen.sample.time_ms,
            );
            self.since_ms.update(|since_ms| since_ms.or(Some(time_ms)).filter(|_| is_on));
            self.since_ms.get().is_some_and(|since_ms| time_ms - since_ms >= REST_MS)
        })
    }
}

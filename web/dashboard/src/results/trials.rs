//! The trials on one surface, fetched as they are needed.

use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::Paged;
use tacit_protocol::analysis::Trial;
use uuid::Uuid;

use super::surfaces::Shown;
use crate::stimulus::trail::Trail;
use crate::ui::*;
use crate::{api, session};

/// Trials are large, so they come this many at a time.
const TRIALS_AT_ONCE: usize = 25;

pub struct Fetched {
    /// Without its points, which are in `trail`.
    pub trial: Trial,
    pub trail: Trail,
    /// Whether it is known to be in the results. One that was asked for by its session may not be.
    pub counts: bool,
}

#[derive(Clone, Copy)]
pub struct Trials {
    shown: Shown,
    pub fetched: RwSignal<Vec<Fetched>>,
}

impl Trials {
    pub fn on(shown: Shown) -> Self {
        Self { shown, fetched: RwSignal::new(Vec::new()) }
    }

    pub fn of<U>(self, session: Uuid, read: impl FnOnce(&Fetched) -> U) -> Option<U> {
        self.fetched.read().iter().find(|one| one.trial.session_id == session).map(read)
    }

    fn keep(self, trials: &[Trial], counts: bool) {
        self.fetched.update(|fetched| {
            for trial in trials {
                match fetched.iter_mut().find(|one| one.trial.session_id == trial.session_id) {
                    Some(known) => known.counts |= counts,
                    None => {
                        let bare = Trial { points: Vec::new(), ..trial.clone() };
                        fetched.push(Fetched { trial: bare, trail: trail(trial), counts });
                    }
                }
            }
        });
    }

    /// Fetches the first trials, and offers the rest.
    pub fn load(self) -> AnyView {
        let offset = RwSignal::new(0);
        let page = Remote::<Paged<Trial>>::at(move || {
            let paging = [
                ("offset", Some(offset.get().to_string())),
                ("limit", Some(TRIALS_AT_ONCE.to_string())),
            ];
            api::query(self.shown.path("/trials"), &paging)
        });
        let everyone = RwSignal::new(false);
        Effect::new(move || {
            let Some(page) = page.get() else { return };
            self.keep(&page.items, true);
            if let Some(next) = page.next_offset.filter(|_| everyone.get()) {
                offset.set(next);
            }
        });
        page.view(move |page| {
            let (Some(loaded), total) = (page.next_offset, page.total) else { return nothing() };
            live(move || match everyone.get() {
                true => progress("Loading participants".into(), loaded as f64 / total as f64),
                false => row(views![
                    muted(format!("Scanpaths, replay and the list hold the first {loaded} of {total} participants.")),
                    button("Load all").on(move || everyone.set(true)),
                ]),
            })
        })
    }

    /// Fetches one session's trial if it is not among those, and says if it does not count.
    pub fn load_one(self, session: Uuid) -> AnyView {
        if self.of(session, |known| known.counts) == Some(true) {
            return nothing();
        }
        let page = Remote::<Paged<Trial>>::at(move || {
            api::query(self.shown.path("/trials"), &[("session", Some(session.to_string()))])
        });
        page.once(move |page| {
            self.keep(&page.items, false);
            match page.items.first().map(|trial| trial.exclusion) {
                None => notice(Tone::Neutral, "The chosen participant has no trial here."),
                Some(None) => nothing(),
                Some(Some(why)) => notice(
                    Tone::Warning,
                    format!("This trial does not count. {}", session::trial_exclusion(why)),
                ),
            }
        })
    }
}

pub fn point(x: f32, y: f32) -> StimulusPoint {
    StimulusPoint::new(x.into(), y.into())
}

fn trail(trial: &Trial) -> Trail {
    let windows = trial
        .scroll
        .iter()
        .map(|key| (key.time_ms.into(), key.top.into(), (key.top + key.height).into()));
    let mut points: Vec<(f64, _)> =
        trial.points.iter().map(|at| (at.time_ms.into(), point(at.x, at.y))).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    Trail { points, windows: windows.collect() }
}

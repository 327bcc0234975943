//! Heatmaps, scanpaths and replay, for one person or for all.

use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::Paged;
use tacit_protocol::analysis::{Heatmap, Trial};
use uuid::Uuid;

use super::Lens;
use super::surfaces::{self, Shown};
use crate::api;
use crate::stage::canvas::{Drawn, Pen};
use crate::stage::heat;
use crate::stage::trail::{self, Trail};
use crate::ui::*;

/// Trials are large, so they come this many at a time.
const TRIALS_AT_ONCE: usize = 25;
/// A moving heatmap holds a second of gaze, and moves on four times a second.
const HEAT_WINDOW_MS: f64 = 1_000.0;
const HEAT_STEP_MS: f64 = 250.0;
/// A scanpath on a moving stimulus reaches back this far.
const PATH_MS: f64 = 3_000.0;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Heatmap,
    Scanpaths,
    Replay,
}

const MODES: [(Mode, &str); 3] =
    [(Mode::Heatmap, "Heatmap"), (Mode::Scanpaths, "Scanpaths"), (Mode::Replay, "Replay")];

#[derive(Clone, Copy)]
struct Viewer {
    shown: Shown,
    mode: Bind<Mode>,
    person: Bind<Option<Uuid>>,
    /// Whether a moving stimulus's heatmap covers all of its time.
    whole: Bind<bool>,
    /// Those that have been fetched.
    trials: RwSignal<Vec<(Trial, Trail)>>,
}

pub fn page(lens: Lens) -> AnyView {
    lens.tab(|lens| surfaces::choose(lens, explore))
}

fn explore(shown: Shown) -> AnyView {
    if shown.surface.read_value().trials == 0 {
        return surfaces::no_gaze();
    }
    let (mode, person, whole) = (Bind::new(Mode::Heatmap), Bind::new(None), Bind::new(false));
    let viewer = Viewer { shown, mode, person, whole, trials: RwSignal::new(Vec::new()) };
    let (stage, heatmap) = (shown.stage, viewer.heatmap());
    let draw = move |pen: &Pen| match (mode.get(), heatmap.get()) {
        (Mode::Heatmap, None) => Ok(()),
        (Mode::Heatmap, Some(map)) => heat::draw(pen, map.columns as usize, &map.values),
        _ => viewer.draw_people(pen),
    };
    stage.follow(move |time_ms| {
        let (trials, id) =
            (viewer.trials.read(), person.get().filter(|_| mode.get() == Mode::Replay)?);
        trials.iter().find(|(trial, _)| trial.session_id == id)?.1.window_at(time_ms)
    });
    let people = move || {
        let mut options = choices([(None, "Everyone")]);
        options.extend(
            viewer
                .trials
                .read()
                .iter()
                .map(|(trial, _)| (Some(trial.session_id), trial.pseudonym.clone())),
        );
        options
    };
    let name = move || {
        MODES
            .iter()
            .find(|(known, _)| *known == mode.get())
            .map_or("", |known| known.1)
            .to_lowercase()
    };
    let choices = views![
        keyed(people, move |options| Field::new("Participant").select(options, person)),
        shown.download_button(name),
    ];
    let heat_key = move || {
        let basis = live(move || {
            let Some(map) = heatmap.get() else { return nothing() };
            let counts = [
                format::count(map.fixations, "fixation"),
                format::count(map.trials, "participant"),
            ];
            muted(counts.join(" of "))
        });
        let all_time = stage.moves().then(|| Field::new("Over the whole time").check(whole));
        views![block("toolbar", views![basis, all_time, heat::legend()]), heatmap.status()]
    };
    let more = viewer.load_trials();
    let content = views![
        block("toolbar", views![segmented("View", crate::ui::choices(MODES), mode), row(choices)]),
        stage.view("Gaze over the stimulus", draw, nothing()),
        when(move || stage.moves() || mode.get() == Mode::Replay, move || stage.player.controls()),
        when(move || mode.get() == Mode::Heatmap, heat_key),
        more,
    ];
    block("card", content)
}

impl Viewer {
    fn heatmap(self) -> Remote<Heatmap> {
        let (stage, middle_ms) = (self.shown.stage, RwSignal::new(0.0));
        let heatmap = Remote::at(move || {
            let middle_ms = (stage.moves() && !self.whole.get()).then(|| middle_ms.get());
            let end = |side: f64| {
                middle_ms.map(|ms: f64| (ms + side * HEAT_WINDOW_MS / 2.0).max(0.0).to_string())
            };
            let person = self.person.get().map(String::from);
            api::query(
                self.shown.path("/heatmap"),
                &[("session", person), ("from_ms", end(-1.0)), ("to_ms", end(1.0))],
            )
        });
        // One request at a time, so that a slow server skips steps instead of falling behind.
        Effect::new(move || {
            let wanted_ms = (stage.player.time_ms.get() / HEAT_STEP_MS).round() * HEAT_STEP_MS;
            let free = self.mode.get() == Mode::Heatmap && !heatmap.is_waiting();
            if free && wanted_ms != middle_ms.get_untracked() {
                middle_ms.set(wanted_ms);
            }
        });
        heatmap
    }

    /// Fetches the first trials, and offers the rest.
    fn load_trials(self) -> AnyView {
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
            self.trials.update(|trials| {
                for trial in &page.items {
                    if trials.iter().all(|(known, _)| known.session_id != trial.session_id) {
                        trials.push((Trial { points: Vec::new(), ..trial.clone() }, trail(trial)));
                    }
                }
            });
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

    fn draw_people(self, pen: &Pen) -> Drawn {
        let (person, stage, trials) = (self.person.get(), self.shown.stage, self.trials.read());
        let (time_ms, alone) = (stage.player.time_ms.get(), person.is_some() || trials.len() == 1);
        let period = if stage.moves() { time_ms - PATH_MS..=time_ms } else { 0.0..=f64::MAX };
        for (index, (trial, trail)) in trials.iter().enumerate() {
            if person.is_some_and(|id| id != trial.session_id) {
                continue;
            }
            match self.mode.get() {
                Mode::Replay => trail.draw(pen, time_ms, index, alone)?,
                _ => scanpath(pen, trial, |ms| period.contains(&ms), index, alone)?,
            }
        }
        Ok(())
    }
}

fn point(x: f32, y: f32) -> StimulusPoint {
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

/// Fixations as discs whose area grows with their length, numbered if they are one person's.
fn scanpath(
    pen: &Pen,
    trial: &Trial,
    is_shown: impl Fn(f64) -> bool,
    person: usize,
    alone: bool,
) -> Drawn {
    let fixations =
        trial.fixations.iter().enumerate().filter(|(_, one)| is_shown(one.start_ms.into()));
    let (size, opacity) = if alone { (0.7, 0.85) } else { (0.35, 0.5) };
    let colour = trail::colour(person, opacity);
    pen.line(fixations.clone().map(|(_, one)| point(one.x, one.y)), 3.0 * size, &colour);
    for (index, one) in fixations {
        let centre = point(one.x, one.y);
        pen.disc(centre, size * f64::from(one.duration_ms).clamp(200.0, 2_000.0).sqrt(), &colour)?;
        if alone {
            pen.text(centre, 11.0, "#fff", &(index + 1).to_string())?;
        }
    }
    Ok(())
}

//! Heatmaps, scanpaths and replay, for one person or for all.

use tacit_protocol::analysis::{Heatmap, Trial};
use uuid::Uuid;

use super::surfaces::{self, Shown};
use super::trials::{Fetched, Trials, point};
use crate::api;
use crate::stimulus::canvas::{Drawn, Pen};
use crate::stimulus::heat;
use crate::stimulus::trail;
use crate::study::{Filter, PARTICIPANT};
use crate::ui::*;

/// A moving heatmap holds a second of gaze, and moves on four times a second.
const HEAT_WINDOW_MS: f64 = 1_000.0;
const HEAT_STEP_MS: f64 = 250.0;
/// A scanpath on a moving stimulus reaches back this far.
const PATH_MS: f64 = 3_000.0;
const MOST_GROUPS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Heatmap,
    Scanpaths,
    Replay,
    SideBySide,
}

const MODES: [(Mode, &str); 4] = [
    (Mode::Heatmap, "Heatmap"),
    (Mode::Scanpaths, "Scanpaths"),
    (Mode::Replay, "Replay"),
    (Mode::SideBySide, "Side by side"),
];

impl Mode {
    /// As the address and a file's name have it.
    fn name(self) -> String {
        MODES.iter().find(|(mode, _)| *mode == self).map_or("", |(_, label)| label).to_lowercase()
    }

    fn named(name: Option<String>) -> Self {
        let mut modes = MODES.into_iter().map(|(mode, _)| mode);
        modes.find(|mode| Some(mode.name()) == name).unwrap_or(Self::Heatmap)
    }
}

#[derive(Clone, Copy)]
struct Viewer {
    shown: Shown,
    mode: Bind<Mode>,
    person: Bind<Option<Uuid>>,
    /// Whether a moving stimulus's heatmap covers all of its time.
    whole: Bind<bool>,
    trials: Trials,
}

pub fn page(filter: Filter) -> AnyView {
    filter.view(|filter| surfaces::choose(filter, explore))
}

fn explore(shown: Shown) -> AnyView {
    let address = shown.filter.study.address;
    let person = address.parameter(PARTICIPANT, &[]).parsed::<Uuid>();
    if shown.surface.read_value().trials == 0 && person.peek().is_none() {
        return surfaces::no_gaze();
    }
    let mode =
        address.parameter("view", &[]).map(Mode::named, |name, mode| *name = Some(mode.name()));
    let (whole, trials) = (Bind::new(false), Trials::on(shown));
    let viewer = Viewer { shown, mode, person, whole, trials };
    let (stimulus, heatmap) = (shown.stimulus, viewer.heatmap());
    let draw = move |pen: &Pen| match (mode.get(), heatmap.get()) {
        (Mode::Heatmap, None) => Ok(()),
        (Mode::Heatmap, Some(map)) => heat::draw(pen, map.columns as usize, &map.values),
        _ => viewer.draw_people(pen),
    };
    stimulus.follow(move |time_ms| {
        let id = person.get().filter(|_| mode.get() == Mode::Replay)?;
        trials.of(id, |one| one.trail.window_at(time_ms))?
    });
    let name = move || {
        let who = person.get().and_then(|id| trials.of(id, |one| one.trial.pseudonym.clone()));
        who.into_iter().fold(mode.get().name(), |name, who| format!("{name}, {who}"))
    };
    let choices = views![
        keyed(
            move || viewer.people(),
            move |options| Field::new("Participant").select(options, person)
        ),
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
        let all_time = stimulus.moves().then(|| Field::new("Over the whole time").check(whole));
        views![block("toolbar", views![basis, all_time, heat::legend()]), heatmap.status()]
    };
    let one = views![
        keyed(move || person.get(), move |id| id.map_or_else(nothing, |id| trials.load_one(id))),
        stimulus.view("Gaze over the stimulus", draw, nothing()),
        when(
            move || stimulus.moves() || mode.get() == Mode::Replay,
            move || stimulus.player.controls()
        ),
        when(move || mode.get() == Mode::Heatmap, heat_key),
        trials.load(),
    ];
    let is_split = move || mode.get() == Mode::SideBySide;
    let content = views![
        block(
            "toolbar",
            views![
                segmented("View", crate::ui::choices(MODES), mode),
                view! { <div hidden=is_split>{row(choices)}</div> }
            ]
        ),
        view! { <div hidden=is_split>{block("stack", one)}</div> },
        when(is_split, move || side_by_side(shown)),
    ];
    block("card", content)
}

/// Each condition's or group's heatmap, over the whole time.
fn side_by_side(shown: Shown) -> AnyView {
    let groups = shown.filter.groups();
    let one = move |group: String| {
        let (own, name) = (shown.another(), Some(group.clone()));
        let heatmap = Remote::<Heatmap>::at(move || shown.path_of_group("/heatmap", name.clone()));
        let draw = move |pen: &Pen| {
            heatmap.get().map_or(Ok(()), |map| heat::draw(pen, map.columns as usize, &map.values))
        };
        let basis = heatmap.view(|map| muted(format::count(map.trials, "participant")));
        let picture = own.view(&format!("The gaze of {group}"), draw, nothing());
        block("stack", views![block("toolbar", views![view! { <h3>{group}</h3> }, basis]), picture])
    };
    keyed(
        move || groups.get(),
        move |groups| match groups.len() {
            0 | 1 => empty(
                Icon::People,
                "Nothing to compare",
                "Give the study conditions, or split it by an answer, a link's parameter or a tag.",
            ),
            count => views![
                block("halves", list(groups.into_iter().take(MOST_GROUPS).map(one))),
                (count > MOST_GROUPS).then(|| muted(format!(
                    "These are the first {MOST_GROUPS} of {count} groups."
                ))),
                heat::legend(),
            ],
        },
    )
}

impl Viewer {
    /// Those in the results, and whoever the address chooses.
    fn people(self) -> Vec<(Option<Uuid>, String)> {
        let (person, fetched) = (self.person.get(), self.trials.fetched.read());
        let offered =
            fetched.iter().filter(|one| one.counts || person == Some(one.trial.session_id));
        let mut options = choices([(None, "Everyone")]);
        options
            .extend(offered.map(|one| (Some(one.trial.session_id), one.trial.pseudonym.clone())));
        if options.iter().all(|(id, _)| *id != person) {
            options.push((person, format::MISSING.into()));
        }
        options
    }

    fn heatmap(self) -> Remote<Heatmap> {
        let (stimulus, middle_ms) = (self.shown.stimulus, RwSignal::new(0.0));
        let heatmap = Remote::at(move || {
            let middle_ms = (stimulus.moves() && !self.whole.get()).then(|| middle_ms.get());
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
            let wanted_ms = (stimulus.player.time_ms.get() / HEAT_STEP_MS).round() * HEAT_STEP_MS;
            let free = self.mode.get() == Mode::Heatmap && !heatmap.is_waiting();
            if free && wanted_ms != middle_ms.get_untracked() {
                middle_ms.set(wanted_ms);
            }
        });
        heatmap
    }

    fn draw_people(self, pen: &Pen) -> Drawn {
        let (person, stimulus, trials) =
            (self.person.get(), self.shown.stimulus, self.trials.fetched.read());
        let (time_ms, alone) =
            (stimulus.player.time_ms.get(), person.is_some() || trials.len() == 1);
        let period = if stimulus.moves() { time_ms - PATH_MS..=time_ms } else { 0.0..=f64::MAX };
        for (index, Fetched { trial, trail, counts }) in trials.iter().enumerate() {
            if person.map_or(!counts, |id| id != trial.session_id) {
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

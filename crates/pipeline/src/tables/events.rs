//! All that happened in a session, on the gaze's clock.

use std::io::Result;

use tacit_gaze::geometry::ScreenPx;
use tacit_protocol::timeline::{Response, Timeline};

use super::table::{Emit, Input, Kind, Rows, Table, columns, row};
use super::{TRIAL, trial_id};
use crate::episodes::{EpisodeKind, episodes};

pub const EVENTS: Table = Table {
    name: "events",
    rows: Rows::IncludedSessions(events),
    own_columns: |_| {
        columns(&[
            TRIAL,
            ("time", Kind::Number(2), "Milliseconds on the session's clock, as in gaze."),
            (
                "event",
                Kind::Text,
                "step, stimulus, text or task at their start; onset of a trial's screen, sound or marker; sound; response; click; or pause, for a time without the stimulus.",
            ),
            ("name", Kind::Text, "The onset's name, or the response's key or place."),
            ("duration", Kind::Number(1), "Milliseconds, where it has any."),
            ("x", Kind::Number(2), "A click's screen pixels from the left edge."),
            ("y", Kind::Number(2), "From the top edge."),
        ])
    },
};

#[derive(Default)]
struct Happening {
    time_ms: f64,
    event: &'static str,
    name: Option<String>,
    duration_ms: Option<f64>,
    point: Option<ScreenPx>,
}

fn at(event: &'static str, time_ms: f64) -> Happening {
    Happening { time_ms, event, ..Happening::default() }
}

fn happenings(input: &Input, timeline: &Timeline) -> Vec<Happening> {
    let lasting = |event, start_ms, end_ms: f64| Happening {
        duration_ms: Some(end_ms - start_ms),
        ..at(event, start_ms)
    };
    let mut all: Vec<_> =
        timeline.steps.iter().map(|span| lasting("step", span.start_ms, span.end_ms)).collect();
    let shown =
        input.study.designs.get(&input.entry.revision).map(|design| episodes(timeline, design));
    // Trials have onsets of their own.
    let shown = shown
        .into_iter()
        .flatten()
        .filter(|it| it.kind != EpisodeKind::Stimulus || timeline.trial_at(it.start_ms).is_none());
    all.extend(shown.map(|it| lasting(it.kind.name(), it.start_ms, it.end_ms)));
    for span in &timeline.trials {
        let own = input.experiments.iter().filter(|experiment| experiment.step == span.step);
        let onsets = own
            .flat_map(|experiment| experiment.onsets(span))
            .filter(|onset| onset.1 < span.end_ms);
        all.extend(
            onsets.map(|(name, time_ms)| Happening { name: Some(name), ..at("onset", time_ms) }),
        );
    }
    all.extend(timeline.sounds_ms.iter().map(|&time_ms| at("sound", time_ms)));
    let in_trials =
        timeline.trials.iter().flat_map(|span| &span.screens).flat_map(|it| &it.response);
    let response = |Response { time_ms, value }: &Response| Happening {
        name: Some(value.clone()),
        ..at("response", *time_ms)
    };
    all.extend(in_trials.chain(&timeline.responses).map(response));
    all.extend(
        timeline
            .presses
            .iter()
            .map(|press| Happening { point: Some(press.point), ..at("click", press.time_ms) }),
    );
    all.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
    all
}

fn events(input: Input, emit: Emit) -> Result<()> {
    let timeline = input.sessions.timeline(input.entry)?;
    // What a session went on to do after it was analysed is no part of these results.
    let end_ms = input.sessions.events(input.entry)?.0.last().map_or(f64::MAX, |step| step.end_ms);
    for happening in happenings(&input, &timeline).into_iter().filter(|it| it.time_ms <= end_ms) {
        let Happening { time_ms, event, name, duration_ms, point } = happening;
        let row = timeline.trial_at(time_ms).filter(|_| event != "step").map(trial_id);
        let trial = row.as_ref().or(timeline.step_at(time_ms).map(|span| &span.step));
        emit(&row![
            trial,
            time_ms,
            event,
            name.as_ref(),
            duration_ms,
            point.map(|at| at.x),
            point.map(|at| at.y)
        ])?;
    }
    Ok(())
}

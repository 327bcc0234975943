//! All that was recorded of one session, on one clock.

use tacit_gaze::Sample;
use tacit_gaze::calibration::Period;
use tacit_gaze::geometry::Screen;
use tacit_gaze::statistics::median;
use tacit_protocol::batch::Batch;
use tacit_protocol::event::{Event, EventKind};
use tacit_protocol::session::NewRun;
use tacit_protocol::timeline::Timeline;

use crate::replay::TimelineBuilder;
use crate::screens;
use crate::setup::Setup;

pub struct Record {
    /// In order of time. There are none once the study's retention rule has deleted them.
    pub samples: Vec<Sample>,
    pub timeline: Timeline,
    /// At least one. The last is the one that was used last.
    pub setups: Vec<Setup>,
}

#[derive(Debug, thiserror::Error)]
#[error("a batch is of run {0}, which the session does not have")]
pub struct UnknownRun(u32);

#[derive(Default)]
pub struct RecordBuilder {
    runs: Vec<HeardRun>,
    samples: Vec<Sample>,
}

struct HeardRun {
    setup: NewRun,
    offset_ms: f64,
    events: Vec<Event>,
    end_ms: f64,
    /// When there were samples of each feature version. Gaps and infrared samples have none.
    versions: Vec<(Option<u16>, Period)>,
}

impl Record {
    /// Stands in until a session has a run.
    pub fn unknown_screen() -> Screen {
        Screen::estimated(1280.0, 800.0)
    }
}

impl RecordBuilder {
    /// Adds the next run. One that names no camera or rig is taken to keep the last.
    pub fn add_run(&mut self, mut setup: NewRun, offset_ms: f64) {
        if let Some(earlier) = self.runs.last() {
            setup.camera = setup.camera.or_else(|| earlier.setup.camera.clone());
            setup.rig = setup.rig.or_else(|| earlier.setup.rig.clone());
        }
        let (events, versions) = Default::default();
        self.runs.push(HeardRun { setup, offset_ms, events, end_ms: f64::MIN, versions });
    }

    /// A run's batches come in order. `end_ms` is the latest time that the batch had when it came,
    /// which outlives its samples.
    pub fn add_batch(&mut self, batch: Batch, end_ms: Option<f64>) -> Result<(), UnknownRun> {
        let run = self.runs.get_mut(batch.run.saturating_sub(1) as usize);
        let run = run.ok_or(UnknownRun(batch.run))?;
        let (offset_ms, version) = (run.offset_ms, batch.webcam_version());
        run.end_ms = end_ms.map_or(run.end_ms, |end_ms| run.end_ms.max(end_ms + offset_ms));
        let shifted =
            |event: Event| Event::new(event.time_ms + offset_ms, later(event.kind, offset_ms));
        run.events.extend(batch.events.into_iter().map(shifted));
        if let Some((first, last)) = batch.samples.first().zip(batch.samples.last()) {
            let (start_ms, end_ms) = (first.time_ms + offset_ms, last.time_ms + offset_ms);
            match run.versions.last_mut() {
                Some((known, stretch))
                    if known.zip(version).is_none_or(|(known, own)| known == own) =>
                {
                    *known = known.or(version);
                    (stretch.start_ms, stretch.end_ms) =
                        (stretch.start_ms.min(start_ms), stretch.end_ms.max(end_ms));
                }
                _ => run.versions.push((version, Period { start_ms, end_ms })),
            }
        }
        let shifted = |sample: Sample| Sample { time_ms: sample.time_ms + offset_ms, ..sample };
        self.samples.extend(batch.samples.into_iter().map(shifted));
        Ok(())
    }

    pub fn finish(mut self) -> Record {
        self.samples.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        let first = self.runs.first().map_or(Record::unknown_screen(), |run| run.setup.screen);
        let (mut timeline, mut used) = (TimelineBuilder::new(first), Vec::new());
        let last = self.runs.last().map(|run| run.setup.clone());
        let versions = self.runs.iter().flat_map(|run| &run.versions);
        let first_version = versions.filter_map(|(version, _)| *version).next().unwrap_or(1);
        let heads = self.samples.iter().filter_map(|sample| Some(sample.webcam()?.head.position));
        let distance_mm = median(heads.map(|at| f64::from(at.z)).filter(|&z_mm| z_mm > 0.0));
        for HeardRun { mut setup, mut events, end_ms, versions, .. } in self.runs {
            events.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
            screens::doubt_sizes(&mut setup.screen, &mut events, distance_mm);
            for (screen, during) in screens::in_use(setup.screen, &events) {
                used.extend(versions.iter().filter_map(|&(feature_version, stretch)| {
                    let start_ms = stretch.start_ms.max(during.start_ms);
                    let end_ms = stretch.end_ms.min(during.end_ms);
                    (start_ms <= end_ms).then(|| Setup {
                        camera: setup.camera.clone(),
                        screen,
                        rig: setup.rig.clone(),
                        feature_version: feature_version.unwrap_or(first_version),
                        stretches: vec![Period { start_ms, end_ms }],
                    })
                }));
            }
            timeline.add_run(setup.screen, events, end_ms);
        }
        let timeline = timeline.finish();
        let mut setups = distinct(used, timeline.screen);
        if setups.is_empty() {
            let (camera, rig) = last.map_or((None, None), |run| (run.camera, run.rig));
            let (screen, stretches) = (timeline.screen, Vec::new());
            setups.push(Setup { camera, screen, rig, feature_version: first_version, stretches });
        }
        Record { samples: self.samples, timeline, setups }
    }
}

fn later(mut kind: EventKind, offset_ms: f64) -> EventKind {
    if let EventKind::Presented { end_ms, .. } | EventKind::Fixated { end_ms, .. } = &mut kind {
        *end_ms += offset_ms;
    }
    kind
}

/// Joins the uses of each setup, and gives all the pixels of the session's `screen`.
fn distinct(used: Vec<Setup>, screen: Screen) -> Vec<Setup> {
    let mut setups: Vec<Setup> = Vec::new();
    for mut setup in used {
        let on_session_screen = Setup { screen, ..setup.clone() };
        setup.screen = match setup.is_same(&on_session_screen) {
            true => screen,
            false => {
                Screen { width_px: screen.width_px, height_px: screen.height_px, ..setup.screen }
            }
        };
        if let Some(index) = setups.iter().position(|known| known.is_same(&setup)) {
            let mut known = setups.remove(index);
            known.stretches.append(&mut setup.stretches);
            setup = known;
        }
        setups.push(setup);
    }
    setups
}

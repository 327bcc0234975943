//! From a session's gaze to its trials. It needs no eye features, so it can be done again at any
//! time, with other settings.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::Screen;
use tacit_gaze::measures::{FixationFilter, FixationLimits, GazeSample, during};
use tacit_gaze::warmup;
use tacit_protocol::analysis::{AnalysisSettings, TrialExclusion, TrialQuality};
use tacit_protocol::study::{Design, StepKind};
use tacit_protocol::timeline::{StepSpan, Timeline, TrialSpan};
use uuid::Uuid;

use crate::experiment::RowLooks;
use crate::gaze::SessionGaze;
use crate::placing::{Placer, Span, trial_loss, unplaced};
use crate::quality::{QualityMeasures, SetupQuality};
use crate::surface::StimulusSurface;
use crate::trial::{Track, TrialRecord};
use crate::trial_quality::{Judge, is_late};

/// A stimulus that was seen this far is whole, though its step's end never came.
const WHOLE_SHARE: f64 = 0.95;

/// All that decides an analysis, besides the session.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub version: u32,
    pub settings: AnalysisSettings,
}

impl Recipe {
    /// Raise it when the same gaze and settings would give other trials. Stored results stay, and
    /// their owners are offered the new analysis.
    pub const VERSION: u32 = 2;

    pub fn new(settings: AnalysisSettings) -> Self {
        Self { version: Self::VERSION, settings }
    }

    /// Whether it corrects each person's times by their own fitted lag. That also takes out how
    /// fast their eyes react, so only results that were made so go on being so.
    pub fn uses_fitted_lag(&self) -> bool {
        self.version == 1
    }

    /// What is taken off the times of a session's frames: the equipment's lag alone, as it was
    /// measured or else as the study assumes it.
    pub fn lag_ms(&self, fitted_ms: f64, measured_ms: Option<f64>, infrared: bool) -> f64 {
        match measured_ms {
            _ if self.uses_fitted_lag() => fitted_ms,
            Some(lag_ms) => lag_ms,
            None if infrared => 0.0,
            None => self.settings.camera_lag_ms,
        }
    }
}

pub struct AnalysisInput<'a> {
    pub timeline: &'a Timeline,
    pub design: &'a Design,
    /// The length of each video, by its id.
    pub videos_ms: &'a HashMap<Uuid, f64>,
    /// Those of [`crate::surfaces`], with the study's reference layouts for the pages.
    pub surfaces: &'a [StimulusSurface],
    pub measures: &'a QualityMeasures,
}

pub struct Analysed {
    pub lag_ms: f64,
    pub trials: Vec<TrialRecord>,
    /// Those of Trials steps, in order of time.
    pub rows: Vec<RowLooks>,
    /// The frames that are on no surface.
    pub rest: Track,
}

/// `gaze` has the fitted lag.
pub fn analyse(input: &AnalysisInput, gaze: SessionGaze, recipe: &Recipe) -> Analysed {
    let AnalysisInput { timeline, surfaces, measures, .. } = *input;
    let lag_ms = recipe.lag_ms(gaze.lag_ms, measures.camera_lag_ms, measures.infrared);
    let is_late = is_late(gaze.lag_ms, lag_ms);
    let SessionGaze { samples, stretches, .. } = gaze.with_lag(lag_ms);
    let (judge, setup_at) =
        (Judge { stretches: &stretches, lag_ms, is_late }, measures.setup_finder());
    let AnalysisSettings { min_fixation_ms, max_gap_ms, merge_distance_deg, .. } = recipe.settings;
    let limits =
        FixationLimits { min_duration_ms: min_fixation_ms, max_gap_ms, merge_distance_deg };
    // Each camera has its own noise, and each screen its own degrees.
    let scale = |(index, SetupQuality { screen, distance_mm, .. })| {
        let is_own = |sample: &&GazeSample| setup_at(sample.time_ms + lag_ms) == index;
        let own: Vec<_> = samples.iter().filter(is_own).copied().collect();
        let distance_mm = Option::unwrap_or(distance_mm, Screen::TYPICAL_DISTANCE_MM);
        let degree_px = [screen.width_px / screen.width_mm, screen.height_px / screen.height_mm]
            .map(|px_per_mm| distance_mm.to_radians() * px_per_mm);
        (FixationFilter::with_limits(&screen, &own, distance_mm, limits), degree_px)
    };
    let scales: Vec<_> = measures.all_setups().into_iter().enumerate().map(scale).collect();

    let mut spans = spans(timeline, surfaces);
    let trial = |surface: &StimulusSurface| {
        let (step, spans) = spans.remove(surface.id.as_str())?;
        let (filter, degree_px) = &scales[setup_at(spans[0].start_ms.midpoint(spans[0].end_ms))];
        // The time between two visits to a page is spent on other pages.
        let breaks = spans.windows(2).filter(|_| surface.source.url().is_none());
        let break_ms = breaks.map(|pair| pair[1].start_ms - pair[0].end_ms).fold(0.0, f64::max);
        let (scanpath, track) =
            Placer::new(timeline, surface).trial(spans, &samples, filter, *degree_px)?;
        let quality = judge.quality(&track.frames, break_ms);
        let is_cut_short = step.is_some_and(|step| is_cut_short(input, step, scanpath.duration_ms));
        let exclusion = exclusion(is_cut_short, scanpath.data_loss, &quality, &recipe.settings);
        Some(TrialRecord { surface: surface.id.clone(), exclusion, quality, scanpath, track })
    };
    let trials: Vec<TrialRecord> = surfaces.iter().filter_map(trial).collect();
    let row = |(span, attempts): (&TrialSpan, u32)| {
        let trials = input.design.step(&span.step)?.trials()?;
        let is_practice = trials
            .trial(span.row, 0)
            .ok()
            .filter(|_| (span.row as usize) < trials.table.rows.len())?
            .practice;
        let frames: Vec<_> =
            during(&samples, span.start_ms, span.end_ms).iter().map(unplaced).collect();
        let (quality, data_loss) =
            (judge.quality(&frames, 0.0), trial_loss(&[Span::trial(span)], &frames));
        // A trial that is too short to hold a frame has no gaze either.
        let exclusion =
            exclusion(!span.completed, data_loss.or(Some(1.0)), &quality, &recipe.settings);
        let exclusion = is_practice.then_some(TrialExclusion::Practice).or(exclusion);
        let (filter, _) = &scales[setup_at(span.start_ms.midpoint(span.end_ms))];
        Some(RowLooks {
            attempts,
            exclusion,
            quality,
            data_loss,
            ..RowLooks::new(trials, span, &samples, filter)
        })
    };
    let rows = last_attempts(timeline).into_iter().filter_map(row).collect();
    let placed = trials.iter().flat_map(|trial| &trial.track.frames);
    let placed: HashSet<u64> = placed.map(|frame| frame.time_ms.to_bits()).collect();
    let rest = samples.iter().filter(|sample| !placed.contains(&sample.time_ms.to_bits()));
    Analysed {
        lag_ms,
        trials,
        rows,
        rest: Track { frames: rest.map(unplaced).collect(), ..Track::default() },
    }
}

/// The last time that each row was shown, with how often it was begun.
fn last_attempts(timeline: &Timeline) -> Vec<(&TrialSpan, u32)> {
    let mut rows = HashMap::new();
    for span in &timeline.trials {
        let (last, attempts) = rows.entry((&span.step, span.row)).or_insert((span, 0));
        (*last, *attempts) = (span, *attempts + 1);
    }
    let mut rows = Vec::from_iter(rows.into_values());
    rows.sort_by(|a, b| a.0.start_ms.total_cmp(&b.0.start_ms));
    rows
}

fn exclusion(
    is_cut_short: bool,
    data_loss: Option<f64>,
    quality: &TrialQuality,
    settings: &AnalysisSettings,
) -> Option<TrialExclusion> {
    if is_cut_short && !settings.include_cut_short {
        return Some(TrialExclusion::CutShort);
    }
    if data_loss > Some(settings.max_trial_data_loss) {
        return Some(TrialExclusion::DataLoss);
    }
    (quality.expected_error_deg > Some(settings.max_trial_expected_error_deg))
        .then_some(TrialExclusion::ExpectedError)
}

/// A client need not report the ends of steps, so one without an end is judged by what was seen.
fn is_cut_short(input: &AnalysisInput, span: &StepSpan, seen_ms: f64) -> bool {
    let planned_ms = input.design.step(&span.step).and_then(|step| match step.kind {
        StepKind::Warmup => Some(warmup::DURATION_MS),
        StepKind::Picture { duration_ms, .. } => Some(duration_ms.into()),
        StepKind::Video { stimulus, .. } => input.videos_ms.get(&stimulus).copied(),
        _ => None,
    });
    let went_on = || input.timeline.steps.last().is_some_and(|last| last.step != span.step);
    !span.completed
        && planned_ms.map_or_else(|| !went_on(), |planned_ms| seen_ms < WHOLE_SHARE * planned_ms)
}

type Presentation<'a> = (Option<&'a StepSpan>, Vec<Span<'a>>);

/// Each surface's spans. Where a reload made a step start again, only its last presentation counts.
fn spans<'a>(
    timeline: &'a Timeline,
    surfaces: &'a [StimulusSurface],
) -> HashMap<&'a str, Presentation<'a>> {
    let ids: HashMap<_, _> = surfaces
        .iter()
        .map(|each| ((each.step.as_str(), each.source.url()), each.id.as_str()))
        .collect();
    let shown = timeline.showings.iter().map(|span| (span.step.as_str(), None, Span::media(span)));
    let browsed = timeline
        .pages
        .iter()
        .map(|page| (page.step.as_str(), Some(page.url.as_str()), Span::page(page)));
    let all: Vec<_> = (shown.chain(browsed))
        .filter_map(|(step, url, span)| Some((step, *ids.get(&(step, url))?, span)))
        .collect();
    let last_start_ms: HashMap<_, _> =
        all.iter().map(|(step, _, span)| (*step, span.start_ms)).collect();
    let is_counted =
        |span: &&StepSpan| last_start_ms.get(span.step.as_str()) >= Some(&span.start_ms);
    let counted: HashMap<_, _> =
        timeline.steps.iter().filter(is_counted).map(|span| (span.step.as_str(), span)).collect();
    let mut spans = HashMap::<&str, Presentation>::new();
    for (step, surface, span) in all {
        let step = counted.get(step).copied();
        if step.is_none_or(|step| step.start_ms <= span.start_ms) {
            spans.entry(surface).or_insert((step, Vec::new())).1.push(span);
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use crate::TimelineBuilder;
    use tacit_protocol::event::{Event, EventKind};

    use super::*;

    #[test]
    fn only_the_last_presentation_of_a_reloaded_step_counts() {
        let screen = Screen::estimated(1280.0, 800.0);
        let mut builder = TimelineBuilder::new(screen);
        for (start_ms, end_ms) in [(0.0, 3000.0), (10_000.0, 18_000.0)] {
            let started = EventKind::StepStarted { step: "warm-up".into() };
            let showing = EventKind::Showing { media_ms: 0.0, rect: screen.rect() };
            let events = [started, showing].map(|kind| Event::new(start_ms, kind));
            builder.add_run(screen, events.to_vec(), end_ms);
        }
        let timeline = builder.finish();
        let surfaces = crate::surfaces(&Design::default(), &timeline);
        let counted = &spans(&timeline, &surfaces)[surfaces[0].id.as_str()].1;
        assert_eq!(counted.iter().map(|span| span.start_ms).collect::<Vec<_>>(), [10_000.0]);
    }
}

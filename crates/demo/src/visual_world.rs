//! A visual-world study with printed words, and listeners who turn to the word that they hear.

use rand::prelude::*;
use rand_distr::StandardNormal;
use tacit_gaze::Sample;
use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_protocol::event::{Event, EventKind, TargetPurpose};
use tacit_protocol::study::{Design, Step, StepKind, TargetPattern};
use tacit_protocol::trials::{Content, NamedFile, PlannedTrial, Sheet, Template, Trials};
use tacit_sim::{LAPTOP, WebcamSubject};
use uuid::Uuid;

use crate::Script;

pub const PARTICIPANTS: u64 = 12;
pub const ROWS: usize = 48;
pub const STEP: &str = "trials";
/// A tone stands for each spoken word.
pub const SOUND: &str = "word.wav";
/// From the word's onset to the middle of the saccade that it causes.
pub const LATENCY_MS: f64 = 300.0;
/// A minute, across and down.
const DRIFT_DEG: f64 = 0.2;
const HALF_SACCADE_MS: f64 = 20.0;

/// Targets, each with a word that begins as it does.
const PAIRS: [[&str; 2]; 12] = [
    ["beaker", "beetle"],
    ["candle", "candy"],
    ["carrot", "carriage"],
    ["dollar", "dolphin"],
    ["hammer", "hammock"],
    ["lemon", "letter"],
    ["monkey", "money"],
    ["pencil", "penny"],
    ["pickle", "picture"],
    ["rocket", "robin"],
    ["sandal", "sandwich"],
    ["window", "windmill"],
];

/// In every other row the competitor begins as the target does.
pub fn trials(sound: Uuid, rows: usize) -> Trials {
    let row = |row: usize| {
        let (item, is_cohort) = (row / 2, row.is_multiple_of(2));
        let word = |further: usize, which: usize| PAIRS[(item + further) % PAIRS.len()][which];
        let (target, competitor) = (word(0, 0), word(if is_cohort { 0 } else { 3 }, 1));
        let mut words = [target, competitor, word(5, 0), word(7, 1)];
        words.shuffle(&mut StdRng::seed_from_u64(row as u64));
        let (kind, onset_ms) =
            (if is_cohort { "cohort" } else { "unrelated" }, (200 + 37 * (row % 9)).to_string());
        words
            .into_iter()
            .chain([SOUND, &onset_ms, target, competitor, kind])
            .map(str::to_owned)
            .collect()
    };
    let columns = Template::VisualWorld.columns().split(", ").chain(["competitor_type"]);
    let mut trials = Trials::new(Template::VisualWorld);
    trials.set_table(Sheet {
        columns: columns.map(str::to_owned).collect(),
        rows: (0..rows).map(row).collect(),
    });
    Trials {
        files: vec![NamedFile { name: SOUND.into(), stimulus: sound }],
        counterbalance: true,
        ..trials
    }
}

pub fn design(sound: Uuid, rows: usize) -> Design {
    let steps = vec![
        Step::new("warm-up", StepKind::Warmup),
        Step {
            name: "Visual world".into(),
            ..Step::new(STEP, StepKind::Trials(Box::new(trials(sound, rows))))
        },
        Step::new("validation", StepKind::Validation { pattern: TargetPattern::Nine }),
    ];
    Design { steps, ..Design::default() }
}

/// Takes the design, and gives what the camera saw meanwhile. In `effect` of the trials the word
/// draws the listener's eyes; in the others they go on wandering among the four slots.
pub fn listen(
    number: u64,
    trials: &Trials,
    plan: &[PlannedTrial],
    effect: f64,
) -> (Script, Vec<Sample>) {
    let mut listener = Listener {
        script: Script::new(LAPTOP, number),
        random: StdRng::seed_from_u64(number),
        events: Vec::new(),
    };
    listener.script.watch("warm-up", |path| path.warmup(0.85));
    let start_ms = listener.script.path.duration_ms();
    plan.iter().for_each(|trial| listener.take(trials, trial, effect));
    let Listener { mut script, mut random, events } = listener;
    script.step(STEP, start_ms..script.path.duration_ms(), events);
    script.targets("validation", TargetPurpose::Validation, &TargetPattern::Nine.points());

    let mut subject = WebcamSubject::new(300 + number);
    subject.drift_deg_per_minute =
        [(); 2].map(|()| *[-DRIFT_DEG, DRIFT_DEG].choose(&mut random).unwrap_or(&0.0));
    subject.camera.lag_ms = random.random_range(50.0..110.0);
    // As the warm-up's changes of light measure it.
    let lag_ms = subject.camera.lag_ms + 8.0 * random.sample::<f64, _>(StandardNormal);
    script.events.push(Event::new(start_ms, EventKind::CameraLag { lag_ms }));
    let samples = subject.film(&script.path).map(|(sample, _)| sample).collect();
    (script, samples)
}

struct Listener {
    script: Script,
    random: StdRng,
    events: Vec<Event>,
}

impl Listener {
    fn note(&mut self, time_ms: f64, kind: EventKind) {
        self.events.push(Event::new(time_ms, kind));
    }

    fn take(&mut self, trials: &Trials, trial: &PlannedTrial, effect: f64) {
        let (rect, [cross, words]) = (LAPTOP.rect(), [0, 1].map(|index| &trial.screens[index]));
        let cell = |column| trials.table.fill(column, trial.row as usize).unwrap_or_default();
        let slot =
            |column| words.slots.iter().find(|slot| slot.content == Content::Text(cell(column)));
        let [Some(target), Some(competitor)] = ["{target}", "{competitor}"].map(slot) else {
            return;
        };

        let fixated =
            self.script.path.fixate(LAPTOP.centre(), cross.duration_ms.unwrap_or_default());
        self.note(
            fixated.start,
            EventKind::TrialStarted { row: trial.row, rotation: trial.rotation, rect },
        );
        self.note(fixated.start, EventKind::ScreenShown { screen: 0 });
        self.note(fixated.end, EventKind::ScreenShown { screen: 1 });
        self.note(fixated.end + words.sound_at_ms, EventKind::SoundStarted);

        let word_ms = words.sound_at_ms + cell("{onset_ms}").parse().unwrap_or(0.0);
        let (path, random) = (&mut self.script.path, &mut self.random);
        let near = |centre: StimulusPoint, random: &mut StdRng| -> ScreenPx {
            let [x, y] =
                [centre.x, centre.y].map(|at| at + 0.02 * random.sample::<f64, _>(StandardNormal));
            rect.screen_from_stimulus(StimulusPoint::new(x, y))
        };
        let any = |random: &mut StdRng| {
            near(words.slots[random.random_range(0..4)].place.centre(), random)
        };
        path.fixate(LAPTOP.centre(), 200.0);
        path.wander(word_ms + LATENCY_MS - HALF_SACCADE_MS - 200.0, |_| any(random));
        let rest_ms = random.random_range(1_000.0..1_500.0);
        if random.random_bool(effect) {
            if cell("{competitor_type}") == "cohort" && random.random_bool(0.4) {
                path.fixate(near(competitor.place.centre(), random), 320.0);
            }
            path.fixate(near(target.place.centre(), random), rest_ms);
        } else {
            path.wander(rest_ms, |_| any(random));
        }
        let (end_ms, chosen) =
            (path.duration_ms(), if random.random_bool(0.97) { target } else { competitor });
        path.centred(100.0);
        self.note(end_ms - 10.0, EventKind::Response { value: chosen.name.clone() });
        self.note(end_ms, EventKind::TrialEnded);
    }
}

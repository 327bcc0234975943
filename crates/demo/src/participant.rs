//! The demo's participants. Most are attentive; a few have a poor camera, look away or leave.

use rand::prelude::*;
use rand_distr::StandardNormal;
use tacit_gaze::Sample;
use tacit_gaze::geometry::{Screen, ScreenPx, StimulusPoint};
use tacit_gaze::sample::{Gap, Reading};
use tacit_protocol::batch::Batch;
use tacit_protocol::event::{Event, EventKind, TargetPurpose};
use tacit_protocol::page::Element;
use tacit_protocol::study::{Outcome, TargetPattern};
use tacit_sim::{LAPTOP, PostureChange, WebcamSubject};

use crate::study::{PICTURE_MS, PRIMED, SHOP_MS};
use crate::{Script, meadow, shop};

const IGNORES_THE_SCREEN: u64 = 6;
const SLOW_CAMERA: u64 = 9;
const OFTEN_OUT_OF_VIEW: u64 = 12;
/// Each with the step after which they leave.
const LEAVERS: [(u64, &str); 2] = [(4, "video"), (15, "shop")];

pub struct Participant {
    pub script: Script,
    pub outcome: Outcome,
    number: u64,
    primed: bool,
    random: StdRng,
}

impl Participant {
    /// Takes `steps` of the demo's design.
    pub fn new(number: u64, condition: Option<&str>, steps: &[String]) -> Self {
        let screen =
            if number % 3 == 2 { Screen::new(1280.0, 800.0, 286.0, 179.0) } else { LAPTOP };
        let mut person = Self {
            script: Script::new(screen, number),
            outcome: Outcome::Completed,
            number,
            primed: condition == Some(PRIMED),
            random: StdRng::seed_from_u64(number),
        };
        for step in steps {
            person.take(step);
            if LEAVERS.contains(&(number, step)) {
                person.outcome = Outcome::LeftEarly;
                break;
            }
        }
        if number == IGNORES_THE_SCREEN {
            let path = &mut person.script.path;
            path.glance_away(0.0..path.duration_ms(), 0.97);
        }
        person
    }

    /// What the person's browser would send.
    pub fn batches(&mut self, run: u32) -> Vec<Batch> {
        let mut subject = WebcamSubject::new(100 + self.number);
        subject.noise = self.random.random_range(0.6..1.3);
        subject.camera.lag_ms = self.random.random_range(20.0..110.0);
        subject.camera.rate_hz = if self.number == SLOW_CAMERA { 11.0 } else { 30.0 };
        if self.number % 5 == 3 {
            let shift = PostureChange {
                time_ms: 55_000.0,
                shift_mm: [20.0, 10.0, 30.0],
                ..Default::default()
            };
            subject.head.changes.push(shift);
        }
        let film = subject.film(&self.script.path).map(|(sample, _)| match self.number {
            OFTEN_OUT_OF_VIEW if sample.time_ms % 9000.0 < 3400.0 => {
                Sample { reading: Reading::Gap(Gap::NoFace), ..sample }
            }
            _ => sample,
        });
        self.script.batches(run, &film.collect::<Vec<_>>())
    }

    fn take(&mut self, step: &str) {
        match step {
            "warm-up" => {
                let share = self.random.random_range(0.65..0.95);
                self.script.watch(step, |path| path.warmup(share));
            }
            "video" => self.watch_meadow(step, meadow::DURATION_MS, |time_ms| time_ms),
            "picture" => self.watch_meadow(step, PICTURE_MS.into(), |_| meadow::PICTURE_MS),
            "shop" => self.browse(step),
            "validation" => {
                let mut points = TargetPattern::Thirteen.points();
                points.shuffle(&mut self.random);
                self.script.targets(step, TargetPurpose::Validation, &points);
            }
            _ => {
                let span = self.script.path.centred(3000.0);
                let product = shop::PRODUCTS[pick(&mut self.random, &appetite(self.primed))];
                let answer =
                    Event::new(span.end, EventKind::Answer { values: vec![product.to_owned()] });
                self.script.step(
                    step,
                    span,
                    (step == "choice").then_some(answer).into_iter().collect(),
                );
            }
        }
    }

    fn watch_meadow(&mut self, step: &str, duration_ms: f64, moment: impl Fn(f64) -> f64) {
        let Self { script, random, primed, .. } = self;
        let (start_ms, rect) =
            (script.path.duration_ms(), script.path.screen.rect().fit(meadow::ASPECT));
        let mut thing = 3;
        let span = script.path.wander(duration_ms, |time_ms| {
            let time_ms = time_ms - start_ms;
            // The story's pull fades.
            let pull = if *primed { 1.1 * (-time_ms / 7000.0).exp() } else { 0.0 };
            if time_ms > 0.0 && random.random_bool(0.6) {
                thing = pick(random, &[0.5, 0.25 + pull, 0.15, 0.1]);
            }
            let at = meadow::things(moment(time_ms)).get(thing).map(|&at| (at, 0.022));
            let (at, spread) = at.unwrap_or((StimulusPoint::new(0.5, 0.5), 0.1));
            let [x, y] =
                [at.x, at.y].map(|at| at + spread * random.sample::<f64, _>(StandardNormal));
            rect.screen_from_stimulus(StimulusPoint::new(x, y))
        });
        script.step(
            step,
            span,
            vec![Event::new(start_ms, EventKind::Showing { media_ms: 0.0, rect })],
        );
    }

    /// Scrolls down the page in three stops, and looks at the cards that show.
    fn browse(&mut self, step: &str) {
        let Self { script, random, primed, .. } = self;
        let (start_ms, screen) = (script.path.duration_ms(), script.path.screen.rect());
        let (mut view, elements) = shop::layout(screen);
        let mut events = vec![
            Event::new(start_ms, EventKind::Page { url: String::new() }),
            Event::new(start_ms, EventKind::Layout { elements: elements.clone() }),
        ];
        for stop in [0.0, 0.5, 1.0] {
            view.scroll.y = stop * (view.page_height - screen.height);
            events.push(Event::new(script.path.duration_ms(), EventKind::View(view)));
            let middle = |card: &Element| {
                view.element_rect(card).screen_from_stimulus(StimulusPoint::new(0.5, 0.5))
            };
            let shows = |card: &Element| (120.0..screen.height - 60.0).contains(&middle(card).y);
            let weights = appetite(*primed).into_iter().chain([0.5]).zip(&elements);
            let weights: Vec<f64> =
                weights.map(|(weight, card)| weight * f64::from(u8::from(shows(card)))).collect();
            script.path.wander(f64::from(SHOP_MS) / 3.0, |_| {
                let element = &elements[pick(random, &weights)];
                let [x, y] = [element.width, element.height]
                    .map(|side| 0.14 * f64::from(side) * random.sample::<f64, _>(StandardNormal));
                ScreenPx::new(middle(element).x + x, middle(element).y + y)
            });
        }
        let span = start_ms..script.path.duration_ms();
        script.step(step, span, events);
    }
}

/// How much each of the shop's products appeals.
fn appetite(primed: bool) -> [f64; 6] {
    [1.6, 1.2, 0.8, 0.8, if primed { 2.6 } else { 0.7 }, 0.4]
}

fn pick(random: &mut StdRng, weights: &[f64]) -> usize {
    let indices: Vec<usize> = (0..weights.len()).collect();
    indices.choose_weighted(random, |&index| weights[index]).map_or(0, |&index| index)
}

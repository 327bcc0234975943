//! Reads a stored row by its table: its roles, its events and its response.

use std::sync::OnceLock;

use tacit_protocol::analysis::RowStanding;
use tacit_protocol::study::Design;
use tacit_protocol::timeline::{Response, ScreenSpan, TrialSpan};
use tacit_protocol::trials::{RESPONSE, TrialScreen, Trials, distinct};

use super::looks::{Look, RowLooks, SlotFixation};

/// A Trials step, with what is worked out once for everyone who saw it.
pub struct Experiment<'a> {
    pub step: &'a str,
    pub trials: &'a Trials,
    pub slots: Vec<&'a str>,
    pub roles: Vec<&'a str>,
    lists: Vec<String>,
    rows: Vec<OnceLock<Row>>,
}

struct Row {
    /// For each slot, the indices of its roles as bits.
    roles: Vec<u32>,
    /// For each screen, when each of its markers comes.
    markers_ms: Vec<Vec<Option<f64>>>,
    /// For each screen, the slot or else the key that is right when nothing has moved.
    correct: Vec<Option<String>>,
}

/// The role of the slots that have none of the step's.
const OTHER: &str = "other";

impl<'a> Experiment<'a> {
    pub fn new(step: &'a str, trials: &'a Trials) -> Self {
        let slots = trials.slot_names();
        let roles = match trials.roles.is_empty() {
            true => slots.clone(),
            false => distinct(trials.roles.iter().map(|role| role.name.as_str()).chain([OTHER])),
        };
        let rows = trials.table.rows.iter().map(|_| OnceLock::new()).collect();
        Self { step, trials, slots, roles, lists: trials.lists(), rows }
    }

    pub fn all(design: &'a Design) -> Vec<Self> {
        design.steps.iter().filter_map(|step| Some(Self::new(&step.id, step.trials()?))).collect()
    }

    pub(super) fn is_list(&self, condition: Option<&str>) -> bool {
        self.lists.iter().any(|list| Some(list.as_str()) == condition)
    }

    fn row(&self, row: u32) -> Option<&Row> {
        let work_out = || {
            let named = self.trials.roles_of(row);
            let bit = |name: &str| {
                self.roles.iter().position(|role| *role == name).map_or(0, |index| 1 << index)
            };
            let of_slot = |slot: &&str| {
                let own = named.iter().filter(|(_, own)| own == slot).map(|(role, _)| bit(role));
                own.reduce(|a, b| a | b).unwrap_or_else(|| bit(OTHER))
            };
            let markers_ms = |screen: &TrialScreen| {
                screen.markers.iter().map(|marker| self.trials.marker_ms(marker, row)).collect()
            };
            let screens = self.trials.trial(row, 0).map(|trial| trial.screens).unwrap_or_default();
            Row {
                roles: self.slots.iter().map(of_slot).collect(),
                markers_ms: self.trials.screens.iter().map(markers_ms).collect(),
                correct: screens
                    .into_iter()
                    .map(|screen| screen.correct.into_iter().next())
                    .collect(),
            }
        };
        Some(self.rows.get(row as usize)?.get_or_init(work_out))
    }

    /// Nothing for a row of another step.
    pub fn read(&'a self, looks: &'a RowLooks) -> Option<Reading<'a>> {
        let row = self.row(looks.span.row).filter(|_| looks.span.step == self.step)?;
        Some(Reading { experiment: self, looks, row })
    }

    /// Each onset, sound and marker that came about, by its name.
    pub fn onsets(&self, span: &TrialSpan) -> Vec<(String, f64)> {
        let mut onsets = Vec::new();
        for shown in &span.screens {
            let index = shown.screen as usize;
            let Some((screen, row)) = self.trials.screens.get(index).zip(self.row(span.row)) else {
                continue;
            };
            onsets.push((screen.name.clone(), shown.start_ms));
            onsets.extend(shown.sound_ms.map(|time_ms| (screen.sound_event(), time_ms)));
            let origin_ms =
                if screen.sound.is_empty() { Some(shown.start_ms) } else { shown.sound_ms };
            for (marker, at_ms) in screen.markers.iter().zip(&row.markers_ms[index]) {
                onsets.extend(
                    origin_ms
                        .zip(*at_ms)
                        .map(|(origin_ms, at_ms)| (marker.name.clone(), origin_ms + at_ms)),
                );
            }
        }
        onsets
    }
}

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub experiment: &'a Experiment<'a>,
    pub looks: &'a RowLooks,
    row: &'a Row,
}

impl<'a> Reading<'a> {
    /// As bits, by their indices in the experiment's.
    fn roles(&self, look: Look) -> u32 {
        look.and_then(|slot| self.row.roles.get(usize::from(slot))).copied().unwrap_or(0)
    }

    pub fn is_on(&self, look: Look, role: usize) -> bool {
        self.roles(look) >> role & 1 == 1
    }

    /// How many of the row's slots have a role.
    pub fn slots_of(&self, role: usize) -> usize {
        self.row.roles.iter().filter(|roles| *roles >> role & 1 == 1).count()
    }

    pub fn role_name(&self, look: Look) -> Option<&'a str> {
        self.experiment.roles.get(self.roles(look).trailing_zeros() as usize).copied()
    }

    /// On the session's clock.
    pub fn event_ms(&self, event: &str) -> Option<f64> {
        if event == RESPONSE {
            return self.response().map(|(_, response)| response.time_ms);
        }
        self.experiment
            .onsets(&self.looks.span)
            .into_iter()
            .find(|(name, _)| name == event)
            .map(|(_, time_ms)| time_ms)
    }

    fn screen(&self, span: &ScreenSpan) -> Option<&'a TrialScreen> {
        self.experiment.trials.screens.get(span.screen as usize)
    }

    /// The last screen that could take a response.
    fn asking(&self) -> Option<(&'a ScreenSpan, &'a TrialScreen)> {
        let each =
            self.looks.span.screens.iter().filter_map(|span| Some((span, self.screen(span)?)));
        each.rev().find(|(_, screen)| screen.takes_response())
    }

    pub fn response(&self) -> Option<(&'a ScreenSpan, &'a Response)> {
        self.asking().and_then(|(span, _)| Some((span, span.response.as_ref()?)))
    }

    /// From the onset of the screen that it ended.
    pub fn rt_ms(&self) -> Option<f64> {
        self.response().map(|(span, response)| response.time_ms - span.start_ms)
    }

    pub fn chosen(&self) -> Look {
        let (span, response) = self.response()?;
        let slot = self.screen(span)?.chosen(self.looks.span.rotation, &response.value)?;
        self.experiment.slots.iter().position(|name| *name == slot.name).map(|index| index as u8)
    }

    /// No response is a wrong one.
    pub fn is_correct(&self) -> Option<bool> {
        let (span, _) = self.asking()?;
        let right = self.row.correct.get(span.screen as usize)?.as_deref()?;
        let chosen = self.chosen().map(|slot| self.experiment.slots[usize::from(slot)]);
        Some(
            chosen.or(span.response.as_ref().map(|response| response.value.as_str()))
                == Some(right),
        )
    }

    /// The fixations on any slot.
    pub fn on_slots(&self) -> impl DoubleEndedIterator<Item = &'a SlotFixation> {
        self.looks.fixations.iter().filter(|fixation| fixation.look.is_some())
    }

    pub fn dwell_ms(&self, role: usize) -> f64 {
        let own = self.on_slots().filter(|fixation| self.is_on(fixation.look, role));
        own.map(|fixation| f64::from(fixation.duration_ms)).sum()
    }

    /// Calls `count` for each sample in the bins, with its bin and its roles as bits. Gives
    /// nothing if the event never came.
    pub fn bin(
        &self,
        event: &str,
        (from_ms, bin_ms, bins): (f64, f64, usize),
        mut count: impl FnMut(usize, u32),
    ) -> Option<()> {
        let first_ms = self.event_ms(event)? - self.looks.span.start_ms + from_ms;
        for &(time_ms, look) in &self.looks.samples {
            let bin = (f64::from(time_ms) - first_ms) / bin_ms;
            if bin >= 0.0 && (bin as usize) < bins {
                count(bin as usize, self.roles(look));
            }
        }
        Some(())
    }

    pub fn standing(&self, session_id: uuid::Uuid) -> RowStanding {
        let RowLooks { span, exclusion, quality, .. } = self.looks;
        RowStanding {
            session_id,
            row: span.row + 1,
            response: self.response().map(|(_, response)| response.value.clone()),
            rt_ms: self.rt_ms(),
            correct: self.is_correct(),
            exclusion: *exclusion,
            quality: quality.clone(),
        }
    }
}

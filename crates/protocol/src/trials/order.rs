//! Which rows one person gets, in which order and in which places.

use std::collections::HashMap;

use super::resolve::Row;
use super::{PlannedTrial, Trials, distinct};

/// What decides a person's trials. The same turn always gives the same ones, so a reload can resume.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    pub condition: Option<&'a str>,
    /// How many came before them in their condition.
    pub number: u32,
    /// Decides the shuffle.
    pub seed: u64,
}

/// SplitMix64. Sessions under way rest on it, so it must never change.
fn scramble(seed: u64, row: usize) -> u64 {
    let mut bits = seed.wrapping_add((row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Trials {
    fn cells(&self, field: &str) -> Vec<String> {
        (0..self.table.rows.len())
            .map(|row| self.table.fill(field, row).unwrap_or_default())
            .collect()
    }

    pub fn lists(&self) -> Vec<String> {
        distinct(self.cells(&self.list).into_iter().filter(|list| !list.is_empty()))
    }

    /// A list goes to the condition of its name. Otherwise the people of each condition take the
    /// lists in turn.
    pub fn plan(&self, turn: Turn) -> Vec<PlannedTrial> {
        let lists = self.lists();
        let (list, round) = match lists.iter().find(|list| Some(list.as_str()) == turn.condition) {
            Some(list) => (Some(list), turn.number),
            None => {
                let count = lists.len().max(1) as u32;
                (lists.get((turn.number % count) as usize), turn.number / count)
            }
        };
        let (row_lists, blocks) = (self.cells(&self.list), self.cells(&self.block));
        let block_places: HashMap<_, _> = distinct(&blocks).into_iter().zip(0..).collect();
        let block = |row: usize| {
            (
                !Row { trials: self, index: row }.is_practice().unwrap_or(false),
                block_places[&blocks[row]],
            )
        };
        let own = (0..blocks.len())
            .filter(|&row| row_lists[row].is_empty() || Some(&row_lists[row]) == list);
        let mut rows: Vec<(usize, u32)> = own.zip(round..).collect();
        rows.sort_by_cached_key(|&(row, _)| {
            (block(row), self.shuffle_rows.then(|| scramble(turn.seed, row)))
        });

        let mut planned = Vec::new();
        for rows in rows.chunk_by(|a, b| block(a.0) == block(b.0)) {
            for (index, &(row, rotation)) in (0_u32..).zip(rows) {
                let rotation = if self.counterbalance { rotation } else { 0 };
                let Ok(mut trial) = self.trial(row as u32, rotation) else { continue };
                trial.after_break = !planned.is_empty()
                    && index.is_multiple_of(self.break_every.unwrap_or(u32::MAX));
                for screen in trial.screens.iter_mut().filter(|_| !trial.practice) {
                    screen.correct.clear();
                }
                planned.push(trial);
            }
        }
        planned
    }
}

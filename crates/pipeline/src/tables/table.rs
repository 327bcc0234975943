//! What a table is.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Result;

use super::Described;
use super::study::{Sessions, Study};
use crate::experiment::{Experiment, Reading, RowLooks};
use crate::results::Entry;

/// A row of values of any kinds.
macro_rules! row {
    ($($value:expr),+ $(,)?) => { [$($crate::tables::Value::from($value)),+] };
}
pub(crate) use row;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    /// With this many decimals.
    Number(u8),
    Integer,
    Boolean,
}

pub struct Column {
    pub name: Cow<'static, str>,
    pub kind: Kind,
    pub description: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Missing,
    Text(&'a str),
    Number(f64),
    Boolean(bool),
}

/// Takes one row.
pub type Emit<'a> = &'a mut dyn FnMut(&[Value]) -> Result<()>;

/// What a table reads to give one session's rows.
pub struct Input<'a> {
    pub study: &'a Study,
    pub sessions: &'a dyn Sessions,
    pub entry: &'a Entry,
    /// The Trials steps of the revision that it saw.
    pub experiments: &'a [Experiment<'a>],
}

impl<'a> Input<'a> {
    pub(super) fn readings(&self, rows: &'a [RowLooks]) -> Vec<Reading<'a>> {
        let read = |looks| self.experiments.iter().find_map(|experiment| experiment.read(looks));
        rows.iter().filter_map(read).collect()
    }
}

pub struct Table {
    pub name: &'static str,
    pub(super) rows: Rows,
    /// Without those that say whose a row is.
    pub(super) own_columns: fn(&Study) -> Vec<Column>,
}

pub(super) enum Rows {
    IncludedSessions(fn(Input, Emit) -> Result<()>),
    /// Of excluded sessions too.
    AllSessions(fn(Input, Emit) -> Result<()>),
    /// Of no session.
    Study(fn(&Study, Emit) -> Result<()>),
}

pub(super) fn columns(described: &[Described]) -> Vec<Column> {
    let column =
        |&(name, kind, description): &Described| Column { name: name.into(), kind, description };
    described.iter().map(column).collect()
}

impl Table {
    pub fn columns(&self, study: &Study) -> Vec<Column> {
        let mut all = match self.rows {
            Rows::Study(_) => Vec::new(),
            Rows::IncludedSessions(_) | Rows::AllSessions(_) => columns(&[
                ("subject", Kind::Text, "The participant's pseudonym."),
                ("session", Kind::Text, "The session's id."),
                (
                    "condition",
                    Kind::Text,
                    "The participant's condition; missing in a study without any.",
                ),
            ]),
        };
        if study.by.is_some() && !all.is_empty() {
            all.extend(columns(&[(
                "group",
                Kind::Text,
                "The participant's value of what export.json names as `by`.",
            )]));
        }
        all.extend((self.own_columns)(study));
        all
    }

    pub fn rows(&self, study: &Study, sessions: &dyn Sessions, emit: Emit) -> Result<()> {
        let (session_rows, with_excluded) = match self.rows {
            Rows::Study(rows) => return rows(study, emit),
            Rows::IncludedSessions(rows) => (rows, false),
            Rows::AllSessions(rows) => (rows, true),
        };
        let experiments: BTreeMap<_, _> = study
            .designs
            .iter()
            .map(|(revision, design)| (revision, Experiment::all(design)))
            .collect();
        for entry in
            study.entries.iter().filter(|entry| with_excluded || entry.quality.is_included())
        {
            let (who, session) = (&entry.quality, entry.quality.session_id.to_string());
            let shared = row![&who.pseudonym, &session, who.condition.as_ref(), who.group.as_ref()];
            let shared = &shared[..if study.by.is_some() { 4 } else { 3 }];
            let experiments = experiments.get(&entry.revision).map_or(&[][..], Vec::as_slice);
            session_rows(Input { study, sessions, entry, experiments }, &mut |own| {
                emit(&[shared, own].concat())
            })?;
        }
        Ok(())
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Value<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Missing }
    }
}

impl From<f32> for Value<'_> {
    fn from(number: f32) -> Self {
        f64::from(number).into()
    }
}

impl From<u32> for Value<'_> {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

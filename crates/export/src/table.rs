//! A table, declared once for every format and for the dictionary.

use std::borrow::Cow;

use tacit_pipeline::Entry;

use crate::{Result, Sessions, Study};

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
}

pub struct Table {
    pub name: &'static str,
    pub with_excluded: bool,
    /// They begin with those of [`columns`].
    pub columns: fn() -> Vec<Column>,
    /// Gives one session's rows, without the columns that every table has.
    pub session_rows: fn(Input, Emit) -> Result<()>,
}

/// The columns that every table begins with, and then `own`.
pub fn columns(own: &[(&'static str, Kind, &'static str)]) -> Vec<Column> {
    let shared = [
        ("subject", Kind::Text, "The participant's pseudonym."),
        ("session", Kind::Text, "The session's id."),
        ("condition", Kind::Text, "The participant's condition; missing in a study without any."),
    ];
    let column = |&(name, kind, description): &(&'static str, _, _)| Column {
        name: name.into(),
        kind,
        description,
    };
    shared.iter().chain(own).map(column).collect()
}

impl Table {
    pub fn rows(&self, study: &Study, sessions: &dyn Sessions) -> impl FnOnce(Emit) -> Result<()> {
        move |emit| {
            for entry in study
                .entries
                .iter()
                .filter(|entry| self.with_excluded || entry.quality.is_included())
            {
                let (who, session) = (&entry.quality, entry.quality.session_id.to_string());
                let shared =
                    [(&who.pseudonym).into(), (&session).into(), who.condition.as_ref().into()];
                let input = Input { study, sessions, entry };
                (self.session_rows)(input, &mut |own| emit(&[&shared, own].concat()))?;
            }
            Ok(())
        }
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

/// A row of values of any kinds.
macro_rules! row {
    ($($value:expr),+ $(,)?) => { [$($crate::table::Value::from($value)),+] };
}
pub(crate) use row;

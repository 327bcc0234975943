//! Reads a table as people save it: with any usual separator, in any letter case and column
//! order, with a title above the header, empty rows, and decimal commas.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::limits;

pub(crate) const SEPARATORS: [u8; 4] = *b",;\t|";
pub(crate) const HEADER_WITHIN_LINES: usize = 50;

#[derive(Debug, thiserror::Error, PartialEq)]
pub enum TableError {
    #[error("The file is larger than the limit of {} MB.", limits::TABLE_BYTES >> 20)]
    TooLarge,
    #[error(
        "No header row has the columns {wanted}; the closest lacks {missing}. Save the table as CSV with those columns."
    )]
    NoHeader { wanted: String, missing: String },
    #[error("The header has the column `{0}` twice. Remove one.")]
    RepeatedColumn(&'static str),
    #[error("The table has a header but no rows with values.")]
    Empty,
    #[error("Line {line}: {problem}.")]
    Row { line: u64, problem: String },
    #[error("{0}")]
    Content(String),
}

/// One cell of a wanted column.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    column: &'static str,
    line: u64,
    /// The marks that may group thousands in this table, and so make `1,200` or `1.200` unclear.
    unclear_marks: &'static [char],
}

impl Cell<'_> {
    pub fn error(&self, problem: &str) -> TableError {
        let shown: String = self.text.chars().take(40).collect();
        TableError::Row {
            line: self.line,
            problem: format!("`{shown}` in the column `{}` {problem}", self.column),
        }
    }

    /// Whether it is empty, or a statistics program's word for that.
    pub fn is_missing(&self) -> bool {
        ["", "na", "n/a", "nan", "null"].iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }

    /// A finite number. A comma or a point is a decimal mark unless it might group thousands.
    pub fn number(&self) -> Result<f64, TableError> {
        if let Some((whole, rest)) = self.text.split_once(self.unclear_marks) {
            let whole = whole.trim_start_matches(['-', '+']);
            if rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
                return Err(self.error("may have a decimal mark or a thousands mark; write all numbers with a decimal point and no grouping"));
            }
        }
        let number = self.text.replacen(',', ".", 1).parse::<f64>().ok();
        number
            .filter(|number| number.is_finite())
            .ok_or_else(|| self.error("is not a plain number"))
    }
}

/// A table's bytes, of which no more are read than it takes to see that they are too many.
pub fn load(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limits::TABLE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// UTF-8, or what a byte order mark says.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok)
}

/// Only letters and digits count in a column's name, so `Start (ms)` is `start_ms`.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Calls `row` with the wanted cells of each row under the header, and keeps what it returns.
pub fn read<const N: usize, T>(
    bytes: &[u8],
    columns: [&'static str; N],
    mut row: impl FnMut([Cell<'_>; N]) -> Result<Option<T>, TableError>,
) -> Result<Vec<T>, TableError> {
    if bytes.len() > limits::TABLE_BYTES {
        return Err(TableError::TooLarge);
    }
    let text = text(bytes);
    let records = |separator| records(&text, separator);
    let candidates = SEPARATORS.into_iter().filter(|byte| text.as_bytes().contains(byte)).flat_map(
        |separator| {
            records(separator)
                .take(HEADER_WITHIN_LINES)
                .enumerate()
                .map(move |(index, record)| (separator, index, record))
        },
    );
    let missing = |record: &StringRecord| -> Vec<_> {
        columns.into_iter().filter(|column| positions(record, column).next().is_none()).collect()
    };
    let (separator, index, header) =
        candidates.min_by_key(|(.., record)| missing(record).len()).unwrap_or_default();
    if !missing(&header).is_empty() {
        return Err(TableError::NoHeader {
            wanted: columns.join(", "),
            missing: missing(&header).join(", "),
        });
    }
    if let Some(column) = columns.into_iter().find(|column| positions(&header, column).count() > 1)
    {
        return Err(TableError::RepeatedColumn(column));
    }
    let places =
        columns.map(|column| (column, positions(&header, column).next().unwrap_or_default()));

    let has_mark = |mark: char| {
        let marked = |cell: &str| {
            cell.contains(mark) && cell.chars().all(|c| c.is_ascii_digit() || ".,-".contains(c))
        };
        // Only a quoted cell can hold the separator.
        text.contains(if mark == char::from(separator) { '"' } else { mark })
            && records(separator)
                .skip(index + 1)
                .any(|record| places.iter().filter_map(|&(_, place)| record.get(place)).any(marked))
    };
    // Semicolons separate cells where commas are decimal marks.
    let unclear_marks: &[char] = match separator {
        _ if has_mark(',') && has_mark('.') => &[',', '.'],
        b';' => &[],
        _ => &[','],
    };

    let mut rows = Vec::new();
    for record in records(separator).skip(index + 1) {
        if record.iter().all(str::is_empty) || record == header {
            continue;
        }
        let line = record.position().map_or(0, csv::Position::line);
        if record.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            let problem = "it has more cells than the header; quote cells that hold the separator";
            return Err(TableError::Row { line, problem: problem.to_owned() });
        }
        if places.iter().any(|&(_, place)| place >= record.len()) {
            return Err(TableError::Row {
                line,
                problem: "it has fewer cells than the header".to_owned(),
            });
        }
        rows.extend(row(places.map(|(column, place)| Cell {
            text: &record[place],
            column,
            line,
            unclear_marks,
        }))?);
    }
    if rows.is_empty() { Err(TableError::Empty) } else { Ok(rows) }
}

/// Where a column stands in a header.
fn positions(header: &StringRecord, column: &str) -> impl Iterator<Item = usize> {
    header
        .iter()
        .enumerate()
        .filter(move |(_, name)| letters(name).eq(letters(column)))
        .map(|(place, _)| place)
}

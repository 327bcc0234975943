//! Gathers a table's cells, within the limits.

use crate::limits;
use crate::table::{HEADER_WITHIN_LINES, TableError};

/// The rows that hold anything, each with its line and without empty cells at its end.
pub(crate) struct Lines {
    pub rows: Vec<(u64, Vec<String>)>,
    most_rows: usize,
    bytes: usize,
}

pub(crate) fn refuse<T>(problem: impl Into<String>) -> Result<T, TableError> {
    Err(TableError::Content(problem.into()))
}

impl Lines {
    pub fn new(most_rows: usize) -> Self {
        Self { rows: Vec::new(), most_rows, bytes: 0 }
    }

    /// Cells come row by row.
    pub fn add(&mut self, line: u64, column: usize, cell: &str) -> Result<(), TableError> {
        let cell = cell.trim();
        if cell.is_empty() {
            return Ok(());
        }
        self.bytes += cell.len();
        if self.bytes > limits::SHEET_BYTES
            || column >= limits::SHEET_COLUMNS
            || self.rows.len() > self.most_rows + HEADER_WITHIN_LINES
        {
            return self.too_large();
        }
        if self.rows.last().is_none_or(|(last, _)| *last != line) {
            self.rows.push((line, Vec::new()));
        }
        if let Some((_, cells)) = self.rows.last_mut() {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = cell.replace("\r\n", "\n").replace('\0', "");
        }
        Ok(())
    }

    pub fn too_large<T>(&self) -> Result<T, TableError> {
        let (rows, columns, megabytes) =
            (self.most_rows, limits::SHEET_COLUMNS, limits::SHEET_BYTES / 1_000_000);
        refuse(format!(
            "This table can have at most {rows} rows, {columns} columns and {megabytes} MB of text."
        ))
    }
}

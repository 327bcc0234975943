//! A table of text.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Sheet {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Sheet {
    /// Only letters and digits count, so `Onset (ms)` is `onset_ms`.
    pub fn is_same_name(one: &str, other: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
        }
        letters(one).eq(letters(other))
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column == name);
        exact.or_else(|| self.columns.iter().position(|column| Self::is_same_name(column, name)))
    }

    /// A cell that the table lacks is empty.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows.get(row).and_then(|row| row.get(column)).map_or("", |cell| cell.trim())
    }

    /// A field with a row's cells in it. The error is a column that the table lacks.
    pub fn fill<'a>(&self, field: &'a str, row: usize) -> Result<String, &'a str> {
        let (mut filled, mut rest) = (String::new(), field.trim());
        while let Some((before, name, after)) = next_column(rest) {
            filled.extend([before, self.cell(row, self.column(name).ok_or(name)?)]);
            rest = after;
        }
        Ok(filled + rest)
    }
}

/// What comes before a field's first `{column}`, the column, and what comes after.
pub(super) fn next_column(field: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = field.split_once('{')?;
    rest.split_once('}').map(|(name, after)| (before, name, after))
}

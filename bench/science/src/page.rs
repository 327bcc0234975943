//! Tables in the docs that a benchmark redraws.

use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { header: header.into_iter().map(|name| name.to_string()).collect(), rows: Vec::new() }
    }

    pub fn row(&mut self, name: impl ToString, cells: impl IntoIterator<Item = impl ToString>) {
        let cells = cells.into_iter().map(|cell| cell.to_string());
        self.rows.push([name.to_string()].into_iter().chain(cells).collect());
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "| {} |\n|{}", self.header.join(" | "), "---|".repeat(self.header.len()))?;
        self.rows.iter().try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))
    }
}

/// A Markdown file with places marked `<!-- NAME -->` and `<!-- /NAME -->`.
pub struct Page {
    path: PathBuf,
    pub tables: std::collections::BTreeMap<String, Table>,
}

impl Page {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), tables: Default::default() }
    }

    /// Prints the table, and puts it in its place.
    pub fn put(&mut self, name: &str, table: Table) -> anyhow::Result<()> {
        println!("{name}\n{table}");
        let path = self.path.display();
        let text =
            std::fs::read_to_string(&self.path).with_context(|| format!("reading {path}"))?;
        let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
        let around = text.split_once(&open).zip(text.split_once(&close));
        let ((before, _), (_, after)) = around.with_context(|| format!("{path} lacks {open}"))?;
        std::fs::write(&self.path, format!("{before}{open}\n\n{table}\n{close}{after}"))?;
        self.tables.insert(name.to_owned(), table);
        Ok(())
    }
}

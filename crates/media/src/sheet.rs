//! Reads a table whose columns are not known beforehand, from CSV or xlsx.

use std::collections::{HashMap, HashSet};

use crate::lines::{Lines, refuse};
use crate::table::{HEADER_WITHIN_LINES, SEPARATORS, TableError, letters, records, text};
use crate::workbook;

/// The columns' names, and the rows under them.
pub fn read_sheet(
    bytes: &[u8],
    most_rows: usize,
) -> Result<(Vec<String>, Vec<Vec<String>>), TableError> {
    let lines = if bytes.starts_with(b"PK\x03\x04") {
        workbook::lines(bytes, most_rows)
    } else {
        csv_lines(bytes, most_rows)
    }?;
    let margin = |cells: &[String]| cells.iter().take_while(|cell| cell.is_empty()).count();
    let left = lines.rows.iter().map(|(_, cells)| margin(cells)).min().unwrap_or(0);
    let width = lines.rows.iter().map(|(_, cells)| cells.len() - left).max().unwrap_or(0);
    // A title reaches at most half way across.
    let mut rows = lines.rows.iter().skip_while(|(_, cells)| (cells.len() - left) * 2 <= width);
    let Some((_, header)) = rows.next() else { return refuse("The table is empty.") };
    let rows: Vec<_> = rows.filter(|(_, cells)| cells != header).collect();
    if let Some((line, _)) = rows.iter().find(|(_, cells)| cells.len() > header.len()) {
        let problem = "it has more cells than the header; name every column, and quote cells that hold the separator";
        return Err(TableError::Row { line: *line, problem: problem.to_owned() });
    }
    if rows.is_empty() {
        return Err(TableError::Empty);
    } else if rows.len() > most_rows {
        return lines.too_large();
    }
    let cell = |cells: &[String], place: usize| cells.get(place).cloned().unwrap_or_default();
    let is_used = |&place: &usize| {
        !header[place].is_empty() || rows.iter().any(|(_, cells)| !cell(cells, place).is_empty())
    };
    let places: Vec<_> = (0..header.len()).filter(is_used).collect();
    let name = |&place: &usize| {
        if header[place].is_empty() {
            format!("column_{}", place + 1)
        } else {
            header[place].clone()
        }
    };
    let (columns, mut seen): (Vec<_>, _) = (places.iter().map(name).collect(), HashSet::new());
    if let Some(name) = columns.iter().find(|name| !seen.insert(String::from_iter(letters(name)))) {
        return refuse(format!("The header has the column `{name}` twice. Rename or remove one."));
    }
    let row =
        |(_, cells): &&(u64, Vec<String>)| places.iter().map(|&place| cell(cells, place)).collect();
    Ok((columns, rows.iter().map(row).collect()))
}

fn csv_lines(bytes: &[u8], most_rows: usize) -> Result<Lines, TableError> {
    let text = text(bytes);
    if text.contains([char::REPLACEMENT_CHARACTER, '\0']) {
        return refuse(
            "This file is neither xlsx nor text in UTF-8. Save it as xlsx or as “CSV UTF-8”.",
        );
    }
    // The separator gives most lines one number of cells.
    let regularity = |&separator: &u8| {
        let mut lines = HashMap::<usize, usize>::new();
        let widths = records(&text, separator).take(HEADER_WITHIN_LINES).map(|record| record.len());
        widths.filter(|&cells| cells > 1).for_each(|cells| *lines.entry(cells).or_default() += 1);
        lines.into_iter().map(|(cells, lines)| (lines, cells)).max()
    };
    let mut lines = Lines::new(most_rows);
    for (number, record) in (1..)
        .zip(records(&text, SEPARATORS.into_iter().rev().max_by_key(regularity).unwrap_or(b',')))
    {
        let line = record.position().map_or(number, csv::Position::line).max(number);
        record.iter().enumerate().try_for_each(|(column, cell)| lines.add(line, column, cell))?;
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_as_people_save_it_gives_the_clean_one() {
        let clean = read_sheet(b"item,text\n1,\"a, b\"\n2,c\n", 9).expect("it is clean");
        assert_eq!(
            (clean.0.join("|"), clean.1.concat().join("|")),
            ("item|text".into(), "1|a, b|2|c".into())
        );
        let utf16 =
            "\u{feff}item\ttext\r\n1\ta, b\r\n2\tc".encode_utf16().flat_map(u16::to_le_bytes);
        let saved = [
            "\u{feff}sep=;\r\nitem;text\r\n1;a, b\r\n;\r\n2; c \r\n".into(),
            "My trials,,\n\nitem,text,\n1,\"a, b\",\nitem,text,\n2,c,\n,,".into(),
            ";item;;text\r;1;;a, b\r;2;;c".into(),
            Vec::from_iter(utf16),
        ];
        for bytes in saved {
            assert_eq!(read_sheet(&bytes, 9).as_ref(), Ok(&clean), "{}", text(&bytes));
        }
    }

    #[test]
    fn what_is_unclear_is_refused_with_its_cause() {
        let cases: [(&[u8], _); 6] = [
            (b"a,b,c\n1,2,3\n1,x,y,z\n", "Line 3"),
            (b"Item,item\n1,2\n", "`item` twice"),
            (b"a,b\ncaf\xe9,2\n", "UTF-8"),
            (b"a,b\n", "no rows"),
            (b"a\n1\n2\n3\n", "at most 2 rows"),
            (b"PK\x03\x04 and no more", "workbook"),
        ];
        for (bytes, cause) in cases {
            let error = read_sheet(bytes, 2).expect_err(cause).to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}

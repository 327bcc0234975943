//! Reads the one table of an xlsx workbook.

use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};

use crate::limits;
use crate::lines::{Lines, refuse};
use crate::table::TableError;

fn unreadable(cause: impl std::fmt::Display) -> TableError {
    TableError::Content(format!(
        "This workbook cannot be read ({cause}). Save it as xlsx, without a password, or as CSV."
    ))
}

/// An archive can say anything about its size, so this unpacks it.
fn check_size(bytes: &[u8]) -> Result<(), TableError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = limits::TABLE_BYTES as u64;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(unreadable)?.take(room + 1);
        let size = io::copy(&mut part, &mut io::sink()).map_err(unreadable)?;
        room = room.checked_sub(size).ok_or(TableError::TooLarge)?;
    }
    Ok(())
}

pub(crate) fn lines(bytes: &[u8], most_rows: usize) -> Result<Lines, TableError> {
    check_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let (mut table, mut notes) = (None, None);
    for sheet in sheets
        .iter()
        .filter(|sheet| (sheet.visible, sheet.typ) == (SheetVisible::Visible, SheetType::WorkSheet))
    {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        let mut lines = Lines::new(most_rows);
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let ((row, column), value) =
                (cell.get_position(), Data::from(cell.get_value().clone()));
            lines.add(u64::from(row) + 1, column as usize, &value.to_string())?;
        }
        if lines.rows.iter().filter(|(_, cells)| cells.len() > 1).count() < 2 {
            notes = notes.or((!lines.rows.is_empty()).then_some(lines));
        } else if let Some((first, _)) = table.replace((&sheet.name, lines)) {
            return refuse(format!(
                "Both “{first}” and “{}” hold a table. Hide or remove all sheets but one.",
                sheet.name
            ));
        }
    }
    Ok(table.map(|(_, lines)| lines).or(notes).unwrap_or_else(|| Lines::new(most_rows)))
}

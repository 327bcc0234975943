//! The data dictionary.

use std::io::Write;

use crate::Result;
use crate::table::{Kind, Table};

pub fn write(tables: &[Table], out: impl Write) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(["table", "column", "type", "description"])?;
    for table in tables {
        for column in (table.columns)() {
            let kind = match column.kind {
                Kind::Text => "text",
                Kind::Number(_) => "number",
                Kind::Integer => "integer",
                Kind::Boolean => "boolean",
            };
            writer.write_record([table.name, &column.name, kind, column.description])?;
        }
    }
    Ok(writer.flush()?)
}

//! The data dictionary.

use std::io::{Result, Write};

use tacit_pipeline::tables::{Kind, Study, Table};

use crate::writers::as_text;

pub fn write(study: &Study, tables: &[Table], out: impl Write) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(["table", "column", "type", "description"])?;
    for table in tables {
        for column in table.columns(study) {
            let kind = match column.kind {
                Kind::Text => "text",
                Kind::Number(_) => "number",
                Kind::Integer => "integer",
                Kind::Boolean => "boolean",
            };
            writer.write_record([table.name, &as_text(&column.name), kind, column.description])?;
        }
    }
    writer.flush()
}

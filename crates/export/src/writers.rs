//! Rows as CSV and as Parquet.

use std::borrow::Cow;
use std::io::{Result, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use tacit_pipeline::tables::{Column, Emit, Kind, Value};

/// How many values are held before they are written as a row group.
const GROUP_VALUES: usize = 1 << 18;

fn rounded(number: f64, kind: Kind) -> f64 {
    let scale = if let Kind::Number(decimals) = kind { 10_f64.powi(decimals.into()) } else { 1.0 };
    (number * scale).round() / scale + 0.0
}

/// With a leading apostrophe if a spreadsheet would run it as a formula.
pub fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}").into() } else { text.into() }
}

pub fn csv(
    columns: &[Column],
    out: impl Write,
    rows: impl FnOnce(Emit) -> Result<()>,
) -> Result<()> {
    let (mut writer, mut cell) = (csv::Writer::from_writer(out), Vec::new());
    writer.write_record(columns.iter().map(|column| as_text(&column.name).into_owned()))?;
    rows(&mut |row| {
        for (value, column) in row.iter().zip(columns) {
            cell.clear();
            match (*value, column.kind) {
                (Value::Missing, _) => {}
                (Value::Text(text), _) => cell.extend_from_slice(as_text(text).as_bytes()),
                // A decimal point in every row keeps readers from taking the column for integers.
                (Value::Number(number), Kind::Number(_)) => {
                    write!(cell, "{:?}", rounded(number, column.kind))?
                }
                (Value::Number(number), _) => write!(cell, "{number}")?,
                (Value::Boolean(truth), _) => {
                    cell.extend_from_slice(if truth { b"TRUE" } else { b"FALSE" })
                }
            }
            writer.write_field(&cell)?;
        }
        Ok(writer.write_record(None::<&[u8]>)?)
    })?;
    writer.flush()
}

/// One column of a row group. Only the list of its own kind is used.
#[derive(Default)]
struct Values {
    /// 1 for each row that has a value.
    present: Vec<i16>,
    texts: Vec<ByteArray>,
    numbers: Vec<f64>,
    integers: Vec<i64>,
    truths: Vec<bool>,
}

impl Values {
    fn push(&mut self, value: Value, kind: Kind) {
        self.present.push((!matches!(value, Value::Missing)).into());
        match value {
            Value::Missing => {}
            Value::Text(text) => {
                let repeated = self.texts.last().filter(|last| last.data() == text.as_bytes());
                self.texts.push(repeated.cloned().unwrap_or_else(|| text.into()));
            }
            Value::Number(number) if kind == Kind::Integer => self.integers.push(number as i64),
            Value::Number(number) => self.numbers.push(rounded(number, kind)),
            Value::Boolean(truth) => self.truths.push(truth),
        }
    }
}

pub fn parquet(
    columns: &[Column],
    out: impl Write + Send,
    rows: impl FnOnce(Emit) -> Result<()>,
) -> Result<()> {
    let field = |column: &Column| {
        let (physical, logical) = match column.kind {
            Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            Kind::Number(_) => (Physical::DOUBLE, None),
            Kind::Integer => (Physical::INT64, None),
            Kind::Boolean => (Physical::BOOLEAN, None),
        };
        let field = Type::primitive_type_builder(&column.name, physical).with_logical_type(logical);
        Ok(Arc::new(field.with_repetition(Repetition::OPTIONAL).build()?))
    };
    let fields = columns.iter().map(field).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;
    let mut group: Vec<Values> = columns.iter().map(|_| Values::default()).collect();
    rows(&mut |row| {
        for ((values, &value), column) in group.iter_mut().zip(row).zip(columns) {
            values.push(value, column.kind);
        }
        if group[0].present.len() * columns.len() >= GROUP_VALUES {
            write_group(&mut writer, columns, &mut group)?;
        }
        Ok(())
    })?;
    if !group[0].present.is_empty() {
        write_group(&mut writer, columns, &mut group)?;
    }
    writer.close()?;
    Ok(())
}

fn write_group(
    writer: &mut SerializedFileWriter<impl Write + Send>,
    columns: &[Column],
    group: &mut [Values],
) -> Result<()> {
    let mut rows = writer.next_row_group()?;
    for (values, column) in group.iter_mut().map(std::mem::take).zip(columns) {
        let Some(mut out) = rows.next_column()? else { break };
        let present = Some(values.present.as_slice());
        match column.kind {
            Kind::Text => out.typed::<ByteArrayType>().write_batch(&values.texts, present, None),
            Kind::Number(_) => {
                out.typed::<DoubleType>().write_batch(&values.numbers, present, None)
            }
            Kind::Integer => out.typed::<Int64Type>().write_batch(&values.integers, present, None),
            Kind::Boolean => out.typed::<BoolType>().write_batch(&values.truths, present, None),
        }?;
        out.close()?;
    }
    rows.close()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use parquet::file::reader::{FileReader, SerializedFileReader};

    use super::*;

    fn columns() -> Vec<Column> {
        let kinds = [Kind::Text, Kind::Number(2), Kind::Integer, Kind::Boolean];
        let column =
            |(name, kind): (&'static str, _)| Column { name: name.into(), kind, description: "" };
        ["a", "b", "c", "d"].into_iter().zip(kinds).map(column).collect()
    }

    fn rows(emit: Emit) -> Result<()> {
        emit(&["=1+1".into(), (1.0 / 3.0).into(), 7_u32.into(), true.into()])?;
        emit(&["-3".into(), 2.0.into(), Value::Missing, false.into()])?;
        emit(&["two, \"lines\"\n".into(), f64::NAN.into(), 0_u32.into(), Value::Missing])
    }

    #[test]
    fn text_stays_text_in_a_spreadsheet() {
        let mut out = Vec::new();
        csv(&columns(), &mut out, rows).unwrap();
        let expected = "a,b,c,d\n'=1+1,0.33,7,TRUE\n-3,2.0,,FALSE\n\"two, \"\"lines\"\"\n\",,0,\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }

    #[test]
    fn parquet_keeps_types_and_missing_values() {
        let file = tempfile::tempfile().unwrap();
        parquet(&columns(), &file, rows).unwrap();
        let reader = SerializedFileReader::new(file).unwrap();
        let read: Vec<_> =
            reader.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string()).collect();
        assert_eq!(
            read[..2],
            [r#"{a: "=1+1", b: 0.33, c: 7, d: true}"#, r#"{a: "-3", b: 2.0, c: null, d: false}"#]
        );
    }
}

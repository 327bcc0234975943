//! Numbers and times as people read them.

use chrono::{DateTime, Utc};
use wasm_bindgen::JsValue;

/// What stands for a figure that is not known.
pub const MISSING: &str = "–";

pub fn or_missing<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| MISSING.to_owned(), show)
}

pub fn degrees(degrees: f64) -> String {
    format!("{degrees:.1}°")
}

pub fn percent(fraction: f64) -> String {
    format!("{:.0}%", fraction * 100.0)
}

/// To a tenth, for a figure that is set against a limit.
pub fn fine_percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

pub fn hertz(rate: f64) -> String {
    format!("{rate:.0} Hz")
}

pub fn bytes(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1_000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

pub fn seconds(ms: f64) -> String {
    format!("{:.2} s", ms / 1000.0)
}

/// A length of time, to the second.
pub fn duration(ms: f64) -> String {
    match (ms / 1000.0).round() as u64 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds if seconds % 60 == 0 => format!("{} min", seconds / 60),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

/// A position in a replay, to the tenth of a second.
pub fn clock(ms: f64) -> String {
    let tenths = (ms / 100.0).round() as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

pub fn count(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or_default() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// In the reader's time zone.
pub fn moment(time: DateTime<Utc>) -> String {
    let date = js_sys::Date::new(&JsValue::from_f64(time.timestamp_millis() as f64));
    let local = time.naive_utc() - chrono::Duration::minutes(date.get_timezone_offset() as i64);
    local.format("%-d %b %Y, %H:%M").to_string()
}

/// A name from the API, such as `no_camera`, as words.
pub fn words(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The API's name for a variant without fields.
pub fn name(variant: impl serde::Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}

/// A variant without fields, as words.
pub fn label(variant: impl serde::Serialize) -> String {
    words(&name(variant))
}

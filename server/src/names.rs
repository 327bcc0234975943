//! The names that people give to things.

use tacit_protocol::limits::NAME_LENGTH;

use crate::{Error, Result};

/// A name without the space around it.
pub fn checked_name(field: &str, name: &str) -> Result<String> {
    let name = name.trim();
    if (1..=NAME_LENGTH).contains(&name.chars().count()) && !name.contains(char::is_control) {
        return Ok(name.to_owned());
    }
    Err(Error::invalid(
        field,
        format!("The {field} must be one line of 1 to {NAME_LENGTH} characters."),
    ))
}

//! Long lists of numbers, stored compactly behind a version byte.

use anyhow::{Context, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

const VERSION: u8 = 1;

pub fn pack<T: Serialize>(items: &[T]) -> Result<Vec<u8>> {
    Ok(postcard::to_extend(items, vec![VERSION]).context("packing a list")?)
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<Vec<T>> {
    match bytes {
        [VERSION, body @ ..] => Ok(postcard::from_bytes(body).context("a stored list is damaged")?),
        _ => Err(anyhow!("a stored list is of an unknown version").into()),
    }
}

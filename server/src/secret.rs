//! Random secrets, of which only hashes are stored.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use rand::RngExt;
use sha2::{Digest, Sha256};

/// Without the letters and digits that people confuse.
const READABLE: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";

/// 256 bits that can stand in an address.
pub fn token() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(rand::rng().random::<[u8; 32]>())
}

/// Characters that can be read aloud, each worth almost five bits.
pub fn readable(length: usize) -> String {
    let mut rng = rand::rng();
    (0..length).map(|_| char::from(READABLE[rng.random_range(0..READABLE.len())])).collect()
}

pub fn preview_key() -> String {
    readable(26)
}

pub fn hash(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}

/// A token that whoever holds `seed` can have again.
pub fn token_from(seed: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(hash(&format!("token {seed}")))
}

/// A code for a person to write down, which tells nothing of the same seed's token.
pub fn receipt_from(seed: &str) -> String {
    let letter = |byte: &u8| char::from(READABLE[usize::from(*byte) % READABLE.len()]);
    let bytes = hash(&format!("receipt {seed}"));
    let groups = bytes.chunks(4).take(4).map(|group| group.iter().map(letter).collect::<String>());
    groups.collect::<Vec<_>>().join("-").to_uppercase()
}

/// The same whatever the case, spaces and dashes with which it was typed.
pub fn receipt_hash(receipt: &str) -> Vec<u8> {
    hash(&receipt.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_receipt_may_be_typed_carelessly() {
        let code = receipt_from("one");
        assert_eq!(receipt_hash(&code), receipt_hash(&code.to_lowercase().replace('-', " ")));
        assert_ne!(receipt_hash(&code), receipt_hash(&receipt_from("another")));
    }
}

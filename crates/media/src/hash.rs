//! Tells files apart by their content.

use std::io::{self, BufRead, BufReader, Read};

use sha2::{Digest, Sha256};

/// The content's SHA-256 in hexadecimal, and its length.
pub fn sha256(content: impl Read) -> io::Result<(String, u64)> {
    let mut content = BufReader::with_capacity(1 << 16, content);
    let (mut hash, mut bytes) = (Sha256::new(), 0);
    while let chunk @ [_, ..] = content.fill_buf()? {
        let length = chunk.len();
        hash.update(chunk);
        content.consume(length);
        bytes += length as u64;
    }
    Ok((hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect(), bytes))
}

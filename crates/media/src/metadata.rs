//! Takes out of a picture what says where, when and by whom it was made.
//!
//! The compressed pixels are copied, not encoded again. Of the rest, only what a browser needs to
//! show them stays: colour profile, transparency, animation and orientation.

use image::ImageFormat;
use image::metadata::Orientation;

/// A JPEG, PNG or WebP picture without its metadata, or `None` for any other format. A picture that
/// is damaged is copied as far as it can be followed.
pub fn picture_without_metadata(picture: &[u8]) -> Option<Vec<u8>> {
    let copy = match image::guess_format(picture).ok()? {
        ImageFormat::Jpeg => copy_jpeg,
        ImageFormat::Png => copy_png,
        ImageFormat::WebP => copy_webp,
        _ => return None,
    };
    let mut out = Vec::with_capacity(picture.len());
    copy(picture, &mut out);
    Some(out)
}

/// An EXIF block that holds nothing but the orientation of this one, if it turns the picture.
fn only_orientation(exif: &[u8]) -> Option<Vec<u8>> {
    let orientation = Orientation::from_exif_chunk(exif)?;
    // A big-endian TIFF header, and a directory with one entry: tag 0x112, one 16-bit number.
    let start = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0".as_slice();
    let block = [start, &[orientation.to_exif()], &[0; 6]].concat();
    (orientation != Orientation::NoTransforms).then_some(block)
}

/// Stops at the picture's end, since phones append further pictures and whole videos.
fn copy_jpeg(mut rest: &[u8], out: &mut Vec<u8>) -> Option<()> {
    const START: u8 = 0xd8;
    const END: u8 = 0xd9;
    const SCAN: u8 = 0xda;
    // Within a scan, 0xff is followed by a zero or by one of eight restart markers.
    let is_marker = |pair: &[u8]| pair[0] == 0xff && !matches!(pair[1], 0 | 0xd0..=0xd7 | 0xff);
    let mut is_in_scan = false;
    loop {
        let skipped = rest.windows(2).position(is_marker).unwrap_or(rest.len());
        if is_in_scan {
            out.extend(&rest[..skipped]);
        }
        rest = &rest[skipped..];
        let marker = take(&mut rest, 2)?[1];
        is_in_scan = marker == SCAN;
        if matches!(marker, START | END) {
            out.extend([0xff, marker]);
            (marker == START).then_some(())?;
            continue;
        }
        let length = u16::from_be_bytes(take(&mut rest, 2)?.try_into().ok()?);
        let segment = take(&mut rest, usize::from(length).checked_sub(2)?)?;
        if let Some(kept) = kept_of_segment(marker, segment) {
            out.extend([0xff, marker]);
            out.extend(u16::try_from(kept.len() + 2).ok()?.to_be_bytes());
            out.extend(kept);
        }
    }
}

/// Markers 0xe0 to 0xef are for applications' own data, and 0xfe is a comment.
fn kept_of_segment(marker: u8, segment: &[u8]) -> Option<Vec<u8>> {
    const EXIF: &[u8] = b"Exif\0\0";
    match marker {
        // The two zeros say that no thumbnail follows.
        0xe0 if segment.starts_with(b"JFIF\0") => Some([segment.get(..12)?, &[0, 0]].concat()),
        0xe1 => Some([EXIF, &only_orientation(segment.strip_prefix(EXIF)?)?].concat()),
        0xe2 if segment.starts_with(b"ICC_PROFILE\0") => Some(segment.to_vec()),
        // It says whether the channels are RGB, YCbCr or CMYK.
        0xee if segment.starts_with(b"Adobe") => Some(segment.get(..12)?.to_vec()),
        0xe0..=0xef | 0xfe => None,
        _ => Some(segment.to_vec()),
    }
}

fn copy_png(mut rest: &[u8], out: &mut Vec<u8>) -> Option<()> {
    out.extend(take(&mut rest, 8)?);
    loop {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let chunk =
            take(&mut rest, length.saturating_add(12)).unwrap_or_else(|| take_all(&mut rest));
        match chunk.get(4..8)? {
            b"IHDR" | b"PLTE" | b"IDAT" | b"tRNS" | b"bKGD" | b"pHYs" | b"sBIT" | b"gAMA"
            | b"cHRM" | b"sRGB" | b"iCCP" | b"cICP" | b"mDCV" | b"cLLI" | b"acTL" | b"fcTL"
            | b"fdAT" => out.extend(chunk),
            b"eXIf" => {
                if let Some(exif) = only_orientation(&chunk[8..]) {
                    let named = [b"eXIf".as_slice(), &exif].concat();
                    out.extend((exif.len() as u32).to_be_bytes());
                    out.extend(&named);
                    out.extend(crc32fast::hash(&named).to_be_bytes());
                }
            }
            b"IEND" => {
                out.extend(chunk);
                return Some(());
            }
            _ => {}
        }
    }
}

fn copy_webp(mut rest: &[u8], out: &mut Vec<u8>) -> Option<()> {
    const HAS_EXIF: u8 = 0x08;
    const HAS_XMP: u8 = 0x04;
    /// Where the flags are, if the first chunk is `VP8X`.
    const FLAGS: usize = 20;
    let length = |header: &[u8]| Some(u32::from_le_bytes(header.get(4..8)?.try_into().ok()?));
    out.extend(take(&mut rest, 12)?);
    let mut flags = 0;
    // Each chunk is padded to an even length.
    while let Some(padded) = length(rest).map(|length| (length as usize).next_multiple_of(2)) {
        let chunk =
            take(&mut rest, padded.saturating_add(8)).unwrap_or_else(|| take_all(&mut rest));
        match &chunk[..4] {
            b"VP8X" | b"VP8 " | b"VP8L" | b"ALPH" | b"ICCP" | b"ANIM" | b"ANMF" => {
                out.extend(chunk);
            }
            b"EXIF" => {
                if let Some(exif) = only_orientation(&chunk[8..]) {
                    out.extend(
                        [b"EXIF".as_slice(), &(exif.len() as u32).to_le_bytes(), &exif].concat(),
                    );
                    flags = HAS_EXIF;
                }
            }
            _ => {}
        }
    }
    let length = u32::try_from(out.len() - 8).ok()?;
    out[4..8].copy_from_slice(&length.to_le_bytes());
    if out.get(12..16)? == b"VP8X" {
        let own = out.get_mut(FLAGS)?;
        *own = (*own & !(HAS_EXIF | HAS_XMP)) | flags;
    }
    Some(())
}

fn take<'a>(rest: &mut &'a [u8], length: usize) -> Option<&'a [u8]> {
    rest.split_off(..length)
}

fn take_all<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    std::mem::take(rest)
}

//! Pictures, upright as a browser shows them.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};

use crate::{MediaError, limits};

/// A reader for the format that the file's bytes have, whatever its name says.
fn open(path: &Path) -> Result<ImageReader<BufReader<File>>, MediaError> {
    Ok(ImageReader::new(BufReader::new(File::open(path)?)).with_guessed_format()?)
}

fn decoder(reader: ImageReader<BufReader<File>>) -> Result<impl ImageDecoder, MediaError> {
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > limits::PICTURE_PIXELS {
        return Err(MediaError::TooManyPixels { width, height, limit: limits::PICTURE_PIXELS });
    }
    Ok(decoder)
}

/// The upright size and media type, if the file is a picture. A GIF counts as a video.
pub(crate) fn describe(path: &Path) -> Result<Option<(u32, u32, &'static str)>, MediaError> {
    let reader = open(path)?;
    let Some(format @ (ImageFormat::Jpeg | ImageFormat::Png | ImageFormat::WebP)) = reader.format()
    else {
        return Ok(None);
    };
    let mut decoder = decoder(reader)?;
    let (width, height) = decoder.dimensions();
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    Ok(Some(match decoder.orientation()? {
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => {
            (height, width, format.to_mime_type())
        }
        _ => (width, height, format.to_mime_type()),
    }))
}

pub fn read_picture(path: &Path) -> Result<RgbImage, MediaError> {
    let mut decoder = decoder(open(path)?)?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture.into_rgb8())
}

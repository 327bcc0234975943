//! A file's copy for browsers shows the same, and says nothing of its making.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ImageDecoder, ImageEncoder, ImageReader, Rgb, RgbImage};
use proptest::prelude::*;
use tacit_media::{picture_without_metadata, read_picture};

use super::{Studio, WHOLE};

const PROFILE: &[u8] = b"stands in for a colour profile";

fn has_secret(bytes: &[u8]) -> bool {
    bytes.windows(6).any(|word| word == b"SECRET")
}

/// A JPEG, a PNG and a WebP that lie on their side, with secrets wherever cameras put them.
fn photos() -> [Vec<u8>; 3] {
    fn encode(mut encoder: impl ImageEncoder) {
        let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0SECRET place";
        encoder.set_exif_metadata(exif.to_vec()).expect("EXIF");
        encoder.set_icc_profile(PROFILE.to_vec()).expect("a profile");
        let pixels = RgbImage::from_fn(48, 32, |x, y| Rgb([(x * 5) as u8, (x * y) as u8, 255]));
        encoder.write_image(&pixels, 48, 32, image::ExtendedColorType::Rgb8).expect("a picture");
    }
    let [mut jpeg, mut png, mut webp] = [const { Vec::new() }; 3];
    encode(JpegEncoder::new(&mut jpeg));
    encode(PngEncoder::new(&mut png));
    encode(WebPEncoder::new_lossless(&mut webp));
    for marker in [0xe1, 0xed, 0xfe] {
        jpeg.splice(2..2, [[0xff, marker, 0, 8].as_slice(), b"SECRET"].concat());
    }
    jpeg.extend(b"\xff\xd8\xff\xdb\0\x08SECRET, in an appended picture");
    let text = b"tEXtAuthor\0SECRET".as_slice();
    png.splice(33..33, [&13u32.to_be_bytes(), text, &crc32fast::hash(text).to_be_bytes()].concat());
    webp.extend(b"XMP \x06\0\0\0SECRET");
    let length = webp.len() as u32 - 8;
    webp[4..8].copy_from_slice(&length.to_le_bytes());
    [jpeg, png, webp]
}

#[test]
fn a_picture_keeps_its_pixels_colours_and_way_up() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture");
    let shown = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let pixels = read_picture(&path).unwrap();
        let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().unwrap();
        (pixels, reader.into_decoder().unwrap().icc_profile().unwrap())
    };
    for photo in photos() {
        let copy = picture_without_metadata(&photo).unwrap();
        assert!(has_secret(&photo) && !has_secret(&copy));
        let (pixels, profile) = shown(&copy);
        assert_eq!((pixels.dimensions(), profile.as_deref()), ((32, 48), Some(PROFILE)));
        assert!(pixels == shown(&photo).0);
    }
}

proptest! {
    #[test]
    fn a_damaged_picture_never_grows_much_or_panics(
        format in 0..3usize,
        changes in prop::collection::vec((0..400usize, any::<u8>()), 0..8),
        length in 0..2_000usize,
    ) {
        let mut photo = photos()[format].clone();
        photo.truncate(length);
        for (place, byte) in changes {
            photo.get_mut(place).into_iter().for_each(|own| *own = byte);
        }
        prop_assert!(picture_without_metadata(&photo).is_none_or(|copy| copy.len() <= photo.len() + 8));
    }
}

#[test]
fn a_video_keeps_its_frames_and_can_still_be_sought_in() {
    let studio = Studio::new();
    let source = "-f lavfi -i testsrc=s=96x64:r=10:d=3 -f lavfi -i sine=d=3 -pix_fmt yuv420p \
        -metadata title=SECRET -metadata:s:v handler_name=SECRET";
    let in_stream =
        "-bsf:v h264_metadata=sei_user_data=086f3693-b7b3-4f2c-9653-21492feee5b8+SECRET";
    let frames_from = |video: &Path, start_s: f64| {
        let words = format!(
            "-y -ss {start_s} -i {} -an -fps_mode passthrough -f rawvideo frames",
            video.display()
        );
        fs::read(studio.make(&words)).unwrap()
    };
    let open_groups = "-x264-params open-gop=1:keyint=10:scenecut=0";
    for (options, is_copied) in [
        (format!("{in_stream} -g 10 plain.mp4"), true),
        (format!("{in_stream} {open_groups} open.mp4"), false),
        ("-c:v libvpx web.webm".to_owned(), false),
    ] {
        let video = studio.make(&format!("{source} {options}"));
        assert!(has_secret(&fs::read(&video).unwrap()));
        let [playable, copy] = ["playable", "copy"].map(|name| studio.folder.path().join(name));
        studio.ffmpeg.make_playable(&video, &playable, |_| {}).unwrap();
        studio.ffmpeg.copy_without_metadata(&video, &copy).unwrap();
        for shown in [playable, copy] {
            assert!(!has_secret(&fs::read(&shown).unwrap()), "{options}");
            assert_eq!(studio.times_ms(&shown, WHOLE).len(), 30, "{options}");
            let (all, last) = (frames_from(&shown, 0.0), frames_from(&shown, 1.35));
            assert!(all.ends_with(&last) && last.len() * 2 > all.len(), "{options}");
            assert!(!is_copied || all == frames_from(&video, 0.0), "{options}");
        }
    }
}

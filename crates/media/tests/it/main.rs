//! Real files through the real ffmpeg.

mod metadata;

use std::path::{Path, PathBuf};
use std::process::Command;

use tacit_media::{Decoding, Ffmpeg, MediaError, MediaKind};
use tempfile::TempDir;

const WHOLE: Decoding = Decoding { pixels: u32::MAX, preview_interval_ms: None };

struct Studio {
    ffmpeg: Ffmpeg,
    folder: TempDir,
}

impl Studio {
    fn new() -> Self {
        Self { ffmpeg: Ffmpeg::find().expect("ffmpeg"), folder: TempDir::new().expect("a folder") }
    }

    /// Runs ffmpeg in the folder, and returns the file that the last word names.
    fn make(&self, words: &str) -> PathBuf {
        let mut command = Command::new(self.ffmpeg.path());
        let output =
            command.current_dir(&self.folder).args(words.split(' ')).output().expect("ffmpeg");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self.folder.path().join(words.rsplit(' ').next().expect("a name"))
    }

    fn times_ms(&self, path: &Path, decoding: Decoding) -> Vec<f64> {
        let (info, mut times) = (self.ffmpeg.probe(path).expect("a video"), Vec::new());
        self.ffmpeg
            .frames(path, &info, decoding, |frame| times.push(frame.time_ms.round()))
            .expect("frames");
        times
    }
}

#[test]
fn a_variable_rate_keeps_its_times_also_when_made_playable() {
    let studio = Studio::new();
    let video = studio.make("-f lavfi -i testsrc=s=64x48:r=25:d=0.2 -vf setpts=N*N -fps_mode passthrough -c:v mjpeg v.mkv");
    let expected = [0.0, 40.0, 160.0, 360.0, 640.0];
    assert_eq!(studio.times_ms(&video, WHOLE), expected);
    let playable = studio.folder.path().join("playable");
    studio.ffmpeg.make_playable(&video, &playable, |_| {}).unwrap();
    assert_eq!(studio.times_ms(&playable, WHOLE), expected);
}

#[test]
fn a_preview_has_one_frame_for_each_interval() {
    let studio = Studio::new();
    let video = studio.make("-f lavfi -i testsrc=s=64x48:r=30:d=0.5 -pix_fmt yuv420p v.mp4");
    let decoding = Decoding { preview_interval_ms: Some(100.0), ..WHOLE };
    assert_eq!(studio.times_ms(&video, decoding), [0.0, 100.0, 200.0, 300.0, 400.0]);
}

#[test]
fn ordinary_videos_become_playable_at_their_shown_size() {
    let studio = Studio::new();
    let source = "-f lavfi -i testsrc=s=96x64:r=10:d=1";
    studio.make(&format!("{source} -c:v libx265 -pix_fmt yuv420p10le hevc.mov"));
    // The rotation is a matrix in the track's header, as a phone writes it.
    let phone = studio.folder.path().join("hevc.mov");
    let mut bytes = std::fs::read(&phone).unwrap();
    let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    let turned = [0, 0x10000, 0, -0x10000, 0].map(i32::to_be_bytes);
    bytes[matrix..matrix + 20].copy_from_slice(turned.as_flattened());
    std::fs::write(&phone, bytes).unwrap();
    for (video, size) in [
        (phone, (64, 96)),
        (studio.make(&format!("{source} -f lavfi -i sine=d=1 -vf setsar=2 wide.avi")), (192, 64)),
        (studio.make(&format!("{source} -c:v libvpx -live 1 recorded.webm")), (96, 64)),
        (studio.make(&format!("{source} -pix_fmt yuv420p plain.mp4")), (96, 64)),
    ] {
        let playable = studio.folder.path().join("playable");
        studio.ffmpeg.make_playable(&video, &playable, |_| {}).unwrap();
        let info = studio.ffmpeg.probe(&playable).unwrap();
        assert_eq!(
            (info.kind, info.width, info.height),
            (MediaKind::Video, size.0, size.1),
            "{video:?}"
        );
        assert_eq!(studio.times_ms(&playable, WHOLE).len(), 10, "{video:?}");
    }
}

#[test]
fn what_is_no_video_is_refused_by_name() {
    let studio = Studio::new();
    studio.make("-f lavfi -i testsrc=s=64x48:r=10:d=1 other.mp4");
    let write = |name: &str, text: &str| {
        let path = studio.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    };
    for path in [
        write("notes.mp4", "Dear diary"),
        write("empty.mp4", ""),
        write("list.mp4", "ffconcat version 1.0\nfile other.mp4\n"),
        write(
            "list.m3u8",
            "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp4\n#EXT-X-ENDLIST\n",
        ),
        studio.make("-f lavfi -i sine=d=1 sound.m4a"),
    ] {
        let error = studio.ffmpeg.probe(&path).unwrap_err();
        assert!(matches!(error, MediaError::NotMedia(_)), "{path:?}: {error}");
        assert!(!error.to_string().contains(studio.folder.path().to_str().unwrap()), "{error}");
    }
}

#[test]
fn a_file_past_a_limit_is_refused_from_its_header() {
    let studio = Studio::new();
    let long = studio.make("-f lavfi -i color=s=16x16:r=1/1000:d=9000 -c:v mjpeg long.mkv");
    assert!(matches!(studio.ffmpeg.probe(&long), Err(MediaError::TooLong)));
    let huge = studio.make("-f lavfi -i color=s=16x16 -frames:v 1 huge.jpg");
    let mut bytes = std::fs::read(&huge).unwrap();
    let size = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap() + 5;
    bytes[size..size + 4].copy_from_slice([16_000u16; 2].map(u16::to_be_bytes).as_flattened());
    std::fs::write(&huge, bytes).unwrap();
    assert!(matches!(studio.ffmpeg.probe(&huge), Err(MediaError::TooManyPixels { .. })));
}

#[test]
fn a_workbook_gives_its_one_table() {
    use std::io::Write;

    let workbook = |second: &str| {
        let sheet = |rows: &str| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        let text = |place: &str, text: &str| {
            format!("<c r='{place}' t='inlineStr'><is><t>{text}</t></is></c>")
        };
        let table = format!(
            "<row r='1'>{}</row><row r='3'>{}{}</row><row r='4'>{}<c r='C4'><f>600+20</f><v>620</v></c></row>",
            text("B1", "Title"),
            text("B3", "item"),
            text("C3", "onset"),
            text("B4", "café &amp; bar")
        );
        let link = |number| {
            format!(
                "<Relationship Id='r{number}' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet' Target='worksheets/sheet{number}.xml'/>"
            )
        };
        let parts = [
            ("_rels/.rels", "<Relationships><Relationship Id='r0' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument' Target='xl/workbook.xml'/></Relationships>".to_owned()),
            ("xl/workbook.xml", "<workbook xmlns:r='r'><sheets><sheet name='Notes' r:id='r1'/><sheet name='Trials' r:id='r2'/></sheets></workbook>".to_owned()),
            ("xl/_rels/workbook.xml.rels", format!("<Relationships>{}{}</Relationships>", link(1), link(2))),
            ("xl/worksheets/sheet1.xml", sheet(&if second == "table" { table.clone() } else { format!("<row r='1'>{}</row>", text("A1", second)) })),
            ("xl/worksheets/sheet2.xml", sheet(&table)),
        ];
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, xml) in parts {
            archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(xml.as_bytes()).unwrap();
        }
        tacit_media::read_sheet(&archive.finish().unwrap().into_inner(), 10)
    };
    let (columns, rows) = workbook("a note").unwrap();
    assert_eq!(
        (columns.join("|"), rows.concat().join("|")),
        ("item|onset".into(), "café & bar|620".into())
    );
    assert!(workbook("table").unwrap_err().to_string().contains("Both “Notes” and “Trials”"));
}

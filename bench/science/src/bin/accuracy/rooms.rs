//! The tracker on real video of people who talk and blink, altered by ffmpeg as a room would alter it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tacit_bench_science::page::Table;
use tacit_gaze::Sample;
use tacit_gaze::sample::{Gap, Reading};
use tacit_gaze::statistics::{mean, median};
use tacit_media::{Decoding, Ffmpeg, side_by_side};
use tacit_vision::{Frame, Networks, Tracker};

/// Each clip is brought to one size and rate, and a short one is played forth and back.
const PREPARE: &str =
    "fps=25,trim=duration=20,scale=640:480,setsar=1,split[a][b];[b]reverse[r];[a][r]concat";
const WHOLE: Range<f64> = 0.0..f64::MAX;

/// A filter of the `[own]` clip and of an `[other]` person's.
struct Case {
    name: &'static str,
    filter: &'static str,
    figure: &'static str,
    measure: fn(&[Sample]) -> f64,
}

const LOST: &str = "frames lost to the checks";
const CASES: [Case; 9] = [
    Case { name: "ordinary viewing", filter: "[own]null", figure: LOST, measure: lost },
    Case {
        name: "a still sitter: one frame, with a sensor's noise",
        filter: "[own]trim=end_frame=1,loop=150:1,setpts=N/25/TB,noise=alls=5:allf=t",
        figure: LOST,
        measure: lost,
    },
    Case {
        name: "a passer-by",
        filter: "[own]pad=1040:480[room];[other]scale=400:-2[small];[room][small]overlay=1040-400*sin(PI*mod(t\\,5)/5):60:shortest=1",
        figure: LOST,
        measure: lost,
    },
    Case {
        name: "upside down",
        filter: "[own]hflip,vflip",
        figure: "frames with an upright face",
        measure: |samples| {
            share(samples, WHOLE, |sample| {
                sample.reading == Reading::Gap(Gap::Blink)
                    || sample.webcam().is_some_and(|seen| seen.head.roll_rad.abs() < 0.5)
            })
        },
    },
    Case {
        name: "hidden for a second, with a smaller face behind",
        filter: BYSTANDER,
        figure: "frames of the other face",
        measure: |samples| {
            share(samples, WHOLE, |sample| {
                sample
                    .webcam()
                    .is_some_and(|seen| seen.head.position.x > 0.15 * seen.head.position.z)
            })
        },
    },
    Case {
        name: "the same",
        filter: BYSTANDER,
        figure: "frames with a face afterwards",
        measure: |samples| {
            share(samples, 3100.0..f64::MAX, |sample| {
                !matches!(sample.reading, Reading::Gap(Gap::NoFace | Gap::OtherFace))
            })
        },
    },
    Case {
        name: "the picture freezes for three seconds",
        filter: "[own]split[a][b];[a][b]freezeframes=first=50:last=125:replace=49",
        figure: "`frozen_camera` after the first second",
        measure: |samples| {
            share(samples, 3000.0..5000.0, |sample| {
                sample.reading == Reading::Gap(Gap::FrozenCamera)
            })
        },
    },
    Case {
        name: "a zoom by 30%, at once",
        filter: "[own]zoompan=z='1+0.3*gte(it\\,2.5)':x=iw/2-iw/zoom/2:y=ih/2-ih/zoom/2:d=1:s=640x480:fps=25",
        figure: DISTANCE,
        measure: distance_change,
    },
    Case {
        name: "a zoom by 30%, over two seconds",
        filter: "[own]scale=1920:1440,zoompan=z='1+0.15*clip(it-1.5\\,0\\,2)':x=iw/2-iw/zoom/2:y=ih/2-ih/zoom/2:d=1:s=640x480:fps=25",
        figure: DISTANCE,
        measure: distance_change,
    },
];
const DISTANCE: &str = "change of the distance; 23% if it is not followed";
const BYSTANDER: &str = "[own]drawbox=0:0:640:480:gray:fill:enable='between(t\\,2\\,3)',pad=1040:480[room];[other]scale=400:-2[small];[room][small]overlay=640:60:shortest=1";

fn share(samples: &[Sample], during_ms: Range<f64>, holds: impl Fn(&Sample) -> bool) -> f64 {
    let during = samples.iter().filter(|sample| during_ms.contains(&sample.time_ms));
    mean(during.map(|sample| f64::from(holds(sample))))
}

fn lost(samples: &[Sample]) -> f64 {
    share(samples, WHOLE, |sample| match &sample.reading {
        Reading::Gap(gap) => matches!(gap, Gap::OtherFace | Gap::FrozenCamera | Gap::EyesHidden),
        _ => sample.webcam().is_some_and(|seen| seen.covered_eyes().contains(&true)),
    })
}

fn distance_change(samples: &[Sample]) -> f64 {
    let [before, after] = [500.0..1500.0, 4400.0..5400.0].map(|during_ms| {
        let during = samples.iter().filter(|sample| during_ms.contains(&sample.time_ms));
        median(during.filter_map(|sample| Some(sample.webcam()?.head.position.z.into())))
            .unwrap_or(f64::NAN)
    });
    (after / before - 1.0).abs()
}

pub fn table(folder: &Path) -> Result<Table> {
    let (ffmpeg, networks) = (Ffmpeg::find()?, tacit_models::networks(None)?);
    let files = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let mut clips: Vec<PathBuf> =
        files.into_iter().filter(|file| ffmpeg.probe(file).is_ok()).collect();
    clips.sort();
    let pairs: Vec<_> = clips.iter().zip(clips.iter().cycle().skip(1)).collect();
    let mut table = Table::new(["what happens", "figure", "mean", "least", "most"]);
    for case in CASES {
        let figures = side_by_side(&pairs, |&(own, other)| {
            Ok((case.measure)(&track(&ffmpeg, &networks, [own, other], case.filter)?))
        });
        let figures = figures.into_iter().collect::<Result<Vec<f64>>>()?;
        let all = || figures.iter().copied();
        let summary = [mean(all()), all().fold(f64::MAX, f64::min), all().fold(0.0, f64::max)];
        let cells = summary.map(|share| format!("{:.1}%", 100.0 * share));
        table.row(case.name, [case.figure.to_owned()].into_iter().chain(cells));
    }
    Ok(table)
}

fn track(
    ffmpeg: &Ffmpeg,
    networks: &Networks,
    clips: [&Path; 2],
    filter: &str,
) -> Result<Vec<Sample>> {
    let folder = tempfile::tempdir()?;
    let (altered, mut command) = (folder.path().join("altered.mp4"), Command::new(ffmpeg.path()));
    let mut graph = filter.to_owned();
    for (index, name) in
        ["[own]", "[other]"].into_iter().enumerate().filter(|(_, name)| filter.contains(name))
    {
        command.arg("-i").arg(clips[index]);
        graph = format!("[{index}:v]{PREPARE}{name};{graph}");
    }
    command.args([
        "-v",
        "error",
        "-filter_complex",
        &graph,
        "-an",
        "-preset",
        "veryfast",
        "-crf",
        "23",
    ]);
    ensure!(command.arg(&altered).status()?.success(), "ffmpeg failed on {filter}");

    let (mut tracker, mut samples) = (Tracker::new(networks), Vec::new());
    let decoding = Decoding { pixels: 1920 * 1080, preview_interval_ms: None };
    ffmpeg.frames(&altered, &ffmpeg.probe(&altered)?, decoding, |frame| {
        let (time_ms, image) = (frame.time_ms, &frame.image);
        let reading = tracker
            .track(&Frame::rgb(image.width() as usize, image.height() as usize, image), time_ms);
        samples.push(Sample { time_ms, reading });
    })?;
    Ok(samples)
}

//! MediaPipe's wheel, which holds the models.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sha2::{Digest, Sha256};

use crate::{Error, damaged, io_error};

/// The models are the same in every platform's wheel, so one wheel serves all machines.
const PIP_ARGUMENTS: [&str; 8] = [
    "download",
    "--no-deps",
    "--only-binary=:all:",
    "--python-version",
    "3.11",
    "--platform",
    "manylinux_2_28_x86_64",
    "mediapipe==0.10.21",
];
const PIPS: [(&str, &[&str]); 3] = [("python3", &["-m", "pip"]), ("pip3", &[]), ("pip", &[])];

/// The detector, the mesh and the eye network under `mediapipe/modules`, with their SHA-256.
const MODELS: [(&str, &str); 3] = [
    (
        "face_detection/face_detection_short_range.tflite",
        "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    ),
    (
        "face_landmark/face_landmark.tflite",
        "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    ),
    (
        "iris_landmark/iris_landmark.tflite",
        "d1744d2a09c25f501d39eba4faff47e53ecca8852c5ce19bce8eeac39357521f",
    ),
];
const MAX_MODEL_BYTES: u64 = 4 << 20;

pub fn command_line() -> String {
    format!("pip {}", PIP_ARGUMENTS.join(" "))
}

/// Downloads with pip, which knows the user's mirror, proxy and certificates.
pub fn download(folder: &Path) -> Result<(), Error> {
    let pip = |(program, prefix): (&str, &[&str])| {
        let mut command = Command::new(program);
        command.args(prefix).stdin(Stdio::null());
        command
    };
    let failure = |cause: &str| Error::Download { cause: cause.to_owned() };
    let works = |&found: &_| pip(found).arg("--version").output().is_ok_and(|o| o.status.success());
    let found = PIPS.into_iter().find(works).ok_or_else(|| failure("pip is not installed."))?;
    let output = pip(found)
        .args(PIP_ARGUMENTS)
        .args(["--quiet", "--disable-pip-version-check", "--dest"])
        .arg(folder)
        .output()
        .map_err(|error| failure(&error.to_string()))?;
    if output.status.success() {
        return Ok(());
    }
    Err(failure(String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("pip failed.")))
}

pub fn find(folder: &Path) -> Option<PathBuf> {
    let is_wheel = |name: &str| name.starts_with("mediapipe-0.10.21-") && name.ends_with(".whl");
    let mut files = fs::read_dir(folder).ok()?.flatten();
    Some(files.find(|file| is_wheel(&file.file_name().to_string_lossy()))?.path())
}

/// The three models, each checked against its hash.
pub fn read_models(path: &Path) -> Result<[Vec<u8>; 3], Error> {
    let file = File::open(path).map_err(io_error(path))?;
    let mut archive = zip::ZipArchive::new(file).map_err(damaged(path))?;
    let [detector, mesh, eye] = MODELS.map(|(name, hash)| {
        let mut read = || {
            let mut bytes = Vec::new();
            let entry = archive.by_name(&format!("mediapipe/modules/{name}"))?;
            entry.take(MAX_MODEL_BYTES).read_to_end(&mut bytes)?;
            let found: String = Sha256::digest(&bytes).iter().map(|b| format!("{b:02x}")).collect();
            if found != hash {
                return Err(io::Error::other(format!("{name} has the wrong SHA-256")));
            }
            Ok(bytes)
        };
        read().map_err(damaged(path))
    });
    Ok([detector?, mesh?, eye?])
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn other_weights_are_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut archive = zip::ZipWriter::new(file.as_file());
        let name = format!("mediapipe/modules/{}", MODELS[0].0);
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(b"other weights").unwrap();
        archive.finish().unwrap();
        assert!(read_models(file.path()).unwrap_err().to_string().contains("wrong SHA-256"));
    }
}

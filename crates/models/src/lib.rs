//! Fetches, checks and converts the tracker's networks.
//!
//! The weights are MediaPipe's. They come from its wheel on PyPI, once for each user.

mod convert;
mod flatbuffer;
mod onnx;
mod tflite;
mod wheel;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tacit_vision::{Bundle, Networks};

/// The converted networks' name in a models folder and in the cache.
pub const BUNDLE_FILE: &str = "tacit-networks-1.bin";
/// The licence notice that goes wherever the bundle goes.
pub const NOTICE: &str = include_str!("../NOTICE");

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "The tracker's models could not be downloaded: {cause}\nInstall Python's pip and connect to the internet, or run this on another machine and give the folder with the result as --models-dir:\n  {}",
        wheel::command_line()
    )]
    Download { cause: String },
    #[error(
        "The models folder {} holds neither {BUNDLE_FILE} nor MediaPipe's wheel. Leave out --models-dir to have the models downloaded, or run this in that folder:\n  {}",
        .0.display(), wheel::command_line()
    )]
    NotInFolder(PathBuf),
    #[error("{} is damaged or of another version ({cause}). Delete it and fetch it again.", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "This user has no cache folder for the tracker's models. Set HOME or XDG_CACHE_HOME, or give --models-dir."
    )]
    NoCache,
    #[error("The tracker's models need {}, which cannot be used: {cause}.", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

fn io_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io { path: path.to_owned(), cause }
}

fn damaged<E: ToString>(path: &Path) -> impl FnOnce(E) -> Error {
    move |cause| Error::Damaged { path: path.to_owned(), cause: cause.to_string() }
}

/// The bundle that [`Networks::from_bytes`] reads.
///
/// It comes from `models_dir` if one is given, else from a `models` folder beside the program,
/// else from the user's cache, which is filled on first need.
pub fn load(models_dir: Option<&Path>) -> Result<Vec<u8>, Error> {
    let packaged = || {
        let folder = std::env::current_exe().ok()?.with_file_name("models");
        folder.join(BUNDLE_FILE).is_file().then_some(folder)
    };
    match models_dir.map(Path::to_owned).or_else(packaged) {
        Some(folder) => from_folder(&folder),
        None => cached(&dirs::cache_dir().ok_or(Error::NoCache)?.join("tacit"), download),
    }
}

/// [`load`], ready to run.
pub fn networks(models_dir: Option<&Path>) -> Result<Networks, Error> {
    Networks::from_bytes(&load(models_dir)?).map_err(damaged(Path::new(BUNDLE_FILE)))
}

/// Puts the bundle and its notice into `folder`, which then serves as a models folder.
pub fn copy_to(models_dir: Option<&Path>, folder: &Path) -> Result<(), Error> {
    let bundle = load(models_dir)?;
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(folder.join(BUNDLE_FILE), bundle))
        .and_then(|()| fs::write(folder.join("NOTICE"), NOTICE))
        .map_err(io_error(folder))
}

fn from_folder(folder: &Path) -> Result<Vec<u8>, Error> {
    let bundle = folder.join(BUNDLE_FILE);
    if bundle.exists() {
        return read_bundle(&bundle);
    }
    let wheel = wheel::find(folder).ok_or_else(|| Error::NotInFolder(folder.to_owned()))?;
    let [detector, mesh, eye] = wheel::read_models(&wheel)?.map(|model| {
        let graph = tflite::read(&model).and_then(|model| convert::to_onnx(&model));
        graph.ok_or("a model has a layer that Tacit cannot run").map_err(damaged(&wheel))
    });
    Bundle { detector: &detector?, mesh: &mesh?, eye: &eye? }.to_bytes().map_err(damaged(&wheel))
}

fn read_bundle(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = fs::read(path).map_err(io_error(path))?;
    Networks::from_bytes(&bytes).map_err(|_| damaged(path)("it is no bundle of networks"))?;
    Ok(bytes)
}

fn download(cache: &Path) -> Result<Vec<u8>, Error> {
    let folder = tempfile::tempdir_in(cache).map_err(io_error(cache))?;
    tracing::info!("Downloading the tracker's models (36 MB, only this once)");
    wheel::download(folder.path())?;
    from_folder(folder.path())
}

/// Of several processes that find the cache empty or damaged, one fills it and the others wait.
fn cached(
    cache: &Path,
    fetch: impl FnOnce(&Path) -> Result<Vec<u8>, Error>,
) -> Result<Vec<u8>, Error> {
    let path = cache.join(BUNDLE_FILE);
    read_bundle(&path).or_else(|_| {
        fs::create_dir_all(cache).map_err(io_error(cache))?;
        let lock = File::create(cache.join("models.lock")).map_err(io_error(cache))?;
        lock.lock().map_err(io_error(cache))?;
        read_bundle(&path).or_else(|_| {
            let bytes = fetch(cache)?;
            fs::write(cache.join("NOTICE"), NOTICE).map_err(io_error(cache))?;
            let mut file = tempfile::NamedTempFile::new_in(cache).map_err(io_error(cache))?;
            file.write_all(&bytes).and(file.as_file().sync_all()).map_err(io_error(cache))?;
            file.persist(&path).map_err(|failure| io_error(&path)(failure.error))?;
            Ok(bytes)
        })
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn a_damaged_cache_is_refilled_once_however_many_ask() {
        let (bundle, cache) = (load(None).unwrap(), tempfile::tempdir().unwrap());
        fs::write(cache.path().join(BUNDLE_FILE), &bundle[..1000]).unwrap();
        let fetches = AtomicUsize::new(0);
        let fetch = |_: &Path| {
            fetches.fetch_add(1, Ordering::Relaxed);
            Ok(bundle.clone())
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert!(cached(cache.path(), fetch).unwrap() == bundle));
            }
        });
        assert_eq!(fetches.into_inner(), 1);
        assert!(load(Some(cache.path())).unwrap() == bundle);
    }

    #[test]
    fn a_folder_without_models_says_how_to_get_them() {
        let folder = tempfile::tempdir().unwrap();
        let message = || load(Some(folder.path())).unwrap_err().to_string();
        assert!(message().contains("pip download"));
        fs::write(folder.path().join(BUNDLE_FILE), "not a bundle").unwrap();
        assert!(message().contains("tacit-networks-1.bin is damaged"));
    }
}

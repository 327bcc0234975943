//! The folder of files to serve: for each app its module, its bindings and its static files.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

/// The content security policy forbids inline scripts, so a page starts its app with this file.
const START: &str = "import init from './app.js';\ninit().catch(reportError);\n";
/// Development builds leave larger files uncompressed, to save time.
const DEVELOPMENT_GZIP_LIMIT_BYTES: usize = 50_000;

pub struct Bundle {
    folder: PathBuf,
    release: bool,
}

impl Bundle {
    pub fn open(folder: &Path, release: bool) -> Result<Self> {
        let bundle = Self { folder: folder.to_owned(), release };
        fs::create_dir_all(bundle.files())?;
        Ok(bundle)
    }

    pub fn files(&self) -> PathBuf {
        self.folder.join("files")
    }

    /// Serves `web/NAME/static/` as `/app/NAME/`.
    pub fn add_static_files(&self, package: &Path) -> Result<()> {
        let source = package.join("static");
        match package.file_name() {
            Some(name) if source.is_dir() => self.add_folder(&source, &self.files().join(name)),
            _ => Ok(()),
        }
    }

    /// Serves these bytes as `/app/PATH`, in a folder that has static files.
    pub fn add_bytes(&self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.write(bytes.into(), &self.files().join(path))
    }

    /// Serves a module as `app_bg.wasm`, with `app.js` and `start.js`, unless it is unchanged.
    pub fn add_program(&self, app: &str, wasm: &Path) -> Result<()> {
        let stamp_path = self.folder.join(format!("{app}.stamp"));
        let stamp = format!("{:?}", wasm.metadata()?.modified()?);
        if fs::read_to_string(&stamp_path).is_ok_and(|bound| bound == stamp) {
            return Ok(());
        }
        let bound = self.folder.join("bound").join(app);
        Bindgen::new()
            .input_path(wasm)
            .out_name("app")
            .web(true)?
            .typescript(false)
            .demangle(false)
            .omit_default_module_path(false)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(&bound)?;
        fs::write(bound.join("start.js"), START)?;
        if self.release {
            optimise(&bound.join("app_bg.wasm"), if app == "worker" { "-O3" } else { "-Oz" })?;
        }
        self.add_folder(&bound, &self.files().join(app))?;
        fs::remove_dir_all(bound)?;
        Ok(fs::write(stamp_path, stamp)?)
    }

    fn add_folder(&self, from: &Path, to: &Path) -> Result<()> {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from.is_dir() {
                self.add_folder(&from, &to)
            } else {
                self.write(fs::read(from)?, &to)
            }?;
        }
        Ok(())
    }

    /// Writes the file, and `NAME.gz` beside it.
    fn write(&self, bytes: Vec<u8>, to: &Path) -> Result<()> {
        if fs::read(to).is_ok_and(|present| present == bytes) {
            return Ok(());
        }
        let compressed = to.with_added_extension("gz");
        if self.release || bytes.len() <= DEVELOPMENT_GZIP_LIMIT_BYTES {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(&bytes)?;
            fs::write(compressed, encoder.finish()?)?;
        } else if compressed.exists() {
            fs::remove_file(compressed)?;
        }
        Ok(fs::write(to, bytes)?)
    }
}

/// Shrinks a module with Binaryen's `wasm-opt`, if that is installed.
fn optimise(wasm: &Path, level: &str) -> Result<()> {
    match Command::new("wasm-opt").arg(level).arg(wasm).arg("-o").arg(wasm).status() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            println!("cargo::warning=wasm-opt is not installed, so the browser apps are larger");
        }
        status => ensure!(status?.success(), "wasm-opt failed; Binaryen may be too old"),
    }
    Ok(())
}

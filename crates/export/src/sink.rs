//! Where an export's files go.

use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::PathBuf;

use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

pub trait Sink {
    /// Ends the last file and begins another.
    fn file(&mut self, path: &str) -> Result<&mut (dyn Write + Send)>;
    fn finish(&mut self) -> Result<()>;
}

pub struct Folder {
    root: PathBuf,
    open: Option<BufWriter<File>>,
}

impl Folder {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), open: None }
    }
}

impl Sink for Folder {
    fn file(&mut self, path: &str) -> Result<&mut (dyn Write + Send)> {
        self.finish()?;
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        Ok(self.open.insert(BufWriter::new(File::create(path)?)))
    }

    fn finish(&mut self) -> Result<()> {
        self.open.take().map_or(Ok(()), |mut file| file.flush())
    }
}

/// An archive that is written without seeking. The same files give the same bytes.
pub struct Zip<W: Write>(Option<ZipWriter<StreamWriter<W>>>);

impl<W: Write> Zip<W> {
    pub fn new(out: W) -> Self {
        Self(Some(ZipWriter::new_stream(out)))
    }
}

impl<W: Write + Send> Sink for Zip<W> {
    fn file(&mut self, path: &str) -> Result<&mut (dyn Write + Send)> {
        let archive =
            self.0.as_mut().ok_or(std::io::Error::from(std::io::ErrorKind::BrokenPipe))?;
        let options = SimpleFileOptions::DEFAULT.large_file(true);
        let options =
            options.compression_method(CompressionMethod::Deflated).compression_level(Some(2));
        archive.start_file(path, options)?;
        Ok(archive)
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(archive) = self.0.take() {
            archive.finish()?.flush()?;
        }
        Ok(())
    }
}

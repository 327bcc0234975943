//! Uploads and what is made of them, in a folder or an S3 bucket.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
pub use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncWriteExt};
use tokio::task::JoinSet;

use crate::Result;
use crate::config::Storage;
use crate::scratch::{Scratch, or_gone};

/// Each write waits for the disk or the network, so many small files go side by side.
const AT_ONCE: usize = 16;
pub const SMALL_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Files {
    pub store: Arc<dyn ObjectStore>,
    pub scratch: Scratch,
    /// The store's folder, unless it is a bucket.
    local: Option<PathBuf>,
}

impl Files {
    pub fn open(storage: &Storage) -> anyhow::Result<Self> {
        let data_dir = storage.make_data_dir()?;
        let folder = |name| {
            let path = data_dir.join(name);
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&path);
            made.with_context(|| format!("{} cannot be made", path.display())).map(|()| path)
        };
        let mut local = None;
        let store: Arc<dyn ObjectStore> = match &storage.files_url {
            Some(url) => {
                ensure!(url.scheme() == "s3", "--files-url must look like s3://BUCKET/PREFIX.");
                let retry = RetryConfig { max_retries: 3, ..RetryConfig::default() };
                let bucket = AmazonS3Builder::from_env().with_url(url.as_str()).with_retry(retry);
                Arc::new(PrefixStore::new(bucket.build()?, Key::from_url_path(url.path())?))
            }
            None => {
                let store = LocalFileSystem::new_with_prefix(local.insert(folder("files")?))?;
                Arc::new(store.with_fsync(true).with_automatic_cleanup(true))
            }
        };
        Ok(Self { store, scratch: Scratch::open(folder(Scratch::FOLDER)?), local })
    }

    /// A file that is deleted when dropped.
    pub fn scratch_file(&self) -> Result<NamedTempFile> {
        Ok(self.scratch.file()?)
    }

    pub async fn exists(&self, key: &Key) -> Result<bool> {
        match self.store.head(key).await {
            Ok(_) => Ok(true),
            Err(object_store::Error::NotFound { .. }) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn read(&self, key: &Key) -> Result<Bytes> {
        Ok(self.store.get(key).await?.bytes().await?)
    }

    pub async fn write(&self, key: &Key, bytes: impl Into<Bytes>) -> Result<()> {
        self.store.put(key, bytes.into().into()).await?;
        Ok(())
    }

    pub async fn upload(&self, from: &Path, key: &Key) -> Result<()> {
        self.upload_from(tokio::fs::File::open(from).await?, key).await
    }

    pub async fn upload_from(&self, file: impl AsyncRead + Unpin, key: &Key) -> Result<()> {
        let mut writer = BufWriter::new(self.store.clone(), key.clone()).with_max_concurrency(2);
        tokio::io::copy_buf(&mut tokio::io::BufReader::with_capacity(1 << 20, file), &mut writer)
            .await?;
        Ok(writer.shutdown().await?)
    }

    pub async fn download(&self, key: &Key) -> Result<NamedTempFile> {
        let scratch = self.scratch_file()?;
        self.download_to(key, scratch.reopen()?).await?;
        Ok(scratch)
    }

    pub async fn download_to(&self, key: &Key, file: File) -> Result<()> {
        let mut file = tokio::fs::File::from_std(file);
        let mut chunks = self.store.get(key).await?.into_stream();
        while let Some(chunk) = chunks.try_next().await? {
            file.write_all(&chunk).await?;
        }
        Ok(file.flush().await?)
    }

    pub async fn list(&self, folder: &Key) -> Result<Vec<Key>> {
        Ok(self.store.list(Some(folder)).map_ok(|file| file.location).try_collect().await?)
    }

    pub async fn copy_folder(&self, from: &Key, to: &Key) -> Result<()> {
        let copy = |key: Key| async move {
            let copy: Key =
                to.parts().chain(key.prefix_match(from).into_iter().flatten()).collect();
            self.store.copy(&key, &copy).await
        };
        let keys = futures::stream::iter(self.list(from).await?);
        Ok(keys.map(copy).buffer_unordered(AT_ONCE).try_collect().await?)
    }

    pub async fn delete_folder(&self, folder: &Key) -> Result<()> {
        let keys = futures::stream::iter(self.list(folder).await?).map(Ok).boxed();
        self.store.delete_stream(keys).try_collect::<Vec<_>>().await?;
        // The store does not list what a killed process was still writing.
        if let Some(local) = &self.local {
            or_gone(tokio::fs::remove_dir_all(local.join(folder.as_ref())).await)?;
        }
        Ok(())
    }
}

/// Writes that are under way. None is sure to be stored before [`Self::finish`].
#[derive(Default)]
pub struct Writes(JoinSet<Result<()>>);

impl Writes {
    pub async fn add(&mut self, files: &Files, key: Key, bytes: Vec<u8>) -> Result<()> {
        if bytes.len() as u64 > SMALL_BYTES {
            return files.write(&key, bytes).await;
        }
        let files = files.clone();
        self.0.spawn(async move { files.write(&key, bytes).await });
        self.leave(AT_ONCE).await
    }

    pub async fn finish(&mut self) -> Result<()> {
        self.leave(0).await
    }

    async fn leave(&mut self, most: usize) -> Result<()> {
        while self.0.len() > most
            && let Some(written) = self.0.join_next().await
        {
            written.context("a write was broken off")??;
        }
        Ok(())
    }
}

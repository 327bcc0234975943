//! Somebody else's web server, on a free port of this machine.

use std::path::PathBuf;

use anyhow::Result;
use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// Stops when it is dropped.
pub struct Loopback {
    /// As `127.0.0.1:PORT`.
    pub host: String,
    task: JoinHandle<std::io::Result<()>>,
}

impl Loopback {
    pub async fn start(routes: Router) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let host = listener.local_addr()?.to_string();
        Ok(Self { host, task: tokio::spawn(axum::serve(listener, routes).into_future()) })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A file's bytes with the type that its name has.
pub fn typed(name: &str, bytes: impl Into<Vec<u8>>) -> Response {
    let media_type = mime_guess::from_path(name).first_or_octet_stream();
    ([(header::CONTENT_TYPE, media_type.as_ref())], bytes.into()).into_response()
}

/// Serves the files under a folder.
pub fn folder(root: PathBuf) -> Router {
    let file = async move |Path(path): Path<String>| match tokio::fs::read(root.join(&path)).await {
        Ok(bytes) if !path.contains("..") && !path.starts_with('/') => typed(&path, bytes),
        _ => StatusCode::NOT_FOUND.into_response(),
    };
    Router::new().route("/{*path}", get(file))
}

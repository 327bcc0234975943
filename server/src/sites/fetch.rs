//! Fetches from the web, with the guard before every connection.

use std::collections::HashMap;
use std::error::Error as _;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use reqwest::Client;
use tokio::sync::Mutex;
use url::{Origin, Position, Url};

use super::copy::MAX_FILE_BYTES;
use super::guard;
use crate::http::origin::text;

const MAX_REDIRECTS: usize = 8;
const TIME_LIMIT: Duration = Duration::from_secs(30);
const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; Tacit/", env!("CARGO_PKG_VERSION"), ")");

/// Each completes a sentence that starts with an address.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("is not a web address, such as https://shop.example/")]
    NotWeb,
    #[error(
        "leads to a private network; the server's operator can allow that with --allow-private-site {0}"
    )]
    Private(String),
    #[error("holds a password, which Tacit would have to store; upload the site instead")]
    Password,
    #[error("cannot be reached ({0})")]
    Unreachable(String),
    #[error("answers with {0}")]
    Status(StatusCode),
    #[error("redirects without end")]
    Loop,
    #[error("is larger than {} MB", MAX_FILE_BYTES / 1_000_000)]
    TooLarge,
}

impl FetchError {
    pub fn about(&self, address: &str) -> String {
        format!("{address} {self}.")
    }
}

pub fn refuse(address: &str) -> impl Fn(FetchError) -> crate::Error {
    move |error| crate::Error::invalid("url", error.about(address))
}

impl From<reqwest::Error> for FetchError {
    fn from(error: reqwest::Error) -> Self {
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        Self::Unreachable(cause.map_or_else(|| "no answer".to_owned(), ToString::to_string))
    }
}

pub struct Fetched {
    /// After redirects.
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Fetched {
    pub fn media_type(&self) -> String {
        let guess = || mime_guess::from_path(self.url.path()).first_or_octet_stream().to_string();
        text(&self.headers, "content-type").map_or_else(guess, str::to_ascii_lowercase)
    }
}

/// Clones share their connections.
#[derive(Clone)]
pub struct Fetcher {
    allowed: Arc<[String]>,
    /// Each connects only to the addresses that passed the guard, whatever DNS says later.
    clients: Arc<Mutex<HashMap<Origin, Client>>>,
}

/// An address as a person types it, perhaps without its scheme.
pub fn parse(address: &str) -> Result<Url, FetchError> {
    let address = address.trim();
    let scheme = if address.contains("://") { "" } else { "https://" };
    let url = Url::parse(&format!("{scheme}{address}")).ok().filter(is_web);
    // The address is stored, and shown to everyone with whom the study is shared.
    match url.ok_or(FetchError::NotWeb)? {
        url if url.password().is_some() => Err(FetchError::Password),
        url => Ok(url),
    }
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

impl Fetcher {
    pub fn new(allowed: &[String]) -> Self {
        Self { allowed: allowed.into(), clients: Arc::default() }
    }

    pub async fn get(&self, url: &Url) -> Result<Fetched, FetchError> {
        let late = |_| FetchError::Unreachable("it took too long".to_owned());
        tokio::time::timeout(TIME_LIMIT, self.follow(url.clone())).await.map_err(late)?
    }

    async fn follow(&self, mut url: Url) -> Result<Fetched, FetchError> {
        for _ in 0..=MAX_REDIRECTS {
            let mut response = self.client(&url).await?.get(url.clone()).send().await?;
            let (status, headers) = (response.status(), response.headers().clone());
            if status.is_redirection()
                && let Some(next) = headers.get(header::LOCATION)
            {
                let next = url.join(&String::from_utf8_lossy(next.as_bytes()));
                url = next.ok().filter(is_web).ok_or(FetchError::NotWeb)?;
                continue;
            }
            if !status.is_success() {
                return Err(FetchError::Status(status));
            }
            let mut body = Vec::new();
            while let Some(chunk) = response.chunk().await? {
                body.extend(chunk);
                if body.len() as u64 > MAX_FILE_BYTES {
                    return Err(FetchError::TooLarge);
                }
            }
            return Ok(Fetched { url, headers, body });
        }
        Err(FetchError::Loop)
    }

    /// Fails if the address does not resolve, or the guard refuses it. It connects to nothing.
    pub async fn client(&self, url: &Url) -> Result<Client, FetchError> {
        if let Some(client) = self.clients.lock().await.get(&url.origin()) {
            return Ok(client.clone());
        }
        let host = url.host_str().ok_or(FetchError::NotWeb)?;
        let port = url.port_or_known_default().ok_or(FetchError::NotWeb)?;
        let found = tokio::net::lookup_host(format!("{host}:{port}")).await;
        let sockets: Vec<_> =
            found.map_err(|_| FetchError::Unreachable("no such host".to_owned()))?.collect();
        let addresses: Vec<_> = sockets.iter().map(SocketAddr::ip).collect();
        if !guard::permits(url, &addresses, &self.allowed) {
            return Err(FetchError::Private(url[Position::BeforeHost..Position::AfterPort].into()));
        }
        let client = Client::builder()
            .resolve_to_addrs(host, &sockets)
            // A proxy would resolve the name anew, out of the guard's sight.
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .cookie_store(true)
            .user_agent(USER_AGENT)
            .build()?;
        Ok(self.clients.lock().await.entry(url.origin()).or_insert(client).clone())
    }
}

//! A client of the WebSocket.

use anyhow::{Context, Result, bail};
use futures::{SinkExt, StreamExt};
use tacit_protocol::batch::Batch;
use tacit_protocol::stream::{Hello, PATH, Reply};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use crate::PATIENCE;

pub struct Stream(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Stream {
    /// Connects and says hello. A refusal is an error that holds the server's problem.
    pub async fn open(url: &str, token: &str) -> Result<Self> {
        Self::open_from(url, token, None).await
    }

    /// As a page of `origin` would.
    pub async fn open_from(url: &str, token: &str, origin: Option<&str>) -> Result<Self> {
        let mut request =
            format!("{}{PATH}", url.replacen("http", "ws", 1)).into_client_request()?;
        if let Some(origin) = origin {
            request.headers_mut().insert("origin", origin.parse()?);
        }
        let config = WebSocketConfig::default().read_buffer_size(4_096);
        let mut stream = Self(connect_async_with_config(request, Some(config), true).await?.0);
        let hello = serde_json::to_string(&Hello { token: token.to_owned() })?;
        stream.0.send(Message::text(hello)).await?;
        stream.reply().await?;
        Ok(stream)
    }

    /// Sends an encoded batch without waiting for its reply.
    pub async fn send(&mut self, bytes: Vec<u8>) -> Result<()> {
        Ok(self.0.send(Message::binary(bytes)).await?)
    }

    /// The next reply. The server's closing is an error.
    pub async fn reply(&mut self) -> Result<Reply> {
        let message =
            tokio::time::timeout(PATIENCE, self.0.next()).await?.context("the stream ended")??;
        match serde_json::from_str(message.to_text()?)? {
            Reply::Closing { problem } => Err(problem.into()),
            reply => Ok(reply),
        }
    }

    /// Sends a batch and waits until it is stored.
    pub async fn store(&mut self, batch: &Batch) -> Result<()> {
        self.send(batch.encode()).await?;
        match self.reply().await? {
            Reply::Ack { run, number } if (run, number) == (batch.run, batch.number) => Ok(()),
            Reply::Refused { problem, .. } => Err(problem.into()),
            reply => bail!("{reply:?} does not answer batch {}", batch.number),
        }
    }
}

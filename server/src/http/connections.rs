//! Accepts connections. Unlike `axum::serve`, this limits the wait for a request's headers.

use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_layer::Layer;

/// It also ends idle connections, so it is longer than proxies keep theirs: Caddy for two minutes.
const HEADER_WAIT: Duration = Duration::from_secs(130);

/// Serves until `stopping` is cancelled and the requests under way have ended.
pub async fn serve(listener: TcpListener, router: Router, stopping: CancellationToken) {
    serve_waiting(listener, router, stopping, HEADER_WAIT).await;
}

async fn serve_waiting(
    mut listener: TcpListener,
    router: Router,
    stopping: CancellationToken,
    header_wait: Duration,
) {
    let (open, mut http) = (TaskTracker::new(), http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(header_wait);
    while let Some((socket, peer)) =
        stopping.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        socket.set_nodelay(true).ok();
        let service = TowerToHyperService::new(Extension(ConnectInfo(peer)).layer(router.clone()));
        let mut connection = http.serve_connection(TokioIo::new(socket), service).with_upgrades();
        let stopping = stopping.clone();
        open.spawn(async move {
            if stopping.run_until_cancelled(&mut connection).await.is_none() {
                std::pin::Pin::new(&mut connection).graceful_shutdown();
                connection.await.ok();
            }
        });
    }
    drop(listener);
    open.close();
    open.wait().await;
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpStream;

    use super::*;

    #[tokio::test]
    async fn headers_that_never_end_lose_their_connection() -> anyhow::Result<()> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let mut client = TcpStream::connect(listener.local_addr()?).await?;
        client.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n").await?;
        let wait = Duration::from_millis(50);
        tokio::spawn(serve_waiting(listener, Router::new(), CancellationToken::new(), wait));
        tokio::time::timeout(Duration::from_secs(100), client.read_to_end(&mut Vec::new()))
            .await??;
        Ok(())
    }
}

//! Many participants at once.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt};
use tacit_protocol::participation::Joined;
use tacit_protocol::session::NewSession;
use tacit_protocol::study::Study;
use tacit_sim::LAPTOP;
use tacit_tests::{Api, Client, Stream};

/// Sessions that each have their first run and an open stream.
pub async fn connect(api: &Api, study: &Study, count: usize) -> Result<Vec<(Client, Stream)>> {
    let path = format!("/studies/{}/sessions", study.summary.id);
    let one = async |_| {
        let joined: Joined =
            api.post(&path, &NewSession { simulated: true, ..NewSession::default() }).await?;
        let mut client = Client::new(api, &joined);
        client.start_run(LAPTOP, None).await?;
        Ok((client, Stream::open(&api.url, &joined.token).await?))
    };
    futures::stream::iter(0..count).map(one).buffer_unordered(8).try_collect().await
}

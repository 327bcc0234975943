use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use axum::Router;
use axum::response::{Html, Redirect};
use axum::routing::get;
use tacit_protocol::stimulus::SiteCheck;
use tacit_tests::loopback::Loopback;
use tacit_tests::{Server, refusal};

use super::{address, fetch, import};

#[tokio::test]
async fn only_what_the_operator_allows_is_fetched_and_the_copy_is_frozen() -> Result<()> {
    let visits = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&visits);
    let count = async move || counter.fetch_add(1, Ordering::Relaxed).to_string();
    let private = Loopback::start(Router::new().fallback(count)).await?;
    let hidden = private.url("/");
    let page =
        format!("<img src='{hidden}'><a href='item?id=3'></a><a href=/old></a><a href=/></a>");
    let routes = Router::new()
        .route("/", get(async || ([("x-frame-options", "DENY")], Html("home"))))
        .route("/shop/", get(Html(page)))
        .route("/shop/item", get(Html("an item")))
        .route("/old", get(async || Redirect::permanent("/shop/item?id=4")))
        .route("/away", get(async move || Redirect::temporary(&hidden)));
    let allowed = Loopback::start(routes).await?;
    let server = Server::start(&["--no-sample", "--allow-private-site", &allowed.host])?;
    let api = server.api();
    let study = api.create_study("Import").await?;
    let checks = format!("/studies/{}/site-checks", study.summary.id);
    let check = async |url: &str| api.post::<SiteCheck>(&checks, &address(url)).await;

    let hint = format!("--allow-private-site {}", private.host);
    for url in [private.url("/"), allowed.url("/away")] {
        let failure = import(&api, &study, &url).await.expect_err("it was imported");
        assert!(format!("{failure:#} {failure:?}").contains(&hint), "{failure:?}");
        assert!(format!("{:?}", refusal(check(&url).await)?).contains(&hint));
    }
    assert!(
        format!("{:?}", refusal(check("ftp://site.invalid/").await)?).contains("not a web address")
    );
    let live = check(&allowed.url("/")).await?;
    assert_eq!((live.can_be_framed, live.has_script, live.problems.len()), (false, false, 2));

    let site = import(&api, &study, &allowed.url("/shop/")).await?;
    assert!(matches!(&site.warnings[..], [only] if only.contains(&hint)), "{:?}", site.warnings);
    assert_eq!(visits.load(Ordering::Relaxed), 0);

    drop(allowed);
    for (path, text) in
        [("", "<img"), ("shop/item?id=3", "an item"), ("old", "an item"), ("?", "home")]
    {
        let (status, served) = fetch(&api, &site, path).await?;
        assert!(status == 200 && served.contains(text), "{path}: {served}");
    }
    Ok(())
}

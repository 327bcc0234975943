//! The shop in a real browser's frame, and what its script reports.

use anyhow::{Result, ensure};
use reqwest::Method;
use tacit_protocol::site_message::SiteMessage;
use tacit_protocol::stimulus::SiteCheck;
use tacit_protocol::study::Study;
use tacit_tests::browser::{Browser, By, Options};
use tacit_tests::shop::{self, Shop};
use tacit_tests::{Server, drawn, refusal};

use super::visit::{SANDBOX, Visit};
use super::{address, import, root};

impl Visit<'_> {
    /// Does what a participant would, and gives the addresses that were reported.
    async fn go_shopping(&self, name: &str) -> Result<Vec<String>> {
        let browser = self.0;
        assert!(self.element("#banner").await?.fixed);
        browser.shoot(&format!("site-{name}")).await?;
        browser.click("#accept").await?;
        self.layout_with("#banner", false).await?;
        browser.click("#menu").await?;
        assert_eq!(self.element("body > nav > a").await?.label, "All teas");

        let button = self.element("#product-12 > div > button").await?;
        assert!(!button.fixed && button.top > 3_000.0, "{button:?}");
        browser.click(&button.selector).await?;
        browser.wait_for_text("Cart (1)").await?;
        let loaded = || async {
            ensure!(
                browser
                    .evaluate::<bool>("[...document.images].every(each => each.naturalWidth)")
                    .await?
            );
            Ok(())
        };
        browser.until("the pictures", loaded).await?;
        browser.click("#cart-link").await?;
        assert_eq!(self.element("body > main > p.item").await?.label, "Sencha");
        assert!(browser.find_all(By::Id("banner")).await?.is_empty(), "the cookie was lost");

        browser.fill("#search", "Zanzibar grüße\n").await?;
        browser.wait_for_text("Results for Zanzibar").await?;
        self.element("#product-1").await?;

        let messages = self.messages().await?;
        let all = format!("{messages:?}").to_lowercase();
        assert!(!all.contains("zanzibar") && !all.contains("gr%c3") && !all.contains("grüße"));
        let (mut urls, mut scroll, mut presses) = (Vec::new(), 0.0, Vec::new());
        for message in messages {
            match message {
                SiteMessage::Page { url } => urls.push(url),
                SiteMessage::View { scroll_y, .. } => scroll = scroll_y,
                SiteMessage::Press { y, .. } => presses.push((y + scroll) as f32),
                SiteMessage::Fault { text } => panic!("{text}"),
                _ => {}
            }
        }
        let middle = button.top + button.height / 2.0;
        assert!(presses.iter().any(|y| (y - middle).abs() < 2.0), "{presses:?} missed {middle}");
        Ok(urls)
    }
}

#[tokio::test]
async fn the_shop_works_uploaded_imported_and_live() -> Result<()> {
    let shop = Shop::start().await?;
    let server = Server::start(&["--no-sample", "--allow-private-site", &shop.server.host])?;
    let (api, home) = (server.api(), shop.server.url("/"));
    let study = api.create_study("Shop").await?;
    let uploaded = api.upload_site(&study, "shop.zip", shop::archive()?).await?;
    let imported = import(&api, &study, &home).await?;
    shop.add_script(&server.url);
    let checks = format!("/studies/{}/site-checks", study.summary.id);
    let check: SiteCheck = api.post(&checks, &address(&home)).await?;
    assert!(check.can_be_framed && check.has_script, "{check:?}");

    let browser = Browser::chromium().await?;
    let pages = ["", "cart.html", "?q=_"];
    for (name, site) in [("uploaded", uploaded), ("imported", imported)] {
        assert!(site.warnings.is_empty(), "{:?}", site.warnings);
        let visit = Visit::open(&browser, &server, root(&site)?, SANDBOX).await?;
        assert_eq!(visit.go_shopping(name).await?, pages);
    }
    let visit =
        Visit::open(&browser, &server, &home, &format!("{SANDBOX} allow-same-origin")).await?;
    assert_eq!(visit.go_shopping("live").await?, pages.map(|page| format!("{home}{page}")));
    go_by_script_and_seek_in_a_video(&browser, &server, &study).await
}

async fn go_by_script_and_seek_in_a_video(
    browser: &Browser,
    server: &Server,
    study: &Study,
) -> Result<()> {
    let page = |name: &str| {
        let form = "<form action=/app/pay.html><input name=step value=2 type=hidden></form>";
        format!("<h1>At {name}</h1><video src=/film.webm></video>{form}").into_bytes()
    };
    let archive = shop::zip([
        ("index.html", page("home")),
        ("cart.html", page("the cart")),
        ("app/pay.html", page("the till")),
        ("film.webm", drawn("film.webm", "testsrc=s=64x48:d=8:r=2", &[])?),
    ])?;
    let site = server.api().upload_site(study, "scripted.zip", archive).await?;
    let visit = Visit::open(browser, server, root(&site)?, SANDBOX).await?;
    browser.wait_for_text("At home").await?;
    let post =
        "Object.assign(document.forms[0], { action: '/cart.html', method: 'post' }).submit()";
    for (script, place, address) in [
        ("localStorage.kept = 'yes', location.href = '/cart.html'", "the cart", "cart.html"),
        ("location.assign('/app/pay.html?from=cart')", "the till", "app/pay.html?from=cart"),
        ("history.back()", "the cart", "cart.html"),
        ("location.replace(location.origin + '/')", "home", ""),
        (post, "the cart", "cart.html"),
        ("history.pushState(null, '', '/app/pay.html')", "the cart", "app/pay.html"),
        ("document.forms[0].requestSubmit()", "the till", "app/pay.html?step=2"),
    ] {
        visit.run(script).await?;
        visit.expect_address(address).await?;
        browser.wait_for_text(&format!("At {place}")).await?;
    }
    assert_eq!(browser.evaluate::<String>("localStorage.kept").await?, "yes");

    let sought = || async {
        let seek = "(video => (video.currentTime = 6, video.seekable.end(0)))(document.querySelector('video'))";
        ensure!(browser.evaluate::<f64>(seek).await? > 7.0, "it cannot be sought in");
        Ok(())
    };
    browser.until("the video", sought).await?;
    let film = server.api().raw(Method::GET, &format!("{}film.webm", root(&site)?));
    let part = film.header("range", "bytes=1-3").send().await?;
    assert!(part.status() == 206 && part.headers().contains_key("content-security-policy"));
    assert_eq!(part.bytes().await?, b"\x45\xdf\xa3"[..]);
    Ok(())
}

#[tokio::test]
async fn a_hosted_page_stays_in_its_sandbox_and_reports_its_faults() -> Result<()> {
    let server = Server::shared()?;
    let study = server.api().create_study("Sandbox").await?;
    let page = "<h1>Sale</h1><img src=gone.png><script>drawTheSale()</script>";
    let site = server.api().upload_site(&study, "page.html", page.into()).await?;
    // There is a camera, and its owner says yes to any page that may ask.
    let arguments = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
    let options = Options { arguments: arguments.map(String::from).into(), ..Options::default() };
    let browser = Browser::start(&options).await?;
    // The frame forbids nothing, so the server's headers alone hold it.
    let visit =
        Visit::open(&browser, server, root(&site)?, &format!("{SANDBOX} allow-same-origin"))
            .await?;
    visit.element("body > h1").await?;
    for attempt in
        ["parent.document.cookie", "navigator.mediaDevices.getUserMedia({ video: true })"]
    {
        let outcome =
            format!("(async () => {attempt})().then(() => 'allowed', error => error.name)");
        let outcome: String = browser.evaluate(&outcome).await?;
        assert!(matches!(&*outcome, "SecurityError" | "NotAllowedError"), "{attempt}: {outcome}");
    }
    assert_eq!(browser.evaluate::<String>("self.origin").await?, "null");
    let from_sandbox = server.api().with_header("origin", "null");
    assert_eq!(refusal(from_sandbox.list::<Study>("/studies").await)?.status, 403);
    let reported = || async {
        let all = format!("{:?}", visit.messages().await?);
        ensure!(all.contains("drawTheSale") && all.contains("/gone.png did not load"), "{all}");
        Ok(())
    };
    browser.until("the faults", reported).await
}

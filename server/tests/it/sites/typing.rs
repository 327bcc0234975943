//! Typed text stays out of what is reported, and changes nothing that the site itself named.

use anyhow::Result;
use tacit_tests::Server;
use tacit_tests::browser::Browser;

use super::visit::{SANDBOX, Visit, host};

#[tokio::test]
async fn typing_renames_no_page_and_no_element_and_is_not_reported() -> Result<()> {
    let server = Server::shared()?;
    let root = host(server, &[("index.html", include_str!("pages/teas.html"))]).await?;
    let browser = Browser::chromium().await?;
    let visit = Visit::open(&browser, server, &format!("{root}?id=2"), SANDBOX).await?;
    visit.element("#offer-2").await?;

    for number in ["2", "3"] {
        browser.fill("#amount", number).await?;
    }
    visit.run("document.body.append('Old page'), location.reload()").await?;
    let reloaded = || async {
        anyhow::ensure!(
            browser
                .evaluate::<bool>("!amount.value || !document.body.innerText.includes('Old')")
                .await?
        );
        Ok(())
    };
    browser.until("the reload", reloaded).await?;
    visit.expect_address("?id=2").await?;
    visit.element("#offer-2").await?;
    visit.run("location.search = 'id=3'").await?;
    visit.expect_address("?id=3").await?;
    visit.element("#offer-3").await?;

    // A word that the site has too. Its own link and ids keep it, and the search does not.
    browser.fill("#amount", "3").await?;
    browser.fill("#search", "sencha").await?;
    visit.run("document.forms[0].submit()").await?;
    visit.expect_address("?amount=_&q=_").await?;
    visit.element("#tea-sencha").await?;
    browser.click("#tea-sencha").await?;
    visit.expect_address("?id=sencha").await?;
    visit.element("#offer-sencha").await?;

    browser.fill("#search", "Zanzibar").await?;
    visit.run("document.forms[0].submit()").await?;
    visit.expect_address("?amount=&q=_").await?;
    visit.element("body > main > p").await?;
    browser.click("#more").await?;
    visit.expect_address("?q=_&again=_").await?;
    for text in ["Quetzal", "417"] {
        browser.fill("#filter", text).await?;
        visit.expect_address("?show=_#/only/_").await?;
    }

    let all = format!("{:?}", visit.messages().await?).to_lowercase();
    for typed in ["zanz", "quet", "q=sencha", "amount=3", "=4", "only/4", "only/q"] {
        assert!(!all.contains(typed), "{typed} is in {all}");
    }
    Ok(())
}

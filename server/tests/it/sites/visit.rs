//! A page of Tacit's that frames a site and keeps its messages.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tacit_gaze::geometry::{PagePx, ScreenPx, ScreenRect};
use tacit_pipeline::page::elements_at;
use tacit_protocol::page::{Element, View};
use tacit_protocol::site_message::{SiteMessage, SiteReport};
use tacit_protocol::timeline::Layout;
use tacit_tests::browser::Browser;
use tacit_tests::{Server, shop};

pub const SANDBOX: &str = "allow-scripts allow-forms";

pub struct Visit<'a>(pub &'a Browser);

/// What the latest of some messages say.
pub struct Showing {
    pub url: String,
    pub view: View,
    pub layout: Layout,
}

impl Showing {
    pub fn after(
        messages: impl IntoIterator<Item = SiteMessage>,
        window: ScreenRect,
    ) -> Option<Self> {
        let (mut address, mut view, mut layout) = (None, None, None);
        for message in messages {
            match message {
                SiteMessage::Page { url } => (address, view, layout) = (Some(url), None, None),
                SiteMessage::Leave => address = None,
                SiteMessage::Layout { elements, paint } => {
                    layout = Some(Layout { elements, paint })
                }
                SiteMessage::View { scroll_x, scroll_y, page_width, page_height } => {
                    let scroll = PagePx::new(scroll_x, scroll_y);
                    view = Some(View {
                        viewport: window,
                        scale: 1.0,
                        scroll,
                        page_width,
                        page_height,
                    });
                }
                _ => {}
            }
        }
        Some(Self { url: address?, view: view?, layout: layout? })
    }

    /// The selectors of what gaze at a point of the window is credited to.
    pub fn seen_at(&self, x: f64, y: f64) -> Vec<&str> {
        let seen = elements_at(&self.view, &self.layout, ScreenPx::new(x, y));
        seen.into_iter().map(|element| element.selector.as_str()).collect()
    }
}

/// Uploads files as a site, and gives its root.
pub async fn host(server: &Server, files: &[(&str, &str)]) -> Result<String> {
    let study = server.api().create_study("Pages").await?;
    let archive = shop::zip(files.iter().copied())?;
    Ok(super::root(&server.api().upload_site(&study, "site.zip", archive).await?)?.to_owned())
}

impl<'a> Visit<'a> {
    pub async fn open(
        browser: &'a Browser,
        server: &Server,
        url: &str,
        sandbox: &str,
    ) -> Result<Self> {
        browser.goto(&server.url).await?;
        browser.execute(include_str!("frame.js"), vec![]).await?;
        browser.execute("frameSite(...arguments)", vec![json!(url), json!(sandbox)]).await?;
        browser.enter_frame(0).await?;
        Ok(Self(browser))
    }

    pub async fn reports(&self) -> Result<Vec<SiteReport>> {
        self.0.enter_default_frame().await?;
        let texts: Vec<String> = self.0.evaluate("heard").await?;
        self.0.enter_frame(0).await?;
        Ok(texts.iter().map(|text| serde_json::from_str(text)).collect::<Result<_, _>>()?)
    }

    pub async fn messages(&self) -> Result<Vec<SiteMessage>> {
        Ok(self.reports().await?.into_iter().map(|report| report.message).collect())
    }

    pub async fn window(&self) -> Result<ScreenRect> {
        let [width, height] = self.0.evaluate("[innerWidth, innerHeight]").await?;
        Ok(ScreenRect { left: 0.0, top: 0.0, width, height })
    }

    /// Runs a script in the site, which may leave the page.
    pub async fn run(&self, script: &str) -> Result<()> {
        self.0.evaluate(&format!("void setTimeout(() => ({script}))")).await
    }

    /// Waits until what was last reported passes a check.
    pub async fn until(
        &self,
        what: &str,
        check: impl Fn(&Showing) -> Result<()>,
    ) -> Result<Showing> {
        let attempt = || async {
            let showing = Showing::after(self.messages().await?, self.window().await?);
            let showing = showing.context("no page is showing")?;
            check(&showing).map(|()| showing)
        };
        self.0.until(what, attempt).await
    }

    pub async fn expect_address(&self, address: &str) -> Result<()> {
        let is_there = |Showing { url, .. }: &Showing| {
            ensure!(url == address, "it reported {url}");
            Ok(())
        };
        self.until(address, is_there).await.map(drop)
    }

    /// Waits until the latest layout has an element, or has it no more.
    pub async fn layout_with(&self, selector: &str, present: bool) -> Result<Vec<Element>> {
        let has = |Showing { layout: Layout { elements, .. }, .. }: &Showing| {
            ensure!(
                elements.iter().any(|each| each.selector == selector) == present,
                "{elements:?}"
            );
            Ok(())
        };
        Ok(self.until(selector, has).await?.layout.elements)
    }

    pub async fn element(&self, selector: &str) -> Result<Element> {
        let mut elements = self.layout_with(selector, true).await?.into_iter();
        elements.find(|each| each.selector == selector).context("it was there")
    }
}

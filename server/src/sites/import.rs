//! Freezes a site: its first page, the pages near it, and all that they need.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use url::Url;

use super::copy::{Copy, Entry, unescape};
use super::fetch::{self, Fetched, Fetcher, refuse};
use super::references::{self, Role};
use crate::stimuli::StoredStimulus;
use crate::{App, Error, Result};

const MAX_PAGES: usize = 50;
const MAX_REQUESTS: usize = 5_000;
const AT_ONCE: usize = 6;
const TIME_LIMIT: Duration = Duration::from_secs(300);

struct Wanted {
    url: Url,
    role: Role,
    /// The page that needs it.
    page: Url,
}

struct Crawl {
    copy: Copy,
    /// Parts come first, so that a crawl cut short leaves whole pages.
    parts: VecDeque<Wanted>,
    links: VecDeque<Wanted>,
    seen: HashSet<String>,
    pages: usize,
}

pub async fn import(app: &App, stored: &StoredStimulus, address: &str) -> Result<Copy> {
    let (fetcher, start) = (Fetcher::new(&app.config.allow_private_site), Instant::now());
    let url = fetch::parse(address).map_err(refuse(address))?;
    let first = fetcher.get(&url).await.map_err(refuse(address))?;
    if !references::is_html(&first.media_type()) {
        return Err(Error::invalid("url", format!("{address} is a file and not a web page.")));
    }
    let mut crawl = Crawl::new(first.url.clone());
    let (path, fragment) = (crawl.copy.path(&first.url), &url[url::Position::AfterQuery..]);
    let query = if path.is_empty() && !fragment.is_empty() { "?" } else { "" };
    crawl.copy.start = format!("{path}{query}{fragment}");
    let wanted = Wanted { url: first.url.clone(), role: Role::Link, page: url };
    crawl.keep(app, stored, wanted, first).await?;

    let mut requests = JoinSet::new();
    loop {
        if crawl.copy.is_full() || start.elapsed() > TIME_LIMIT {
            crawl
                .copy
                .warn("The site is too large or too slow to copy whole, so parts are missing.");
            break;
        }
        while requests.len() < AT_ONCE
            && let Some(wanted) = crawl.next()
        {
            let fetcher = fetcher.clone();
            requests.spawn(async move { (fetcher.get(&wanted.url).await, wanted) });
        }
        let Some(done) = requests.join_next().await else { break };
        match done.map_err(anyhow::Error::from)? {
            (Ok(fetched), wanted) => crawl.keep(app, stored, wanted, fetched).await?,
            (Err(_), Wanted { role: Role::Guess, .. }) => {}
            (Err(error), wanted) => crawl.copy.warn(&error.about(wanted.url.as_str())),
        }
    }
    crawl.copy.save(app, stored).await
}

impl Crawl {
    fn new(origin: Url) -> Self {
        let copy = Copy::new(origin);
        let seen = HashSet::from([copy.path(&copy.origin)]);
        Self { copy, parts: VecDeque::new(), links: VecDeque::new(), seen, pages: 1 }
    }

    fn next(&mut self) -> Option<Wanted> {
        self.parts.pop_front().or_else(|| self.links.pop_front())
    }

    async fn keep(
        &mut self,
        app: &App,
        stored: &StoredStimulus,
        wanted: Wanted,
        fetched: Fetched,
    ) -> Result<()> {
        let media_type = fetched.media_type();
        let is_page = references::is_html(&media_type);
        // Many servers answer any address that they do not know with their first page.
        if wanted.role == Role::Guess && is_page && !wanted.url.path().ends_with(".html") {
            return Ok(());
        }
        let (asked, path) = (self.copy.path(&wanted.url), self.copy.path(&fetched.url));
        if asked != path {
            let redirect = Entry::Redirect(path.clone());
            self.copy.entries.entry(unescape(&asked).into_owned()).or_insert(redirect);
        }
        let page = if is_page { &fetched.url } else { &wanted.page };
        for (url, role) in references::list(&media_type, &fetched.body, &fetched.url, page) {
            self.want(Wanted { url, role, page: page.clone() });
        }
        let path = unescape(&path).into_owned();
        let left = self.parts.len() + self.links.len();
        self.copy.add(app, stored, (path, media_type, fetched.body), left).await
    }

    fn want(&mut self, wanted: Wanted) {
        let is_own = wanted.url.origin() == self.copy.origin.origin();
        let is_link = wanted.role == Role::Link;
        if wanted.role == Role::Other
            || (!is_own && (is_link || wanted.url.path().ends_with(".html")))
            || self.seen.len() >= MAX_REQUESTS
            || !self.seen.insert(self.copy.path(&wanted.url))
        {
            return;
        }
        if !is_link {
            self.parts.push_back(wanted);
        } else if self.pages < MAX_PAGES {
            self.pages += 1;
            self.links.push_back(wanted);
        } else {
            self.copy.warn(&format!("Only the {MAX_PAGES} pages nearest the first were copied."));
        }
    }
}

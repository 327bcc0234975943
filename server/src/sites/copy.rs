//! The list of a hosted site's files, and how addresses map to them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Context;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::db::sql;
use crate::files::{Key, Writes};
use crate::stimuli::StoredStimulus;
use crate::{App, Error, Result};

pub const MAX_FILES: usize = 5_000;
pub const MAX_FILE_BYTES: u64 = 25_000_000;
pub const MAX_BYTES: u64 = 300_000_000;
const MAX_WARNINGS: usize = 40;
const MAX_WARNING_LENGTH: usize = 300;

/// Written last, so a copy that has it is whole. Its name holds the version of its format.
const LIST: &str = "site-1.json";
/// The folder for files of other origins, as `_/SCHEME/HOST/PATH`.
const ELSEWHERE: &str = "_/";

#[derive(Serialize, Deserialize)]
pub struct Copy {
    /// Where the site believes it is.
    pub origin: Url,
    /// The first page's escaped path.
    pub start: String,
    /// By unescaped path, with the query if it had one.
    pub entries: BTreeMap<String, Entry>,
    pub warnings: Vec<String>,
    bytes: u64,
    #[serde(skip)]
    writes: Writes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    File {
        number: usize,
        media_type: String,
    },
    /// To this escaped path.
    Redirect(String),
}

pub fn unescape(path: &str) -> Cow<'_, str> {
    percent_decode_str(path).decode_utf8_lossy()
}

pub fn file_key(stored: &StoredStimulus, number: usize) -> Key {
    stored.file(&format!("site/{number}"))
}

impl Copy {
    pub fn new(origin: Url) -> Self {
        Self {
            origin,
            start: String::new(),
            entries: BTreeMap::new(),
            warnings: Vec::new(),
            bytes: 0,
            writes: Writes::default(),
        }
    }

    pub async fn load(app: &App, stored: &StoredStimulus) -> Result<Option<Self>> {
        match app.files.read(&stored.file(LIST)).await {
            Ok(list) => Ok(serde_json::from_slice(&list).context("a site's list is damaged")?),
            Err(Error::Files(object_store::Error::NotFound { .. })) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub async fn save(mut self, app: &App, stored: &StoredStimulus) -> Result<Self> {
        self.writes.finish().await?;
        let list = serde_json::to_vec(&self).context("a site's list cannot be written")?;
        app.files.write(&stored.file(LIST), list).await?;
        Ok(self)
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= MAX_FILES || self.bytes > MAX_BYTES
    }

    /// Stores a file. `left` is how many more are known to come.
    pub async fn add(
        &mut self,
        app: &App,
        stored: &StoredStimulus,
        (path, media_type, bytes): (String, String, Vec<u8>),
        left: usize,
    ) -> Result<()> {
        let number = self.entries.len();
        if self.entries.contains_key(&path) {
            return Ok(());
        }
        self.bytes += bytes.len() as u64;
        self.writes.add(&app.files, file_key(stored, number), bytes).await?;
        self.entries.insert(path, Entry::File { number, media_type });
        let progress = sql("update stimuli set progress = greatest(progress, $2) where id = $1");
        let done = number as f32 / (number + left + 10) as f32;
        // About once a percent.
        if number.is_multiple_of(1 + (number + left) / 100) {
            progress.bind(stored.stimulus.id).bind(done).run(&app.db).await?;
        }
        Ok(())
    }

    pub fn warn(&mut self, warning: &str) {
        let warning = warning.chars().filter(|letter| !letter.is_control());
        let warning: String = warning.take(MAX_WARNING_LENGTH).collect();
        match self.warnings.len() {
            _ if self.warnings.contains(&warning) => {}
            ..MAX_WARNINGS => self.warnings.push(warning),
            MAX_WARNINGS => self.warnings.push("There are more problems than these.".to_owned()),
            _ => {}
        }
    }

    /// Where the copy keeps an address: an escaped path from its root, with the query.
    pub fn path(&self, url: &Url) -> String {
        let rest = url[Position::BeforePath..Position::AfterQuery].trim_start_matches('/');
        if url.origin() == self.origin.origin() {
            return rest.to_owned();
        }
        let host = &url[Position::BeforeHost..Position::AfterPort];
        format!("{ELSEWHERE}{}/{host}/{rest}", url.scheme())
    }

    /// The address that an escaped path stands for.
    pub fn address(&self, path: &str) -> Url {
        let elsewhere = path.strip_prefix(ELSEWHERE).and_then(|rest| rest.split_once('/'));
        let address = match elsewhere {
            Some((scheme, rest)) => Url::parse(&format!("{scheme}://{rest}")),
            None => self.origin.join(&format!("/{}", path.trim_start_matches('/'))),
        };
        address.unwrap_or_else(|_| self.origin.clone())
    }

    /// What a forgiving web server would answer to an escaped path and query.
    pub fn find(&self, request: &str) -> Option<Entry> {
        let (escaped, query) = request.split_at(request.find('?').unwrap_or(request.len()));
        let path = unescape(escaped);
        let get = |path: &str| self.entries.get(path).cloned();
        let endings = ["", "index.html", "index.htm", ".html"];
        let folder = || Entry::Redirect(format!("{escaped}/{query}"));
        // Sites made on Windows and macOS get away with the wrong case.
        let any_case = || self.entries.iter().find(|(own, _)| own.eq_ignore_ascii_case(&path));
        get(&unescape(request))
            .or_else(|| endings.iter().find_map(|ending| get(&format!("{path}{ending}"))))
            .or_else(|| get(&format!("{path}/index.html")).map(|_| folder()))
            .or_else(|| any_case().map(|(_, entry)| entry.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copy() -> Copy {
        Copy::new("https://shop.example".parse().unwrap())
    }

    #[test]
    fn a_path_gives_its_address_back() {
        for (address, path) in [
            ("https://shop.example/", ""),
            ("https://shop.example/a%20b/c.html?id=3", "a%20b/c.html?id=3"),
            ("http://cdn.example:81/font.woff2", "_/http/cdn.example:81/font.woff2"),
        ] {
            assert_eq!(copy().path(&address.parse().unwrap()), path);
            assert_eq!(copy().address(path).as_str(), address);
        }
    }

    #[test]
    fn requests_are_answered_as_common_servers_do() {
        let mut copy = copy();
        let file = |number| Entry::File { number, media_type: String::new() };
        let paths = ["index.html", "tea/index.html", "Größe.png", "item?id=3", "cart.html"];
        copy.entries.extend(paths.iter().zip(0..).map(|(path, n)| (path.to_string(), file(n))));
        for (request, number) in
            [("?q=1", 0), ("tea/", 1), ("gr%C3%B6%C3%9Fe.PNG", 2), ("item?id=3", 3), ("cart", 4)]
        {
            assert_eq!(copy.find(request), Some(file(number)), "{request}");
        }
        assert_eq!(copy.find("tea?x"), Some(Entry::Redirect("tea/?x".to_owned())));
        assert_eq!(copy.find("item?id=4"), None);
    }
}

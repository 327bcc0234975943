//! Finds, and replaces, the addresses in a site's files.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use lol_html::html_content::{ContentType, Element};
use lol_html::{HtmlRewriter, Settings, element, text};
use regex::bytes::{Captures, Regex};
use url::Url;

use super::fetch::is_web;

/// Far more than a real page names, and a bound on what a made-up one can cost.
pub const MAX_LISTED: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A page that the participant may go to.
    Link,
    /// A file that the page needs.
    Part,
    /// Text in a script that looks like an address.
    Guess,
    /// A form's target or a base, which nobody fetches.
    Other,
}

/// Gives the text to put in an address's place, or `None` to leave it.
pub type Replace<'a> = &'a dyn Fn(&Url, Role) -> Option<String>;

#[expect(clippy::unwrap_used, reason = "the patterns are constants")]
fn pattern(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

static IN_CSS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i-u)(url\(\s*|@import\s+)(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'()]+\)))"#)
});
static IN_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?-u)fetch\(\s*["'`]([^"'`\s$]{1,300})["'`]"#,
        r#"|["'`]([\w./:@%~-]{1,300}\.(?:m?js|json|css|html|png|jpe?g|gif|webp|avif|svg|woff2?|mp4))["'`?]"#,
    ))
});

pub fn is_html(media_type: &str) -> bool {
    media_type.starts_with("text/html") || media_type.starts_with("application/xhtml")
}

pub fn is_rewritten(media_type: &str) -> bool {
    is_html(media_type) || media_type.starts_with("text/css")
}

pub fn is_script(media_type: &str) -> bool {
    media_type.contains("javascript") || media_type.contains("json")
}

/// Every address in a file. Scripts fetch relative to a `page`, and import relative to themselves.
pub fn list(media_type: &str, bytes: &[u8], url: &Url, page: &Url) -> Vec<(Url, Role)> {
    let found = RefCell::new(Vec::new());
    let note = |url: &Url, role| {
        let mut found = found.borrow_mut();
        if found.len() < MAX_LISTED {
            found.push((url.clone(), role));
        }
        None
    };
    rewrite(media_type, bytes, url, "", &note);
    if is_html(media_type) || is_script(media_type) {
        let texts =
            IN_SCRIPT.captures_iter(bytes).filter_map(|found| found.get(1).or(found.get(2)));
        for text in texts.map(|text| String::from_utf8_lossy(text.as_bytes())) {
            for base in [url, page] {
                replaced(&text, base, Role::Guess, &note);
            }
        }
    }
    found.into_inner()
}

/// A page, with `first` put ahead of its content, or a style sheet. Other files give `None`.
pub fn rewrite(
    media_type: &str,
    bytes: &[u8],
    url: &Url,
    first: &str,
    replace: Replace,
) -> Option<Vec<u8>> {
    if is_html(media_type) {
        return rewrite_html(bytes, url, first, replace);
    }
    is_rewritten(media_type).then(|| rewrite_css(bytes, url, replace))
}

fn replaced(address: &str, base: &Url, role: Role, replace: Replace) -> Option<String> {
    let address = Some(address.trim()).filter(|text| !text.is_empty() && !text.starts_with('#'))?;
    replace(&base.join(address).ok().filter(is_web)?, role)
}

fn rewrite_css(css: &[u8], base: &Url, replace: Replace) -> Vec<u8> {
    let each = |found: &Captures| {
        let bare = found.get(4).map(|text| &text.as_bytes()[..text.len() - 1]);
        let address = found.get(2).or(found.get(3)).map(|text| text.as_bytes()).or(bare);
        let address = String::from_utf8_lossy(address.unwrap_or_default());
        let Some(new) = replaced(&address, base, Role::Part, replace) else {
            return found[0].to_vec();
        };
        let end = if bare.is_some() { ")" } else { "" };
        [&found[1], format!("\"{new}\"{end}").as_bytes()].concat()
    };
    IN_CSS.replace_all(css, each).into_owned()
}

fn rewrite_inline_css(css: &str, base: &Url, replace: Replace) -> String {
    String::from_utf8_lossy(&rewrite_css(css.as_bytes(), base, replace)).into_owned()
}

fn rewrite_html(html: &[u8], url: &Url, first: &str, replace: Replace) -> Option<Vec<u8>> {
    let (base, first) = (RefCell::new(url.clone()), Cell::new(first));
    let mut style = String::new();
    let settings = Settings::new()
        .with_strict(false)
        .append_element_content_handler(element!("*", |element| {
            if !matches!(element.tag_name().as_str(), "html" | "head") {
                element.before(first.take(), ContentType::Html);
            }
            let new_base = element.get_attribute("href").filter(|_| element.tag_name() == "base");
            rewrite_element(element, &base.borrow(), replace)?;
            if let Some(new_base) = new_base.and_then(|address| url.join(&address).ok()) {
                base.replace(new_base);
            }
            Ok(())
        }))
        .append_element_content_handler(text!("style", |chunk| {
            style.push_str(chunk.as_str());
            let whole =
                if chunk.last_in_text_node() { std::mem::take(&mut style) } else { String::new() };
            chunk.replace(&rewrite_inline_css(&whole, &base.borrow(), replace), ContentType::Html);
            Ok(())
        }));
    let mut output = Vec::new();
    let mut rewriter = HtmlRewriter::new(settings, |bytes: &[u8]| output.extend(bytes));
    rewriter.write(html).ok()?;
    rewriter.end().ok()?;
    output.extend(first.take().as_bytes());
    Some(output)
}

fn rewrite_element(element: &mut Element, base: &Url, replace: Replace) -> lol_html::HandlerResult {
    let lower = |name| element.get_attribute(name).unwrap_or_default().to_ascii_lowercase();
    let is_part = ["stylesheet", "preload", "icon"].iter().any(|kind| lower("rel").contains(kind));
    // The site's own policy would block the copy, and Tacit's script.
    if lower("http-equiv") == "content-security-policy" {
        element.remove_attribute("content");
    }
    // Style sheets change on the way, and the sandbox opens no new window.
    element.remove_attribute("integrity");
    element.remove_attribute("target");
    let href = match element.tag_name().as_str() {
        "a" | "area" => Role::Link,
        "base" => Role::Other,
        "link" if !is_part => Role::Other,
        _ => Role::Part,
    };
    for name in ["href", "xlink:href", "src", "data-src", "poster", "action", "srcset", "style"] {
        let Some(value) = element.get_attribute(name) else { continue };
        let value = html_escape::decode_html_entities(&value);
        let new = match name {
            "href" => replaced(&value, base, href, replace),
            "action" => replaced(&value, base, Role::Other, replace),
            "srcset" => Some(rewrite_candidates(&value, base, replace)),
            "style" => Some(rewrite_inline_css(&value, base, replace)),
            _ => replaced(&value, base, Role::Part, replace),
        };
        if let Some(new) = new.filter(|new| *new != value) {
            element.set_attribute(name, &new.replace('&', "&amp;"))?;
        }
    }
    Ok(())
}

/// A `srcset`, whose addresses may hold commas but no spaces.
fn rewrite_candidates(list: &str, base: &Url, replace: Replace) -> String {
    static CANDIDATE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"([^\s,](?:\S*[^\s,])?)(,+\s|[^,]*)"));
    let each = |found: &Captures| {
        let new = replaced(&String::from_utf8_lossy(&found[1]), base, Role::Part, replace);
        [new.as_ref().map_or(&found[1], String::as_bytes), &found[2]].concat()
    };
    String::from_utf8_lossy(&CANDIDATE.replace_all(list.as_bytes(), each)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page() -> Url {
        "https://shop.example/tea/green.html".parse().unwrap()
    }

    fn marked(media_type: &str, text: &[u8]) -> Vec<u8> {
        let mark = |url: &Url, _| Some(format!("@{}", &url[url::Position::BeforePath..]));
        rewrite(media_type, text, &page(), "<!>", &mark).unwrap()
    }

    #[test]
    fn a_page_has_its_addresses_replaced_and_nothing_else() {
        for (before, after) in [
            ("<html><head><title>a.png</title>", "<html><head><!><title>a.png</title>"),
            ("<a href='/b?x=1&amp;y=2#z' target=_blank>", r#"<!><a href="@/b?x=1&amp;y=2#z">"#),
            ("<a href=#top><a href='mailto:a@b'>", "<!><a href=#top><a href='mailto:a@b'>"),
            (
                "<img srcset='a,b.png 1x,c.png 2x'>",
                r#"<!><img srcset="@/tea/a,b.png 1x,@/tea/c.png 2x">"#,
            ),
            ("<base href=/x/><img src=a>", r#"<!><base href="@/x/"><img src="@/x/a">"#),
            ("<style>a>b{mask:url(a)}</style>", r#"<!><style>a>b{mask:url("@/tea/a")}</style>"#),
            ("only text", "only text<!>"),
        ] {
            assert_eq!(String::from_utf8(marked("text/html", before.as_bytes())).unwrap(), after);
        }
        assert_eq!(marked("text/html", b"<p>caf\xe9"), b"<!><p>caf\xe9");
    }

    #[test]
    fn a_style_sheet_keeps_its_inline_pictures() {
        let css = br#"@import '/a.css'; b{x:url("data:image/svg+xml,<g fill='url(/g)'>") URL( '../c d.png' )}"#;
        let expected = br#"@import "@/a.css"; b{x:url("data:image/svg+xml,<g fill='url(/g)'>") URL( "@/c%20d.png" )}"#;
        assert_eq!(marked("text/css", css), expected);
    }

    #[test]
    fn a_scripts_imports_and_fetches_are_guessed() {
        let script = b"import x from './cart.js'; fetch('/api/items'); say('hello')";
        let found = list("text/javascript", script, &page(), &page());
        let mut paths: Vec<_> = found.iter().map(|(url, _)| url.path()).collect();
        paths.dedup();
        assert_eq!(paths, ["/tea/cart.js", "/api/items"]);
    }
}

//! Whether a live site lets Tacit frame it, and carries Tacit's script.

use tacit_protocol::stimulus::SiteCheck;
use url::Url;

use super::fetch::Fetched;
use super::references::{self, Role};

const SCRIPT: &str = "/app/site/observer.js";

/// `tacit` is the address at which participants reach this server.
pub fn check(page: &Fetched, tacit: &Url) -> SiteCheck {
    let origin = tacit.origin().ascii_serialization();
    let headers = |name| {
        let values = page.headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
        values.flat_map(|value| value.split(',')).map(|value| value.trim().to_ascii_lowercase())
    };
    let policies: Vec<_> = headers("content-security-policy").collect();
    let forbids = |names: &[&str]| {
        policies
            .iter()
            .filter_map(|policy| names.iter().find_map(|name| sources(policy, name)))
            .any(|sources| !sources.iter().any(|source| allows(source, tacit)))
    };
    // Where a policy names ancestors, browsers ignore X-Frame-Options.
    let names_ancestors =
        policies.iter().any(|policy| sources(policy, "frame-ancestors").is_some());
    let is_denied =
        headers("x-frame-options").any(|value| value == "deny" || value == "sameorigin");
    let framing = [
        (forbids(&["frame-ancestors"]) || (is_denied && !names_ancestors)).then(|| {
            format!("The site forbids framing. Have it send `Content-Security-Policy: frame-ancestors 'self' {origin}`.")
        }),
        (tacit.scheme() == "https" && page.url.scheme() == "http")
            .then(|| "Browsers show no http:// site inside an https:// page.".to_owned()),
        (tacit.origin() == page.url.origin()).then(|| "This is Tacit's own address.".to_owned()),
    ];

    let script = format!("{origin}{SCRIPT}");
    let parts = references::list(&page.media_type(), &page.body, &page.url, &page.url);
    let has_tag = parts.iter().any(|(url, role)| *role == Role::Part && url.as_str() == script);
    let scripting = [
        (!has_tag)
            .then(|| format!("Add <script src=\"{script}\"></script> to the head of every page.")),
        forbids(&["script-src-elem", "script-src", "default-src"]).then(|| {
            format!("The site's Content-Security-Policy must allow scripts from {origin}.")
        }),
    ];
    SiteCheck {
        can_be_framed: framing.iter().all(Option::is_none),
        has_script: scripting.iter().all(Option::is_none),
        problems: framing.into_iter().chain(scripting).flatten().collect(),
    }
}

fn sources<'a>(policy: &'a str, name: &str) -> Option<Vec<&'a str>> {
    policy
        .split(';')
        .map(str::split_whitespace)
        .find_map(|mut words| (words.next()? == name).then(|| words.collect()))
}

fn allows(source: &str, tacit: &Url) -> bool {
    // Whether the tag carries the nonce is for the browser's half of the check to find.
    if source == "*"
        || source.starts_with("'nonce-")
        || source.strip_suffix(':') == Some(tacit.scheme())
    {
        return true;
    }
    let (scheme, rest) = source.split_once("://").unwrap_or((tacit.scheme(), source));
    let authority = rest.split('/').next().unwrap_or(rest);
    let (host, port) =
        authority.rsplit_once(':').map_or((authority, None), |(host, port)| (host, Some(port)));
    let own = tacit.host_str().unwrap_or_default();
    (scheme == tacit.scheme() || scheme == "http")
        && host.strip_prefix('*').map_or(host == own, |ending| own.ends_with(ending))
        && port.map_or(tacit.port().is_none(), |port| {
            port == "*" || port.parse().ok() == tacit.port_or_known_default()
        })
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderMap;

    use super::*;

    const CSP: &str = "content-security-policy";

    fn checked(headers: &[(&'static str, &str)], body: &str) -> (bool, bool) {
        let mut map = HeaderMap::new();
        for (name, value) in [("content-type", "text/html")].iter().chain(headers) {
            map.append(*name, value.parse().unwrap());
        }
        let page = Fetched {
            url: "https://shop.example/".parse().unwrap(),
            headers: map,
            body: body.into(),
        };
        let result = check(&page, &"https://tacit.lab.example".parse().unwrap());
        assert_eq!(result.problems.is_empty(), result.can_be_framed && result.has_script);
        (result.can_be_framed, result.has_script)
    }

    #[test]
    fn headers_decide_as_they_do_in_a_browser() {
        let tag = "<script src=//tacit.lab.example/app/site/observer.js></script>";
        let deny = ("x-frame-options", "SAMEORIGIN");
        assert_eq!(checked(&[], tag), (true, true));
        assert_eq!(checked(&[], &format!("<!-- {tag} -->")), (true, false));
        assert_eq!(checked(&[deny], tag), (false, true));
        assert_eq!(checked(&[deny, (CSP, "frame-ancestors *.lab.example")], tag), (true, true));
        assert_eq!(checked(&[(CSP, "frame-ancestors 'self' lab.example")], tag), (false, true));
        assert_eq!(checked(&[(CSP, "default-src 'self'")], tag), (true, false));
        assert_eq!(checked(&[(CSP, "default-src 'none'; script-src https:")], tag), (true, true));
    }
}

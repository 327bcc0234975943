//! Names the device and the browser behind what a client says of itself.

/// The device and the browser. A client that is no browser keeps its own name, and has no device.
pub fn describe(client: &str) -> (Option<String>, Option<String>) {
    let parsed = woothee::parser::Parser::new().parse(client);
    let Some(found) = parsed.filter(|found| found.browser_type == "browser") else {
        return (None, Some(client.to_owned()));
    };
    let kind = if found.category == "pc" { "Computer" } else { "Phone or tablet" };
    let version = found.version.split('.').next().unwrap_or_default();
    (Some(format!("{kind}, {}", found.os)), Some(format!("{} {version}", found.name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn computers_phones_and_programs_are_told_apart() {
        let webkit = "AppleWebKit/537.36 (KHTML, like Gecko)";
        for (client, device, browser) in [
            (
                format!(
                    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) {webkit} Chrome/131.0.0.0 Safari/537.36 Edg/131.0.0.0"
                ),
                Some("Computer, Windows 10"),
                "Edge 131",
            ),
            (
                format!(
                    "Mozilla/5.0 (Linux; Android 10; K) {webkit} Chrome/130.0.0.0 Mobile Safari/537.36"
                ),
                Some("Phone or tablet, Android"),
                "Chrome 130",
            ),
            (
                "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0".to_owned(),
                Some("Computer, Linux"),
                "Firefox 128",
            ),
            ("tacit track".to_owned(), None, "tacit track"),
        ] {
            let found = describe(&client);
            assert_eq!((found.0.as_deref(), found.1.as_deref()), (device, Some(browser)));
        }
    }
}

//! The terms of a website: the parts of its addresses, its ids and classes, and its labels.
//!
//! The script inside a site checks against them whether something is the site's own or may be a
//! participant's. They travel as hashes, which it computes in the same way.

/// A study's previews, or a hosted site's files, give at most this many.
pub const MAX_TERMS: usize = 100_000;

/// The 32-bit FNV-1a hash of a term's code points, in lower case.
pub fn hash(term: &str) -> u32 {
    let mix = |sum: u32, letter: char| (sum ^ u32::from(letter)).wrapping_mul(0x0100_0193);
    term.to_lowercase().chars().fold(0x811c_9dc5, mix)
}

/// Each segment of a path with the one before it, as `teas/sencha`, and each pair of a query, whole
/// and as `name=`.
pub fn of_address(address: &str) -> Vec<u32> {
    let mut terms = Vec::new();
    for route in address.split('#') {
        let (path, query) = route.split_once('?').unwrap_or((route, ""));
        let segments = [""].into_iter().chain(path.split('/')).zip(path.split('/'));
        terms.extend(segments.map(|(before, segment)| hash(&format!("{before}/{segment}"))));
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            terms.extend([hash(&format!("{name}={value}")), hash(&format!("{name}="))]);
        }
    }
    terms
}

/// A selector's ids and classes.
pub fn of_selector(selector: &str) -> impl Iterator<Item = u32> {
    let is_end = |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter);
    selector.split(['#', '.']).skip(1).filter_map(move |rest| rest.split(is_end).next()).map(hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_and_selectors_come_apart_into_terms() {
        assert_eq!(hash("FooBar"), 0xbf9c_f968, "the published value for `foobar`");
        let terms = ["/teas", "teas/sencha", "id=2", "id=", "/", "/cart"];
        assert_eq!(of_address("teas/sencha?id=2#/cart"), terms.map(hash));
        let names: Vec<_> = of_selector("#offer-2 > p.old_price:nth-child(2 of p.x)").collect();
        assert_eq!(names, ["offer-2", "old_price", "x"].map(hash));
    }
}

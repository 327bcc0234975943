//! Keeps the server from fetching from its own network on an administrator's behalf.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Url;

/// IANA's special-purpose ranges, multicast and the reserved rest, as address and prefix length.
const SPECIAL_V4: [([u8; 4], u32); 13] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// Whether `url` may be fetched from `addresses`, which are all that its host resolves to.
/// `allowed` holds the operator's exceptions, each a `HOST` or a `HOST:PORT`.
pub fn permits(url: &Url, addresses: &[IpAddr], allowed: &[String]) -> bool {
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    allowed.iter().any(|own| own.eq_ignore_ascii_case(host) || own.eq_ignore_ascii_case(&with_port))
        || addresses.iter().all(|address| match address.to_canonical() {
            IpAddr::V4(address) => is_public_v4(address),
            IpAddr::V6(address) => is_public_v6(address),
        })
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let holds = |&(start, prefix): &([u8; 4], u32)| {
        (address.to_bits() ^ u32::from_be_bytes(start)).leading_zeros() >= prefix
    };
    !SPECIAL_V4.iter().any(holds)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 leads to the IPv4 address in the last 32 bits.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public_v4((address.to_bits() as u32).into()),
        // Teredo and its neighbours, documentation, and 6to4.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x2002, ..] => false,
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(addresses: &str, allowed: &[&str]) -> bool {
        let addresses: Vec<_> = addresses.split(' ').map(|text| text.parse().unwrap()).collect();
        let allowed: Vec<_> = allowed.iter().map(|&host| host.to_owned()).collect();
        permits(&"https://site.example/".parse().unwrap(), &addresses, &allowed)
    }

    #[test]
    fn only_public_addresses_pass() {
        let refused = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.0 172.31.255.255 \
            192.168.1.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 \
            ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::";
        for address in refused.split_whitespace() {
            assert!(!passes(address, &[]), "{address}");
        }
        let public = "11.0.0.1 172.15.255.255 172.32.0.0 2a00::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1";
        assert!(passes(public, &[]));
        assert!(!passes(&format!("{public} 10.0.0.1"), &[]));
    }

    #[test]
    fn an_exception_covers_its_host_and_port_alone() {
        assert!(passes("10.0.0.1", &["site.example"]));
        assert!(passes("10.0.0.1", &["other.example", "Site.example:443"]));
        assert!(!passes("10.0.0.1", &["site.example:80", "example"]));
    }
}

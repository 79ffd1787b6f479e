//! The part of a site that a search is narrowed to. `section.js` reads it the same way.

use percent_encoding::percent_decode_str;

use crate::address::{Host, without_www};

/// A test of whether a page's key is in a section as someone typed it: a path, or an address with
/// or without its scheme. `hosts` are those of the page's site.
pub(super) fn in_section(typed: &str, hosts: &[String]) -> impl Fn(&str) -> bool + use<> {
    let typed = typed.trim().split('#').next().unwrap_or_default();
    let address = (typed.split_once("://")).filter(|(scheme, _)| !scheme.contains(['/', '?']));
    let bare = address.map_or(typed, |(_, address)| address);
    let (start, rest) = bare.split_once('/').unwrap_or((bare, ""));
    let host = Host::parse_typed(start).ok().filter(|_| !start.is_empty());
    let host = host.as_ref().map(|host| without_www(host.as_str()));
    let prefixes = match host {
        Some(host) if hosts.iter().any(|own| without_www(own) == host) => vec![format!("/{rest}")],
        _ => {
            let elsewhere =
                host.map(|host| ["", "www."].map(|www| format!("//{www}{host}/{rest}")));
            let path = format!("/{}", bare.strip_prefix('/').unwrap_or(bare));
            let path = address.is_none().then_some(path);
            elsewhere.into_iter().flatten().chain(path).collect()
        }
    };
    let prefixes: Vec<String> = prefixes.iter().map(|prefix| plain(prefix)).collect();
    move |key| {
        // A section's own page may lack the last slash.
        let key = plain(key) + "/";
        prefixes.iter().any(|prefix| key.starts_with(prefix))
    }
}

fn plain(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_may_be_typed_in_several_ways() {
        let hosts = ["www.xn--bcher-kva.test".to_owned()];
        for typed in [
            "/på/",
            "PÅ/",
            " https://bücher.test/p%C3%A5 ",
            "WWW.bücher.test/på/t#x",
        ] {
            let has = in_section(typed, &hosts);
            assert!(has("/p%C3%A5/terms") && !has("/news/p%C3%A5/"), "{typed}");
        }
        assert!(in_section("bücher.test", &hosts)("/terms"));
        assert!(in_section("/terms/", &hosts)("/terms"));
        assert!(in_section("v1.2/terms", &hosts)("/v1.2/terms"));
        let has = in_section("https://other.test/terms", &hosts);
        assert!(has("//www.other.test/terms") && !has("/terms"));
    }
}

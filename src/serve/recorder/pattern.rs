//! URL patterns as people write them: `example.com/news`, `*.example.com`, `*.pdf`.
//!
//! A pattern covers the address that it names and all below it. Scheme, `www.`, case,
//! percent-encoding and how an accent is encoded make no difference, since a rule that just misses
//! would record what it was meant to keep out.

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use crate::address::without_www;
use crate::error::{Error, Result};

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(Regex);

impl Pattern {
    pub fn matches(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let port = url.port_or_known_default().unwrap_or_default();
        let rest = as_shown(&url[url::Position::BeforePath..]);
        self.0.is_match(&format!("{host}{rest}"))
            || self.0.is_match(&format!("{host}:{port}{rest}"))
    }
}

impl TryFrom<String> for Pattern {
    type Error = Error;

    fn try_from(typed: String) -> Result<Self> {
        let invalid = || {
            let expected = "a URL pattern such as example.com/news or *.pdf. \
                            It starts with a host or *, and is not a regular expression";
            Error::invalid(&typed, expected)
        };
        let text = typed.trim().split('#').next().unwrap_or_default();
        let text = match text.split_once("://") {
            Some((scheme, rest)) if !scheme.contains(['/', '?']) => rest,
            _ => text,
        };
        let (host, rest) = text.split_at(text.find(['/', '?']).unwrap_or(text.len()));
        let is_regex = typed.contains(['^', '\\']) || text.ends_with('$') || rest.contains("/.*");
        if is_regex
            || host.is_empty()
            || host.starts_with('.')
            || host.contains(char::is_whitespace)
        {
            return Err(invalid());
        }
        let host = match host.is_ascii() {
            true => host.to_ascii_lowercase(),
            false => url::Host::parse(host).map_err(|_| invalid())?.to_string(),
        };
        let rest = as_shown(rest);
        let glob = |text: &str, any: &str| regex::escape(text).replace(r"\*", any);
        // Where no path is given, as in `*.pdf`, a leading star may stand for a host and a path.
        let has_path = rest.starts_with('/');
        let in_host = if has_path { "[^/]*" } else { "[^?]*" };
        let host = glob(without_www(&host), in_host);
        let boundary = if rest.ends_with(['/', '?', '=', '&']) {
            ""
        } else {
            "(?:[/?&;]|$)"
        };
        let source = format!(r"(?is)^(?:www\.)?{host}{}{boundary}", glob(&rest, ".*"));
        Regex::new(&source).map(Self).map_err(|_| invalid())
    }
}

fn as_shown(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_what_it_names_and_all_below() {
        for (pattern, url, expected) in [
            ("a.test", "http://www.a.test:8080/x", true),
            ("a.test", "http://a.test.example/", false),
            ("a.test:8080", "http://a.test/", false),
            (
                "HTTPS://WWW.A.test/Private",
                "http://a.test/private/x?y",
                true,
            ),
            ("a.test/private", "http://a.test/private?y", true),
            ("a.test/private", "http://a.test/private-eye", false),
            ("a.test/private*", "http://a.test/private-eye", true),
            ("a.test/*/edit", "http://a.test/1/2/edit", true),
            ("*.a.test", "http://cdn.a.test/x", true),
            ("*.a.test", "http://b.test/?from=cdn.a.test", false),
            ("*.pdf", "http://a.test/files/x.PDF?v=1", true),
            ("*/login", "http://a.test/login", true),
            ("*?*session=", "http://a.test/p?a=1&session=2", true),
            ("*", "http://a.test/", true),
            ("bücher.test/år 1", "http://bücher.test/%C3%A5r%201", true),
            ("a.test/cafe\u{301}", "http://a.test/caf%C3%A9", true),
            ("a.test/café", "http://a.test/cafe%CC%81", true),
        ] {
            let parsed = Pattern::try_from(pattern.to_owned()).unwrap();
            assert_eq!(
                parsed.matches(&url.parse().unwrap()),
                expected,
                "{pattern} on {url}"
            );
        }
    }

    #[test]
    fn what_would_silently_match_nothing_is_refused() {
        for pattern in [
            "",
            "/private",
            r"^https://a\.test",
            "a.test/.*",
            ".*pdf",
            "a.test b.test",
        ] {
            assert!(Pattern::try_from(pattern.to_owned()).is_err(), "{pattern}");
        }
    }
}

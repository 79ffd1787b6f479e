//! Patterns that people write for URLs.

use percent_encoding::percent_decode_str;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use url::Url;

/// Whether any pattern matches the URL as it is recorded or, if the pattern has characters that no
/// recorded URL has, as a browser shows it.
pub(crate) fn matches_any(patterns: &[Regex], url: &str) -> bool {
    patterns.iter().any(|pattern| {
        let is_spelled_out = !pattern.as_str().bytes().all(|byte| byte.is_ascii_graphic());
        pattern.is_match(url) || (is_spelled_out && matches_as_shown(pattern, url))
    })
}

fn matches_as_shown(pattern: &Regex, url: &str) -> bool {
    let mut shown = percent_decode_str(url).decode_utf8_lossy().into_owned();
    if let Some(host) = Url::parse(url).ok().as_ref().and_then(Url::domain) {
        shown = shown.replacen(host, &idna::domain_to_unicode(host).0, 1);
    }
    // Systems differ in whether an accent is typed with its letter or after it.
    [
        String::from_iter(shown.nfc()),
        String::from_iter(shown.nfd()),
    ]
    .iter()
    .any(|own| pattern.is_match(own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_may_spell_a_url_as_a_browser_shows_it() {
        for (pattern, url, expected) in [
            ("/café$", "https://a.example/caf%C3%A9", true),
            ("/cafe\u{301}$", "https://a.example/caf%C3%A9", true),
            ("/café$", "https://a.example/cafe%CC%81", true),
            ("/caf%C3%A9", "https://a.example/caf%C3%A9", true),
            ("/staff list", "https://a.example/staff%20list.pdf", true),
            ("//münchen\\.", "https://xn--mnchen-3ya.example/", true),
            ("/café$", "https://a.example/cafe", false),
            ("/staff/", "https://a.example/in?next=%2Fstaff%2F", false),
        ] {
            let patterns = [Regex::new(pattern).unwrap()];
            assert_eq!(matches_any(&patterns, url), expected, "{pattern} {url}");
        }
    }
}

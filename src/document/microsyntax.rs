//! Attribute values that hold URLs among other things, read by the HTML standard's algorithms.

use std::ops::Range;

use super::Usage;
use super::findings::Findings;
use super::tag::skip;

/// Words in the name of a `data-` attribute that lazy loaders read.
const LAZY_NAMES: [&str; 5] = ["-src", "-original", "-bg", "-poster", "-lazy"];
#[rustfmt::skip]
const MEDIA_EXTENSIONS: [&str; 10] = [
    "avif", "gif", "jpeg", "jpg", "mp3", "mp4", "png", "svg", "webm", "webp",
];

pub(super) fn srcset(value: &str, usage: Usage, found: &mut Findings) {
    for (url, _) in candidates(value) {
        found.link(value, url, usage);
    }
}

/// Each URL of a `srcset`, and what follows it up to the next. A URL may hold commas; only those at
/// its end separate.
pub(super) fn candidates(value: &str) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let bytes = value.as_bytes();
    let is_gap = |byte: u8| byte == b',' || byte.is_ascii_whitespace();
    let mut at = skip(bytes, 0, is_gap);
    std::iter::from_fn(move || {
        let start = Some(at).filter(|&at| at < bytes.len())?;
        at = skip(bytes, start, |byte| !byte.is_ascii_whitespace());
        let end = start + value[start..at].trim_end_matches(',').len();
        if end == at {
            at = skip(bytes, at, |byte| byte != b',');
        }
        at = skip(bytes, at, is_gap);
        Some((start..end, end..at))
    })
}

/// The content of `<meta http-equiv="refresh">`.
pub(super) fn refresh(value: &str, found: &mut Findings) {
    found.link(value, refresh_target(value), Usage::Navigation);
}

/// Where the address is in a refresh, be it an element's or a header's.
pub(crate) fn refresh_target(value: &str) -> Range<usize> {
    let bytes = value.as_bytes();
    let spaces = |at| skip(bytes, at, |byte| byte.is_ascii_whitespace());
    let mut at = spaces(skip(bytes, spaces(0), |byte| {
        byte.is_ascii_digit() || byte == b'.'
    }));
    if matches!(bytes.get(at), Some(b';' | b',')) {
        at = spaces(at + 1);
    }
    let has_label = (bytes.get(at..at + 3)).is_some_and(|word| word.eq_ignore_ascii_case(b"url"));
    if has_label && bytes.get(spaces(at + 3)) == Some(&b'=') {
        at = spaces(spaces(at + 3) + 1);
    }
    match bytes.get(at) {
        Some(&quote @ (b'"' | b'\'')) => at + 1..skip(bytes, at + 1, |byte| byte != quote),
        _ => at..bytes.len(),
    }
}

/// A `data-` attribute that seems to name an image or a film.
///
/// Other addresses are left for the runtime, because scripts build on them: a folder to which
/// they add a name would be ruined by becoming a link to its `index.html`.
pub(super) fn data_attribute(name: &str, value: &str, found: &mut Findings) {
    let name = name.to_ascii_lowercase();
    if name.ends_with("srcset") {
        return srcset(value, Usage::Guess, found);
    }
    if value.starts_with("url(") || value.contains([' ', '\n', '{', '<', '"', ',']) {
        return;
    }
    let path = value.split(['?', '#']).next().unwrap_or_default();
    let is_media = path.rsplit_once('.').is_some_and(|(_, extension)| {
        (MEDIA_EXTENSIONS.iter()).any(|known| extension.eq_ignore_ascii_case(known))
    });
    let is_lazy = LAZY_NAMES.iter().any(|word| name.ends_with(word));
    let has_folder = path.contains('/') && !path.ends_with('/');
    if (is_media && has_folder) || (is_lazy && (is_media || has_folder)) {
        found.link(value, 0..value.len(), Usage::Guess);
    }
}

#[cfg(test)]
mod tests {
    use crate::document::{Kind, parse};

    #[test]
    fn no_mutation_of_a_srcset_gives_a_link_that_is_not_in_it() {
        let (mut random, mut links) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..1000 {
            let mut value =
                Vec::from_iter("a,1.png 1x, \u{e9}.png 200w,c.png,, d.png (1, 2)".chars());
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..value.len());
                value[at] = random
                    .choice([',', ' ', '\t', '(', ')', '\u{1f600}'])
                    .unwrap();
            }
            let value = String::from_iter(value);
            let page = format!("<img srcset='{value}'>");
            let found = parse(page.as_bytes(), Kind::Html, Some("utf-8"));
            for link in found.outline.references.iter().map(|own| &own.text) {
                assert!(value.contains(link.as_str()), "{link} in {value}");
                assert!(!link.contains([' ', '\t']) && link.trim_matches(',') == link);
                links += 1;
            }
        }
        assert!(links > 2000);
    }
}

//! The files that a stored document links to.
//!
//! Parsing every page would take longer than hashing it. But a stored link is a plain relative
//! path after one of a few markers, so a byte search can show that all of a page's links are
//! sound. The search errs towards doubt, as with markup quoted in a page's text, and only a page in
//! doubt is parsed.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use crate::document::{self, Change, Kind, Usage, scheme_of};

/// How the names of the attributes that hold links end. The last is part of a refresh.
const ATTRIBUTES: [&[u8]; 8] = [
    b"href",
    b"src",
    b"srcset",
    b"data",
    b"poster",
    b"background",
    b"action",
    b"url",
];

/// A browser on `file://` goes by the extension, and so does this.
pub(super) fn kind_of(location: &str) -> Option<Kind> {
    let (_, extension) = location.rsplit_once('.')?;
    match &*extension.to_ascii_lowercase() {
        "html" | "htm" => Some(Kind::Html),
        "xhtml" | "svg" => Some(Kind::Xml),
        "css" => Some(Kind::Css),
        _ => None,
    }
}

/// The paths, from the site's folder, that a browser would follow from the file at `location`.
pub(super) fn targets(location: &str, bytes: &[u8], kind: Kind) -> BTreeSet<String> {
    let outline = document::parse(bytes, kind, None).outline;
    let followed = outline
        .splices
        .iter()
        .filter_map(|splice| match splice.change {
            Change::Link {
                usage: Usage::Guess | Usage::Mention,
                ..
            } => None,
            Change::Link { reference, .. } => outline.references.get(reference as usize),
            _ => None,
        });
    let paths = followed.filter_map(|reference| {
        let path = reference
            .text
            .split('?')
            .next()?
            .replace(['\t', '\n', '\r'], "")
            .replace('\\', "/");
        let is_local = !path.is_empty() && scheme_of(&path).is_none() && !path.starts_with("//");
        is_local.then(|| {
            let mut target = String::new();
            resolve(
                location,
                &percent_decode_str(&path).decode_utf8_lossy(),
                &mut target,
            );
            target
        })
    });
    paths.collect()
}

/// Whether everything in the file that looks like a stored link leads to a file that `exists`.
pub(super) fn are_plainly_sound(
    location: &str,
    bytes: &[u8],
    exists: impl Fn(&str) -> bool,
) -> bool {
    let mut target = String::new();
    let mut is_sound = |value: &[u8]| {
        leading_path(value).is_none_or(|path| {
            resolve(location, path, &mut target);
            exists(&target)
        })
    };
    memchr::memchr3_iter(b'=', b'(', b'@', bytes).all(|at| {
        let (before, after) = (&bytes[..at], &bytes[at + 1..]);
        match bytes[at] {
            b'(' => !ends_with(before, b"url") || is_sound(after),
            b'@' => after.strip_prefix(b"import").is_none_or(&mut is_sound),
            _ if ends_with(before, b"srcset") => {
                let mut value = after
                    .get(1..)
                    .unwrap_or_default()
                    .split(|byte| b"\"'>".contains(byte));
                let mut candidates = value.next().unwrap_or_default().split(|&byte| byte == b',');
                candidates.all(&mut is_sound)
            }
            _ => !ATTRIBUTES.iter().any(|name| ends_with_name(before, name)) || is_sound(after),
        }
    })
}

fn ends_with(text: &[u8], ending: &[u8]) -> bool {
    let start = text.len().checked_sub(ending.len());
    start.is_some_and(|start| text[start..].eq_ignore_ascii_case(ending))
}

/// `data-src` and `?url` are other names than `src` and `url`.
fn ends_with_name(text: &[u8], name: &[u8]) -> bool {
    ends_with(text, name)
        && (text[..text.len() - name.len()].last())
            .is_some_and(|byte| byte.is_ascii_whitespace() || b"\"':;/".contains(byte))
}

/// The path at the start of a value, unless it is empty, a URL with a host, or a function's name.
fn leading_path(value: &[u8]) -> Option<&str> {
    let is_padding = |byte: &u8| byte.is_ascii_whitespace() || b"\"'".contains(byte);
    let is_in_path =
        |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'_' | b'-');
    let value = &value[value.iter().position(|byte| !is_padding(byte))?..];
    let (path, rest) = value.split_at(value.iter().take_while(|byte| is_in_path(byte)).count());
    let is_path =
        !path.is_empty() && !path.starts_with(b"//") && !matches!(rest, [b':' | b'(', ..]);
    is_path.then(|| str::from_utf8(path).ok()).flatten()
}

/// Sets `target` to where `path` leads from the file at `location`. A path that leaves the site's
/// folder keeps its leading `/` or `..`, so that it is no file's location.
fn resolve(location: &str, path: &str, target: &mut String) {
    target.clear();
    if path.starts_with('/') {
        return target.push_str(path);
    }
    target.push_str(&location[..location.rfind('/').map_or(0, |slash| slash + 1)]);
    for name in path.split_inclusive('/') {
        match name {
            "./" => {}
            "../" if !target.is_empty() && !target.ends_with("../") => {
                target.pop();
                target.truncate(target.rfind('/').map_or(0, |slash| slash + 1));
            }
            _ => target.push_str(name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "2/docs/page.html";

    #[test]
    fn the_search_and_the_parser_agree_on_each_way_to_link() {
        for markup in [
            r#"<a href="../../1/a.png?sim-url=x#part">"#,
            "<IMG SRC=../../1/a.png>",
            r#"<img srcset="https://b.example/b.png 1x, ../../1/a.png 2x">"#,
            "<video poster='../../1/a.png'>",
            r#"<p style="background: url( ../../1/a.png )">"#,
            r#"<style>@import "../../1/a.png";</style>"#,
            r#"<meta http-equiv="refresh" content="0;url=../../1/a.png">"#,
            r#"<svg><image xlink:href="../../1/a.png"/></svg>"#,
        ] {
            let bytes = markup.as_bytes();
            assert!(
                are_plainly_sound(PAGE, bytes, |target| target == "1/a.png"),
                "{markup}"
            );
            assert!(!are_plainly_sound(PAGE, bytes, |_| false), "{markup}");
            assert_eq!(
                Vec::from_iter(targets(PAGE, bytes, Kind::Html)),
                ["1/a.png"]
            );
        }
    }

    #[test]
    fn quoted_markup_is_in_doubt_but_is_no_link() {
        let bytes = br##"<pre>&lt;a href="x.html"></pre><a href="#top"></a><a href="mailto:a@b">"##;
        assert!(!are_plainly_sound(PAGE, bytes, |_| false));
        assert!(targets(PAGE, bytes, Kind::Html).is_empty());
    }

    #[test]
    fn a_link_that_leaves_the_site_names_no_file_in_it() {
        let found = targets(
            PAGE,
            br#"<a href="../../../../2/a"></a><a href="/2/a">"#,
            Kind::Html,
        );
        assert_eq!(Vec::from_iter(found), ["../../2/a", "/2/a"]);
    }
}

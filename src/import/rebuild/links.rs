//! Turns a bare archive's links into other snapshots' folders back into the site's own links.
//!
//! `../1420106400/images/a.jpg` in `index.html` becomes `images/a.jpg`. No other byte moves.

use std::ops::Range;

use crate::document::{self, Change, Kind};

/// A document with its links restored.
pub(super) struct Restored {
    pub bytes: Vec<u8>,
    /// The snapshots' folders that it linked into.
    pub folders: Vec<String>,
}

/// `path` is the document's own, in its snapshot's folder. `None` if no link left that folder.
pub(super) fn restore(
    bytes: &[u8],
    kind: Kind,
    path: &[u8],
    is_id: impl Fn(&str) -> bool,
) -> Option<Restored> {
    memchr::memmem::find(bytes, b"../")?;
    let mut restored = Restored {
        bytes: Vec::with_capacity(bytes.len()),
        folders: Vec::new(),
    };
    let mut copied = 0;
    for range in link_ranges(bytes, kind) {
        let Some(link) = bytes.get(range.clone()).filter(|_| range.start >= copied) else {
            continue;
        };
        // In a stylesheet the range may begin with `url(` or a quote.
        let start = memchr::memmem::find(link, b"../").unwrap_or(0);
        let opens = link[..start]
            .last()
            .is_none_or(|byte| b"(\"'; ".contains(byte));
        if let Some((length, instead, folder)) =
            detour(&link[start..], path, &is_id).filter(|_| opens)
        {
            restored.bytes.extend(&bytes[copied..range.start + start]);
            restored.bytes.extend(instead.as_bytes());
            restored.folders.extend(folder.map(String::from));
            copied = range.start + start + length;
        }
    }
    restored.bytes.extend(&bytes[copied..]);
    (copied > 0).then_some(restored)
}

fn link_ranges(bytes: &[u8], kind: Kind) -> impl Iterator<Item = Range<usize>> + use<> {
    let splices = document::parse(bytes, kind, None)
        .outline
        .splices
        .into_iter();
    let links = splices.filter(|splice| matches!(splice.change, Change::Link { .. }));
    links.map(|splice| splice.start as usize..splice.start as usize + splice.length as usize)
}

/// How many bytes of `link` lead by way of a snapshot's folder, what to put instead, and that
/// folder if it is of the same site.
fn detour<'a>(
    link: &'a [u8],
    path: &[u8],
    is_id: impl Fn(&str) -> bool,
) -> Option<(usize, String, Option<&'a str>)> {
    let slash = |byte: &u8| *byte == b'/';
    let own_folders = Vec::from_iter(path.split(slash));
    let own_folders = own_folders.split_last()?.1;
    let names = Vec::from_iter(link.split(slash));
    let folders = names.split_last()?.1;
    let ups = folders.iter().take_while(|name| **name == b"..").count();
    let name = |index: usize| str::from_utf8(folders.get(index)?).ok();
    let length = |count: usize| folders[..count].iter().map(|name| name.len() + 1).sum();
    match ups.checked_sub(own_folders.len())? {
        1 if is_id(name(ups)?) => {
            let inside = &folders[ups + 1..];
            let shared = inside
                .iter()
                .zip(own_folders)
                .take_while(|(a, b)| a == b)
                .count();
            let next = names[ups + 1 + shared];
            let instead = match own_folders.len() - shared {
                // It would read as the page itself, or as a scheme.
                0 if next.first().is_none_or(|byte| b"?#\"')".contains(byte))
                    || next.contains(&b':') =>
                {
                    "./".to_owned()
                }
                climbs => "../".repeat(climbs),
            };
            Some((length(ups + 1 + shared), instead, name(ups)))
        }
        2 if name(ups)?.contains('.') && is_id(name(ups + 1)?) => {
            Some((length(ups + 2), format!("//{}/", name(ups)?), None))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restored(text: &str, kind: Kind, path: &str) -> Option<String> {
        let restored = restore(text.as_bytes(), kind, path.as_bytes(), |name| name == "17")?;
        String::from_utf8(restored.bytes).ok()
    }

    #[test]
    fn a_link_takes_the_shortest_way_within_the_site() {
        for (path, link, expected) in [
            ("index.html", "../17/img/a.jpg", "img/a.jpg"),
            ("a/b/c.html", "../../../17/a/d.html#e", "../d.html#e"),
            ("a/c.html", "../../17/a/", "./"),
            ("c.html", "../17/x:y.html", "./x:y.html"),
            ("c.html", "../../b.org/17/x.html", "//b.org/x.html"),
        ] {
            let page = |link| format!("<a href='{link}'>../17/text</a>");
            assert_eq!(
                restored(&page(link), Kind::Html, path),
                Some(page(expected))
            );
        }
    }

    #[test]
    fn styles_and_source_sets_are_restored() {
        let sheet = restored(
            "a{b:url( '../17/a.png' )}c{d:url(../17/b.png)}",
            Kind::Css,
            "s.css",
        );
        assert_eq!(sheet.unwrap(), "a{b:url( 'a.png' )}c{d:url(b.png)}");
        let page = restored(
            "<img srcset='../17/a.png 1x, ../17/b.png 2x'>",
            Kind::Html,
            "p.html",
        );
        assert_eq!(page.unwrap(), "<img srcset='a.png 1x, b.png 2x'>");
    }

    #[test]
    fn a_folder_of_the_site_with_the_name_of_a_snapshot_is_left_alone() {
        assert_eq!(
            restored("<a href=../17/a.html>", Kind::Html, "news/p.html"),
            None
        );
    }
}

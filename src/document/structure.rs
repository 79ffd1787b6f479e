//! What an HTML element says about the part of the page that it holds.

use super::tag::{Name, Tag};
use super::text::is_block;

/// The part of a page that a block is in, as far as the markup says.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Region {
    #[default]
    Unmarked,
    /// In `<main>` or `<article>`.
    Main,
    /// A sidebar or footer within the main part, which may be the page's or the template's.
    Beside,
    /// A header or sidebar, or anything outside a main part that is marked.
    Frame,
    Footer,
    Navigation,
}

/// Roles, and the names that pages gave their parts before HTML had elements for them.
const PARTS: [(&str, &[&str]); 5] = [
    ("main", &["main", "article"]),
    ("nav", &["navigation", "nav", "navbar"]),
    ("footer", &["contentinfo", "footer"]),
    ("aside", &["complementary", "sidebar"]),
    ("header", &["banner", "header", "masthead"]),
];

impl Region {
    /// The region inside an element that starts in this one.
    pub(super) fn within(self, tag: &Tag<'_>) -> Self {
        let labels = (tag.attributes()).filter(|attribute| {
            matches!(attribute.name, "role" | "id" | "class") && tag.name.as_bytes() == b"div"
        });
        let mut words = labels.flat_map(|attribute| {
            let words = tag.source[attribute.value].split_ascii_whitespace();
            // A wrapper that is merely called "main" often holds the sidebar too.
            words.filter(move |word| attribute.name == "role" || !PARTS[0].1.contains(word))
        });
        let named = words.find_map(|word| PARTS.iter().find(|(_, names)| names.contains(&word)));
        let part = named.map_or(tag.name.as_bytes(), |(part, _)| part.as_bytes());
        match (self, part) {
            (_, b"main") | (Self::Unmarked, b"article") => Self::Main,
            (_, b"nav") => Self::Navigation,
            (Self::Main, b"aside" | b"footer") => Self::Beside,
            (Self::Unmarked | Self::Frame, b"footer") => Self::Footer,
            (Self::Unmarked, b"aside" | b"header") => Self::Frame,
            _ => self,
        }
    }
}

/// Whether an attribute or an inline style keeps the element from view.
pub(super) fn hides(tag: &Tag<'_>) -> bool {
    let is_hiding = |(property, value): (&str, &str)| {
        let value = value.split('!').next().unwrap_or_default().trim();
        let number = value.trim_end_matches(|it: char| it.is_alphabetic() || it == '%');
        match property.trim() {
            "display" => value == "none",
            "visibility" => matches!(value, "hidden" | "collapse"),
            "opacity" | "font-size" => number.parse() == Ok(0.0),
            "left" | "top" | "text-indent" => number.parse().is_ok_and(|it: f32| it <= -999.0),
            _ => false,
        }
    };
    tag.attributes().any(|attribute| {
        attribute.name.eq_ignore_ascii_case("hidden")
            || attribute.name.eq_ignore_ascii_case("style") && {
                let style = tag.source[attribute.value].to_ascii_lowercase();
                (style.split(';').filter_map(|it| it.split_once(':'))).any(is_hiding)
            }
    })
}

/// Whether a start tag implies the end of the element that is open.
pub(super) fn ends_open(starting: &[u8], open: &[u8]) -> bool {
    match open {
        b"p" => {
            is_block(&Name::new(starting))
                && !matches!(starting, b"br" | b"button" | b"select" | b"textarea")
        }
        b"li" | b"option" | b"tr" | b"a" => starting == open,
        b"dd" | b"dt" => matches!(starting, b"dd" | b"dt"),
        b"td" | b"th" => matches!(starting, b"td" | b"th" | b"tr"),
        _ => false,
    }
}

/// Whether the element lays out a part of the page, as against being a piece of its text.
#[rustfmt::skip]
pub(super) fn is_container(name: &[u8]) -> bool {
    matches!(
        name,
        b"article" | b"aside" | b"div" | b"footer" | b"header" | b"main" | b"nav" | b"section" | b"td"
    )
}

#[rustfmt::skip]
pub(super) fn is_void(name: &[u8]) -> bool {
    matches!(
        name,
        b"area" | b"base" | b"br" | b"col" | b"embed" | b"frame" | b"hr" | b"img" | b"input"
            | b"link" | b"meta" | b"param" | b"source" | b"track" | b"wbr"
    )
}

//! From a document's bytes to its links and its visible text.
//!
//! Nothing here changes a document or knows its URL. Parsing gives an [`Outline`]: byte ranges in
//! the captured bytes and what belongs there, which `rewrite` splices in once the targets are
//! known. Any bytes at all can be parsed.

mod blocks;
mod charset;
mod classify;
#[cfg(feature = "serve")]
mod controls;
mod css;
mod data_url;
mod elements;
mod escaped;
mod findings;
mod hints;
mod html;
mod lines;
mod markup;
mod microsyntax;
mod office;
mod outline;
mod pdf;
mod pictures;
mod reading;
mod resolver;
mod script;
mod structure;
mod tag;
mod text;
pub(crate) mod words;
mod xml;

use std::borrow::Cow;

pub(crate) use blocks::{Block, Blocks, Position, Target, blocks};
pub(crate) use classify::classify;
#[cfg(feature = "serve")]
pub(crate) use controls::controls;
pub(crate) use hints::{DRAWN_EXTENSION, PDF_JS, may_name_files};
pub(crate) use lines::Lines;
pub(crate) use microsyntax::refresh_target;
pub(crate) use outline::{
    Change, ImageSet, Outline, Reference, Role, SetKind, SetPart, Snippet, Usage, scheme_of,
};
pub(crate) use reading::{Flaw, Text, is_document, may_be_document, text_of};
pub(crate) use resolver::Resolver;
pub(crate) use script::hooks_of;
pub(crate) use structure::Region;

use crate::format::MediaType;
use charset::Decoded;
use findings::Findings;
use text::VisibleText;

/// The size of the largest document that is parsed and rewritten.
pub(crate) const LARGEST_PARSED: u64 = 64 << 20;

/// A buffer for more than so many bytes is allocated once, since growing would hold them twice.
const LARGE: usize = 1 << 20;

/// The syntax of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Html,
    /// XHTML, SVG and any other XML.
    Xml,
    Css,
    Script,
    Text,
}

impl Kind {
    pub fn of(media_type: &MediaType) -> Option<Self> {
        match media_type.as_str() {
            "text/html" => Some(Self::Html),
            "text/css" => Some(Self::Css),
            "text/javascript" => Some(Self::Script),
            name if name == "application/xml" || name.ends_with("+xml") => Some(Self::Xml),
            name => name.starts_with("text/").then_some(Self::Text),
        }
    }

    pub fn may_be_rewritten(self) -> bool {
        self != Self::Text
    }
}

pub(crate) struct Parsed {
    pub outline: Outline,
    pub title: Option<String>,
    /// What a reader sees, without the title: one line per block, with white space collapsed.
    pub text: Option<String>,
    /// Kinds of note for the import's report.
    pub oddities: Vec<&'static str>,
    /// The references of its canonical link and its short link.
    pub own_addresses: Vec<String>,
}

impl Parsed {
    pub fn into_text(self) -> Option<Text> {
        let title = self.title.unwrap_or_default();
        self.text.map(|text| Text {
            title,
            text,
            ..Text::default()
        })
    }
}

/// `charset` is the one in the `Content-Type` header.
pub(crate) fn parse(bytes: &[u8], kind: Kind, charset: Option<&str>) -> Parsed {
    let mut found = Findings::default();
    if bytes.len() as u64 > LARGEST_PARSED {
        found.note("too large to look for links in");
        return found.finish(&Decoded::read(&[], kind, charset));
    }
    let source = Decoded::read(bytes, kind, charset);
    read(&source, kind, &mut found);
    found.finish(&source)
}

/// The source as a browser reads it.
pub(crate) fn decode<'a>(bytes: &'a [u8], kind: Kind, charset: Option<&str>) -> Cow<'a, str> {
    Decoded::read(bytes, kind, charset).text
}

/// A document with parts of its [decoded](decode) source replaced. The edits are in order.
pub(crate) fn spliced(
    bytes: &[u8],
    kind: Kind,
    charset: Option<&str>,
    edits: &[(std::ops::Range<usize>, String)],
) -> Vec<u8> {
    Decoded::read(bytes, kind, charset).spliced(bytes, edits)
}

/// A document's decoded source, without the text that `patterns` match.
pub(crate) fn masked(
    bytes: &[u8],
    kind: Kind,
    charset: Option<&str>,
    patterns: &[regex::Regex],
) -> String {
    let source = decode(bytes, kind, charset).into_owned();
    (patterns.iter()).fold(source, |text, pattern| {
        pattern.replace_all(&text, "").into_owned()
    })
}

/// Each hyperlink's reference text, with its anchor text.
pub(crate) fn anchors(bytes: &[u8], kind: Kind, charset: Option<&str>) -> Vec<(String, String)> {
    if bytes.len() as u64 > LARGEST_PARSED {
        return Vec::new();
    }
    let mut found = Findings::default();
    found.text = VisibleText::with_anchors();
    read(&Decoded::read(bytes, kind, charset), kind, &mut found);
    found.text.into_anchors()
}

fn read(source: &Decoded<'_>, kind: Kind, found: &mut Findings) {
    let text = &*source.text;
    if text.len() > LARGE && matches!(kind, Kind::Html | Kind::Xml | Kind::Text) {
        found.text.reserve(text.len());
    }
    match kind {
        Kind::Html => html::parse_page(text, found),
        Kind::Xml => xml::parse(source, found),
        Kind::Css => css::parse_sheet(source, found),
        Kind::Script => script::parse_file(text, found),
        Kind::Text => {
            found.has_text = true;
            for line in text.lines() {
                found.text.push(line);
                found.text.end_line();
            }
        }
    }
}

#[cfg(test)]
mod tests;

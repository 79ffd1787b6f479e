//! The text that a reader sees: one line per block, single spaces, and no empty lines.

use super::escaped::reference_length;
use super::tag::{Name, Tag, find_near};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
}

#[derive(Default)]
pub(super) struct VisibleText {
    text: String,
    /// What comes before the next word.
    gap: Gap,
    /// How many enclosing elements hide their content.
    hidden: usize,
    anchors: Option<Anchors>,
}

#[derive(Default)]
struct Anchors {
    closed: Vec<(String, String)>,
    /// The address of the anchor being read, and where its text began.
    open: Option<(String, usize)>,
}

impl VisibleText {
    /// Also gathers the text of hyperlinks, in which an image counts as its `alt`.
    pub fn with_anchors() -> Self {
        Self {
            anchors: Some(Anchors::default()),
            ..Self::default()
        }
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
    }

    pub fn hide(&mut self) {
        self.hidden += 1;
    }

    pub fn show(&mut self) {
        self.hidden -= 1;
    }

    pub fn is_shown(&self) -> bool {
        self.hidden == 0
    }

    pub fn push(&mut self, text: &str) {
        if !self.is_shown() {
            return;
        }
        let bytes = text.as_bytes();
        let (mut start, mut at) = (0, 0);
        while at < bytes.len() {
            let width = match bytes[at..] {
                // A lone space between words is copied with them.
                [b' ', b'!'..=b'~', ..] if at > start => 0,
                [..=b' ', ..] => 1,
                [0xc2, 0xa0, ..] => 2,
                _ => 0,
            };
            if width > 0 {
                self.push_words(&text[start..at]);
                self.gap = self.gap.max(Gap::Space);
                start = at + width;
            }
            at += width.max(1);
        }
        self.push_words(&text[start..]);
    }

    /// Adds text in which character references count.
    pub fn push_escaped(&mut self, mut text: &str) {
        while let Some(start) = find_near(b'&', text.as_bytes()) {
            let end = start + reference_length(&text[start..]);
            self.push(&text[..start]);
            match &text[start..end] {
                "&amp;" => self.push("&"),
                "&lt;" => self.push("<"),
                "&gt;" => self.push(">"),
                "&quot;" => self.push("\""),
                "&nbsp;" => self.push(" "),
                other => self.push(&htmlize::unescape(other)),
            }
            text = &text[end..];
        }
        self.push(text);
    }

    fn push_words(&mut self, words: &str) {
        if words.is_empty() {
            return;
        }
        match std::mem::take(&mut self.gap) {
            _ if self.text.is_empty() => {}
            Gap::None => {}
            Gap::Space => self.text.push(' '),
            Gap::Line => self.text.push('\n'),
        }
        self.text.push_str(words);
    }

    pub fn end_line(&mut self) {
        if self.is_shown() {
            self.gap = Gap::Line;
        }
    }

    pub fn start_tag(&mut self, tag: &Tag<'_>) {
        self.end_tag(&tag.name);
        if self.wants_anchors() && tag.name.as_bytes() == b"img" {
            self.push(&format!(" {} ", tag.value_of("alt").unwrap_or_default()));
        }
    }

    pub fn end_tag(&mut self, name: &Name) {
        if is_block(name) {
            self.end_line();
        } else if self.wants_anchors() && matches!(name.as_bytes(), b"a" | b"map") {
            self.close_anchor();
        }
    }

    pub fn wants_anchors(&self) -> bool {
        self.anchors.is_some()
    }

    pub fn open_anchor(&mut self, address: String) {
        self.close_anchor();
        if let Some(anchors) = &mut self.anchors {
            anchors.open = Some((address, self.text.len()));
        }
    }

    fn close_anchor(&mut self) {
        if let Some(anchors) = &mut self.anchors
            && let Some((address, start)) = anchors.open.take()
        {
            let text = self.text[start..].trim().replace('\n', " ");
            anchors.closed.push((address, text));
        }
    }

    pub fn into_anchors(mut self) -> Vec<(String, String)> {
        self.close_anchor();
        self.anchors.unwrap_or_default().closed
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Starts afresh, in the room that it has.
    pub fn clear(&mut self) {
        self.text.clear();
        self.gap = Gap::None;
    }

    pub fn finish(self) -> String {
        self.text
    }
}

#[rustfmt::skip]
pub(super) fn is_block(name: &Name) -> bool {
    matches!(
        name.as_bytes(),
        b"address" | b"article" | b"aside" | b"blockquote" | b"body" | b"br" | b"button"
            | b"caption" | b"center" | b"dd" | b"details" | b"dialog" | b"dir" | b"div" | b"dl"
            | b"dt" | b"fieldset" | b"figcaption" | b"figure" | b"footer" | b"form" | b"h1" | b"h2"
            | b"h3" | b"h4" | b"h5" | b"h6" | b"header" | b"hgroup" | b"hr" | b"legend" | b"li"
            | b"listing" | b"main" | b"menu" | b"nav" | b"ol" | b"optgroup" | b"option" | b"p"
            | b"plaintext" | b"pre" | b"search" | b"section" | b"select" | b"summary" | b"table"
            | b"td" | b"text" | b"textarea" | b"th" | b"tr" | b"ul" | b"xmp"
    )
}

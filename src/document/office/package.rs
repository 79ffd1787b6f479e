//! Walks the XML parts of a zip file, within limits.
//!
//! A small file can unpack to any size, or name one part endlessly. Work is counted instead of
//! timed, so that such a file is given up on every machine or on none.

use std::io::{Cursor, Read};

use quick_xml::Reader;
use quick_xml::events::Event;
use zip::ZipArchive;

use crate::document::reading::{Flaw, Text};
use crate::document::tag::{Name, Tag};
use crate::document::text::VisibleText;
use crate::document::{Kind, decode};

/// The bytes that one file may unpack to, counting a part each time that it is read.
const MOST_UNPACKED: u64 = 256 << 20;
/// What starting on a part counts as, however short it is.
const LEAST_PART: u64 = 4 << 10;
const MOST_TEXT_BYTES: usize = 32 << 20;
const DEEPEST: usize = 1000;

pub(super) struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    bytes_left: u64,
}

/// Elements are named in lower case, without their prefix.
pub(super) enum Node<'a> {
    Start(&'a [u8], &'a Tag<'a>),
    End(&'a [u8]),
    /// With the element that holds it.
    Text(&'a [u8], &'a str),
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        Some(Self {
            zip: ZipArchive::new(Cursor::new(bytes)).ok()?,
            bytes_left: MOST_UNPACKED,
        })
    }

    pub fn has(&self, part: &str) -> bool {
        self.zip.index_for_name(part).is_some()
    }

    fn unpack(&mut self, part: &str) -> Result<Vec<u8>, Flaw> {
        let file = self.zip.by_name(part).map_err(|_| Flaw::Broken)?;
        let mut bytes = Vec::new();
        let read = file.take(self.bytes_left + 1).read_to_end(&mut bytes);
        let left = (self.bytes_left).checked_sub(LEAST_PART.max(bytes.len() as u64));
        self.bytes_left = left.unwrap_or(0);
        left.ok_or(Flaw::Enormous)?;
        read.map(|_| bytes).map_err(|_| Flaw::Broken)
    }

    /// Hands `visit` all of a part but the `skipped` elements and what they hold.
    pub fn walk(
        &mut self,
        part: &str,
        skipped: &[&[u8]],
        mut visit: impl FnMut(Node<'_>) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        let bytes = self.unpack(part)?;
        let source = decode(&bytes, Kind::Xml, None);
        let mut reader = Reader::from_str(&source);
        let (mut open, mut skipping) = (Vec::<Name>::new(), 0);
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|_| Flaw::Broken)?;
            let range = start..reader.buffer_position() as usize;
            let spelled = source.get(range.clone()).ok_or(Flaw::Broken)?;
            let holder = open.last().map_or(&[][..], Name::as_bytes);
            match event {
                Event::Eof if open.is_empty() && skipping == 0 => return Ok(()),
                Event::Eof => return Err(Flaw::Broken),
                _ if open.len() + skipping > DEEPEST => return Err(Flaw::Enormous),
                Event::Start(_) if skipping > 0 => skipping += 1,
                Event::End(_) if skipping > 0 => skipping -= 1,
                _ if skipping > 0 => {}
                Event::Start(_) | Event::Empty(_) => {
                    let tag = Tag::in_xml(&source, range);
                    let (name, is_empty) = (tag.name.as_bytes(), matches!(event, Event::Empty(_)));
                    if skipped.contains(&name) {
                        skipping = usize::from(!is_empty);
                        continue;
                    }
                    visit(Node::Start(name, &tag))?;
                    if is_empty {
                        visit(Node::End(name))?;
                    } else {
                        open.push(tag.name);
                    }
                }
                Event::End(_) => {
                    visit(Node::End(holder))?;
                    open.pop();
                }
                Event::Text(_) => visit(Node::Text(holder, spelled))?,
                Event::GeneralRef(_) => visit(Node::Text(holder, &htmlize::unescape(spelled)))?,
                Event::CData(_) => {
                    let inside = "<![CDATA[".len()..spelled.len() - "]]>".len();
                    visit(Node::Text(holder, &spelled[inside]))?;
                }
                _ => {}
            }
        }
    }
}

/// A file's text so far, which may not outgrow the limit.
#[derive(Default)]
pub(super) struct Writing {
    text: VisibleText,
    size: usize,
    has_cell: bool,
}

impl Writing {
    pub fn push(&mut self, text: &str) -> Result<(), Flaw> {
        self.size += text.len();
        if self.size > MOST_TEXT_BYTES {
            return Err(Flaw::Enormous);
        }
        self.text.push(text);
        Ok(())
    }

    /// A row of a spreadsheet is one line, so that an edited figure is shown with its label.
    pub fn push_cell(&mut self, text: &str) -> Result<(), Flaw> {
        if !text.trim().is_empty() && std::mem::replace(&mut self.has_cell, true) {
            self.push(" | ")?;
        }
        self.push(text)
    }

    pub fn end_line(&mut self) {
        self.has_cell = false;
        self.text.end_line();
    }

    pub fn finish(self, title: String) -> Text {
        Text {
            title,
            text: self.text.finish(),
            ..Text::default()
        }
    }
}

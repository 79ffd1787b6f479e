//! OpenDocument texts, spreadsheets and slides.

use super::package::{Node, Package, Writing};
use super::title_in;
use crate::document::reading::{Flaw, Text};
use crate::document::tag::Tag;

pub(super) const MANIFEST: &str = "META-INF/manifest.xml";

/// Deleted text, comments, code, and what changes by itself whenever a file is laid out.
#[rustfmt::skip]
const UNREAD: &[&[u8]] = &[
    b"tracked-changes", b"annotation", b"scripts", b"binary-data", b"automatic-styles", b"styles",
    b"note-citation", b"page-number", b"page-count", b"desc", b"content-validations",
];

pub(super) fn read(package: &mut Package<'_>) -> Result<Text, Flaw> {
    package.walk(MANIFEST, &[], |node| match node {
        Node::Start(b"encryption-data", _) => Err(Flaw::Encrypted),
        _ => Ok(()),
    })?;
    let mut walk = Walk::default();
    package.walk("content.xml", UNREAD, |node| walk.visit(node))?;
    // Headers and footers. Those of sheets and slides are mostly placeholders.
    if walk.is_text && package.has("styles.xml") {
        package.walk("styles.xml", UNREAD, |node| walk.visit(node))?;
    }
    Ok(walk.writing.finish(title_in(package, "meta.xml")))
}

#[derive(Default)]
struct Walk {
    writing: Writing,
    is_text: bool,
    is_sheet: bool,
    open_paragraphs: usize,
    /// In a spreadsheet: the open row's cells and how often it repeats. Likewise for each cell.
    row: (Vec<(String, usize)>, usize),
}

impl Walk {
    fn visit(&mut self, node: Node<'_>) -> Result<(), Flaw> {
        let repeats = |tag: &Tag<'_>, name| {
            let count = tag.value_of(name).and_then(|count| count.parse().ok());
            count.unwrap_or(1)
        };
        match node {
            Node::Start(b"text", _) => self.is_text = true,
            Node::Start(b"spreadsheet", _) => self.is_sheet = true,
            Node::Start(b"table", tag) if self.is_sheet => {
                (self.writing).push(&tag.value_of("table:name").unwrap_or_default())?;
                self.writing.end_line();
            }
            Node::Start(b"table-row", tag) if self.is_sheet => {
                self.row.1 = repeats(tag, "table:number-rows-repeated");
            }
            Node::Start(b"table-cell", tag) if self.is_sheet => {
                let count = repeats(tag, "table:number-columns-repeated");
                self.row.0.push((String::new(), count));
            }
            Node::End(b"table-row") if self.is_sheet => self.end_row()?,
            Node::Start(b"p" | b"h", _) => {
                self.open_paragraphs += 1;
                self.end_line();
            }
            Node::End(b"p" | b"h") => {
                self.open_paragraphs -= 1;
                self.end_line();
            }
            Node::Start(b"line-break", _) => self.end_line(),
            Node::Start(b"s" | b"tab", _) => self.push(" ")?,
            Node::Text(_, text) if self.open_paragraphs > 0 => self.push(text)?,
            _ => {}
        }
        Ok(())
    }

    fn push(&mut self, text: &str) -> Result<(), Flaw> {
        match self.row.0.last_mut() {
            Some((cell, _)) => cell.push_str(text),
            None => self.writing.push(text)?,
        }
        Ok(())
    }

    fn end_line(&mut self) {
        match self.row.0.last_mut() {
            Some((cell, _)) => cell.push(' '),
            None => self.writing.end_line(),
        }
    }

    fn end_row(&mut self) -> Result<(), Flaw> {
        let (mut cells, rows) = std::mem::take(&mut self.row);
        // A sheet is padded with millions of empty cells. Every other one counts toward the limit.
        cells.retain(|(text, count)| *count > 0 && !text.trim().is_empty());
        for _ in 0..if cells.is_empty() { 0 } else { rows } {
            for (text, count) in &cells {
                (0..*count).try_for_each(|_| self.writing.push_cell(text))?;
            }
            self.writing.end_line();
        }
        Ok(())
    }
}

//! The text of Office Open XML (ECMA-376) and OpenDocument files: zipped XML, both of them.

mod cells;
mod open_document;
mod open_xml;
mod package;

use super::reading::{Flaw, Text};
use package::Package;

/// `None` if the bytes are no zip file, or one of another kind.
pub(super) fn read(bytes: &[u8]) -> Option<Text> {
    let mut package = Package::open(bytes)?;
    let read = if package.has("content.xml") && package.has(open_document::MANIFEST) {
        open_document::read(&mut package)
    } else if package.has("[Content_Types].xml") {
        open_xml::read(&mut package).transpose()?
    } else {
        return None;
    };
    Some(read.unwrap_or_else(Text::from))
}

/// The title among a file's properties. A file whose properties are broken is still read.
fn title_in(package: &mut Package<'_>, part: &str) -> String {
    let mut title = String::new();
    let read = package.walk(part, &[], |node| {
        if let package::Node::Text(b"title", text) = node {
            title.push_str(text);
        }
        Ok::<_, Flaw>(())
    });
    let words = title.split_whitespace().filter(|_| read.is_ok());
    Vec::from_iter(words).join(" ")
}

//! Word, Excel and PowerPoint files since 2007. Their parts are found by following relationships.

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use url::Url;

use super::cells::Workbook;
use super::package::{Node, Package, Writing};
use super::title_in;
use crate::document::reading::{Flaw, Text};
use crate::document::tag::Tag;

/// Second copies for old programs, text that was taken out, and slide numbers and dates.
const UNREAD: &[&[u8]] = &[b"fallback", b"del", b"movefrom", b"fld"];

/// By its id, the kind of each relationship of a part, and the part that it leads to.
struct Related(IndexMap<String, (String, String)>);

impl Related {
    fn to(package: &mut Package<'_>, part: &str) -> Result<Self, Flaw> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let (list, mut related) = (format!("{folder}_rels/{name}.rels"), IndexMap::new());
        let base = Url::parse(&format!("part:/{part}")).map_err(|_| Flaw::Broken)?;
        let relationship = |tag: &Tag<'_>| {
            let kind = tag.value_of("Type")?.rsplit('/').next()?.to_owned();
            let target = base.join(&tag.value_of("Target")?).ok()?;
            let path = percent_decode_str(target.path().strip_prefix('/')?).decode_utf8_lossy();
            Some((tag.value_of("Id")?.into_owned(), (kind, path.into_owned())))
        };
        if package.has(&list) {
            package.walk(&list, &[], |node| {
                if let Node::Start(b"relationship", tag) = node {
                    related.extend(relationship(tag));
                }
                Ok(())
            })?;
        }
        Ok(Self(related))
    }

    /// Sorted, since saving a file again may list them in another order.
    fn of_kind(&self, wanted: &str) -> Vec<&str> {
        let parts = self.0.values().filter(|(kind, _)| kind == wanted);
        let mut parts = Vec::from_iter(parts.map(|(_, part)| part.as_str()));
        parts.sort_unstable();
        parts
    }

    fn named_by(&self, tag: &Tag<'_>) -> Result<&str, Flaw> {
        let id = tag.attributes().find(|own| own.name.ends_with(":id"));
        let found = id.and_then(|id| self.0.get(&tag.source[id.value]));
        Ok(&found.ok_or(Flaw::Broken)?.1)
    }
}

/// `None` for a package that is no text, workbook or slide show.
pub(super) fn read(package: &mut Package<'_>) -> Result<Option<Text>, Flaw> {
    let root = Related::to(package, "")?;
    let Some(&main) = root.of_kind("officeDocument").first() else {
        return Ok(None);
    };
    let related = Related::to(package, main)?;
    let (mut writing, mut workbook) = (Writing::default(), Workbook::default());
    let (mut slides, mut sheets) = (Vec::new(), Vec::new());
    // The sections of a slide show list its slides once more, in an extension.
    package.walk(main, &[UNREAD, &[b"extlst"]].concat(), |node| {
        match node {
            Node::Start(b"sldid", tag) => slides.push(related.named_by(tag)?),
            Node::Start(b"sheet", tag) => {
                let name = tag.value_of("name").unwrap_or_default().into_owned();
                sheets.push((name, related.named_by(tag)?));
            }
            Node::Start(b"workbookpr", tag) => workbook.read_properties(tag),
            node => write(node, &mut writing)?,
        }
        Ok(())
    })?;
    for kind in ["footnotes", "endnotes", "header", "footer"] {
        for part in related.of_kind(kind) {
            package.walk(part, UNREAD, |node| write(node, &mut writing))?;
        }
    }
    for slide in slides {
        let own = Related::to(package, slide)?;
        let parts = [
            vec![slide],
            own.of_kind("diagramData"),
            own.of_kind("notesSlide"),
        ];
        for part in parts.concat() {
            package.walk(part, UNREAD, |node| write(node, &mut writing))?;
        }
    }
    if !sheets.is_empty() {
        if let Some(part) = related.of_kind("sharedStrings").first() {
            workbook.read_strings(package, part)?;
        }
        if let Some(part) = related.of_kind("styles").first() {
            workbook.read_styles(package, part)?;
        }
    }
    for (name, part) in sheets {
        writing.push(&name)?;
        writing.end_line();
        workbook.write_sheet(package, part, &mut writing)?;
    }
    let properties = root.of_kind("core-properties");
    let title = properties.first().map(|part| title_in(package, part));
    Ok(Some(writing.finish(title.unwrap_or_default())))
}

/// Word and PowerPoint use the same names for paragraphs and their text.
fn write(node: Node<'_>, writing: &mut Writing) -> Result<(), Flaw> {
    match node {
        Node::Text(b"t", text) => writing.push(text)?,
        Node::Start(b"tab" | b"ptab", _) => writing.push(" ")?,
        Node::Start(b"nobreakhyphen", _) => writing.push("-")?,
        Node::Start(b"p" | b"br" | b"cr", _) | Node::End(b"p") => writing.end_line(),
        _ => {}
    }
    Ok(())
}

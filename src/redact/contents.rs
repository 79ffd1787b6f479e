//! Reaches the text in a file: through its charset, gzip, ZIP and `data:` addresses.

use std::borrow::Cow;
use std::io::{self, Cursor, Read, Write};
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use regex::Regex;
use zip::{ZipArchive, ZipWriter};

use super::{Edit, edited};
use crate::document::{self, Kind};

/// The most that is read of one file, with all that is packed in it.
pub(crate) const LARGEST_READ: u64 = 512 << 20;
const DEEPEST_NESTING: usize = 4;
const SNIFFED: usize = 1024;

static INLINED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(";base64,([A-Za-z0-9+/]+)=*").expect("the pattern is valid"));
/// Readable stretches of a file that is no text, such as a photo's caption, in UTF-8 or UTF-16.
static READABLE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r"(?:[^\x00-\x1f\x7f]\x00?){8,}").expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub edited: Option<Vec<u8>>,
    /// An edit was wanted in a part that is no text.
    pub is_left: bool,
    /// A part is no text, or is broken or too large.
    pub is_unread: bool,
}

enum Form {
    Text(Kind),
    Gzip,
    Zip,
    Other,
}

impl Form {
    /// Servers give wrong types, so the first bytes come first.
    fn of(bytes: &[u8], kind: Option<Kind>, charset: Option<&str>) -> Self {
        let start = &bytes[..bytes.len().min(SNIFFED)];
        let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
        let is_wide = charset.is_some_and(|own| own.starts_with("UTF-16"))
            || matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
            || matches!(start, [b'<', 0, b'?', 0, ..] | [0, b'<', 0, b'?', ..]);
        let tolerated = kind.map_or(0, |_| start.len() / 20);
        match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            [b'%', b'P', b'D', b'F', ..] => Self::Other,
            _ if !is_wide && start.iter().filter(is_control).count() > tolerated => Self::Other,
            // As a page, it is also read in the charset that it declares.
            _ => Self::Text(kind.unwrap_or(Kind::Html)),
        }
    }
}

/// Whether a file is of a form that has text to edit. Only its start is read.
pub(crate) fn may_be_edited(
    file: impl Read,
    kind: Option<Kind>,
    charset: Option<&str>,
) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(SNIFFED as u64).read_to_end(&mut start)?;
    Ok(!matches!(Form::of(&start, kind, charset), Form::Other))
}

/// One pass through one file.
pub(crate) struct Contents<'a> {
    edits_of: &'a mut dyn FnMut(&str) -> Vec<Edit>,
    outcome: Outcome,
    allowance: u64,
    depth: usize,
}

impl<'a> Contents<'a> {
    /// Shows each text in a file to `edits_of`, and makes the edits that it asks for.
    pub fn edit(
        bytes: &[u8],
        kind: Option<Kind>,
        charset: Option<&str>,
        edits_of: &'a mut dyn FnMut(&str) -> Vec<Edit>,
    ) -> Outcome {
        let mut contents = Self {
            edits_of,
            outcome: Outcome::default(),
            allowance: LARGEST_READ,
            depth: 0,
        };
        let edited = contents.file(bytes, kind, charset);
        Outcome {
            edited,
            ..contents.outcome
        }
    }

    fn file(&mut self, bytes: &[u8], kind: Option<Kind>, charset: Option<&str>) -> Option<Vec<u8>> {
        self.depth += 1;
        let read = match Form::of(bytes, kind, charset) {
            _ if self.depth > DEEPEST_NESTING => Err(io::ErrorKind::FileTooLarge.into()),
            Form::Text(kind) => Ok(self.text(bytes, kind, charset)),
            Form::Gzip => self.gzip(bytes, kind, charset),
            Form::Zip => self.zip(bytes),
            Form::Other => Err(io::ErrorKind::InvalidData.into()),
        };
        self.depth -= 1;
        read.unwrap_or_else(|_| {
            self.outcome.is_unread = true;
            let mut text = String::new();
            for stretch in READABLE.find_iter(bytes) {
                text.extend([&*String::from_utf8_lossy(stretch.as_bytes()), ";;;;;;;;"]);
            }
            self.outcome.is_left |= !(self.edits_of)(&text.replace('\0', "")).is_empty();
            None
        })
    }

    fn text(&mut self, bytes: &[u8], kind: Kind, charset: Option<&str>) -> Option<Vec<u8>> {
        let text = document::decode(bytes, kind, charset);
        let mut edits = (self.edits_of)(&text);
        for found in INLINED.captures_iter(&text) {
            let inlined = BASE64_STANDARD_NO_PAD.decode(&found[1]);
            if let Some(own) = inlined.ok().and_then(|own| self.file(&own, None, None)) {
                let range = found.get_match().range();
                edits.retain(|(other, _)| other.end <= range.start || range.end <= other.start);
                edits.push((range, format!(";base64,{}", BASE64_STANDARD.encode(own))));
            }
        }
        edits.sort_by_key(|(range, _)| range.start);
        let first = (!edits.is_empty()).then(|| document::spliced(bytes, kind, charset, &edits));
        // A page may be in another charset than it says, wholly or in part.
        let bytes = first.as_deref().unwrap_or(bytes);
        let others = ["utf-8", "windows-1252"].into_iter();
        let is_plain = bytes.is_ascii() || matches!(text, Cow::Borrowed(_));
        let mut result: Option<Vec<u8>> = None;
        for other in others.filter(|_| !is_plain) {
            let bytes = result.as_deref().unwrap_or(bytes);
            let edits = (self.edits_of)(&document::decode(bytes, kind, Some(other)));
            if !edits.is_empty() {
                result = Some(document::spliced(bytes, kind, Some(other), &edits));
            }
        }
        result.or(first)
    }

    fn unpacked(&mut self, stream: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        stream.take(self.allowance).read_to_end(&mut bytes)?;
        self.allowance -= bytes.len() as u64;
        match self.allowance {
            0 => Err(io::ErrorKind::FileTooLarge.into()),
            _ => Ok(bytes),
        }
    }

    fn name(&mut self, name: &str) -> Option<String> {
        let edits = (self.edits_of)(name);
        (!edits.is_empty()).then(|| edited(name, &edits))
    }

    fn gzip(
        &mut self,
        bytes: &[u8],
        kind: Option<Kind>,
        charset: Option<&str>,
    ) -> io::Result<Option<Vec<u8>>> {
        let mut decoder = MultiGzDecoder::new(bytes);
        let name = decoder.header().and_then(|header| header.filename());
        let is_named = name.is_some_and(|own| self.name(&String::from_utf8_lossy(own)).is_some());
        let plain = self.unpacked(&mut decoder)?;
        let Some(plain) = (self.file(&plain, kind, charset)).or(is_named.then_some(plain)) else {
            return Ok(None);
        };
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&plain)?;
        encoder.finish().map(Some)
    }

    /// Office documents and e-books are ZIP files too.
    fn zip(&mut self, bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let mut old = ZipArchive::new(Cursor::new(bytes))?;
        let mut new = ZipWriter::new(Cursor::new(Vec::new()));
        // The comments are not copied to an entry that is written anew, nor to the whole.
        let mut is_edited = self.name(&String::from_utf8_lossy(old.comment())).is_some();
        for index in 0..old.len() {
            let plain = old.by_index(index).map_err(io::Error::from);
            let plain = plain.and_then(|entry| self.unpacked(entry));
            let entry = old.by_index_raw(index)?;
            let name = entry.name()?.into_owned();
            let (renamed, is_commented) = (self.name(&name), self.name(entry.comment()).is_some());
            let is_labelled = renamed.is_some() || is_commented;
            let content = match plain {
                Ok(plain) => self
                    .file(&plain, None, None)
                    .or(is_labelled.then_some(plain)),
                Err(_) => {
                    self.outcome.is_unread = true;
                    self.outcome.is_left |= is_labelled;
                    None
                }
            };
            match content {
                Some(content) => {
                    new.start_file(renamed.unwrap_or(name), entry.options())?;
                    new.write_all(&content)?;
                    is_edited = true;
                }
                None => new.raw_copy_file(entry)?,
            }
        }
        Ok(is_edited.then_some(new.finish()?.into_inner()))
    }
}

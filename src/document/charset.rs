//! The encoding that a browser would give a document, and the way back from its text to its bytes.
//!
//! The order is the browser's: byte-order mark, HTTP header, the document's own word, detection.

use std::borrow::Cow;
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    Decoder, Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED,
};
use memchr::memmem;

use super::Kind;
use super::outline::Splice;
use super::tag::Tag;

/// Browsers honour a `<meta>` anywhere in the head, which is rarely longer than this.
const PRESCAN_LENGTH: usize = 64 << 10;
const DETECTION_LENGTH: usize = 1 << 20;

pub(super) struct Decoded<'a> {
    /// Without a byte-order mark.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// Only the HTTP header, which a stored file lacks, gives the right encoding.
    pub relies_on_header: bool,
    body: &'a [u8],
    mark_length: usize,
}

impl<'a> Decoded<'a> {
    pub fn read(bytes: &'a [u8], kind: Kind, header: Option<&str>) -> Self {
        let mark = Encoding::for_bom(bytes);
        let header = header.and_then(for_label);
        let encoding = (mark.map(|(encoding, _)| encoding).or(header))
            .or_else(|| declared(bytes, kind))
            .unwrap_or_else(|| detect(bytes));
        let mark_length = mark.map_or(0, |(_, length)| length);
        let body = &bytes[mark_length..];
        let relies_on_header = matches!(kind, Kind::Css | Kind::Xml)
            && (mark.is_none() && header.is_some() && !is_utf_16(encoding))
            && !(encoding.is_ascii_compatible() && body.is_ascii())
            && declared(bytes, kind).or((kind == Kind::Xml).then_some(UTF_8)) != header;
        Self {
            text: encoding.decode_without_bom_handling(body).0,
            encoding,
            relies_on_header,
            body,
            mark_length,
        }
    }

    /// Nothing but a mark can declare UTF-16.
    pub fn lacks_byte_order_mark(&self) -> bool {
        is_utf_16(self.encoding) && self.mark_length == 0 && !self.body.is_empty()
    }

    /// The `bytes` that this was read from, with ASCII in the place of parts of the text.
    pub fn spliced(&self, bytes: &[u8], edits: &[(Range<usize>, String)]) -> Vec<u8> {
        // There, what a byte means depends on the escapes before it.
        if self.encoding == ISO_2022_JP {
            let mut text = self.text.to_string();
            for (range, with) in edits.iter().rev() {
                text.replace_range(range.clone(), with);
            }
            return ISO_2022_JP.encode(&text).0.into_owned();
        }
        let mut cursor = Cursor::new(self.encoding, self.body);
        let mut in_bytes = |offset| match self.text {
            Cow::Borrowed(_) => self.mark_length + offset,
            Cow::Owned(_) => self.mark_length + cursor.advance_to(offset),
        };
        let (mut result, mut done) = (Vec::new(), 0);
        for (range, with) in edits {
            result.extend_from_slice(&bytes[done..in_bytes(range.start).max(done)]);
            match self.encoding {
                own if own == UTF_16LE => result.extend(with.bytes().flat_map(|byte| [byte, 0])),
                own if own == UTF_16BE => result.extend(with.bytes().flat_map(|byte| [0, byte])),
                _ => result.extend(with.bytes()),
            }
            done = in_bytes(range.end);
        }
        result.extend_from_slice(&bytes[done..]);
        result
    }

    /// Turns offsets in the text into offsets in the captured bytes.
    pub fn move_to_bytes(&self, splices: &mut [Splice]) {
        if matches!(self.text, Cow::Borrowed(_)) {
            for splice in splices {
                splice.start += self.mark_length as u32;
            }
            return;
        }
        let mut offsets = Vec::new();
        super::findings::move_back(splices, |offset| {
            offsets.push(offset);
            offset
        });
        offsets.sort_unstable();
        let mut cursor = Cursor::new(self.encoding, self.body);
        let in_bytes: Vec<_> = offsets.iter().map(|&at| cursor.advance_to(at)).collect();
        super::findings::move_back(splices, |offset| {
            self.mark_length + in_bytes[offsets.partition_point(|&other| other < offset)]
        });
    }
}

/// Decodes a body once more, stopping at given offsets in the text.
struct Cursor<'a> {
    decoder: Decoder,
    body: &'a [u8],
    unit: usize,
    read: usize,
    written: usize,
    scratch: Vec<u8>,
}

impl<'a> Cursor<'a> {
    const STEP: usize = 1024;

    fn new(encoding: &'static Encoding, body: &'a [u8]) -> Self {
        Self {
            decoder: encoding.new_decoder_without_bom_handling(),
            body,
            unit: if is_utf_16(encoding) { 2 } else { 1 },
            read: 0,
            written: 0,
            scratch: vec![0; 4 * Self::STEP],
        }
    }

    fn advance_to(&mut self, offset: usize) -> usize {
        while self.written < offset && self.read < self.body.len() {
            // A byte gives at most three, so this step cannot pass the offset.
            let step = ((offset - self.written) / 8).clamp(1, Self::STEP);
            let bytes = &self.body[self.read..self.body.len().min(self.read + step)];
            let (_, read, written, _) =
                self.decoder.decode_to_utf8(bytes, &mut self.scratch, false);
            self.read += read;
            self.written += written;
        }
        // An invalid sequence comes out only together with the ASCII delimiter that ends it.
        (self.read).saturating_sub(self.written.saturating_sub(offset) * self.unit)
    }
}

fn is_utf_16(encoding: &'static Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}

fn for_label(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// The encoding named by `word=` in a `Content-Type` value or an XML declaration.
pub(super) fn named_by(word: &str, text: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = (text.split(word).skip(1)).find_map(|rest| rest.trim_start().strip_prefix('='))?;
    let value = value.trim_start_matches([' ', '\t', '"', '\'']);
    for_label(value.split([' ', ';', ',', '"', '\'']).next()?)
}

fn declared(bytes: &[u8], kind: Kind) -> Option<&'static Encoding> {
    let encoding = match (kind, bytes) {
        (Kind::Html | Kind::Xml, [b'<', 0, b'?', 0, ..]) => return Some(UTF_16LE),
        (Kind::Html | Kind::Xml, [0, b'<', 0, b'?', ..]) => return Some(UTF_16BE),
        (Kind::Html, _) => in_meta(bytes).or_else(|| in_xml_declaration(bytes)),
        (Kind::Xml, _) => in_xml_declaration(bytes),
        (Kind::Css, _) => {
            let rest = bytes.strip_prefix(b"@charset \"")?;
            Encoding::for_label_no_replacement(&rest[..memchr::memchr(b'"', rest)?])
        }
        (Kind::Script | Kind::Text, _) => None,
    }?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(if encoding == X_USER_DEFINED {
        WINDOWS_1252
    } else {
        encoding.output_encoding()
    })
}

fn in_xml_declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    let rest = bytes.strip_prefix(b"<?xml")?;
    let declaration = &rest[..memchr::memchr(b'>', rest)?];
    named_by("encoding", &String::from_utf8_lossy(declaration))
}

fn in_meta(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut rest = &bytes[..bytes.len().min(PRESCAN_LENGTH)];
    loop {
        rest = &rest[memchr::memchr(b'<', rest)?..];
        let opens = |with: &[u8]| {
            (rest.get(..with.len())).is_some_and(|start| start.eq_ignore_ascii_case(with))
        };
        let length = if opens(b"<!--") {
            memmem::find(rest, b"-->")?
        } else if opens(b"<script") {
            (rest.windows(8)).position(|window| window.eq_ignore_ascii_case(b"</script"))?
        } else if opens(b"<meta") {
            let length = memchr::memchr(b'>', rest)? + 1;
            let source = String::from_utf8_lossy(&rest[..length]);
            let tag = Tag::new(&source, 0..source.len());
            let encoding = match tag.value_of("charset") {
                Some(label) => for_label(&label),
                None if tag.has_value("http-equiv", "content-type") => {
                    (tag.value_of("content")).and_then(|content| named_by("charset", &content))
                }
                None => None,
            };
            if encoding.is_some() {
                return encoding;
            }
            length
        } else {
            1
        };
        rest = &rest[length..];
    }
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    let is_utf_8 = match str::from_utf8(bytes) {
        Ok(_) => true,
        // Cut off inside its last character.
        Err(error) => error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii(),
    };
    if is_utf_8 {
        return UTF_8;
    }
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let end = bytes.len().min(start + DETECTION_LENGTH);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

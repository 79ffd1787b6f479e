//! The numbers inside parts, and the scripts around them.
//!
//! A page opened from a disk can load nothing but classic scripts. So each file is one call of
//! `simSearchParts`, with a list of parts that are gzipped and then written in Base64.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

/// Higher levels save a few percent of the size for twice the time.
const COMPRESSION: Compression = Compression::new(4);

/// A part as it stands in a script.
#[derive(Debug)]
pub(in crate::search) struct Encoded(String);

impl Encoded {
    pub fn new(part: &[u8]) -> Self {
        let mut encoder = GzEncoder::new(Vec::with_capacity(part.len() / 4 * 3), COMPRESSION);
        let compressed = encoder.write_all(part).and_then(|()| encoder.finish());
        Self(STANDARD.encode(compressed.expect("writing to memory cannot fail")))
    }
}

pub(super) fn script(parts: &[&Encoded]) -> Vec<u8> {
    let mut pieces = vec!["simSearchParts([\""];
    for (position, part) in parts.iter().enumerate() {
        pieces.extend([if position == 0 { "" } else { "\",\"" }, &part.0]);
    }
    pieces.push("\"]);\n");
    pieces.concat().into_bytes()
}

/// The part at `position` in a script, or `None` if it is damaged.
pub(super) fn part_of(script: &[u8], position: usize) -> Option<Vec<u8>> {
    let mut quotes = memchr::memchr_iter(b'"', script).skip(2 * position);
    let (open, close) = (quotes.next()?, quotes.next()?);
    let compressed = STANDARD.decode(&script[open + 1..close]).ok()?;
    // gzip ends in the size, which damage could make anything.
    let size = u32::from_le_bytes(*compressed.last_chunk()?) as usize;
    let mut part = Vec::with_capacity(size.min(8 * compressed.len()));
    let read = GzDecoder::new(&*compressed).read_to_end(&mut part);
    read.ok().map(|_| part)
}

/// Appends a number, seven bits to a byte, lowest first. A set top bit says that more follow.
pub(super) fn put_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Appends a length and that many bytes.
pub(super) fn put_field(bytes: &mut Vec<u8>, field: &[u8]) {
    put_number(bytes, field.len());
    bytes.extend_from_slice(field);
}

/// Reads what [`put_number`] and [`put_field`] wrote. `None` means damage.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    pub fn number(&mut self) -> Option<u32> {
        let mut number = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = *self.0.split_off_first()?;
            number |= u32::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub fn field(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.field()?).ok()
    }
}

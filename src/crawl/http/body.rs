//! Removes a body's transfer and content encodings.
//!
//! Many crawlers decode a body and keep the headers that say it is encoded. So a header is only a
//! hint: a body that plainly is not in that encoding is taken as it is.

use std::io::{self, ErrorKind, Read};

use flate2::bufread::{DeflateDecoder, ZlibDecoder};

use super::Chunked;
use crate::crawl::block::Block;
use crate::crawl::fields::Fields;
use crate::crawl::unpack::{Packing, Unpacker, most_unpacked};
use crate::error::Result;
use crate::spool::Spool;

const MOST_ENCODINGS: usize = 4;
const SNIFFED: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::crawl) enum Ending {
    /// Nothing in the bytes tells whether there should be more.
    Unmarked,
    /// The framing or the compression came to its proper end.
    Marked,
    CutOff,
    /// Still encoded, for this reason.
    Undecodable(&'static str),
}

pub(in crate::crawl) struct Body {
    pub bytes: Block,
    pub ending: Ending,
}

impl Body {
    /// Removes the chunk framing, if there is any.
    pub fn unframe(spool: &Spool, fields: &Fields, stored: &Block) -> Result<Self> {
        let as_stored = Self {
            bytes: stored.clone(),
            ending: Ending::Unmarked,
        };
        if !encodings(fields, "Transfer-Encoding").any(|name| name == "chunked") {
            return Ok(as_stored);
        }
        let (bytes, outcome) = Block::collect(spool, Chunked::new(stored.reader()), stored.len())?;
        let ending = match outcome.map_err(|cause| cause.kind()) {
            Ok(()) => Ending::Marked,
            _ if bytes.is_empty() => return Ok(as_stored),
            // Text can start with a line that reads as a size, but seldom with a CRLF after it.
            Err(ErrorKind::UnexpectedEof) if stored.with_start(SNIFFED, first_line_has_crlf)? => {
                Ending::CutOff
            }
            Err(ErrorKind::InvalidData) if has_one_whole_chunk(stored, &bytes)? => Ending::CutOff,
            Err(_) => return Ok(as_stored),
        };
        Ok(Self { bytes, ending })
    }

    /// Undoes the compression of a body that has no framing.
    ///
    /// Adds to `unpacked` the bytes that this gave, whether or not they are kept.
    pub fn decode(mut self, spool: &Spool, fields: &Fields, unpacked: &mut u64) -> Result<Self> {
        let names: Vec<String> = (encodings(fields, "Content-Encoding"))
            .chain(encodings(fields, "Transfer-Encoding"))
            .filter(|name| !matches!(&**name, "chunked" | "identity" | ""))
            .collect();
        let received = self.bytes.clone();
        let undecodable = |why| {
            let (bytes, ending) = (received.clone(), Ending::Undecodable(why));
            Ok(Self { bytes, ending })
        };
        if names.len() > MOST_ENCODINGS {
            return undecodable("kept but not shown, compressed more than four times over");
        }
        let limit = most_unpacked(received.len());
        for name in names.iter().rev() {
            let Some(encoding) = (self.bytes).with_start(SNIFFED, |start| sniff(name, start))?
            else {
                continue;
            };
            if encoding == Encoding::Unsupported {
                return undecodable("kept but not shown, in a content encoding that is not read");
            }
            let decoder = encoding.decoder(&self.bytes).take(limit + 1);
            let (bytes, outcome) = Block::collect(spool, decoder, self.bytes.len())?;
            *unpacked += bytes.len();
            if bytes.len() > limit {
                return undecodable("kept but not shown, unpacks to more than the limit");
            }
            let has_magic = matches!(encoding, Encoding::Packed(_));
            self.ending = match outcome.map_err(|cause| cause.kind()) {
                _ if !has_magic && bytes.is_empty() && self.bytes.len() > 8 => continue,
                Ok(()) => Ending::Marked,
                // Like browsers, ignore whatever follows the compressed data.
                Err(ErrorKind::InvalidInput) if has_magic => Ending::Marked,
                Err(_) if !has_magic && bytes.is_empty() => continue,
                Err(ErrorKind::InvalidData) if has_magic => {
                    return undecodable("kept but not shown, its compressed body is corrupt");
                }
                Err(_) => Ending::CutOff,
            };
            self.bytes = bytes;
        }
        Ok(self)
    }
}

/// A body as an import would decode it, unless that is over `limit` bytes.
#[cfg(feature = "serve")]
pub(crate) fn decoded(
    headers: &crate::format::Headers,
    received: Vec<u8>,
    limit: u64,
) -> Result<Option<Vec<u8>>> {
    let (bytes, ending) = (received.into(), Ending::Unmarked);
    let spool = Spool::default();
    let body = Body { bytes, ending }.decode(&spool, &headers.iter().collect(), &mut 0)?;
    let whole = || body.bytes.with_start(usize::MAX, <[u8]>::to_vec);
    (body.bytes.len() <= limit).then(whole).transpose()
}

fn encodings<'a>(fields: &'a Fields, header: &'a str) -> impl Iterator<Item = String> + 'a {
    let names = fields.all(header).flat_map(|value| value.split(','));
    names.map(|name| name.trim().to_ascii_lowercase())
}

fn first_line_has_crlf(start: &[u8]) -> bool {
    memchr::memchr(b'\n', start).is_some_and(|end| start[..end].ends_with(b"\r"))
}

/// Whether the framing held beyond the first chunk before it broke.
fn has_one_whole_chunk(stored: &Block, unframed: &Block) -> Result<bool> {
    let first_size = stored.with_start(SNIFFED, |start| {
        let digits = start.split(|byte| !byte.is_ascii_hexdigit()).next()?;
        u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    })?;
    Ok(first_size.is_some_and(|size| unframed.len() > size))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Packed(Packing),
    Zlib,
    Deflate,
    Brotli,
    Unsupported,
}

/// What a body that is said to be in the encoding `name` is really in.
fn sniff(name: &str, start: &[u8]) -> Option<Encoding> {
    let packing = Packing::of(start);
    match (name, start) {
        ("gzip" | "x-gzip" | "deflate" | "zstd", _) if packing != Packing::Plain => {
            Some(Encoding::Packed(packing))
        }
        _ if is_text(start) => None,
        ("deflate", &[method, flags, ..])
            if method & 0x8f == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31) =>
        {
            Some(Encoding::Zlib)
        }
        ("deflate", _) => Some(Encoding::Deflate),
        ("br", _) => Some(Encoding::Brotli),
        ("compress" | "x-compress", [0x1f, 0x9d, ..])
        | ("dcb", [0xff, b'D', b'C', b'B', ..])
        | ("dcz", [0x5e, 0x2a, ..]) => Some(Encoding::Unsupported),
        _ => None,
    }
}

/// Brotli and bare deflate have no magic number, but hardly ever lack control characters.
fn is_text(start: &[u8]) -> bool {
    let is_printable = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    let is_long = start.len() == SNIFFED;
    start.len() != 1 && start.iter().all(is_printable) && (is_long || str::from_utf8(start).is_ok())
}

impl Encoding {
    fn decoder(self, bytes: &Block) -> Box<dyn Read + '_> {
        let input = bytes.reader();
        match self {
            Self::Packed(packing) => Box::new(Unpacker::new(input, packing)),
            Self::Zlib => Box::new(ZlibDecoder::new(input)),
            Self::Deflate => Box::new(DeflateDecoder::new(input)),
            Self::Brotli => Box::new(brotli_decompressor::Decompressor::new(input, 16 << 10)),
            Self::Unsupported => Box::new(io::empty()),
        }
    }
}

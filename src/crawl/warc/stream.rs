//! Telling a file of records by its name or its first bytes, and opening it.

use std::io::{self, BufRead, BufReader, Read, Seek};

use super::reader::Dialect;
use crate::crawl::unpack::{Packing, Unpacker};

const BUFFER: usize = 128 << 10;

pub(super) trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

/// Whether a name ends like `.warc`, `.arc.gz`, `.wacz` or `.warc.zst.open`.
pub(crate) fn is_named_like_records(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_wrapping = |word: &&str| matches!(*word, "gz" | "zst" | "zstd" | "open" | "invalid");
    let mut extensions = name
        .split('.')
        .skip(1)
        .collect::<Vec<_>>()
        .into_iter()
        .rev();
    let own = extensions.find(|word| !is_wrapping(word));
    matches!(own, Some("warc" | "arc" | "wacz"))
}

pub(super) fn start_of(stream: &mut dyn Stream) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.rewind()?;
    stream.take(4).read_to_end(&mut start)?;
    stream.rewind()?;
    Ok(start)
}

type Input<'a> = Unpacker<BufReader<&'a mut dyn Stream>>;

/// Unpacks a stream from its start, and tells its dialect if it has one.
pub(super) fn open(
    stream: &mut dyn Stream,
    packing: Option<Packing>,
) -> io::Result<(Input<'_>, Option<Dialect>)> {
    let own_packing = Packing::of(&start_of(stream)?);
    let buffered = BufReader::with_capacity(BUFFER, stream);
    let mut input = Unpacker::new(buffered, packing.unwrap_or(own_packing));
    let dialect = input.fill_buf().ok().and_then(Dialect::of);
    input.seek(0)?;
    Ok((input, dialect))
}

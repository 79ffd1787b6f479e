//! Tells from a file's first records what it is and about when it began.

use std::io::{self, BufRead, Read};

use super::reader::{Dialect, Next, Reader};
use super::stream::{Stream, open, start_of};
use super::values::{parse_date, parse_url};
use super::wacz;
use crate::crawl::fields::Fields;
use crate::crawl::unpack::{Packing, Unpacker};
use crate::format::Time;
use crate::spool::Spool;

/// How many unpacked bytes are looked at.
const PEEKED: u64 = 128 << 10;

#[derive(Default)]
pub(super) struct Peek {
    pub is_recognisable: bool,
    pub start: Option<Time>,
}

pub(super) fn peek(file: &mut dyn Stream) -> io::Result<Peek> {
    if !start_of(file)?.starts_with(wacz::MAGIC) {
        return peek_at_records(file);
    }
    let mut all = Peek::default();
    // Damage is reported when the package is read.
    let _ = wacz::walk(file, &mut |member| {
        let one = peek_at_records(member.stream).unwrap_or_default();
        all.is_recognisable |= one.is_recognisable;
        all.start = all.start.into_iter().chain(one.start).min();
        true
    });
    Ok(all)
}

fn peek_at_records(stream: &mut dyn Stream) -> io::Result<Peek> {
    let (input, Some(dialect)) = open(stream, None)? else {
        return Ok(Peek::default());
    };
    let mut start = Vec::new();
    let _ = input.take(PEEKED).read_to_end(&mut start);
    Ok(Peek {
        is_recognisable: true,
        start: earliest(io::Cursor::new(start), dialect),
    })
}

/// A capture's time is preferred, because a `warcinfo` may be dated by a later export.
fn earliest(start: impl BufRead + io::Seek, dialect: Dialect) -> Option<Time> {
    let spool = Spool::default();
    let mut reader = Reader::new(Unpacker::new(start, Packing::Plain), dialect, &spool);
    let mut heads: Vec<Fields> = Vec::new();
    loop {
        match reader.next() {
            Ok(Next::Record(record)) => heads.push(record.fields),
            Ok(Next::Damage(damage)) => heads.extend(damage.remains.map(|record| record.fields)),
            _ => break,
        }
    }
    let dated = heads.iter().filter_map(|fields| {
        let is_capture = fields.get("WARC-Target-URI").and_then(parse_url).is_some();
        Some((!is_capture, parse_date(fields.get("WARC-Date")?)?.start()))
    });
    dated.min().map(|(_, time)| time)
}

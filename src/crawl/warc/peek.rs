//! Tells what a file is and about when it began, without decoding its records.

use std::io::{self, BufRead, Read};

use super::info::{software_of, sorts_by_url};
use super::reader::{Dialect, Next, Reader, Record};
use super::stream::{Stream, open, start_of};
use super::values::{parse_date, parse_url};
use super::wacz;
use crate::crawl::fields::{Fields, LONGEST_HEAD};
use crate::crawl::unpack::{Packing, Unpacker};
use crate::format::Time;
use crate::spool::Spool;

/// How many unpacked bytes are looked at.
const PEEKED: u64 = 128 << 10;
/// How far apart, in seconds, the first records of a file that is written during its crawl lie.
const PROMPT: i64 = 60 * 60;

#[derive(Default)]
pub(super) struct Peek {
    pub is_recognisable: bool,
    pub start: Option<Time>,
    /// A later record may well be earlier than `start`.
    pub may_be_unordered: bool,
    pub software: String,
}

pub(super) fn peek(file: &mut dyn Stream) -> io::Result<Peek> {
    let mut all = Peek::default();
    for_each_stream(file, &mut |stream| all.add(stream))?;
    // Other programs put a package together afterwards, in any order.
    all.may_be_unordered |=
        start_of(file)?.starts_with(wacz::MAGIC) && !all.software.contains("browsertrix");
    Ok(all)
}

/// The earliest time in any of the records that make up the first `allowance` bytes.
pub(super) fn earliest_of_all(file: &mut dyn Stream, allowance: u64) -> Option<Time> {
    let (mut earliest, mut allowance, spool) = (None, Some(allowance), Spool::default());
    let read = for_each_stream(file, &mut |stream| {
        if let (input, Some(dialect)) = open(stream, None)? {
            let mut reader = Reader::new(input, dialect, &spool);
            reader.allowance = allowance;
            let times = records(&mut reader).filter_map(|record| time_of(&record));
            earliest = times.chain(earliest).min();
            allowance = reader.allowance;
        }
        Ok(())
    });
    read.ok().and(earliest)
}

/// Visits the file or, if it is a package, each file of records in it.
fn for_each_stream(
    file: &mut dyn Stream,
    visit: &mut dyn FnMut(&mut dyn Stream) -> io::Result<()>,
) -> io::Result<()> {
    if !start_of(file)?.starts_with(wacz::MAGIC) {
        return visit(file);
    }
    // Damage is reported when the package is read.
    let _ = wacz::walk(file, None, &mut |member| {
        let _ = visit(member.stream);
        true
    });
    Ok(())
}

impl Peek {
    fn add(&mut self, stream: &mut dyn Stream) -> io::Result<()> {
        let (input, Some(dialect)) = open(stream, None)? else {
            return Ok(());
        };
        let (mut start, spool) = (Vec::new(), Spool::default());
        let _ = input.take(PEEKED).read_to_end(&mut start);
        let input = Unpacker::new(io::Cursor::new(start), Packing::Plain);
        let records = Vec::from_iter(records(&mut Reader::new(input, dialect, &spool)));

        let info = records.iter().rfind(|own| {
            (own.fields.get("WARC-Type")).is_some_and(|own| own.eq_ignore_ascii_case("warcinfo"))
        });
        let fields = info.and_then(|info| info.block.with_start(LONGEST_HEAD, Fields::parse).ok());
        self.software = software_of(&fields.unwrap_or_default());
        let is_capture = |own: &&Record| {
            own.fields
                .get("WARC-Target-URI")
                .and_then(parse_url)
                .is_some()
        };
        let dated = info.into_iter().chain(records.iter().filter(is_capture));
        let times = Vec::from_iter(dated.filter_map(time_of));
        // A file that was put together later has no `warcinfo`, or one of that later date.
        let is_prompt = match times[..] {
            [first, second, ..] => second <= first.plus(PROMPT),
            _ => true,
        };
        self.may_be_unordered |= sorts_by_url(&self.software)
            || (info.is_none() && dialect == Dialect::Warc)
            || !is_prompt
            || !times.is_sorted_by(|a, b| *a <= b.plus(PROMPT))
            || times.iter().all(|time| *time > Time::latest_possible());
        self.start = records.iter().filter_map(time_of).chain(self.start).min();
        self.is_recognisable = true;
        Ok(())
    }
}

fn records<R: BufRead + io::Seek>(reader: &mut Reader<'_, R>) -> impl Iterator<Item = Record> {
    let found = std::iter::from_fn(|| match reader.next().ok()? {
        Next::Record(record) => Some(Some(record)),
        Next::Damage(damage) => Some(damage.remains),
        Next::End => None,
    });
    found.flatten()
}

fn time_of(record: &Record) -> Option<Time> {
    Some(parse_date(record.fields.get("WARC-Date")?)?.start())
}

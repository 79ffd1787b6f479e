//! Splits a WARC or ARC file into records, and finds the next record after damage.
//!
//! A record is handed out as whole only when its length, its ending and the checksum of its
//! compressed member all agree.

use std::io::{self, BufRead, ErrorKind, Read, Seek};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::arc;
use crate::crawl::block::Block;
use crate::crawl::fields::{Fields, LONGEST_HEAD};
use crate::crawl::unpack::{Packing, Position, TOO_MUCH_IN_ALL, Unpacker, corrupt};
use crate::error::{AtPath, Result};
use crate::spool::Spool;

const MAGIC: &[u8] = b"WARC/";
/// How many bytes may be read a second time in search of records, beyond four times the first.
const REREAD_ALLOWANCE: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Dialect {
    Warc,
    Arc,
}

impl Dialect {
    pub fn of(start: &[u8]) -> Option<Self> {
        let start = start.trim_ascii_start();
        if after_magic(start).is_some() {
            Some(Self::Warc)
        } else {
            start.starts_with(arc::FILE_HEADER).then_some(Self::Arc)
        }
    }

    /// Whether a record starts with these bytes, as far as there are enough of them to tell.
    fn may_start(self, bytes: &[u8]) -> bool {
        match (self, memchr::memchr(b'\n', bytes)) {
            (Self::Warc, _) => (bytes.iter().zip(MAGIC)).all(|(a, b)| a.eq_ignore_ascii_case(b)),
            (Self::Arc, Some(end)) => arc::fields(&bytes[..end]).is_some(),
            (Self::Arc, None) => true,
        }
    }
}

/// An ARC record is given the fields that it would have in a WARC file.
#[derive(Clone, Debug)]
pub(in crate::crawl) struct Record {
    pub offset: u64,
    /// It begins a compressed member, or is in none, and so can be found by its offset.
    pub is_at_own_offset: bool,
    pub fields: Fields,
    pub block: Block,
    /// The block is only the start of what it should be.
    pub is_cut: bool,
}

#[derive(Debug)]
pub(super) struct Damage {
    pub offset: u64,
    pub what: String,
    /// The record that the file ends in.
    pub remains: Option<Record>,
}

#[derive(Debug)]
pub(super) enum Next {
    Record(Record),
    /// The next call looks for a record after the damage.
    Damage(Damage),
    End,
}

pub(super) struct Reader<'a, R> {
    input: Unpacker<R>,
    dialect: Dialect,
    spool: &'a Spool,
    line: Vec<u8>,
    /// Where the record being read began.
    start: Position,
    /// Nothing whole has been read since the last damage.
    is_lost: bool,
    reread: u64,
    /// How many more bytes of blocks may be read. `None` once there were too many.
    pub allowance: Option<u64>,
}

impl<'a, R: BufRead + Seek> Reader<'a, R> {
    pub fn new(input: Unpacker<R>, dialect: Dialect, spool: &'a Spool) -> Self {
        Self {
            start: input.position(),
            input,
            dialect,
            spool,
            line: Vec::new(),
            is_lost: false,
            reread: 0,
            allowance: Some(u64::MAX),
        }
    }

    /// The whole record at an offset of the file at `path`, if one is there.
    pub fn record_at(&mut self, path: &Path, offset: u64) -> Result<Option<Record>> {
        self.input.seek(offset).reading(path)?;
        Ok(match self.next()? {
            Next::Record(record) => Some(record),
            Next::Damage(_) | Next::End => None,
        })
    }

    /// Damage is reported once for each stretch, however many false starts it holds.
    pub fn next(&mut self) -> Result<Next> {
        loop {
            if self.allowance.is_none() || (self.is_lost && self.step_past_start().is_err()) {
                return Ok(Next::End);
            }
            let (record, cause) = match self.read_head() {
                Ok(None) => return Ok(Next::End),
                Ok(Some(fields)) => match self.read_block(fields)? {
                    (record, Ok(())) => {
                        self.is_lost = false;
                        return Ok(Next::Record(record));
                    }
                    (record, Err(cause)) => (Some(record), cause),
                },
                Err(cause) => (None, cause),
            };
            if !std::mem::replace(&mut self.is_lost, true) || self.allowance.is_none() {
                return Ok(Next::Damage(self.damage(record, &cause)));
            }
        }
    }

    fn damage(&self, record: Option<Record>, cause: &io::Error) -> Damage {
        let is_cut = cause.kind() == ErrorKind::UnexpectedEof;
        Damage {
            offset: self.start.offset,
            what: match is_cut {
                true => "the file is cut off in the middle of a record".to_owned(),
                false => cause.to_string(),
            },
            remains: record.filter(|_| is_cut),
        }
    }

    /// Goes back to just after the start of the bad record, whose length may have been wrong.
    fn step_past_start(&mut self) -> io::Result<()> {
        let (start, reached) = (self.start, self.input.packed_offset());
        self.reread += reached.saturating_sub(start.offset) + start.within;
        if self.reread > reached.saturating_mul(4) + REREAD_ALLOWANCE {
            return self.input.seek_member(reached.max(start.offset + 1));
        }
        self.input.seek(start.offset)?;
        let skipped = io::copy(
            &mut (&mut self.input).take(start.within + 1),
            &mut io::sink(),
        );
        // Some members, such as a zstd dictionary, give no bytes.
        match skipped {
            Ok(_) => Ok(()),
            Err(_) => self.input.seek_member(self.input.position().offset + 1),
        }
    }

    fn read_head(&mut self) -> io::Result<Option<Fields>> {
        let mut in_arc_header = false;
        loop {
            if !self.read_first_line()? {
                return Ok(None);
            }
            let line = self.line.trim_ascii();
            match self.dialect {
                _ if line.is_empty() => {}
                Dialect::Warc if is_version(line) => return self.read_fields().map(Some),
                // The stated length of this one is wrong too often to be used.
                Dialect::Arc if line.starts_with(arc::FILE_HEADER) => in_arc_header = true,
                Dialect::Arc if let Some(fields) = arc::fields(line) => return Ok(Some(fields)),
                _ if self.is_lost || in_arc_header => {}
                _ if !self.line.ends_with(b"\n") && self.dialect.may_start(line) => {
                    return Err(ErrorKind::UnexpectedEof.into());
                }
                _ => return Err(corrupt("no record starts here")),
            }
        }
    }

    /// Reads a line and notes where it began. False at the end of the file.
    fn read_first_line(&mut self) -> io::Result<bool> {
        let is_end = self.input.fill_buf().map(<[u8]>::is_empty);
        self.start = self.input.position();
        if is_end? {
            return Ok(false);
        }
        if self.is_lost && self.dialect == Dialect::Warc {
            self.skip_to_version()?;
        }
        self.line.clear();
        let mut bounded = (&mut self.input).take(LONGEST_HEAD as u64);
        bounded.read_until(b'\n', &mut self.line)?;
        Ok(true)
    }

    /// A record that was appended to a cut-off one starts in the middle of a line.
    fn skip_to_version(&mut self) -> io::Result<()> {
        loop {
            let bytes = self.input.fill_buf().map(|bytes| {
                let mut starts = memchr::memchr2_iter(b'W', b'w', bytes);
                let found = starts.find(|&start| Dialect::Warc.may_start(&bytes[start..]));
                (found, bytes.len())
            });
            self.start = self.input.position();
            let (found, length) = bytes?;
            self.input.consume(found.unwrap_or(length));
            self.start = self.input.position();
            if found.is_some() || length == 0 {
                return Ok(());
            }
        }
    }

    fn read_fields(&mut self) -> io::Result<Fields> {
        let mut fields = Fields::default();
        let mut head = (&mut self.input).take(LONGEST_HEAD as u64);
        loop {
            self.line.clear();
            head.read_until(b'\n', &mut self.line)?;
            match &self.line[..] {
                b"\r\n" | b"\n" => return Ok(fields),
                line if is_version(line.trim_ascii_end()) => {
                    return Err(corrupt("the record's header is cut off"));
                }
                line @ [.., b'\n'] => fields.push_line(line),
                _ if head.limit() > 0 => return Err(ErrorKind::UnexpectedEof.into()),
                _ => return Err(corrupt("the record's header is over the limit of 1 MiB")),
            }
        }
    }

    fn read_block(&mut self, fields: Fields) -> Result<(Record, io::Result<()>)> {
        let stated = fields.number("Content-Length");
        let length = stated.unwrap_or(0);
        let allowance = self.allowance.unwrap_or(0);
        let stream = (&mut self.input).take(length.min(allowance.saturating_add(1)));
        let (block, outcome) = Block::collect(self.spool, stream, length)?;
        self.allowance = allowance.checked_sub(block.len());
        let is_cut = block.len() < length;
        let outcome = match outcome {
            _ if self.allowance.is_none() => Err(corrupt(TOO_MUCH_IN_ALL)),
            Ok(()) if stated.is_none() => Err(corrupt("the record has no valid length")),
            Ok(()) if is_cut => Err(ErrorKind::UnexpectedEof.into()),
            Ok(()) => self.read_ending(),
            failed => failed,
        };
        let record = Record {
            offset: self.start.offset,
            is_at_own_offset: self.start.within == 0,
            fields,
            block,
            is_cut,
        };
        Ok((record, outcome))
    }

    /// Writers differ in how many line breaks end a record, so what follows them decides.
    fn read_ending(&mut self) -> io::Result<()> {
        let is_plain = self.input.packing() == Packing::Plain;
        let mut line_breaks = 0;
        loop {
            match self.input.fill_from_member()? {
                [] => return Ok(()),
                [byte @ (b'\r' | b'\n'), ..] => line_breaks += usize::from(*byte == b'\n'),
                rest if self.dialect.may_start(rest) => return Ok(()),
                // The damage is in the next record. In a member, it may have begun in this one.
                _ if is_plain && line_breaks >= 2 => return Ok(()),
                _ => return Err(corrupt("the record does not end where its length says")),
            }
            self.input.consume(1);
        }
    }
}

fn after_magic(bytes: &[u8]) -> Option<&[u8]> {
    let (start, rest) = bytes.split_at_checked(MAGIC.len())?;
    start.eq_ignore_ascii_case(MAGIC).then_some(rest)
}

fn is_version(line: &[u8]) -> bool {
    matches!(
        after_magic(line),
        Some([b'0'..=b'9', b'.', b'0'..=b'9'] | [b'0', b'.', b'0'..=b'9', b'0'..=b'9'])
    )
}

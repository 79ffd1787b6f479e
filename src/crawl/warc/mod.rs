//! WARC, ARC and WACZ files: from their bytes to the parts that grouping works with.
//!
//! One thread unpacks the file and splits it into records (`reader`), all cores decode and hash
//! them (`workers`, `item`), and the results are cut into parts (`sections`).

mod arc;
mod contents;
mod digests;
mod info;
mod item;
#[cfg(feature = "serve")]
mod listing;
mod metered;
mod own_records;
mod pairing;
mod peek;
mod reader;
mod reread;
mod response;
mod secrets;
mod sections;
mod stream;
#[cfg(test)]
mod tests;
mod values;
mod wacz;
mod workers;

use std::fs::File;
use std::io::{self};
use std::path::{Path, PathBuf};

pub(crate) use contents::FileContents;
pub(super) use contents::{Contents, PAUSE, Segment, Serial, WarcCapture};
#[cfg(feature = "serve")]
pub(crate) use listing::list_records;
pub(crate) use own_records::OwnRecord;
pub(super) use reader::Record;
pub(crate) use reread::Layout;
pub(super) use response::Response;
pub(crate) use stream::is_named_like_records;
pub(super) use values::subject;

use self::metered::Metered;
use self::reader::{Damage, Dialect, Next, Reader};
use self::sections::Sections;
use self::stream::{Stream, open, start_of};
use super::source::fingerprint;
use super::unpack::Packing;
use crate::error::{AtPath, Result};
use crate::format::{Digest, Time};
use crate::monitor::Monitor;
use crate::spool::Spool;

/// A WARC, ARC or WACZ file that has not been read through yet.
#[derive(Debug)]
pub(crate) struct RecordFile {
    pub path: PathBuf,
    pub size: u64,
    pub fingerprint: Digest,
    /// The earliest time among its first captures.
    pub start: Option<Time>,
    /// False when only its name says what it is: it is empty, or damaged at the very start.
    pub is_recognisable: bool,
}

impl RecordFile {
    /// Looks at the start of a file. `None` if neither that nor its name is a record file's.
    pub fn recognise(path: &Path) -> Result<Option<Self>> {
        let mut file = File::open(path).reading(path)?;
        let peek = peek::peek(&mut file).reading(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !peek.is_recognisable && !is_named_like_records(&name) {
            return Ok(None);
        }
        Ok(Some(Self {
            path: path.to_owned(),
            size: file.metadata().reading(path)?.len(),
            fingerprint: fingerprint(&file).reading(path)?,
            start: peek.start,
            is_recognisable: peek.is_recognisable,
        }))
    }

    /// Whether the crawler has yet to close it.
    pub fn is_open(&self) -> bool {
        (self.path.extension()).is_some_and(|extension| extension == "open")
    }

    /// Reads to the end or, unless salvaging, to the first damage. `date` is for records that
    /// tell none.
    pub fn read_through(
        &self,
        salvage: bool,
        date: Option<Time>,
        spool: &Spool,
        monitor: &dyn Monitor,
    ) -> Result<FileContents> {
        let path = &self.path;
        let mut file = Metered::new(File::open(path).reading(path)?, monitor);
        let mut reading = Reading {
            spool,
            path,
            salvage,
            sections: Sections::new(),
            damage: Vec::new(),
            layouts: Vec::new(),
        };
        if start_of(&mut file).reading(path)?.starts_with(wacz::MAGIC) {
            reading.package(&mut file)?;
        } else {
            reading.records(&mut file, 0)?;
        }
        let (size, sha256) = file.finish().reading(path)?;
        reading.layouts.dedup();
        Ok(FileContents {
            size,
            sha256,
            layout: match reading.layouts[..] {
                [only] if reading.damage.is_empty() => only,
                _ => None,
            },
            parts: reading.sections.cut(path, date)?,
            damage: reading.damage,
        })
    }
}

/// What has been read of one source.
struct Reading<'a> {
    spool: &'a Spool,
    path: &'a Path,
    salvage: bool,
    sections: Sections,
    /// Offsets, and what is wrong there.
    damage: Vec<(u64, String)>,
    /// Those of the streams so far, and `None` for whatever cannot be found by its offset.
    layouts: Vec<Option<Layout>>,
}

impl Reading<'_> {
    fn goes_on(&self) -> bool {
        self.salvage || self.damage.is_empty()
    }

    fn package(&mut self, file: &mut dyn Stream) -> Result<()> {
        let (mut outcome, mut last_offset) = (Ok(()), None);
        let walked = wacz::walk(file, &mut |member| {
            last_offset = Some(member.offset);
            self.sections.begin_file(member.seeds);
            self.layouts.extend((!member.is_in_place).then_some(None));
            outcome = self.records(member.stream, member.offset);
            outcome.is_ok() && self.goes_on()
        });
        outcome?;
        if let Err(cause) = walked {
            let end = file.seek(io::SeekFrom::End(0)).reading(self.path)?;
            (self.damage).push((last_offset.unwrap_or(end), cause.to_string()));
            if self.salvage && last_offset.is_none() {
                // WARC files are stored in a package as they are, so their records can be found.
                let known = self.damage.len();
                self.records(file, 0)?;
                self.damage.truncate(known);
            }
        }
        Ok(())
    }

    /// For a stream whose start is damaged, the reading that finds the most records.
    fn likeliest_form(&self, stream: &mut dyn Stream) -> Result<(Packing, Dialect)> {
        let own = Packing::of(&start_of(stream).reading(self.path)?);
        let mut best = (0, (own, Dialect::Warc));
        for packing in [Packing::Gzip, Packing::Zstd, Packing::Plain] {
            for dialect in [Dialect::Warc, Dialect::Arc] {
                let (input, _) = open(stream, Some(packing)).reading(self.path)?;
                let spool = Spool::default();
                let (mut reader, mut count) = (Reader::new(input, dialect, &spool), 0);
                loop {
                    match reader.next()? {
                        Next::Record(_) => count += 1,
                        Next::Damage(_) => {}
                        Next::End => break,
                    }
                }
                if count > best.0 {
                    best = (count, (packing, dialect));
                }
            }
        }
        Ok(best.1)
    }

    /// Reads a stream that starts at `base` in the source.
    fn records(&mut self, stream: &mut dyn Stream, base: u64) -> Result<()> {
        let (packing, dialect) = match open(stream, None).reading(self.path)? {
            (input, Some(dialect)) => (input.packing(), dialect),
            (input, None) if !self.salvage => (input.packing(), Dialect::Warc),
            _ => self.likeliest_form(stream)?,
        };
        let (input, _) = open(stream, Some(packing)).reading(self.path)?;
        let mut layout = Layout::of_stream(input.packing(), dialect, base);
        let mut reader = Reader::new(input, dialect, self.spool);
        let mut last_remains = None;
        let mut next_record = || loop {
            match reader.next()? {
                // If a record follows, the file was not cut off: the length was wrong.
                Next::Record(record) => {
                    last_remains = None;
                    layout = layout.filter(|_| reader.is_at_own_offset());
                    return Ok(Some(record));
                }
                Next::End => return Ok(last_remains.take()),
                Next::Damage(Damage {
                    offset,
                    what,
                    remains,
                }) => {
                    self.damage.push((base + offset, what));
                    if !self.salvage {
                        return Ok(None);
                    }
                    last_remains = remains;
                }
            }
        };
        let placed = || -> Result<Option<Record>> {
            Ok(next_record()?.map(|record| Record {
                offset: base + record.offset,
                ..record
            }))
        };
        workers::interpret(self.spool, placed, |item| self.sections.add(item))?;
        self.layouts.push(layout);
        Ok(())
    }
}

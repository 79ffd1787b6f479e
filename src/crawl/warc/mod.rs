//! WARC, ARC and WACZ files: from their bytes to the parts that grouping works with.
//!
//! One thread unpacks the file and splits it into records (`reader`), all cores decode and hash
//! them (`workers`, `item`), and the results are cut into parts (`sections`).

mod arc;
mod contents;
mod digests;
mod folded;
mod forward;
mod held;
mod info;
mod item;
#[cfg(feature = "serve")]
mod listing;
mod manifest;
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
pub(crate) use held::IsHeld;
#[cfg(feature = "serve")]
pub(crate) use listing::list_records;
pub(crate) use own_records::{OwnRecord, WGET};
pub(super) use reader::Record;
pub(crate) use reread::Layout;
pub(super) use response::Response;
pub(crate) use stream::is_named_like_records;
pub(super) use values::subject;

use self::held::Rereadable;
use self::item::Item;
use self::metered::Metered;
use self::reader::{Damage, Dialect, Next, Reader};
use self::sections::Sections;
use self::stream::{Stream, open, start_of};
use super::ReadOptions;
use super::source::fingerprint;
use super::unpack::{Packing, TOO_MUCH_IN_ALL, most_unpacked_in_all};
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
    /// The earliest time among its first records.
    pub start: Option<Time>,
    /// Its start suggests that it was written as the crawl went on.
    is_in_order: bool,
    /// The program that wrote it, in lower case.
    pub software: String,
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
            is_in_order: !peek.may_be_unordered,
            software: peek.software,
            is_recognisable: peek.is_recognisable,
        }))
    }

    /// Makes `start` the earliest time in the whole file, unless its first records tell that.
    pub fn find_start(&mut self) {
        // A file that cannot be read is reported when its turn comes.
        if !self.is_in_order
            && let Ok(mut file) = File::open(&self.path)
        {
            self.start = peek::earliest_of_all(&mut file, most_unpacked_in_all(self.size));
        }
    }

    /// Whether the crawler has yet to close it.
    pub fn is_open(&self) -> bool {
        (self.path.extension()).is_some_and(|extension| extension == "open")
    }

    /// Reads to the end or, unless salvaging, to the first damage.
    pub fn read_through(
        &self,
        options: &ReadOptions<'_>,
        spool: &Spool,
        monitor: &dyn Monitor,
    ) -> Result<FileContents> {
        let path = &self.path;
        let mut file = Metered::new(File::open(path).reading(path)?, monitor);
        let mut reading = Reading {
            spool,
            path,
            salvage: options.salvage,
            // The crawler renames a file when it closes it.
            is_held: options.is_held.filter(|_| !self.is_open()),
            sections: Sections::new(),
            damage: Vec::new(),
            layouts: Vec::new(),
            allowance: Some([most_unpacked_in_all(self.size); 2]),
        };
        if start_of(&mut file).reading(path)?.starts_with(wacz::MAGIC) {
            reading.package(&mut file)?;
        } else {
            reading.records(&mut file, 0)?;
        }
        let (size, sha256) = file.finish().reading(path)?;
        reading.layouts.dedup();
        let mut parts = reading.sections.cut(path, options.date)?;
        // Such a revisit's body is not at its offset.
        let has_borrowed = forward::resolve(&mut parts);
        Ok(FileContents {
            size,
            sha256,
            layout: match reading.layouts[..] {
                [only] if reading.damage.is_empty() && !has_borrowed => only,
                _ => None,
            },
            parts,
            damage: reading.damage,
        })
    }
}

/// What has been read of one source.
struct Reading<'a> {
    spool: &'a Spool,
    path: &'a Path,
    salvage: bool,
    is_held: Option<IsHeld<'a>>,
    sections: Sections,
    /// Offsets, and what is wrong there.
    damage: Vec<(u64, String)>,
    /// Those of the streams so far, and `None` for whatever cannot be found by its offset.
    layouts: Vec<Option<Layout>>,
    /// How many more bytes the records, and their bodies, may unpack to. `None` once past either.
    allowance: Option<[u64; 2]>,
}

impl Reading<'_> {
    fn goes_on(&self) -> bool {
        self.allowance.is_some() && (self.salvage || self.damage.is_empty())
    }

    fn package(&mut self, file: &mut dyn Stream) -> Result<()> {
        let (mut outcome, mut last_offset) = (Ok(()), None);
        let mut faults = Vec::new();
        let walked = wacz::walk(file, Some(&mut faults), &mut |member| {
            last_offset = Some(member.offset);
            self.sections.begin_file(member.seeds, member.package);
            self.layouts.extend((!member.is_in_place).then_some(None));
            outcome = self.records(member.stream, member.offset);
            outcome.is_ok() && self.goes_on()
        });
        outcome?;
        self.damage.append(&mut faults);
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
                reader.allowance = self.allowance.map(|[for_records, _]| for_records);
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
        let Some([for_records, mut for_bodies]) = self.allowance else {
            return Ok(());
        };
        let (packing, dialect) = match open(stream, None).reading(self.path)? {
            (input, Some(dialect)) => (input.packing(), dialect),
            (input, None) if !self.salvage => (input.packing(), Dialect::Warc),
            _ => self.likeliest_form(stream)?,
        };
        let (input, _) = open(stream, Some(packing)).reading(self.path)?;
        let mut layout = Layout::of_stream(input.packing(), dialect, base);
        // In a package, what follows the last record would read as damage.
        let file =
            (layout.zip(self.is_held).filter(|_| base == 0)).map(|(layout, is_held)| Rereadable {
                path: self.path.into(),
                layout,
                is_held,
            });
        let spool = self.spool;
        let item_of = |record| Item::of(spool, record, file.as_ref());
        let mut reader = Reader::new(input, dialect, spool);
        reader.allowance = Some(for_records);
        let mut last_remains = None;
        let mut next_record = || loop {
            match reader.next()? {
                // If a record follows, the file was not cut off: the length was wrong.
                Next::Record(record) => {
                    last_remains = None;
                    layout = layout.filter(|_| record.is_at_own_offset);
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
        let take = |item| self.sections.add(item);
        let excess = workers::interpret(item_of, &mut for_bodies, placed, take)?;
        self.allowance = reader.allowance.map(|left| [left, for_bodies]);
        if let Some(offset) = excess {
            // How far the reader had got by then is a matter of timing.
            self.damage.retain(|(own, _)| *own < offset);
            self.damage.push((offset, TOO_MUCH_IN_ALL.to_owned()));
            self.allowance = None;
        }
        self.layouts.push(layout);
        Ok(())
    }
}

//! WARC, ARC and WACZ files: from their bytes to the parts that grouping works with.
//!
//! One thread unpacks the file and splits it into records (`reader`), all cores decode and hash
//! them (`workers`, `item`), and the results are cut into parts (`sections`).

mod arc;
mod digests;
mod info;
mod item;
mod metered;
mod pairing;
mod peek;
mod reader;
mod reread;
mod response;
mod sections;
#[cfg(test)]
mod tests;
mod wacz;
mod workers;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use item::Tag;
pub(super) use item::subject;
pub(super) use reader::Record;
pub(crate) use reread::Layout;
pub(super) use response::Response;

use self::metered::Metered;
use self::reader::{Damage, Dialect, Next, Reader};
use self::sections::Sections;
use super::CrawlSource;
use super::group::{Contents, Origin, Part};
use super::source::{Context, fingerprint};
use super::unpack::{Packing, Unpacker};
use crate::error::{AtPath, Result};
use crate::format::{Digest, Time};
use crate::spool::Spool;

const BUFFER: usize = 128 << 10;

trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

/// A WARC, ARC or WACZ file that has not been read through yet.
#[derive(Debug)]
pub(super) struct RecordFile {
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

    /// The file's parts, of which there is at least one. A scan of it spares the reading.
    pub fn read(&self, cx: Context<'_>) -> Result<Vec<Part>> {
        let scanned = cx.options.scans.map(|scans| scans.load(self, cx));
        let file_contents = match scanned.transpose()?.flatten() {
            Some(file_contents) => file_contents,
            None => self.read_through(cx)?,
        };
        let mut source = CrawlSource::new(
            &self.path,
            file_contents.size,
            file_contents.sha256,
            self.fingerprint,
        );
        source.record.parts = file_contents.contents.len() as u32;
        let origin = Rc::new(Origin {
            source,
            is_open: self.is_open(),
            damage: file_contents.damage,
        });
        let part = |(contents, number)| Part::new(Rc::clone(&origin), number, contents);
        Ok(file_contents
            .contents
            .into_iter()
            .zip(1..)
            .map(part)
            .collect())
    }

    /// Reads to the end or, unless salvaging, to the first damage.
    pub fn read_through(&self, cx: Context<'_>) -> Result<FileContents> {
        let path = &self.path;
        let mut file = Metered::new(File::open(path).reading(path)?, cx.monitor);
        let mut reading = Reading {
            spool: cx.spool,
            path,
            salvage: cx.options.salvage,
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
            contents: reading.sections.cut(path, cx.options.date)?,
            damage: reading.damage,
        })
    }
}

/// All that reading a file through tells.
pub(super) struct FileContents {
    pub size: u64,
    pub sha256: Digest,
    /// Present if each record can be read again at its offset.
    pub layout: Option<Layout>,
    pub contents: Vec<Contents>,
    pub damage: Vec<(u64, String)>,
}

/// Whether a name ends like `.warc`, `.arc.gz`, `.wacz` or `.warc.zst.open`.
pub(super) fn is_named_like_records(name: &str) -> bool {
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

fn start_of(stream: &mut dyn Stream) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.rewind()?;
    stream.take(4).read_to_end(&mut start)?;
    stream.rewind()?;
    Ok(start)
}

type Input<'a> = Unpacker<BufReader<&'a mut dyn Stream>>;

/// Unpacks a stream from its start, and tells its dialect if it has one.
fn open(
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

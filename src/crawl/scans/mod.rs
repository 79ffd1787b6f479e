//! Scans: what reading a record file tells, kept in a file so that any machine can do the reading.
//!
//! A scan gives the same parts as its source would. It has excerpts of the bodies, then the
//! summary, then the observer's tags, and last the offsets of those two. It appears by a rename,
//! so one that exists is whole.

mod body;
mod summary;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

pub(crate) use body::{Leads, Location, ScannedBody, Shelf};

use self::summary::{Excerpt, Summary};
use super::discover::discover;
use super::source::{Candidate, Context};
use super::warc::{FileContents, RecordFile};
use super::{Capture, Found, ReadOptions, Tag};
use crate::error::{AtPath, Error, Result};
use crate::format::Digest;
use crate::monitor::{Monitor, Silent};
use crate::spool::Spool;

/// As much of a body as decides its type.
const KEPT_START: u64 = 1024;
const TRAILER: u64 = 16;

/// A folder of scans.
#[derive(Debug)]
pub(crate) struct Scans {
    pub folder: PathBuf,
}

/// What the sources hold, as far as scanning goes.
#[derive(Debug)]
pub(crate) struct Survey {
    /// The record files that have no scan, with their sizes, largest first.
    pub unscanned: Vec<(PathBuf, u64)>,
    /// The scans, made or yet to be, of all the record files.
    scans: Vec<PathBuf>,
    /// Some sources are no record files.
    has_others: bool,
}

/// What the layers above note in a scan: the leads of each capture, and tags for the whole file.
pub(crate) type Observer<'a> = dyn Fn(&[&Capture]) -> Result<(Vec<Option<Leads>>, Vec<Tag>)> + 'a;

impl Scans {
    /// Finds the record files that an import of `sources` would read.
    pub fn survey(&self, sources: &[PathBuf], options: &ReadOptions<'_>) -> Result<Survey> {
        let (spool, monitor) = (&Spool::default(), &Silent);
        let found = discover(
            sources,
            Context {
                options,
                spool,
                monitor,
            },
        );
        let mut survey = Survey {
            unscanned: Vec::new(),
            scans: Vec::new(),
            has_others: (found.settled.iter()).any(|found| matches!(found, Found::Archive(_))),
        };
        let mut files = found.files;
        for candidate in &found.candidates {
            let own = record_files_of(candidate);
            survey.has_others |= own.is_empty();
            files.extend(own);
        }
        files.retain(|file| !(options.is_imported)(&file.fingerprint));
        files.sort_by(|a, b| (b.size, &a.path).cmp(&(a.size, &b.path)));
        for file in files {
            let scan = self.path_of(&file, options)?;
            if !scan.exists() {
                survey.unscanned.push((file.path, file.size));
            }
            survey.scans.push(scan);
        }
        Ok(survey)
    }

    /// Reads a record file through, and saves its scan.
    pub fn scan(
        &self,
        source: &Path,
        options: &ReadOptions<'_>,
        monitor: &dyn Monitor,
        observe: &Observer<'_>,
    ) -> Result<()> {
        let file = RecordFile::recognise(source)?
            .ok_or_else(|| Error::unusable_source(source, "it is not a WARC, ARC or WACZ file"))?;
        let path = &self.path_of(&file, options)?;
        let spool = &Spool::default();
        let file_contents = file.read_through(Context {
            options,
            spool,
            monitor,
        })?;
        let entries = file_contents.contents.iter().flat_map(|part| &part.entries);
        let (leads, tags) = observe(&Vec::from_iter(entries.map(|entry| &entry.capture)))?;

        // The library's own way would make a file that only this user can read.
        let temporary =
            tempfile::Builder::new().make_in(&self.folder, |path| File::create_new(path));
        let temporary = temporary.writing(path)?;
        let mut out = Appender(BufWriter::new(temporary.as_file()), 0);
        let kept = file_contents.layout.map_or(u64::MAX, |_| KEPT_START);
        let summary = Summary::can_hold(&file_contents).then(|| {
            Summary::of(file_contents, &mut |index, body| {
                let start = out.copy(body.bytes.slice(0, kept).reader()).writing(path)?;
                let leads = leads[index].as_ref().map(|leads| out.encode(leads));
                Ok(Excerpt {
                    sha256: body.sha256,
                    size: body.bytes.len(),
                    start,
                    leads: leads.transpose().writing(path)?.unwrap_or_default(),
                })
            })
        });
        out.finish(&summary.transpose()?, &tags).writing(path)?;
        temporary.persist(path).map(drop).writing(path)
    }

    /// `None` if the file has to be read after all.
    pub(super) fn load(&self, file: &RecordFile, cx: Context<'_>) -> Result<Option<FileContents>> {
        let path = &self.path_of(file, cx.options)?;
        if !path.exists() {
            return Ok(None);
        }
        let [summary, _] = sections(path)?;
        let Some(summary) = decode::<Option<Summary>>(path, summary)? else {
            return Ok(None);
        };
        cx.monitor.advance(file.size);
        (summary.into_gist(&file.path, path).map(Some)).ok_or_else(|| unreadable(path))
    }

    /// The name covers all that a scan depends on, so one that is out of date is never found.
    fn path_of(&self, file: &RecordFile, options: &ReadOptions<'_>) -> Result<PathBuf> {
        let modified = fs::metadata(&file.path).and_then(|metadata| metadata.modified());
        let source = (file.fingerprint, modified.reading(&file.path)?);
        // Tags can differ from one build to the next.
        let software = (env!("CARGO_PKG_VERSION"), Tag::of("simarc"));
        let all = format!("{:?}", (source, software, options.salvage, options.date));
        Ok(self.folder.join(format!("{}.scan", Digest::of(all))))
    }
}

impl Survey {
    /// The observer's tags of all the sources, if they all have a scan by now.
    pub fn tags(&self) -> Result<Option<HashSet<Tag>>> {
        if self.has_others || !self.scans.iter().all(|scan| scan.exists()) {
            return Ok(None);
        }
        let mut all = HashSet::new();
        for scan in &self.scans {
            let [_, tags] = sections(scan)?;
            all.extend(decode::<Vec<Tag>>(scan, tags)?);
        }
        Ok(Some(all))
    }
}

/// Those of a source such as a Heritrix job.
fn record_files_of(candidate: &Candidate) -> Vec<RecordFile> {
    let entries = WalkDir::new(&candidate.path)
        .follow_links(true)
        .into_iter()
        .flatten();
    let named = entries.filter(|entry| {
        entry.file_type().is_file()
            && super::warc::is_named_like_records(&entry.file_name().to_string_lossy())
    });
    let own: HashSet<&Digest> = candidate.fingerprints.iter().collect();
    let files = named.filter_map(|entry| RecordFile::recognise(entry.path()).ok()?);
    files
        .filter(|file| own.contains(&file.fingerprint))
        .collect()
}

/// A scan's file, and how much of it is written.
struct Appender<'a>(BufWriter<&'a File>, u64);

impl Appender<'_> {
    fn copy(&mut self, mut bytes: impl Read) -> io::Result<Range<u64>> {
        let start = self.1;
        self.1 += io::copy(&mut bytes, &mut self.0)?;
        Ok(start..self.1)
    }

    fn encode(&mut self, value: &impl Serialize) -> io::Result<Range<u64>> {
        self.copy(&postcard::to_stdvec(value).map_err(io::Error::other)?[..])
    }

    fn finish(mut self, summary: &Option<Summary>, tags: &Vec<Tag>) -> io::Result<()> {
        for section in [self.encode(summary)?, self.encode(tags)?] {
            self.0.write_all(&section.start.to_le_bytes())?;
        }
        self.0.into_inner()?.sync_all()
    }
}

/// Where a scan has its summary and its tags.
fn sections(path: &Path) -> Result<[Range<u64>; 2]> {
    let size = fs::metadata(path).reading(path)?.len();
    let end = size.saturating_sub(TRAILER);
    let offsets: [[u8; 8]; 2] = decode(path, end..size)?;
    let [summary, tags] = offsets.map(u64::from_le_bytes);
    Ok([summary..tags, tags..end])
}

fn decode<T: DeserializeOwned>(path: &Path, range: Range<u64>) -> Result<T> {
    let mut bytes = Vec::new();
    (body::open_range(path, range).and_then(|mut stream| stream.read_to_end(&mut bytes)))
        .reading(path)?;
    postcard::from_bytes(&bytes).map_err(|_| unreadable(path))
}

fn unreadable(scan: &Path) -> Error {
    Error::unusable_source(scan, "the scan is damaged. Delete it, and plan again")
}

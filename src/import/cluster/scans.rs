//! Scans: what reading a WARC, ARC or WACZ file gives, saved so that any machine can do the reading.
//!
//! A scan's file has excerpts of the bodies, then the [`Summary`], then the tags that its revisits
//! ask for, and last the offsets of those two. It appears by a rename, so one that exists is whole.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::bodies::{BodyFile, LoadedScan, Location, ScannedBody, open_range};
use super::ledger;
use crate::address::Tag;
use crate::crawl::{
    Candidate, Context, FileContents, Found, ReadOptions, RecordFile, discover,
    is_named_like_records,
};
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, SNIFFED_BYTES};
use crate::import::reach::{Leads, with_leads};
use crate::monitor::{Monitor, Silent};
use crate::mutex::locked;
use crate::snapshot::Fetched;
use crate::spool::{Spool, Spooled};
use crate::store::{Bytes, MAKER, rename};

const TRAILER: u64 = 16;

/// A folder of scans.
#[derive(Debug)]
pub(super) struct Scans {
    pub folder: PathBuf,
    /// By their files of bodies, the scans of which a body is still in use.
    loaded: Mutex<HashMap<PathBuf, Weak<LoadedScan>>>,
}

/// What the sources hold, as far as scanning goes.
#[derive(Debug)]
pub(super) struct Survey {
    /// The record files that have no scan, with their sizes, largest first.
    pub unscanned: Vec<(PathBuf, u64)>,
    /// The scans, made or yet to be, of all the record files.
    scans: Vec<PathBuf>,
    /// Some sources are no record files.
    has_others: bool,
}

/// A file's contents, and an excerpt of each capture's body, and where the scan has each of the
/// crawler's own records, whose secrets are withheld and which therefore differ from the source.
type Summary = (FileContents, Vec<Excerpt>, Vec<Range<u64>>);

/// What a scan's file has of a body.
#[derive(Serialize, Deserialize)]
struct Excerpt {
    size: u64,
    /// Its first bytes or, if the source has no layout, all of them.
    start: Range<u64>,
    /// Empty unless it is a document.
    leads: Range<u64>,
}

impl Scans {
    pub fn new(folder: PathBuf) -> Self {
        let loaded = Mutex::default();
        Self { folder, loaded }
    }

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
    ) -> Result<()> {
        let file = RecordFile::recognise(source)?
            .ok_or_else(|| Error::unusable_source(source, "it is not a WARC, ARC or WACZ file"))?;
        let (path, spool) = (&self.path_of(&file, options)?, &Spool::default());
        let mut contents = file.read_through(options, spool, monitor)?;
        let tags = Vec::from_iter(
            contents
                .captures_mut()
                .flat_map(|own| ledger::wanted_by(own)),
        );
        let fetched = Vec::from_iter(contents.captures_mut().map(|own| Fetched::of(own.clone())));
        let leads = with_leads(&fetched, &|_| Ok(None), &Silent, |_, leads| leads)?;

        // The library's own way would make a file that only this user can read.
        let temporary =
            tempfile::Builder::new().make_in(&self.folder, |path| File::create_new(path));
        let temporary = temporary.writing(path)?;
        let mut out = Appender(BufWriter::new(temporary.as_file()), 0);
        let kept = contents.layout.map_or(u64::MAX, |_| SNIFFED_BYTES);
        let (is_serialisable, mut excerpts) = (contents.is_serialisable(), Vec::new());
        for (capture, leads) in contents.captures_mut().zip(leads) {
            if let Some(body) = capture.content.payload().filter(|_| is_serialisable) {
                let start = out.copy(body.bytes.slice(0, kept).reader()).writing(path)?;
                let leads = leads.map(|leads| out.encode(&leads)).transpose();
                let (size, leads) = (body.bytes.len(), leads.writing(path)?.unwrap_or_default());
                excerpts.push(Excerpt { size, start, leads });
            }
        }
        let own = contents
            .own_records_mut()
            .map(|own| out.copy(own.payload.bytes.reader()));
        let own = own.collect::<io::Result<_>>().writing(path)?;
        let summary = is_serialisable.then_some((contents, excerpts, own));
        out.finish(&summary, &tags).writing(path)?;
        rename(&temporary.into_temp_path(), path).writing(path)
    }

    /// What reading `file` would give, with its bodies left where they lie. `None` if it has to be
    /// read after all.
    pub fn load(
        &self,
        file: &RecordFile,
        options: &ReadOptions<'_>,
    ) -> Result<Option<FileContents>> {
        let path = self.path_of(file, options)?;
        if !path.exists() {
            return Ok(None);
        }
        let [summary, _] = sections(&path)?;
        let Some((mut contents, excerpts, own)) = decode::<Option<Summary>>(&path, summary)? else {
            return Ok(None);
        };
        let whole = Arc::new(LoadedScan {
            path: path.clone(),
            bodies: BodyFile {
                path: path.clone(),
                layout: None,
            },
            leads: Default::default(),
        });
        for (record, start) in contents.own_records_mut().zip(own) {
            let (scan, size) = (Arc::clone(&whole), record.size);
            let location = Location {
                offset: start.start,
                size,
                sha256: record.payload.sha256,
            };
            record.payload.bytes = Spooled::deferred(
                ScannedBody {
                    scan,
                    location,
                    start,
                },
                size,
            );
        }
        let layout = contents.layout;
        let bodies = BodyFile {
            path: layout.map_or(&path, |_| &file.path).clone(),
            layout,
        };
        let payloads = (contents.captures_mut())
            .filter_map(|capture| Some((capture.offset, capture.content.payload_mut()?)));
        let placed = payloads.zip(excerpts).map(|((record, payload), excerpt)| {
            (
                layout.map_or(excerpt.start.start, |_| record),
                payload,
                excerpt,
            )
        });
        let placed = Vec::from_iter(placed);
        let documents = placed
            .iter()
            .filter(|(.., excerpt)| !excerpt.leads.is_empty());
        let leads = documents
            .map(|(offset, _, own)| (*offset, own.leads.clone()))
            .collect();
        let scan = Arc::new(LoadedScan {
            path,
            bodies,
            leads,
        });
        for (offset, payload, Excerpt { size, start, .. }) in placed {
            let (scan, sha256) = (Arc::clone(&scan), payload.sha256);
            let location = Location {
                offset,
                size,
                sha256,
            };
            payload.bytes = Spooled::deferred(
                ScannedBody {
                    scan,
                    location,
                    start,
                },
                size,
            );
        }
        let mut loaded = locked(&self.loaded);
        loaded.insert(scan.bodies.path.clone(), Arc::downgrade(&scan));
        Ok(Some(contents))
    }

    /// The scan that `bytes` came from, if any, and their offset in its file of bodies.
    pub fn origin_of(&self, bytes: &Bytes) -> Option<(Arc<LoadedScan>, u64)> {
        let (path, offset) = bytes.location()?;
        let loaded = locked(&self.loaded);
        Some((loaded.get(path)?.upgrade()?, offset))
    }

    pub fn leads_of(&self, bytes: &Bytes) -> Result<Option<Leads>> {
        let leads = self
            .origin_of(bytes)
            .and_then(|(scan, offset)| Some(decode(&scan.path, scan.leads.get(&offset)?.clone())));
        leads.transpose()
    }

    /// The name covers all that a scan depends on, so one that is out of date is never found.
    fn path_of(&self, file: &RecordFile, options: &ReadOptions<'_>) -> Result<PathBuf> {
        let modified = fs::metadata(&file.path).and_then(|metadata| metadata.modified());
        let source = (file.fingerprint, modified.reading(&file.path)?);
        // Tags can differ from one compiler to the next.
        let tag = Tag::of("simarc");
        let all = format!("{:?}", (source, tag, options.salvage, options.date));
        Ok((self.folder).join(format!("{MAKER}-{}.scan", Digest::of(all))))
    }
}

impl Survey {
    /// What the revisits in all the sources ask for, if they all have a scan by now.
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
        entry.file_type().is_file() && is_named_like_records(&entry.file_name().to_string_lossy())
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
    (open_range(path, range).and_then(|mut stream| stream.read_to_end(&mut bytes)))
        .reading(path)?;
    // Bytes of another layout may well begin like a value of this one.
    match postcard::take_from_bytes(&bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(unreadable(path)),
    }
}

fn unreadable(scan: &Path) -> Error {
    Error::unusable_source(scan, "the scan is damaged. Delete it, and plan again")
}

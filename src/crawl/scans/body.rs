//! Bodies that stay in their files until an import needs them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::crawl::warc::Layout;
use crate::crawl::{Payload, Tag};
use crate::error::{AtPath, Error, Result};
use crate::format::Digest;
use crate::spool::{Deferred, Spool, Spooled};

/// A file that bodies can be fetched from, one by one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Shelf {
    path: PathBuf,
    /// That of its records. Without one, it holds bare bodies.
    layout: Option<Layout>,
}

/// Where on a [`Shelf`] a body is, and what it must turn out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location {
    pub offset: u64,
    pub size: u64,
    pub sha256: Digest,
}

impl Shelf {
    pub fn of_bare_bodies(path: PathBuf) -> Self {
        Self { path, layout: None }
    }

    pub(super) fn of_records(path: PathBuf, layout: Layout) -> Self {
        let layout = Some(layout);
        Self { path, layout }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Spools the bodies at these locations, each checked against its digest.
    pub fn fetch(&self, locations: &[Location], spool: &Spool) -> Result<Vec<Spooled>> {
        let path = &self.path;
        let bodies = match self.layout {
            Some(layout) => layout.bodies_at(path, locations.iter().map(|at| at.offset), spool)?,
            None => (locations.iter())
                .map(|at| {
                    let stream = open_range(path, at.offset..at.offset + at.size).reading(path)?;
                    let (body, outcome) = Payload::from_stream(spool, stream)?;
                    outcome.reading(path).map(|()| body)
                })
                .collect::<Result<_>>()?,
        };
        let mut bodies = bodies.into_iter();
        let checked = locations.iter().map(|at| match bodies.next() {
            Some(body) if body.sha256 == at.sha256 => Ok(body.bytes),
            _ => {
                let why = format!(
                    "at byte {} it is not as it was when the plan was made. \
                     Put the file back, or make a new plan",
                    at.offset
                );
                Err(Error::unusable_source(path, why))
            }
        });
        checked.collect()
    }
}

/// The URLs that a document leads to, each with whether it is embedded.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Leads {
    /// Stands for the URL, type and charset that the document was read under.
    pub read_as: Tag,
    pub targets: Vec<(Tag, bool)>,
}

/// A scan's own file, and the shelf of the bodies that it describes.
#[derive(Debug)]
pub(super) struct ScanFile {
    pub path: PathBuf,
    pub shelf: Shelf,
}

/// A body of which a scan has the start and the leads, so that a plan need not read the rest.
#[derive(Debug)]
pub(crate) struct ScannedBody {
    pub(super) scan: Arc<ScanFile>,
    pub(super) location: Location,
    /// These two are ranges of the scan's file.
    pub(super) start: Range<u64>,
    pub(super) leads: Range<u64>,
}

impl ScannedBody {
    /// Its shelf, and its offset there.
    pub fn place(&self) -> (&Shelf, u64) {
        (&self.scan.shelf, self.location.offset)
    }

    /// `None` if the scan did not take it for a document.
    pub fn leads(&self) -> Result<Option<Leads>> {
        let is_document = !self.leads.is_empty();
        (is_document.then(|| super::decode(&self.scan.path, self.leads.clone()))).transpose()
    }

    fn rest(&self, from: u64) -> Result<Box<dyn Read + Send>> {
        let fetched = (self.scan.shelf).fetch(&[self.location], &Spool::default())?;
        Ok(fetched[0].slice(from, u64::MAX).reader())
    }
}

impl Deferred for ScannedBody {
    fn open(self: Arc<Self>, from: u64) -> Box<dyn Read + Send> {
        let (path, Range { start, end }) = (self.scan.path.clone(), self.start.clone());
        let kept = on_demand(move || open_range(&path, (start + from).min(end)..end));
        let rest = on_demand(move || self.rest(from.max(end - start)).map_err(io::Error::other));
        Box::new(kept.chain(rest))
    }
}

pub(super) fn open_range(path: &Path, range: Range<u64>) -> io::Result<io::Take<File>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(range.start))?;
    Ok(file.take(range.end.saturating_sub(range.start)))
}

/// A stream that is opened by its first read.
fn on_demand<R: Read>(open: impl FnMut() -> io::Result<R>) -> impl Read {
    struct OnDemand<F, R>(F, Option<R>);

    impl<F: FnMut() -> io::Result<R>, R: Read> Read for OnDemand<F, R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            match &mut self.1 {
                Some(stream) => stream.read(buffer),
                None => self.1.insert(self.0()?).read(buffer),
            }
        }
    }

    OnDemand(open, None)
}

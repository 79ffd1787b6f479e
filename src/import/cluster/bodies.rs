//! Bodies that stay in their files until an import needs them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::crawl::{Layout, Payload};
use crate::error::{AtPath, Error, Result};
use crate::format::Digest;
use crate::spool::{Deferred, Spool, Spooled, on_demand};

/// A file that bodies can be fetched from, one by one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct BodyFile {
    pub path: PathBuf,
    /// That of its records. Without one, it holds bare bodies.
    pub layout: Option<Layout>,
}

/// Where in a [`BodyFile`] a body is, and what it must turn out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location {
    pub offset: u64,
    pub size: u64,
    pub sha256: Digest,
}

impl BodyFile {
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

/// A body of which a scan has the start, so that a plan need not read the rest.
#[derive(Debug)]
pub(super) struct ScannedBody {
    pub scan: Arc<LoadedScan>,
    pub location: Location,
    /// A range of the scan's file.
    pub start: Range<u64>,
}

/// What the bodies of one scan have in common.
#[derive(Debug)]
pub(super) struct LoadedScan {
    pub path: PathBuf,
    pub bodies: BodyFile,
    /// By a document's offset in `bodies`, where the scan's file has its leads.
    pub leads: HashMap<u64, Range<u64>>,
}

impl ScannedBody {
    fn rest(&self, from: u64) -> Result<Box<dyn Read + Send>> {
        let fetched = (self.scan.bodies).fetch(&[self.location], &Spool::default())?;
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

    fn location(&self) -> Option<(&Path, u64)> {
        Some((&self.scan.bodies.path, self.location.offset))
    }
}

pub(super) fn open_range(path: &Path, range: Range<u64>) -> io::Result<io::Take<File>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(range.start))?;
    Ok(file.take(range.end.saturating_sub(range.start)))
}

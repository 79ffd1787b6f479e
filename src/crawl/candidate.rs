//! What every kind of source provides, so that sources can be put in order before they are read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Crawl;
use super::warc::{FileContents, IsHeld, RecordFile};
use crate::address::Host;
use crate::error::{Error, Result};
use crate::format::{Digest, Time};
use crate::monitor::Monitor;
use crate::spool::Spool;

pub(crate) const NO_CAPTURES: &str = "it holds no capture of a web address";
pub(crate) const A_COPY: &str = "a copy of another source";

pub(crate) struct ReadOptions<'a> {
    /// The time of captures whose source tells none.
    pub date: Option<Time>,
    /// The host of sources that tell none.
    pub site: Option<&'a Host>,
    pub one_crawl: bool,
    pub salvage: bool,
    /// The archive being written, which is never searched.
    pub archive: &'a Path,
    /// Whether the source with this fingerprint is in the archive, and need not be read again.
    pub is_imported: &'a (dyn Fn(&Digest) -> bool + Sync),
    /// Without it, every body is spooled.
    pub is_held: Option<IsHeld<'a>>,
    /// The contents of a file, if they are known without reading it.
    pub read_before: &'a (dyn Fn(&RecordFile) -> Result<Option<FileContents>> + Sync),
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "handed over one at a time")]
pub(crate) enum Found {
    Crawl(Crawl),
    /// A crawl that is damaged, or a named file that is missing, empty or foreign.
    Refused {
        error: Error,
        /// Whose crawl it was, if that can be told.
        hosts: Vec<Host>,
        /// When it began, if that can be told.
        start: Option<Time>,
    },
    AlreadyImported(PathBuf),
    /// Not taken and not an error: still being written, or no crawl and in a searched folder.
    Skipped {
        path: PathBuf,
        why: &'static str,
    },
    /// A SIM archive, or one site's folder of it. These are delivered before any crawl.
    Archive(PathBuf),
    /// No crawl that is yet to be delivered begins before this time.
    Horizon(Time),
}

impl From<Error> for Found {
    fn from(error: Error) -> Self {
        let (hosts, start) = (Vec::new(), None);
        Self::Refused {
            error,
            hosts,
            start,
        }
    }
}

/// What reading a source needs.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub options: &'a ReadOptions<'a>,
    pub spool: &'a Spool,
    pub monitor: &'a dyn Monitor,
}

/// Looks at a path cheaply. `None` means that it is not of this kind, and an error refuses it.
pub(super) type Recogniser = fn(&Path, Context<'_>) -> Result<Option<Vec<Candidate>>>;

/// Reads a candidate through. An error refuses it.
pub(crate) type ReadThrough = Box<dyn FnOnce(Context<'_>) -> Result<Vec<Found>>>;

/// A source that holds whole crawls, and has not been read yet.
pub(crate) struct Candidate {
    pub path: PathBuf,
    /// Those of the sources that its crawls will name. It is not read if all are imported.
    pub fingerprints: Vec<Digest>,
    /// About when it began. Too early is harmless; too late may put crawls out of order.
    pub start: Option<Time>,
    /// How many bytes of progress `read` will report.
    pub size: u64,
    pub read: ReadThrough,
}

pub(super) enum Unread {
    File(RecordFile),
    Whole(Candidate),
}

impl Unread {
    /// A source that does not tell its start is read first, since it could belong anywhere.
    pub fn start(&self) -> Time {
        let start = match self {
            Self::File(file) => file.start,
            Self::Whole(candidate) => candidate.start,
        };
        start.unwrap_or(Time::MIN)
    }

    fn path(&self) -> &PathBuf {
        match self {
            Self::File(RecordFile { path, .. }) | Self::Whole(Candidate { path, .. }) => path,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::File(RecordFile { size, .. }) | Self::Whole(Candidate { size, .. }) => *size,
        }
    }
}

/// Puts sources in order, without those that are imported already or are copies of others.
pub(super) fn sift(
    mut sources: Vec<Unread>,
    options: &ReadOptions<'_>,
    settled: &mut Vec<Found>,
) -> Vec<Unread> {
    sources.sort_by_cached_key(|source| {
        let path = source.path();
        (
            source.start(),
            path.file_name().map(PathBuf::from),
            path.clone(),
        )
    });
    let mut seen = HashSet::new();
    sources.retain(|source| {
        let path = source.path().clone();
        let fingerprints = match source {
            // All empty files are alike, and each holds back its own crawl.
            Unread::File(file) if file.size == 0 => return true,
            Unread::File(file) => vec![file.fingerprint],
            Unread::Whole(candidate) if candidate.fingerprints.is_empty() => return true,
            Unread::Whole(candidate) => candidate.fingerprints.clone(),
        };
        if fingerprints.iter().all(options.is_imported) {
            settled.push(Found::AlreadyImported(path));
        } else if !seen.insert(fingerprints) {
            settled.push(Found::Skipped { path, why: A_COPY });
        } else {
            return true;
        }
        false
    });
    sources
}

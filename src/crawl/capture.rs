//! What every kind of source is turned into: crawls, which are lists of captures.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use url::Url;

use super::source::CrawlSource;
use super::warc::OwnRecord;
use crate::address::{Host, Hosts};
use crate::error::Result;
use crate::format::{
    Coverage, Digest, Hashing, Headers, MediaType, Notes, RecordedDigest, Suspicion, Time,
};
use crate::spool::{Spool, Spooled};

/// One run of a crawler, over one site or several.
#[derive(Debug)]
pub(crate) struct Crawl {
    /// The first and last capture, or what else the source tells of when it ran.
    pub start: Time,
    pub end: Time,
    /// In an order that does not depend on the order in which the user named them.
    pub sources: Vec<CrawlSource>,
    /// The URLs that the crawler says it set out from. Empty when it does not say.
    pub seeds: Vec<Url>,
    /// In the order of their capture.
    pub captures: Vec<Capture>,
    /// What the source itself implies: a salvaged crawl is partial, a plain folder complete.
    pub coverage: Coverage,
    pub notes: Notes,
    pub own_records: Vec<OwnRecord>,
    pub exported: Option<Exported>,
}

impl Crawl {
    /// Sorts the captures by time, and widens the start and end to cover them.
    pub(super) fn put_in_order(&mut self) {
        if !self.captures.is_sorted_by_key(|capture| capture.time) {
            self.captures.sort_by_cached_key(|capture| capture.time);
        }
        if let (Some(first), Some(last)) = (self.captures.first(), self.captures.last()) {
            self.start = self.start.min(first.time);
            self.end = self.end.max(last.time);
        }
    }

    /// Makes one crawl of two. It is complete only if both are, and partial if either is.
    pub(super) fn absorb(&mut self, mut other: Self) {
        for capture in &mut other.captures {
            capture.source += self.sources.len() as u32;
        }
        if let Some(source) = other.sources.first() {
            other.notes.attribute_to(source.record.sha256);
        }
        self.start = self.start.min(other.start);
        self.end = self.end.max(other.end);
        self.sources.append(&mut other.sources);
        other.seeds.retain(|seed| !self.seeds.contains(seed));
        self.seeds.append(&mut other.seeds);
        self.captures.append(&mut other.captures);
        self.coverage = match (self.coverage, other.coverage) {
            (Coverage::Partial, _) | (_, Coverage::Partial) => Coverage::Partial,
            (Coverage::Complete, Coverage::Complete) => Coverage::Complete,
            _ => Coverage::Linked,
        };
        self.notes.merge(other.notes);
        self.own_records.append(&mut other.own_records);
        self.exported = None;
        self.put_in_order();
    }
}

/// What a WARC file that simarc wrote says of one of its snapshots.
#[derive(Debug)]
pub(crate) struct Exported {
    /// The host that the site's folder is named after. Every capture belongs to this site.
    pub site: Host,
    pub hosts: Hosts,
    pub date: Time,
    pub label: Option<String>,
    pub suspect: Option<Suspicion>,
    pub trusted: bool,
    pub coverage: Coverage,
    pub seeds: Vec<Url>,
}

/// One attempt to fetch one URL.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Capture {
    /// As `address::web_url` leaves it.
    pub url: Url,
    pub time: Time,
    /// For a POST, the digest of the request's body.
    pub post: Option<Digest>,
    pub referrer: Option<Box<Url>>,
    /// 0 when there was no answer. A file with no HTTP around it, or joined from ranges, has 200.
    pub status: u16,
    pub headers: Headers,
    /// The source had no headers, and `Content-Type` is a guess from the file's name.
    pub guessed: bool,
    /// The size that the crawler fetched, if its file has been altered since.
    pub fetched_size: Option<u64>,
    pub content: Content,
    /// The payload digests in the record: the body's names or, in a revisit, the original's.
    pub digests: Vec<RecordedDigest>,
    /// An index into the crawl's sources, and the offset of the record there.
    pub source: u32,
    pub offset: u64,
}

impl Capture {
    /// Gives a revisit what it lacks of the status and headers that its original had.
    pub fn inherit_head(&mut self, status: u16, headers: Headers) {
        if matches!(self.status, 0 | 304) {
            (self.status, self.headers) = (status, headers);
        } else if self.headers.get("content-type").is_none() {
            let inherited = headers.content_type();
            let inherited = inherited.as_deref().map(|value| ("Content-Type", value));
            self.headers = self.headers.iter().chain(inherited).collect();
        }
    }

    pub(super) fn is_success(&self) -> bool {
        match self.content {
            Content::Whole(_) => matches!(self.status, 200..300),
            Content::Revisit(_) => matches!(self.status, 0 | 200..300 | 304),
            Content::CutOff(_) | Content::Fragment(_) => false,
        }
    }

    /// Whether a whole page was fetched, as far as that can be told without the body.
    pub(super) fn is_page(&self) -> bool {
        let is_html = match self.headers.content_type() {
            Some(content_type) => MediaType::parse(&content_type).is_some_and(|own| own.is_page()),
            // A revisit may have no headers.
            None => self.url.path().ends_with('/') || self.url.path().ends_with(".html"),
        };
        is_html && self.is_success() && self.post.is_none()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    Whole(Payload),
    /// The start of the body.
    CutOff(Payload),
    /// A piece from the middle of the body. It is kept, but can never be shown.
    Fragment(Payload),
    Revisit(Box<Revisit>),
}

impl Content {
    pub fn payload(&self) -> Option<&Payload> {
        match self {
            Self::Whole(payload) | Self::CutOff(payload) | Self::Fragment(payload) => Some(payload),
            Self::Revisit(_) => None,
        }
    }

    pub fn payload_mut(&mut self) -> Option<&mut Payload> {
        match self {
            Self::Whole(payload) | Self::CutOff(payload) | Self::Fragment(payload) => Some(payload),
            Self::Revisit(_) => None,
        }
    }
}

/// A capture whose body is that of an earlier one, in this crawl or in the archive.
///
/// With status 304, or 0 for an empty block, the status and headers are the original's too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Revisit {
    /// The server said "not modified", so the original is an earlier capture of the same URL.
    pub not_modified: bool,
    pub original_url: Option<Url>,
    pub original_time: Option<Time>,
}

/// A body without its transfer and content encoding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Payload {
    pub sha256: Digest,
    #[serde(skip)]
    pub bytes: Spooled,
}

impl Payload {
    pub fn new(spool: &Spool, bytes: &[u8]) -> Result<Self> {
        Ok(Self {
            sha256: Digest::of(bytes),
            bytes: spool.put(bytes)?,
        })
    }

    /// Spools a stream of any length. An error in reading it ends the body and comes with it.
    pub fn from_stream(spool: &Spool, stream: impl Read) -> Result<(Self, io::Result<()>)> {
        let mut hashing = Hashing::new(stream);
        let (bytes, outcome) = spool.put_stream(&mut hashing)?;
        let sha256 = hashing.digest();
        Ok((Self { sha256, bytes }, outcome))
    }
}

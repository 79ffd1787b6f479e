//! What reading a WARC, ARC or WACZ file through gives.

use serde::{Deserialize, Serialize};
use url::Url;

use super::own_records::OwnRecord;
use super::reader::Record;
use super::reread::Layout;
use crate::address::Tag;
use crate::crawl::{Capture, Exported};
use crate::format::{Digest, Notes, Time};

/// The shortest silence, in seconds, that suggests that a crawler stopped.
pub(in crate::crawl) const PAUSE: i64 = 2 * 60;

#[derive(Serialize, Deserialize)]
pub(crate) struct FileContents {
    pub size: u64,
    pub sha256: Digest,
    /// Present if each record can be read again at its offset.
    pub layout: Option<Layout>,
    pub parts: Vec<Contents>,
    /// Offsets, and what is wrong there.
    pub damage: Vec<(u64, String)>,
}

impl FileContents {
    /// Whether serialising it loses nothing but the bodies. Segments and exported snapshots are
    /// too rare to be worth a serialised form.
    pub fn is_serialisable(&self) -> bool {
        self.parts.iter().all(|part| {
            part.exported.is_none()
                && part.continuations.is_empty()
                && (part.entries.iter()).all(|entry| entry.first_segment.is_none())
        })
    }

    pub fn own_records_mut(&mut self) -> impl Iterator<Item = &mut OwnRecord> {
        self.parts.iter_mut().flat_map(|part| &mut part.own_records)
    }

    pub fn captures_mut(&mut self) -> impl Iterator<Item = &mut Capture> {
        let entries = self.parts.iter_mut().flat_map(|part| &mut part.entries);
        entries.map(|entry| &mut entry.capture)
    }
}

/// A capture, and what ties it to other records of its crawl.
#[derive(Serialize, Deserialize)]
pub(crate) struct WarcCapture {
    pub capture: Capture,
    pub id: Option<Tag>,
    pub refers_to: Option<Tag>,
    /// Present when the record goes on in `continuation` records.
    #[serde(skip)]
    pub first_segment: Option<Box<Segment>>,
}

impl WarcCapture {
    pub fn time(&self) -> Time {
        self.capture.time
    }
}

pub(crate) struct Segment {
    /// The id of the first segment.
    pub origin: Tag,
    pub number: u64,
    pub(in crate::crawl) record: Record,
}

/// Which file of a run this is, where the crawler records its command line and numbers its files.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Serial {
    pub command: Tag,
    pub number: u32,
}

/// A program that records a browser. It may fetch a page twice, and spread a site over its files.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Recorder {
    /// Stands for the program and what it calls the collection.
    pub collection: Tag,
    /// A person was browsing.
    pub is_by_hand: bool,
}

/// A stretch of one file that surely belongs to one crawl.
#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    /// The time of its first capture, else of any record.
    pub start: Option<Time>,
    /// In order of time.
    pub entries: Vec<WarcCapture>,
    #[serde(skip)]
    pub continuations: Vec<Segment>,
    /// Those of its URLs that the crawler calls seeds.
    pub seeds: Vec<Url>,
    /// Only a gap in time divides it from the file's previous part.
    pub follows_gap: bool,
    pub serial: Option<Serial>,
    pub recorder: Option<Recorder>,
    /// The offset of the innermost package around it.
    pub package: Option<u64>,
    pub notes: Notes,
    pub own_records: Vec<OwnRecord>,
    #[serde(skip)]
    pub exported: Option<Exported>,
}

//! A part: a stretch of one file that surely belongs to one crawl.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use url::Url;

use super::profile::Profile;
use crate::crawl::warc::{Record, Tag};
use crate::crawl::{Capture, CrawlSource, Inherited};
use crate::format::{Coverage, Notes, Time};

/// The file that a part is of.
pub(in crate::crawl) struct Origin {
    pub source: CrawlSource,
    /// The crawler has yet to close it.
    pub is_open: bool,
    /// Offsets, and what is wrong there.
    pub damage: Vec<(u64, String)>,
}

/// A capture, and what ties it to other records of its crawl.
pub(in crate::crawl) struct WarcCapture {
    pub capture: Capture,
    pub id: Option<Tag>,
    pub refers_to: Option<Tag>,
    /// Present when the record goes on in `continuation` records.
    pub first_segment: Option<Box<Segment>>,
}

impl WarcCapture {
    pub fn time(&self) -> Time {
        self.capture.time
    }
}

pub(in crate::crawl) struct Segment {
    /// The id of the first segment.
    pub origin: Tag,
    pub number: u64,
    pub record: Record,
}

/// A snapshot in a WARC file that simarc wrote. It is a crawl by itself.
pub(in crate::crawl) struct Exported {
    pub inherited: Inherited,
    pub coverage: Coverage,
    pub seeds: Vec<Url>,
}

/// Which file of a run this is, where the crawler records its command line and numbers its files.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(in crate::crawl) struct Serial {
    pub command: Tag,
    pub number: u32,
}

pub(in crate::crawl) struct Contents {
    /// The time of its first capture, else of any record.
    pub start: Option<Time>,
    /// In order of time.
    pub entries: Vec<WarcCapture>,
    pub continuations: Vec<Segment>,
    /// Those of its URLs that the crawler calls seeds.
    pub seeds: Vec<Url>,
    /// Only a gap in time divides it from the file's previous part.
    pub follows_gap: bool,
    pub serial: Option<Serial>,
    pub notes: Notes,
    pub exported: Option<Exported>,
}

pub(in crate::crawl) struct Part {
    pub(super) origin: Rc<Origin>,
    /// Which of the file's parts this is, from 1.
    pub(super) number: u32,
    pub(super) contents: Contents,
    pub(super) profile: Profile,
}

impl Part {
    pub fn new(origin: Rc<Origin>, number: u32, contents: Contents) -> Self {
        Self {
            origin,
            number,
            profile: Profile::of(&contents),
            contents,
        }
    }

    /// A part with no time at all comes after every other.
    pub fn start(&self) -> Time {
        self.contents.start.unwrap_or(Time::MAX)
    }

    pub(super) fn end(&self) -> Option<Time> {
        (self.contents.entries.last().map(WarcCapture::time)).max(self.contents.start)
    }

    /// The order in which parts are grouped. It does not depend on where their files lie.
    pub fn rank(&self) -> impl Ord + use<> {
        let source = &self.origin.source.record;
        let name = source.name.clone();
        // Numbered files go first, so that the file with a run's logs finds that run.
        let serial = self.contents.serial.map_or(u32::MAX, |own| own.number);
        (self.start(), serial, name, source.fingerprint, self.number)
    }
}

//! A part: a stretch of one file that surely belongs to one crawl.

use std::rc::Rc;

use super::profile::Profile;
use super::run::{RunMark, marks_of};
use crate::crawl::CrawlSource;
use crate::crawl::candidate::Context;
use crate::crawl::warc::{Contents, RecordFile, WarcCapture};
use crate::error::Result;
use crate::format::Time;

/// The file that a part is of.
pub(in crate::crawl) struct Origin {
    pub source: CrawlSource,
    /// The crawler has yet to close it.
    pub is_open: bool,
    /// Offsets, and what is wrong there.
    pub damage: Vec<(u64, String)>,
}

pub(in crate::crawl) struct Part {
    pub(super) origin: Rc<Origin>,
    /// Which of the file's parts this is, from 1.
    pub(super) number: u32,
    pub(super) contents: Contents,
    pub(super) profile: Profile,
    pub(super) marks: Vec<RunMark>,
}

impl Part {
    /// Reads a file into its parts, of which there is at least one.
    pub fn all_of(file: &RecordFile, cx: Context<'_>) -> Result<Vec<Self>> {
        let options = cx.options;
        let read = match (options.read_before)(file)? {
            Some(read) => {
                cx.monitor.advance(file.size);
                read
            }
            None => file.read_through(options, cx.spool, cx.monitor)?,
        };
        let mut source = CrawlSource::new(&file.path, read.size, read.sha256, file.fingerprint);
        source.record.parts = read.parts.len() as u32;
        let origin = Rc::new(Origin {
            source,
            is_open: file.is_open(),
            damage: read.damage,
        });
        let part = |(contents, number)| Self {
            origin: Rc::clone(&origin),
            number,
            profile: Profile::of(&contents),
            marks: marks_of(&contents, &origin.source),
            contents,
        };
        Ok(read.parts.into_iter().zip(1..).map(part).collect())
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

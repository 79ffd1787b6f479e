//! A file's [`FileContents`] as a scan keeps it: the same captures, with ranges in place of bodies.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use url::Url;

use super::body::{Location, ScanFile, ScannedBody, Shelf};
use crate::crawl::group::{Contents, Serial, WarcCapture};
use crate::crawl::warc::{FileContents, Layout};
use crate::crawl::{Capture, Content, Payload, Revisit, Tag};
use crate::error::Result;
use crate::format::{Digest, Headers, Notes, RecordedDigest, Time};
use crate::spool::Spooled;

#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    size: u64,
    sha256: Digest,
    layout: Option<Layout>,
    damage: Vec<(u64, String)>,
    parts: Vec<SummedPart>,
}

#[derive(Serialize, Deserialize)]
struct SummedPart {
    start: Option<Time>,
    entries: Vec<SummedEntry>,
    seeds: Vec<String>,
    follows_gap: bool,
    serial: Option<Serial>,
    notes: Notes,
}

#[derive(Serialize, Deserialize)]
struct SummedEntry {
    url: String,
    time: Time,
    post: Option<Digest>,
    referrer: Option<String>,
    status: u16,
    headers: Headers,
    guessed: bool,
    content: SummedContent,
    digests: Vec<RecordedDigest>,
    offset: u64,
    id: Option<Tag>,
    refers_to: Option<Tag>,
}

#[derive(Serialize, Deserialize)]
enum SummedContent {
    Whole(Excerpt),
    CutOff(Excerpt),
    Fragment(Excerpt),
    Revisit {
        not_modified: bool,
        original_url: Option<String>,
        original_time: Option<Time>,
    },
}

/// What a scan's file has of a body.
#[derive(Serialize, Deserialize)]
pub(super) struct Excerpt {
    pub sha256: Digest,
    pub size: u64,
    /// Its first bytes or, if the source has no layout, all of them.
    pub start: Range<u64>,
    pub leads: Range<u64>,
}

/// Writes an excerpt of the body of the capture with this index, counted through all the parts.
type Keep<'a> = dyn FnMut(usize, Payload) -> Result<Excerpt> + 'a;

impl Summary {
    /// Segments and exported snapshots are too rare to be worth a form of their own here.
    pub fn can_hold(file_contents: &FileContents) -> bool {
        file_contents.contents.iter().all(|part| {
            let is_whole = |entry: &WarcCapture| entry.first_segment.is_none();
            part.exported.is_none()
                && part.continuations.is_empty()
                && part.entries.iter().all(is_whole)
        })
    }

    pub fn of(file_contents: FileContents, keep: &mut Keep<'_>) -> Result<Self> {
        let mut indexes = 0..;
        let parts = file_contents.contents.into_iter().map(|part| {
            let entries = part.entries.into_iter().zip(&mut indexes);
            let entries = entries.map(|(entry, index)| SummedEntry::of(entry, index, keep));
            Ok(SummedPart {
                start: part.start,
                entries: entries.collect::<Result<_>>()?,
                seeds: part.seeds.into_iter().map(String::from).collect(),
                follows_gap: part.follows_gap,
                serial: part.serial,
                notes: part.notes,
            })
        });
        Ok(Self {
            parts: parts.collect::<Result<_>>()?,
            size: file_contents.size,
            sha256: file_contents.sha256,
            layout: file_contents.layout,
            damage: file_contents.damage,
        })
    }

    /// `None` if a URL in it is none.
    pub fn into_gist(self, source: &Path, scan: &Path) -> Option<FileContents> {
        let shelf = match self.layout {
            Some(layout) => Shelf::of_records(source.to_owned(), layout),
            None => Shelf::of_bare_bodies(scan.to_owned()),
        };
        let path = scan.to_owned();
        let (scan, layout) = (Arc::new(ScanFile { path, shelf }), self.layout);
        let payload = |excerpt: Excerpt, record: u64| {
            let Excerpt { sha256, size, .. } = excerpt;
            let offset = layout.map_or(excerpt.start.start, |_| record);
            let body = ScannedBody {
                scan: Arc::clone(&scan),
                location: Location {
                    offset,
                    size,
                    sha256,
                },
                start: excerpt.start,
                leads: excerpt.leads,
            };
            let bytes = Spooled::deferred(body, size);
            Payload { sha256, bytes }
        };
        let contents = self.parts.into_iter().map(|part| {
            let entries = part
                .entries
                .into_par_iter()
                .map(|entry| entry.restore(&payload));
            let seeds = part.seeds.iter().map(|seed| Url::parse(seed).ok());
            Some(Contents {
                start: part.start,
                entries: entries.collect::<Option<_>>()?,
                continuations: Vec::new(),
                seeds: seeds.collect::<Option<_>>()?,
                follows_gap: part.follows_gap,
                serial: part.serial,
                notes: part.notes,
                exported: None,
            })
        });
        Some(FileContents {
            contents: contents.collect::<Option<_>>()?,
            size: self.size,
            sha256: self.sha256,
            layout,
            damage: self.damage,
        })
    }
}

impl SummedEntry {
    fn of(entry: WarcCapture, index: usize, keep: &mut Keep<'_>) -> Result<Self> {
        let capture = entry.capture;
        Ok(Self {
            url: capture.url.into(),
            time: capture.time,
            post: capture.post,
            referrer: capture.referrer.map(|url| (*url).into()),
            status: capture.status,
            headers: capture.headers,
            guessed: capture.guessed,
            content: match capture.content {
                Content::Whole(body) => SummedContent::Whole(keep(index, body)?),
                Content::CutOff(body) => SummedContent::CutOff(keep(index, body)?),
                Content::Fragment(body) => SummedContent::Fragment(keep(index, body)?),
                Content::Revisit(revisit) => SummedContent::Revisit {
                    not_modified: revisit.not_modified,
                    original_url: revisit.original_url.map(String::from),
                    original_time: revisit.original_time,
                },
            },
            digests: capture.digests,
            offset: capture.offset,
            id: entry.id,
            refers_to: entry.refers_to,
        })
    }

    fn restore(self, payload: &impl Fn(Excerpt, u64) -> Payload) -> Option<WarcCapture> {
        let parse = |url: Option<String>| url.as_deref().map(Url::parse).transpose().ok();
        let capture = Capture {
            url: Url::parse(&self.url).ok()?,
            time: self.time,
            post: self.post,
            referrer: parse(self.referrer)?.map(Box::new),
            status: self.status,
            headers: self.headers,
            guessed: self.guessed,
            content: match self.content {
                SummedContent::Whole(body) => Content::Whole(payload(body, self.offset)),
                SummedContent::CutOff(body) => Content::CutOff(payload(body, self.offset)),
                SummedContent::Fragment(body) => Content::Fragment(payload(body, self.offset)),
                SummedContent::Revisit {
                    not_modified,
                    original_url,
                    original_time,
                } => Content::Revisit(Box::new(Revisit {
                    not_modified,
                    original_url: parse(original_url)?,
                    original_time,
                })),
            },
            digests: self.digests,
            source: 0,
            offset: self.offset,
        };
        Some(WarcCapture {
            capture,
            id: self.id,
            refers_to: self.refers_to,
            first_segment: None,
        })
    }
}

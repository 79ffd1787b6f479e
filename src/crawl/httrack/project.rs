//! A project with its cache, which has each page as the server sent it.
//!
//! Files on disk are read only for what HTTrack leaves unaltered and does not cache, such as
//! images. One whose size is not the one that the cache notes is marked as altered.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;

use rayon::prelude::*;

use super::cache::{Cache, CacheEntry};
use super::clock::Clock;
use super::logs::{Logs, Transfer, logged_url};
use crate::address::Key;
use crate::crawl::tree::{Tree, TreeFile};
use crate::crawl::{Capture, Content, Payload};
use crate::error::{AtPath, Error, Result};
use crate::format::{Headers, Notes};
use crate::monitor::Monitor;
use crate::spool::Spool;

const ALTERED: &str = "altered since the crawl, its file is not the size that HTTrack fetched";

pub(super) struct Project<'a> {
    pub tree: &'a Tree,
    pub zip: &'a TreeFile,
    pub logs: &'a Logs,
    pub clock: Clock,
    pub spool: &'a Spool,
}

#[derive(Default)]
pub(super) struct Recovered {
    pub captures: Vec<Capture>,
    pub notes: Notes,
    pub is_damaged: bool,
}

/// What became of one entry of the cache.
enum Outcome {
    Sound(Capture),
    /// The file that has the body is not as the cache describes it.
    Odd(Capture, &'static str),
    NotWeb,
    Corrupt,
}

impl Project<'_> {
    pub fn read(&self, salvage: bool, monitor: &dyn Monitor) -> Result<Recovered> {
        let path = &self.zip.path;
        let open = || File::open(path).reading(path);
        let Cache {
            entries,
            mut damage,
        } = Cache::walk(BufReader::new(open()?)).reading(path)?;
        let rows = self.logs.transfers.iter();
        let rows: HashMap<_, _> = rows.map(|row| (Key::global(&row.url), row)).collect();
        let nothing = Payload::new(self.spool, b"")?;
        let outcomes = (entries.par_iter().filter(|_| salvage || damage.is_empty()))
            .inspect(|entry| monitor.advance(entry.packed_size))
            .map(|entry| Ok((entry, self.capture(entry, open()?, &rows, &nothing)?)))
            .collect::<Result<Vec<_>>>()?;

        let mut found = Recovered::default();
        let place = |offset: u64| format!("{} at byte {offset}", self.zip);
        for (entry, outcome) in outcomes {
            match outcome {
                Outcome::Sound(capture) => found.captures.push(capture),
                Outcome::Odd(capture, kind) => {
                    found.notes.add(kind, &capture.url);
                    found.captures.push(capture);
                }
                Outcome::NotWeb => {
                    (found.notes).add("left out, not a web address", place(entry.offset));
                }
                Outcome::Corrupt => damage.push((entry.offset, "an entry fails its checksum")),
            }
        }
        for (offset, what) in damage {
            if !salvage {
                let (path, what) = (path.clone(), what.to_owned());
                return Err(Error::DamagedSource { path, offset, what });
            }
            (found.notes).add(Notes::DAMAGED, format!("{}: {what}", place(offset)));
            found.is_damaged = true;
        }
        self.add_uncached(&mut found, &nothing);
        Ok(found)
    }

    fn capture(
        &self,
        entry: &CacheEntry,
        zip: File,
        rows: &HashMap<Key, &Transfer>,
        nothing: &Payload,
    ) -> Result<Outcome> {
        let Some(url) = logged_url(&entry.name) else {
            return Ok(Outcome::NotWeb);
        };
        let status = u16::try_from(entry.status).unwrap_or(0);
        let (content, oddity) = if entry.has_body() {
            match entry.body(zip, self.spool)? {
                Some(payload) => (Content::Whole(payload), None),
                None => return Ok(Outcome::Corrupt),
            }
        } else if (200..300).contains(&status) {
            self.body_on_disk(entry, nothing)?
        } else {
            (Content::Whole(nothing.clone()), None)
        };
        let row = rows.get(&Key::global(&url));
        let time = row.map_or(self.clock.start, |row| self.clock.time(row.elapsed));
        let capture = Capture {
            referrer: row.and_then(|row| row.referrer.clone().map(Box::new)),
            headers: headers(entry),
            offset: entry.offset,
            fetched_size: entry.number("X-Size").filter(|_| oddity == Some(ALTERED)),
            ..Capture::bare(url, time, status, content)
        };
        Ok(match oddity {
            Some(kind) => Outcome::Odd(capture, kind),
            None => Outcome::Sound(capture),
        })
    }

    fn body_on_disk(
        &self,
        entry: &CacheEntry,
        nothing: &Payload,
    ) -> Result<(Content, Option<&'static str>)> {
        let size = entry.number::<u64>("X-Size");
        let file = entry
            .field("X-Save")
            .and_then(|saved| saved_file(self.tree, saved));
        let Some(file) = file else {
            return Ok(match size {
                Some(0) => (Content::Whole(nothing.clone()), None),
                _ => (
                    Content::Fragment(nothing.clone()),
                    Some("not shown, its file is missing from the mirror"),
                ),
            });
        };
        let payload = file.payload(self.spool)?;
        Ok(if size.is_none_or(|size| size == payload.bytes.len()) {
            (Content::Whole(payload), None)
        } else if payload.bytes.len() == 0 {
            let kind = "not shown, its file in the mirror has been emptied";
            (Content::Fragment(payload), Some(kind))
        } else {
            (Content::Whole(payload), Some(ALTERED))
        })
    }

    /// HTTrack caches neither an empty body nor a failure, but it logs both.
    fn add_uncached(&self, found: &mut Recovered, nothing: &Payload) {
        let cached = found.captures.iter().map(|own| Key::global(&own.url));
        let mut seen: HashSet<_> = cached.collect();
        for row in self.logs.transfers.iter().rev().chain(&self.logs.failures) {
            if !seen.insert(Key::global(&row.url)) {
                continue;
            }
            let content = match (row.status, row.size) {
                (200..300, Some(0)) | (0 | 400.., _) => Content::Whole(nothing.clone()),
                _ => {
                    let kind = "left out, in HTTrack's log and not in its cache";
                    found.notes.add(kind, &row.url);
                    continue;
                }
            };
            found.captures.push(row.capture(self.clock, content));
        }
    }
}

impl Transfer {
    pub fn capture(&self, clock: Clock, content: Content) -> Capture {
        let media_type = Some(&self.media_type).filter(|name| !name.is_empty());
        Capture {
            referrer: self.referrer.clone().map(Box::new),
            headers: Headers::from_iter(media_type.map(|name| ("Content-Type", name))),
            ..Capture::bare(
                self.url.clone(),
                clock.time(self.elapsed),
                self.status,
                content,
            )
        }
    }
}

/// The file that a path on the crawling machine now is: its longest ending that is in the project.
pub(super) fn saved_file<'a>(tree: &'a Tree, path: &[u8]) -> Option<&'a TreeFile> {
    let path = Vec::from_iter(
        path.iter()
            .map(|&byte| if byte == b'\\' { b'/' } else { byte }),
    );
    let slashes = memchr::memchr_iter(b'/', &path).map(|slash| slash + 1);
    let endings = slashes.map(|start| &path[start..]);
    // A bare name would be one of HTTrack's own files, or one from another folder.
    let mut endings = [&path[..]]
        .into_iter()
        .chain(endings.filter(|end| end.contains(&b'/')));
    endings.find_map(|ending| tree.find(ending))
}

/// The server's headers, as far as the cache keeps them.
fn headers(entry: &CacheEntry) -> Headers {
    let field = |name| entry.field(name).map(String::from_utf8_lossy);
    let content_type = field("Content-Type").map(|name| match field("X-Charset") {
        Some(charset) => format!("{name}; charset={charset}"),
        None => name.into_owned(),
    });
    let location = (entry.field("Location"))
        .map(|to| percent_encoding::percent_encode(to, percent_encoding::CONTROLS).to_string());
    // Last-Modified is not among them: where the server sent none, HTTrack makes one up.
    let fields = [
        ("Content-Type", content_type),
        ("Location", location),
        ("ETag", field("Etag").map(String::from)),
        (
            "Content-Disposition",
            field("Content-Disposition").map(|name| format!("inline; filename={name:?}")),
        ),
    ];
    Headers::from_iter((fields.into_iter()).filter_map(|(name, value)| Some((name, value?))))
}

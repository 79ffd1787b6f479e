//! `<id>-snapshot.json`: where a snapshot came from and how it was made.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Digest, Notes, SnapshotId, Suspicion, Time, is_default};
use crate::address::{Hosts, Key, SiteName};

pub(crate) const FORMAT_VERSION: u32 = 2;
pub(crate) const SOFTWARE: &str = concat!("simarc ", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub format: u32,
    pub software: String,
    pub site: SiteName,
    pub id: SnapshotId,
    /// The first and last capture of the crawl, by the crawler's clock.
    pub start: Time,
    pub end: Time,
    /// The archivist gave the date, so every capture counts as made then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dated: bool,
    /// The crawl was cut, and its captures from this time on are in later snapshots.
    #[serde(default, skip_serializing_if = "is_default")]
    pub continued_at: Option<Time>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub meta: BTreeMap<String, String>,
    pub hosts: Hosts,
    /// Where the crawl began on this site.
    pub seeds: Vec<Key>,
    pub coverage: Coverage,
    /// It is partial only because it missed many pages that the snapshot before it had.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fell_short: bool,
    /// The crawler evidently did not get the site, so this snapshot changes no URL's state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub suspect: Option<Suspicion>,
    /// The archivist said to believe the crawl, whatever it looks like.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trusted: bool,
    pub settings: Settings,
    pub sources: Vec<Source>,
    pub counts: Counts,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Notes,
    /// The digest of the list of the crawler's own records, if it left any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub crawler_records: Option<Digest>,
    /// The seals that this snapshot had in the archives that it was rebuilt from, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub carried_seals: Vec<CarriedSeal>,
    /// The digest of the site's latest amendment when this was written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub amendment: Option<Digest>,
    pub previous_seal: Option<Digest>,
}

/// The fact that tells a recording from a crawl.
pub(crate) const RECORDING_FACT: (&str, &str) = ("source", "recording");
/// The fact by which a recording names the page to open first.
pub(crate) const HOME_FACT: &str = "home";

impl Snapshot {
    pub(crate) fn is_recording(&self) -> bool {
        let (name, value) = RECORDING_FACT;
        self.meta.get(name).is_some_and(|own| own == value)
    }

    /// As `dated`, which format 1 lacks. There, only a date before the crawl shows it.
    pub fn is_dated(&self) -> bool {
        self.dated || self.id.time() < self.start
    }

    /// From when a capture of this snapshot counts.
    pub fn time_of(&self, captured: Time) -> Time {
        self.timing().time_of(captured)
    }

    /// From when all of it counts.
    pub fn finish(&self) -> Time {
        self.timing().finish()
    }

    pub fn timing(&self) -> Timing {
        Timing {
            id: self.id,
            is_dated: self.is_dated(),
            end: self.end,
        }
    }
}

/// What a snapshot says of time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    id: SnapshotId,
    is_dated: bool,
    end: Time,
}

impl Timing {
    /// From when a capture of this snapshot counts (rule T1).
    pub fn time_of(self, captured: Time) -> Time {
        match self.is_dated {
            true => self.id.time(),
            false => captured.max(self.id.time()),
        }
    }

    /// From when all of it counts, including what it concluded about URLs that its crawl lacked.
    pub fn finish(self) -> Time {
        self.time_of(self.end)
    }
}

/// What it means that a crawl lacks a URL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Coverage {
    /// The URL is deleted if links used to lead to it and none does now.
    #[default]
    Linked,
    /// Nothing: the crawl covered only a part of the site.
    Partial,
    /// The URL is deleted.
    Complete,
}

/// How hyperlinks keep the reader on a date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LinkMode {
    /// A script in each page carries the date along.
    #[default]
    Pinned,
    /// A page is stored again whenever the target of one of its links moves.
    Exact,
}

/// The choices that a site remembers from one import to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub links: LinkMode,
    #[serde(skip_serializing_if = "is_default")]
    pub plain: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub no_search: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub ignore: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub exclude: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub alert: Vec<String>,
}

/// A file or folder that a crawler left, or the part of it that belongs to one crawl.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Source {
    /// Its own name, without the folders above it.
    pub name: String,
    pub size: u64,
    pub sha256: Digest,
    /// Recognises the source without reading it through.
    pub fingerprint: Digest,
    /// Which of the source's `parts` this is, from 1. Most sources are one part.
    pub part: u32,
    pub parts: u32,
    /// How many sites this part gave captures to. With `parts`, it tells a source that was
    /// wholly imported from one that was interrupted.
    pub sites: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CarriedSeal {
    pub site: SiteName,
    pub id: SnapshotId,
    pub seal: Digest,
}

/// How a snapshot's URLs that have or had a file compare with the snapshot before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Counts {
    /// URLs that had no file before.
    pub added: u64,
    /// URLs with a new version.
    pub changed: u64,
    /// URLs that the crawl found as they were, or different only in ignored text.
    pub unchanged: u64,
    /// URLs that no longer have a file, including those that now redirect.
    pub deleted: u64,
    /// URLs that keep their last good copy because the crawl did not get them.
    pub unconfirmed: u64,
    /// Files written to the snapshot's folder.
    pub stored: u64,
    /// The size of those files.
    pub stored_bytes: u64,
}

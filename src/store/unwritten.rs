//! Snapshots that a dry run or a cluster's plan has decided on and not written.
//!
//! Later crawls of the same run must find their revisits' originals there, as if they were on disk.

use foldhash::{HashMap, HashSet};

use super::Bytes;
use crate::address::{Host, Key, Tag};
use crate::format::{Answer, Digest, Entry, RecordedDigest, Settings, Snapshot, SnapshotId};

#[derive(Debug, Default)]
pub(crate) struct Unwritten {
    pub(super) bodies: HashMap<Digest, Bytes>,
    /// The line that first logs each answer, oldest first.
    lines: HashMap<Key, Vec<Entry>>,
    /// The hosts and digests of the answers. A revisit that has none of them finds nothing here.
    pub tags: HashSet<Tag>,
    /// What the site would remember after them.
    pub settings: Option<Settings>,
}

impl Unwritten {
    pub(super) fn add_hosts(&mut self, snapshot: &Snapshot) {
        (self.tags).extend(snapshot.hosts.iter().map(Host::as_str).map(Tag::of));
    }

    pub(super) fn add(&mut self, id: SnapshotId, entry: &Entry) {
        self.tags.extend(entry.key.parts().other_host.map(Tag::of));
        self.tags.extend(entry.answers().flat_map(digest_tags));
        if entry.answer.snapshot == id {
            let lines = self.lines.entry(entry.key.clone()).or_default();
            lines.reserve_exact(1);
            lines.push(entry.clone());
        }
    }

    /// The line that logged the answer which `key` had at snapshot `id`.
    pub(super) fn line(&self, key: &Key, id: SnapshotId) -> Option<&Entry> {
        (self.lines.get(key)?.iter()).rfind(|line| line.answer.snapshot <= id)
    }
}

/// The tags of the digests by which a revisit can name an answer's body.
pub(crate) fn digest_tags(answer: &Answer) -> impl Iterator<Item = Tag> {
    let own = Tag::of(RecordedDigest::new("sha256", &answer.body.sha256.0));
    answer.digests.iter().map(Tag::of).chain([own])
}

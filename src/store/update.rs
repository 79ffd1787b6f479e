//! What the makers of derived files are told about one snapshot.

use std::sync::Arc;

use super::{Catalogue, Site, Transaction};
use crate::address::Key;
use crate::error::Result;
use crate::format::{Digest, Entry, Event, Snapshot};

/// A line of a change log, with the entry that it replaces.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub event: Event,
    pub moved_to: Option<Key>,
    pub moved_from: Option<Key>,
    /// The rest of the line, as the catalogue keeps it. The two share one copy.
    pub entry: Arc<Entry>,
    pub before: Option<Arc<Entry>>,
}

impl Change {
    /// The change of a line that replaces nothing.
    pub fn of(mut line: Entry) -> Self {
        Self {
            event: line.event,
            moved_to: line.moved_to.take(),
            moved_from: line.moved_from.take(),
            entry: Arc::new(line.into_catalogued()),
            before: None,
        }
    }
}

/// One snapshot, just added.
///
/// An import makes one update, and `reindex` replays them all from nothing. So derived files are
/// the same either way, provided that they depend on nothing but an update and earlier ones.
pub(crate) struct Update<'a> {
    /// The site with this snapshot as its newest.
    pub site: &'a Site,
    pub snapshot: &'a Snapshot,
    /// Every snapshot up to and including this one, oldest first.
    pub snapshots: &'a [Snapshot],
    pub seal: Digest,
    /// The site's URLs after this snapshot.
    pub catalogue: &'a Catalogue,
    /// This snapshot's change log, sorted by key.
    pub changes: &'a [Change],
    /// Where derived files are read, written and removed.
    pub files: &'a Transaction<'a>,
    /// The visible text of an entry's answer, as `document::parse` gives it. It is quick for the
    /// versions that an import has just parsed; any other is read back and parsed again.
    pub text: &'a (dyn Fn(&Entry) -> Result<Option<String>> + Sync),
}

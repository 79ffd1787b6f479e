//! What the makers of derived files are told about one snapshot.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Bundled, Catalogue, FreshDocuments, Site, Transaction};
use crate::address::Key;
use crate::error::Result;
use crate::format::{Digest, Entry, Event, Inference, Snapshot, SnapshotId};
use crate::language::Language;

/// A line of a change log, with the entry that it replaces.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub event: Event,
    pub moved_to: Option<Key>,
    pub moved_from: Option<Key>,
    pub inferred_from: Option<Inference>,
    /// The rest of the line, as the catalogue keeps it. The two share one copy.
    pub entry: Arc<Entry>,
    pub before: Option<Arc<Entry>>,
    /// The last version here, if an earlier snapshot deleted it and this one found where it went.
    pub departed: Option<Arc<Entry>>,
}

impl Change {
    /// The change of a line that replaces nothing.
    pub fn of(mut line: Entry) -> Self {
        Self {
            event: line.event,
            moved_to: line.moved_to.take().map(|key| *key),
            moved_from: line.moved_from.take().map(|key| *key),
            inferred_from: line.inferred_from,
            entry: Arc::new(line.into_catalogued()),
            before: None,
            departed: None,
        }
    }

    /// Fills in `departed` for the changes of snapshot `id`.
    pub fn recall_departed(changes: &mut [Self], site: &Site, id: SnapshotId) -> Result<()> {
        let is_late =
            |change: &&mut Self| change.moved_to.is_some() && change.event != Event::Deleted;
        changes
            .par_iter_mut()
            .filter(is_late)
            .try_for_each(|change| {
                change.departed = site.last_file(&change.entry.key, id)?.map(Arc::new);
                Ok(())
            })
    }

    /// The version that was here before it changed or moved away.
    pub fn last_version(&self) -> Option<&Entry> {
        self.departed.as_deref().or(self.before.as_deref())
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
    /// Another update follows before anyone sees the files, so what each writes anew can be left out.
    pub is_passing: bool,
    pub language: Language,
    /// The site's URLs after this snapshot.
    pub catalogue: &'a Catalogue,
    /// This snapshot's change log, sorted by key.
    pub changes: &'a [Change],
    /// Set in a bundle, whose one snapshot stands for a date of an archive.
    pub bundled: Option<&'a Bundled>,
    /// Where derived files are read, written and removed.
    pub files: &'a Transaction<'a>,
    /// The versions that an import has just parsed.
    pub fresh: &'a FreshDocuments,
}

impl Update<'_> {
    /// The visible text of an entry's answer, as `document::parse` gives it.
    pub fn text(&self, entry: &Entry) -> Result<String> {
        if let Some(text) = self.fresh.text(entry)? {
            return Ok(text);
        }
        let parsed = self.site.parse_body(&entry.answer)?;
        Ok(parsed.and_then(|parsed| parsed.text).unwrap_or_default())
    }
}

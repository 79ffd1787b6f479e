//! What an archive knows of one date, and a fresh import of that date's files would not.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::address::Key;
use crate::format::{Entry, Inference, Removal, SnapshotId, Time};

/// Given to the makers of a bundle's derived files, so that those say what the archive says.
#[derive(Debug, Default)]
pub(crate) struct Bundled {
    /// The prefixes that the bundle was narrowed to, as they were typed and as keys of this site.
    pub only: Vec<String>,
    pub within: Vec<Key>,
    /// Every URL that the bundle tells of, also those that led nowhere.
    pub urls: BTreeMap<Key, BundledUrl>,
    /// If the bundle is narrowed, these have only the URLs that its pages link to.
    pub removals: Vec<Removal>,
    /// What stands in the place of each redacted text.
    pub marks: Vec<String>,
}

/// One URL in the archive at the bundle's date.
#[derive(Debug)]
pub(crate) struct BundledUrl {
    pub entry: Arc<Entry>,
    /// From when its state counts.
    pub from: Time,
    /// The snapshot that answers for it (rule T5).
    pub answering: SnapshotId,
    /// Where its document went, if it is gone and the bundle has that URL.
    pub moved: Option<(Key, Option<Inference>)>,
}

impl Bundled {
    /// Gives the `lines` of the bundle's snapshot the archive's doubts, and adds the URLs that led nowhere.
    #[expect(clippy::vec_box, reason = "a log keeps its lines so")]
    pub fn restore(&self, lines: &mut Vec<Box<Entry>>, id: SnapshotId) {
        for line in lines.iter_mut() {
            line.unconfirmed = (self.urls.get(&line.key)).and_then(|own| own.entry.unconfirmed);
        }
        for own in self.urls.values().filter(|own| !own.entry.stands()) {
            let mut line = Entry::clone(&own.entry).into_catalogued();
            (line.since, line.answer.snapshot) = (id, id);
            line.answer.body.place = None;
            lines.push(Box::new(line));
        }
        lines.sort_by(|one, other| one.key.cmp(&other.key));
    }
}

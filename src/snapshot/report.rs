//! What adding one snapshot did.

use std::path::PathBuf;

use serde::Serialize;

use super::outcome::Outcomes;
use crate::address::SiteName;
use crate::format::{Counts, Coverage, Digest, Notes, Snapshot, SnapshotId, Time};
use crate::history::{EditCounts, worded_suspicion};
use crate::language::Language;
use crate::paths::serialize_paths;

/// One snapshot that was added, or that a dry run would add.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SnapshotReport {
    /// The site's folder.
    pub site: SiteName,
    /// The snapshot's folder.
    pub id: SnapshotId,
    /// The snapshot's date.
    pub date: Time,
    /// How it compares with the snapshot before.
    #[serde(flatten)]
    pub counts: Counts,
    /// What became of each of its captures.
    pub captures: Outcomes,
    /// The classes of its changes. A first snapshot, a suspect one and a dry run have none.
    pub edits: Option<EditCounts>,
    /// What it means that the crawl lacks a URL.
    pub coverage: Coverage,
    /// Why the crawl is not believed, if it is not.
    pub suspect: Option<String>,
    /// The files and folders that it came from.
    #[serde(serialize_with = "serialize_paths")]
    pub sources: Vec<PathBuf>,
    /// What was left out or odd.
    pub notes: Notes,
    /// A pattern for [`ImportOptions::ignore`](crate::ImportOptions::ignore), where most changes
    /// are one stamp.
    pub suggested_ignore: Option<String>,
    /// The digest that covers this snapshot and all before it. A dry run has none.
    pub seal: Option<Digest>,
}

impl SnapshotReport {
    pub(crate) fn of(snapshot: &Snapshot, sources: Vec<PathBuf>, captures: Outcomes) -> Self {
        Self {
            site: snapshot.site.clone(),
            id: snapshot.id,
            date: snapshot.id.time(),
            counts: snapshot.counts,
            captures,
            edits: None,
            coverage: snapshot.coverage,
            suspect: snapshot
                .suspect
                .as_ref()
                .map(|own| worded_suspicion(Language::ENGLISH, own)),
            sources,
            notes: snapshot.notes.clone(),
            suggested_ignore: None,
            seal: None,
        }
    }
}

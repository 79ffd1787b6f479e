//! `amendments/<n>.json`: one correction that the archivist made to a site's record.

use serde::{Deserialize, Serialize};

use super::{Digest, Redaction, Removal, SnapshotId, Source, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Amendment {
    pub format: u32,
    pub software: String,
    /// From 1.
    pub number: u32,
    #[serde(flatten)]
    pub action: Action,
    pub reason: String,
    /// The snapshots that it took the place of, oldest first.
    pub replaced: Vec<Replaced>,
    /// The digest of the amendment before.
    pub previous: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Replaced {
    pub id: SnapshotId,
    pub seal: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub(crate) enum Action {
    Drop {
        crawls: Vec<DroppedCrawl>,
    },
    Restore {
        ids: Vec<SnapshotId>,
    },
    Redate {
        id: SnapshotId,
        date: Time,
    },
    Trust {
        id: SnapshotId,
    },
    Distrust {
        id: SnapshotId,
    },
    /// Crawls of these dates went in among the snapshots.
    Insert {
        dates: Vec<Time>,
    },
    Rejudge,
    Remove(Removal),
    Redact(Redaction),
}

/// Enough of a dropped snapshot to recognise its crawl again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DroppedCrawl {
    pub id: SnapshotId,
    pub start: Time,
    pub end: Time,
    pub sources: Vec<Source>,
}

impl Amendment {
    /// The content of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let json = serde_json::to_string_pretty(self).expect("it has only text and numbers");
        (json + "\n").into_bytes()
    }

    /// Whether it destroyed the replaced snapshots, and those that earlier amendments had kept.
    pub fn purges(&self) -> bool {
        self.action.purges()
    }
}

impl Action {
    pub fn purges(&self) -> bool {
        matches!(self, Self::Remove(_) | Self::Redact(_))
    }
}

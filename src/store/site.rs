//! One site's snapshots.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use super::FreshBodies;
use super::amendments::{SiteDraft, count_amendments};
use super::archive::{exists, if_found, names_in};
use crate::address::{Host, SiteName};
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, FORMAT_VERSION, Snapshot, SnapshotId, Timing, When, layout};
use crate::mutex::locked;

/// A site as it was when opened. Snapshots committed later are not seen. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    name: SiteName,
    folder: Arc<Path>,
    ids: Arc<[SnapshotId]>,
    newest: Option<Arc<Snapshot>>,
    /// The newest snapshot is still in the staging folder.
    staged: bool,
    /// Some of the staged snapshot's bodies.
    pub(super) fresh: Arc<FreshBodies>,
    /// How many amendments it has had.
    pub(super) amended: u32,
    /// Present while an amendment is drafted in `folder`.
    pub(super) draft: Option<Arc<SiteDraft>>,
    /// Of the older snapshots that a look-up has needed so far.
    timings: Arc<Mutex<BTreeMap<SnapshotId, Timing>>>,
    /// The older snapshots that have been read, if they are kept.
    kept: Option<Arc<Mutex<BTreeMap<SnapshotId, Snapshot>>>>,
}

impl Site {
    pub(super) fn open(folder: PathBuf, name: SiteName) -> Result<Self> {
        let amended = count_amendments(&folder)?;
        let ids = snapshot_ids(&folder)?;
        let newest = ids.last().map(|&id| folder.join(layout::snapshot(id)));
        Ok(Self {
            name,
            folder: folder.into(),
            ids: ids.into(),
            newest: newest
                .as_deref()
                .map(read_snapshot)
                .transpose()?
                .map(Arc::new),
            staged: false,
            fresh: Arc::default(),
            amended,
            draft: None,
            timings: Arc::default(),
            kept: None,
        })
    }

    /// This site, reading each snapshot's own file only once.
    pub(super) fn keeping_snapshots(mut self) -> Self {
        self.kept = Some(Arc::default());
        self
    }

    /// The site as an amendment has it so far: what that leaves untouched, and then its own.
    pub(super) fn drafted(draft: &Arc<SiteDraft>) -> Result<Self> {
        let (old, own) = (
            &draft.old,
            Self::open(draft.folder.clone(), draft.old.name.clone())?,
        );
        let untouched = &old.ids[..old.ids.len() - draft.amendment.replaced.len()];
        let newest = match (own.newest, untouched.last()) {
            (None, Some(&id)) => Some(Arc::new(old.snapshot(id)?)),
            (newest, _) => newest,
        };
        Ok(Self {
            ids: untouched.iter().chain(&*own.ids).copied().collect(),
            newest,
            amended: draft.amendment.number,
            draft: Some(Arc::clone(draft)),
            ..own
        })
    }

    /// The name that the site in `folder` was given, whatever the folder is called now.
    pub fn name_in(folder: &Path) -> Result<SiteName> {
        let Some(&id) = snapshot_ids(folder)?.last() else {
            return Err(Error::unusable_archive(folder, "holds no snapshot"));
        };
        Ok(read_snapshot(&folder.join(layout::snapshot(id)))?.site)
    }

    /// This site with one more snapshot, whose files are in the staging folder.
    pub fn with_staged(&self, snapshot: &Snapshot, fresh: FreshBodies) -> Self {
        Self {
            ids: self.ids.iter().copied().chain([snapshot.id]).collect(),
            newest: Some(Arc::new(snapshot.clone())),
            staged: true,
            fresh: Arc::new(fresh),
            ..self.clone()
        }
    }

    /// This site as it was when `snapshot` was its newest.
    pub fn up_to(&self, snapshot: &Snapshot) -> Self {
        Self {
            ids: self.ids_up_to(snapshot.id).into(),
            newest: Some(Arc::new(snapshot.clone())),
            staged: false,
            fresh: Arc::default(),
            ..self.clone()
        }
    }

    pub fn name(&self) -> &SiteName {
        &self.name
    }

    /// Refuses a site that an earlier release named like one of the `files` that are to lie beside it.
    pub fn refuse_if_named(&self, files: &[&str]) -> Result<()> {
        if !files.contains(&self.name.as_str()) {
            return Ok(());
        }
        let why = "has the name of a file that must lie beside it. Import this archive \
                   into a new archive, which names the site otherwise, and hand that over";
        Err(Error::unusable_archive(&self.folder, why))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Oldest first.
    pub fn ids(&self) -> &[SnapshotId] {
        &self.ids
    }

    pub fn ids_up_to(&self, id: SnapshotId) -> &[SnapshotId] {
        &self.ids[..self.ids.partition_point(|own| *own <= id)]
    }

    pub fn newest(&self) -> Option<&Snapshot> {
        self.newest.as_deref()
    }

    /// Whether the newest snapshot counts `host` among the site's hosts.
    pub fn has_host(&self, host: &Host) -> bool {
        self.newest().is_some_and(|last| last.hosts.contains(host))
    }

    /// The last snapshot at or before the end of `when`.
    pub fn id_at(&self, when: When) -> Option<SnapshotId> {
        self.ids_up_to(SnapshotId::at(when.end())).last().copied()
    }

    pub fn snapshot(&self, id: SnapshotId) -> Result<Snapshot> {
        let newest = self.newest().filter(|newest| newest.id == id).cloned();
        if let Some(known) = newest.or_else(|| locked(self.kept.as_ref()?).get(&id).cloned()) {
            return Ok(known);
        }
        let snapshot = read_snapshot(&self.path_of(id, &layout::snapshot(id)))?;
        if let Some(kept) = &self.kept {
            locked(kept).insert(id, snapshot.clone());
        }
        Ok(snapshot)
    }

    pub fn timing(&self, id: SnapshotId) -> Result<Timing> {
        if let Some(newest) = self.newest().filter(|newest| newest.id == id) {
            return Ok(newest.timing());
        }
        if let Some(known) = locked(&self.timings).get(&id) {
            return Ok(*known);
        }
        let timing = self.snapshot(id)?.timing();
        locked(&self.timings).insert(id, timing);
        Ok(timing)
    }

    /// Oldest first.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        self.ids.iter().map(|&id| self.snapshot(id)).collect()
    }

    /// The digest of the snapshot's checksum list, as that list is now.
    pub fn seal(&self, id: SnapshotId) -> Result<Digest> {
        let path = self.path_of(id, &layout::checksums(id));
        File::open(&path).and_then(Digest::of_stream).reading(&path)
    }

    /// Where a file of snapshot `id` is, given its path from the site's folder.
    pub fn path_of(&self, id: SnapshotId, location: &str) -> PathBuf {
        if let Some(draft) = self.draft.as_ref().filter(|draft| draft.spares(id)) {
            return draft.old.path_of(id, location);
        }
        let is_staged = self.staged && self.ids.last() == Some(&id);
        let staging = if is_staged { layout::STAGING } else { "" };
        let mut path = self.folder.to_path_buf();
        path.extend(staging.split_terminator('/').chain(location.split('/')));
        path
    }
}

/// Any trace of a snapshot counts. If one lost its metadata, a look-up then fails, where it would
/// otherwise answer from the snapshot before.
pub(crate) fn snapshot_ids(folder: &Path) -> Result<Vec<SnapshotId>> {
    // In this order, so that a snapshot that arrives meanwhile cannot be seen without the one before.
    let folders = names_in(folder)?;
    let metadata = names_in(&folder.join(layout::METADATA))?;
    let prefixes = metadata
        .iter()
        .filter_map(|name| Some(name.split_once('-')?.0));
    let names = prefixes.chain(folders.iter().map(String::as_str));
    let mut ids: BTreeSet<SnapshotId> = names.filter_map(|name| name.parse().ok()).collect();
    // The snapshot's own file is the last of the record to be moved in.
    if let Some(&last) = ids.last()
        && exists(&folder.join(layout::COMMIT))?
        && !exists(&folder.join(layout::snapshot(last)))?
    {
        ids.pop_last();
    }
    Ok(ids.into_iter().collect())
}

pub(crate) fn read_snapshot(path: &Path) -> Result<Snapshot> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let json = if_found(fs::read(path)).reading(path)?;
    let json = json.ok_or_else(|| Error::damaged_record(path, "it is missing"))?;
    let parsed = serde_json::from_slice::<Snapshot>(&json);
    let found = match &parsed {
        Ok(snapshot) => snapshot.format,
        Err(_) => serde_json::from_slice(&json).map_or(0, |Versioned { format }| format),
    };
    if found > FORMAT_VERSION {
        return Err(Error::NewerFormat {
            path: path.to_owned(),
            found,
            known: FORMAT_VERSION,
        });
    }
    parsed.map_err(|cause| Error::damaged_record(path, cause))
}

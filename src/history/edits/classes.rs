//! The classes of one snapshot's changes, as a derived file.
//!
//! A class depends on the whole site at two dates, so a page's long history would be slow to work
//! out again. Where the file is missing, as in an old archive, it is worked out all the same.

use std::collections::{BTreeMap, btree_map};
use std::fs;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Comparer, EditClass, Purpose};
use crate::address::{Hosts, Key};
use crate::error::Result;
use crate::format::{Digest, Entry, Event, SnapshotId, layout};
use crate::store::{Catalogue, Change, Site};

/// A version and the one that followed it, perhaps at another URL.
pub(crate) type Versions<'a> = [&'a Entry; 2];

/// Each change that brings a new version of something, and what it replaces.
pub(crate) fn versions_in(changes: &[Change]) -> Vec<(&Change, Versions<'_>)> {
    let versions = changes.iter().filter_map(|change| {
        let earlier = match &change.moved_from {
            Some(key) => &changes[changes.binary_search_by(|it| it.entry.key.cmp(key)).ok()?],
            None => Some(change).filter(|change| change.event == Event::Changed)?,
        };
        Some((change, [earlier.last_version()?, &*change.entry]))
    });
    versions.collect()
}

impl<'a> Comparer<'a> {
    /// For the `changes` of one snapshot, which left the site as `catalogue` has it.
    pub fn of_snapshot(
        site: &'a Site,
        hosts: &'a Hosts,
        catalogue: &'a Catalogue,
        changes: &'a [Change],
    ) -> Result<Self> {
        let changed = Vec::from_iter(versions_in(changes).into_iter().map(|(_, it)| it));
        let after = (catalogue.values().map(|entry| &**entry)).filter(|_| !changed.is_empty());
        let before = after.clone().filter_map(|entry| {
            match changes.binary_search_by(|change| change.entry.key.cmp(&entry.key)) {
                Ok(position) => changes[position].before.as_deref(),
                Err(_) => Some(entry),
            }
        });
        Self::new(site, hosts, [before.collect(), after.collect()], &changed)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Classes {
    /// Of the snapshot that they were worked out for.
    seal: Digest,
    usual: EditClass,
    others: BTreeMap<Key, EditClass>,
}

impl Classes {
    pub fn new(seal: Digest, mut all: BTreeMap<Key, EditClass>) -> Self {
        let usual = [EditClass::Markup, EditClass::Shared, EditClass::Content]
            .into_iter()
            .max_by_key(|class| all.values().filter(|own| *own == class).count())
            .unwrap_or(EditClass::Content);
        all.retain(|_, class| *class != usual);
        Self {
            seal,
            usual,
            others: all,
        }
    }

    /// From the site's folder.
    pub fn location(id: SnapshotId) -> String {
        format!("{}/classes/{id}.json", layout::VIEWER)
    }
}

/// The classes of a site's snapshots, each fetched when it is first needed.
pub(crate) struct KnownClasses<'a> {
    site: &'a Site,
    known: BTreeMap<SnapshotId, Classes>,
    /// The site after its first so many snapshots.
    replayed: (usize, Catalogue),
}

impl<'a> KnownClasses<'a> {
    pub fn new(site: &'a Site) -> Self {
        Self {
            site,
            known: BTreeMap::new(),
            replayed: Default::default(),
        }
    }

    /// The class of a new version that snapshot `id` logged.
    pub fn of(&mut self, id: SnapshotId, versions: Versions<'_>) -> Result<Option<EditClass>> {
        if versions
            .iter()
            .all(|it| Purpose::of(it) == Purpose::Machinery)
        {
            return Ok(None);
        }
        let site = self.site;
        let classes = match self.known.entry(id) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(unknown) => {
                let (seal, file) = (site.seal(id)?, site.folder().join(Classes::location(id)));
                let stored = fs::read(file).ok();
                let stored = stored.and_then(|json| serde_json::from_slice::<Classes>(&json).ok());
                unknown.insert(match stored.filter(|classes| classes.seal == seal) {
                    Some(classes) => classes,
                    None => Classes::new(seal, work_out(site, id, &mut self.replayed)?),
                })
            }
        };
        Ok(Some(
            *(classes.others.get(&versions[1].key)).unwrap_or(&classes.usual),
        ))
    }
}

fn work_out(
    site: &Site,
    id: SnapshotId,
    (done, catalogue): &mut (usize, Catalogue),
) -> Result<BTreeMap<Key, EditClass>> {
    let ids = site.ids_up_to(id);
    if *done >= ids.len() {
        (*done, *catalogue) = Default::default();
    }
    let mut changes = Vec::new();
    site.fold_logs(&ids[*done..], |logged, line| {
        let mut change = Change::of(line);
        change.before = catalogue.insert(change.entry.key.clone(), change.entry.clone());
        changes.extend((logged == id).then_some(change));
        Ok(())
    })?;
    *done = ids.len();
    Change::recall_departed(&mut changes, site, id)?;
    let hosts = site.snapshot(id)?.hosts;
    let comparer = Comparer::of_snapshot(site, &hosts, catalogue, &changes)?;
    let mut all = versions_in(&changes);
    all.retain(|(_, [old, new])| !old.answer.has_same_content(&new.answer));
    let classes = all.into_par_iter().map(|(_, versions)| {
        let class = comparer.compare(versions)?.class;
        Ok(class.map(|class| (versions[1].key.clone(), class)))
    });
    classes.filter_map(Result::transpose).collect()
}

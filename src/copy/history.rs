//! Whether a site's folder in a copy holds an earlier state of the archive's site.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::listing::below;
use crate::error::{AtPath, Error, Result};
use crate::format::{Amendment, SnapshotId, layout};
use crate::store::{Checksums, Site, count_amendments, if_found, snapshot_ids};

/// What a copy of a site has that the site no longer does.
#[derive(Default)]
pub(super) struct Past {
    /// Some of the record shows that this folder is a copy of the site.
    pub is_proven: bool,
    /// The record of the snapshots that amendments have replaced.
    replaced: BTreeSet<String>,
    /// The folders that amendments had kept, until a later one destroyed them.
    purged: Vec<String>,
}

impl Past {
    /// Fails if `copy` has a snapshot or an amendment that `site` never had.
    pub fn of(site: &Site, copy: &Path) -> Result<Self> {
        let other = |what: String| {
            let why = format!(
                "holds another history, or a later one: the archive has never had its {what}. \
                 Nothing was changed. Give --to a new or empty folder"
            );
            Err(Error::unusable_destination(copy, why))
        };
        let amendments = site.amendments()?;
        let last_purge = amendments.iter().rfind(|own| own.purges());
        let last_purge = last_purge.map_or(0, |own| own.number);
        let mut past = Self {
            purged: (1..last_purge).map(layout::replaced).collect(),
            ..Self::default()
        };
        for number in 1..=count_amendments(copy)? {
            let Some(own) = amendments.get(number as usize - 1) else {
                return other(format!("amendment {number}"));
            };
            let content = read(copy, &layout::amendment(number))?.unwrap_or_default();
            // One that does not parse is damaged, and is written again.
            if let Ok(found) = serde_json::from_slice::<Amendment>(&content) {
                // A purge may reword the amendments before it (rule A10).
                if found != *own && !(number < last_purge && found.replaced == own.replaced) {
                    return other(format!("amendment {number}"));
                }
                past.is_proven = true;
            }
        }
        for id in snapshot_ids(copy)? {
            let content = read(copy, &layout::checksums(id))?;
            let list = content.map(|content| Checksums::parse(id, &content));
            let seal = list.as_ref().map(|list| list.seal);
            let mut replaced = amendments.iter().flat_map(|own| &own.replaced);
            let is_current = site.ids().contains(&id);
            if replaced.any(|old| Some(old.seal) == seal) {
                (past.replaced).extend(list.into_iter().flat_map(|list| list.files.into_keys()));
                past.replaced.insert(layout::checksums(id));
            } else if !is_current && seal.is_none() {
                // Its files, if it has any, are then nobody's.
                continue;
            } else if !is_current || (seal != Some(site.seal(id)?) && !is_alike(site, copy, id)?) {
                return other(format!("snapshot of {}", id.time()));
            }
            past.is_proven = true;
        }
        Ok(past)
    }

    /// Whether a file that the site lacks is simarc's to remove. The path is from the site's folder.
    pub fn explains(&self, location: &str) -> bool {
        let transient = [layout::VIEWER, layout::CACHE, layout::STAGING];
        let mut folders = (transient.into_iter()).chain(self.purged.iter().map(String::as_str));
        self.replaced.contains(location)
            || [layout::START_PAGE, layout::SETTINGS, layout::LOCK].contains(&location)
            || (location != layout::COMMIT && folders.any(|it| below(it, location).is_some()))
    }
}

/// Whether the copy has the site's snapshot, and only its checksum list is damaged.
fn is_alike(site: &Site, copy: &Path, id: SnapshotId) -> Result<bool> {
    for location in [layout::snapshot(id), layout::changes(id)] {
        if read(copy, &location)? != read(site.folder(), &location)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn read(folder: &Path, location: &str) -> Result<Option<Vec<u8>>> {
    let path = folder.join(location);
    if_found(fs::read(&path)).reading(&path)
}

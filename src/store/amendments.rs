//! A site's log of amendments, and the snapshots that they replaced.
//!
//! A replaced snapshot keeps its metadata. It keeps its files too if it stored a body that the new
//! record lacks. So every body that was ever recorded is still somewhere, unless it was purged.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::{Bytes, Site, exists, names_in};
use crate::error::{AtPath, Error, Result};
use crate::format::{
    Action, Amendment, Body, Digest, DroppedCrawl, Place, Removal, Settings, SnapshotId, layout,
};
use crate::redact::Redactor;

/// An amendment that is being built beside a site.
#[derive(Debug)]
pub(crate) struct SiteDraft {
    pub old: Site,
    pub amendment: Amendment,
    pub reworded: Reworded,
    /// Where the new snapshots are, laid out like a site's folder.
    pub folder: PathBuf,
}

/// The archivist's own words, where a purge has had to change them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reworded {
    /// The site's last amendments. Each has the digest of the one before, so all of these change.
    pub amendments: Vec<Amendment>,
    pub settings: Option<Settings>,
}

impl SiteDraft {
    /// Whether `id` is one of the old site's snapshots before the first that is replaced.
    pub(super) fn spares(&self, id: SnapshotId) -> bool {
        let ids = self.old.ids();
        (ids[..ids.len() - self.amendment.replaced.len()].last()).is_some_and(|last| id <= *last)
    }
}

pub(crate) fn count_amendments(site: &Path) -> Result<u32> {
    let names = names_in(&site.join(layout::AMENDMENTS))?;
    let numbers = names
        .iter()
        .filter_map(|name| name.strip_suffix(".json")?.parse().ok());
    Ok(numbers.max().unwrap_or(0))
}

/// Whether an amendment has passed its commit point, and has files left to move.
pub(super) fn is_mid_amendment(site: &Path) -> Result<bool> {
    Ok(exists(&site.join(layout::DISCARDED))? && exists(&site.join(layout::COMMIT))?)
}

impl Site {
    /// Oldest first.
    pub fn amendments(&self) -> Result<Vec<Amendment>> {
        let parse = |number| {
            let path = self.folder().join(layout::amendment(number));
            serde_json::from_slice(&self.amendment_file(number)?)
                .map_err(|cause| Error::damaged_record(&path, cause))
        };
        (1..=self.amended).map(parse).collect()
    }

    /// The crawls that amendments have dropped, even if they have since been brought back.
    pub fn dropped(&self) -> Result<Vec<DroppedCrawl>> {
        let all = self
            .amendments()?
            .into_iter()
            .flat_map(|own| match own.action {
                Action::Drop { crawls } => crawls,
                _ => Vec::new(),
            });
        Ok(all.collect())
    }

    pub fn removals(&self) -> Result<Vec<Removal>> {
        let all = self
            .amendments()?
            .into_iter()
            .filter_map(|own| match own.action {
                Action::Remove(removal) => Some(removal),
                _ => None,
            });
        Ok(all.collect())
    }

    pub fn redactor(&self) -> Result<Redactor> {
        let all = self
            .amendments()?
            .into_iter()
            .filter_map(|own| match own.action {
                Action::Redact(redaction) => Some(redaction),
                _ => None,
            });
        Ok(Redactor(all.collect()))
    }

    /// The digest of the latest amendment's file.
    pub fn last_amendment(&self) -> Result<Option<Digest>> {
        (self.amended > 0)
            .then(|| self.amendment_file(self.amended).map(Digest::of))
            .transpose()
    }

    pub fn amendment_file(&self, number: u32) -> Result<Vec<u8>> {
        match &self.draft {
            Some(draft) if number == self.amended => Ok(draft.amendment.to_bytes()),
            Some(draft) => (draft.reworded.amendments.iter())
                .find(|own| own.number == number)
                .map_or_else(
                    || draft.old.amendment_file(number),
                    |own| Ok(own.to_bytes()),
                ),
            None => {
                let path = self.folder().join(layout::amendment(number));
                fs::read(&path).reading(&path)
            }
        }
    }

    /// Fails if the site has been amended since it was opened. An amendment's file goes in first.
    pub(super) fn check_unamended(&self) -> Result<()> {
        match self.draft.is_none()
            && exists(&self.folder().join(layout::amendment(self.amended + 1)))?
        {
            true => Err(Error::BeingAmended {
                site: self.name().to_string(),
            }),
            false => Ok(()),
        }
    }

    /// What an amendment replaced, as a site that lacks the snapshots before.
    pub fn replaced_by(&self, number: u32) -> Result<Self> {
        Self::open(
            self.folder().join(layout::replaced(number)),
            self.name().clone(),
        )
    }

    /// The bodies that snapshot `id` was the first to store.
    pub fn bodies_stored_by(&self, id: SnapshotId) -> Result<Vec<Body>> {
        let records = self.crawler_records(&self.snapshot(id)?)?;
        let mut bodies = Vec::from_iter(records.into_iter().map(|record| record.body));
        self.fold_logs(&[id], |_, line| {
            bodies.extend(line.answers().map(|answer| answer.body.clone()));
            Ok(())
        })?;
        bodies.retain(|body| body.place.as_ref().map(Place::snapshot) == Some(id));
        Ok(bodies)
    }
}

/// Every history that a site has had, as far as it is kept.
pub(crate) struct Histories {
    /// By seal.
    snapshots: HashMap<Digest, (Site, SnapshotId)>,
    bodies: HashMap<Digest, Bytes>,
}

impl Histories {
    pub fn of(site: &Site) -> Result<Self> {
        let (mut snapshots, mut bodies) = (HashMap::default(), HashMap::default());
        let replaced = (1..=site.amended).map(|number| site.replaced_by(number));
        // The site's own come last, and so are preferred.
        for own in replaced.chain([Ok(site.clone())]) {
            let own = own?;
            for &id in own.ids() {
                snapshots.insert(own.seal(id)?, (own.clone(), id));
                for body in own.bodies_stored_by(id)? {
                    let location = body.place.as_ref().map(Place::location).unwrap_or_default();
                    if exists(&own.path_of(id, &location))? {
                        bodies.insert(body.sha256, Bytes::Archived(Box::new((own.clone(), body))));
                    }
                }
            }
        }
        Ok(Self { snapshots, bodies })
    }

    /// The snapshots that `seal` covers, oldest first, each checked. `None` if one is not kept.
    pub fn under(&self, seal: Digest) -> Result<Option<Vec<(Site, SnapshotId)>>> {
        let (mut chain, mut next) = (Vec::new(), Some(seal));
        while let Some(seal) = next {
            let Some((site, id)) = self.snapshots.get(&seal) else {
                return Ok(None);
            };
            next = site.snapshot(*id)?.previous_seal;
            site.checked_seal(*id, next)?;
            chain.push((site.clone(), *id));
        }
        chain.reverse();
        Ok(Some(chain))
    }

    pub fn bytes(&self, body: &Body) -> Option<Bytes> {
        match body.size {
            0 => Some(Bytes::default()),
            _ => self.bodies.get(&body.sha256).cloned(),
        }
    }
}

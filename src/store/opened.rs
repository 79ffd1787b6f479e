//! The sites that an import has lately opened, so that it lists a long history once and not at each step.
//!
//! Every commit ends by replacing the site's inventory, and every amendment begins by adding its file.
//! So while those two are the same, the site has the same snapshots.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::{Archive, Inventory, Site, SiteLock, count_amendments};
use crate::address::SiteName;
use crate::error::Result;
use crate::format::Digest;
use crate::mutex::locked;

const MOST_KEPT: usize = 64;

/// Each with the stamp that its inventory had.
#[derive(Debug, Default)]
pub(super) struct OpenedSites(Mutex<BTreeMap<SiteName, (Digest, Site)>>);

impl OpenedSites {
    pub fn get(
        &self,
        name: &SiteName,
        folder: &Path,
        open: impl FnOnce() -> Result<Site>,
    ) -> Result<Site> {
        // Before the site is listed, so that a commit in between makes the stamp too old.
        let Some(stamp) = Inventory::stamp(folder) else {
            return open();
        };
        let known = locked(&self.0).get(name).cloned();
        if let Some((_, site)) = known.filter(|(own, _)| *own == stamp)
            && site.amended == count_amendments(folder)?
        {
            return Ok(site);
        }
        let site = open()?.keeping_snapshots();
        self.keep(stamp, site.clone());
        Ok(site)
    }

    fn keep(&self, stamp: Digest, site: Site) {
        let mut sites = locked(&self.0);
        sites.remove(site.name());
        if sites.len() == MOST_KEPT {
            sites.pop_first();
        }
        sites.insert(site.name().clone(), (stamp, site));
    }
}

impl Archive {
    /// This archive, opening a site again only once that has been written to.
    pub(crate) fn keeping_sites(mut self) -> Self {
        self.opened = Some(Arc::default());
        self
    }

    /// Takes note of `site` as the holder of `lock` has just left it.
    pub(crate) fn keep_site(&self, site: &Site, lock: &SiteLock) {
        if let Some(opened) = self.opened.as_ref().filter(|_| !lock.is_of_draft())
            && let Some(stamp) = Inventory::stamp(lock.folder())
        {
            opened.keep(stamp, site.clone());
        }
    }
}

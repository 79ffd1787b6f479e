//! The archive's sites at one moment, and noticing that an import has changed them.
//!
//! A request checks the times on two folders: the archive's, which a new site changes, and the
//! `.sim` of the site that it concerns. Some drives keep no such times, so a view also grows old.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use crate::address::{Host, SiteName};
use crate::error::Result;
use crate::format::layout;
use crate::mutex::locked;
use crate::store::{Archive, Site};

const LONGEST_UNCHECKED: Duration = Duration::from_secs(2);

type Stamp = Option<SystemTime>;

/// Holds the latest view, and replaces it when it is out of date.
#[derive(Default)]
pub struct Lookout(Mutex<Arc<View>>);

#[derive(Default)]
pub struct View {
    made: Option<Instant>,
    stamp: Stamp,
    /// How many editions there have been.
    editions: u64,
    /// The sites that have no snapshot yet.
    awaited: Vec<(SiteName, Stamp)>,
    pub sites: BTreeMap<SiteName, Edition>,
    /// One site that cannot be read does not stop the others.
    pub unreadable: BTreeMap<SiteName, String>,
}

/// A site, and a number for use in cache keys, which changes whenever its snapshots do.
pub struct Edition {
    pub site: Site,
    pub number: u64,
    stamp: Stamp,
}

impl Lookout {
    /// A view that has every finished import of the site that `concerned` picks.
    pub fn view(
        &self,
        archive: &Archive,
        concerned: impl Fn(&View) -> Option<&Edition>,
    ) -> Result<Arc<View>> {
        let held = Arc::clone(&locked(&self.0));
        let is_fresh = held
            .made
            .is_some_and(|made| made.elapsed() < LONGEST_UNCHECKED)
            && held.stamp == stamp(archive.root())
            && (held.awaited.iter())
                .all(|(name, own)| *own == site_stamp(&archive.folder_of(name)))
            && concerned(&held).is_none_or(|own| own.stamp == site_stamp(own.site.folder()));
        if is_fresh {
            return Ok(held);
        }
        let noticed = Instant::now();
        let mut latest = locked(&self.0);
        // Many requests notice together, and one look serves all that waited for it.
        if latest.made.is_none_or(|made| made <= noticed) {
            *latest = Arc::new(latest.next(archive)?);
        }
        Ok(Arc::clone(&latest))
    }

    pub fn look_again(&self, archive: &Archive) -> Result<()> {
        let mut latest = locked(&self.0);
        *latest = Arc::new(latest.next(archive)?);
        Ok(())
    }
}

impl View {
    /// A site that was copied alone is in no folder of its own.
    pub fn named_or_sole(&self, folder: Option<&str>) -> Option<&Edition> {
        match folder {
            Some(folder) => self.sites.get(&folder.parse().ok()?),
            None => self.sites.values().next(),
        }
    }

    /// The site that is named after `host`, or else one that counts it among its hosts.
    pub fn site_of(&self, host: &Host) -> Option<&Edition> {
        let has_host = |own: &&Edition| own.site.has_host(host);
        (self.sites.get(&SiteName::of(host))).or_else(|| self.sites.values().find(has_host))
    }

    fn next(&self, archive: &Archive) -> Result<Self> {
        let mut next = Self {
            made: Some(Instant::now()),
            stamp: stamp(archive.root()),
            editions: self.editions,
            ..Self::default()
        };
        for name in archive.site_names()? {
            let stamp = site_stamp(&archive.folder_of(&name));
            match archive.site(&name) {
                // A first import is under way, and its end will not change the archive's folder.
                Ok(site) if site.newest().is_none() => next.awaited.push((name, stamp)),
                Ok(site) => {
                    let same = self
                        .sites
                        .get(&name)
                        .filter(|last| last.site.newest() == site.newest());
                    next.editions += u64::from(same.is_none());
                    let number = same.map_or(next.editions, |last| last.number);
                    next.sites.insert(
                        name,
                        Edition {
                            site,
                            number,
                            stamp,
                        },
                    );
                }
                Err(error) => drop(next.unreadable.insert(name, error.to_string())),
            }
        }
        Ok(next)
    }
}

fn stamp(folder: &Path) -> Stamp {
    folder.metadata().and_then(|facts| facts.modified()).ok()
}

/// An amendment first changes its log, and only then the rest.
fn site_stamp(folder: &Path) -> Stamp {
    stamp(&folder.join(layout::METADATA)).max(stamp(&folder.join(layout::AMENDMENTS)))
}

//! Keeps sites' [`Head`]s in memory from one crawl of a batch to the next.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::address::{Host, SiteName};
use crate::error::Result;
use crate::format::{Settings, Snapshot};
use crate::store::{Archive, Head, Site, Snapshots};

/// Heads are loaded again when needed, but for this many of any size and some more that are small.
const MOST_KEPT: usize = 4;
const MOST_SMALL_KEPT: usize = 64;
/// In URLs and snapshots, of all heads together.
const SMALL: usize = 50_000;

type Claims = HashMap<Host, BTreeSet<SiteName>>;

#[derive(Debug)]
pub(super) struct Heads {
    kept: BTreeMap<SiteName, Head>,
    /// A dry run's snapshots exist only here, so no head may be dropped.
    dry_run: bool,
    /// The sites that have counted each host as their own: those that this run has kept, and those
    /// that the archive had when it was first asked.
    claims: Claims,
    written_claims: OnceLock<Claims>,
}

impl Heads {
    pub fn new(dry_run: bool) -> Self {
        Self {
            kept: BTreeMap::new(),
            dry_run,
            claims: Claims::default(),
            written_claims: OnceLock::new(),
        }
    }

    /// Those of the archive's sites, and of the sites that a dry run has begun.
    pub fn names(&self, archive: &Archive) -> Result<BTreeSet<SiteName>> {
        let written = archive.site_names()?.into_iter();
        Ok(written.chain(self.kept.keys().cloned()).collect())
    }

    /// Whether [`Self::names`] has this one.
    pub fn has(&self, archive: &Archive, name: &SiteName) -> Result<bool> {
        Ok(self.kept.contains_key(name) || archive.has_site(name)?)
    }

    /// A site's snapshots, written or not.
    pub fn snapshots(&self, archive: &Archive, name: &SiteName) -> Result<Cow<'_, Snapshots>> {
        Ok(match self.kept.get(name) {
            Some(head) => Cow::Borrowed(&head.snapshots),
            None => Cow::Owned(archive.site(name)?.snapshots()?.into()),
        })
    }

    /// A site's settings, written or not.
    pub fn settings(&self, archive: &Archive, name: &SiteName) -> Result<Settings> {
        match self.kept.get(name) {
            Some(head) => head.settings(),
            None => archive.site(name)?.settings(),
        }
    }

    /// A site's newest snapshot, written or not.
    pub fn newest(&self, archive: &Archive, name: &SiteName) -> Result<Option<Snapshot>> {
        let newest = match self.kept.get(name).filter(|_| self.dry_run) {
            Some(head) => head.snapshots.last().cloned(),
            None => archive.site(name)?.newest().cloned(),
        };
        // The folder may have been renamed.
        let site = name.clone();
        Ok(newest.map(|newest| Snapshot { site, ..newest }))
    }

    /// The newest snapshot of the site that is named after `host`, or else counts it as its own.
    pub fn newest_on(&self, archive: &Archive, host: &Host) -> Result<Option<Snapshot>> {
        if let Some(named) = self.newest(archive, &SiteName::of(host))? {
            return Ok(Some(named));
        }
        let mut names = self.claims.get(host).cloned().unwrap_or_default();
        if self.written_claims.get().is_none() {
            let mut claims = Claims::default();
            for site in archive.sites()? {
                site.newest()
                    .into_iter()
                    .for_each(|newest| claim(&mut claims, site.name(), newest));
            }
            self.written_claims.get_or_init(|| claims);
        }
        names.extend(
            self.written_claims
                .get()
                .and_then(|all| all.get(host))
                .into_iter()
                .flatten()
                .cloned(),
        );
        for name in names {
            let newest = self.newest(archive, &name)?;
            if newest.as_ref().is_some_and(|own| own.hosts.contains(host)) {
                return Ok(newest);
            }
        }
        Ok(None)
    }

    /// The head of `site`. One that was kept is used only if no one has added to the site since.
    pub fn take(&mut self, site: Site) -> Result<Head> {
        let kept = (self.kept.remove(site.name())).filter(|head| head.can_continue(&site));
        kept.map_or_else(|| Head::load(site), Ok)
    }

    pub fn keep(&mut self, head: Head, is_wanted_soon: bool) {
        while !self.dry_run && is_wanted_soon && !self.has_room_for(&head) {
            self.kept.pop_first();
        }
        if let Some(newest) = head.snapshots.last() {
            claim(&mut self.claims, head.site.name(), newest);
        }
        if self.dry_run || is_wanted_soon {
            self.kept.insert(head.site.name().clone(), head);
        }
    }

    fn has_room_for(&self, new: &Head) -> bool {
        let heads = self.kept.values().chain([new]);
        let sizes = heads.map(|head| head.catalogue.len() + head.snapshots.len());
        self.kept.len() < MOST_KEPT
            || (self.kept.len() < MOST_SMALL_KEPT && sizes.sum::<usize>() <= SMALL)
    }
}

fn claim(claims: &mut Claims, site: &SiteName, newest: &Snapshot) {
    for host in newest.hosts.iter() {
        claims.entry(host.clone()).or_default().insert(site.clone());
    }
}

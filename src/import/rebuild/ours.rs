//! A site of an archive that simarc wrote, as one share for each snapshot.
//!
//! Bodies stay in the old archive until they are needed, and are checked against their digests then.

use std::collections::VecDeque;

use super::timeline::Timeline;
use crate::address::{Host, Hosts, SiteName};
use crate::error::{Error, Result};
use crate::format::{CarriedSeal, Deletion, Digest, Entry, Settings, Snapshot, Time};
use crate::import::options::ImportOptions;
use crate::snapshot::{Overrides, Patterns, Share};
use crate::spool::Spool;
use crate::store::{FullCatalogue, Site};

pub(super) struct OurSite {
    site: Site,
    hosts: Vec<Host>,
    waiting: VecDeque<Snapshot>,
    /// The state after the last snapshot given, and its seal.
    catalogue: FullCatalogue,
    seal: Option<Digest>,
    /// Links from excluded pages will be missing, and a piece of a crawl lacks what the other pieces
    /// have. Neither must turn a doubt into a deletion.
    pins_doubts: bool,
    /// What the site remembers now, and every pattern that it has ever had.
    settings: Settings,
    patterns: Patterns,
}

impl OurSite {
    pub fn new(site: Site, snapshots: Vec<Snapshot>, options: &ImportOptions) -> Result<Self> {
        let all: Hosts = (snapshots.iter().flat_map(|own| own.hosts.iter().cloned())).collect();
        let mut hosts = Vec::from_iter(all.iter().cloned());
        hosts.sort_by_key(|host| SiteName::of(host) != *site.name());
        let has_gaps = (snapshots.iter())
            .any(|own| !own.settings.exclude.is_empty() || own.continued_at.is_some());
        let settings = site.settings()?;
        let mut patterns = Patterns::from(settings.clone());
        (snapshots.iter()).for_each(|own| patterns.extend(&own.settings.clone().into()));
        Ok(Self {
            settings,
            patterns,
            site,
            hosts,
            pins_doubts: has_gaps || !options.exclude.is_empty(),
            waiting: snapshots.into(),
            catalogue: FullCatalogue::default(),
            seal: None,
        })
    }

    /// Gives the new site these settings, and leaves it the patterns that it has from elsewhere.
    fn overrides(&self, settings: Settings) -> Overrides {
        Overrides {
            withdrawn: self.patterns.clone(),
            ..settings.into()
        }
    }

    /// What `snapshot` made of a URL that its crawl lacked, if a rebuild must make the same of it.
    fn verdict(&self, entry: &Entry, snapshot: &Snapshot) -> Option<Option<Deletion>> {
        (entry.verdict(snapshot.id)).filter(|deletion| deletion.is_some() || self.pins_doubts)
    }
}

impl Timeline for OurSite {
    fn hosts(&self) -> Vec<Host> {
        self.hosts.clone()
    }

    fn next_date(&self) -> Option<Time> {
        self.waiting.front().map(|snapshot| snapshot.id.time())
    }

    fn next(&mut self, _: &Spool) -> Result<Share> {
        let path = self.site.folder();
        let (Some(snapshot), [_, ..]) = (self.waiting.pop_front(), &self.hosts[..]) else {
            return Err(Error::damaged_record(path, "it names no host"));
        };
        // A new seal must not vouch for a record that the old one does not.
        let (id, seal) = (snapshot.id, self.site.checked_seal(snapshot.id, self.seal)?);
        self.catalogue.advance(&self.site, &[id])?;
        self.seal = Some(seal);
        let entries = self.catalogue.entries.values();
        let verdicts =
            entries.filter_map(|entry| Some((entry.key.clone(), self.verdict(entry, &snapshot)?)));
        let (verdicts, site) = (verdicts.collect(), snapshot.site.clone());
        let settings = self.overrides(snapshot.settings.clone());
        let mut share =
            Share::of_snapshot(&self.site, snapshot, &self.catalogue.entries, |retold| {
                retold
            })?;
        share.carried_seals.push(CarriedSeal { site, id, seal });
        Ok(Share {
            verdicts,
            settings,
            later_settings: (self.waiting.is_empty())
                .then(|| self.overrides(self.settings.clone())),
            ..share
        })
    }
}

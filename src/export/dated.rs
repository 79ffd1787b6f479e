//! A site's URLs at one date, read from the sealed record.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::selection::{keys_for, needs_of};
use crate::address::{Hosts, Key};
use crate::error::Result;
use crate::format::{Entry, SnapshotId, When};
use crate::history::Moment;
use crate::snapshot::SAME_MOMENT;
use crate::store::{Catalogue, Logs, Site};

pub(super) struct Dated<'a> {
    site: &'a Site,
    moment: Moment,
    /// Every answer has its headers.
    pub catalogue: Catalogue,
    /// The last snapshot before the first whose crawl was still running.
    settled: Option<SnapshotId>,
    /// The lines logged after it, and how many of each URL's lead up to its entry.
    recent: Logs,
    taken: BTreeMap<Key, usize>,
}

impl<'a> Dated<'a> {
    /// `last` is the last snapshot that had begun by `when`.
    pub fn read(site: &'a Site, last: SnapshotId, when: When) -> Result<Self> {
        let moment = Moment::of(site, when);
        let (settled, rest) = moment.settled(site)?;
        let settled = settled.last().copied();
        if !rest.is_empty() {
            site.check_chain(last)?;
        }
        let catalogue = settled.map(|id| site.sealed_catalogue(id)).transpose()?;
        let mut dated = Self {
            site,
            moment,
            catalogue: catalogue.unwrap_or_default(),
            settled,
            recent: site.logs(rest)?,
            taken: BTreeMap::new(),
        };
        for key in Vec::from_iter(dated.recent.keys().cloned()) {
            dated.advance(&key, moment)?;
        }
        Ok(dated)
    }

    /// The snapshot that answers for a URL of the catalogue.
    pub fn answering(&self, entry: &Entry) -> Result<SnapshotId> {
        let log = self.recent.get(&entry.key).map_or(&[][..], Vec::as_slice);
        let (past, later) = log.split_at(self.taken_of(&entry.key));
        let logged = past.last().map(|(id, _)| *id).or(self.settled);
        let next = later.first().map(|(id, _)| *id);
        (self.moment).answering(self.site, logged.unwrap_or(entry.since), next)
    }

    /// Adds what the pages of a running crawl need in order to show (rule T6).
    pub fn bring_embeds(&mut self, hosts: &Hosts) -> Result<()> {
        let pages = self.taken.keys().filter_map(|key| {
            let entry = &self.catalogue[key];
            let file = entry.file().filter(|_| entry.answer.media_type.is_page())?;
            Some((key.clone(), file.folder))
        });
        let mut wanted = Vec::from_iter(pages);
        let (mut seen, mut scripted) = (BTreeSet::new(), BTreeSet::new());
        while let Some((key, folder)) = wanted.pop() {
            if !seen.insert((key.clone(), folder)) {
                continue;
            }
            self.advance(&key, self.moment.for_embeds_of(folder))?;
            let Some(entry) = self.catalogue.get(&key).filter(|entry| entry.stands()) else {
                continue;
            };
            let needs = needs_of(self.site, entry)?;
            let is_known =
                |key: &Key| self.catalogue.contains_key(key) || self.recent.contains_key(key);
            let keys = (needs.urls.iter()).flat_map(|url| keys_for(hosts.key(url), is_known));
            wanted.extend(keys.map(|key| (key, folder)));
            if needs.has_scripts && scripted.insert(folder) {
                wanted.extend(self.for_scripts(folder).map(|key| (key.clone(), folder)));
            }
        }
        Ok(())
    }

    /// The record does not say what a script loads. So this gives all that snapshot `id` captured
    /// just after the date, except for what a reader would open.
    fn for_scripts(&self, id: SnapshotId) -> impl Iterator<Item = &Key> {
        let limit = self.moment.end().plus(SAME_MOMENT);
        let is_likely = move |(own, line): &(SnapshotId, Entry)| {
            let answer = &line.answer;
            let is_soon = *own == id && answer.snapshot == id && answer.time <= limit;
            is_soon && line.file().is_some() && !answer.media_type.is_read()
        };
        let logs = self.recent.iter();
        logs.filter_map(move |(key, log)| log.iter().any(is_likely).then_some(key))
    }

    fn taken_of(&self, key: &Key) -> usize {
        self.taken.get(key).copied().unwrap_or_default()
    }

    /// Moves one URL on to its state at `moment`, if that is a later one.
    fn advance(&mut self, key: &Key, moment: Moment) -> Result<()> {
        let Some(log) = self.recent.get(key) else {
            return Ok(());
        };
        let count = moment.lines_of(self.site, log)?;
        if count > self.taken_of(key) {
            let mut entry = log[count - 1].1.clone();
            entry.answer.headers = self.site.headers_of(&entry)?;
            self.catalogue.insert(key.clone(), Arc::new(entry));
            self.taken.insert(key.clone(), count);
        }
        Ok(())
    }
}

//! Archives as sources: their snapshots go in again, in order of date among the other crawls.
//!
//! `ours` makes a share of one of our own snapshots. `bare` does so for the dated folders of
//! another tool, whose ids `ids` reads and whose links `links` restores. No source is altered.

mod bare;
mod ids;
mod links;
mod ours;
mod timeline;

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use self::timeline::Timeline;
use super::destination::Destination;
use super::options::ImportOptions;
use super::run::Run;
use crate::address::{Host, SiteName};
use crate::crawl::{Crawl, CrawlSource, Exported};
use crate::error::Result;
use crate::format::{Settings, Snapshot, Time};
use crate::snapshot::{Belief, Fetched, Seeds, Share, is_made_from};
use crate::spool::Spool;
use crate::store::Archive;

/// The share of a snapshot that comes back from a WARC file which simarc wrote.
pub(super) fn share_of_export(exported: Exported, crawl: Crawl, answers: Vec<Fetched>) -> Share {
    let site = SiteName::of(&exported.site);
    Share {
        date: Some(exported.date),
        label: exported.label,
        belief: match (exported.suspect, exported.trusted) {
            (Some(suspicion), _) => Belief::Suspect(suspicion),
            (None, true) => Belief::Trusted,
            (None, false) => Belief::Sound,
        },
        sources: crawl.sources,
        seeds: Seeds::recorded(crawl.seeds),
        coverage: crawl.coverage,
        settings: Settings::default().into(),
        notes: crawl.notes,
        evidence: crawl.own_records.into_iter().map(Into::into).collect(),
        ..Share::new(site, exported.hosts, [crawl.start, crawl.end], answers)
    }
}

/// All the archives among the sources of one import.
#[derive(Default)]
pub(super) struct Rebuild {
    /// Each with a number that it shares with the other timelines of the same site.
    timelines: Vec<(usize, Box<dyn Timeline>)>,
    site_numbers: HashMap<Host, usize>,
    /// What our own archives record of each site, oldest first.
    recorded: BTreeMap<usize, Vec<Snapshot>>,
}

impl Rebuild {
    /// Takes on the archive, or lone site, at `path`.
    pub fn add(
        &mut self,
        path: &Path,
        destination: &mut dyn Destination,
        run: &Run<'_>,
    ) -> Result<()> {
        let (options, named) = (run.options, run.named.first().map(|site| &site.host));
        let Some(old) = Archive::open_if_ours(path)? else {
            let date = options.date.map(|date| date.start());
            for site in bare::sites(path, named, date)? {
                self.push(Box::new(site));
            }
            return Ok(());
        };
        run.met.archive(old.about()?);
        for site in old.sites()? {
            destination.inherit(&site, run)?;
            let snapshots = site.snapshots()?;
            let ours = ours::OurSite::new(site, snapshots.clone(), options)?;
            let number = self.push(Box::new(ours));
            let recorded = self.recorded.entry(number).or_default();
            recorded.extend(snapshots);
            recorded.sort_by_key(|snapshot| snapshot.id);
        }
        Ok(())
    }

    fn push(&mut self, timeline: Box<dyn Timeline>) -> usize {
        let hosts = timeline.hosts().into_iter();
        let hosts = Vec::from_iter(hosts.flat_map(|host| [host.twin(), host]));
        let known = hosts.iter().find_map(|host| self.site_numbers.get(host));
        let number = known.copied().unwrap_or(self.site_numbers.len());
        for host in hosts {
            self.site_numbers.entry(host).or_insert(number);
        }
        self.timelines.push((number, timeline));
        number
    }

    /// A snapshot of `date` or earlier that has yet to go in, its site's hosts and its date. `only` is a
    /// host of the one site that is wanted.
    ///
    /// They come site by site, so that few catalogues are in memory at once. After an error, that
    /// archive gives no more of the site.
    pub fn next_up_to(
        &mut self,
        date: Time,
        only: Option<&Host>,
        spool: &Spool,
    ) -> Option<(Result<Share>, Vec<Host>, Time)> {
        let only = only.map(|host| self.site_numbers.get(host));
        let due = (self.timelines.iter().enumerate()).filter_map(|(index, (site, timeline))| {
            let next = timeline.next_date().filter(|next| *next <= date)?;
            only.is_none_or(|only| only == Some(site))
                .then_some((*site, next, index))
        });
        let (_, date, index) = due.min()?;
        let timeline = &mut self.timelines[index].1;
        let (share, hosts) = (timeline.next(spool), timeline.hosts());
        if share.is_err() || timeline.next_date().is_none() {
            self.timelines.remove(index);
        }
        Some((share, hosts, date))
    }

    /// Gives up the rest of a site, of which a snapshot was refused.
    pub fn abandon(&mut self, hosts: &[Host]) {
        let site = hosts.iter().find_map(|host| self.site_numbers.get(host));
        self.timelines.retain(|(own, _)| Some(own) != site);
    }

    /// Whether an archive being rebuilt has these sources in a snapshot of `host`, of any date.
    pub fn has(&self, host: &Host, sources: &[CrawlSource]) -> bool {
        (self.recorded_of(host).iter())
            .any(|own| own.continued_at.is_none() && is_made_from(own, sources))
    }

    /// Applies the options to a share of `host`. One from before all that the old archives have of
    /// the site gets the settings that the site began with.
    pub fn apply_options(&self, share: &mut Share, host: &Host, asked: &ImportOptions) {
        asked.apply_to(share);
        let (recorded, date) = (self.recorded_of(host), share.time());
        if let Some(first) = recorded.first().filter(|first| date < first.id.time()) {
            share.settings.build_on(first.settings.clone());
        }
    }

    fn recorded_of(&self, host: &Host) -> &[Snapshot] {
        let recorded = self
            .site_numbers
            .get(host)
            .and_then(|site| self.recorded.get(site));
        let is_own = |all: &&Vec<Snapshot>| all.iter().any(|own| own.hosts.contains(host));
        recorded.filter(is_own).map_or(&[], Vec::as_slice)
    }
}

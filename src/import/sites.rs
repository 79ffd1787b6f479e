//! Decides which sites a crawl is of, and which captures go to each. None is left over.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::heads::Heads;
use super::options::NamedSite;
use super::reach::{KnownLeads, Reach, looks_like_advert};
use super::run::Run;
use crate::address::{Host, Hosts, SiteName};
use crate::crawl::Crawl;
use crate::error::{Error, Result};
use crate::format::{Coverage, Snapshot};
use crate::snapshot::{Fetched, Seeds, Share, Twin, is_within_reach};
use crate::store::Archive;

struct CrawledSite {
    name: SiteName,
    host: Host,
}

/// The sites of one crawl, as they are found.
pub(super) struct Sites<'a> {
    archive: &'a Archive,
    heads: &'a Heads,
    with_content: HashSet<Host>,
    with_pages: HashSet<Host>,
    found: Vec<CrawledSite>,
    /// The index in `found` of the site that each host belongs to.
    owners: HashMap<Host, usize>,
}

impl<'a> Sites<'a> {
    pub fn share_out(
        crawl: &Crawl,
        fetched: Vec<Fetched>,
        run: &'a Run<'a>,
        heads: &'a Heads,
        known_leads: KnownLeads<'_>,
    ) -> Result<Vec<Share>> {
        let hosts: Vec<Host> = fetched
            .iter()
            .map(|capture| Host::of(&capture.url))
            .collect();
        let hosts_where = |test: fn(&Fetched) -> bool| {
            let passing = fetched
                .iter()
                .zip(&hosts)
                .filter(|(capture, _)| test(capture));
            passing
                .map(|(_, host)| host)
                .collect::<HashSet<_>>()
                .into_iter()
                .cloned()
                .collect()
        };
        let mut sites = Self {
            archive: &run.archive,
            heads,
            with_content: hosts_where(Fetched::has_content),
            with_pages: hosts_where(Fetched::is_page),
            found: Vec::new(),
            owners: HashMap::default(),
        };
        let are_declared = sites.add_declared(crawl, &hosts, &run.named)?;
        if !are_declared {
            sites.add_first(crawl, &fetched, &hosts)?;
        }
        let stray_page = |sites: &Self, index: usize| {
            fetched[index].is_page() && !sites.owners.contains_key(&hosts[index])
        };
        let may_have_more =
            !are_declared && (0..fetched.len()).any(|index| stray_page(&sites, index));
        let mut reach = None;
        if may_have_more || sites.found.len() > 1 {
            let known: HashSet<&Host> = sites.found.iter().map(|site| &site.host).collect();
            let is_placed = Vec::from_iter(hosts.iter().map(|host| known.contains(host)));
            reach = Some(Reach::of(&fetched, &is_placed, known_leads, run.monitor)?);
        }
        if let Some(reach) = reach.as_ref().filter(|_| may_have_more) {
            sites.add_unreached(reach, &fetched, &hosts)?;
        }
        let shares = match reach.filter(|_| sites.found.len() > 1) {
            Some(reach) => sites.divide(&reach, &fetched, &hosts),
            None => vec![fetched],
        };
        let seeds = sites.seeds_by_site(&crawl.seeds);
        let parts = sites.found.into_iter().zip(shares).zip(seeds);
        let share = |((CrawledSite { name, host }, answers), seeds)| Share {
            twin: match sites.with_content.contains(&Host::twin(&host)) {
                true => Twin::Apart,
                false => Twin::Alias,
            },
            seeds: match crawl.seeds.is_empty() {
                true => Seeds::Unknown,
                false => Seeds::Named(seeds),
            },
            coverage: crawl.coverage,
            is_coverage_certain: crawl.coverage == Coverage::Partial,
            answers,
            ..Share::new(
                name,
                [host].into_iter().collect(),
                [crawl.start, crawl.end],
                Vec::new(),
            )
        };
        let mut shares = Vec::from_iter(parts.map(share));
        give_sources(crawl, &mut shares);
        Ok(shares)
    }

    /// Adds the sites that the user or the crawler names, if there are any.
    fn add_declared(&mut self, crawl: &Crawl, hosts: &[Host], named: &[NamedSite]) -> Result<bool> {
        let crawled: HashSet<&Host> = hosts.iter().collect();
        let is_crawled = |host: &Host| crawled.contains(host) || crawled.contains(&host.twin());
        if named.is_empty() {
            for host in crawl.seeds.iter().map(Host::of).filter(is_crawled) {
                self.add(&host, None)?;
            }
        } else {
            for site in named {
                match &site.continues {
                    _ if site.is_certain || is_crawled(&site.host) => {
                        self.add(&site.host, site.continues.as_ref())?
                    }
                    Some(old) if is_crawled(old) => self.add(old, None)?,
                    _ => {}
                }
            }
            if self.found.is_empty() {
                let why = format!(
                    "it has nothing from {}. Its first capture is from {}: check --site",
                    named[0].host, hosts[0]
                );
                return Err(Error::unusable_source(&crawl.sources[0].path, why));
            }
        }
        Ok(!self.found.is_empty())
    }

    /// Adds the host of the first page, unless the crawl is the rest of one already imported.
    fn add_first(&mut self, crawl: &Crawl, fetched: &[Fetched], hosts: &[Host]) -> Result<()> {
        let first = fetched.iter().position(Fetched::is_page);
        let host = &hosts[first
            .or_else(|| fetched.iter().position(Fetched::has_content))
            .unwrap_or(0)];
        if first.is_none() && self.existing(host)?.is_none() {
            for name in self.heads.names(self.archive)? {
                let continued = self.heads.newest(self.archive, &name)?.filter(|snapshot| {
                    is_within_reach([crawl.start, crawl.end], snapshot)
                        && hosts.iter().any(|host| snapshot.hosts.contains(host))
                });
                if let Some(host) = continued.as_ref().and_then(|last| last.hosts.iter().next()) {
                    return self.add(host, None);
                }
            }
        }
        self.add(host, None)
    }

    fn add_unreached(&mut self, reach: &Reach, fetched: &[Fetched], hosts: &[Host]) -> Result<()> {
        let mut by_host: HashMap<&Host, Vec<usize>> = HashMap::default();
        for (index, host) in hosts.iter().enumerate() {
            by_host.entry(host).or_default().push(index);
        }
        let mut reached = vec![false; fetched.len()];
        let mut explored = 0;
        for (index, page) in fetched.iter().enumerate() {
            for site in &self.found[explored..] {
                let own = [site.host.clone(), site.host.twin()].map(|host| by_host.get(&host));
                let starts: Vec<usize> = own.into_iter().flatten().flatten().copied().collect();
                for capture in reach.from(&starts, |capture| reached[capture]) {
                    reached[capture] = true;
                }
            }
            explored = self.found.len();
            if page.is_page()
                && !reached[index]
                && !reach.is_embedded(index)
                && !looks_like_advert(page)
            {
                self.add(&hosts[index], None)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, host: &Host, continues: Option<&Host>) -> Result<()> {
        let twin = host.twin();
        let lives_on_twin = |hosts: &HashSet<Host>| !hosts.contains(host) && hosts.contains(&twin);
        let on_twin = lives_on_twin(&self.with_pages) || lives_on_twin(&self.with_content);
        let (host, twin) = if on_twin {
            (twin, host.clone())
        } else {
            (host.clone(), twin)
        };
        if self.owners.contains_key(&host) {
            return Ok(());
        }
        let twin_is_alias = !self.with_content.contains(&twin);
        let existing = match (continues, self.existing(continues.unwrap_or(&host))?) {
            (Some(old), None) => {
                let why = format!("has no site {old} to continue. Import a crawl of it first");
                return Err(Error::unusable_archive(self.archive.root(), why));
            }
            (None, None) if twin_is_alias => self.existing(&twin)?,
            (_, existing) => existing,
        };
        let (name, known) = existing.map_or_else(
            || (SiteName::of(&host), Hosts::default()),
            |snapshot| (snapshot.site, snapshot.hosts),
        );
        let same_folder = self.found.iter().position(|site| site.name == name);
        let index = same_folder.unwrap_or(self.found.len());
        let silent = known
            .iter()
            .filter(|known| !self.with_content.contains(known))
            .cloned();
        for own in silent.chain(twin_is_alias.then_some(twin)) {
            self.owners.entry(own).or_insert(index);
        }
        self.owners.insert(host.clone(), index);
        if same_folder.is_none() {
            self.found.push(CrawledSite { name, host });
        }
        Ok(())
    }

    /// The newest snapshot of the site that `host` already belongs to.
    fn existing(&self, host: &Host) -> Result<Option<Snapshot>> {
        self.heads.newest_on(self.archive, host)
    }

    fn divide(&self, reach: &Reach, fetched: &[Fetched], hosts: &[Host]) -> Vec<Vec<Fetched>> {
        let owners: Vec<Option<usize>> = hosts
            .iter()
            .map(|host| self.owners.get(host).copied())
            .collect();
        let mut shares = vec![Vec::new(); self.found.len()];
        for (index, owner) in owners.iter().enumerate() {
            if let Some(owner) = owner {
                shares[*owner].push(index);
            }
        }
        let mut is_taken = vec![false; fetched.len()];
        for (site, share) in shares.iter_mut().enumerate() {
            *share = reach.from(share, |capture| {
                owners[capture].is_some_and(|owner| owner != site)
            });
            share.iter().for_each(|&capture| is_taken[capture] = true);
        }
        shares[0].extend((0..fetched.len()).filter(|&capture| !is_taken[capture]));
        shares[0].sort_unstable();
        let copy = |share: Vec<usize>| {
            share
                .into_iter()
                .map(|capture| fetched[capture].clone())
                .collect()
        };
        shares.into_iter().map(copy).collect()
    }

    fn seeds_by_site(&self, seeds: &[Url]) -> Vec<Vec<Url>> {
        let mut by_site = vec![Vec::new(); self.found.len()];
        for seed in seeds {
            let sole_site = (self.found.len() == 1).then_some(&0);
            if let Some(&site) = self.owners.get(&Host::of(seed)).or(sole_site) {
                by_site[site].push(seed.clone());
            }
        }
        by_site
    }
}

/// Gives each share the sources that it has answers from, and renumbers the answers to match.
fn give_sources(crawl: &Crawl, shares: &mut [Share]) {
    let source_of = |own: &Fetched| own.received.answer.source as usize;
    let used_by = |share: &Share| share.answers.iter().map(source_of).collect();
    let mut used: Vec<BTreeSet<usize>> = shares.iter().map(used_by).collect();
    let mut users = vec![0; crawl.sources.len()];
    used.iter().flatten().for_each(|&source| users[source] += 1);
    if let Some(first) = used.first_mut() {
        first.extend((0..users.len()).filter(|&source| users[source] == 0));
    }
    for (share, used) in shares.iter_mut().zip(used) {
        let used = Vec::from_iter(used);
        for own in &mut share.answers {
            own.received.answer.source = used.partition_point(|&at| at < source_of(own)) as u32;
        }
        for index in used {
            let mut source = crawl.sources[index].clone();
            source.record.sites = users[index].max(1);
            share.sources.push(source);
        }
    }
}

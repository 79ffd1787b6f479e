//! Decides which sites a crawl is of. The order of its captures plays no part in that.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::heads::Heads;
use super::options::NamedSite;
use super::reach::Reach;
use super::run::Run;
use crate::address::{Host, Hosts, SiteName, without_www};
use crate::crawl::Crawl;
use crate::error::{Error, Result};
use crate::format::{Snapshot, Time, When, redirect_chain};
use crate::snapshot::{Fetched, is_within_reach};
use crate::store::Archive;

/// A host with this many pages is a site, even if the crawl lacks its home page.
const MANY_PAGES: usize = 20;

pub(super) struct CrawledSite {
    pub name: SiteName,
    /// The host that the crawl found the site on.
    pub host: Host,
    /// The crawl was not of this site, but the archive has it, so it gets its own captures.
    pub is_incidental: bool,
}

/// The sites of one crawl.
pub(super) struct Sites<'a> {
    archive: &'a Archive,
    heads: &'a Heads,
    pub with_content: HashSet<Host>,
    pub with_pages: HashSet<Host>,
    /// The incidental ones come last.
    pub found: Vec<CrawledSite>,
    /// The index in `found` of the site that each host belongs to.
    pub owners: HashMap<Host, usize>,
    /// Hosts that the crawl strayed onto, whose sites have moved on since.
    pub passed: HashSet<Host>,
    numbers: HashMap<SiteName, usize>,
}

/// What a crawl shows of one host, where nothing says which hosts are sites.
#[derive(Default)]
struct Evidence<'a> {
    /// The paths and queries of its pages, frames and adverts aside.
    pages: BTreeSet<&'a str>,
    has_home: bool,
    /// Another host links to it or embeds its files.
    is_reached: bool,
}

impl Evidence<'_> {
    fn is_site(&self) -> bool {
        self.has_home || self.pages.len() >= MANY_PAGES
    }
}

impl<'a> Sites<'a> {
    /// `hosts` are those of the captures. `reach` is asked for only if they have to be weighed.
    pub fn of<'r>(
        crawl: &Crawl,
        (fetched, hosts): (&[Fetched], &[Host]),
        reach: impl FnOnce() -> Result<&'r Reach>,
        run: &'a Run<'a>,
        heads: &'a Heads,
    ) -> Result<Self> {
        let hosts_where = |test: fn(&Fetched) -> bool| {
            let passing = fetched
                .iter()
                .zip(hosts)
                .filter(|(capture, _)| test(capture));
            let distinct: HashSet<&Host> = passing.map(|(_, host)| host).collect();
            distinct.into_iter().cloned().collect()
        };
        let mut sites = Self {
            archive: &run.archive,
            heads,
            with_content: hosts_where(Fetched::has_content),
            with_pages: hosts_where(Fetched::is_page),
            found: Vec::new(),
            owners: HashMap::default(),
            passed: HashSet::default(),
            numbers: HashMap::default(),
        };
        if !sites.add_declared(crawl, hosts, &run.named)? {
            match Vec::from_iter(sites.with_pages.iter().cloned())[..] {
                [] => sites.add_without_pages(crawl, fetched, hosts)?,
                [ref only] => sites.add(only, None)?,
                _ => sites.add_evident(&weigh(fetched, hosts, reach()?))?,
            }
        }
        if run.named.is_empty() {
            sites.add_incidental(fetched, hosts, run.options.date.map(When::start))?;
        }
        Ok(sites)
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

    fn add_evident(&mut self, evidence: &BTreeMap<&Host, Evidence<'_>>) -> Result<()> {
        let with_pages = || evidence.iter().filter(|(_, own)| !own.pages.is_empty());
        for (host, own) in with_pages() {
            if own.is_site() {
                self.add(host, None)?;
            }
        }
        // A crawl with no home page is a list of single pages, or the rest of another crawl.
        if self.found.is_empty() {
            for (host, own) in with_pages() {
                if !own.is_reached || self.existing(host)?.is_some() {
                    self.add(host, None)?;
                }
            }
        }
        let candidates = evidence
            .iter()
            .filter(|(host, _)| self.with_pages.contains(**host));
        match candidates.rev().max_by_key(|(_, own)| own.pages.len()) {
            Some((largest, _)) if self.found.is_empty() => self.add(largest, None),
            _ => Ok(()),
        }
    }

    /// Files with no page among them are the rest of a crawl already imported, or else they make a
    /// site of the host that has the most.
    fn add_without_pages(
        &mut self,
        crawl: &Crawl,
        fetched: &[Fetched],
        hosts: &[Host],
    ) -> Result<()> {
        let mut counts: BTreeMap<&Host, (usize, usize)> = BTreeMap::new();
        for (capture, host) in fetched.iter().zip(hosts) {
            let (files, all) = counts.entry(host).or_default();
            *files += usize::from(capture.has_content() && capture.post.is_none());
            *all += 1;
        }
        let Some((&host, _)) = counts.iter().rev().max_by_key(|(_, count)| **count) else {
            return Ok(());
        };
        if self.existing(host)?.is_none() {
            for other in counts.keys() {
                let site = self.existing(other)?;
                let continued =
                    site.filter(|newest| is_within_reach([crawl.start, crawl.end], newest));
                if let Some(host) = continued
                    .as_ref()
                    .and_then(|newest| newest.hosts.iter().next())
                {
                    return self.add(host, None);
                }
            }
        }
        self.add(host, None)
    }

    fn add_incidental(
        &mut self,
        fetched: &[Fetched],
        hosts: &[Host],
        date: Option<Time>,
    ) -> Result<()> {
        let mut arrivals: BTreeMap<&Host, Time> = BTreeMap::new();
        for (capture, host) in fetched.iter().zip(hosts) {
            let first = arrivals.entry(host).or_insert(Time::MAX);
            *first = capture.time().min(*first);
        }
        for (host, first) in arrivals {
            if self.owners.contains_key(host) {
                continue;
            }
            match self.existing(host)? {
                Some(newest) if date.unwrap_or(first) < newest.id.time() => {
                    self.passed.insert(host.clone());
                }
                Some(_) => self.join(host, None, true)?,
                None => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, host: &Host, continues: Option<&Host>) -> Result<()> {
        self.join(host, continues, false)
    }

    fn join(&mut self, host: &Host, continues: Option<&Host>, is_incidental: bool) -> Result<()> {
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
        let name = match continues.is_none() && !is_incidental {
            true => self.apart_from_twin(&host, name),
            false => name,
        };
        let index = *self.numbers.entry(name.clone()).or_insert(self.found.len());
        let silent = known
            .iter()
            .filter(|known| !self.with_content.contains(known))
            .cloned();
        for own in silent.chain(twin_is_alias.then_some(twin)) {
            self.owners.entry(own).or_insert(index);
        }
        self.owners.insert(host.clone(), index);
        if index == self.found.len() {
            self.found.push(CrawledSite {
                name,
                host,
                is_incidental,
            });
        }
        Ok(())
    }

    /// The site for `host`, which has belonged to `name`. Twins that were one site part when a crawl
    /// is of both and each has pages, since one snapshot can show only one of them.
    fn apart_from_twin(&mut self, host: &Host, name: SiteName) -> SiteName {
        let twin = host.twin();
        let both_have_pages = self.with_pages.contains(host) && self.with_pages.contains(&twin);
        let twins = self.numbers.get(&name).copied();
        let Some(index) = twins.filter(|&own| both_have_pages && self.found[own].host == twin)
        else {
            return name;
        };
        if name == SiteName::of(host) {
            self.found[index].name = SiteName::of(&twin);
            self.numbers.remove(&name);
            self.numbers.insert(SiteName::of(&twin), index);
        }
        SiteName::of(host)
    }

    /// The newest snapshot of the site that `host` already belongs to.
    fn existing(&self, host: &Host) -> Result<Option<Snapshot>> {
        self.heads.newest_on(self.archive, host)
    }
}

/// The hosts that these captures show to be sites, if nothing says which are.
pub(super) fn evident_sites<'a>(
    fetched: &'a [Fetched],
    hosts: &'a [Host],
    reach: &Reach,
) -> impl Iterator<Item = &'a Host> + use<'a> {
    let evidence = weigh(fetched, hosts, reach).into_iter();
    evidence.filter_map(|(host, own)| own.is_site().then_some(host))
}

fn weigh<'a>(
    fetched: &'a [Fetched],
    hosts: &'a [Host],
    reach: &Reach,
) -> BTreeMap<&'a Host, Evidence<'a>> {
    let mut evidence: BTreeMap<&Host, Evidence<'_>> = BTreeMap::new();
    // A home page may be reached by redirects, as from `/` to `/en/`.
    let redirects: HashMap<&str, &str> = (fetched.iter())
        .filter_map(|own| Some((own.url.as_str(), own.received.redirect.as_deref()?)))
        .collect();
    let roots = (fetched.iter().enumerate())
        .filter(|(index, own)| own.is_home() && !reach.arrival(*index).is_referred);
    let homes: HashSet<(&str, &str)> = roots
        .map(|(index, root)| {
            let landing = redirect_chain(root.url.as_str(), |url| redirects.get(url).copied())
                .last()
                .unwrap_or_default();
            (without_www(hosts[index].as_str()), landing)
        })
        .collect();
    for (index, (capture, host)) in fetched.iter().zip(hosts).enumerate() {
        let (own, arrival) = (evidence.entry(host).or_default(), reach.arrival(index));
        own.is_reached |= arrival.is_linked || arrival.is_embedded || arrival.is_referred;
        if capture.is_page() && !arrival.is_embedded && !looks_like_advert(capture, host) {
            own.pages.insert(&capture.url[url::Position::BeforePath..]);
            let home = (without_www(host.as_str()), capture.url.as_str());
            own.has_home |= !arrival.is_referred && (capture.is_home() || homes.contains(&home));
        }
    }
    evidence
}

/// Whether a page's address marks it as an advert or a tracker's frame, put there by a script.
fn looks_like_advert(page: &Fetched, host: &Host) -> bool {
    const WORDS: &str = "ad adframe ads adserver adservice advert embed iframe pixel safeframe";
    // The last two labels are left out, since `.ad` is Andorra and `ad.nl` is a newspaper.
    let names = (host.as_str().rsplit('.').skip(2)).chain(page.url.path().split('/'));
    let is_network =
        host.as_str().contains("doubleclick.") || host.as_str().contains("googlesyndication.");
    is_network
        || names
            .into_iter()
            .any(|name| WORDS.split(' ').any(|word| word == name))
}

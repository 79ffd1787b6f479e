//! Captures that a snapshot has under `_hosts/`, although their host is a site.

use std::collections::{BTreeMap, BTreeSet};

use crate::address::{Host, SiteName};
use crate::error::Result;
use crate::import::reach::Reach;
use crate::import::run::Run;
use crate::import::sites::evident_sites;
use crate::snapshot::{Belief, Fetched, Seeds, Share};

/// Takes out of `share` what today's rules would not give it, and returns the shares of the other
/// sites. What its pages embed stays as well.
pub(super) fn take_out(share: &mut Share, is_format_1: bool, run: &Run<'_>) -> Result<Vec<Share>> {
    let hosts = Vec::from_iter(share.answers.iter().map(|own| Host::of(&own.url)));
    let all = || 0..hosts.len();
    let is_foreign = |index: usize| !share.hosts.contains(&hosts[index]);
    let foreign_pages =
        Vec::from_iter(all().filter(|&index| is_foreign(index) && share.answers[index].is_page()));
    if foreign_pages.is_empty() {
        return Ok(Vec::new());
    }
    let reach = Reach::of(&share.answers, &hosts, &|_| Ok(None), run.monitor)?;
    let mut owners: BTreeMap<&Host, SiteName> = BTreeMap::new();
    // Pages that the site does not link to show that the crawl was of their hosts as well.
    let has_unlinked_pages = || {
        let own = Vec::from_iter(all().filter(|&index| !is_foreign(index)));
        let near = reach.from(&own, |_| false);
        (foreign_pages.iter()).any(|page| near.binary_search(page).is_err())
    };
    if is_format_1 && has_unlinked_pages() {
        let evident = evident_sites(&share.answers, &hosts, &reach);
        let new = evident.filter(|host| !share.hosts.contains(host));
        owners.extend(new.map(|host| (host, SiteName::of(host))));
    }
    for host in BTreeSet::from_iter(foreign_pages.iter().map(|&index| &hosts[index])) {
        owners.extend((run.archive.site_of(host)?).map(|site| (host, site.name().clone())));
    }
    owners.retain(|_, site| *site != share.site);
    let is_stray = |index: usize| owners.contains_key(&hosts[index]);
    let copies = |indexes: Vec<usize>| -> Vec<Fetched> {
        indexes
            .into_iter()
            .map(|index| share.answers[index].clone())
            .collect()
    };
    let others = owners.iter().map(|(&host, site)| {
        let own = Vec::from_iter(all().filter(|&index| hosts[index] == *host));
        let (hosts, span) = (
            [host.clone()].into_iter().collect(),
            [share.start, share.end],
        );
        Share {
            date: share.date,
            dated: share.dated,
            is_incidental: true,
            sources: share.sources.clone(),
            seeds: Seeds::Recorded(Vec::new()),
            belief: Belief::Open,
            ..Share::new(
                site.clone(),
                hosts,
                span,
                copies(reach.from(&own, |_| true)),
            )
        }
    });
    let others = others.collect();
    share.answers = copies(reach.from(
        &Vec::from_iter(all().filter(|&index| !is_stray(index))),
        is_stray,
    ));
    Ok(others)
}

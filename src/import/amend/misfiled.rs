//! Captures that a snapshot has under `_hosts/`, although their host is a site of the archive.

use std::collections::{BTreeMap, BTreeSet};

use crate::address::{Host, SiteName};
use crate::error::Result;
use crate::import::reach::Reach;
use crate::import::run::Run;
use crate::snapshot::{Belief, Fetched, Seeds, Share};

/// Takes out of `share` what today's rules would not give it, and returns the shares of the other
/// sites. What its pages embed stays as well.
pub(super) fn take_out(share: &mut Share, run: &Run<'_>) -> Result<Vec<Share>> {
    let hosts = Vec::from_iter(share.answers.iter().map(|own| Host::of(&own.url)));
    let with_pages = (share.answers.iter().zip(&hosts))
        .filter(|(own, host)| own.is_page() && !share.hosts.contains(host));
    let mut owners: BTreeMap<&Host, SiteName> = BTreeMap::new();
    for host in BTreeSet::from_iter(with_pages.map(|(_, host)| host)) {
        let owner = run
            .archive
            .site_of(host)?
            .filter(|site| *site.name() != share.site);
        owners.extend(owner.map(|site| (host, site.name().clone())));
    }
    if owners.is_empty() {
        return Ok(Vec::new());
    }
    let is_stray = |index: usize| owners.contains_key(&hosts[index]);
    let reach = Reach::of(&share.answers, &hosts, &|_| Ok(None), run.monitor)?;
    let copies = |indexes: Vec<usize>| -> Vec<Fetched> {
        indexes
            .into_iter()
            .map(|index| share.answers[index].clone())
            .collect()
    };
    let all = || 0..hosts.len();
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

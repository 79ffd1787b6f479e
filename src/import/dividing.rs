//! Shares a crawl's captures out among its sites. None is left over.
//!
//! A site gets its own captures, what they embed, and the pages that they link to directly on hosts
//! that are no site. Links are followed no further, so the cost is linear in the crawl.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::heads::Heads;
use super::reach::{KnownLeads, Reach};
use super::run::Run;
use super::sites::{CrawledSite, Sites};
use crate::address::Host;
use crate::crawl::Crawl;
use crate::error::Result;
use crate::format::Coverage;
use crate::snapshot::{Belief, Evidence, Fetched, Seeds, Share, Twin};

const PASSED: &str = "kept under _hosts, because its own site has a later snapshot";

/// The crawl's notes go with the largest share, and so do the crawler's records of no one site's page.
pub(super) fn share_out(
    mut crawl: Crawl,
    fetched: Vec<Fetched>,
    run: &Run<'_>,
    heads: &Heads,
    known_leads: KnownLeads<'_>,
) -> Result<Vec<Share>> {
    let hosts = Vec::from_iter(fetched.iter().map(|capture| Host::of(&capture.url)));
    // Finding the links costs as much as the rest of an import, and one site has no need of them.
    let reach = OnceCell::new();
    let reach = || match reach.get() {
        Some(known) => Ok(known),
        None => Reach::of(&fetched, &hosts, known_leads, run.monitor)
            .map(|new| reach.get_or_init(|| new)),
    };
    let sites = Sites::of(&crawl, (&fetched, &hosts), reach, run, heads)?;
    for (capture, host) in fetched.iter().zip(&hosts) {
        if capture.is_page() && sites.passed.contains(host) && !sites.owners.contains_key(host) {
            crawl.notes.add(PASSED, &capture.url);
        }
    }
    let owners = Vec::from_iter(hosts.iter().map(|host| sites.owners.get(host).copied()));
    let mut parts = vec![Vec::new(); sites.found.len()];
    for (index, owner) in owners.iter().enumerate() {
        owner.iter().for_each(|&owner| parts[owner].push(index));
    }
    let crawled = sites.found.partition_point(|site| !site.is_incidental);
    let largest = (0..crawled).max_by_key(|&site| {
        (
            parts[site].len(),
            std::cmp::Reverse(&sites.found[site].name),
        )
    });
    let largest = largest.unwrap_or_default();
    let needs_links = crawled > 1
        || parts[crawled..]
            .iter()
            .flatten()
            .any(|&own| fetched[own].is_page());
    if needs_links {
        // An incidental share may make no snapshot, so its failures are kept elsewhere as well.
        let is_kept = |own: usize| {
            owners[own].is_some_and(|site| site < crawled || fetched[own].has_content())
        };
        add_reached(
            &mut parts,
            [crawled, largest],
            reach()?,
            (&hosts, &owners),
            is_kept,
        );
    }
    let copy = |part: &Vec<usize>| Vec::from_iter(part.iter().map(|&own| fetched[own].clone()));
    let mut answers = Vec::from_iter(parts[usize::from(!needs_links)..].iter().map(copy));
    if !needs_links {
        answers.insert(0, fetched);
    }

    let mut seeds = vec![Vec::new(); sites.found.len()];
    for seed in &crawl.seeds {
        let owner = sites
            .owners
            .get(&Host::of(seed))
            .copied()
            .filter(|&site| site < crawled);
        owner
            .or((crawled == 1).then_some(0))
            .into_iter()
            .for_each(|site| seeds[site].push(seed.clone()));
    }
    let all = sites.found.iter().zip(answers).zip(seeds);
    let mut shares = Vec::from_iter(all.map(|((site, answers), seeds)| Share {
        twin: match sites.with_content.contains(&site.host.twin()) {
            true => Twin::Apart,
            false if site.is_incidental => Twin::Unknown,
            false => Twin::Alias,
        },
        ..share_of(&crawl, site, answers, seeds)
    }));
    give_sources(&crawl, &mut shares, largest);
    for evidence in crawl.own_records.drain(..).map(Evidence::from) {
        let page = evidence
            .record
            .subject()
            .1
            .and_then(|page| page.parse().ok());
        let owner = page.and_then(|page| sites.owners.get(&Host::of(&page)).copied());
        let site = owner.filter(|&site| site < crawled).unwrap_or(largest);
        shares[site].evidence.push(evidence);
    }
    shares[largest].notes = std::mem::take(&mut crawl.notes);
    Ok(shares)
}

/// Adds to each site's own captures those that it reaches. What none reaches goes to the `crawled`
/// site that has the most from the same host, or else to the `largest`.
fn add_reached(
    parts: &mut [Vec<usize>],
    [crawled, largest]: [usize; 2],
    reach: &Reach,
    (hosts, owners): (&[Host], &[Option<usize>]),
    is_kept: impl Fn(usize) -> bool,
) {
    let is_on_a_site = |capture: usize| owners[capture].is_some();
    let mut is_taken = Vec::from_iter((0..hosts.len()).map(is_kept));
    let mut users: HashMap<&Host, (usize, usize)> = HashMap::default();
    for (site, part) in parts.iter_mut().enumerate() {
        *part = reach.from(part, is_on_a_site);
        let mut counts: HashMap<&Host, usize> = HashMap::default();
        for &capture in part.iter().filter(|_| site < crawled) {
            is_taken[capture] = true;
            *counts.entry(&hosts[capture]).or_default() += 1;
        }
        for (host, count) in counts {
            let most = users.entry(host).or_insert((count, site));
            *most = (*most).max((count, site));
        }
    }
    let mut rest = vec![Vec::new(); parts.len()];
    for capture in (0..hosts.len()).filter(|&capture| !is_taken[capture]) {
        rest[users
            .get(&hosts[capture])
            .map_or(largest, |(_, site)| *site)]
        .push(capture);
    }
    for (part, rest) in parts
        .iter_mut()
        .zip(rest)
        .filter(|(_, rest)| !rest.is_empty())
    {
        part.extend(reach.from(&rest, |_| true));
        part.sort_unstable();
        part.dedup();
    }
}

fn share_of(
    crawl: &Crawl,
    site: &CrawledSite,
    answers: Vec<Fetched>,
    seeds: Vec<url::Url>,
) -> Share {
    let hosts = [site.host.clone()].into_iter().collect();
    let mut share = Share::new(
        site.name.clone(),
        hosts,
        [crawl.start, crawl.end],
        Vec::new(),
    );
    if site.is_incidental {
        let times = || answers.iter().map(Fetched::time);
        (share.start, share.end) = times()
            .min()
            .zip(times().max())
            .unwrap_or((crawl.start, crawl.end));
        (share.is_incidental, share.seeds) = (true, Seeds::Recorded(Vec::new()));
    } else {
        (share.coverage, share.is_coverage_certain) =
            (crawl.coverage, crawl.coverage == Coverage::Partial);
        if !crawl.seeds.is_empty() {
            share.seeds = Seeds::Named(seeds);
        }
    }
    Share {
        answers,
        belief: Belief::Open,
        ..share
    }
}

/// Gives each share the sources that it has answers from, and renumbers the answers to match.
fn give_sources(crawl: &Crawl, shares: &mut [Share], largest: usize) {
    let source_of = |own: &Fetched| own.received.answer.source as usize;
    let used_by = |share: &Share| share.answers.iter().map(source_of).collect();
    let mut used: Vec<BTreeSet<usize>> = shares.iter().map(used_by).collect();
    let mut users = vec![0; crawl.sources.len()];
    // An incidental share may make no snapshot, so a source is imported without it.
    let counted = shares
        .iter()
        .zip(&used)
        .filter(|(share, _)| !share.is_incidental);
    (counted.flat_map(|(_, used)| used)).for_each(|&source| users[source] += 1);
    used[largest].extend((0..users.len()).filter(|&source| users[source] == 0));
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

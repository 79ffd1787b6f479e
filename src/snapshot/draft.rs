//! Settles all that is known of a snapshot before any page is parsed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashSet;
use rayon::prelude::*;

use super::dating::{
    is_copy, is_imported, is_late, is_overtaken, last_crawl, next_id, out_of_order, yield_to_newer,
};
use super::evidence::Evidence;
use super::negotiated;
use super::share::{Belief, Seeds, Share, Twin, compile};
use crate::address::{Host, Hosts, Key, matches_any};
use crate::error::Result;
use crate::format::{Counts, Coverage, Deletion, FORMAT_VERSION, SOFTWARE, Settings, Snapshot};
use crate::reconcile::{Grade, Received};
use crate::store::Head;

const EXCLUDED: &str = "left out by --exclude";

/// Each with its key, in the order of their capture.
pub(crate) type Answers = Vec<(Key, Box<Received>)>;

/// A snapshot that has its place in a site's history, and no counts or files yet.
pub(crate) struct Draft {
    pub snapshot: Snapshot,
    /// The site's settings from now on.
    pub remembered: Settings,
    pub answers: Answers,
    pub verdicts: BTreeMap<Key, Option<Deletion>>,
    pub belief: Belief,
    /// Whether the links may show that the crawl was cut short.
    pub may_be_short: bool,
    pub sources: Vec<PathBuf>,
    pub evidence: Vec<Evidence>,
}

impl Draft {
    /// `None` if the site has this share already.
    pub fn of(mut share: Share, head: &Head) -> Result<Option<Self>> {
        if is_imported(&head.snapshots, &share) {
            return Ok(None);
        }
        let settings = share.settings.applied_to(head.settings()?);
        let later = share.later_settings.take().unwrap_or_default();
        let remembered = later.applied_to(settings.clone());
        let hosts = hosts_of(&share, head);
        drop_excluded(&mut share, &settings.exclude)?;
        let mut seeds = seeds_of(&share, &hosts);
        let has_whole_page = share.has_whole_page();
        let answers = std::mem::take(&mut share.answers).into_par_iter();
        let mut answers: Vec<_> = answers.map(|own| (own.key(&hosts), own.received)).collect();
        negotiated::set_apart(&mut answers, &mut share, head);

        if share.date.is_none() && is_copy(&share, &answers, head)? {
            return Ok(None);
        }
        if share.is_incidental && !answers.iter().any(|(key, own)| is_news(key, own, head)) {
            return Ok(None);
        }
        let is_late = share.date.is_none() && is_late(&share, &answers, head);
        let (date, sources) = (share.time(), share.paths());
        let may_follow = is_late || is_overtaken(&share, &head.snapshots);
        let id = next_id(&head.snapshots, date, may_follow);
        let (Some(id), true) = (id, yield_to_newer(&mut share, &mut answers, head)?) else {
            return Err(out_of_order(head, date, &sources));
        };
        if let (true, Seeds::Unknown, Some(crawl)) =
            (is_late, &share.seeds, last_crawl(&head.snapshots))
        {
            seeds.clone_from(&crawl.seeds);
        }
        let answers: Answers = (answers.into_par_iter())
            .map(|(key, received)| (key, Box::new(received.logged_in(id))))
            .collect();
        let coverage = match share.coverage {
            // What came in the crawl's other files is not known to be gone.
            _ if is_late && !share.is_coverage_certain => Coverage::Partial,
            Coverage::Linked if !has_whole_page && !share.is_coverage_certain => Coverage::Partial,
            coverage => coverage,
        };
        let snapshot = Snapshot {
            format: FORMAT_VERSION,
            software: SOFTWARE.to_owned(),
            site: share.site,
            id,
            start: share.start,
            end: share.end,
            dated: share.dated,
            continued_at: share.continued_at,
            label: share.label,
            meta: share.meta,
            hosts,
            seeds,
            coverage,
            fell_short: false,
            suspect: None,
            trusted: share.belief == Belief::Trusted,
            settings,
            sources: Vec::from_iter(share.sources.into_iter().map(|source| source.record)),
            counts: Counts::default(),
            notes: share.notes,
            crawler_records: None,
            carried_seals: share.carried_seals,
            amendment: head.site.last_amendment()?,
            previous_seal: head.seal,
        };
        Ok(Some(Self {
            snapshot,
            remembered,
            answers,
            verdicts: share.verdicts,
            belief: share.belief,
            may_be_short: !share.is_coverage_certain,
            evidence: share.evidence,
            sources,
        }))
    }
}

/// The hosts that count as the site from now on (rule K6).
pub(super) fn hosts_of(share: &Share, head: &Head) -> Hosts {
    // Stored pages resolve their links against the host that they were captured on.
    let former = head.snapshots.former_hosts();
    let twin = share.hosts.iter().next().map(Host::twin);
    let known = head.snapshots.last().into_iter();
    let aliases = (known.flat_map(|newest| newest.hosts.iter()))
        .filter(|host| share.twin == Twin::Unknown || Some(*host) != twin.as_ref());
    let new_alias =
        (twin.iter()).filter(|twin| share.twin == Twin::Alias && !has_own_files(head, twin));
    let all = share.hosts.iter().chain(former).chain(aliases);
    all.chain(new_alias).cloned().collect()
}

/// Whether the site has stored files of `host` apart from its own, under `_hosts`.
fn has_own_files(head: &Head, host: &Host) -> bool {
    let files = head
        .catalogue
        .values()
        .filter(|entry| entry.file().is_some());
    let mut foreign = files
        .skip_while(|entry| entry.key.as_str() < "//")
        .map_while(|entry| entry.key.parts().other_host);
    foreign.any(|other| other == host.as_str())
}

/// Whether an answer would change what the site has at its URL.
fn is_news(key: &Key, received: &Received<()>, head: &Head) -> bool {
    let known = head
        .catalogue
        .get(key)
        .filter(|entry| entry.file().is_some());
    match received.grade {
        _ if key.parts().other_host.is_some() || key.as_str() == "/robots.txt" => false,
        Grade::Whole | Grade::CutOff | Grade::Empty => {
            known.is_none_or(|entry| entry.answer.body.sha256 != received.answer.body.sha256)
        }
        grade => {
            known.is_some()
                && (grade == Grade::Redirect || matches!(received.answer.status, 404 | 410))
                && received.redirect.as_ref().is_none_or(|to| {
                    let hosts = head.snapshots.last().map(|newest| &newest.hosts);
                    hosts.and_then(|hosts| hosts.key_of_recorded(to)).as_ref() != Some(key)
                })
        }
    }
}

fn drop_excluded(share: &mut Share, patterns: &[String]) -> Result<()> {
    let patterns = compile(patterns)?;
    leave_out(share, EXCLUDED, &|url| matches_any(&patterns, url));
    Ok(())
}

/// Takes some URLs out of a share, and counts them in a `note` that does not name them.
pub(super) fn leave_out(share: &mut Share, note: &str, is_excluded: &dyn Fn(&str) -> bool) {
    let mut has_lost_page = false;
    for dropped in (share.answers).extract_if(.., |own| is_excluded(own.url.as_str())) {
        share.notes.add(note, &dropped.url);
        has_lost_page |= dropped.is_page();
    }
    share.evidence.retain(|own| match own.record.subject() {
        (_, Some(page)) => !is_excluded(page),
        // Scoop does not say which page its pictures and copies are of.
        (_, None) => !(has_lost_page && own.record.uri.starts_with("file:")),
    });
    share.notes.withhold(is_excluded);
    if let Seeds::Named(urls) | Seeds::Recorded(urls) = &mut share.seeds {
        urls.retain(|url| !is_excluded(url.as_str()));
    }
}

fn seeds_of(share: &Share, hosts: &Hosts) -> Vec<Key> {
    let first_page = share.entrance();
    let urls = match &share.seeds {
        Seeds::Unknown => Vec::from_iter(first_page),
        Seeds::Named(urls) => urls.iter().chain(first_page).collect(),
        Seeds::Recorded(urls) => urls.iter().collect(),
    };
    let mut seen = HashSet::default();
    let keys = urls.into_iter().map(|url| hosts.key(url));
    keys.filter(|key| seen.insert(key.clone())).collect()
}

//! Which of a crawl's captures a site reaches, by link, embed, redirect or referrer.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::{Host, Key, Tag, without_www};
use crate::error::Result;
use crate::format::Answer;
use crate::monitor::Monitor;
use crate::reconcile::{Grade, Received, rewritable_kind};
use crate::snapshot::{Fetched, parse_all};
use crate::store::{Bytes, Urls};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    /// A link to another host. Links within a host change nothing, and are not kept.
    Hyperlink,
    Embed,
    /// It is whatever led to it.
    Redirect,
}

/// The URLs that a document links to, each with whether it is embedded.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Leads {
    /// Stands for the URL, type and charset that the document was parsed under.
    pub read_as: Tag,
    pub targets: Vec<(Tag, bool)>,
}

/// The leads of a body, if it has been parsed before.
pub(super) type KnownLeads<'a> = &'a (dyn Fn(&Bytes) -> Result<Option<Leads>> + Sync);

/// The links between the captures of one crawl, which are known by their indexes.
#[derive(Debug)]
pub(super) struct Reach {
    /// By capture: the steps to URLs, each URL known by its first capture.
    steps: Vec<Vec<(u32, Step)>>,
    /// By capture: the next capture of the same URL.
    again: Vec<Option<u32>>,
    /// By capture: how other hosts lead to its URL.
    arrivals: Vec<Arrival>,
}

/// How a crawl came to a URL from other hosts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arrival {
    pub is_linked: bool,
    /// A document embeds it, or a script did, as its referrer shows.
    pub is_embedded: bool,
    /// The crawler names a page of another host as what led to it.
    pub is_referred: bool,
}

impl Reach {
    /// `hosts` are those of the captures.
    pub fn of(
        fetched: &[Fetched],
        hosts: &[Host],
        known: KnownLeads<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let mut first: HashMap<Tag, u32> = HashMap::default();
        let mut again = vec![None; fetched.len()];
        for (index, capture) in fetched.iter().enumerate().rev() {
            again[index] = first.insert(tag_of(&capture.url), index as u32);
        }
        let capture_of = |url: &Url| first.get(&tag_of(url)).copied();
        let capture_at = |url: &str| capture_of(&Url::parse(url).ok()?);
        let are_apart = |a: usize, b: u32| bare(&hosts[a]) != bare(&hosts[b as usize]);

        let steps = with_leads(fetched, known, monitor, |index, leads| {
            let steps = leads.targets.into_iter().filter_map(|(url, is_embed)| {
                let target = *first.get(&url)?;
                match is_embed {
                    true => Some((target, Step::Embed)),
                    false => are_apart(index, target).then_some((target, Step::Hyperlink)),
                }
            });
            Vec::from_iter(steps)
        })?;
        let mut steps = Vec::from_iter(steps.into_iter().map(Option::unwrap_or_default));
        let mut arrivals = vec![Arrival::default(); fetched.len()];
        let mut linked: HashSet<u32> = (steps.iter().flatten())
            .filter_map(|(target, step)| (*step == Step::Hyperlink).then_some(*target))
            .collect();
        for (index, capture) in fetched.iter().enumerate() {
            let target = capture.received.redirect.as_deref().and_then(capture_at);
            steps[index].extend(target.map(|target| (target, Step::Redirect)));
            let own = capture_of(&capture.url).unwrap_or_default();
            // A browser keeps the referrer through a redirect.
            linked.extend(
                target.filter(|_| linked.contains(&own) || are_apart(index, target.unwrap_or(own))),
            );
            let Some(referrer) = capture.referrer.as_deref().and_then(capture_of) else {
                continue;
            };
            let is_visit = capture.is_page() || capture.received.redirect.is_some();
            let is_from_afar =
                are_apart(index, referrer) && fetched[referrer as usize].has_content();
            arrivals[index].is_referred = is_from_afar;
            let step = match is_visit {
                true if !is_from_afar => continue,
                true if linked.contains(&own) => Step::Hyperlink,
                // With no link to it, a script has put it in a frame.
                _ => Step::Embed,
            };
            steps[referrer as usize].push((index as u32, step));
        }
        for (index, steps) in steps.iter().enumerate() {
            for &(target, step) in steps.iter().filter(|(target, _)| are_apart(index, *target)) {
                arrivals[target as usize].is_embedded |= step == Step::Embed;
                arrivals[target as usize].is_linked |= step != Step::Embed;
            }
        }
        for index in 0..fetched.len() {
            if let Some(next) = again[index] {
                arrivals[next as usize].is_embedded |= arrivals[index].is_embedded;
                arrivals[next as usize].is_linked |= arrivals[index].is_linked;
            }
        }
        Ok(Self {
            steps,
            again,
            arrivals,
        })
    }

    pub fn arrival(&self, capture: usize) -> Arrival {
        self.arrivals[capture]
    }

    /// What `starts` embed, and what they link to directly unless that `is_on_a_site`, with all that
    /// those embed in turn. It includes `starts`, and is sorted.
    pub fn from(&self, starts: &[usize], is_on_a_site: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut seen: HashSet<(usize, Option<Step>)> =
            starts.iter().map(|&own| (own, None)).collect();
        let mut queue = Vec::from_iter(seen.iter().copied());
        while let Some((capture, arrival)) = queue.pop() {
            let steps =
                self.steps[capture]
                    .iter()
                    .filter_map(|&(next, step)| match (step, arrival) {
                        (Step::Embed, _) => Some((next, step)),
                        (Step::Hyperlink | Step::Redirect, None) => Some((next, Step::Hyperlink)),
                        (Step::Redirect, Some(arrival)) => Some((next, arrival)),
                        (Step::Hyperlink, Some(_)) => None,
                    });
            for (next, step) in steps.chain(self.again[capture].zip(arrival)) {
                let next = next as usize;
                if (step == Step::Embed || !is_on_a_site(next)) && seen.insert((next, Some(step))) {
                    queue.push((next, Some(step)));
                }
            }
        }
        let mut reached: Vec<usize> = seen.into_iter().map(|(capture, _)| capture).collect();
        reached.sort_unstable();
        reached.dedup();
        reached
    }
}

fn bare(host: &Host) -> &str {
    without_www(host.as_str())
}

fn tag_of(url: &Url) -> Tag {
    Tag::of(Key::global(url))
}

/// For each capture that is a document, what `keep` makes of its index and leads. A document is parsed
/// unless they are `known`.
pub(super) fn with_leads<T: Send>(
    fetched: &[Fetched],
    known: KnownLeads<'_>,
    monitor: &dyn Monitor,
    keep: impl Fn(usize, Leads) -> T + Sync,
) -> Result<Vec<Option<T>>> {
    let is_document = |received: &Received<()>| {
        received.grade >= Grade::CutOff && rewritable_kind(&received.answer).is_some()
    };
    let read_as = |answer: &Answer<()>| Tag::of((&answer.url, &answer.media_type, &answer.charset));
    let recall = |(index, Fetched { received, .. }): (usize, &Fetched)| {
        let leads = is_document(received).then(|| known(&received.bytes));
        let leads = leads.transpose()?.flatten();
        Ok(leads
            .filter(|leads| leads.read_as == read_as(&received.answer))
            .map(|leads| keep(index, leads)))
    };
    let mut kept: Vec<Option<T>> = fetched
        .par_iter()
        .enumerate()
        .map(recall)
        .collect::<Result<_>>()?;

    let unread = (fetched.iter().enumerate())
        .filter(|(index, capture)| kept[*index].is_none() && is_document(&capture.received))
        .map(|(index, capture)| {
            (
                index,
                &capture.received.answer,
                capture.received.bytes.clone(),
            )
        });
    let urls = Urls::default();
    let scanned = parse_all(&Vec::from_iter(unread), &urls, monitor, |_, links| {
        Ok(links)
    })?;
    let tag = |url: &Arc<str>| Some(tag_of(&Url::parse(url).ok()?));
    let tags: Vec<Option<Tag>> = urls.list().par_iter().map(tag).collect();
    for (index, links) in scanned {
        let targets = links
            .iter()
            .filter_map(|link| Some((tags[link.url()?]?, link.is_embed())));
        let mut targets = Vec::from_iter(targets);
        targets.sort_unstable();
        targets.dedup();
        let read_as = read_as(&fetched[index].received.answer);
        kept[index] = Some(keep(index, Leads { read_as, targets }));
    }
    Ok(kept)
}

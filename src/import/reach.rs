//! Which of a crawl's captures a site reaches, by link, embed, redirect or referrer.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::{Host, Key, Tag};
use crate::error::Result;
use crate::format::Answer;
use crate::monitor::Monitor;
use crate::reconcile::{Grade, Received, rewritable_kind};
use crate::snapshot::{Fetched, parse_all};
use crate::store::{Bytes, Urls};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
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
    embedded: Vec<bool>,
}

impl Reach {
    /// A capture that `is_placed` is on a site's own host. Hyperlinks to those, which are most
    /// links, can change nothing and are not kept.
    pub fn of(
        fetched: &[Fetched],
        is_placed: &[bool],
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

        let steps = with_leads(fetched, known, monitor, |leads| {
            let steps = leads.targets.into_iter().filter_map(|(url, is_embed)| {
                let target = *first.get(&url)?;
                match is_embed {
                    true => Some((target, Step::Embed)),
                    false => (!is_placed[target as usize]).then_some((target, Step::Hyperlink)),
                }
            });
            Vec::from_iter(steps)
        })?;
        let mut steps = Vec::from_iter(steps.into_iter().map(Option::unwrap_or_default));
        for (index, capture) in fetched.iter().enumerate() {
            let target = capture.received.redirect.as_deref().and_then(capture_at);
            steps[index].extend(target.map(|target| (target, Step::Redirect)));
            if let Some(referrer) = capture.referrer.as_deref().and_then(capture_of) {
                let is_visit = capture.is_page() || capture.received.redirect.is_some();
                let step = if is_visit {
                    Step::Hyperlink
                } else {
                    Step::Embed
                };
                steps[referrer as usize].push((index as u32, step));
            }
        }
        let mut embedded = vec![false; fetched.len()];
        for (target, _) in steps
            .iter()
            .flatten()
            .filter(|(_, step)| *step == Step::Embed)
        {
            embedded[*target as usize] = true;
        }
        Ok(Self {
            steps,
            again,
            embedded,
        })
    }

    pub fn is_embedded(&self, capture: usize) -> bool {
        self.embedded[capture]
    }

    /// The captures in `starts` and all that they reach, sorted. A capture that `is_elsewhere`,
    /// on another site, is reached only by embedding it.
    pub fn from(&self, starts: &[usize], is_elsewhere: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut seen: foldhash::HashSet<(usize, Step)> = starts
            .iter()
            .map(|&capture| (capture, Step::Hyperlink))
            .collect();
        let mut queue: Vec<(usize, Step)> = seen.iter().copied().collect();
        while let Some((capture, arrival)) = queue.pop() {
            let repeat = self.again[capture].map(|next| (next, arrival));
            for (next, step) in self.steps[capture].iter().copied().chain(repeat) {
                let (next, step) = (
                    next as usize,
                    if step == Step::Redirect {
                        arrival
                    } else {
                        step
                    },
                );
                if (step == Step::Embed || !is_elsewhere(next)) && seen.insert((next, step)) {
                    queue.push((next, step));
                }
            }
        }
        let mut reached: Vec<usize> = seen.into_iter().map(|(capture, _)| capture).collect();
        reached.sort_unstable();
        reached.dedup();
        reached
    }
}

fn tag_of(url: &Url) -> Tag {
    Tag::of(Key::global(url))
}

/// For each capture that is a document, what `keep` makes of its leads. A document is parsed
/// unless they are `known`.
pub(super) fn with_leads<T: Send>(
    fetched: &[Fetched],
    known: KnownLeads<'_>,
    monitor: &dyn Monitor,
    keep: impl Fn(Leads) -> T + Sync,
) -> Result<Vec<Option<T>>> {
    let is_document = |received: &Received<()>| {
        received.grade >= Grade::CutOff && rewritable_kind(&received.answer).is_some()
    };
    let read_as = |answer: &Answer<()>| Tag::of((&answer.url, &answer.media_type, &answer.charset));
    let recall = |Fetched { received, .. }: &Fetched| {
        let leads = is_document(received).then(|| known(&received.bytes));
        let leads = leads.transpose()?.flatten();
        Ok(leads
            .filter(|leads| leads.read_as == read_as(&received.answer))
            .map(&keep))
    };
    let mut kept: Vec<Option<T>> = fetched.par_iter().map(recall).collect::<Result<_>>()?;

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
        kept[index] = Some(keep(Leads { read_as, targets }));
    }
    Ok(kept)
}

/// Whether a page that nothing links to is an advert or a tracker's frame, put there by a script.
pub(super) fn looks_like_advert(page: &Fetched) -> bool {
    const WORDS: [&str; 12] = [
        "ad",
        "adframe",
        "ads",
        "adserver",
        "adservice",
        "advert",
        "doubleclick",
        "embed",
        "googlesyndication",
        "iframe",
        "pixel",
        "safeframe",
    ];
    let (host, path) = (Host::of(&page.url), page.url.path());
    // The last label is left out, since `.ad` is Andorra.
    let labels = host.as_str().rsplit('.').skip(1);
    page.referrer.is_some()
        || labels
            .chain(path.split('/'))
            .any(|word| WORDS.contains(&word))
}

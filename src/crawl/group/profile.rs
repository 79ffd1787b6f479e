//! What grouping needs to know about a part.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use url::Url;

use crate::address::{Host, Key, Tag};
use crate::crawl::Capture;
use crate::crawl::warc::Contents;

#[derive(Default)]
pub(super) struct Profile {
    /// Stands for all its captures, if it has any, however they are packed.
    pub identity: Option<Tag>,
    /// Every URL that was answered with success.
    pub got: HashSet<Tag>,
    /// Its pages or, if it has none, all its URLs.
    pub subjects: HashSet<Tag>,
    pub has_pages: bool,
    /// The first of the subjects, and the page that led to it.
    pub entrance: Option<Tag>,
    pub referrer: Option<Tag>,
    /// The crawler's own seeds.
    pub seeds: Vec<Tag>,
    /// It has a seed, or enters a site at its root with no referrer.
    pub sets_out: bool,
    /// The hosts of its seeds, of its entrance, and of the most subjects.
    pub main_hosts: Vec<Host>,
    pub hosts: HashSet<Host>,
}

impl Profile {
    pub fn of(contents: &Contents) -> Self {
        let tagged: Vec<(Tag, &Capture)> = (contents.entries.par_iter())
            .map(|entry| &entry.capture)
            .filter(|capture| capture.url.path() != "/robots.txt")
            .map(|capture| (tag(&capture.url), capture))
            .collect();
        let pages: Vec<_> = (tagged.par_iter().copied())
            .filter(|(_, capture)| capture.is_page())
            .collect();
        let has_pages = !pages.is_empty();
        let subjects = if has_pages { &pages } else { &tagged };
        let mut counts: BTreeMap<Host, usize> = BTreeMap::new();
        for (_, capture) in subjects {
            *counts
                .entry(Host::of(&capture.url).without_www())
                .or_default() += 1;
        }
        let entrance = subjects.first().map(|(_, capture)| *capture);
        let first = entrance.or(contents.entries.first().map(|entry| &entry.capture));
        let starts = contents.seeds.iter().chain(first.map(|first| &first.url));
        let commonest = counts.iter().max_by_key(|(_, count)| **count);
        let referrer = entrance.and_then(|entrance| entrance.referrer.as_deref());
        let is_root = entrance.is_some_and(|entrance| entrance.url.path() == "/");
        let identity = contents.entries.iter().fold(None, |so_far, entry| {
            let Capture {
                url, time, status, ..
            } = &entry.capture;
            let body = entry.capture.content.payload().map(|body| body.sha256);
            Some(Tag::of((so_far, url, time, status, body)))
        });
        Self {
            identity,
            got: (tagged.iter().filter(|(_, capture)| capture.is_success()))
                .map(|(tag, _)| *tag)
                .collect(),
            subjects: subjects.iter().map(|(tag, _)| *tag).collect(),
            has_pages,
            entrance: entrance.map(|entrance| tag(&entrance.url)),
            referrer: referrer.map(tag),
            seeds: contents.seeds.iter().map(tag).collect(),
            sets_out: !contents.seeds.is_empty() || (is_root && referrer.is_none()),
            main_hosts: (starts.map(|url| Host::of(url).without_www()))
                .chain(commonest.map(|(host, _)| host.clone()))
                .collect(),
            hosts: counts.into_keys().collect(),
        }
    }

    /// Whether it may be a file of images from elsewhere, or of the crawler's logs.
    pub fn is_unplaced(&self) -> bool {
        !self.has_pages && !self.sets_out
    }
}

fn tag(url: &Url) -> Tag {
    Tag::of(Key::global(url))
}

//! Which URLs each of a site's current documents links to.
//!
//! It is a cache: a document that it lacks is parsed again.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::cache::Streamed;
use super::{Site, Transaction, cache};
use crate::address::Key;
use crate::error::Result;
use crate::format::Digest;
use crate::mutex::locked;

const CACHE_NAME: &str = "links.bin";

/// The number of a URL in [`Urls`], and whether the document embeds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link(u32);

impl Link {
    /// Holds the place of a reference that leads to no web address.
    pub const NOT_WEB: Self = Self(u32::MAX);

    pub fn new(url: usize, is_embed: bool) -> Self {
        Self((url as u32) << 1 | u32::from(is_embed))
    }

    pub fn url(self) -> Option<usize> {
        (self != Self::NOT_WEB).then_some(self.0 as usize >> 1)
    }

    pub fn is_embed(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Numbers absolute URLs. The numbers depend on thread timing, so nothing written may use them.
#[derive(Debug, Default)]
pub(crate) struct Urls(Mutex<IndexSet<Arc<str>, RandomState>>);

impl Urls {
    pub fn number(&self, url: &str) -> usize {
        let mut urls = locked(&self.0);
        (urls.get_index_of(url)).unwrap_or_else(|| urls.insert_full(url.into()).0)
    }

    pub fn extend<'a>(&self, urls: impl Iterator<Item = &'a Arc<str>>) {
        locked(&self.0).extend(urls.cloned());
    }

    /// The URLs, indexed by number.
    pub fn list(&self) -> Vec<Arc<str>> {
        locked(&self.0).iter().cloned().collect()
    }
}

#[derive(Debug, Default)]
pub(crate) struct LinkGraph {
    pub urls: Urls,
    pub links: HashMap<Key, Box<[Link]>>,
}

/// The URLs in use, sorted, and each document's sorted links as steps from one to the next.
type Cached = (Vec<Arc<str>>, Vec<(Key, Vec<u32>)>);

impl LinkGraph {
    pub(super) fn load(site: &Site, seal: Digest) -> Self {
        let cached = cache::read_binary::<Cached>(site, CACHE_NAME, seal);
        let (urls, documents) = cached.unwrap_or_default();
        let links = documents.into_iter().map(|(key, steps)| {
            let sums = steps.into_iter().scan(0, |sum, step| {
                *sum += step;
                Some(Link(*sum))
            });
            (key, sums.collect())
        });
        Self {
            urls: Urls(Mutex::new(urls.into_iter().collect())),
            links: links.collect(),
        }
    }

    pub(super) fn save(&self, transaction: &Transaction<'_>, seal: Digest) -> Result<()> {
        let urls = locked(&self.urls.0);
        let mut is_used = vec![false; urls.len()];
        for url in self.links.values().flatten().filter_map(|link| link.url()) {
            is_used[url] = true;
        }
        let mut used: Vec<usize> = (0..urls.len()).filter(|&url| is_used[url]).collect();
        used.sort_unstable_by_key(|&url| &urls[url]);
        let mut rank = vec![0; urls.len()];
        for (position, &url) in used.iter().enumerate() {
            rank[url] = position;
        }

        let steps = |links: &[Link]| {
            let renumber = |link: &Link| Some(Link::new(rank[link.url()?], link.is_embed()).0);
            let mut sorted: Vec<u32> = links.iter().filter_map(renumber).collect();
            sorted.sort_unstable();
            sorted.dedup();
            for index in (1..sorted.len()).rev() {
                sorted[index] -= sorted[index - 1];
            }
            sorted
        };
        let mut documents = Vec::from_iter(&self.links);
        documents.sort_unstable_by_key(|(key, _)| *key);
        let cached = (
            Streamed(used.iter().map(|&url| &urls[url])),
            Streamed(documents.iter().map(|(key, links)| (key, steps(links)))),
        );
        cache::write_binary(transaction, CACHE_NAME, seal, &cached)
    }
}

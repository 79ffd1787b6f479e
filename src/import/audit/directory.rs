//! Which sites have to do with a source or a host, from the snapshots' own files alone.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::address::{Host, SiteName};
use crate::error::Result;
use crate::format::{Digest, Time};
use crate::store::Site;

#[derive(Default)]
pub(super) struct Directory {
    /// By the SHA-256 of a source, the sites that took it in, even if they have since dropped it.
    by_source: HashMap<Digest, BTreeSet<SiteName>>,
    /// By a crawl's first and last capture, which a repacked copy of its source shares.
    by_span: HashMap<[Time; 2], BTreeSet<SiteName>>,
    by_host: HashMap<Host, BTreeSet<SiteName>>,
}

impl Directory {
    pub fn add(&mut self, site: &Site) -> Result<()> {
        let enter = |names: &mut BTreeSet<SiteName>| names.insert(site.name().clone());
        let mut crawls = Vec::new();
        for snapshot in site.snapshots()? {
            for host in snapshot.hosts.iter() {
                enter(self.by_host.entry(host.clone()).or_default());
            }
            crawls.push(([snapshot.start, snapshot.end], snapshot.sources));
        }
        let dropped = site.dropped()?.into_iter();
        crawls.extend(dropped.map(|crawl| ([crawl.start, crawl.end], crawl.sources)));
        for (span, sources) in crawls {
            enter(self.by_span.entry(span).or_default());
            for source in sources {
                enter(self.by_source.entry(source.sha256).or_default());
            }
        }
        Ok(())
    }

    pub fn has_source(&self, sha256: Digest) -> bool {
        self.by_source.contains_key(&sha256)
    }

    pub fn sites_on(&self, host: &Host) -> impl Iterator<Item = &SiteName> {
        self.by_host.get(host).into_iter().flatten()
    }

    pub fn sites_from(
        &self,
        sources: impl Iterator<Item = Digest>,
        span: [Time; 2],
    ) -> BTreeSet<SiteName> {
        let named = sources.filter_map(|sha256| self.by_source.get(&sha256));
        named
            .chain(self.by_span.get(&span))
            .flatten()
            .cloned()
            .collect()
    }
}

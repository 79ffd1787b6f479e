//! What the archivist can ask of an import.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use crate::address::Host;
use crate::error::Result;
use crate::format::{Coverage, LinkMode, When};
use crate::snapshot::{Belief, Overrides, Patterns, Share};

/// How to import. Start from `ImportOptions::default()` and set what differs.
///
/// A site remembers `links`, `plain`, `search`, `ignore` and `exclude`: `None` keeps what it had,
/// and patterns are added to those that it had. It does so even if it has the sources already.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The hosts that are sites, in place of those that each crawl set out from. `OLD=NEW`
    /// continues the site `OLD` on the host `NEW`.
    pub sites: Vec<String>,
    /// Dates the snapshot at the start of this period, whatever the crawl says.
    pub date: Option<When>,
    /// A name for the snapshot.
    pub label: Option<String>,
    /// Facts to record with the snapshot.
    pub meta: BTreeMap<String, String>,
    /// What it means that the crawl lacks a URL. By default, what the source implies.
    pub coverage: Option<Coverage>,
    /// Takes all the sources as one crawl.
    pub one_crawl: bool,
    /// Takes what is readable from damaged and unfinished crawls, as partial snapshots.
    pub salvage: bool,
    /// Believes a crawl even if the crawler evidently did not get the site.
    pub trust: bool,
    /// Puts crawls that are older than their site's newest snapshot in their place, by an amendment.
    pub insert: bool,
    /// Regular expressions for text in a page's source whose changes make no new version.
    pub ignore: Vec<String>,
    /// Regular expressions for URLs that are never stored.
    pub exclude: Vec<String>,
    /// How hyperlinks keep the reader on a date.
    pub links: Option<LinkMode>,
    /// Whether pages only have their links rewritten, with nothing put into them.
    pub plain: Option<bool>,
    /// Whether the site has a search index. A new site has.
    pub search: Option<bool>,
    /// The number of threads; by default one for each core. The archive does not depend on it.
    pub jobs: Option<NonZeroUsize>,
    /// Reads, plans and reports, and writes nothing.
    pub dry_run: bool,
    /// Leaves the root's list of sites to a later [`Archive::reindex_root`](crate::Archive::reindex_root).
    pub skip_root: bool,
    /// `sites` cannot be a slip, so they hold even if the crawl has only what they embed.
    pub(crate) sites_are_certain: bool,
}

/// One value of [`ImportOptions::sites`].
#[derive(Clone, Debug)]
pub(super) struct NamedSite {
    pub host: Host,
    pub continues: Option<Host>,
    pub is_certain: bool,
}

impl ImportOptions {
    pub(super) fn named_sites(&self) -> Result<Vec<NamedSite>> {
        let named = |typed: &String| {
            // An equals sign after a question mark belongs to a pasted URL.
            let pair = typed.split_once('=').filter(|(old, _)| !old.contains('?'));
            Ok(NamedSite {
                host: Host::parse_typed(pair.map_or(typed, |(_, new)| new))?,
                continues: pair.map(|(old, _)| Host::parse_typed(old)).transpose()?,
                is_certain: self.sites_are_certain,
            })
        };
        self.sites.iter().map(named).collect()
    }

    /// Puts what the archivist asked for on top of what a share says.
    pub(super) fn apply_to(&self, share: &mut Share) {
        if let (None, Some(date)) = (share.date, self.date) {
            (share.date, share.dated) = (Some(date.start()), true);
        }
        if share.carried_seals.is_empty() {
            share.label = self.label.clone().or(share.label.take());
        }
        match share.belief {
            Belief::Open if self.trust => share.belief = Belief::Trusted,
            // The recorder's user saw each page.
            Belief::Open if self.sites_are_certain => share.belief = Belief::Trusted,
            _ => {}
        }
        share.meta.extend(self.meta.clone());
        if !share.is_coverage_certain {
            share.coverage = self.coverage.unwrap_or(share.coverage);
        }
        let asked = self.overrides();
        share.settings.extend(&asked);
        if let Some(later) = &mut share.later_settings {
            later.extend(&asked);
        }
    }

    /// What sites are to remember.
    pub(super) fn overrides(&self) -> Overrides {
        Overrides {
            links: self.links,
            plain: self.plain,
            search: self.search,
            added: Patterns {
                ignore: self.ignore.clone(),
                exclude: self.exclude.clone(),
                alert: Vec::new(),
            },
            withdrawn: Patterns::default(),
            is_whole: false,
        }
    }
}

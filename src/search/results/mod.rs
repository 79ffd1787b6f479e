//! Searching an archive: the question goes to each site, and the answers are put in one order.

mod candidates;
mod dating;
mod matching;
mod site;
mod snippet;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use self::site::{Match, SiteSearch};
pub use self::snippet::Snippet;
use super::query::{SearchOrder, SearchQuery};
use crate::address::SiteName;
use crate::error::{Error, Result};
use crate::format::{SnapshotId, Time};
use crate::store::{Archive, Site};

/// Where and when an archive had some text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SearchResults {
    /// One for each URL, up to the query's limit.
    pub hits: Vec<SearchHit>,
    /// How many hits there are without the limit.
    pub total: usize,
    /// For the date of every snapshot, how many pages had the text when they were last confirmed,
    /// whatever the query's date.
    pub pages_by_date: BTreeMap<Time, usize>,
    /// The sites with snapshots that have no index and were not searched, and how many.
    pub unindexed: BTreeMap<SiteName, usize>,
    /// The sites that answered. Each has pages under the query's path, and a crawl for its date.
    pub searched: Vec<SearchedSite>,
    /// The sites that were not searched, because their first crawl is after the query's date.
    pub too_late: Vec<SiteName>,
}

/// The crawls of one site that an answer rests on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SearchedSite {
    /// The site's folder.
    pub site: SiteName,
    /// When its first crawl began.
    pub first: Time,
    /// When the last crawl that was used began.
    pub last: Time,
    /// Whether the site has no crawl after that.
    pub is_latest: bool,
    /// How many of the pages searched it did not confirm. Their last copies stood in.
    pub unconfirmed: usize,
}

/// How a page came to be without the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SearchEnding {
    /// The page stayed, and the text was edited away.
    Edited,
    /// The page moved, and had the text at its new address.
    Moved,
    /// The page moved, and did not have the text there.
    MovedAndEdited,
    /// Its address redirected to another page.
    Redirected,
    /// The page was deleted.
    Deleted,
    /// Nothing linked to it any longer.
    Unlinked,
    /// What came next has no text that could be searched.
    NoText,
}

/// A page that had the text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SearchHit {
    /// The site's folder.
    pub site: SiteName,
    /// The URL as it was captured.
    pub url: String,
    /// When the page was first captured with the text.
    pub first: Time,
    /// The `last` of its last period.
    pub last: Time,
    /// The unbroken periods from `first` to `last`, oldest first.
    pub periods: Vec<SearchPeriod>,
    /// How the last period ended, if it has.
    pub ended: Option<SearchEnding>,
    /// Where the page then moved or redirected to.
    pub new_url: Option<String>,
    /// Why the crawl of the query's date, or else the latest, did not confirm that it had the text.
    pub unconfirmed: Option<String>,
    /// When the text of `title` and `snippet` was captured.
    pub captured: Time,
    /// The page of a PDF file that `snippet` is from, counted from 1.
    pub page: Option<usize>,
    /// Where `title` and `snippet` are from: the snapshot that answers for the query's date, or
    /// else that of `first`.
    pub snapshot: SnapshotId,
    /// The page's title.
    pub title: Option<String>,
    /// The first match.
    pub snippet: Snippet,
}

/// Consecutive snapshots in which a page has the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SearchPeriod {
    /// When the first captured the page.
    pub first: Time,
    /// When the last that confirmed the page captured it or, if it found the text as before, when its crawl began.
    pub last: Time,
    /// When the page was found without the text. `None` if it has not been yet.
    pub gone: Option<Time>,
}

impl Archive {
    /// Finds text in the titles and visible text of pages, text files and documents, at all dates.
    pub fn search(&self, query: &SearchQuery) -> Result<SearchResults> {
        let all = self.select(query.site.as_deref())?;
        let sites: Vec<Site> = match query.at {
            Some(when) => (self.select_at(query.site.as_deref(), when)?.into_iter())
                .map(|(site, _)| site)
                .collect(),
            None => all.clone(),
        };
        let is_late = |site: &&Site| query.at.is_some_and(|when| site.id_at(when).is_none());
        let too_late = Vec::from_iter(all.iter().filter(is_late).map(|site| site.name().clone()));
        let searches = sites.iter().map(|site| SiteSearch::open(site, query));
        let searches: Vec<SiteSearch> = searches.collect::<Result<_>>()?;
        let unindexed = unindexed(&sites, &searches)?;

        let mut found: Vec<(usize, Match)> = Vec::new();
        for (site, search) in searches.iter().enumerate() {
            found.extend(search.find()?.into_iter().map(|page| (site, page)));
        }
        let pages_by_date = pages_by_date(&searches, &found);
        found.retain(|(site, page)| searches[*site].shown(page).is_some());
        let total = found.len();
        // The sort is stable, so ties stay in the order of sites and of first capture.
        found.sort_by_cached_key(|(site, page)| {
            let first = searches[*site].periods(page).next().map(|own| own.first);
            let by_date = first.filter(|_| query.order == SearchOrder::FirstSeen);
            (by_date, Reverse(page.relevance()))
        });
        found.truncate(query.limit.unwrap_or(total));

        for (site, search) in searches.iter().enumerate() {
            let own = found.iter_mut().filter(|(own, _)| *own == site);
            search.describe(own.map(|(_, page)| page).collect())?;
        }
        Ok(SearchResults {
            hits: found
                .into_iter()
                .filter_map(|(_, page)| page.into_hit())
                .collect(),
            total,
            pages_by_date,
            unindexed,
            searched: searches.iter().filter_map(SiteSearch::searched).collect(),
            too_late,
        })
    }
}

/// To have no index at all is an error, lest it pass for an answer.
fn unindexed(sites: &[Site], searches: &[SiteSearch]) -> Result<BTreeMap<SiteName, usize>> {
    if let Some(site) = sites.first()
        && searches.iter().all(|search| search.snapshots().is_empty())
    {
        let is_off = site.newest().is_some_and(|last| last.settings.no_search);
        let cure = match is_off {
            true => "It was imported with --no-search. The next import with --search makes one",
            false => "Run `simarc reindex` to make it",
        };
        let name = site.name();
        return Err(Error::NotFound(format!(
            "{name} has no search index. {cure}"
        )));
    }
    let missing = sites.iter().zip(searches).map(|(site, search)| {
        let count = site.ids().len().saturating_sub(search.snapshots().len());
        (site.name().clone(), count)
    });
    Ok(missing.filter(|(_, count)| *count > 0).collect())
}

fn pages_by_date(searches: &[SiteSearch], found: &[(usize, Match)]) -> BTreeMap<Time, usize> {
    let ids = searches.iter().flat_map(SiteSearch::snapshots);
    let mut gains: BTreeMap<Time, isize> = ids.map(|id| (id.time(), 0)).collect();
    for (site, page) in found {
        let ids = searches[*site].snapshots();
        let edges = page
            .stretches()
            .flat_map(|(first, gone)| [(Some(first), 1), (gone, -1)]);
        for (id, gain) in edges.filter_map(|(edge, gain)| Some((ids.get(edge?)?, gain))) {
            *gains.entry(id.time()).or_default() += gain;
        }
    }
    let counts = gains
        .into_iter()
        .scan(0, |pages: &mut isize, (date, gain)| {
            *pages += gain;
            Some((date, pages.unsigned_abs()))
        });
    counts.collect()
}

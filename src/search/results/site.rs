//! Answers a query from one site's index.

use std::collections::BTreeSet;

use rayon::prelude::*;
use url::Url;

use super::candidates::candidates;
use super::matching::Matcher;
use super::snippet::sheet_of;
use super::{SearchEnding, SearchHit, SearchPeriod, SearchedSite, Snippet};
use crate::error::Result;
use crate::format::SnapshotId;
use crate::history::{Moment, Reason};
use crate::search::index::times::Delays;
use crate::search::index::{Histories, Index, Standings};
use crate::search::postings::{self, Posting, by_page};
use crate::search::query::SearchQuery;
use crate::search::revision::{Revision, text_after, url_after};
use crate::search::section::in_section;
use crate::store::Site;

/// A page that had the text at some date.
pub(super) struct Match {
    pub page: u32,
    /// Never empty, and the first has a weight.
    postings: Vec<Posting>,
    /// Made as soon as the page's text has been read, so that it is read once.
    hit: Option<SearchHit>,
    /// Whether the page that it last moved to had the text.
    is_followed: bool,
}

impl Match {
    pub fn relevance(&self) -> u32 {
        let weights = self.postings.iter().map(|posting| posting.weight);
        weights.max().unwrap_or_default()
    }

    /// The snapshot that ended its last period.
    pub fn gone(&self) -> Option<usize> {
        self.stretches().last()?.1
    }

    pub fn into_hit(self) -> Option<SearchHit> {
        let mut hit = self.hit?;
        if hit.ended == Some(SearchEnding::Moved) && !self.is_followed {
            hit.ended = Some(SearchEnding::MovedAndEdited);
        }
        Some(hit)
    }

    /// Each stretch of snapshots with the text: its first, and the first after it if there is one.
    pub fn stretches(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        let stretches = self.postings.split_inclusive(|posting| posting.weight == 0);
        stretches.map(|stretch| {
            let gone = stretch.last().filter(|posting| posting.weight == 0);
            let position = |posting: &Posting| posting.snapshot as usize;
            (position(&stretch[0]), gone.map(position))
        })
    }
}

pub(super) struct SiteSearch<'a> {
    pub site: &'a Site,
    pub index: Index<'a>,
    pub delays: Delays,
    pub standings: Standings,
    pub query: &'a SearchQuery,
    /// The pages under the query's path, if it has one.
    section: Option<BTreeSet<u32>>,
    matchers: Vec<Matcher<'a>>,
}

impl<'a> SiteSearch<'a> {
    pub fn open(site: &'a Site, query: &'a SearchQuery) -> Result<Self> {
        let index = Index::open(site, None)?;
        let mut section = None;
        if let Some(typed) = &query.path {
            let (keys, has) = (index.keys()?, in_section(typed, &index.manifest.hosts));
            let pages = (0..).zip(keys.iter()).filter(|(_, key)| has(key));
            section = Some(pages.map(|(page, _)| page).collect());
        }
        Ok(Self {
            site,
            section,
            standings: index.standings()?,
            delays: index.delays(&index.manifest.segments)?,
            index,
            query,
            matchers: query.terms.iter().map(Matcher::new).collect(),
        })
    }

    /// The snapshots that the index covers.
    pub fn snapshots(&self) -> &[SnapshotId] {
        &self.index.manifest.snapshots
    }

    fn is_in_section(&self, page: u32) -> bool {
        (self.section.as_ref()).is_none_or(|pages| pages.contains(&page))
    }

    /// What the answer rests on. `None` if no page is under the path, or no crawl answers for the date.
    pub fn searched(&self) -> Option<SearchedSite> {
        let ids = self.snapshots();
        let begun = (self.query.at).map(|when| Moment::of(self.site, when).begun(self.site).len());
        let last = ids.get(begun.unwrap_or(ids.len()).checked_sub(1)?)?;
        let is_empty = self.section.as_ref().is_some_and(BTreeSet::is_empty);
        let finished = self.last_finished();
        let pages = BTreeSet::from_iter(self.standings.0.keys().map(|(page, _)| *page));
        let doubted = pages.into_iter().filter(|&page| {
            self.is_in_section(page)
                && finished.is_some_and(|at| self.standings.is_doubted(page, at))
        });
        (!is_empty).then(|| SearchedSite {
            site: self.site.name().clone(),
            first: ids[0].time(),
            last: last.time(),
            is_latest: self.site.ids().last() == Some(last),
            unconfirmed: doubted.count(),
        })
    }

    /// The page that this one moved to as its last period ended.
    fn destination(&self, found: &Match) -> Option<u32> {
        self.standings
            .departure(found.page, found.gone()?)?
            .moved_to_page
    }

    /// The pages under the query's path that ever had the text, by number.
    pub fn find(&self) -> Result<Vec<Match>> {
        let lists = (self.query.terms.iter()).map(|term| candidates(&self.index, term));
        let postings = postings::all(lists.collect::<Result<_>>()?);
        let pages = by_page(&postings).map(|postings| Match {
            page: postings[0].page,
            postings: postings.to_vec(),
            hit: None,
            is_followed: false,
        });
        let mut pages: Vec<Match> = pages.collect();
        // A page may have moved out of the section, and taken the text with it.
        let destinations = BTreeSet::from_iter(
            self.standings
                .0
                .values()
                .filter_map(|own| own.moved_to_page),
        );
        pages.retain(|found| self.is_in_section(found.page) || destinations.contains(&found.page));
        if self.query.has_phrase() {
            self.with_histories(pages.iter_mut().collect(), |found, history| {
                let lists = (self.matchers.iter()).map(|own| own.postings(found.page, history));
                found.postings = postings::all(lists.collect());
                self.make_hit(found, history)
            })?;
            pages.retain(|found| !found.postings.is_empty());
        }
        for position in 0..pages.len() {
            let found = &pages[position];
            let there = (self.destination(found))
                .and_then(|page| pages.binary_search_by_key(&page, |own| own.page).ok());
            pages[position].is_followed = there.is_some_and(|there| {
                // After a partial crawl, the new address may be found later than the loss.
                let arrived = self.revised(&pages[there]).next().max(found.gone());
                (pages[there].stretches()).any(|(first, gone)| {
                    Some(first) <= arrived && (gone.is_none() || arrived < gone)
                })
            });
        }
        pages.retain(|found| self.is_in_section(found.page));
        Ok(pages)
    }

    /// Makes the hits that these pages still lack.
    pub fn describe(&self, mut pages: Vec<&mut Match>) -> Result<()> {
        pages.retain(|found| found.hit.is_none());
        pages.sort_by_key(|found| found.page);
        self.with_histories(pages, |found, history| self.make_hit(found, history))
    }

    fn make_hit(&self, found: &mut Match, history: &[Revision]) -> Result<()> {
        found.hit = self.hit(found, history);
        let next = (self.shown(found))
            .and_then(|shown| self.revised(found).filter(|own| *own > shown).min())
            .and_then(|next| self.snapshots().get(next).copied());
        if let Some((hit, when)) = found.hit.as_mut().zip(self.query.at) {
            hit.snapshot = Moment::of(self.site, when).answering(self.site, hit.snapshot, next)?;
        }
        Ok(())
    }

    fn hit(&self, found: &Match, history: &[Revision]) -> Option<SearchHit> {
        let shown = self.shown(found)?;
        let known = history.partition_point(|revision| revision.snapshot as usize <= shown);
        let text = text_after(&history[..known]);
        let periods: Vec<SearchPeriod> = self.periods(found).collect();
        let url = url_after(&history[..known]);
        let departure = (found.gone()).and_then(|gone| self.standings.departure(found.page, gone));
        let new_url = departure.and_then(|own| match &own.moved_to {
            Some(key) => Some(Url::parse(url).ok()?.join(key.as_str()).ok()?.into()),
            None => own.standing.redirect().map(str::to_owned),
        });
        Some(SearchHit {
            site: self.site.name().clone(),
            url: url.to_owned(),
            first: periods.first()?.first,
            last: periods.last()?.last,
            periods,
            ended: self.ending(found, history),
            new_url,
            unconfirmed: self.doubt(found, shown).map(Reason::phrase),
            captured: self.time_of(found, shown)?,
            page: sheet_of(&text, &self.matchers),
            snapshot: *self.snapshots().get(shown)?,
            title: Some(text.first()?.to_string()).filter(|title| !title.is_empty()),
            snippet: Snippet::find(&text, &self.matchers),
        })
    }

    /// `pages` must be in order.
    fn with_histories(
        &self,
        pages: Vec<&mut Match>,
        visit: impl Fn(&mut Match, &[Revision]) -> Result<()> + Sync,
    ) -> Result<()> {
        let read = |histories: &mut Histories, found: &mut Match| {
            let history = histories.of(found.page)?;
            visit(found, &history)
        };
        (pages.into_par_iter()).try_for_each_init(|| self.index.histories(), read)
    }
}

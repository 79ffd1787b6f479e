//! Answers a query from one site's index.

use rayon::prelude::*;

use super::candidates::candidates;
use super::matching::Matcher;
use super::{SearchHit, SearchPeriod, Snippet};
use crate::error::Result;
use crate::format::{SnapshotId, Time};
use crate::history::Moment;
use crate::search::index::times::Delays;
use crate::search::index::{Histories, Index};
use crate::search::postings::{self, Posting, by_page};
use crate::search::query::{SearchQuery, under_path};
use crate::search::revision::{Revision, text_after, url_after};
use crate::store::Site;

/// A page that had the text at some date.
pub(super) struct Match {
    pub page: u32,
    /// Never empty, and the first has a weight.
    postings: Vec<Posting>,
    /// Made as soon as the page's text has been read, so that it is read once.
    pub hit: Option<SearchHit>,
}

impl Match {
    pub fn relevance(&self) -> u32 {
        let weights = self.postings.iter().map(|posting| posting.weight);
        weights.max().unwrap_or_default()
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
    site: &'a Site,
    index: Index<'a>,
    delays: Delays,
    query: &'a SearchQuery,
    matchers: Vec<Matcher<'a>>,
}

impl<'a> SiteSearch<'a> {
    pub fn open(site: &'a Site, query: &'a SearchQuery) -> Result<Self> {
        let index = Index::open(site, None)?;
        Ok(Self {
            site,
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

    /// The pages under the query's path that ever had the text, by number.
    pub fn find(&self) -> Result<Vec<Match>> {
        let lists = (self.query.terms.iter()).map(|term| candidates(&self.index, term));
        let postings = postings::all(lists.collect::<Result<_>>()?);
        let pages = by_page(&postings).map(|postings| Match {
            page: postings[0].page,
            postings: postings.to_vec(),
            hit: None,
        });
        let mut pages: Vec<Match> = pages.collect();
        if let Some(typed) = &self.query.path {
            let (keys, is_under) = (
                self.index.keys()?,
                under_path(typed, self.site.name().as_str()),
            );
            let key = |page| keys.range(page..page + 1).next();
            pages.retain(|found| key(found.page as usize).is_some_and(&is_under));
        }
        if self.query.has_phrase() {
            self.with_histories(pages.iter_mut().collect(), |found, history| {
                let lists = (self.matchers.iter()).map(|own| own.postings(found.page, history));
                found.postings = postings::all(lists.collect());
                self.make_hit(found, history)
            })?;
            pages.retain(|found| !found.postings.is_empty());
        }
        Ok(pages)
    }

    /// Makes the hits that these pages still lack.
    pub fn describe(&self, mut pages: Vec<&mut Match>) -> Result<()> {
        pages.retain(|found| found.hit.is_none());
        pages.sort_by_key(|found| found.page);
        self.with_histories(pages, |found, history| self.make_hit(found, history))
    }

    /// The snapshots in which the page's text changed. An old index knows only of its postings.
    fn revised(&self, found: &Match) -> impl Iterator<Item = usize> {
        let timed = self.delays.range((found.page, 0)..=(found.page, u32::MAX));
        let posted = found.postings.iter().map(|posting| posting.snapshot);
        (timed.map(|((_, snapshot), _)| *snapshot).chain(posted)).map(|snapshot| snapshot as usize)
    }

    /// When the revision that a snapshot made of the page came into effect.
    fn time_of(&self, found: &Match, snapshot: usize) -> Option<Time> {
        let delay = self.delays.get(&(found.page, snapshot as u32));
        let began = self.snapshots().get(snapshot)?.time();
        Some(began.plus(delay.copied().unwrap_or_default().into()))
    }

    /// The snapshot whose revision is shown: the one in effect at the query's date, or else the
    /// first with the text. `None` if the page did not have the text at that date.
    pub fn shown(&self, found: &Match) -> Option<usize> {
        let Some(when) = self.query.at else {
            return found.stretches().next().map(|(first, _)| first);
        };
        let (moment, ids) = (Moment::of(self.site, when), self.snapshots());
        // A date past the end of the index has no answer, and must not get an earlier date's.
        if moment.begun(self.site).len() > ids.len() {
            return None;
        }
        let is_in_effect = |&snapshot: &usize| {
            (self.time_of(found, snapshot)).is_some_and(|from| moment.includes(ids[snapshot], from))
        };
        let at = self.revised(found).filter(is_in_effect).max()?;
        let mut stretches = found.stretches();
        (stretches.any(|(first, gone)| (first..gone.unwrap_or(ids.len())).contains(&at)))
            .then_some(at)
    }

    pub fn periods(&self, found: &Match) -> impl Iterator<Item = SearchPeriod> {
        let ids = self.snapshots();
        found.stretches().filter_map(|(first, gone)| {
            let seen = ids.get(..gone.unwrap_or(ids.len()))?;
            let captured = self
                .revised(found)
                .filter(|own| (first..seen.len()).contains(own));
            Some(SearchPeriod {
                first: self.time_of(found, first)?,
                last: seen
                    .last()?
                    .time()
                    .max(self.time_of(found, captured.max()?)?),
                gone: gone.and_then(|gone| self.time_of(found, gone)),
            })
        })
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
        Some(SearchHit {
            site: self.site.name().clone(),
            url: url_after(&history[..known]).to_owned(),
            first: periods.first()?.first,
            last: periods.last()?.last,
            periods,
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

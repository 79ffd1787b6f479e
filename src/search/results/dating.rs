//! When a page had the text, by the crawls that confirmed it. `dating.js` is its twin.

use super::site::{Match, SiteSearch};
use super::{SearchEnding, SearchPeriod};
use crate::format::Time;
use crate::history::{Moment, Reason};
use crate::search::revision::{Revision, text_after};

impl SiteSearch<'_> {
    /// The snapshots in which the page's text changed.
    pub(super) fn revised(&self, found: &Match) -> impl DoubleEndedIterator<Item = usize> {
        let timed = self.delays.range((found.page, 0)..=(found.page, u32::MAX));
        timed.map(|((_, snapshot), _)| *snapshot as usize)
    }

    /// When the revision that a snapshot made of the page came into effect.
    pub(super) fn time_of(&self, found: &Match, snapshot: usize) -> Option<Time> {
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
        let at = self.revised(found).rfind(is_in_effect)?;
        let mut stretches = found.stretches();
        (stretches.any(|(first, gone)| (first..gone.unwrap_or(ids.len())).contains(&at)))
            .then_some(at)
    }

    pub fn periods(&self, found: &Match) -> impl Iterator<Item = SearchPeriod> {
        let ids = self.snapshots();
        found.stretches().filter_map(|(first, gone)| {
            let confirmed = (first..gone.unwrap_or(ids.len()))
                .rfind(|&snapshot| !self.standings.is_doubted(found.page, snapshot));
            let revised = (self.revised(found)).rfind(|&own| own <= confirmed.unwrap_or(first))?;
            let captured = self.time_of(found, revised)?;
            Some(SearchPeriod {
                first: self.time_of(found, first)?,
                last: confirmed.map_or(captured, |own| captured.max(ids[own].time())),
                gone: gone.and_then(|gone| self.time_of(found, gone)),
            })
        })
    }

    /// The last snapshot that had finished at the query's date. One still running confirms nothing.
    pub(super) fn last_finished(&self) -> Option<usize> {
        let moment = self.query.at.map(|when| Moment::of(self.site, when));
        let mut crawls = self.snapshots().iter().zip(&self.index.manifest.ends);
        crawls.rposition(|(&id, &end)| {
            let end = Time::from_unix(end).unwrap_or(id.time());
            moment.is_none_or(|moment| moment.includes(id, end))
        })
    }

    /// Why the crawl that answers for the query's date, or else the latest, did not confirm a page
    /// that had the text.
    pub(super) fn doubt(&self, found: &Match, shown: usize) -> Option<&Reason> {
        let is_over = self.query.at.is_none() && found.gone().is_some();
        let snapshot = self.last_finished().unwrap_or(shown).max(shown);
        let own = self.standings.at(found.page, snapshot).filter(|_| !is_over);
        own?.standing.doubt.as_ref()
    }

    /// How the page's last period ended. A move counts as one that kept the text.
    pub(super) fn ending(&self, found: &Match, history: &[Revision]) -> Option<SearchEnding> {
        let gone = found.gone()?;
        let Some(departure) = self.standings.departure(found.page, gone) else {
            let known = history.partition_point(|revision| revision.snapshot as usize <= gone);
            let has_text =
                (text_after(&history[..known]).iter().skip(1)).any(|line| !line.trim().is_empty());
            return Some(match has_text {
                true => SearchEnding::Edited,
                false => SearchEnding::NoText,
            });
        };
        Some(match &departure.standing.absence {
            _ if departure.moved_to.is_some() => SearchEnding::Moved,
            Some(Reason::Redirected { .. }) => SearchEnding::Redirected,
            Some(Reason::Unlinked) => SearchEnding::Unlinked,
            _ if departure.standing.gone => SearchEnding::Deleted,
            _ => SearchEnding::NoText,
        })
    }
}

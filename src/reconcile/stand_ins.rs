//! Which row stands in for a link whose own URL was not captured.
//!
//! Each URL is looked at once, and finds its stand-in in a hash table.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Fate, Routes, Row};
use crate::address::{Hosts, Likeness};
use crate::format::{Answer, SnapshotId};
use crate::store::Link;

#[derive(Clone, Copy, Debug)]
pub(crate) struct StandIn {
    pub row: usize,
    /// It is another size of a picture, which serves for an embed only.
    pub is_resized: bool,
    /// It is another version, which the latest crawl did not confirm. A document that began after
    /// this snapshot may mean newer content.
    serves_until: Option<SnapshotId>,
}

/// The stand-ins of a site at one snapshot, by the number of a URL.
#[derive(Debug, Default)]
pub(crate) struct StandIns(HashMap<usize, StandIn>);

/// What a row is at one snapshot.
struct State<'a> {
    /// The answer that its file shows.
    shown: Option<&'a Answer>,
    /// It has a file or a redirect, or the site said that it has none.
    is_settled: bool,
    is_confirmed: bool,
    since: SnapshotId,
}

/// A row that leads to a file.
struct Held {
    row: usize,
    likeness: Likeness,
    is_image: bool,
    is_confirmed: bool,
    since: SnapshotId,
}

impl StandIns {
    /// As they are after snapshot `id`.
    pub fn now(
        rows: &[Row<'_>],
        urls: &[Arc<str>],
        routes: &Routes,
        hosts: &Hosts,
        id: SnapshotId,
    ) -> Self {
        Self::new(rows, urls, routes, hosts, |row| {
            Some(State {
                shown: row.shown(),
                is_settled: row.stands() || is_refusal(row.answer()?),
                is_confirmed: !matches!(row.fate, Fate::Doubted(_))
                    && row.exported.is_none_or(|it| it.unconfirmed.is_none()),
                since: row.since(id),
            })
        })
    }

    /// As they were at the snapshot before, whose routes and hosts these are.
    pub fn before(rows: &[Row<'_>], urls: &[Arc<str>], routes: &Routes, hosts: &Hosts) -> Self {
        Self::new(rows, urls, routes, hosts, |row| {
            row.before.map(|entry| State {
                shown: entry.file().map(|_| &entry.answer),
                is_settled: entry.stands() || is_refusal(&entry.answer),
                is_confirmed: entry.unconfirmed.is_none(),
                since: entry.since,
            })
        })
    }

    fn new<'r>(
        rows: &'r [Row<'r>],
        urls: &[Arc<str>],
        routes: &Routes,
        hosts: &Hosts,
        state_of: impl Fn(&'r Row<'r>) -> Option<State<'r>> + Sync,
    ) -> Self {
        let lacking = urls.par_iter().enumerate().filter_map(|(number, url)| {
            let own = routes.row_of(Link::new(number, false));
            if own.is_some_and(|row| state_of(&rows[row]).is_some_and(|it| it.is_settled)) {
                return None;
            }
            Some((number, Likeness::of(&hosts.key_of_recorded(url)?)))
        });
        let lacking: Vec<_> = lacking.collect();
        if lacking.is_empty() {
            return Self::default();
        }
        let held = rows.par_iter().enumerate().filter_map(|(index, row)| {
            let state = state_of(row).filter(|_| row.key.is_opened())?;
            let shown = state_of(&rows[routes.chain(index).last()?])?.shown?;
            Some(Held {
                row: index,
                likeness: Likeness::of(&row.key),
                is_image: shown.media_type.as_str().starts_with("image/"),
                is_confirmed: state.is_confirmed,
                since: state.since,
            })
        });
        let mut held: Vec<_> = held.collect();
        held.par_sort_by_key(|it| (!it.is_confirmed, Reverse(it.since)));
        let index = Index::of(&held);
        let found = (lacking.par_iter())
            .filter_map(|(number, likeness)| Some((*number, index.stand_in_for(likeness)?)));
        Self(found.collect::<Vec<_>>().into_iter().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For a link in a document whose version began in snapshot `since`.
    pub fn of(&self, link: Link, since: SnapshotId) -> Option<StandIn> {
        let stand_in = *self.0.get(&link.url()?)?;
        let is_current = stand_in.serves_until.is_none_or(|last| since <= last);
        (is_current && (link.is_embed() || !stand_in.is_resized)).then_some(stand_in)
    }
}

fn is_refusal(answer: &Answer) -> bool {
    matches!(answer.status, 404 | 410)
}

/// The best of what is held, from the closest match to the loosest.
#[derive(Default)]
struct Index<'a> {
    by_version: HashMap<&'a Likeness, &'a Held>,
    by_essence: HashMap<&'a str, &'a Held>,
    /// Each picture's extents, smallest first.
    sizes: HashMap<String, Vec<(u32, &'a Held)>>,
}

impl<'a> Index<'a> {
    /// `held` has the best first.
    fn of(held: &'a [Held]) -> Self {
        let mut index = Self::default();
        for own in held {
            index.by_version.entry(&own.likeness).or_insert(own);
            index.by_essence.entry(&own.likeness.essence).or_insert(own);
            if own.is_image {
                let picture = own.likeness.picture();
                let sizes = index.sizes.entry(picture.name).or_default();
                // A size that only an earlier crawl got may be of an earlier picture.
                if (sizes.first()).is_none_or(|(_, best)| best.is_confirmed == own.is_confirmed) {
                    sizes.push((picture.extent, own));
                }
            }
        }
        for sizes in index.sizes.values_mut() {
            sizes.sort_by_key(|(extent, _)| *extent);
            sizes.dedup_by_key(|(extent, _)| *extent);
        }
        index
    }

    fn stand_in_for(&self, asked: &Likeness) -> Option<StandIn> {
        let alike = (self.by_version.get(asked)).or_else(|| self.by_essence.get(&*asked.essence));
        let held = alike.copied().or_else(|| self.nearest_size(asked))?;
        let may_be_outdated = !held.is_confirmed && held.likeness.version != asked.version;
        Some(StandIn {
            row: held.row,
            is_resized: alike.is_none(),
            serves_until: may_be_outdated.then_some(held.since),
        })
    }

    /// The smallest that is large enough, or else the largest.
    fn nearest_size(&self, asked: &Likeness) -> Option<&'a Held> {
        if self.sizes.is_empty() {
            return None;
        }
        let picture = asked.picture();
        let sizes = self.sizes.get(&picture.name)?;
        let smaller = sizes.partition_point(|(extent, _)| *extent < picture.extent);
        Some(sizes.get(smaller).or(sizes.last())?.1)
    }
}

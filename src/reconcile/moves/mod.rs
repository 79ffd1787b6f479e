//! Finds the documents that went from one URL to another (rules C9 and C14).
//!
//! A permanent redirect says so. Every other move is inferred, and only where one URL fits.

mod ends;
mod inference;
mod likeness;

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::{Fate, Routes, Row};
use crate::address::{Hosts, Key};
use crate::error::Result;
use crate::format::{Answer, Digest, Inference, SnapshotId};
use crate::store::Head;
use ends::{End, Ends, has_arrived, may_be_one_move};

/// The other end of each move, and what it was inferred from, by row.
#[derive(Debug, Default)]
pub(crate) struct Moves {
    pub(super) to: HashMap<usize, Key>,
    pub(super) from: HashMap<usize, Key>,
    pub(super) inferred: HashMap<usize, Inference>,
}

/// A crawl, held against its site's past.
struct Crawl<'a> {
    rows: &'a [Row<'a>],
    before: &'a Routes,
    now: &'a Routes,
    hosts: &'a Hosts,
    head: &'a Head,
}

pub(crate) fn find_moves(
    rows: &[Row<'_>],
    [before, now]: [&Routes; 2],
    hosts: &Hosts,
    head: &Head,
    id: SnapshotId,
) -> Result<Moves> {
    let mut ends = Ends::of(rows, head, id)?;
    let mut moves = Moves::default();
    moves.follow_redirects(&ends, rows, now);
    let twins = set_twins_apart(&mut ends.left, rows);
    ends.left.retain(|end| !moves.to.contains_key(&end.row));
    ends.arrived
        .retain(|end| !moves.from.contains_key(&end.row));

    let crawl = Crawl {
        rows,
        before,
        now,
        hosts,
        head,
    };
    let inferred = inference::infer(&ends, &crawl)?;
    for (left, arrived, inference) in inferred.into_iter().chain(same_bodies(&ends)) {
        let (left, arrived) = (&ends.left[left], &ends.arrived[arrived]);
        let is_taken = moves.to.contains_key(&left.row) || moves.from.contains_key(&arrived.row);
        if may_be_one_move(left, arrived) && !is_taken {
            let twin = twins
                .get(&left.row)
                .filter(|twin| !moves.to.contains_key(twin));
            for &row in [&left.row].into_iter().chain(twin) {
                moves.to.insert(row, rows[arrived.row].key.clone());
                moves.inferred.insert(row, inference);
            }
            moves.from.insert(arrived.row, rows[left.row].key.clone());
            moves.inferred.insert(arrived.row, inference);
        }
    }
    Ok(moves)
}

impl Moves {
    fn follow_redirects(&mut self, ends: &Ends, rows: &[Row<'_>], routes: &Routes) {
        let mut leavers_by_destination: HashMap<usize, Vec<&End>> = HashMap::default();
        for end in &ends.left {
            let row = &rows[end.row];
            let landing = routes.chain(end.row).last();
            if let Some(landing) = landing.filter(|&landing| rows[landing].shown().is_some())
                && row.fate == Fate::NewRedirect
                && row.answer().is_some_and(is_permanent)
            {
                self.to.insert(end.row, rows[landing].key.clone());
                leavers_by_destination.entry(landing).or_default().push(end);
            }
        }
        for (destination, leavers) in leavers_by_destination {
            let first = leavers[0];
            let arrival = (ends.arrived).binary_search_by_key(&destination, |end| end.row);
            let is_new = has_arrived(&rows[destination])
                || arrival.is_ok_and(|at| may_be_one_move(first, &ends.arrived[at]));
            let is_one = (leavers.iter()).all(|end| old_file(end, rows) == old_file(first, rows));
            // A page that was already there, or that replaces several, keeps its own past.
            if is_new && is_one {
                self.from.insert(destination, rows[first.row].key.clone());
            }
        }
    }
}

fn is_permanent(answer: &Answer) -> bool {
    matches!(answer.status, 301 | 308)
}

/// `dir/` and `dir/index.html` are one document while they share a file.
fn old_file<'a>(end: &End, rows: &[Row<'a>]) -> Option<(&'a str, Option<usize>)> {
    let file = rows[end.row].before?.file()?;
    Some((file.path.as_str(), file.shared.then_some(end.row)))
}

/// Keeps one end for each document. Returns, by its row, the row of the document's other URL.
fn set_twins_apart(left: &mut Vec<End>, rows: &[Row<'_>]) -> HashMap<usize, usize> {
    let (mut firsts, mut twins) = (HashMap::default(), HashMap::default());
    for end in left.iter() {
        if let Some(first) = old_file(end, rows).and_then(|file| firsts.insert(file, end.row)) {
            twins.insert(first, end.row);
        }
    }
    let seconds: HashSet<&usize> = twins.values().collect();
    left.retain(|end| !seconds.contains(&end.row));
    twins
}

/// The pairs that alone have some body, whatever its type.
fn same_bodies(ends: &Ends) -> Vec<(usize, usize, Inference)> {
    let [left, arrived]: [HashMap<Digest, usize>; 2] = [&ends.left, &ends.arrived].map(|side| {
        let bodies = side.iter().map(|end| &end.answer.body).zip(0..);
        let filled = bodies.filter(|(body, _)| body.size > 0);
        sole(filled.map(|(body, index)| (body.sha256, index)))
    });
    let pair = |(body, &own)| Some((own, *arrived.get(body)?, Inference::Content));
    left.iter().filter_map(pair).collect()
}

/// The keys that come only once, with their values.
fn sole<K: Eq + Hash>(pairs: impl Iterator<Item = (K, usize)>) -> HashMap<K, usize> {
    let mut all = HashMap::<K, Option<usize>>::default();
    for (key, value) in pairs {
        (all.entry(key).and_modify(|own| *own = None)).or_insert(Some(value));
    }
    let sole = all.into_iter().filter_map(|(key, own)| Some((key, own?)));
    sole.collect()
}

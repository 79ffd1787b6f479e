//! Judges the URLs that a crawl lacks.
//!
//! "Deleted" is a claim that people rely on, so absence alone is not enough. A link from something
//! that this crawl saw must have led to the URL, and nothing that still stands may lead there now.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{Fate, Routes, Row};
use crate::address::Key;
use crate::format::{Coverage, Deletion, Doubt};
use crate::store::LinkGraph;

/// A crawl was cut short if it lacks this many pages that are still linked and that the one before
/// got, and they are at least a tenth of those that it got.
const FEWEST_MISSED: usize = 3;

/// `seeds` are those of this crawl and all before it. Returns the coverage that it went by, which
/// is partial if the crawl `may_be_short` and evidently is.
pub(crate) fn infer_deletions(
    rows: &mut [Row<'_>],
    graph: &LinkGraph,
    [before, now]: [&Routes; 2],
    seeds: &HashSet<&Key>,
    (mut coverage, may_be_short): (Coverage, bool),
) -> Coverage {
    let is_lacking = |row: &Row<'_>| row.fate == Fate::Doubted(Doubt::NotReached);
    // That the site stops linking to another host's page says nothing about that page.
    let is_elsewhere = |row: &Row<'_>| {
        row.key.parts().other_host.is_some()
            && row
                .before
                .is_some_and(|entry| entry.answer.media_type.is_read() || entry.file().is_none())
    };
    let was_orphan = |row: &Row<'_>| row.before.is_some_and(|entry| entry.orphan);
    let onward_before = |row: usize| before.onward(row, rows[row].links_before(graph));
    let onward_now = |row: usize| now.onward(row, rows[row].links_now(graph));
    let all = || 0..rows.len();

    let lacking: Vec<bool> = rows.iter().map(is_lacking).collect();
    let may_be_gone = |row: usize| lacking[row] && !is_elsewhere(&rows[row]);
    let mut unlinked: Vec<bool> = all().map(may_be_gone).collect();
    if coverage != Coverage::Complete && lacking.contains(&true) {
        let witnesses = all().filter(|&row| !lacking[row] || was_orphan(&rows[row]));
        let was_linked = reach(witnesses, &lacking, onward_before);
        let is_candidate =
            |row: usize| may_be_gone(row) && was_linked[row] && !seeds.contains(&rows[row].key);
        let candidates: Vec<bool> = all().map(is_candidate).collect();
        let standing = all().filter(|&row| !candidates[row] && rows[row].stands());
        let is_linked = reach(standing, &candidates, onward_now);
        let is_page = |row: &usize| {
            let page = rows[*row]
                .before
                .filter(|entry| entry.file().is_some() && entry.answer.media_type.is_page());
            page.is_some_and(|entry| matches!(entry.unconfirmed, None | Some(Doubt::Suspect(_))))
        };
        let missed = all()
            .filter(is_page)
            .filter(|&row| candidates[row] && is_linked[row])
            .count();
        if may_be_short && missed >= FEWEST_MISSED && missed * 10 >= all().filter(is_page).count() {
            coverage = Coverage::Partial;
        }
        unlinked = all()
            .map(|row| candidates[row] && !is_linked[row])
            .collect();
    }

    // The crawl that drops the last link to a URL may itself fetch the URL, or be partial.
    let mut lost_links: Vec<bool> = rows.iter().map(was_orphan).collect();
    all()
        .flat_map(onward_before)
        .for_each(|row| lost_links[row] = true);
    let still_standing = all().filter(|&row| rows[row].stands() && !unlinked[row]);
    still_standing
        .flat_map(onward_now)
        .for_each(|row| lost_links[row] = false);

    for (index, row) in rows.iter_mut().enumerate() {
        match (unlinked[index], coverage) {
            (true, Coverage::Complete) => row.fate = Fate::Deleted(Deletion::Absent),
            (true, Coverage::Linked) => row.fate = Fate::Deleted(Deletion::Unlinked),
            (true, Coverage::Partial) => row.orphan = true,
            (false, _) => {
                row.orphan = lost_links[index] && row.stands() && !seeds.contains(&row.key)
            }
        }
    }
    coverage
}

/// Overrules [`infer_deletions`] for the URLs whose fate is known by other means.
pub(crate) fn uphold_verdicts(rows: &mut [Row<'_>], verdicts: &BTreeMap<Key, Option<Deletion>>) {
    for row in rows {
        let is_lacking = matches!(
            row.fate,
            Fate::Doubted(Doubt::NotReached) | Fate::Deleted(Deletion::Unlinked | Deletion::Absent)
        );
        if let Some(verdict) = verdicts.get(&row.key).filter(|_| is_lacking) {
            row.fate = verdict.map_or(Fate::Doubted(Doubt::NotReached), Fate::Deleted);
            row.orphan &= verdict.is_none();
        }
    }
}

/// The rows in `starts`, and the `passable` ones that can be reached from them.
fn reach<I: Iterator<Item = usize>>(
    starts: impl Iterator<Item = usize>,
    passable: &[bool],
    onward: impl Fn(usize) -> I,
) -> Vec<bool> {
    let mut reached = vec![false; passable.len()];
    let mut queue: Vec<usize> = starts.collect();
    queue.iter().for_each(|&row| reached[row] = true);
    while let Some(row) = queue.pop() {
        for next in onward(row) {
            if passable[next] && !std::mem::replace(&mut reached[next], true) {
                queue.push(next);
            }
        }
    }
    reached
}

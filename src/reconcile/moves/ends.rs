//! The URLs that documents may have left, and those at which they may have arrived.
//!
//! A partial crawl can see one end of a move and miss the other. So the ends that the latest
//! partial crawls left open are offered again.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::error::Result;
use crate::format::{Answer, Coverage, Event, SnapshotId};
use crate::reconcile::{Fate, Row};
use crate::store::Head;

/// How many crawls in a row may be partial between the two ends of a move.
const MOST_PARTIAL_CRAWLS: usize = 7;

/// A document at the URL of one row.
pub(super) struct End {
    pub row: usize,
    pub answer: Answer,
    /// The snapshot that first missed a document that left, or first had one that arrived.
    pub since: SnapshotId,
    /// An earlier snapshot logged the deletion or addition.
    pub is_earlier: bool,
}

#[derive(Default)]
pub(super) struct Ends {
    pub left: Vec<End>,
    pub arrived: Vec<End>,
}

fn has_left(row: &Row<'_>) -> bool {
    row.had_file() && row.shown().is_none()
}

pub(super) fn has_arrived(row: &Row<'_>) -> bool {
    row.fate == Fate::NewVersion && !row.had_file()
}

/// What the latest partial crawls logged of one URL.
#[derive(Default)]
struct Lately {
    /// The last addition or deletion, unless it is part of a move already.
    open: Option<(Event, SnapshotId)>,
    /// Since when it has been unconfirmed or gone without a break.
    missed: Option<SnapshotId>,
}

impl Ends {
    /// Both lists are in the order of the rows.
    pub fn of(rows: &[Row<'_>], head: &Head, id: SnapshotId) -> Result<Self> {
        let (any_left, any_arrived) = (rows.iter().any(has_left), rows.iter().any(has_arrived));
        let lately = match any_left || any_arrived {
            true => lately(rows, head)?,
            false => HashMap::default(),
        };
        let left = rows.par_iter().enumerate().map(|(index, row)| {
            let own = lately.get(&index);
            let earlier = match own.and_then(|own| own.open) {
                _ if has_left(row) => None,
                Some((Event::Deleted, at)) if any_arrived && !row.stands() => {
                    let Some(last) = head.site.last_file(&row.key, at)? else {
                        return Ok(None);
                    };
                    Some(last)
                }
                _ => return Ok(None),
            };
            Ok(earlier.as_ref().or(row.before).map(|entry| End {
                row: index,
                answer: entry.answer.clone(),
                since: own.and_then(|own| own.missed).unwrap_or(id),
                is_earlier: earlier.is_some(),
            }))
        });
        let left: Vec<End> = left.filter_map(Result::transpose).collect::<Result<_>>()?;
        if left.is_empty() {
            // Nothing can have moved, and in a first crawl all the site would have arrived.
            return Ok(Self::default());
        }
        let arrived = rows.iter().enumerate().filter_map(|(index, row)| {
            let since = match lately.get(&index).and_then(|own| own.open) {
                _ if has_arrived(row) => id,
                Some((Event::Added, at)) if any_left => at,
                _ => return None,
            };
            // `dir/` and `dir/index.html` are one document while they share a file.
            let answer = (row.shown()).filter(|_| row.guest_of.is_none() || row.is_shared)?;
            Some(End {
                row: index,
                answer: answer.clone(),
                since,
                is_earlier: since != id,
            })
        });
        Ok(Self {
            left,
            arrived: arrived.collect(),
        })
    }
}

/// Two URLs that one crawl found side by side are copies, and no move.
pub(super) fn may_be_one_move(left: &End, arrived: &End) -> bool {
    left.since <= arrived.since && !(left.is_earlier && arrived.is_earlier)
}

fn lately(rows: &[Row<'_>], head: &Head) -> Result<HashMap<usize, Lately>> {
    // All of the first snapshot is new. One that a dry run has not written has no log.
    let written = head.snapshots.iter().take(head.site.ids().len()).skip(1);
    let believed = written.rev().filter(|own| own.suspect.is_none());
    let partial = believed.take_while(|own| own.coverage == Coverage::Partial);
    let mut ids = Vec::from_iter(partial.take(MOST_PARTIAL_CRAWLS).map(|own| own.id));
    ids.reverse();
    let mut lately = HashMap::<usize, Lately>::default();
    head.site.fold_logs(&ids, |id, line| {
        if let Ok(row) = rows.binary_search_by(|row| row.key.cmp(&line.key)) {
            let own = lately.entry(row).or_default();
            let is_missed = line.file().is_none() || line.unconfirmed.is_some();
            own.missed = own.missed.or(Some(id)).filter(|_| is_missed);
            if line.moved_to.is_some() || line.moved_from.is_some() {
                own.open = None;
            } else if matches!(line.event, Event::Added | Event::Deleted) {
                own.open = Some((line.event, id));
            }
        }
        Ok(())
    })?;
    // A URL that was unconfirmed already has no new line for that.
    for (index, row) in rows.iter().enumerate() {
        if has_left(row) && row.before.is_some_and(|entry| entry.unconfirmed.is_some()) {
            let own = lately.entry(index).or_default();
            own.missed = own.missed.or(ids.first().copied());
        }
    }
    Ok(lately)
}

//! Finds the documents that went from one URL to another in this snapshot.

use foldhash::HashMap;

use super::{Fate, Routes, Row};
use crate::address::Key;
use crate::format::Digest;

/// The other end of each move, by row.
#[derive(Debug, Default)]
pub(super) struct Moves {
    pub to: HashMap<usize, Key>,
    pub from: HashMap<usize, Key>,
}

/// A move is a new permanent redirect, or content that leaves one URL and appears at one other.
pub(super) fn find_moves(rows: &[Row<'_>], routes: &Routes) -> Moves {
    let is_arrival = |row: &Row<'_>| row.fate == Fate::NewVersion && !row.had_file();
    // `dir/` and `dir/index.html` are one document while they share a file.
    let departures =
        (rows.iter().enumerate()).filter(|(_, row)| row.had_file() && row.shown().is_none());
    let old_path = |row: usize| {
        rows[row]
            .before
            .and_then(|entry| entry.file())
            .map(|file| (&file.path, file.shared.then_some(row)))
    };
    let is_one_document = |leavers: &[usize]| {
        leavers
            .iter()
            .all(|&row| old_path(row) == old_path(leavers[0]))
    };

    let mut leavers_by_destination: HashMap<usize, Vec<usize>> = HashMap::default();
    let mut leavers_by_content: HashMap<Digest, Vec<usize>> = HashMap::default();
    for (index, row) in departures {
        let is_permanent = row.fate == Fate::NewRedirect
            && row
                .answer()
                .is_some_and(|answer| matches!(answer.status, 301 | 308));
        let landing = routes
            .chain(index)
            .last()
            .filter(|&end| rows[end].shown().is_some());
        match (landing, row.before) {
            (Some(end), _) if is_permanent => {
                leavers_by_destination.entry(end).or_default().push(index)
            }
            (_, Some(before)) if before.answer.body.size > 0 => {
                leavers_by_content
                    .entry(before.answer.body.sha256)
                    .or_default()
                    .push(index);
            }
            _ => {}
        }
    }

    let mut arrivals_by_content: HashMap<Digest, Vec<usize>> = HashMap::default();
    for (index, row) in rows.iter().enumerate() {
        if let Some(answer) = row.shown()
            && is_arrival(row)
            && (row.guest_of.is_none() || row.is_shared)
            && leavers_by_content.contains_key(&answer.body.sha256)
        {
            arrivals_by_content
                .entry(answer.body.sha256)
                .or_default()
                .push(index);
        }
    }
    for (digest, leavers) in leavers_by_content {
        if let Some(&[arrival]) = arrivals_by_content.get(&digest).map(Vec::as_slice)
            && is_one_document(&leavers)
        {
            leavers_by_destination.entry(arrival).or_insert(leavers);
        }
    }

    let mut moves = Moves::default();
    for (destination, leavers) in leavers_by_destination {
        let key = &rows[destination].key;
        moves
            .to
            .extend(leavers.iter().map(|&row| (row, key.clone())));
        // A page that was already there, or that replaces several, keeps its own past.
        if is_arrival(&rows[destination]) && is_one_document(&leavers) {
            moves.from.insert(destination, rows[leavers[0]].key.clone());
        }
    }
    moves
}

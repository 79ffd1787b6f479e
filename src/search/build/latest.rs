//! The whole text of pages that change often, so that an import need not read all their revisions.

use std::sync::Arc;

use super::draft::{Draft, PageEdits};
use crate::search::index::Pack;
use crate::search::lines::Distinct;
use crate::search::revision::{Revision, RunKind, push_line};

/// A page with this many revisions in a segment has stored its text as many times in the record.
const MANY_REVISIONS: usize = if cfg!(test) { 3 } else { 12 };

/// A pack with one revision for each such page, which keeps nothing of an earlier one.
pub(super) fn pack_of(draft: &Draft) -> Option<Vec<u8>> {
    let mut table = Distinct::default();
    let whole = |edits: &PageEdits| {
        let snapshot = edits.revisions.get(MANY_REVISIONS - 1..)?.last()?.snapshot;
        let mut text = Vec::from_iter(edits.base.iter());
        for revision in &edits.revisions {
            text = revision.apply(&text, |line| line);
        }
        let mut runs = Vec::new();
        for line in text {
            push_line(&mut runs, RunKind::Added, table.number(line));
        }
        let (url, table) = (edits.url.clone(), Arc::default());
        Some((
            edits.page,
            [Revision {
                snapshot,
                url,
                runs,
                table,
            }],
        ))
    };
    let pages = Vec::from_iter(draft.pages.iter().filter_map(whole));
    let revisions = pages.iter().map(|(page, own)| (*page, &own[..]));
    (!pages.is_empty()).then(|| Pack::write(table.lines(), revisions))
}

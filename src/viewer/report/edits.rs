//! A snapshot's new versions with their classes, and the passages that show them.
//!
//! Passages are kept only up to a budget, so memory is bounded whatever the crawl. What does not
//! fit is counted, and the report says so.

use std::collections::HashMap;

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::address::Key;
use crate::document::Flaw;
use crate::error::Result;
use crate::format::Digest;
use crate::history::{
    Classes, Comparer, EditClass, Mark, Passage, Versions, passages, versions_in,
};
use crate::store::{Change, Update};

const MOST_OWN_PASSAGES: usize = 300;
const MOST_SHARED_PASSAGES: usize = 20;
const MOST_FOLDS: usize = 12;
const BUDGET: usize = 16 << 20;
const BATCH: usize = 512;

#[derive(Default)]
pub(in crate::viewer) struct Edits<'a> {
    /// Sorted by key.
    pub(super) all: Vec<Edit<'a>>,
    /// The most widespread first.
    pub(super) folds: Vec<Fold>,
}

/// A new version of something that readers open.
pub(in crate::viewer) struct Edit<'a> {
    pub change: &'a Change,
    pub versions: Versions<'a>,
    pub class: EditClass,
    /// It is an index of other pages, and follows them.
    pub is_list: bool,
    /// Why not all of a document's text could be compared.
    pub flaw: Option<Flaw>,
    /// What changed in its own part.
    pub passages: Vec<Passage>,
    /// How many further passages did.
    pub left_out: usize,
    /// Indices into [`Edits::folds`].
    pub folds: Vec<usize>,
}

/// Changes to shared blocks that were all made to the same pages.
pub(super) struct Fold {
    pub passages: Vec<Passage>,
    /// Indices into [`Edits::all`].
    pub pages: Vec<usize>,
    /// The passages are examples: their numbers are not the same on every page.
    pub varies: bool,
}

impl<'a> Edits<'a> {
    pub fn of(update: &Update<'a>) -> Result<Self> {
        let (hosts, changes) = (&update.snapshot.hosts, update.changes);
        let comparer = Comparer::of_snapshot(update.site, hosts, update.catalogue, changes)?;
        let (mut all, mut folds, mut spent) = (Vec::new(), IndexMap::<Digest, Fold>::new(), 0);
        for batch in versions_in(changes).chunks(BATCH) {
            let compared =
                (batch.par_iter()).map(|(change, both)| compare(&comparer, change, *both));
            for (mut edit, shared) in compared.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
                if spent > BUDGET {
                    edit.left_out += std::mem::take(&mut edit.passages).len();
                }
                spent += edit.passages.iter().map(Passage::size).sum::<usize>();
                for (likeness, passage) in shared {
                    if let Some(fold) = folds.get_mut(&likeness) {
                        fold.varies |= fold.passages[0].signature != passage.signature;
                        if fold.pages.last() != Some(&all.len()) {
                            fold.pages.push(all.len());
                        }
                    } else if spent <= BUDGET {
                        spent += passage.size();
                        let fold = Fold {
                            passages: vec![passage],
                            pages: vec![all.len()],
                            varies: false,
                        };
                        folds.insert(likeness, fold);
                    }
                }
                all.push(edit);
            }
        }
        let mut folds = most_widespread(folds.into_values());
        for (number, fold) in folds.iter().enumerate() {
            (fold.pages.iter()).for_each(|&page| all[page].folds.push(number));
        }
        let own = all.iter_mut().flat_map(|edit| &mut edit.passages);
        let shared = folds.iter_mut().flat_map(|fold| &mut fold.passages);
        (own.chain(shared)).for_each(|passage| passage.translate(update.language));
        Ok(Self { all, folds })
    }

    pub fn at(&self, key: &Key) -> Option<&Edit<'a>> {
        let position = (self.all).binary_search_by(|edit| edit.change.entry.key.cmp(key));
        self.all.get(position.ok()?)
    }

    /// Leaves the classes for `history` and `diff`.
    pub fn write_classes(&self, update: &Update<'_>) -> Result<()> {
        if self.all.is_empty() {
            return Ok(());
        }
        let all = (self.all.iter()).map(|edit| (edit.change.entry.key.clone(), edit.class));
        let json = crate::viewer::json(&Classes::new(update.seal, all.collect()));
        (update.files).write_derived(&Classes::location(update.snapshot.id), json.as_bytes())
    }
}

/// Passages in shared blocks, each with a digest that leaves out its numbers.
type Shared = Vec<(Digest, Passage)>;

fn compare<'a>(
    comparer: &Comparer<'_>,
    change: &'a Change,
    versions: Versions<'a>,
) -> Result<Option<(Edit<'a>, Shared)>> {
    let only_moved = versions[0].answer.has_same_content(&versions[1].answer);
    if only_moved {
        return Ok(None);
    }
    let comparison = comparer.compare(versions)?;
    let Some(class) = comparison.class else {
        return Ok(None);
    };
    let (own, left_out) = passages(&comparison.own, MOST_OWN_PASSAGES);
    let likeness = |passage: Passage| {
        let edits = (passage.pieces.iter())
            .filter(|(mark, _)| matches!(mark, Mark::Removed | Mark::Added))
            .map(|(mark, text)| format!("{mark:?}{}", text.replace(char::is_numeric, "")));
        (Digest::of(edits.collect::<String>()), passage)
    };
    let (shared, _) = passages(&comparison.shared, MOST_SHARED_PASSAGES);
    let edit = Edit {
        change,
        versions,
        class,
        is_list: comparison.is_list,
        flaw: comparison.flaw,
        passages: own,
        left_out,
        folds: Vec::new(),
    };
    Ok(Some((edit, shared.into_iter().map(likeness).collect())))
}

/// Joins the folds that have the same pages, and keeps those with the most.
fn most_widespread(folds: impl Iterator<Item = Fold>) -> Vec<Fold> {
    let (mut joined, mut positions) = (Vec::<Fold>::new(), HashMap::new());
    for fold in folds {
        let position = *(positions.entry(fold.pages.clone())).or_insert(joined.len());
        match joined.get_mut(position) {
            Some(known) => {
                known.passages.extend(fold.passages);
                known.varies |= fold.varies;
            }
            None => joined.push(fold),
        }
    }
    joined.sort_by_key(|fold| std::cmp::Reverse(fold.pages.len()));
    joined.truncate(MOST_FOLDS);
    joined
}

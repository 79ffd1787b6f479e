//! Gathers pages into packs. Where a pack ends depends on the pages alone, never on threads.

use std::sync::Arc;

use crate::search::lines::{Distinct, Lines};
use crate::search::revision::{Revision, RunKind, push_line};

/// What one segment has to say of one page.
#[derive(Debug)]
pub(super) struct PageEdits {
    pub page: u32,
    /// The page's text before the segment.
    pub base: Lines,
    pub revisions: Vec<Revision>,
    /// The page's URL after the segment.
    pub url: String,
}

/// A pack's content. Every revision refers to `table`.
#[derive(Debug)]
pub(super) struct Draft {
    pub table: Arc<Lines>,
    pub pages: Vec<PageEdits>,
}

/// Before compression. A browser loads ten times the bytes far quicker than ten times the files.
/// Unit tests use tiny parts, so that a small site has many.
const PACK_BYTES: usize = if cfg!(test) { 300 } else { 400 << 10 };
/// Bounds the memory of a pack that consists of small edits to large pages.
const MOST_BASE_BYTES: usize = 6 << 20;
/// About what a run takes in a pack.
const RUN_BYTES: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Drafter {
    table: Distinct,
    pages: Vec<PageEdits>,
    record_bytes: usize,
    base_bytes: usize,
}

impl Drafter {
    /// Pages must be added in order.
    pub fn add(&mut self, mut page: PageEdits) {
        for revision in &mut page.revisions {
            let mut runs = Vec::new();
            for run in std::mem::take(&mut revision.runs) {
                if run.source == RunKind::Kept {
                    runs.push(run);
                    continue;
                }
                let (lines, count) = (run.numbers(), revision.table.len());
                let lines = lines.start..lines.end.min(count);
                self.table
                    .reserve(revision.table.joined(lines.clone()).len() + 1);
                for line in revision.table.range(lines) {
                    push_line(&mut runs, RunKind::Added, self.table.number(line));
                }
            }
            self.record_bytes += RUN_BYTES * runs.len() + revision.url.len();
            // Frees the page's own text. `finish` puts the shared table in its place.
            (revision.runs, revision.table) = (runs, Arc::default());
        }
        self.base_bytes += page.base.as_str().len();
        self.pages.push(page);
    }

    pub fn is_full(&self) -> bool {
        self.table.lines().as_str().len() + self.record_bytes >= PACK_BYTES
            || self.base_bytes >= MOST_BASE_BYTES
    }

    /// The pages added since the last call, if there are any.
    pub fn finish(&mut self) -> Option<Draft> {
        let Self {
            table, mut pages, ..
        } = std::mem::take(self);
        let table = Arc::new(table.into_lines());
        for revision in pages.iter_mut().flat_map(|page| &mut page.revisions) {
            revision.table = Arc::clone(&table);
        }
        (!pages.is_empty()).then_some(Draft { table, pages })
    }
}

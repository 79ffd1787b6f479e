//! A pack: the revisions that one segment has of a range of pages.
//!
//! It opens with its distinct lines, so that a menu or a stamp is there once. Then, for each page,
//! come the distance from the page before and a field of revisions: snapshot, URL, count of runs,
//! and for each run its first line (doubled, plus one if kept) and its length.

use std::sync::Arc;

use super::encoding::{Cursor, put_field, put_number};
use crate::search::lines::Lines;
use crate::search::revision::{Revision, Run, RunKind};

#[derive(Debug)]
pub(in crate::search) struct Pack {
    table: Arc<Lines>,
    records: Vec<u8>,
    /// Each page, and where its field starts in `records`.
    pages: Vec<(u32, usize)>,
}

impl Pack {
    /// The pages must be in order, and their revisions must refer to `table`.
    pub fn write<'a>(table: &Lines, pages: impl Iterator<Item = (u32, &'a [Revision])>) -> Vec<u8> {
        let (mut bytes, mut record, mut previous) = (Vec::new(), Vec::new(), 0);
        for (page, revisions) in pages {
            record.clear();
            for revision in revisions {
                put_number(&mut record, revision.snapshot as usize);
                put_field(&mut record, revision.url.as_bytes());
                put_number(&mut record, revision.runs.len());
                for Run { source, lines } in &revision.runs {
                    let kept = usize::from(*source == RunKind::Kept);
                    put_number(&mut record, 2 * lines.start as usize + kept);
                    put_number(&mut record, lines.len());
                }
            }
            put_number(&mut bytes, (page - previous) as usize);
            put_field(&mut bytes, &record);
            previous = page;
        }
        let text = table.as_str().as_bytes();
        let mut pack = Vec::with_capacity(size_of::<u64>() + text.len() + bytes.len());
        put_field(&mut pack, text);
        pack.extend(bytes);
        pack
    }

    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut cursor = Cursor(bytes);
        let table = Arc::new(Lines::of(cursor.text()?.to_owned()));
        let records = cursor.0.to_vec();
        let (mut pages, mut page) = (Vec::new(), 0_u32);
        while !cursor.is_done() {
            page = page.checked_add(cursor.number()?)?;
            pages.push((page, records.len() - cursor.0.len()));
            cursor.field()?;
        }
        Some(Self {
            table,
            records,
            pages,
        })
    }

    /// Oldest first.
    pub fn revisions(&self, page: u32) -> Option<Vec<Revision>> {
        let found = self.pages.binary_search_by_key(&page, |(own, _)| *own);
        let (_, start) = self.pages[found.ok()?];
        let mut cursor = Cursor(Cursor(&self.records[start..]).field()?);
        let mut revisions = Vec::new();
        while !cursor.is_done() {
            revisions.push(Revision {
                snapshot: cursor.number()?,
                url: cursor.text()?.to_owned(),
                runs: ((0..cursor.number()?).map(|_| read_run(&mut cursor)))
                    .collect::<Option<_>>()?,
                table: Arc::clone(&self.table),
            });
        }
        Some(revisions)
    }
}

fn read_run(cursor: &mut Cursor) -> Option<Run> {
    let (first, length) = (cursor.number()?, cursor.number()?);
    Some(Run {
        source: [RunKind::Added, RunKind::Kept][first as usize % 2],
        lines: first / 2..(first / 2).checked_add(length)?,
    })
}

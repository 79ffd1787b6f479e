//! Adds a snapshot to the index.
//!
//! Each snapshot adds one segment, of the text that it changed. Every 4th segment takes in the 3
//! before it, every 16th the 15 before it, and so on; the first, which holds the whole site, stays
//! as it is. So a thousand snapshots make at most 15 segments.

mod draft;
mod latest;
mod segment;
mod split;
mod tally;
mod text;
mod vocabulary;

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rayon::prelude::*;

use self::draft::{Draft, Drafter, PageEdits};
use self::segment::SegmentWriter;
use self::text::{signature, text_of};
use super::index::times::Delays;
use super::index::{self, Histories, Index, Segment, Standings};
use super::lines::Lines;
use super::page;
use super::revision::{Revision, text_after, url_after};
use crate::error::{Error, Result};
use crate::format::{Entry, Notes, SnapshotId};
use crate::store::{Change, Update};

const MERGE_FACTOR: u32 = 4;
/// Text is fetched for this many bytes of captured bodies at a time.
const WAVE_BYTES: u64 = 24 << 20;
/// What a page counts as at least: small ones are mostly text, and merged ones have no body.
const LEAST_PAGE_BYTES: u64 = 12 << 10;

/// Brings the site's index and search page up to date, and says which documents it left out.
///
/// With search turned off, an index stays as it is, and says how far behind it is. Once search is
/// on again, or if the index is lost or damaged, the missing snapshots are read from the record.
pub(crate) fn update(update: &Update) -> Result<Notes> {
    let index = Index::open(update.site, Some(update.files));
    match index.and_then(|index| catch_up(index, update)) {
        Err(Error::DamagedIndex { .. }) => {
            index::remove_all(update.files, update.site);
            catch_up(Index::empty(update.site, Some(update.files)), update)
        }
        outcome => outcome,
    }
}

fn catch_up(mut index: Index, update: &Update) -> Result<Notes> {
    let mut notes = Notes::default();
    let missing = update.snapshots.get(index.manifest.snapshots.len()..);
    let missing = missing.unwrap_or_default();
    if update.snapshot.settings.no_search {
        if index.manifest.snapshots.is_empty() {
            return Ok(notes);
        }
        index.manifest.unindexed = missing.iter().map(|snapshot| snapshot.id).collect();
    } else {
        for snapshot in missing {
            let replayed;
            let changes = if snapshot.id == update.snapshot.id {
                update.changes
            } else {
                replayed = replay(update, snapshot.id)?;
                &replayed
            };
            notes.merge(add_snapshot(&mut index, changes, update)?);
            index.manifest.snapshots.push(snapshot.id);
            index.manifest.ends.push(snapshot.timing().finish().unix());
            let hosts = &mut index.manifest.hosts;
            hosts.extend(snapshot.hosts.iter().map(ToString::to_string));
            hosts.sort();
            hosts.dedup();
            index.manifest.ignores |= !snapshot.settings.ignore.is_empty();
        }
        index.manifest.unindexed.clear();
    }
    index::write_manifest(update.files, &index.manifest)?;
    page::write(update)?;
    Ok(notes)
}

/// An earlier snapshot's changes. What they replace is unknown, so the index is compared with.
fn replay(update: &Update, id: SnapshotId) -> Result<Vec<Change>> {
    let entries = update.site.changes(id)?;
    entries.map(|entry| entry.map(Change::of)).collect()
}

fn add_snapshot(index: &mut Index, changes: &[Change], update: &Update) -> Result<Notes> {
    let snapshot = index.manifest.snapshots.len() as u32;
    let first = first_of_segment(snapshot);
    let kept = (index.manifest.segments).partition_point(|segment| segment.first < first);
    let merged = &index.manifest.segments[kept..];
    let mut standings = index.standings()?;
    let (pages, new_keys) = list_pages(index, merged, changes, &mut standings)?;
    standings.0.retain(|&(_, own), _| own >= first);

    let mut gatherer = Gatherer {
        index,
        update,
        first,
        snapshot,
        drafter: Drafter::default(),
        delays: index.delays(merged)?,
        notes: Notes::default(),
    };
    let mut writer = SegmentWriter::new(update.files, first, snapshot);
    let mut drafts = Vec::new();
    for wave in waves(&pages) {
        let (next, written) = rayon::join(|| gatherer.gather(wave), || writer.add_packs(drafts));
        drafts = written.and(next)?;
    }
    drafts.extend(gatherer.drafter.finish());
    writer.add_packs(drafts)?;
    let segment = writer.finish(&new_keys, &gatherer.delays, &standings)?;

    let notes = gatherer.notes;
    index.manifest.unreadable += notes.iter().map(|(_, count, _)| count).sum::<u64>();
    // Later merges start from a longer segment, so of those of one length only the last needs these.
    if let Some(new) = segment.as_ref().filter(|new| !new.latest.is_empty())
        && let Some(old) = index.manifest.segments[..kept].last_mut()
        && old.last - old.first == new.last - new.first
    {
        index::remove_latest(update.files, old);
    }
    for old in index.manifest.segments.splice(kept.., segment) {
        index::remove_segment(update.files, &old);
    }
    Ok(notes)
}

/// The first snapshot of the segment that ends with `last`.
fn first_of_segment(last: u32) -> u32 {
    let mut span = 1;
    while last > 0 && last.is_multiple_of(span * MERGE_FACTOR) {
        span *= MERGE_FACTOR;
    }
    last + 1 - span
}

/// A page of the new segment, with its entry if this snapshot may have changed its text.
type Listed<'a> = (u32, Option<&'a Entry>);

/// The pages of the new segment in order, and the keys of those that first appear in it.
/// Once they all have numbers, `standings` learns of the changes.
fn list_pages<'a>(
    index: &Index,
    merged: &[Segment],
    changes: &'a [Change],
    standings: &mut Standings,
) -> Result<(Vec<Listed<'a>>, String)> {
    let (mut pages, mut new_keys) = (BTreeMap::new(), String::new());
    for segment in merged {
        pages.extend(segment.page_numbers().map(|page| (page, None)));
        new_keys += &index.keys_new_in(segment)?;
    }
    let keys = index.keys()?;
    let mut numbers: foldhash::HashMap<&str, u32> = keys.iter().zip(0..).collect();
    let (mut new_pages, mut texts) = (Vec::new(), IndexSet::<_, RandomState>::default());
    for Change { entry, before, .. } in changes {
        if (before.as_deref()).is_some_and(|before| signature(before) == signature(entry)) {
            continue;
        }
        if let Some(&page) = numbers.get(entry.key.as_str()) {
            pages.insert(page, Some(&**entry));
        } else if let Some(text) = signature(entry) {
            new_pages.push((texts.insert_full(text).0, entry));
        }
    }
    drop(texts);
    let mut pages = Vec::from_iter(pages);
    pages.reserve_exact(new_pages.len());
    numbers.reserve(new_pages.len());
    // Copies of a text, as in each language's folder, go side by side: a pack holds a line once.
    new_pages.sort_by_key(|&(text, _)| text);
    for (page, (_, entry)) in (keys.len() as u32..).zip(new_pages) {
        pages.push((page, Some(&**entry)));
        numbers.insert(entry.key.as_str(), page);
        new_keys.extend([entry.key.as_str(), "\n"]);
    }
    let snapshot = index.manifest.snapshots.len() as u32;
    standings.add(snapshot, changes, |key| numbers.get(key.as_str()).copied());
    Ok((pages, new_keys))
}

fn waves<'a>(pages: &'a [Listed<'a>]) -> impl Iterator<Item = &'a [Listed<'a>]> {
    let mut bytes = 0;
    pages.split_inclusive(move |(_, entry)| {
        bytes += LEAST_PAGE_BYTES.max(entry.map_or(0, |entry| entry.answer.body.size));
        let is_full = bytes >= WAVE_BYTES;
        bytes = if is_full { 0 } else { bytes };
        is_full
    })
}

/// Fetches the revisions of the segment from `first` to `snapshot`, and drafts its packs.
struct Gatherer<'a> {
    index: &'a Index<'a>,
    update: &'a Update<'a>,
    first: u32,
    snapshot: u32,
    drafter: Drafter,
    delays: Delays,
    notes: Notes,
}

impl Gatherer<'_> {
    /// The packs that these pages fill.
    fn gather(&mut self, wave: &[Listed]) -> Result<Vec<Draft>> {
        let fetch = |histories: &mut Histories, listed: &Listed| self.fetch(histories, *listed);
        let fetched = wave.par_iter().map_init(|| self.index.histories(), fetch);
        let mut drafts = Vec::new();
        let (site, fetched) = (self.update.site, fetched.collect::<Result<Vec<_>>>()?);
        let id = site.ids()[self.snapshot as usize];
        for ((edits, notes), (page, entry)) in fetched.into_iter().zip(wave) {
            self.notes.merge(notes);
            let is_revised =
                (edits.revisions.last()).is_some_and(|own| own.snapshot == self.snapshot);
            if let Some(entry) = entry.filter(|_| is_revised) {
                let delay = site.counts_from(id, entry)?.unix() - id.time().unix();
                let delay = delay.try_into().unwrap_or(u32::MAX);
                self.delays.insert((*page, self.snapshot), delay);
            }
            if !edits.revisions.is_empty() {
                self.drafter.add(edits);
            }
            if self.drafter.is_full() {
                drafts.extend(self.drafter.finish());
            }
        }
        Ok(drafts)
    }

    fn fetch(&self, histories: &mut Histories, listed: Listed) -> Result<(PageEdits, Notes)> {
        let (page, entry) = listed;
        let (mut history, mut notes) = (histories.since(page, self.first)?, Notes::default());
        if let Some(entry) = entry {
            let text = text_of(entry, self.update)?;
            if let Some(flaw) = text.flaw {
                notes.add(&flaw, &entry.answer.url);
            }
            let new_url = Some(&*entry.answer.url).filter(|url| *url != url_after(&history));
            let url = new_url.unwrap_or_default().to_owned();
            let revision = Revision::between(&text_after(&history), text.lines, self.snapshot, url);
            history.extend(revision);
        }
        let url = url_after(&history).to_owned();
        let earlier = history.partition_point(|revision| revision.snapshot < self.first);
        let revisions = history.split_off(earlier);
        let base = Lines::copied(text_after(&history).iter().copied());
        let edits = PageEdits {
            page,
            base,
            revisions,
            url,
        };
        Ok((edits, notes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thousand_snapshots_make_few_segments_and_leave_the_first_alone() {
        let (mut firsts, mut most) = (Vec::new(), 0);
        for last in 0..1000 {
            let first = first_of_segment(last);
            assert_eq!(first == 0, last == 0);
            firsts.retain(|&own| own < first);
            firsts.push(first);
            most = most.max(firsts.len());
        }
        assert_eq!(most, 15);
    }
}

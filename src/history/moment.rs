//! What a date means: which lines of a site's change logs are in effect at it (section T of the
//! format). Every reader goes by this, and `sim/dates.js` is its twin in the viewer.

use crate::address::Key;
use crate::error::Result;
use crate::format::{Deletion, Entry, SnapshotId, State, Time, When};
use crate::store::{Catalogue, Site};

/// A date as one site reads it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    end: Time,
    /// This snapshot and those before it count whole, whenever their captures were made.
    whole: Option<SnapshotId>,
}

/// The line of a URL that is in effect at some moment.
#[derive(Clone, Debug)]
pub(crate) struct InEffect {
    /// The snapshot that answers for it (rule T5).
    pub snapshot: SnapshotId,
    pub entry: Entry,
}

impl Moment {
    /// Rule T3.
    pub fn of(site: &Site, when: When) -> Self {
        let is_named = |id: &SnapshotId| when == When::LATEST || when == When::from(*id);
        Self {
            end: when.end(),
            whole: site.id_at(when).filter(is_named),
        }
    }

    pub fn end(self) -> Time {
        self.end
    }

    /// Whether it means the whole of snapshot `id`.
    pub fn names(self, id: SnapshotId) -> bool {
        self.whole == Some(id)
    }

    /// The moment for what a page needs in order to show, if snapshot `id` logged it (rule T6).
    pub fn for_embeds_of(self, id: SnapshotId) -> Self {
        let whole = self.whole.max(Some(id));
        Self { whole, ..self }
    }

    /// Whether a line that snapshot `id` logged, and that counts `from` then, is in effect.
    pub fn includes(self, id: SnapshotId, from: Time) -> bool {
        Some(id) <= self.whole || from <= self.end
    }

    /// As [`Self::includes`], reading what it needs to know of the snapshots.
    pub fn has(self, site: &Site, id: SnapshotId, line: &Entry) -> Result<bool> {
        Ok(Some(id) <= self.whole
            || (id.time() <= self.end && self.includes(id, site.counts_from(id, line)?)))
    }

    pub fn has_finished(self, site: &Site, id: SnapshotId) -> Result<bool> {
        Ok(Some(id) <= self.whole || self.includes(id, site.timing(id)?.finish()))
    }

    /// The snapshots that had begun, oldest first.
    pub fn begun(self, site: &Site) -> &[SnapshotId] {
        site.ids_up_to(SnapshotId::at(self.end))
    }

    /// The snapshots that had begun, parted before the first that was still running.
    pub fn settled(self, site: &Site) -> Result<(&[SnapshotId], &[SnapshotId])> {
        let begun = self.begun(site);
        for (position, &id) in begun.iter().enumerate() {
            if !self.has_finished(site, id)? {
                return Ok(begun.split_at(position));
            }
        }
        Ok((begun, &[]))
    }

    /// How many lines of one URL's log lead up to its state, which is the last of them.
    pub fn lines_of(self, site: &Site, log: &[(SnapshotId, Entry)]) -> Result<usize> {
        for (position, (id, line)) in log.iter().enumerate().rev() {
            if self.has(site, *id, line)? {
                return Ok(position + 1);
            }
        }
        Ok(0)
    }

    /// The snapshot that answers for a line in effect, given those that logged it and the URL's
    /// `next` line (rule T5). A crawl that is still running confirms nothing.
    pub fn answering(
        self,
        site: &Site,
        logged: SnapshotId,
        next: Option<SnapshotId>,
    ) -> Result<SnapshotId> {
        let newest_first = self.begun(site).iter().rev();
        let held = newest_first.filter(|id| next.is_none_or(|next| **id < next));
        for &id in held.take_while(|id| **id > logged) {
            if self.has_finished(site, id)? {
                return Ok(id);
            }
        }
        Ok(logged)
    }

    /// The state of one URL (rule T4).
    pub fn state(self, site: &Site, key: &Key) -> Result<Option<InEffect>> {
        let mut next = None;
        for &id in self.begun(site).iter().rev() {
            let Some(entry) = site.change(id, key)? else {
                continue;
            };
            if self.has(site, id, &entry)? {
                let snapshot = self.answering(site, id, next)?;
                return Ok(Some(InEffect { snapshot, entry }));
            }
            next = Some(id);
        }
        Ok(None)
    }

    /// The state of every URL.
    pub fn catalogue(self, site: &Site) -> Result<Catalogue> {
        let (settled, rest) = self.settled(site)?;
        let base = settled.last().map(|&id| site.catalogue_at(id));
        let mut catalogue = base.transpose()?.unwrap_or_default();
        site.fold_logs(rest, |id, line| {
            if self.has(site, id, &line)? {
                catalogue.insert(line.key.clone(), line.into_catalogued().into());
            }
            Ok(())
        })?;
        Ok(catalogue)
    }
}

impl Site {
    /// From when a line that snapshot `id` logged is in effect (rule T2).
    pub(crate) fn counts_from(&self, id: SnapshotId, line: &Entry) -> Result<Time> {
        let answer = &line.answer;
        let captured = self.timing(answer.snapshot)?.time_of(answer.time);
        if answer.snapshot == id {
            return Ok(captured);
        }
        // What it carries on may come from an earlier crawl that ended later.
        let carried = match line.state {
            State::Deleted(Deletion::Unlinked | Deletion::Absent) => {
                captured.max(self.timing(line.since)?.finish())
            }
            _ => captured,
        };
        Ok(carried.max(self.timing(id)?.finish()))
    }
}

//! A site's snapshots as the shares that their crawls must have been, with nothing concluded.
//!
//! A rebuild repeats each snapshot's verdicts. An amendment must not: what a crawl lacks, and
//! whether it is suspect, depend on the snapshots before it, and those are what changes.

use crate::error::Result;
use crate::format::{Coverage, Digest, Doubt, Entry, Sign, Snapshot, SnapshotId};
use crate::snapshot::{Belief, Retold, Role, Share};
use crate::store::{FullCatalogue, Site};

pub(super) struct Retelling {
    /// From the site's first snapshot. Each has its metadata in the site beside it.
    chain: std::vec::IntoIter<(Site, SnapshotId)>,
    /// Those before this one are only passed through.
    from: SnapshotId,
    catalogue: FullCatalogue,
    /// The snapshots so far that were pieces of a crawl, and not its last.
    pieces: Vec<Snapshot>,
    seal: Option<Digest>,
    is_afresh: bool,
    is_settled: bool,
}

impl Retelling {
    pub fn of(site: &Site, ids: &[SnapshotId], from: SnapshotId) -> Self {
        Self::along(ids.iter().map(|&id| (site.clone(), id)).collect(), from)
    }

    pub fn along(chain: Vec<(Site, SnapshotId)>, from: SnapshotId) -> Self {
        Self {
            chain: chain.into_iter(),
            from,
            catalogue: FullCatalogue::default(),
            pieces: Vec::new(),
            seal: None,
            is_afresh: false,
            is_settled: false,
        }
    }

    /// Whether captures that lost to another of the same crawl compete again, and so may be versions.
    pub fn afresh(self, is_afresh: bool) -> Self {
        Self { is_afresh, ..self }
    }

    /// Whether the verdicts stand after all. They were reached on evidence that a purge destroys.
    pub fn settled(self, is_settled: bool) -> Self {
        Self { is_settled, ..self }
    }

    fn step(&mut self, site: &Site, id: SnapshotId) -> Result<Option<Share>> {
        // A new seal must not vouch for a record that the old one does not.
        self.seal = Some(site.checked_seal(id, self.seal)?);
        self.catalogue.advance(site, &[id])?;
        let snapshot = site.snapshot(id)?;
        let is_later_piece = self
            .pieces
            .iter()
            .any(|own| own.sources == snapshot.sources);
        self.pieces
            .extend(snapshot.continued_at.map(|_| snapshot.clone()));
        if id < self.from {
            return Ok(None);
        }
        // A repeat has no time, so nothing can be put in order against it.
        let competes =
            |retold: &Retold<'_>| retold.role == Role::Beaten && retold.entry.answer.snapshot == id;
        let fell_short = snapshot.fell_short;
        let mut share = Share::of_snapshot(site, snapshot, &self.catalogue.entries, |retold| {
            match self.is_afresh && competes(&retold) {
                true => Retold {
                    role: Role::Unjudged,
                    ..retold
                },
                false => retold,
            }
        })?;
        share.settings.is_whole = true;
        if fell_short {
            share.coverage = Coverage::Linked;
        }
        share.is_coverage_certain = is_later_piece || share.coverage != Coverage::Linked;
        if self.is_settled {
            let verdict = |entry: &Entry| Some((entry.key.clone(), entry.verdict(id)?));
            share.verdicts = (self
                .catalogue
                .entries
                .values()
                .filter_map(|own| verdict(own)))
            .collect();
            return Ok(Some(share));
        }
        match &share.belief {
            Belief::Trusted => {}
            Belief::Suspect(suspicion) if suspicion.sign == Sign::Distrusted => {}
            _ => share.belief = Belief::Open,
        }
        if is_later_piece {
            // The record does not say which of these the earlier pieces had.
            let lacking = (self.catalogue.entries.values())
                .filter(|entry| entry.unconfirmed == Some(Doubt::NotReached));
            share
                .verdicts
                .extend(lacking.map(|entry| (entry.key.clone(), None)));
        }
        Ok(Some(share))
    }
}

impl Iterator for Retelling {
    type Item = Result<(SnapshotId, Share)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (site, id) = self.chain.next()?;
            if let Some(share) = self.step(&site, id).transpose() {
                return Some(share.map(|share| (id, share)));
            }
        }
    }
}

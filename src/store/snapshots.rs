//! A site's snapshots, with what an import asks of all of them, so that it need not go through them.

use std::ops::Deref;

use foldhash::{HashMap, HashSet};

use crate::address::{Host, Key};
use crate::format::{Digest, Snapshot, Source, Time};

/// Oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshots {
    all: Vec<Snapshot>,
    /// Positions, by the SHA-256 of a source.
    by_source: HashMap<Digest, Vec<usize>>,
    by_span: HashMap<[Time; 2], Vec<usize>>,
    /// For each, when it and all before it had finished.
    finishes: Vec<Time>,
    former_hosts: Vec<Host>,
    believed_seeds: HashSet<Key>,
}

impl Snapshots {
    pub fn push(&mut self, snapshot: Snapshot) {
        let position = self.all.len();
        for source in &snapshot.sources {
            let takers = self.by_source.entry(source.sha256).or_default();
            if takers.last() != Some(&position) {
                takers.push(position);
            }
        }
        let span = [snapshot.start, snapshot.end];
        self.by_span.entry(span).or_default().push(position);
        let before = self.finishes.last().copied().unwrap_or(Time::MIN);
        self.finishes.push(snapshot.finish().max(before));
        if let Some(host) = snapshot.hosts.iter().next() {
            self.former_hosts.retain(|own| own != host);
            self.former_hosts.insert(0, host.clone());
        }
        if snapshot.suspect.is_none() {
            self.believed_seeds.extend(snapshot.seeds.iter().cloned());
        }
        self.all.push(snapshot);
    }

    /// The positions of those that name a source with these bytes. With no source, of all.
    pub fn naming(&self, source: Option<&Source>) -> Vec<usize> {
        match source {
            Some(source) => self
                .by_source
                .get(&source.sha256)
                .cloned()
                .unwrap_or_default(),
            None => Vec::from_iter(0..self.all.len()),
        }
    }

    /// Those with this start and end.
    pub fn spanning(&self, span: [Time; 2]) -> impl DoubleEndedIterator<Item = &Snapshot> {
        let positions = self.by_span.get(&span).into_iter().flatten();
        positions.map(|&position| &self.all[position])
    }

    pub fn finishing_after(&self, time: Time) -> impl Iterator<Item = &Snapshot> {
        let over = self.finishes.partition_point(|finish| *finish <= time);
        (self.all[over..].iter()).filter(move |own| own.finish() > time)
    }

    /// The hosts that the site was crawled on, the latest first.
    pub fn former_hosts(&self) -> &[Host] {
        &self.former_hosts
    }

    /// The seeds of those that are not suspect.
    pub fn believed_seeds(&self) -> impl Iterator<Item = &Key> {
        self.believed_seeds.iter()
    }
}

impl Deref for Snapshots {
    type Target = [Snapshot];

    fn deref(&self) -> &[Snapshot] {
        &self.all
    }
}

impl From<Vec<Snapshot>> for Snapshots {
    fn from(all: Vec<Snapshot>) -> Self {
        let mut snapshots = Self::default();
        all.into_iter().for_each(|own| snapshots.push(own));
        snapshots
    }
}

//! The index's table of contents: its segments, and how each is cut into parts.

use serde::{Deserialize, Serialize};

use crate::format::SnapshotId;

/// An index in another format is refused, and made afresh by the next import. The rules for what a
/// word is are part of the format.
pub(super) const FORMAT: u32 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::search) struct Manifest {
    pub format: u32,
    pub site: String,
    /// The snapshots that are indexed. Everywhere else a snapshot is its position here.
    pub snapshots: Vec<SnapshotId>,
    /// For each, the Unix time from which all of it counts.
    pub ends: Vec<i64>,
    /// Every host that has counted as the site.
    pub hosts: Vec<String>,
    /// The later snapshots that are not indexed, because search was turned off.
    pub unindexed: Vec<SnapshotId>,
    /// How many versions of documents could not be read, in whole or in part.
    pub unreadable: u64,
    /// Whether a snapshot was imported with `--ignore`.
    pub ignores: bool,
    /// Oldest first.
    pub segments: Vec<Segment>,
}

/// The revisions that a stretch of snapshots made. They never change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::search) struct Segment {
    pub first: u32,
    pub last: u32,
    /// For each shard, a string that none of its words is below, and all earlier words are.
    pub shards: Vec<String>,
    /// For each pack, its first page.
    pub packs: Vec<u32>,
    /// The pages that have a revision here, as the starts and ends of ranges in turn.
    pub pages: Vec<u32>,
    /// The numbers of the packs that have a [`Part::Latest`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub latest: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::search) enum Part {
    /// The keys of the pages that first appeared in the segment, one a line.
    Keys,
    Shard(usize),
    Pack(usize),
    /// A pack with the whole last text of those of a pack's pages that changed often. It spares an
    /// import their earlier revisions, and no search reads it.
    Latest(usize),
    Times,
    Standings,
}

impl Segment {
    pub fn has_page(&self, page: u32) -> bool {
        self.pages.partition_point(|&edge| edge <= page) % 2 == 1
    }

    /// Pages must be added in order.
    pub fn add_page(&mut self, page: u32) {
        match self.pages.last_mut() {
            Some(end) if *end == page => *end += 1,
            _ => self.pages.extend([page, page + 1]),
        }
    }

    pub fn page_numbers(&self) -> impl Iterator<Item = u32> {
        (self.pages.chunks_exact(2)).flat_map(|range| range[0]..range[1])
    }

    pub fn pack_of(&self, page: u32) -> usize {
        (self.packs.partition_point(|&first| first <= page)).saturating_sub(1)
    }

    pub fn shard_of(&self, word: &str) -> usize {
        (self.shards.partition_point(|low| low.as_str() <= word)).saturating_sub(1)
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        let shards = (0..self.shards.len()).map(Part::Shard);
        let packs = (0..self.packs.len()).map(Part::Pack);
        [Part::Keys, Part::Times, Part::Standings]
            .into_iter()
            .chain(shards)
            .chain(packs)
            .chain(self.latest.iter().copied().map(Part::Latest))
    }

    /// Whether the segment is so small that its parts share a file.
    pub fn is_one_file(&self) -> bool {
        self.shards.len() == 1 && self.packs.len() <= 1
    }

    /// The name of the file that holds a part, and the part's position in it.
    pub fn place_of(&self, part: Part) -> (String, usize) {
        let (suffix, position) = match (part, self.is_one_file()) {
            (Part::Latest(number), _) => (format!("-latest-{number}"), 0),
            (Part::Keys, true) => (String::new(), 0),
            (Part::Shard(_), true) => (String::new(), 1),
            (Part::Pack(_), true) => (String::new(), 2),
            (Part::Times, true) => (String::new(), 3),
            (Part::Standings, true) => (String::new(), 4),
            (Part::Standings, false) => ("-standings".to_owned(), 0),
            (Part::Times, false) => ("-times".to_owned(), 0),
            (Part::Keys, false) => ("-keys".to_owned(), 0),
            (Part::Shard(number), false) => (format!("-words-{number}"), 0),
            (Part::Pack(number), false) => (format!("-text-{number}"), 0),
        };
        (format!("{}-{}{suffix}.js", self.first, self.last), position)
    }
}

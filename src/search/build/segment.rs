//! Writes one segment: its packs as they come, and its shards at the end.

use rayon::prelude::*;

use super::draft::Draft;
use super::latest;
use super::split::Split;
use super::tally::Tally;
use super::vocabulary::{Vocabulary, Worded};
use crate::error::Result;
use crate::search::index::times::{self, Delays};
use crate::search::index::{Encoded, Pack, Part, Segment, Shard, Standings, write_part};
use crate::store::Transaction;

/// Before compression. Unit tests use tiny parts, so that a small site has many.
const SHARD_BYTES: usize = if cfg!(test) { 200 } else { 224 << 10 };
/// With fewer packs, reading them all is quick, and a filter of pairs is not worth its size.
const PACKS_WORTH_A_FILTER: usize = if cfg!(test) { 3 } else { 32 };
/// So many shards are encoded while the next as many are put together.
const SHARDS_AT_ONCE: usize = 8;

pub(super) struct SegmentWriter<'a> {
    files: &'a Transaction<'a>,
    segment: Segment,
    vocabulary: Vocabulary,
    /// Held back, because a segment with one pack may become one file.
    last_pack: Option<Encoded>,
}

impl<'a> SegmentWriter<'a> {
    pub fn new(files: &'a Transaction<'a>, first: u32, last: u32) -> Self {
        Self {
            files,
            segment: Segment {
                first,
                last,
                ..Segment::default()
            },
            vocabulary: Vocabulary::default(),
            last_pack: None,
        }
    }

    pub fn add_packs(&mut self, drafts: Vec<Draft>) -> Result<()> {
        let start = self.segment.packs.len();
        for draft in &drafts {
            let pages = draft.pages.iter().map(|edits| edits.page);
            self.segment.packs.extend(pages.clone().next());
            pages.for_each(|page| self.segment.add_page(page));
        }
        let encode = |draft: &Draft| {
            let pages = (draft.pages.iter()).map(|edits| (edits.page, &*edits.revisions));
            Encoded::new(&Pack::write(&draft.table, pages))
        };
        // Tallies are gathered by one thread, while the others compress.
        let (gathered, packs): (_, Vec<Encoded>) = rayon::join(
            || self.tally(&drafts, start),
            || drafts.par_iter().map(encode).collect(),
        );
        gathered?;
        for (number, draft) in (start..).zip(&drafts) {
            if let Some(pack) = latest::pack_of(draft) {
                self.segment.latest.push(number);
                self.write(Part::Latest(number), &[&Encoded::new(&pack)])?;
            }
        }
        for (number, pack) in (start..).zip(packs) {
            if let Some(previous) = self.last_pack.replace(pack) {
                self.write(Part::Pack(number - 1), &[&previous])?;
            }
        }
        Ok(())
    }

    /// Writes the rest. With no packs and no standings, there is no segment.
    pub fn finish(
        mut self,
        new_keys: &str,
        delays: &Delays,
        standings: &Standings,
    ) -> Result<Option<Segment>> {
        if self.last_pack.is_none() && standings.0.is_empty() {
            return Ok(None);
        }
        let last_pack = self.last_pack.take().unwrap_or_else(|| Encoded::new(&[]));
        let has_filter = self.segment.packs.len() >= PACKS_WORTH_A_FILTER;
        let mut entries = std::mem::take(&mut self.vocabulary).into_sorted()?;
        let mut cutter = Cutter::default();
        let mut cut = || cutter.cut(&mut entries, has_filter);
        let (mut bounds, mut shards) = cut()?;
        self.segment.shards = bounds;

        let keys = Encoded::new(new_keys.as_bytes());
        let encode = |entries: &[Worded]| Shard::write(entries).map(|bytes| Encoded::new(&bytes));
        let times = Encoded::new(&times::write(delays));
        let standings = Encoded::new(&standings.write());
        if self.segment.is_one_file() {
            self.write(
                Part::Keys,
                &[&keys, &encode(&shards[0])?, &last_pack, &times, &standings],
            )?;
        } else {
            self.write(Part::Times, &[&times])?;
            self.write(Part::Standings, &[&standings])?;
            self.write(Part::Keys, &[&keys])?;
            self.write(Part::Pack(self.segment.packs.len() - 1), &[&last_pack])?;
            while !shards.is_empty() {
                let first = self.segment.shards.len() - shards.len();
                let write = |(number, entries): (usize, Vec<Worded>)| {
                    self.write(Part::Shard(first + number), &[&encode(&entries)?])
                };
                let some = shards.into_par_iter().enumerate();
                let (next, written) = rayon::join(&mut cut, || some.try_for_each(write));
                (bounds, shards) = written.and(next)?;
                self.segment.shards.extend(bounds);
            }
        }
        Ok(Some(self.segment))
    }

    /// A tally is several times the size of its pack, so only a few are made at a time.
    fn tally(&mut self, drafts: &[Draft], first_pack: usize) -> Result<()> {
        let numbered = Vec::from_iter(drafts.iter().zip(first_pack..));
        for some in numbered.chunks(4 * rayon::current_num_threads()) {
            let tallies = some.par_iter().map(|&(draft, pack)| {
                let split = Split::of(draft);
                let ranges = split.ranges().into_iter();
                let mut tallies = ranges.map(move |range| Tally::of(draft, pack, &split, range));
                (tallies.next(), tallies)
            });
            for (first, rest) in tallies.collect::<Vec<_>>() {
                for tally in first.into_iter().chain(rest) {
                    self.vocabulary.add(tally, &self.segment)?;
                }
            }
        }
        Ok(())
    }

    fn write(&self, part: Part, content: &[&Encoded]) -> Result<()> {
        write_part(self.files, &self.segment, part, content)
    }
}

/// Cuts sorted words into at least one shard.
struct Cutter {
    /// The lower bound of the shard that is being filled, unless the last one is done.
    bound: Option<String>,
    entries: Vec<Worded>,
    size: usize,
}

impl Default for Cutter {
    fn default() -> Self {
        Self {
            bound: Some(String::new()),
            entries: Vec::new(),
            size: 0,
        }
    }
}

impl Cutter {
    /// The next few shards, if there are more: their lower bounds, and their entries.
    fn cut(
        &mut self,
        sorted: &mut impl Iterator<Item = Result<Worded>>,
        has_filter: bool,
    ) -> Result<(Vec<String>, Vec<Vec<Worded>>)> {
        let (mut bounds, mut shards) = (Vec::new(), Vec::new());
        while shards.len() < SHARDS_AT_ONCE && self.bound.is_some() {
            let Some((word, mut entry)) = sorted.next().transpose()? else {
                bounds.extend(self.bound.take());
                shards.push(std::mem::take(&mut self.entries));
                break;
            };
            if !has_filter {
                entry.forget_pairs();
            }
            if entry.size() == 0 {
                continue;
            }
            if let Some((last, _)) = self.entries.last().filter(|_| self.size >= SHARD_BYTES) {
                bounds.extend(self.bound.replace(shortest_above(last, &word).to_owned()));
                shards.push(std::mem::take(&mut self.entries));
                self.size = 0;
            }
            self.size += word.len() + entry.size();
            self.entries.push((word, entry));
        }
        Ok((bounds, shards))
    }
}

/// The shortest start of `word` that sorts after `previous`.
fn shortest_above<'a>(previous: &str, word: &'a str) -> &'a str {
    let shared = (previous.bytes().zip(word.bytes())).take_while(|(a, b)| a == b);
    &word[..word.ceil_char_boundary(shared.count() + 1)]
}

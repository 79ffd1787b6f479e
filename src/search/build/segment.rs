//! Writes one segment: its packs as they come, and its shards at the end.

use rayon::prelude::*;

use super::draft::Draft;
use super::latest;
use super::tally::Tally;
use crate::error::Result;
use crate::search::index::times::{self, Delays};
use crate::search::index::{Encoded, Pack, Part, Segment, Shard, Standings, WordEntry, write_part};
use crate::search::lines::Distinct;
use crate::spool::Spool;
use crate::store::Transaction;

/// Before compression. Unit tests use tiny parts, so that a small site has many.
const SHARD_BYTES: usize = if cfg!(test) { 200 } else { 224 << 10 };
/// With fewer packs, reading them all is quick, and a filter of pairs is not worth its size.
const PACKS_WORTH_A_FILTER: usize = if cfg!(test) { 3 } else { 32 };

pub(super) struct SegmentWriter<'a> {
    files: &'a Transaction<'a>,
    segment: Segment,
    words: Distinct,
    /// By the numbers of `words`.
    entries: Vec<WordEntry>,
    spool: Spool,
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
            words: Distinct::default(),
            entries: Vec::new(),
            spool: Spool::default(),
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
        if self.segment.packs.len() < PACKS_WORTH_A_FILTER {
            self.entries.iter_mut().for_each(WordEntry::forget_pairs);
        }
        let mut entries: Vec<_> = self.words.lines().iter().zip(&self.entries).collect();
        entries.retain(|(_, entry)| entry.size() > 0);
        entries.par_sort_unstable_by_key(|(word, _)| *word);
        let (bounds, shards): (_, Vec<_>) = cut(&entries).into_iter().unzip();
        self.segment.shards = bounds;

        let keys = Encoded::new(new_keys.as_bytes());
        let encode = |entries| Shard::write(entries).map(|bytes| Encoded::new(&bytes));
        let times = Encoded::new(&times::write(delays));
        let standings = Encoded::new(&standings.write());
        if self.segment.is_one_file() {
            self.write(
                Part::Keys,
                &[&keys, &encode(&entries)?, &last_pack, &times, &standings],
            )?;
        } else {
            self.write(Part::Times, &[&times])?;
            self.write(Part::Standings, &[&standings])?;
            self.write(Part::Keys, &[&keys])?;
            self.write(Part::Pack(self.segment.packs.len() - 1), &[&last_pack])?;
            let shards = shards.into_par_iter().enumerate();
            shards.try_for_each(|(n, entries)| self.write(Part::Shard(n), &[&encode(entries)?]))?;
        }
        Ok(Some(self.segment))
    }

    /// A tally is several times the size of its pack, so only a few are made at a time.
    fn tally(&mut self, drafts: &[Draft], first_pack: usize) -> Result<()> {
        let numbered = Vec::from_iter(drafts.iter().zip(first_pack..));
        for some in numbered.chunks(4 * rayon::current_num_threads()) {
            let tallies = some.par_iter().map(|&(draft, pack)| Tally::of(draft, pack));
            for tally in tallies.collect::<Vec<_>>() {
                self.gather(tally)?;
            }
        }
        Ok(())
    }

    fn gather(&mut self, tally: Tally) -> Result<()> {
        let numbers = tally.words.iter().map(|word| self.words.number(word));
        let numbers: Vec<usize> = numbers.collect();
        (self.entries).resize_with(self.words.lines().len(), WordEntry::default);
        for (word, posting) in tally.postings {
            self.entries[numbers[word as usize]].add(posting, &self.segment);
        }
        for (word, pair) in tally.pairs {
            self.entries[numbers[word as usize]].add_pair(pair);
        }
        (numbers.into_iter()).try_for_each(|word| self.entries[word].spill(&self.spool))
    }

    fn write(&self, part: Part, content: &[&Encoded]) -> Result<()> {
        write_part(self.files, &self.segment, part, content)
    }
}

type Entries<'a> = &'a [(&'a str, &'a WordEntry)];

/// Cuts sorted words into at least one shard, each with its lower bound.
fn cut(entries: Entries<'_>) -> Vec<(String, Entries<'_>)> {
    let mut shards = Vec::new();
    let (mut bound, mut start, mut size) = ("", 0, 0);
    for (position, (word, entry)) in entries.iter().enumerate() {
        if size >= SHARD_BYTES {
            shards.push((bound.to_owned(), &entries[start..position]));
            (bound, start, size) = (shortest_above(entries[position - 1].0, word), position, 0);
        }
        size += word.len() + entry.size();
    }
    shards.push((bound.to_owned(), &entries[start..]));
    shards
}

/// The shortest start of `word` that sorts after `previous`.
fn shortest_above<'a>(previous: &str, word: &'a str) -> &'a str {
    let shared = (previous.bytes().zip(word.bytes())).take_while(|(a, b)| a == b);
    &word[..word.ceil_char_boundary(shared.count() + 1)]
}

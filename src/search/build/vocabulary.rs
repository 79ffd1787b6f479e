//! What a segment has to say of each word, in bounded memory.
//!
//! When there are too many words, the rare ones go to the spool as a sorted batch. The batches are
//! merged at the end, which gives the same entries as if all had stayed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;

use rayon::prelude::*;

use super::split::MOST_WORDS;
use super::tally::Tally;
use crate::error::Result;
use crate::search::index::{Segment, WordEntry};
use crate::search::lines::{Distinct, Lines};
use crate::spool::{Spool, Spooled, spool_error};

/// A batch is read back so many bytes at a time. Unit tests use tiny pieces.
const PIECE_BYTES: usize = if cfg!(test) { 20 } else { 16 << 10 };

pub(super) type Worded = (String, WordEntry);
type Batch = Box<dyn Iterator<Item = Result<Worded>> + Send>;

#[derive(Default)]
pub(super) struct Vocabulary {
    words: Distinct,
    /// By the numbers of `words`.
    entries: Vec<WordEntry>,
    /// How many words stayed when the last batch was made.
    common: usize,
    /// Oldest first, each in pieces.
    batches: Vec<Vec<Spooled>>,
    spool: Spool,
}

impl Vocabulary {
    /// Tallies must be added in the order of their packs.
    pub fn add(&mut self, tally: Tally, segment: &Segment) -> Result<()> {
        if self.entries.len() + tally.words.len() > self.common + MOST_WORDS {
            self.set_rare_words_aside()?;
        }
        let numbers = tally.words.iter().map(|word| self.words.number(word));
        let numbers: Vec<usize> = numbers.collect();
        (self.entries).resize_with(self.words.lines().len(), WordEntry::default);
        for (word, posting) in tally.postings {
            self.entries[numbers[word as usize]].add(posting, segment);
        }
        for (word, pair) in tally.pairs {
            self.entries[numbers[word as usize]].add_pair(pair);
        }
        (numbers.into_iter()).try_for_each(|word| self.entries[word].spill(&self.spool))
    }

    /// Every word that has a posting or a pair, in order.
    pub fn into_sorted(self) -> Result<impl Iterator<Item = Result<Worded>> + Send> {
        let (words, mut entries) = (self.words.into_lines(), self.entries);
        let newest = in_order(&words, &entries).into_iter().map(move |number| {
            let entry = std::mem::take(&mut entries[number]);
            Ok((words.get(number).to_owned(), entry))
        });
        let mut batches = Vec::from_iter(self.batches.into_iter().map(read_batch));
        batches.push(Box::new(newest));
        let mut merger = Merger {
            firsts: Vec::from_iter(batches.iter().map(|_| WordEntry::default())),
            batches,
            queue: BinaryHeap::new(),
        };
        for batch in 0..merger.batches.len() {
            merger.advance(batch)?;
        }
        Ok(std::iter::from_fn(move || merger.pop().transpose()))
    }

    fn set_rare_words_aside(&mut self) -> Result<()> {
        let words = std::mem::take(&mut self.words).into_lines();
        let (mut batch, mut piece, mut common) = (Vec::new(), Vec::new(), Vec::new());
        for number in in_order(&words, &self.entries) {
            let (word, entry) = (words.get(number), &mut self.entries[number]);
            if entry.is_spilled() {
                self.words.number(word);
                common.push(std::mem::take(entry));
                continue;
            }
            entry.write(word, &mut piece);
            if piece.len() >= PIECE_BYTES {
                batch.push(self.spool.put(&piece)?);
                piece.clear();
            }
        }
        batch.push(self.spool.put(&piece)?);
        self.batches.push(batch);
        self.common = common.len();
        self.entries.clear();
        self.entries.append(&mut common);
        Ok(())
    }
}

/// The numbers of the words whose entries hold anything.
fn in_order(words: &Lines, entries: &[WordEntry]) -> Vec<usize> {
    let mut numbers = Vec::from_iter((0..entries.len()).filter(|&own| entries[own].size() > 0));
    numbers.par_sort_unstable_by_key(|&number| words.get(number));
    numbers
}

fn read_batch(pieces: Vec<Spooled>) -> Batch {
    let read = |piece: Spooled| {
        let entries = WordEntry::read_all(&piece.to_vec()?);
        entries.ok_or_else(|| spool_error(io::ErrorKind::InvalidData.into()))
    };
    Box::new(pieces.into_iter().map(read).flat_map(|piece| match piece {
        Ok(entries) => entries.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    }))
}

struct Merger {
    batches: Vec<Batch>,
    /// The next word of each batch, with the batch's number.
    queue: BinaryHeap<Reverse<(String, usize)>>,
    /// By batch, that word's entry.
    firsts: Vec<WordEntry>,
}

impl Merger {
    fn pop(&mut self) -> Result<Option<Worded>> {
        let Some(Reverse((word, batch))) = self.queue.pop() else {
            return Ok(None);
        };
        let mut entry = self.advance(batch)?;
        while let Some(&Reverse((ref next, batch))) = self.queue.peek()
            && *next == word
        {
            self.queue.pop();
            entry.append(self.advance(batch)?)?;
        }
        Ok(Some((word, entry)))
    }

    /// Queues a batch's next word, and returns the entry of the one before.
    fn advance(&mut self, batch: usize) -> Result<WordEntry> {
        let passed = std::mem::take(&mut self.firsts[batch]);
        if let Some((word, entry)) = self.batches[batch].next().transpose()? {
            self.queue.push(Reverse((word, batch)));
            self.firsts[batch] = entry;
        }
        Ok(passed)
    }
}

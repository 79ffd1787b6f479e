//! Finds the postings and the pairs of words in one pack.
//!
//! A revision adjusts a page's counts by the lines that it adds and drops, so its cost is that of
//! the edit. The words of a huge page are tallied a range at a time.

use std::ops::Range;

use super::draft::{Draft, PageEdits};
use super::split::{Line, Split, Word};
use crate::search::index::pairs::{belongs_to_first, in_pack, pair_hash};
use crate::search::lines::Lines;
use crate::search::postings::{Posting, weight};
use crate::search::revision::{Revision, RunKind};

/// What a pack says of a range of its words, which are numbered from the range's start.
#[derive(Debug)]
pub(super) struct Tally {
    pub words: Lines,
    /// Each word's postings are in order.
    pub postings: Vec<(Word, Posting)>,
    /// Each distinct pair, with the word that it belongs to.
    pub pairs: Vec<(Word, u32)>,
}

impl Tally {
    pub fn of(draft: &Draft, pack: usize, split: &Split, range: Range<Word>) -> Self {
        let mut counter = Counter {
            split,
            range: range.clone(),
            table_lines: draft.table.len(),
            counts: vec![WordCount::default(); range.len()],
            touched: Vec::new(),
            seen: Vec::new(),
            postings: Vec::new(),
            neighbours: Default::default(),
        };
        let mut lines = 0..draft.table.len() as Line;
        for line in lines.clone() {
            for &[first, second] in split.line(line).array_windows() {
                counter.note_pair(first, second);
            }
        }
        for page in &draft.pages {
            lines = lines.end..lines.end + page.base.len() as Line;
            counter.count_page(page, lines.clone().collect());
        }

        let pairs = counter.neighbours.into_iter().map(|(first, second)| {
            let pair = pair_hash(split.hashes[first as usize], split.hashes[second as usize]);
            (
                owner(split, first, second) - range.start,
                in_pack(pair, pack),
            )
        });
        Self {
            // Their order is that of a hash set, and a filter does not show it.
            pairs: pairs.collect(),
            postings: counter.postings,
            words: Lines::copied(split.words.range(range.start as usize..range.end as usize)),
        }
    }
}

fn owner(split: &Split, first: Word, second: Word) -> Word {
    let spelled = |word| split.words.get(word as usize);
    match belongs_to_first(spelled(first), spelled(second)) {
        true => first,
        false => second,
    }
}

/// How often one word occurs in the page being counted, and the weight last posted for it.
#[derive(Clone, Copy, Default)]
struct WordCount {
    count: i32,
    weight: u8,
    is_in_title: bool,
    is_touched: bool,
}

struct Counter<'a> {
    split: &'a Split,
    /// The words that it counts. Only `neighbours` has their numbers in the whole pack.
    range: Range<Word>,
    table_lines: usize,
    /// By word.
    counts: Vec<WordCount>,
    /// The words whose weight may have changed since it was last settled.
    touched: Vec<Word>,
    /// The words that the page being counted has had in any version.
    seen: Vec<Word>,
    postings: Vec<(Word, Posting)>,
    neighbours: foldhash::HashSet<(Word, Word)>,
}

impl Counter<'_> {
    fn note_pair(&mut self, first: Word, second: Word) {
        let has = |word| self.range.contains(&word);
        let is_own = match (has(first), has(second)) {
            (true, true) => true,
            (false, false) => false,
            _ => has(owner(self.split, first, second)),
        };
        if is_own {
            self.neighbours.insert((first, second));
        }
    }

    fn count_page(&mut self, page: &PageEdits, base: Vec<Line>) {
        let split = self.split;
        let title = |text: &[Line]| text.first().map_or(&[][..], |&line| split.line(line));
        let mut text = base;
        for &line in &text {
            self.count(split.line(line), 1);
        }
        self.settle(&[], title(&text), None);
        for revision in &page.revisions {
            let next = self.revise(&text, revision);
            let place = (page.page, revision.snapshot);
            self.settle(title(&text), title(&next), Some(place));
            text = next;
        }
        for word in self.seen.drain(..) {
            self.counts[word as usize] = WordCount::default();
        }
    }

    /// Counts what a revision adds and drops, notes new neighbours, and gives the new text.
    fn revise(&mut self, before: &[Line], revision: &Revision) -> Vec<Line> {
        let split = self.split;
        let mut after = Vec::with_capacity(before.len());
        let mut gains = vec![-1; before.len()];
        let mut last_word = None;
        for run in &revision.runs {
            let is_added = run.source == RunKind::Added;
            let count = if is_added {
                self.table_lines
            } else {
                before.len()
            };
            let mut is_at_seam = true;
            for number in run.numbers().take_while(|&number| number < count) {
                let line = if is_added {
                    number as Line
                } else {
                    before[number]
                };
                let words = split.line(line);
                after.push(line);
                if is_added {
                    self.count(words, 1);
                } else {
                    gains[number] += 1;
                }
                if let Some(&first) = words.first() {
                    if let Some(last) = last_word.filter(|_| is_added || is_at_seam) {
                        self.note_pair(last, first);
                    }
                    (last_word, is_at_seam) = (words.last().copied(), false);
                }
            }
        }
        for (line, gain) in before.iter().zip(gains).filter(|(_, gain)| *gain != 0) {
            self.count(split.line(*line), gain);
        }
        after
    }

    fn count(&mut self, words: &[Word], gain: i32) {
        for word in words {
            let word = word.wrapping_sub(self.range.start);
            let Some(state) = self.counts.get_mut(word as usize) else {
                continue;
            };
            state.count += gain;
            if !std::mem::replace(&mut state.is_touched, true) {
                self.touched.push(word);
            }
        }
    }

    /// Brings weights up to date. Given a page and snapshot, it posts those that change.
    fn settle(&mut self, old_title: &[Word], title: &[Word], place: Option<(u32, u32)>) {
        for (words, is_in_title) in [(old_title, false), (title, true)] {
            self.count(words, 0);
            for word in words.iter().filter(|word| self.range.contains(word)) {
                self.counts[(word - self.range.start) as usize].is_in_title = is_in_title;
            }
        }
        for word in self.touched.drain(..) {
            let state = &mut self.counts[word as usize];
            let title_words = state.is_in_title.then_some(title.len());
            let weight = weight(state.count as usize, title_words);
            if let Some((page, snapshot)) = place
                && weight != u32::from(state.weight)
            {
                let posting = Posting {
                    page,
                    snapshot,
                    weight,
                };
                self.postings.push((word, posting));
            }
            if state.weight == 0 {
                self.seen.push(word);
            }
            (state.weight, state.is_touched) = (weight as u8, false);
        }
    }
}

//! Finds the postings and the pairs of words in one pack.
//!
//! A line of the pack is split into words once, however many pages have it. A revision adjusts a
//! page's counts by the lines that it adds and drops, so its cost is that of the edit.

use std::ops::Range;

use super::draft::{Draft, PageEdits};
use crate::document::words::{fold, words};
use crate::search::index::pairs::{belongs_to_first, in_pack, pair_hash, word_hash};
use crate::search::lines::{Distinct, Lines};
use crate::search::postings::{Posting, weight};
use crate::search::revision::{Revision, RunKind};

/// A word's number in [`Tally::words`].
type Word = u32;
/// A line, as a range of [`Splitter::stream`].
type Line = Range<usize>;

#[derive(Debug)]
pub(super) struct Tally {
    pub words: Lines,
    /// Each word's postings are in order.
    pub postings: Vec<(Word, Posting)>,
    /// Each distinct pair, with the word that it belongs to.
    pub pairs: Vec<(Word, u32)>,
}

impl Tally {
    pub fn of(draft: &Draft, pack: usize) -> Self {
        let mut splitter = Splitter::default();
        let table: Vec<Line> = (draft.table.iter().map(|line| splitter.split(line))).collect();
        let mut counter = Counter::default();
        for line in &table {
            let neighbours = splitter.stream[line.clone()].windows(2);
            (counter.neighbours).extend(neighbours.map(|pair| (pair[0], pair[1])));
        }
        let table_end = splitter.stream.len();
        for page in &draft.pages {
            splitter.stream.truncate(table_end);
            let base = page.base.iter().map(|line| splitter.split(line)).collect();
            let word_count = splitter.words.lines().len();
            counter.counts.resize(word_count, WordCount::default());
            counter.count_page(page, base, &table, &splitter.stream);
        }

        let words = splitter.words.into_lines();
        let spelled: Vec<(&str, u32)> = words.iter().map(|word| (word, word_hash(word))).collect();
        let pairs = counter.neighbours.into_iter().map(|(first, second)| {
            let (a, b) = (spelled[first as usize], spelled[second as usize]);
            let owner = if belongs_to_first(a.0, b.0) {
                first
            } else {
                second
            };
            (owner, in_pack(pair_hash(a.1, b.1), pack))
        });
        Self {
            // Their order is that of a hash set, and a filter does not show it.
            pairs: pairs.collect(),
            postings: counter.postings,
            words,
        }
    }
}

#[derive(Default)]
struct Splitter {
    words: Distinct,
    /// Folding is slow, so it is done once for each spelling.
    spellings: Distinct,
    word_of_spelling: Vec<Word>,
    stream: Vec<Word>,
}

impl Splitter {
    fn split(&mut self, line: &str) -> Line {
        let start = self.stream.len();
        for spelling in words(line).map(|word| &line[word]) {
            let number = self.spellings.number(spelling);
            if number == self.word_of_spelling.len() {
                let word = self.words.number(&fold(spelling));
                self.word_of_spelling.push(word as Word);
            }
            self.stream.push(self.word_of_spelling[number]);
        }
        start..self.stream.len()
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

#[derive(Default)]
struct Counter {
    /// By word.
    counts: Vec<WordCount>,
    /// The words whose weight may have changed since it was last settled.
    touched: Vec<Word>,
    /// The words that the page being counted has had in any version.
    seen: Vec<Word>,
    postings: Vec<(Word, Posting)>,
    neighbours: foldhash::HashSet<(Word, Word)>,
}

impl Counter {
    fn count_page(&mut self, page: &PageEdits, base: Vec<Line>, table: &[Line], stream: &[Word]) {
        let title = |text: &[Line]| &stream[text.first().cloned().unwrap_or_default()];
        let mut text = base;
        for line in &text {
            self.count(&stream[line.clone()], 1);
        }
        self.settle(&[], title(&text), None);
        for revision in &page.revisions {
            let next = self.revise(&text, revision, table, stream);
            let place = (page.page, revision.snapshot);
            self.settle(title(&text), title(&next), Some(place));
            text = next;
        }
        for word in self.seen.drain(..) {
            self.counts[word as usize] = WordCount::default();
        }
    }

    /// Counts what a revision adds and drops, notes new neighbours, and gives the new text.
    fn revise(
        &mut self,
        before: &[Line],
        revision: &Revision,
        table: &[Line],
        stream: &[Word],
    ) -> Vec<Line> {
        let mut after = Vec::with_capacity(before.len());
        let mut gains = vec![-1; before.len()];
        let mut last_word = None;
        for run in &revision.runs {
            let is_added = run.source == RunKind::Added;
            let source = if is_added { table } else { before };
            let mut is_at_seam = true;
            for number in run.lines.start..run.lines.end.min(source.len()) {
                let words = &stream[source[number].clone()];
                after.push(source[number].clone());
                if is_added {
                    self.count(words, 1);
                } else {
                    gains[number] += 1;
                }
                if let Some(&first) = words.first() {
                    if is_added || is_at_seam {
                        self.neighbours.extend(last_word.zip(Some(first)));
                    }
                    (last_word, is_at_seam) = (words.last().copied(), false);
                }
            }
        }
        for (line, gain) in before.iter().zip(gains).filter(|(_, gain)| *gain != 0) {
            self.count(&stream[line.clone()], gain);
        }
        after
    }

    fn count(&mut self, words: &[Word], gain: i32) {
        for &word in words {
            let state = &mut self.counts[word as usize];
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
            for &word in words {
                self.counts[word as usize].is_in_title = is_in_title;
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

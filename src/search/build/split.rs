//! A pack's text as numbered words. A line is split once, however many pages have it.

use std::ops::Range;

use super::draft::Draft;
use crate::document::words::{fold, words};
use crate::search::index::pairs::word_hash;
use crate::search::lines::{Distinct, Lines};

/// How many spellings have their folded form remembered. Unit tests use tiny limits.
const MOST_SPELLINGS: usize = if cfg!(test) { 6 } else { 200_000 };
/// A tally takes some 60 bytes for each distinct word, and 30 for each use of one.
pub(super) const MOST_WORDS: usize = if cfg!(test) { 5 } else { 200_000 };
const MOST_USES: u32 = if cfg!(test) { 30 } else { 800_000 };

/// A word's number in [`Split::words`].
pub(super) type Word = u32;
/// A line's number: those of the pack's table come first, and then those of each page's base.
pub(super) type Line = u32;

pub(super) struct Split {
    pub words: Lines,
    /// By word, its [`word_hash`].
    pub hashes: Vec<u32>,
    stream: Vec<Word>,
    /// Where in `stream` each line starts, and the last one ends.
    edges: Vec<u32>,
}

impl Split {
    pub fn of(draft: &Draft) -> Self {
        let texts = std::iter::once(&*draft.table).chain(draft.pages.iter().map(|page| &page.base));
        let bytes: usize = texts.clone().map(|text| text.as_str().len()).sum();
        let mut stream = Vec::with_capacity(bytes / 3);
        let mut edges = Vec::with_capacity(1 + texts.clone().map(Lines::len).sum::<usize>());
        let mut numberer = Numberer::default();
        edges.push(0);
        for line in texts.flat_map(Lines::iter) {
            for word in words(line) {
                let number = numberer.number(&line[word]);
                if number as usize == MOST_WORDS {
                    // Nearly all may be distinct, and growing by steps would hold them twice.
                    numberer.make_room(bytes);
                }
                stream.push(number);
            }
            edges.push(stream.len() as u32);
        }
        let words = numberer.into_words();
        Self {
            hashes: words.iter().map(word_hash).collect(),
            words,
            stream,
            edges,
        }
    }

    pub fn line(&self, line: Line) -> &[Word] {
        let line = line as usize;
        &self.stream[self.edges[line] as usize..self.edges[line + 1] as usize]
    }

    /// Its words in ranges that are small enough to tally. Only a huge page makes more than one.
    pub fn ranges(&self) -> Vec<Range<Word>> {
        let count = self.words.len();
        let mut starts = vec![0];
        if count > MOST_WORDS || self.stream.len() > MOST_USES as usize {
            let mut uses = vec![0_u32; count];
            (self.stream.iter()).for_each(|&word| uses[word as usize] += 1);
            let (mut words, mut sum) = (0, 0);
            for (word, own) in (0..).zip(uses) {
                if words == MOST_WORDS || sum >= MOST_USES {
                    starts.push(word);
                    (words, sum) = (0, 0);
                }
                (words, sum) = (words + 1, sum + own);
            }
        }
        starts.push(count as Word);
        (starts.array_windows().map(|&[start, end]| start..end)).collect()
    }
}

#[derive(Default)]
struct Numberer {
    words: Distinct,
    /// Folding is slow, so it is done once for each spelling.
    spellings: Distinct,
    word_of_spelling: Vec<Word>,
}

impl Numberer {
    fn number(&mut self, spelling: &str) -> Word {
        if (spelling.bytes()).all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
            return self.words.number(spelling) as Word;
        }
        if self.word_of_spelling.len() == MOST_SPELLINGS {
            (self.spellings, self.word_of_spelling) = Default::default();
        }
        let number = self.spellings.number(spelling);
        if number == self.word_of_spelling.len() {
            let word = self.words.number(&fold(spelling));
            self.word_of_spelling.push(word as Word);
        }
        self.word_of_spelling[number]
    }

    /// For so many bytes of words in all.
    fn make_room(&mut self, bytes: usize) {
        let taken = self.words.lines().as_str().len();
        self.words.reserve(bytes.saturating_sub(taken));
    }

    fn into_words(self) -> Lines {
        self.words.into_lines()
    }
}

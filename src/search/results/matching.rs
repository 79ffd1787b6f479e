//! Finds a term in a page's text. `matching.js` does the same in the browser.
//!
//! A phrase may run on from one line to the next, but not from the title into the body.

use std::ops::Range;

use crate::document::words::words;
use crate::search::postings::{Posting, weight};
use crate::search::query::{Pattern, Term};
use crate::search::revision::Revision;

/// A place in a text: a line, and a byte offset in it.
pub(super) type Place = (usize, usize);

/// No count of occurrences above this has a greater weight.
const MOST_COUNTED: usize = 8;

/// Looks for a term's longest word, and from there at the words on either side.
pub(super) struct Matcher<'a> {
    before: &'a [Pattern],
    anchor: &'a Pattern,
    after: &'a [Pattern],
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    text: &'a str,
    /// Worked out once, when a revision adds the line.
    may_have_anchor: bool,
}

impl<'a> Matcher<'a> {
    pub fn new(Term(patterns): &'a Term) -> Self {
        let longest = (0..patterns.len()).max_by_key(|&position| patterns[position].folded.len());
        let (before, rest) = patterns.split_at(longest.unwrap_or_default());
        Self {
            before,
            anchor: &rest[0],
            after: &rest[1..],
        }
    }

    /// When, and how prominently, the page with this history had the term.
    pub fn postings(&self, page: u32, history: &[Revision]) -> Vec<Posting> {
        let (mut postings, mut text, mut last) = (Vec::new(), Vec::new(), 0);
        for revision in history {
            text = revision.apply(&text, |line| self.line(line));
            let (title, body) = text.split_at(text.len().min(1));
            let weight = match self.matches(title).next() {
                Some(_) => weight(1, Some(words(title[0].text).count())),
                None => weight(self.matches(body).take(MOST_COUNTED).count(), None),
            };
            if weight != std::mem::replace(&mut last, weight) {
                let snapshot = revision.snapshot;
                postings.push(Posting {
                    page,
                    snapshot,
                    weight,
                });
            }
        }
        postings
    }

    pub fn first_match(&self, text: &[&str]) -> Option<Range<Place>> {
        let lines: Vec<Line> = text.iter().map(|line| self.line(line)).collect();
        self.matches(&lines).next()
    }

    fn line<'t>(&self, text: &'t str) -> Line<'t> {
        let anchor = self.anchor.folded.as_bytes();
        let (first, bytes) = (anchor[0], text.as_bytes());
        let is_at = |start: usize| {
            let found = bytes.get(start..start + anchor.len());
            found.is_some_and(|found| found.eq_ignore_ascii_case(anchor))
        };
        let may_have_anchor = memchr::memchr2_iter(first, first.to_ascii_uppercase(), bytes)
            .any(is_at)
            || (!text.is_ascii() && words(text).any(|word| self.anchor.matches(&text[word])));
        Line {
            text,
            may_have_anchor,
        }
    }

    fn matches(&self, text: &[Line]) -> impl Iterator<Item = Range<Place>> {
        let lines = (0..text.len()).filter(|&line| text[line].may_have_anchor);
        lines.flat_map(move |line| {
            let own = words_of(text, line);
            (0..own.len()).filter_map(move |position| self.match_around(text, &own, position))
        })
    }

    /// The match, if any, whose anchor is the word at `position` among one line's `own` words.
    fn match_around(&self, text: &[Line], own: &[Word], position: usize) -> Option<Range<Place>> {
        let anchor = Some(own[position]).filter(|word| self.anchor.matches(word.text))?;
        let later_lines = (anchor.line + 1..text.len()).flat_map(|line| words_of(text, line));
        let later = own[position + 1..].iter().copied().chain(later_lines);
        let last = follow(anchor, self.after.iter(), later)?;
        let earlier_lines = (0..anchor.line).flat_map(|line| words_of(text, line));
        let earlier = earlier_lines.chain(own[..position].iter().copied());
        let first = follow(anchor, self.before.iter().rev(), earlier.rev())?;
        Some((first.line, first.start)..(last.line, last.start + last.text.len()))
    }
}

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    line: usize,
    start: usize,
}

fn words_of<'a>(text: &[Line<'a>], line: usize) -> Vec<Word<'a>> {
    let text = text[line].text;
    let word = |range: Range<usize>| Word {
        start: range.start,
        text: &text[range],
        line,
    };
    words(text).map(word).collect()
}

/// The word that matches the last of `patterns`, if `words` match them all in turn.
fn follow<'a, 'p>(
    anchor: Word<'a>,
    mut patterns: impl Iterator<Item = &'p Pattern>,
    mut words: impl Iterator<Item = Word<'a>>,
) -> Option<Word<'a>> {
    patterns.try_fold(anchor, |_, pattern| {
        words.next().filter(|word| pattern.matches(word.text))
    })
}

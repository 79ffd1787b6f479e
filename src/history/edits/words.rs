//! The differences between two texts, word by word.
//!
//! Lines are compared first, and words only within lines that differ, so the cost follows the size
//! of the edit. There is no deadline: the result depends on the texts alone.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::alignment::{Replacement, differences, line_differences};
use crate::document::Lines;
use crate::format::{Digest, Hasher};
use crate::language::{Language, say};

/// Beyond this many words, a stretch of lines is shown as replaced whole.
const MOST_WORDS: usize = 20_000;
/// Of the unchanged words around such a stretch, or above any, no more than these are looked at.
const WORDS_AROUND: usize = 1000;
/// Unchanged words kept on each side of an edit.
const CONTEXT_WORDS: usize = 14;
const LONGEST_CONTEXT: usize = 160;
const LONGEST_PASSAGE: usize = 8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mark {
    Kept,
    Removed,
    Added,
    /// Stands for text that is left out.
    Gap,
}

const LEFT_OUT: &str = "passage.left-out";

/// Some changed lines, with their edits marked.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Passage {
    pub pieces: Vec<(Mark, String)>,
    /// Equal for passages that make the same edits between the same words.
    #[serde(skip)]
    pub signature: Digest,
}

impl Passage {
    pub fn size(&self) -> usize {
        self.pieces.iter().map(|(_, text)| text.len() + 8).sum()
    }

    /// Puts what is simarc's own wording, and not the page's, into the reader's language.
    pub fn translate(&mut self, language: Language) {
        let label = |language: Language, key| format!("⟨{}⟩", language.say(key, &Value::Null));
        for (mark, text) in self
            .pieces
            .iter_mut()
            .filter(|_| language != Language::ENGLISH)
        {
            if *mark == Mark::Gap && !text.is_empty() {
                *text = language.say(LEFT_OUT, &Value::Null);
            }
            for key in ["passage.hidden", "passage.link", "passage.image"] {
                *text = text.replace(&label(Language::ENGLISH, key), &label(language, key));
            }
        }
    }

    /// As plain text, with its edits marked as by `git diff --word-diff`.
    pub fn marked(&self) -> String {
        let piece = |(mark, text): &(Mark, String)| match mark {
            Mark::Kept => text.clone(),
            Mark::Removed => format!("[-{text}-]"),
            Mark::Added => format!("{{+{text}+}}"),
            Mark::Gap => format!("…{text}"),
        };
        self.pieces.iter().map(piece).collect()
    }
}

/// Lines of the old text and the lines that took their place.
struct Stretch<'a> {
    old: &'a str,
    new: &'a str,
    /// The unchanged line above, which places lines that were only added or only removed.
    above: Option<&'a str>,
}

/// The first `most` passages in which two versions' lines differ, and how many more there are.
pub(crate) fn passages([old, new]: &[Lines; 2], most: usize) -> (Vec<Passage>, usize) {
    let mut stretches = stretches(old, new);
    let shown = stretches.by_ref().take(most).map(|it| it.passage());
    (shown.collect(), stretches.count())
}

/// At most `length` characters of `text`, and an ellipsis if it has more.
pub(crate) fn clip(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn stretches<'a>(old: &'a Lines, new: &'a Lines) -> impl Iterator<Item = Stretch<'a>> {
    (line_differences(old, new).into_iter()).flat_map(move |(removed, added)| {
        let above = removed.start.checked_sub(1).map(|line| old.get(line));
        let mut pairs = old.range(removed.clone()).zip(new.range(added.clone()));
        // Line for line, so that a stamp next to a real edit is still a passage of its own.
        let is_paired =
            removed.len() == added.len() && pairs.clone().all(|(old, new)| are_alike(old, new));
        let mut whole = Some((old.joined(removed), new.joined(added)));
        let parts = std::iter::from_fn(move || {
            if is_paired {
                pairs.next()
            } else {
                whole.take()
            }
        });
        parts.map(move |(old, new)| Stretch { old, new, above })
    })
}

/// Whether two lines begin or end with the same word, or are one word each.
fn are_alike(old: &str, new: &str) -> bool {
    let ends = |line| {
        let mut words = str::split(line, ' ');
        (words.next(), words.next_back())
    };
    let (old, new) = (ends(old), ends(new));
    old.0 == new.0 || old.1 == new.1
}

impl Stretch<'_> {
    fn passage(&self) -> Passage {
        let ([old, new], edits) = match Words(self.old).chain(Words(self.new)).nth(MOST_WORDS) {
            Some(_) => as_one_edit(self.old, self.new),
            None => {
                let [old, new] = [self.old, self.new].map(|text| Vec::from_iter(Words(text)));
                let edits = edits(&old, &new);
                ([old, new], edits)
            }
        };
        let mut passage = Builder::default();
        if old.is_empty() || new.is_empty() {
            let above = last_words(self.above.unwrap_or_default());
            passage.keep(&above, false, true);
            passage.push(Mark::Kept, if above.is_empty() { "" } else { "\n" });
        }
        let (mut signature, mut done) = (Hasher::default(), 0);
        for (removed, added) in edits {
            passage.keep(&old[done..removed.start], done > 0, true);
            let (was, is) = (joined(&old[removed.clone()]), joined(&new[added]));
            let before = old[..removed.start]
                .iter()
                .rev()
                .find(|word| !is_space(word));
            let after = old[removed.end..].iter().find(|word| !is_space(word));
            for part in [*before.unwrap_or(&""), &was, &is, *after.unwrap_or(&"")] {
                signature.update(part.as_bytes());
                signature.update(b"\0");
            }
            passage.push(Mark::Removed, &was);
            passage.push(Mark::Added, &is);
            done = removed.end;
        }
        passage.keep(&old[done..], true, false);
        Passage {
            pieces: passage.pieces,
            signature: signature.finish(),
        }
    }
}

/// The words of two long texts, in which all that lies between their common start and their common
/// end is one word, and the edit of that word.
fn as_one_edit<'a>(old: &'a str, new: &'a str) -> ([Vec<&'a str>; 2], Vec<Replacement>) {
    let same = |(old, new): (&str, &str)| (old == new).then_some(old.len());
    let start: usize = Words(old).zip(Words(new)).map_while(same).sum();
    let tails = (Words(&old[start..]).rev()).zip(Words(&new[start..]).rev());
    let end: usize = tails.map_while(same).sum();
    let before = last_words(&old[..start]);
    let after = Vec::from_iter(Words(&old[old.len() - end..]).take(WORDS_AROUND));
    let [(old, removed), (new, added)] = [old, new].map(|text| {
        let middle = Some(&text[start..text.len() - end]).filter(|it| !it.is_empty());
        let edited = before.len()..before.len() + middle.iter().len();
        ([&before, middle.as_slice(), &after].concat(), edited)
    });
    ([old, new], vec![(removed, added)])
}

fn last_words(text: &str) -> Vec<&str> {
    let mut words = Vec::from_iter(Words(text).rev().take(WORDS_AROUND));
    words.reverse();
    words
}

fn joined<'a>(words: &[&'a str]) -> Cow<'a, str> {
    match words {
        [word] => Cow::Borrowed(word),
        _ => Cow::Owned(words.concat()),
    }
}

/// The differences between two runs of words, joined where next to nothing lies between them.
fn edits(old: &[&str], new: &[&str]) -> Vec<Replacement> {
    let mut edits: Vec<Replacement> = Vec::new();
    for (removed, added) in differences(old, 0..old.len(), new, 0..new.len()) {
        if let Some(last) = edits.last_mut() {
            let between = &old[last.0.end..removed.start];
            // One short word that survives a rewritten sentence is chance, and only hinders reading.
            let is_chance = between.len() <= 3
                && between.iter().map(|word| word.len()).sum::<usize>() <= 5
                && last.0.len() + last.1.len() + removed.len() + added.len() > 8;
            if is_chance || between.iter().all(|word| is_space(word)) {
                (last.0.end, last.1.end) = (removed.end, added.end);
                continue;
            }
        }
        edits.push((removed, added));
    }
    edits
}

fn is_space(word: &str) -> bool {
    word.trim().is_empty()
}

/// The words of a text and what lies between them. Scripts that use no spaces go by character.
struct Words<'a>(&'a str);

fn stands_alone(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let end = match self.0.match_indices(stands_alone).next() {
            Some((0, single)) => single.len(),
            Some((position, _)) => position,
            None => self.0.len(),
        };
        let (word, rest) = self.0.split_at(end);
        self.0 = rest;
        Some(word).filter(|word| !word.is_empty())
    }
}

impl DoubleEndedIterator for Words<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let start = match self.0.rmatch_indices(stands_alone).next() {
            Some((position, single)) if position + single.len() == self.0.len() => position,
            Some((position, single)) => position + single.len(),
            None => 0,
        };
        let (rest, word) = self.0.split_at(start);
        self.0 = rest;
        Some(word).filter(|word| !word.is_empty())
    }
}

#[derive(Default)]
struct Builder {
    pieces: Vec<(Mark, String)>,
    length: usize,
}

impl Builder {
    fn push(&mut self, mark: Mark, text: &str) {
        if text.is_empty() && mark != Mark::Gap {
            return;
        }
        if self.length >= LONGEST_PASSAGE {
            return self.leave_out();
        }
        // Half, so that a long removal leaves room for what replaced it.
        let shown = &text[..text.floor_char_boundary(LONGEST_PASSAGE / 2)];
        self.length += shown.len();
        self.pieces.push((mark, shown.to_owned()));
        if shown.len() < text.len() {
            self.leave_out();
        }
    }

    fn leave_out(&mut self) {
        let notice = (Mark::Gap, say(LEFT_OUT, &Value::Null));
        if self.pieces.last() != Some(&notice) {
            self.pieces.push(notice);
        }
    }

    /// Adds the unchanged words that are near an edit before them or after them.
    fn keep(&mut self, words: &[&str], follows_edit: bool, precedes_edit: bool) {
        let reach = |is_near: bool| if is_near { 2 * CONTEXT_WORDS } else { 0 };
        let (head, tail) = (reach(follows_edit), reach(precedes_edit));
        let text = |words: &[&str]| clip(&words.concat(), 3 * LONGEST_CONTEXT);
        if words.len() <= head + tail + CONTEXT_WORDS {
            return self.push(Mark::Kept, &text(words));
        }
        self.push(Mark::Kept, &text(&words[..head]));
        self.push(Mark::Gap, "");
        self.push(Mark::Kept, &text(&words[words.len() - tail..]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passages(old: &str, new: &str) -> Vec<Passage> {
        super::passages(
            &[old, new].map(|text| Lines::copied(text.lines())),
            usize::MAX,
        )
        .0
    }

    fn shown(old: &str, new: &str) -> Vec<String> {
        passages(old, new).iter().map(Passage::marked).collect()
    }

    #[test]
    fn edits_are_marked_word_by_word() {
        assert_eq!(
            shown(
                "Terms\nReturn it within 30 whole days.",
                "Terms\nReturn it within 14 working days."
            ),
            ["Return it within [-30 whole-]{+14 working+} days."]
        );
        assert_eq!(
            shown("Terms\nEnd", "Terms\nNew clause\nEnd"),
            ["Terms\n{+New clause+}"]
        );
        assert_eq!(
            shown("返品は三十日以内", "返品は二十日以内"),
            ["返品は[-三-]{+二+}十日以内"]
        );
    }

    #[test]
    fn a_stamp_below_an_edit_is_a_passage_of_its_own() {
        assert_eq!(
            shown("Fee: 5\nBuilt on Monday", "Fee: 6\nBuilt on Friday"),
            ["Fee: [-5-]{+6+}", "Built on [-Monday-]{+Friday+}"]
        );
    }

    #[test]
    fn the_same_edit_among_other_words_is_another_edit() {
        let signature = |old, new| passages(old, new)[0].signature;
        let days = signature("A: within 30 days", "A: within 60 days");
        assert_eq!(days, signature("B: within 30 days", "B: within 60 days"));
        assert_ne!(days, signature("A: within 30 miles", "A: within 60 miles"));
    }

    #[test]
    fn long_text_is_cut_and_says_so() {
        let filler = "word ".repeat(30_000);
        let [one] = &shown(
            &format!("{filler}old {filler}"),
            &format!("{filler}new {filler}"),
        )[..] else {
            panic!("one passage");
        };
        assert!(one.starts_with('…') && one.contains("[-old-]{+new+}") && one.len() < 400);
        let replaced = &shown("x", &filler)[0];
        assert!(replaced.len() < LONGEST_PASSAGE && replaced.contains("left out"));
    }
}

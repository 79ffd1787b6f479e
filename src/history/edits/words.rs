//! The differences between two texts, word by word.
//!
//! Lines are compared first, and words only within lines that differ, so the cost follows the size
//! of the edit. There is no deadline: the result depends on the texts alone.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::format::Digest;
use crate::language::{Language, say};

/// Beyond this many words, a stretch of lines is shown as replaced whole.
const MOST_WORDS: usize = 20_000;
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
    old: &'a [&'a str],
    new: &'a [&'a str],
    /// The unchanged line above, which places lines that were only added or only removed.
    above: Option<&'a str>,
}

/// The first `most` passages in which two versions' lines differ, and how many more there are.
pub(crate) fn passages(lines: &[Vec<String>; 2], most: usize) -> (Vec<Passage>, usize) {
    let [old, new] =
        (lines.each_ref()).map(|lines| Vec::from_iter(lines.iter().map(String::as_str)));
    let stretches = stretches(&old, &new);
    let shown = stretches.iter().take(most).map(Stretch::passage);
    (shown.collect(), stretches.len().saturating_sub(most))
}

/// At most `length` characters of `text`, and an ellipsis if it has more.
pub(crate) fn clip(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn stretches<'a>(old: &'a [&'a str], new: &'a [&'a str]) -> Vec<Stretch<'a>> {
    let mut stretches = Vec::new();
    for (removed, added) in differences(old, new) {
        let above = removed.start.checked_sub(1).map(|line| old[line]);
        let (old, new) = (&old[removed], &new[added]);
        // Line for line, so that a stamp next to a real edit is still a passage of its own.
        if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| are_alike(old, new)) {
            let pairs = old.chunks(1).zip(new.chunks(1));
            stretches.extend(pairs.map(|(old, new)| Stretch { old, new, above }));
        } else {
            stretches.push(Stretch { old, new, above });
        }
    }
    stretches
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

/// Each range of `old` that is not in `new`, with the range of `new` that is there instead.
fn differences(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut differences: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, removed, added) = operation.as_tag_tuple();
        match differences.last_mut() {
            _ if tag == DiffTag::Equal => {}
            Some(last) if last.0.end == removed.start && last.1.end == added.start => {
                (last.0.end, last.1.end) = (removed.end, added.end);
            }
            _ => differences.push((removed, added)),
        }
    }
    differences
}

impl Stretch<'_> {
    fn passage(&self) -> Passage {
        let (old, new) = (self.old.join("\n"), self.new.join("\n"));
        let (old, new) = (words(&old), words(&new));
        let mut passage = Builder::default();
        if old.is_empty() || new.is_empty() {
            let above = self.above.map(words).unwrap_or_default();
            passage.keep(&above, false, true);
            passage.push(Mark::Kept, if above.is_empty() { "" } else { "\n" });
        }
        let (mut signature, mut done) = (String::new(), 0);
        for (removed, added) in edits(&old, &new) {
            passage.keep(&old[done..removed.start], done > 0, true);
            let (was, is) = (old[removed.clone()].concat(), new[added].concat());
            let before = old[..removed.start]
                .iter()
                .rev()
                .find(|word| !is_space(word));
            let after = old[removed.end..].iter().find(|word| !is_space(word));
            for part in [*before.unwrap_or(&""), &was, &is, *after.unwrap_or(&"")] {
                signature.extend([part, "\0"]);
            }
            passage.push(Mark::Removed, &was);
            passage.push(Mark::Added, &is);
            done = removed.end;
        }
        passage.keep(&old[done..], true, false);
        Passage {
            pieces: passage.pieces,
            signature: Digest::of(signature),
        }
    }
}

/// The differences between two runs of words, joined where next to nothing lies between them.
fn edits(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    if old.len() + new.len() > MOST_WORDS {
        let same = |(old, new): &(&&str, &&str)| old == new;
        let start = old.iter().zip(new).take_while(same).count();
        let tails = old[start..].iter().rev().zip(new[start..].iter().rev());
        let end = tails.take_while(same).count();
        return vec![(start..old.len() - end, start..new.len() - end)];
    }
    let mut edits: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for (removed, added) in differences(old, new) {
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

/// Cuts text into words and what lies between them. Scripts that use no spaces go by character.
fn words(text: &str) -> Vec<&str> {
    let stands_alone = |c: char| {
        c.is_whitespace()
            || matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
    };
    let mut words = Vec::new();
    let mut start = 0;
    for (position, single) in text.match_indices(stands_alone) {
        words.extend([&text[start..position], single]);
        start = position + single.len();
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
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
        let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
        stretches(&old, &new).iter().map(Stretch::passage).collect()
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

//! Finds a text by its letters and digits alone, whatever their case and accents (rule A13).

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::escapes::TAG;
use crate::error::{Error, Result};
use crate::format::{Digest, Redaction};

const MULTIPLIER: u32 = 0x9E37_79B1;
/// A text of fewer bytes would be found all over.
const SHORTEST: usize = 4;
/// A text of fewer letters turns up in other words by chance, so it must stand alone.
const SHORTEST_WITHIN_A_WORD: usize = 7;
/// Words with more punctuation between them are no longer one text.
const MOST_PUNCTUATION: usize = 6;
/// How many letters are shown on each side of a match. Some scripts have no spaces to end a word.
const MOST_SHOWN_AROUND: usize = 20;

/// What is kept of `text`. It must not be a part of `mark`, or it would never be gone.
pub(crate) fn redaction_of(text: &str, salt: Digest, mark: String) -> Result<Redaction> {
    let letters = folded(text);
    if letters.len() < SHORTEST || folded(&mark).contains(&letters) {
        let expected = "a text that can be told from others. Give more of it";
        return Err(Error::invalid(text, expected));
    }
    Ok(Redaction {
        salt,
        letters: letters.chars().count(),
        check: check_of(letters.chars().fold(0, rolled)),
        sha256: Digest::of(format!("{salt}{letters}")),
        mark,
    })
}

/// The letters and digits of `text`, as they are compared.
pub(crate) fn folded(text: &str) -> String {
    let mut letters = String::new();
    for_each_letter(text, |letter, _| letters.push(letter));
    letters
}

fn rolled(hash: u32, letter: char) -> u32 {
    hash.wrapping_add(letter as u32).wrapping_mul(MULTIPLIER)
}

fn check_of(hash: u32) -> u16 {
    (hash >> 16) as u16
}

fn is_accent(own: char) -> bool {
    matches!(own, '\u{300}'..='\u{36f}')
}

fn is_letter(own: char) -> bool {
    own.is_alphanumeric() || is_combining_mark(own)
}

fn is_latin(own: char) -> bool {
    own < '\u{250}' && own.is_alphanumeric()
}

/// Gives each letter with the offset of the character that it is from.
fn for_each_letter(text: &str, mut visit: impl FnMut(char, usize)) {
    for (at, own) in text.char_indices() {
        match own {
            'a'..='z' | '0'..='9' => visit(own, at),
            'A'..='Z' => visit(own.to_ascii_lowercase(), at),
            _ if own.is_ascii() || !is_letter(own) => {}
            _ => decompose_compatible(own, |part| {
                // Addresses spell such letters as ø and ß in ASCII.
                let ascii = deunicode::deunicode_char(part).filter(|_| is_latin(part));
                let parts = ascii.map_or_else(|| part.to_string(), String::from);
                let cased = parts.chars().flat_map(char::to_uppercase);
                (cased.flat_map(char::to_lowercase))
                    .filter(|part| is_letter(*part) && !is_accent(*part))
                    .for_each(|letter| visit(letter, at));
            }),
        }
    }
}

/// The pieces of each match, and whether any was spared because it lies within other words.
pub(super) fn find(text: &str, redaction: &Redaction) -> (Vec<Vec<Range<usize>>>, bool) {
    let (mut matches, mut is_spared) = (Vec::new(), false);
    let is_short = redaction.letters < SHORTEST_WITHIN_A_WORD;
    for span in spans(text, redaction) {
        let Some(pieces) = pieces(text, span.clone()) else {
            continue;
        };
        let is_one_word = !text[span.clone()].contains(is_separator);
        let stands_apart = match is_short {
            true => is_boundary(text, span.start) && is_boundary(text, span.end),
            false => is_one_word || is_boundary(text, span.start),
        };
        let is_list = is_short && text[span].contains([',', ';', ':']);
        match stands_apart && !is_list {
            true => matches.push(pieces),
            false => is_spared |= is_one_word || !is_short,
        }
    }
    (matches, is_spared)
}

/// The match at `span` with the rest of the words that it begins or ends in, if there is any rest.
pub(super) fn longer_word(text: &str, span: Range<usize>) -> Option<String> {
    fn rest_of_word(side: impl Iterator<Item = char>) -> usize {
        let letters = side.take_while(|own| !is_separator(*own) && *own != TAG);
        letters.take(MOST_SHOWN_AROUND).map(char::len_utf8).sum()
    }
    let after = &text[span.end..];
    // Berg-Larsson is another name than Berg.
    let second_name = (after.strip_prefix('-')).filter(|rest| rest.starts_with(char::is_uppercase));
    let after = second_name.unwrap_or(after);
    let start = span.start - rest_of_word(text[..span.start].chars().rev());
    let end = text.len() - after.len() + rest_of_word(after.chars());
    ((start..end) != span).then(|| {
        let whole = text[start..end].replace([TAG, '\u{ad}'], "");
        Vec::from_iter(whole.split_whitespace()).join(" ")
    })
}

/// Each stretch that has the redacted letters, and no others.
fn spans(text: &str, redaction: &Redaction) -> Vec<Range<usize>> {
    let (length, mut spans) = (redaction.letters, Vec::new());
    if length == 0 || length > text.len().saturating_mul(4) {
        return spans;
    }
    let weight = MULTIPLIER.wrapping_pow(length as u32);
    // The last letters, as a ring whose oldest is at `next`.
    let (mut ring, mut next, mut hash) = (vec![('\0', 0); length], 0, 0u32);
    let ring = &mut ring[..];
    for_each_letter(text, |letter, at| {
        let leaving = (ring[next].0 as u32).wrapping_mul(weight);
        hash = rolled(hash.wrapping_sub(leaving), letter);
        ring[next] = (letter, at);
        next = if next + 1 == length { 0 } else { next + 1 };
        if check_of(hash) != redaction.check {
            return;
        }
        let letters = String::from_iter(ring[next..].iter().chain(&ring[..next]).map(|own| own.0));
        if Digest::of(format!("{}{letters}", redaction.salt)) == redaction.sha256 {
            let mut rest = text[at..].chars();
            rest.next();
            let rest = rest.as_str().trim_start_matches(is_accent);
            spans.push(ring[next].1..text.len() - rest.len());
        }
    });
    spans
}

fn is_separator(own: char) -> bool {
    !is_letter(own) && !matches!(own, TAG | '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}')
}

/// Whether a word can begin or end at `at`. Other scripts than Latin may not show that.
fn is_boundary(text: &str, at: usize) -> bool {
    let sides = text[..at]
        .chars()
        .next_back()
        .zip(text[at..].chars().next());
    sides.is_none_or(|(before, after)| {
        !(is_latin(before) && is_latin(after))
            || (before.is_lowercase() && after.is_uppercase())
            || before.is_numeric() != after.is_numeric()
    })
}

/// A match without the tags, lines and punctuation that the source's syntax may depend on.
fn pieces(text: &str, span: Range<usize>) -> Option<Vec<Range<usize>>> {
    let (mut pieces, mut start, mut at) = (Vec::new(), span.start, span.start);
    while let Some(skipped) = text[at..span.end].find(|own| !is_letter(own)) {
        let rest = &text[at + skipped..span.end];
        let gap = &rest[..rest.find(is_letter).unwrap_or(rest.len())];
        let marks = gap
            .chars()
            .filter(|own| !own.is_whitespace() && *own != TAG);
        if marks.count() > MOST_PUNCTUATION {
            return None;
        }
        let is_syntax = |own: char| own == TAG || "\n<>\"'`{}[]()/\\:;,=&?#*".contains(own);
        if gap != "'" && gap.contains(is_syntax) {
            pieces.push(start..at + skipped);
            start = at + skipped + gap.len();
        }
        at += skipped + gap.len();
    }
    pieces.push(start..span.end);
    Some(pieces)
}

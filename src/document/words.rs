//! What a word is, and when two are the same. `viewer-templates/search/words.js` repeats every rule.
//!
//! A word is a run of letters and digits. In scripts that put no spaces between words, each
//! character is a word, so that any stretch of such text is found as a phrase.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Where the words of `text` are.
pub(crate) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, first) = loop {
            let (start, (class, length)) = (at, class_at(text, at)?);
            at += length;
            if matches!(class, Class::Letter | Class::Solitary) {
                break (start, class);
            }
        };
        while let Some((class, length)) = class_at(text, at)
            && (class == Class::Attached || (class == Class::Letter && first == Class::Letter))
        {
            at += length;
        }
        Some(start..at)
    })
}

/// The spelling under which a word is indexed: one case, one Unicode form, nothing invisible, and
/// none of the marks that Greek, Hebrew and Arabic are also written without.
pub(crate) fn fold(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii() || is_folded(c)) {
        return word.to_ascii_lowercase();
    }
    let mut base = ' ';
    let is_kept = |&c: &char| {
        base = if is_combining_mark(c) { base } else { c };
        c == base || !matches!(base, '\u{370}'..='\u{3FF}' | '\u{590}'..='\u{6FF}')
    };
    let visible = word.chars().filter(|&c| !is_invisible(c));
    let plain = visible.nfkd().filter(is_kept).nfc();
    // The way through upper case joins ß with ss, ς with σ, and ı with i.
    let cased = (plain.flat_map(char::to_lowercase))
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase);
    // A Turkish İ leaves its dot behind.
    cased.nfc().collect::<String>().replace("i\u{307}", "i")
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    /// A word by itself.
    Solitary,
    /// Part of the word before it, if there is one.
    Attached,
    Gap,
}

/// The class and length of the character at a byte offset.
#[inline]
fn class_at(text: &str, at: usize) -> Option<(Class, usize)> {
    match text.as_bytes().get(at)? {
        byte if byte.is_ascii_alphanumeric() => Some((Class::Letter, 1)),
        byte if byte.is_ascii() => Some((Class::Gap, 1)),
        _ => (text[at..].chars().next()).map(|c| (class_of(c), c.len_utf8())),
    }
}

fn class_of(c: char) -> Class {
    // The vowels and finals of decomposed Hangul, and half-width voicing marks.
    let completes_syllable = matches!(c, '\u{1160}'..='\u{11FF}' | '\u{FF9E}' | '\u{FF9F}');
    if completes_syllable || is_invisible(c) || is_combining_mark(c) {
        Class::Attached
    } else if !c.is_alphanumeric() {
        Class::Gap
    } else if is_unspaced(c) {
        Class::Solitary
    } else {
        Class::Letter
    }
}

fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0E00}'..='\u{0EFF}' // Thai, Lao
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1100}'..='\u{115F}' // Hangul initials
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{3000}'..='\u{9FFF}' // kana, Bopomofo, Han
        | '\u{AC00}'..='\u{D7FF}' // Hangul
        | '\u{F900}'..='\u{FAFF}' // Han variants
        | '\u{FF66}'..='\u{FFDC}' // half-width kana and Hangul
        | '\u{20000}'..='\u{3FFFF}' // rare Han
    )
}

/// Soft hyphens, joiners, direction marks, variation selectors and Arabic's stretching stroke.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{AD}' | '\u{640}' | '\u{200C}'..='\u{200F}' | '\u{2060}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}'
        | '\u{180B}'..='\u{180D}' | '\u{180F}' | '\u{E0100}'..='\u{E01EF}'
    )
}

/// Common characters that folding leaves alone, which is worth knowing without the tables.
fn is_folded(c: char) -> bool {
    matches!(c, 'à'..='ÿ' | 'а'..='џ' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='鿿' | '가'..='힣')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The browser tests hold `words.js` to the same table.
    #[test]
    fn text_splits_and_folds_as_the_shared_table_says() {
        let table = include_str!("../../testdata/search/words.json");
        for (text, expected) in serde_json::from_str::<Vec<(String, Vec<String>)>>(table).unwrap() {
            let found: Vec<String> = words(&text).map(|word| fold(&text[word])).collect();
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn the_short_cut_agrees_with_the_full_rules() {
        for c in (char::MIN..=char::MAX).filter(|&c| is_folded(c)) {
            assert_eq!(fold(&format!("{c}\u{AD}")), c.to_string());
        }
    }
}

//! Recognising stamps: dates, times, versions and tokens that a site renews without saying anything.
//!
//! A suggested `--ignore` rule is always anchored to the words before the stamp, and is offered only
//! after it has been seen to make the pages' captured sources equal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::history::clip;

const NAMES: &str = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|\
    Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?|Mon(?:day)?|Tue(?:sday)?|\
    Wed(?:nesday)?|Thu(?:rsday)?|Fri(?:day)?|Sat(?:urday)?|Sun(?:day)?|[AP]M";
const LONGEST_ANCHOR: usize = 28;
const SHORTEST_ANCHOR: usize = 5;
/// A lone number shorter than this may well be a price or a period.
const SHORTEST_LONE_NUMBER: usize = 6;
const LONGEST_SHOWN: usize = 80;
const MOST_RULES: usize = 4;

/// Words with a digit in them and names of months and days, joined by punctuation.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let word = format!(r"(?:[A-Za-z]*[0-9][A-Za-z0-9]*|(?:{NAMES})(?-u:\b))");
    Regex::new(&format!(r"(?-u:\b){word}(?:[ ,.:/+-]{{1,2}}{word})*")).expect("it is valid")
});

/// A value, and the text between it and the one before.
type Part<'a> = (&'a str, &'a str);

/// The values that differ between two texts, as the text before each and its old and new form.
/// None if anything else differs.
fn changed_values<'a>(old: &'a str, new: &'a str) -> Option<Vec<[&'a str; 3]>> {
    let (old, new) = (parts(old), parts(new));
    let pairs = || old.iter().zip(&new);
    (old.len() == new.len() && pairs().all(|(old, new)| old.0 == new.0)).then(|| {
        let changed = pairs().filter(|(old, new)| old.1 != new.1);
        changed.map(|(old, new)| [old.0, old.1, new.1]).collect()
    })
}

fn parts(text: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut done = 0;
    for value in VALUE.find_iter(text) {
        parts.push((&text[done..value.start()], value.as_str()));
        done = value.end();
    }
    parts.push((&text[done..], ""));
    parts
}

/// The stamp that changed in most of these sources: the text before it, and its old and new form.
pub(super) fn commonest(sources: &[(String, String)]) -> Option<[String; 3]> {
    let counts = count_sources(sources, |[before, old, new]| {
        Some([last_words(before), old, new])
    });
    let (stamp, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    (count * 2 > sources.len()).then(|| stamp.map(|text| clip(text, LONGEST_SHOWN)))
}

/// In how many of the sources each description of a changed value occurs.
fn count_sources<'a, T: Ord>(
    sources: &'a [(String, String)],
    describe: impl Fn([&'a str; 3]) -> Option<T>,
) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    for (old, new) in sources {
        let values = changed_values(old, new).into_iter().flatten();
        for description in BTreeSet::from_iter(values.filter_map(&describe)) {
            *counts.entry(description).or_default() += 1;
        }
    }
    counts
}

fn last_words(text: &str) -> &str {
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_ANCHOR))..];
    tail.split_once(char::is_whitespace)
        .map_or(tail, |(_, words)| words)
}

/// A rule under which most of these old and new sources are equal, if there is a simple one.
pub(super) fn ignore_rule(sources: &[(String, String)]) -> Option<String> {
    let mut counts = count_sources(sources, rule);
    counts.retain(|_, count| *count * 2 >= sources.len());
    let rules: Vec<String> = counts.into_keys().collect();
    if !(1..=MOST_RULES).contains(&rules.len()) {
        return None;
    }
    let regex = Regex::new(&rules.join("|")).ok()?;
    let is_equal = |(old, new): &&(String, String)| regex.split(old).eq(regex.split(new));
    let equal = sources.iter().filter(is_equal).count();
    (equal * 4 >= sources.len() * 3).then(|| regex.to_string())
}

fn is_amount([before, old, new]: [&str; 3]) -> bool {
    let is_small = |value: &str| {
        value.len() < SHORTEST_LONE_NUMBER && value.bytes().all(|byte| byte.is_ascii_digit())
    };
    is_small(old) || is_small(new) || before.trim_end().ends_with(['$', '€', '£', '¥'])
}

fn rule([before, old, new]: [&str; 3]) -> Option<String> {
    if is_amount([before, old, new]) {
        return None;
    }
    let pattern = match (shape(old), shape(new)) {
        (old, new) if old == new => old,
        _ if (old.bytes().chain(new.bytes())).all(|byte| byte.is_ascii_alphanumeric()) => {
            r"\w+".to_owned()
        }
        (old, new) if old.len() > new.len() => format!("(?:{old}|{new})"),
        (old, new) => format!("(?:{new}|{old})"),
    };
    Some(anchor(before)? + &pattern)
}

/// A pattern for values that are built like this one.
fn shape(value: &str) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric();
    let runs = value.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b));
    runs.map(|run| match run {
        _ if run.iter().all(u8::is_ascii_digit) => r"\d+".to_owned(),
        _ if run.iter().all(is_word) => r"\w+".to_owned(),
        _ => literal(&String::from_utf8_lossy(run)),
    })
    .collect()
}

/// A pattern for the end of `before`, from the start of a word or tag.
fn anchor(before: &str) -> Option<String> {
    let tail = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_ANCHOR))..];
    let is_long_enough = |anchor: &&str| anchor.trim().len() >= SHORTEST_ANCHOR;
    let starts = tail.rmatch_indices(['\n', '>']);
    let after_mark = starts
        .map(|(position, mark)| tail[position + mark.len()..].trim_start())
        .find(is_long_enough);
    let whole_words = match tail.len() < before.len() {
        true => tail.trim_start_matches(char::is_alphanumeric).trim_start(),
        false => tail.trim_start(),
    };
    (after_mark.or(Some(whole_words).filter(is_long_enough))).map(literal)
}

/// A pattern for `text` that can be pasted between single quotes in a shell.
fn literal(text: &str) -> String {
    let mut pattern = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' | ' ' if pattern.ends_with(r"\s+") => {}
            '\n' | '\r' | '\t' => pattern.push_str(r"\s+"),
            _ if character == '\'' || character.is_control() => {
                pattern.push_str(&format!(r"\x{{{:x}}}", u32::from(character)));
            }
            _ if r"\.+*?()|[]{}^$".contains(character) => pattern.extend(['\\', character]),
            _ => pattern.push(character),
        }
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested(old: &str, new: &str) -> Option<String> {
        let page = |number, footer| format!("<h1>Page {number}</h1>\n<p>Text</p>{footer}");
        let sources: Vec<_> = (0..8).map(|it| (page(it, old), page(it, new))).collect();
        ignore_rule(&sources)
    }

    #[test]
    fn a_rule_fits_the_next_stamp_too() {
        let rule = suggested(
            "\n  Last updated on Apr 28, 2025.",
            "\n  Last updated on May 2, 2026.",
        );
        assert_eq!(rule.as_deref(), Some(r"Last updated on \w+ \d+, \d+"));
        let rule = suggested(
            "<input name='token' value='9f3a1c'>",
            "<input name='token' value='771230'>",
        );
        assert_eq!(
            rule.as_deref(),
            Some(r"<input name=\x{27}token\x{27} value=\x{27}\w+")
        );
    }

    #[test]
    fn no_rule_hides_amounts_or_words() {
        assert_eq!(
            suggested("Returns within 30 days", "Returns within 14 days"),
            None
        );
        assert_eq!(suggested("Shipping is $4.50", "Shipping is $6.50"), None);
        assert_eq!(
            suggested("Free returns, 2024-01-05", "No returns, 2024-02-05"),
            None
        );
    }
}

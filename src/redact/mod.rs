//! Takes texts out of other texts and out of files, knowing only their digests.
//!
//! `escapes` gives the ways in which a source can be read, `letters` finds a text in one reading,
//! and `contents` reaches the text in a file, through its charset and its compression.

mod contents;
mod escapes;
mod letters;

use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) use contents::{Contents, LARGEST_READ, Outcome, may_be_edited};
pub(crate) use escapes::Readings;
pub(crate) use letters::{folded, redaction_of};

use crate::format::Redaction;

/// What takes the place of a part of a text.
pub(crate) type Edit = (Range<usize>, String);

/// All the redactions of a site.
#[derive(Clone, Debug, Default)]
pub(crate) struct Redactor(pub Vec<Redaction>);

/// Where a source has redacted texts.
#[derive(Default)]
pub(crate) struct Occurrences {
    /// In order, and apart from each other.
    pub edits: Vec<Edit>,
    /// It has the same letters within other words, which are spared.
    pub in_longer_word: bool,
    /// The words of which the edits take only a part, by where that begins in the source.
    pub longer_words: BTreeMap<usize, String>,
}

impl Redactor {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn find(&self, source: &str) -> Occurrences {
        let (readings, mut found) = (Readings::of(source), Occurrences::default());
        for reading in readings.each() {
            for redaction in &self.0 {
                let (matches, is_spared) = letters::find(reading.text, redaction);
                found.in_longer_word |= is_spared && reading.is_unescaped;
                for pieces in matches {
                    let span = pieces[0].start..pieces[pieces.len() - 1].end;
                    if reading.is_unescaped
                        && let Some(word) = letters::longer_word(reading.text, span.clone())
                    {
                        (found.longer_words).insert(reading.in_source(span).start, word);
                    }
                    let marks = [redaction.mark.as_str()].into_iter();
                    let marks = marks.chain(std::iter::repeat("")).map(String::from);
                    let pieces = pieces.into_iter().map(|own| reading.in_source(own));
                    found.edits.extend(pieces.zip(marks));
                }
            }
        }
        // Several readings find the same place.
        (found.edits).sort_by_key(|(range, with)| (range.start, with.is_empty()));
        found.edits.dedup_by(|(later, _), (earlier, _)| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        found
    }

    /// `None` if `text` has nothing to redact.
    pub fn text(&self, text: &str) -> Option<String> {
        if self.is_empty() {
            return None;
        }
        let edits = self.find(text).edits;
        (!edits.is_empty()).then(|| edited(text, &edits))
    }

    /// Redacts in place, and says whether that changed anything.
    pub fn edit<T: AsRef<str> + From<String>>(&self, text: &mut T) -> bool {
        let redacted = self.text(text.as_ref());
        redacted.map(|redacted| *text = redacted.into()).is_some()
    }
}

pub(crate) fn edited(text: &str, edits: &[Edit]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (range, with) in edits {
        result.extend([&text[done..range.start], with]);
        done = range.end;
    }
    result + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Digest;

    fn redacted(text: &str, source: &str) -> String {
        let redaction = redaction_of(text, Digest::of("salt"), "X".to_owned()).unwrap();
        let redacted = Redactor(vec![redaction]).text(source);
        redacted.unwrap_or_else(|| source.to_owned())
    }

    #[test]
    fn a_text_is_found_however_it_is_spelled() {
        for (source, expected) in [
            ("by ÅSA  ÖBERG.", "by X."),
            ("/staff/asa-oberg/", "/staff/X/"),
            ("asa.oberg@a.example", "X@a.example"),
            ("A\u{30a}sa O\u{308}berg", "X"),
            ("&Aring;sa&nbsp;&#xD6;ber&#103;!", "X!"),
            ("&amp;#197;sa &amp;Ouml;berg", "X"),
            ("?q=%C3%85sa+%C3%96berg&a", "?q=X&a"),
            ("%C5sa%2520%25C3%2596berg", "X"),
            (r#""a\n\u00c5sa \\u00d6berg""#, r#""a\nX""#),
            (r"'\xc5sa \u{d6}berg' \c5 sa \0000d6berg", "'X' X"),
            (
                "<b>Åsa</b>\n<i class=a>Ö&shy;berg</i>",
                "<b>X</b>\n<i class=a></i>",
            ),
            ("Åsa&lt;br&gt;Öberg", "X&lt;br&gt;"),
            ("<img alt='Åsa Öberg'>", "<img alt='X'>"),
            (r#"{"åsa":["öberg"]}"#, r#"{"X":[""]}"#),
            ("Åsa Öbergs byAsaOberg", "Xs byX"),
        ] {
            assert_eq!(redacted("Åsa Öberg", source), expected, "{source}");
        }
        assert_eq!(redacted("070-123 45 67", "tel:0701234567"), "tel:X");
        assert_eq!(redacted("山田", "私は山田です"), "私はXです");
    }

    #[test]
    fn other_words_are_spared() {
        for (text, source) in [
            ("Anna", "Savannah, annals, an narrow"),
            ("Anna Berg", "Susanna Berg"),
            ("Anderson", "Sanders on"),
            ("1234", "[1,2,3,4] 51234"),
        ] {
            assert_eq!(redacted(text, source), source);
        }
    }
}

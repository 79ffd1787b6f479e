//! The secrets that have passed through, and where a text repeats them.

use std::collections::HashSet;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, BuildError};

use super::fields::names_a_password;
use crate::document::controls;
use crate::redact::{Edit, Readings, edited};

pub(super) const WITHHELD: &str = "[withheld]";
/// Anything shorter is in pages by chance, and the gaps would give it away.
const SHORTEST: usize = 6;
/// Anything shorter counts only as a whole word.
const SHORTEST_WITHIN_WORDS: usize = 12;

#[derive(Default)]
pub(super) struct Known {
    spellings: HashSet<String>,
    finder: Option<Finder>,
}

impl Known {
    pub fn add(&mut self, secret: &str) {
        // A secret may hold what looks like an escape, which a reading of a page would undo.
        for reading in Readings::of(secret).each() {
            for spelling in [reading.text.to_owned(), reading.text.replace(' ', "+")] {
                // The password "password" is in the markup of every form.
                let is_markup = spelling.bytes().all(|own| own.is_ascii_lowercase())
                    && spelling.len() <= "password".len()
                    && names_a_password(&spelling);
                if spelling.len() >= SHORTEST && !is_markup && self.spellings.insert(spelling) {
                    self.finder = None;
                }
            }
        }
    }

    pub fn has(&self, secret: &str) -> bool {
        self.spellings.contains(secret)
    }

    pub fn finder(&mut self) -> Result<Finder, BuildError> {
        let finder = match self.finder.take() {
            Some(finder) => finder,
            None => Finder(Arc::new(AhoCorasick::new(&self.spellings)?)),
        };
        Ok(self.finder.insert(finder).clone())
    }
}

#[derive(Clone)]
pub(super) struct Finder(Arc<AhoCorasick>);

impl Finder {
    pub fn is_empty(&self) -> bool {
        self.0.patterns_len() == 0
    }

    /// Takes out each known secret, and whatever a password input comes filled with.
    pub fn edits(&self, source: &str) -> Vec<Edit> {
        let filled = controls(source).filter(|own| own.is_secret);
        let filled = filled.filter_map(|own| own.value.map(|(range, _)| range));
        // In a script, the value may be code that fills in a template.
        let is_page = source.trim_start().starts_with('<');
        let mut places = Vec::from_iter(filled.filter(|_| is_page));
        for reading in Readings::of(source).each() {
            let text = reading.text;
            for found in self.0.find_overlapping_iter(text) {
                let is_in_word = text[..found.start()].ends_with(char::is_alphanumeric)
                    || text[found.end()..].starts_with(char::is_alphanumeric);
                if !is_in_word || found.len() >= SHORTEST_WITHIN_WORDS {
                    places.push(reading.in_source(found.range()));
                }
            }
        }
        places.sort_by_key(|place| place.start);
        places.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        Vec::from_iter(places.into_iter().map(|own| (own, WITHHELD.to_owned())))
    }

    /// `None` if the text has no secret.
    pub fn without(&self, text: &str) -> Option<String> {
        let edits = self.edits(text);
        (!edits.is_empty()).then(|| edited(text, &edits))
    }
}

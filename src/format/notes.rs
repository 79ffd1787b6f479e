//! What an import left out or found odd.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

const MOST_NAMED: usize = 1000;

/// Everything that an import left out or found odd, counted by kind.
///
/// The first thousand subjects of each kind, in sorted order, are named.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes(BTreeMap<String, Tally>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Tally {
    count: u64,
    subjects: BTreeSet<String>,
}

impl Notes {
    /// `kind` says what happened and why, in words that read well before a count, such as
    /// "left out, not a web address". `subject` is the URL, or the file and offset.
    pub(crate) fn add(&mut self, kind: &str, subject: impl ToString) {
        self.tally(kind.to_owned(), 1, [subject.to_string()]);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (kind, tally) in other.0 {
            self.tally(kind, tally.count, tally.subjects);
        }
    }

    /// Takes only the kinds that this lacks, where the rest would be counted twice.
    pub(crate) fn merge_new_kinds(&mut self, other: Self) {
        for (kind, tally) in other.0 {
            self.0.entry(kind).or_insert(tally);
        }
    }

    /// Stops naming some subjects. They stay counted.
    pub(crate) fn withhold(&mut self, is_withheld: impl Fn(&str) -> bool) {
        for tally in self.0.values_mut() {
            tally.subjects.retain(|subject| !is_withheld(subject));
        }
    }

    /// Has `edit` change each kind and each subject.
    pub(crate) fn reword(&mut self, mut edit: impl FnMut(&mut String)) {
        for (mut kind, tally) in std::mem::take(&mut self.0) {
            let mut subjects = Vec::from_iter(tally.subjects);
            subjects.iter_mut().chain([&mut kind]).for_each(&mut edit);
            self.tally(kind, tally.count, subjects);
        }
    }

    fn tally(&mut self, kind: String, count: u64, subjects: impl IntoIterator<Item = String>) {
        let tally = self.0.entry(kind).or_default();
        tally.count += count;
        tally.subjects.extend(subjects);
        while tally.subjects.len() > MOST_NAMED {
            tally.subjects.pop_last();
        }
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each kind, how often it occurred, and its subjects.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64, impl Iterator<Item = &str>)> {
        self.0.iter().map(|(kind, tally)| {
            let subjects = tally.subjects.iter().map(String::as_str);
            (kind.as_str(), tally.count, subjects)
        })
    }
}

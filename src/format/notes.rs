//! What an import left out or found odd.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Digest;

const MOST_NAMED: usize = 1000;
const LEFT_OUT: &str = "left out, ";

/// Everything that an import left out or found odd, counted by kind.
///
/// The first thousand subjects of each kind, in sorted order, are named.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes(BTreeMap<String, Tally>);

/// Something in a source that became no capture.
#[derive(Clone, Debug)]
pub(crate) struct Omission {
    pub why: String,
    pub subject: String,
    /// The source's SHA-256.
    pub source: Option<Digest>,
    pub offset: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tally {
    count: u64,
    subjects: BTreeSet<String>,
    /// Every one, for an audit. They are never written.
    #[serde(skip)]
    omissions: Vec<Omission>,
}

impl PartialEq for Tally {
    fn eq(&self, other: &Self) -> bool {
        (self.count, &self.subjects) == (other.count, &other.subjects)
    }
}

impl Eq for Tally {}

/// Why things of this kind became no capture, if they did not.
fn reason_for_omitting(kind: &str) -> Option<&str> {
    let is_captured = [Notes::ORIGINAL_MISSING, Notes::HEADERS_TOO_LONG].contains(&kind);
    kind.strip_prefix(LEFT_OUT).filter(|_| !is_captured)
}

impl Notes {
    // These two lack their bodies, and are captures all the same.
    pub(crate) const ORIGINAL_MISSING: &str =
        "left out, a revisit whose original is not in the crawl or the archive";
    pub(crate) const HEADERS_TOO_LONG: &str = "left out, HTTP headers over the limit of 1 MiB";

    // These tell of a part of a source that could not be read, or was not.
    pub(crate) const SALVAGED: &str = "damaged, and salvaged around";
    pub(crate) const NEVER_CLOSED: &str = "salvaged from a file that was never closed";
    pub(crate) const DAMAGED: &str = "left out, damaged";
    pub(crate) const EARLIER_RUN: &str = "left out, what an update has left of the run before it";

    /// `kind` says what happened and why, in words that read well before a count, such as
    /// "left out, not a web address". `subject` is the URL, or the file and offset.
    pub(crate) fn add(&mut self, kind: &str, subject: impl ToString) {
        self.add_at(kind, subject.to_string(), None);
    }

    /// The same, for the record at `offset` in a source.
    pub(crate) fn add_at(&mut self, kind: &str, subject: String, offset: Option<u64>) {
        let omission = reason_for_omitting(kind).map(|why| Omission {
            why: why.to_owned(),
            subject: subject.clone(),
            source: None,
            offset,
        });
        (self.tally(kind.to_owned(), 1, [subject]).omissions).extend(omission);
    }

    /// Names the source of the omissions that have none yet.
    pub(crate) fn attribute_to(&mut self, source: Digest) {
        for omission in self.0.values_mut().flat_map(|tally| &mut tally.omissions) {
            omission.source.get_or_insert(source);
        }
    }

    /// One for each thing that was left out. Notes that were read from a file name only some.
    pub(crate) fn omissions(&self) -> Vec<Omission> {
        let mut all = Vec::new();
        for (kind, tally) in &self.0 {
            let Some(why) = reason_for_omitting(kind) else {
                continue;
            };
            let named = tally.subjects.iter().filter(|_| tally.omissions.is_empty());
            let subjects = named.cloned().chain(std::iter::repeat(String::new()));
            let rest = subjects.map(|subject| Omission {
                why: why.to_owned(),
                subject,
                source: None,
                offset: None,
            });
            all.extend((tally.omissions.iter().cloned().chain(rest)).take(tally.count as usize));
        }
        all
    }

    pub(crate) fn without_omissions(mut self) -> Self {
        self.0.retain(|kind, _| !kind.starts_with(LEFT_OUT));
        self
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (kind, tally) in other.0 {
            (self.tally(kind, tally.count, tally.subjects).omissions).extend(tally.omissions);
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
            tally.omissions.clear();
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

    fn tally(
        &mut self,
        kind: String,
        count: u64,
        subjects: impl IntoIterator<Item = String>,
    ) -> &mut Tally {
        let tally = self.0.entry(kind).or_default();
        tally.count += count;
        tally.subjects.extend(subjects);
        while tally.subjects.len() > MOST_NAMED {
            tally.subjects.pop_last();
        }
        tally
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

//! What became of a capture. An import's report and an audit both read that from the URL's entry.

use std::sync::Arc;
use std::{fmt, io};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::address::Key;
use crate::error::{Error, Result};
use crate::format::{Answer, Digest, Doubt, Entry, Event, SnapshotId};
use crate::reconcile::{Grade, Received};
use crate::spool::{Spool, Spooled, spool_error};
use crate::store::Catalogue;

/// What became of a capture. The better outcomes come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
#[non_exhaustive]
pub enum Outcome {
    /// It is a version of its URL.
    Shown,
    /// It is the same as a version.
    Same,
    /// It is a redirect or an error, and the change log says so.
    Logged,
    /// The record has its body, and no page shows it.
    Kept,
    /// The archive lacks it, for a known reason.
    LeftOut,
    /// The archive should have it and does not. Only an audit finds this.
    Missing,
}

impl Outcome {
    /// In order.
    pub const ALL: [Self; 6] = [
        Self::Shown,
        Self::Same,
        Self::Logged,
        Self::Kept,
        Self::LeftOut,
        Self::Missing,
    ];
}

/// Its name in JSON and CSV.
impl From<Outcome> for &'static str {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Shown => "shown",
            Outcome::Same => "same",
            Outcome::Logged => "logged",
            Outcome::Kept => "kept",
            Outcome::LeftOut => "left_out",
            Outcome::Missing => "missing",
        }
    }
}

/// Words that read well after a count.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Shown => "shown as a version",
            Self::Same => "the same as a version",
            Self::Logged => "logged as a redirect or error",
            Self::Kept => "kept but not shown",
            Self::LeftOut => "left out",
            Self::Missing => "not accounted for",
        })
    }
}

/// How many captures had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcomes([u64; Outcome::ALL.len()]);

impl Outcomes {
    /// How many had this one.
    pub fn count(&self, outcome: Outcome) -> u64 {
        self.0[outcome as usize]
    }

    /// How many captures there are.
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub(crate) fn add(&mut self, outcome: Outcome, count: usize) {
        self.0[outcome as usize] += count as u64;
    }
}

impl Serialize for Outcomes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let each = Outcome::ALL.map(|own| (own.into(), self.count(own)));
        serializer.collect_map([("total", self.total())].into_iter().chain(each))
    }
}

/// An outcome, and why, if that needs saying.
pub(crate) type Explained = (Outcome, &'static str);

pub(crate) const NO_ORIGINAL: Explained = (
    Outcome::LeftOut,
    "a revisit whose original the archive did not have",
);
const BEATEN: &str = "another capture of the URL counts in its place";

/// As much of a capture as tells its outcome.
#[derive(Serialize, Deserialize)]
pub(crate) struct Observed {
    pub url: Arc<str>,
    pub status: u16,
    #[serde(with = "Raw")]
    pub sha256: Digest,
    pub size: u64,
    cut_off: bool,
    redirect: Option<Arc<str>>,
    lacks_original: bool,
}

/// A digest as bytes, which are quicker than its hex digits.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Digest")]
struct Raw([u8; 32]);

impl Observed {
    pub fn of<S>(received: &Received<S>) -> Self {
        let answer = &received.answer;
        Self {
            url: answer.url.clone(),
            status: answer.status,
            sha256: answer.body.sha256,
            size: answer.body.size,
            cut_off: answer.cut_off,
            redirect: received.redirect.clone(),
            lacks_original: received.grade == Grade::OriginalMissing,
        }
    }

    /// `entry` is its URL's after snapshot `id`, which took the capture in. Repeats of a new version
    /// are all `Shown` here, and the caller counts only the first so.
    pub fn outcome(&self, entry: &Entry, id: SnapshotId) -> Explained {
        let is_content = matches!(self.status, 200..300) && self.redirect.is_none();
        let (counted, is_new) = (&entry.answer, entry.answer.snapshot == id);
        if self.lacks_original {
            return NO_ORIGINAL;
        }
        if is_content && entry.file().is_some() && counted.body.sha256 == self.sha256 {
            return match entry.event {
                Event::Added | Event::Changed if is_new && counted.url == self.url => (
                    Outcome::Shown,
                    if self.cut_off {
                        "cut off in the source"
                    } else {
                        ""
                    },
                ),
                Event::Ignored if is_new => (Outcome::Same, "but for ignored text"),
                _ => (Outcome::Same, ""),
            };
        }
        let why = match entry.unconfirmed {
            Some(Doubt::Suspect(_)) => "its crawl is suspect",
            Some(Doubt::Challenged) => "a bot check",
            Some(Doubt::Altered) => "its file was altered after the crawl",
            _ if self.cut_off => "only a part of the file",
            _ => BEATEN,
        };
        match (self.is_logged_in(entry, id), is_content) {
            (true, false) => (Outcome::Logged, self.kind_of_failure()),
            (false, _) if self.size == 0 => (Outcome::LeftOut, why),
            _ => (Outcome::Kept, why),
        }
    }

    fn kind_of_failure(&self) -> &'static str {
        match (&self.redirect, self.status) {
            (Some(_), _) => "a redirect",
            (_, 0) => "no answer",
            _ => "an error",
        }
    }

    fn is_logged_in(&self, entry: &Entry, id: SnapshotId) -> bool {
        let is_this = |own: &Answer| {
            (own.snapshot, own.status, own.body.sha256) == (id, self.status, self.sha256)
                && own.url == self.url
        };
        let place = |url: &str| url.parse().ok().map(|url| Key::global(&url));
        let leads_alike = (entry.redirect().zip(self.redirect.as_ref()))
            .is_none_or(|(old, now)| old == now || place(old) == place(now));
        let doubt = match self.status {
            0 => Doubt::NoAnswer,
            status => Doubt::Answered(status),
        };
        entry.answers().any(is_this)
            || (entry.file().is_none() && entry.answer.status == self.status && leads_alike)
            || entry.failing == Some(self.status)
            || entry.unconfirmed == Some(doubt)
    }
}

/// The indexes of the ranges whose place in the source a joined file takes. Each pair counts once.
pub(crate) fn replaced_ranges<'a, S: 'a>(
    answers: impl Iterator<Item = &'a Answer<S>> + Clone,
) -> HashSet<usize> {
    let place = |own: &'a Answer<S>| (own.source, own.offset, own.time, &own.url);
    let ranges = answers.clone().enumerate().filter(|(_, own)| own.cut_off);
    let ranges: HashMap<_, _> = ranges.map(|(index, own)| (place(own), index)).collect();
    let whole = answers.filter(|own| !own.cut_off && own.status == 200);
    whole
        .filter_map(|own| ranges.get(&place(own)).copied())
        .collect()
}

/// A snapshot's captures, kept in the spool until its change log says what became of them.
pub(super) struct Intake(Vec<Spooled>);

impl Intake {
    const CAPTURES_IN_A_PIECE: usize = 2048;

    pub fn of(answers: &[(Key, Box<Received>)], spool: &Spool) -> Result<Self> {
        let replaced = replaced_ranges(answers.iter().map(|(_, own)| &own.answer));
        let pieces = answers.par_chunks(Self::CAPTURES_IN_A_PIECE).enumerate();
        let pieces = pieces.map(|(number, piece)| {
            let numbered = (number * Self::CAPTURES_IN_A_PIECE..).zip(piece);
            let counted = numbered.filter(|(index, _)| !replaced.contains(index));
            let observed = Vec::from_iter(counted.map(|(_, (key, own))| (key, Observed::of(own))));
            spool.put(&postcard::to_stdvec(&observed).map_err(unreadable)?)
        });
        pieces.collect::<Result<_>>().map(Self)
    }

    /// `lines` are those of snapshot `id`, and `before` has the URLs that it does not mention.
    pub fn outcomes(
        self,
        lines: &[Box<Entry>],
        before: &Catalogue,
        id: SnapshotId,
    ) -> Result<Outcomes> {
        let of_capture = |(key, observed): &(Key, Observed)| {
            let line = lines.binary_search_by(|line| line.key.cmp(key)).ok();
            let entry = line
                .map(|line| &*lines[line])
                .or_else(|| Some(&**before.get(key)?));
            (
                entry.map_or(Outcome::LeftOut, |entry| observed.outcome(entry, id).0),
                line,
            )
        };
        let pieces = self.0.into_par_iter().map(|piece| {
            let captures: Vec<(Key, Observed)> =
                postcard::from_bytes(&piece.to_vec()?).map_err(unreadable)?;
            Ok(Vec::from_iter(captures.iter().map(of_capture)))
        });
        let (mut outcomes, mut is_shown) = (Outcomes::default(), vec![false; lines.len()]);
        for (outcome, line) in pieces.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            let is_repeat = outcome == Outcome::Shown
                && line.is_some_and(|line| std::mem::replace(&mut is_shown[line], true));
            outcomes.add(if is_repeat { Outcome::Same } else { outcome }, 1);
        }
        Ok(outcomes)
    }
}

fn unreadable(cause: postcard::Error) -> Error {
    spool_error(io::Error::other(cause))
}

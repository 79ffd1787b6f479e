//! The kinds of thing that `verify` reports, each with the rule of `spec/format.md` behind it.

use std::fmt;

use serde::Serialize;

/// One thing found in an archive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// From the folder that was checked, with `/` between names.
    pub path: String,
    /// What kind of thing it is.
    pub problem: Problem,
    /// Whether the record is damaged or cannot be shown to be whole, or the viewer is altered.
    pub damage: bool,
    /// The rule of the format that applies.
    pub rule: &'static str,
    /// The facts and, where there is one, the cure.
    pub detail: String,
}

impl Finding {
    pub(super) fn new(path: impl Into<String>, problem: Problem, detail: impl ToString) -> Self {
        let (_, rule, damage) = problem.facts();
        Self {
            path: path.into(),
            problem,
            damage,
            rule,
            detail: detail.to_string(),
        }
    }

    /// For a case that breaks another rule than its kind mostly does.
    pub(super) fn citing(self, rule: &'static str) -> Self {
        Self { rule, ..self }
    }
}

/// The kind of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&'static str")]
#[non_exhaustive]
pub enum Problem {
    /// A file's bytes are not those that were sealed.
    Edited,
    /// A file has the bytes that were sealed for another, or a site's folder another's record.
    Swapped,
    /// A sealed file is not there.
    Missing,
    /// A file is in no checksum list.
    Added,
    /// The drive would not give a file or folder.
    Unreadable,
    /// Metadata does not parse, or contradicts other metadata.
    Malformed,
    /// A snapshot does not follow on from the one before it.
    BrokenChain,
    /// A stored file links to a file that is not there.
    BrokenLink,
    /// No snapshot has a seal that was asked for.
    UnknownSeal,
    /// An amendment replaced a seal that was asked for, and all under it is kept. This is not damage.
    ReplacedSeal,
    /// An amendment took an answer under such a seal out of the history. This is not damage.
    TakenOut,
    /// An amendment destroyed some of what a seal that was asked for covered.
    EndedSeal,
    /// A site, or its hidden folder, was left behind in a copy.
    IncompleteCopy,
    /// A snapshot is in a later version of the format.
    NewerFormat,
    /// A file that a reader is shown is not what the record gives.
    Altered,
    /// A derived file is missing, out of date or from another release. This is not damage.
    Stale,
    /// An import is running or was interrupted. This is not damage.
    UnfinishedImport,
    /// An operating system left this file. This is not damage.
    Litter,
    /// Someone's own file lies beside the sites. This is not damage.
    Foreign,
    /// The file was damaged, and has been restored from the other copy.
    Restored,
}

impl Problem {
    /// Its name, its usual rule, and whether it is damage.
    fn facts(self) -> (&'static str, &'static str, bool) {
        match self {
            Self::Edited => ("edited", "H2", true),
            Self::Swapped => ("swapped", "H2", true),
            Self::Missing => ("missing", "H2", true),
            Self::Added => ("added", "H1", true),
            Self::Unreadable => ("unreadable", "H2", true),
            Self::Malformed => ("malformed", "H5", true),
            Self::BrokenChain => ("broken-chain", "H4", true),
            Self::BrokenLink => ("broken-link", "D6", true),
            Self::UnknownSeal => ("unknown-seal", "H4", true),
            Self::ReplacedSeal => ("replaced-seal", "A3", false),
            Self::TakenOut => ("taken-out", "A3", false),
            Self::EndedSeal => ("ended-seal", "A4", true),
            Self::IncompleteCopy => ("incomplete-copy", "L11", true),
            Self::NewerFormat => ("newer-format", "L7", true),
            Self::Altered => ("altered", "L14", true),
            Self::Stale => ("stale", "L9", false),
            Self::UnfinishedImport => ("unfinished-import", "W5", false),
            Self::Litter => ("litter", "L10", false),
            Self::Foreign => ("foreign", "L10", false),
            Self::Restored => ("restored", "H2", false),
        }
    }
}

impl From<Problem> for &'static str {
    fn from(problem: Problem) -> Self {
        problem.facts().0
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad((*self).into())
    }
}

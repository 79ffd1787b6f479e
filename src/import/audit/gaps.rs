//! The parts of the sources that an audit did not read, and so cannot vouch for.

use std::path::Path;

use indexmap::IndexSet;
use serde::Serialize;

use crate::crawl::CrawlSource;
use crate::format::Notes;
use crate::paths::shown_path;

/// How many sources of each kind a verdict names.
const MOST_NAMED: usize = 3;
const UNREAD: &str = "unread";
const DAMAGED: &str = "damaged";

/// A file, or a place in one, that may hold captures of which an audit knows nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct AuditGap {
    /// The file or folder.
    pub source: String,
    /// `unread` or `damaged`.
    pub outcome: &'static str,
    /// Why, and where in the source.
    pub reason: String,
}

impl AuditGap {
    pub(super) fn unread(source: &Path, why: &str) -> Self {
        Self {
            source: shown_path(source),
            outcome: UNREAD,
            reason: why.to_owned(),
        }
    }

    /// Those that were noted while a crawl's `sources` were read.
    pub(super) fn noted(notes: &Notes, sources: &[CrawlSource]) -> Vec<Self> {
        let mut gaps = Vec::new();
        for (kind, _, places) in notes.iter() {
            let outcome = match kind {
                Notes::SALVAGED | Notes::NEVER_CLOSED | Notes::DAMAGED => DAMAGED,
                Notes::EARLIER_RUN => UNREAD,
                _ => continue,
            };
            for place in places {
                // A place begins with its file's name, unless the source is a folder.
                let named = sources.iter();
                let named = named.filter(|own| place.starts_with(&own.record.name));
                let source = named.max_by_key(|own| own.record.name.len());
                let path = (source.or(sources.first())).map_or(place.as_ref(), |own| &*own.path);
                gaps.push(Self {
                    outcome,
                    ..Self::unread(path, &format!("{kind}: {place}"))
                });
            }
        }
        gaps
    }
}

/// The sentences that name the sources with gaps, each after a space.
pub(super) fn sentences(gaps: &IndexSet<AuditGap>) -> String {
    let sentence = |(outcome, heading)| {
        let own = gaps.iter().filter(|gap| gap.outcome == outcome);
        let sources = IndexSet::<&str>::from_iter(own.map(|gap| &*gap.source));
        let named = Vec::from_iter(sources.iter().take(MOST_NAMED).copied()).join(", ");
        match sources.len().saturating_sub(MOST_NAMED) {
            _ if sources.is_empty() => String::new(),
            0 => format!(" {heading}: {named}."),
            more => format!(" {heading}: {named} and {more} more."),
        }
    };
    String::from_iter([(UNREAD, "Not read"), (DAMAGED, "Damaged")].map(sentence))
}

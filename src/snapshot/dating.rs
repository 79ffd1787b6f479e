//! Where a crawl goes on a site's timeline. An import only appends.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::share::{Belief, Share};
use crate::address::Key;
use crate::crawl::CrawlSource;
use crate::error::{Error, Result};
use crate::format::{Answer, Snapshot, SnapshotId, Source, Time};
use crate::paths::shell_word;
use crate::reconcile::{Grade, Received};
use crate::store::{Head, Snapshots};

/// Files of one crawl lie no further apart than this.
const LONGEST_PAUSE: i64 = 3600;

/// Captures of one URL that lie no further apart than this are one version, whatever they show.
pub(crate) const SAME_MOMENT: i64 = 10 * 60;
const OLDER: &str = "not shown, older than a capture that the archive has";

/// Whether `snapshot` was made from these sources.
pub(crate) fn is_made_from(snapshot: &Snapshot, sources: &[CrawlSource]) -> bool {
    are_among(sources, &snapshot.sources)
}

pub(crate) fn are_among(sources: &[CrawlSource], recorded: &[Source]) -> bool {
    let name = |own: &Source| (own.sha256, own.fingerprint, own.part);
    let recorded: HashSet<_> = recorded.iter().map(name).collect();
    (sources.iter()).all(|source| recorded.contains(&name(&source.record)))
}

/// The positions of the snapshots that were made from these sources.
pub(crate) fn made_from(snapshots: &Snapshots, sources: &[CrawlSource]) -> Vec<usize> {
    let mut positions = snapshots.naming(sources.first().map(|first| &first.record));
    positions.retain(|&position| is_made_from(&snapshots[position], sources));
    positions
}

/// Whether `snapshots` has this share: at its date if it has one, or else all of its crawl.
pub(crate) fn is_imported(snapshots: &Snapshots, share: &Share) -> bool {
    made_from(snapshots, &share.sources)
        .into_iter()
        .any(|index| {
            let own = &snapshots[index];
            // The archivist may overrule the verdict on the newest crawl by importing it again.
            let is_appealed = share.belief == Belief::Trusted
                && own.suspect.is_some()
                && index + 1 == snapshots.len();
            // Captures that another site had in error may be from the same sources as this site's own.
            let is_misfiled = share.is_incidental && share.date.is_some();
            !is_appealed
                && !is_misfiled
                && match share.date {
                    Some(date) => runs_back_to(&snapshots[..=index], date),
                    None => own.continued_at.is_none_or(|rest| rest > share.start),
                }
        })
}

/// Keeps a share from undoing what overlapping crawls captured later. False if it cannot be
/// appended, because it has a page that belongs before one of their captures.
pub(super) fn yield_to_newer(
    share: &mut Share,
    answers: &mut [(Key, Box<Received<()>>)],
    head: &Head,
) -> Result<bool> {
    let start = share.time();
    let overlapping = head.snapshots.finishing_after(start);
    let overlapping: HashMap<_, _> = overlapping.map(|own| (own.id, own)).collect();
    if overlapping.is_empty() {
        return Ok(true);
    }
    // Not `Snapshot::time_of`, since an id that was moved on may lie after captures that came later.
    let time_of = |answer: &Answer| {
        let snapshot = overlapping.get(&answer.snapshot)?;
        Some(if snapshot.is_dated() {
            snapshot.id.time()
        } else {
            answer.time
        })
    };
    for (key, received) in answers {
        let answer = &received.answer;
        let time = if share.dated { start } else { answer.time };
        let Some(known) = head.catalogue.get(key).map(|entry| &entry.answer) else {
            continue;
        };
        let Some(newer) = time_of(known).filter(|newer| *newer > time && known.status < 500) else {
            continue;
        };
        let matters = received.grade == Grade::Whole
            && answer.media_type.is_read()
            && key.parts().other_host.is_none()
            && newer > time.plus(SAME_MOMENT)
            && overlapping
                .get(&known.snapshot)
                .is_some_and(|own| !is_stray(own));
        if matters {
            let before = head.snapshots.iter().rfind(|own| own.id < known.snapshot);
            let before = before
                .map(|own| head.entry_at(key, own.id))
                .transpose()?
                .flatten();
            if before.is_none_or(|entry| entry.answer.body.sha256 != answer.body.sha256) {
                return Ok(false);
            }
        }
        if known.body.sha256 != answer.body.sha256 && received.grade != Grade::Passed {
            share.notes.add(OLDER, &answer.url);
            received.grade = Grade::Passed;
        }
    }
    // A crawl that lacks a URL says nothing about a capture made after it began.
    let newer = (head.catalogue.values()).filter(|entry| time_of(&entry.answer) > Some(start));
    for entry in newer {
        share.verdicts.entry(entry.key.clone()).or_insert(None);
    }
    Ok(true)
}

/// Whether a snapshot has this crawl from other sources, such as a file that has since been
/// unpacked or appended to. It must begin and end in the same seconds and confirm the same files.
pub(super) fn is_copy(
    share: &Share,
    answers: &[(Key, Box<Received<()>>)],
    head: &Head,
) -> Result<bool> {
    // Only the last: within one second, a recording may see a page change and change back.
    let coinciding = (head.snapshots.spanning([share.start, share.end]))
        .rfind(|snapshot| head.site.ids().binary_search(&snapshot.id).is_ok());
    let Some(snapshot) = coinciding else {
        return Ok(false);
    };
    let catalogue = head.site.catalogue_at(snapshot.id)?;
    let confirmed: HashMap<_, _> = (catalogue.values())
        .filter(|entry| entry.file().is_some() && entry.unconfirmed.is_none())
        .map(|entry| (&entry.key, entry.answer.body.sha256))
        .collect();
    let repeated: HashSet<&Key> = (answers.iter())
        .filter(|(key, received)| confirmed.get(key) == Some(&received.answer.body.sha256))
        .map(|(key, _)| key)
        .collect();
    let adds_nothing = (answers.iter())
        .all(|(key, received)| received.grade != Grade::Whole || repeated.contains(key));
    Ok(adds_nothing && !repeated.is_empty() && repeated.len() == confirmed.len())
}

/// Whether the last snapshot is of `date`, or was moved on from it by crawls that began together.
fn runs_back_to(snapshots: &[Snapshot], date: Time) -> bool {
    let Some(last) = snapshots.last() else {
        return false;
    };
    let seconds = usize::try_from(last.id.time().unix() - date.unix()).ok();
    let first = seconds.and_then(|seconds| snapshots.iter().rev().nth(seconds));
    first.is_some_and(|first| first.id.time() == date)
}

/// Whether a crawl from `start` to `end` could be a part of the one behind `snapshot`.
pub(crate) fn is_within_reach([start, end]: [Time; 2], snapshot: &Snapshot) -> bool {
    start <= snapshot.end.plus(LONGEST_PAUSE) && snapshot.start <= end.plus(LONGEST_PAUSE)
}

/// Whether a snapshot set out from nowhere, as when another site's crawl strayed onto this one.
fn is_stray(snapshot: &Snapshot) -> bool {
    snapshot.seeds.is_empty()
}

/// The last snapshot that is of a crawl of the site itself, or else the last of all.
pub(super) fn last_crawl(snapshots: &[Snapshot]) -> Option<&Snapshot> {
    let own = snapshots.iter().rfind(|own| !is_stray(own));
    own.or(snapshots.last())
}

/// Whether all that stands in a share's way is what other sites' crawls captured while it ran, or
/// its own earlier pieces, which were moved on past that.
pub(super) fn is_overtaken(share: &Share, snapshots: &[Snapshot]) -> bool {
    let (time, span) = (share.time(), [share.start, share.end]);
    let mut later = snapshots
        .iter()
        .rev()
        .take_while(|own| own.id.time() >= time);
    share.date.is_none()
        && later.all(|own| match is_stray(own) {
            true => is_within_reach(span, own),
            false => own.continued_at.is_some() && is_made_from(own, &share.sources),
        })
}

/// Whether these are files of the newest snapshot's crawl that turned up after it was imported.
pub(super) fn is_late(share: &Share, answers: &[(Key, Box<Received<()>>)], head: &Head) -> bool {
    let Some(newest) = last_crawl(&head.snapshots)
        .filter(|newest| is_within_reach([share.start, share.end], newest))
    else {
        return false;
    };
    let mut files = answers
        .iter()
        .filter(|(_, received)| received.grade > Grade::Redirect);
    if share.start >= newest.start {
        return !files.any(|(key, _)| newest.seeds.contains(key));
    }
    // Older captures must not replace what the newest crawl saw later.
    files.all(|(key, received)| {
        let known = head
            .catalogue
            .get(key)
            .filter(|entry| entry.unconfirmed.is_none());
        known.is_none_or(|entry| {
            entry.answer.body.sha256 == received.answer.body.sha256 && !newest.seeds.contains(key)
        })
    })
}

/// The id for a crawl of this date, or `None` if the site has moved past it.
pub(super) fn next_id(snapshots: &[Snapshot], date: Time, may_follow: bool) -> Option<SnapshotId> {
    match snapshots.last().map(|newest| newest.id.time()) {
        Some(newest) if date <= newest => {
            let fits = (may_follow || runs_back_to(snapshots, date)) && newest < Time::MAX;
            fits.then(|| SnapshotId::at(newest.plus(1)))
        }
        _ => Some(SnapshotId::at(date)),
    }
}

pub(super) fn out_of_order(head: &Head, date: Time, sources: &[PathBuf]) -> Error {
    let archive = shell_word(head.site.folder().parent().unwrap_or(Path::new(".")));
    let words: Vec<String> = sources.iter().map(|path| shell_word(path)).collect();
    Error::OutOfOrder {
        site: head.site.name().to_string(),
        date: date.to_string(),
        newest: head
            .snapshots
            .last()
            .map_or(date, |newest| match date < newest.id.time() {
                true => newest.id.time(),
                false => newest.finish(),
            })
            .to_string(),
        command: format!(
            "simarc import --insert {} --archive {archive}",
            words.join(" ")
        ),
    }
}

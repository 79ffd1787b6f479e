//! Holds a crawl's answers against the catalogue.

use rayon::prelude::*;
use regex::Regex;

use super::choice::take_best;
use super::{Fate, Grade, Received, Row, parsable_kind};
use crate::address::{Hosts, Key};
use crate::document;
use crate::error::Result;
use crate::format::{Answer, Deletion, Doubt, Entry, State};
use crate::store::{Catalogue, Head};

/// Makes the rows. `answers` are in the order of their capture, and `is_new` says whether one
/// brings something that the record lacks.
pub(crate) fn compare<'a>(
    catalogue: &'a Catalogue,
    hosts: &Hosts,
    mut answers: Vec<(Key, Box<Received>)>,
    is_new: impl Fn(&Answer) -> bool,
) -> Vec<Row<'a>> {
    answers.par_sort_by(|(a, _), (b, _)| a.cmp(b));
    let mut rows = Vec::with_capacity(answers.len().max(catalogue.len()));
    let mut answers = answers.into_iter().peekable();
    let mut entries = catalogue.values().map(|entry| &**entry).peekable();
    loop {
        let next_keys = [
            answers.peek().map(|(key, _)| key),
            entries.peek().map(|entry| &entry.key),
        ];
        let Some(key) = next_keys.into_iter().flatten().min().cloned() else {
            return rows;
        };
        let before = entries.next_if(|entry| entry.key == key);
        let own = std::iter::from_fn(|| answers.next_if(|(own, _)| *own == key));
        let mut others: Vec<Received> = own.map(|(_, received)| *received).collect();
        let best = take_best(&key, hosts, &mut others);
        let fate = fate(before, best.as_ref(), hosts);
        let is_adopted = matches!(
            fate,
            Fate::NewVersion | Fate::NewRedirect | Fate::NewError(_) | Fate::Deleted(_)
        );
        let (adopted, unadopted) = if is_adopted {
            (best, None)
        } else {
            (None, best)
        };
        others.extend(unadopted.iter().filter(|own| is_new(&own.answer)).cloned());
        keep_what_is_new(&mut others, adopted.as_ref(), &is_new);
        // A failure is logged whenever the record could not otherwise tell what it said.
        let is_untold = |own: &&Received| {
            matches!(own.grade, Grade::Error | Grade::Challenge)
                && own.answer.body.size > 0
                && before.is_some_and(|entry| entry.answer.body.sha256 != own.answer.body.sha256)
        };
        if let Some(failure) = unadopted.as_ref().filter(is_untold) {
            others.retain(|other| other.answer != failure.answer);
            others.push(failure.clone());
        }
        rows.push(Row {
            key,
            before,
            exported: None,
            fate,
            adopted: adopted.map(Box::new),
            others,
            unadopted: unadopted.map(Box::new),
            parsed: None,
            orphan: false,
            file: None,
            guest_of: None,
            is_shared: false,
        });
    }
}

fn keep_what_is_new(
    others: &mut Vec<Received>,
    adopted: Option<&Received>,
    is_new: impl Fn(&Answer) -> bool,
) {
    if !others.is_empty() {
        let names =
            |received: &Received| (received.answer.body.sha256, received.answer.digests.clone());
        let mut seen: foldhash::HashSet<_> = adopted.map(names).into_iter().collect();
        others.retain(|received| is_new(&received.answer) && seen.insert(names(received)));
    }
    others.shrink_to_fit();
}

fn fate(before: Option<&Entry>, best: Option<&Received>, hosts: &Hosts) -> Fate {
    let standing = before.filter(|entry| entry.stands());
    let Some(received) = best.filter(|best| best.grade != Grade::Passed) else {
        return standing.map_or(Fate::StillAbsent, |_| Fate::Doubted(Doubt::NotReached));
    };
    let status = received.answer.status;
    let doubt = match received.grade {
        Grade::Whole | Grade::Empty | Grade::CutOff => {
            return fate_of_file(standing, &received.answer);
        }
        Grade::Redirect => return fate_of_redirect(standing, received, hosts),
        Grade::Error if matches!(status, 404 | 410) && standing.is_some() => {
            return Fate::Deleted(Deletion::Answered);
        }
        Grade::Error | Grade::RedirectToItself => Doubt::Answered(status),
        Grade::NoAnswer | Grade::Passed => Doubt::NoAnswer,
        Grade::Fragment if received.answer.fetched_size.is_some() => Doubt::Altered,
        Grade::Challenge => Doubt::Challenged,
        Grade::Fragment => Doubt::CutOff,
        Grade::OriginalMissing => Doubt::OriginalMissing,
    };
    let unbelieved = Some(doubt).filter(|doubt| *doubt == Doubt::Challenged);
    let is_as_before =
        |entry: &Entry| (entry.answer.status, entry.unconfirmed) == (status, unbelieved);
    match before {
        Some(entry) if entry.stands() => Fate::Doubted(doubt),
        Some(entry) if entry.state != State::Error || is_as_before(entry) => Fate::StillAbsent,
        _ => Fate::NewError(unbelieved),
    }
}

fn fate_of_file(standing: Option<&Entry>, now: &Answer) -> Fate {
    let Some(old) = standing.filter(|entry| entry.file().is_some()) else {
        return Fate::NewVersion;
    };
    let old = &old.answer;
    let same_bytes = old.body.sha256 == now.body.sha256;
    if same_bytes && same_type(old, now) && (now.cut_off || !old.cut_off) {
        Fate::Confirmed
    } else if now.cut_off && (!old.cut_off || now.body.size < old.body.size) {
        Fate::Doubted(Doubt::CutOff)
    } else if may_be_altered_copy(old, now) {
        Fate::Doubted(Doubt::Altered)
    } else {
        Fate::NewVersion
    }
}

/// Whether `now` may differ from `old` only in what was done to it after its crawl.
fn may_be_altered_copy(old: &Answer, now: &Answer) -> bool {
    now.fetched_size() == Some(old.fetched_size().unwrap_or(old.body.size))
        && now.body.size != old.body.size
        && !old.cut_off
}

/// Takes back the new versions that are only the sound copy of a text whose line ends were altered.
pub(crate) fn ignore_line_ends(rows: &mut [Row<'_>], head: &Head) -> Result<()> {
    for row in rows
        .iter_mut()
        .filter(|row| row.fate == Fate::NewVersion && row.had_file())
    {
        let (Some(before), Some(received)) = (row.before, &row.adopted) else {
            continue;
        };
        let (old, now) = (&before.answer, &received.answer);
        if old.fetched_size() == Some(now.body.size)
            && same_type(old, now)
            && parsable_kind(now).is_some()
        {
            let bare = |bytes: Vec<u8>| bytes.into_iter().filter(|byte| *byte != b'\r');
            if bare(head.bytes(&old.body).to_vec()?).eq(bare(received.bytes.to_vec()?)) {
                row.fate = Fate::Ignored;
            }
        }
    }
    Ok(())
}

/// A type guessed from a file's name is no evidence of a change.
fn same_type(old: &Answer, now: &Answer) -> bool {
    match (old.guessed, now.guessed) {
        (_, true) => true,
        (true, false) => old.media_type.extension().usual == now.media_type.extension().usual,
        (false, false) => old.media_type == now.media_type && old.charset == now.charset,
    }
}

fn fate_of_redirect(standing: Option<&Entry>, received: &Received, hosts: &Hosts) -> Fate {
    let destination = |url: &str| {
        let fragment = url.split_once('#').map(|(_, fragment)| fragment.to_owned());
        (hosts.key_of_recorded(url), fragment)
    };
    match (standing, &received.redirect) {
        (
            Some(Entry {
                state: State::Redirect(old),
                answer,
                ..
            }),
            Some(now),
        ) if answer.status == received.answer.status && destination(old) == destination(now) => {
            Fate::Confirmed
        }
        _ => Fate::NewRedirect,
    }
}

/// Takes back the new versions that differ from the last only in text that `patterns` match.
pub(crate) fn ignore_stamps(rows: &mut [Row<'_>], head: &Head, patterns: &[Regex]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let changed = |row: &&mut Row<'_>| row.fate == Fate::NewVersion && row.had_file();
    rows.par_iter_mut().filter(changed).try_for_each(|row| {
        let (Some(before), Some(received)) = (row.before, &row.adopted) else {
            return Ok(());
        };
        let (old, now) = (&before.answer, &received.answer);
        let kind = parsable_kind(now).filter(|kind| parsable_kind(old) == Some(*kind));
        let Some(kind) = kind.filter(|_| same_type(old, now) && old.cut_off == now.cut_off) else {
            return Ok(());
        };
        let masked =
            |bytes: Vec<u8>| document::masked(&bytes, kind, now.charset.as_deref(), patterns);
        if masked(head.bytes(&old.body).to_vec()?) == masked(received.bytes.to_vec()?) {
            row.fate = Fate::Ignored;
        }
        Ok(())
    })
}

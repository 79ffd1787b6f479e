//! Holds a crawl's answers against the catalogue.

use rayon::prelude::*;
use regex::Regex;

use super::choice::take_best;
use super::{Fate, Got, Row, Worth, parsable_kind};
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
    mut answers: Vec<(Key, Box<Got>)>,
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
        let mut others: Vec<Got> = own.map(|(_, got)| *got).collect();
        let best = take_best(&key, hosts, &mut others);
        let fate = fate(before, best.as_ref(), hosts);
        let is_adopted = matches!(
            fate,
            Fate::NewVersion | Fate::NewRedirect | Fate::NewError | Fate::Deleted(_)
        );
        let repeated = best.as_ref().filter(|_| fate == Fate::Confirmed);
        let repeated = repeated.map(|got| got.bytes.clone());
        let (adopted, rejected) = if is_adopted {
            (best, None)
        } else {
            (None, best)
        };
        others.extend(rejected);
        keep_what_is_new(&mut others, adopted.as_ref(), &is_new);
        rows.push(Row {
            key,
            before,
            fate,
            adopted: adopted.map(Box::new),
            others,
            repeated,
            parsed: None,
            orphan: false,
            file: None,
            guest_of: None,
        });
    }
}

fn keep_what_is_new(
    others: &mut Vec<Got>,
    adopted: Option<&Got>,
    is_new: impl Fn(&Answer) -> bool,
) {
    if !others.is_empty() {
        let names = |got: &Got| (got.answer.body.sha256, got.answer.digests.clone());
        let mut seen: foldhash::HashSet<_> = adopted.map(names).into_iter().collect();
        others.retain(|got| is_new(&got.answer) && seen.insert(names(got)));
    }
    others.shrink_to_fit();
}

fn fate(before: Option<&Entry>, best: Option<&Got>, hosts: &Hosts) -> Fate {
    let standing = before.filter(|entry| entry.stands());
    let Some(got) = best else {
        return standing.map_or(Fate::StillAbsent, |_| Fate::Doubted(Doubt::NotReached));
    };
    let status = got.answer.status;
    let doubt = match got.worth {
        Worth::Whole | Worth::Empty | Worth::CutOff => return fate_of_file(standing, &got.answer),
        Worth::Redirect => return fate_of_redirect(standing, got, hosts),
        Worth::Error if matches!(status, 404 | 410) && standing.is_some() => {
            return Fate::Deleted(Deletion::Answered);
        }
        Worth::Error | Worth::RedirectToItself => Doubt::Answered(status),
        Worth::NoAnswer => Doubt::NoAnswer,
        Worth::Fragment => Doubt::CutOff,
        Worth::OriginalMissing => Doubt::OriginalMissing,
    };
    match before {
        Some(entry) if entry.stands() => Fate::Doubted(doubt),
        Some(entry) if entry.state != State::Error || entry.answer.status == status => {
            Fate::StillAbsent
        }
        _ => Fate::NewError,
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
    } else {
        Fate::NewVersion
    }
}

/// A type guessed from a file's name is no evidence of a change.
fn same_type(old: &Answer, now: &Answer) -> bool {
    match (old.guessed, now.guessed) {
        (_, true) => true,
        (true, false) => old.media_type.extension().usual == now.media_type.extension().usual,
        (false, false) => old.media_type == now.media_type && old.charset == now.charset,
    }
}

fn fate_of_redirect(standing: Option<&Entry>, got: &Got, hosts: &Hosts) -> Fate {
    let destination = |url: &str| {
        let fragment = url.split_once('#').map(|(_, fragment)| fragment.to_owned());
        (hosts.key_of_recorded(url), fragment)
    };
    match (standing, &got.redirect) {
        (
            Some(Entry {
                state: State::Redirect(old),
                answer,
                ..
            }),
            Some(now),
        ) if answer.status == got.answer.status && destination(old) == destination(now) => {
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
        let (Some(before), Some(got)) = (row.before, &row.adopted) else {
            return Ok(());
        };
        let (old, now) = (&before.answer, &got.answer);
        let kind = parsable_kind(now).filter(|kind| parsable_kind(old) == Some(*kind));
        let Some(kind) = kind.filter(|_| same_type(old, now) && old.cut_off == now.cut_off) else {
            return Ok(());
        };
        let masked = |bytes: Vec<u8>| {
            let source = document::decode(&bytes, kind, now.charset.as_deref()).into_owned();
            (patterns.iter()).fold(source, |text, pattern| {
                pattern.replace_all(&text, "").into_owned()
            })
        };
        if masked(head.bytes(&old.body).to_vec()?) == masked(got.bytes.to_vec()?) {
            row.fate = Fate::Ignored;
        }
        Ok(())
    })
}

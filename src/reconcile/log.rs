//! Turns finished rows into the change log, the deletion list and the counts.

use std::collections::BTreeSet;

use super::moves::Moves;
use super::{Fate, Grade, Row};
use crate::address::ArchivePath;
use crate::format::{Counts, Entry, Event, SnapshotId, State, StoredFile};

#[derive(Debug, Default)]
pub(crate) struct Log {
    /// Sorted by key.
    #[expect(clippy::vec_box, reason = "each is freed as the catalogue takes it in")]
    pub entries: Vec<Box<Entry>>,
    pub deletions: BTreeSet<ArchivePath>,
    pub counts: Counts,
}

pub(crate) fn log(rows: Vec<Row<'_>>, mut moves: Moves, id: SnapshotId) -> Log {
    let mut log = Log {
        deletions: deleted_paths(&rows),
        ..Log::default()
    };
    for (index, row) in rows.into_iter().enumerate() {
        count(&mut log.counts, &row, id);
        let before = row.before;
        let Some(mut entry) = entry_of(row, id) else {
            continue;
        };
        entry.moved_to = moves.to.remove(&index).map(Box::new);
        entry.moved_from = moves.from.remove(&index).map(Box::new);
        entry.inferred_from = moves.inferred.remove(&index);
        if before != Some(&entry) {
            log.entries.push(entry.into());
        }
    }
    log
}

fn deleted_paths(rows: &[Row<'_>]) -> BTreeSet<ArchivePath> {
    let given_up = rows.iter().filter_map(|row| {
        let old = &row.before?.file()?.path;
        (row.file.as_ref().is_none_or(|(_, path)| path != old)).then(|| old.clone())
    });
    let mut paths: BTreeSet<ArchivePath> = given_up.collect();
    // A shared file stays while any URL has it.
    for (_, path) in rows.iter().filter_map(|row| row.file.as_ref()) {
        paths.remove(path);
    }
    paths
}

fn event_of(row: &Row<'_>) -> Event {
    match (row.fate, row.had_file()) {
        (Fate::NewVersion, false) => Event::Added,
        (Fate::NewVersion, true) => Event::Changed,
        (Fate::Ignored, _) => Event::Ignored,
        (Fate::NewRedirect | Fate::Deleted(_), true) => Event::Deleted,
        _ => Event::Noted,
    }
}

fn count(counts: &mut Counts, row: &Row<'_>, id: SnapshotId) {
    counts.stored += u64::from(row.is_stored_in(id));
    match (event_of(row), row.fate) {
        (Event::Added, _) => counts.added += 1,
        (Event::Changed, _) => counts.changed += 1,
        (Event::Deleted, _) => counts.deleted += 1,
        _ if row.file.is_none() => {}
        (_, Fate::Doubted(_)) => counts.unconfirmed += 1,
        _ => counts.unchanged += 1,
    }
}

fn entry_of(row: Row<'_>, id: SnapshotId) -> Option<Entry> {
    let state = match (row.fate, stored_file(&row, id), row.redirect()) {
        (_, Some(file), _) => State::File(file),
        (_, _, Some(target)) => State::Redirect(target.clone()),
        (Fate::Deleted(reason), ..) => State::Deleted(reason),
        (Fate::NewError(_), ..) => State::Error,
        _ => row.before?.state.clone(),
    };
    let begins = matches!(
        row.fate,
        Fate::NewVersion | Fate::NewRedirect | Fate::NewError(_) | Fate::Deleted(_)
    );
    let failure = row
        .received()
        .filter(|own| !row.stands() && own.grade == Grade::Error);
    Some(Entry {
        failing: failure.map(|own| own.answer.status),
        event: event_of(&row),
        since: if begins { id } else { row.before?.since },
        state,
        answer: match row.adopted {
            Some(received) => received.answer,
            None => row.before?.answer.clone(),
        },
        unconfirmed: match row.fate {
            Fate::Doubted(doubt) => Some(doubt),
            Fate::NewError(doubt) => doubt,
            Fate::StillAbsent => row.before?.unconfirmed,
            _ => None,
        },
        orphan: row.orphan,
        moved_to: None,
        moved_from: None,
        inferred_from: None,
        others: row
            .others
            .into_iter()
            .map(|received| received.answer)
            .collect(),
        key: row.key,
    })
}

fn stored_file(row: &Row<'_>, id: SnapshotId) -> Option<StoredFile> {
    let (folder, path) = row.file.clone()?;
    let same_version = row.before.filter(|_| row.fate != Fate::NewVersion);
    let Some((before, old)) = same_version.and_then(|entry| Some((entry, entry.file()?))) else {
        let parsed = row.parsed.as_ref();
        return Some(StoredFile {
            folder,
            path,
            title: parsed.and_then(|parsed| parsed.title.clone()),
            text: parsed.and_then(|parsed| parsed.text),
            made_from: None,
            shared: row.is_shared,
        });
    };
    let newest = row.answer()?.body.sha256;
    let made_from = *before.stored_body();
    let is_old_file = folder != id && path == old.path;
    Some(StoredFile {
        folder,
        path,
        shared: row.is_shared,
        made_from: (is_old_file && made_from != newest).then(|| Box::new(made_from)),
        ..old.clone()
    })
}

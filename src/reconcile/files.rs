//! Gives each URL that has a file its path, and says which folder holds it.

use std::collections::BTreeSet;

use super::sharing::{Lender, find_lenders};
use super::{Fate, Row, rewritable_kind};
use crate::address::{ArchivePath, Extension, Names};
use crate::document::Kind;
use crate::format::{Answer, MediaType, SnapshotId};
use crate::store::{Link, LinkGraph};

/// Fills in each row's `file`, `guest_of` and `is_shared`. A file stays in its old folder if it can.
pub(crate) fn assign_files(
    rows: &mut [Row<'_>],
    names: &mut Names,
    graph: &LinkGraph,
    id: SnapshotId,
) {
    let lenders = find_lenders(rows, names);
    names.reserve(
        rows.iter()
            .filter(|row| row.before.is_none() && row.shown().is_some())
            .count(),
    );
    // `/about.html` must not find that `/about` has taken its name.
    for natural in [true, false] {
        for index in 0..rows.len() {
            let Some(extension) = rows[index].shown().map(extension_of) else {
                continue;
            };
            if !lenders.contains_key(&index)
                && Names::is_natural(&rows[index].key, extension) == natural
            {
                let twin = directory_twin(rows, index);
                let (path, guest_of) = path_of(rows, index, twin, extension, names);
                let folder = old_folder(rows, index, twin, &path, graph).unwrap_or(id);
                (rows[index].file, rows[index].guest_of) = (Some((folder, path)), guest_of);
            }
        }
    }
    for (index, lender) in lenders {
        let (file, guest_of) = match lender {
            Lender::Stored(folder, path) => (Some((folder, path)), None),
            Lender::Row(writer) => (rows[writer].file.clone(), Some(writer)),
        };
        let row = &mut rows[index];
        let own = (row.shown()).and_then(|answer| names.get(&row.key, extension_of(answer)));
        row.is_shared = own != file.as_ref().map(|(_, path)| path);
        (row.file, row.guest_of) = (file, guest_of);
    }
}

pub(super) fn extension_of(answer: &Answer) -> Extension {
    let has_links = Kind::of(&answer.media_type).is_some_and(Kind::may_be_rewritten);
    if has_links && rewritable_kind(answer).is_none() {
        // Too large to rewrite. As text, it cannot load anything from the live web.
        return MediaType::TEXT.extension();
    }
    answer.media_type.extension()
}

/// For the row of `dir/index.html`, the row of `dir/`, which comes before it.
fn directory_twin(rows: &[Row<'_>], index: usize) -> Option<usize> {
    let twin = rows[index].key.directory_twin()?;
    rows.binary_search_by(|row| row.key.cmp(&twin)).ok()
}

fn same_content(a: &Row<'_>, b: &Row<'_>) -> bool {
    a.shown()
        .zip(b.shown())
        .is_some_and(|(a, b)| a.has_same_content(b))
}

/// A row's path, and the row whose file it shares.
fn path_of(
    rows: &[Row<'_>],
    index: usize,
    twin: Option<usize>,
    extension: Extension,
    names: &mut Names,
) -> (ArchivePath, Option<usize>) {
    let row = &rows[index];
    let own = names.get(&row.key, extension).cloned();
    let twins_path = twin
        .and_then(|twin| rows[twin].file.as_ref())
        .map(|(_, path)| path);
    if let Some((twin, shared)) = twin.zip(twins_path)
        && own.as_ref().is_none_or(|own| own == shared)
    {
        if !same_content(row, &rows[twin]) {
            return (names.assign(&row.key, extension), None);
        }
        names.register(&row.key, extension, shared);
        return (shared.clone(), Some(twin));
    }
    let path = own.or_else(|| {
        // A new `dir/` joins a `dir/index.html` that is already there.
        let page = row.key.index_twin()?;
        let page = &rows[rows.binary_search_by(|row| row.key.cmp(&page)).ok()?];
        let path = names
            .get(&page.key, extension)
            .filter(|_| same_content(row, page))?
            .clone();
        names.register(&row.key, extension, &path);
        Some(path)
    });
    (
        path.unwrap_or_else(|| names.assign(&row.key, extension)),
        None,
    )
}

/// The folder of the file from before, if that file is still right in itself.
fn old_folder(
    rows: &[Row<'_>],
    index: usize,
    twin: Option<usize>,
    path: &ArchivePath,
    graph: &LinkGraph,
) -> Option<SnapshotId> {
    let row = &rows[index];
    let (before, now) = (row.before?, row.shown()?);
    let file = before.file().filter(|file| file.path == *path)?;
    // A stored page names its URL, so one made for `dir/` cannot go on as `dir/index.html` alone.
    let twins_file = twin.and_then(|twin| rows[twin].before?.file());
    let was_guest = twins_file.is_some_and(|twins| twins.path == file.path);
    let distinct = |links: &[Link]| -> BTreeSet<Link> {
        links
            .iter()
            .copied()
            .filter(|link| link.url().is_some())
            .collect()
    };
    let is_right = match (row.fate, rewritable_kind(now)) {
        (Fate::NewVersion, Some(_)) => false,
        (Fate::NewVersion, None) => {
            file.made_from.is_none() && before.answer.body.sha256 == now.body.sha256
        }
        // Ignored text can be part of a link, such as a build number in a stylesheet's URL.
        (Fate::Ignored, Some(_))
            if distinct(row.links_now(graph)) != distinct(row.links_before(graph)) =>
        {
            false
        }
        (_, kind) => !(was_guest && kind.is_some()),
    };
    is_right.then_some(file.folder)
}

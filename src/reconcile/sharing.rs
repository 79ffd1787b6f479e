//! Lets URLs with the same large body share one file (rule N10).
//!
//! The plain rule finds a file by its path alone. So only a file of the snapshot before can be
//! shared, and only while its path is not written again. Only a path's owner ever writes to it.

use foldhash::{HashMap, HashSet};

use super::files::extension_of;
use super::{Fate, Row};
use crate::address::{ArchivePath, Names};
use crate::document::Kind;
use crate::format::{Answer, Digest, SnapshotId, StoredFile};

const LEAST_SHARED: u64 = 1 << 20;

/// A body, and the usual extension of its type.
type Content = (Digest, &'static str);

/// Where a row finds a file that it need not write.
pub(super) enum Lender {
    Stored(SnapshotId, ArchivePath),
    /// This row stores it in the same snapshot.
    Row(usize),
}

/// The rows of large files that need store nothing, and where each finds its file.
pub(super) fn find_lenders(rows: &[Row<'_>], names: &Names) -> HashMap<usize, Lender> {
    let mut stored: HashMap<Content, Vec<&StoredFile>> = HashMap::default();
    for entry in rows.iter().filter_map(|row| row.before) {
        let verbatim = entry.file().filter(|file| file.made_from.is_none());
        if let Some((content, file)) = content_of(&entry.answer).zip(verbatim) {
            stored.entry(content).or_default().push(file);
        }
    }
    let own_path = |row: &Row<'_>| names.get(&row.key, extension_of(row.shown()?));
    let (mut large, mut rewritten) = (Vec::new(), HashSet::default());
    for (index, row) in rows.iter().enumerate() {
        match row.shown().and_then(content_of) {
            Some(content) if !has_twin(rows, row) => large.push((index, content)),
            _ => rewritten.extend(own_path(row)),
        }
    }
    // Of those that need the same new file, one whose URL makes a good name stores it.
    large.sort_by_key(|&(index, _)| {
        let row = &rows[index];
        let is_natural = |answer| Names::is_natural(&row.key, extension_of(answer));
        !row.shown().is_some_and(is_natural)
    });

    // A row that writes its own path may take a file from others, which then write theirs.
    loop {
        let (mut lenders, mut writers) = (HashMap::default(), HashMap::<_, usize>::default());
        let known = rewritten.len();
        for &(index, content) in &large {
            let row = &rows[index];
            let others = stored.get(&content).into_iter().flatten().copied();
            let mut files = unchanged_file(row, content).into_iter().chain(others);
            if let Some(file) = files.find(|file| !rewritten.contains(&file.path)) {
                lenders.insert(index, Lender::Stored(file.folder, file.path.clone()));
            } else if let Some(&writer) = writers.get(&content) {
                lenders.insert(index, Lender::Row(writer));
            } else {
                writers.insert(content, index);
                rewritten.extend(own_path(row));
            }
        }
        if rewritten.len() == known {
            return lenders;
        }
    }
}

/// `None` for what is never shared.
fn content_of(answer: &Answer) -> Option<Content> {
    let is_document = || Kind::of(&answer.media_type).is_some_and(Kind::may_be_rewritten);
    (answer.body.size >= LEAST_SHARED && !is_document())
        .then(|| (answer.body.sha256, answer.media_type.extension().usual))
}

/// `dir/` and `dir/index.html` share by a rule of their own (N5).
fn has_twin(rows: &[Row<'_>], row: &Row<'_>) -> bool {
    let is_known = |key| rows.binary_search_by(|own| own.key.cmp(&key)).is_ok();
    row.key.directory_twin().is_some() || row.key.index_twin().is_some_and(is_known)
}

/// The file that a row had, if that still shows its version.
fn unchanged_file<'a>(row: &Row<'a>, content: Content) -> Option<&'a StoredFile> {
    let (before, file) = (row.before?, row.before?.file()?);
    let is_same = file.made_from.is_none() && content_of(&before.answer) == Some(content);
    (is_same || row.fate != Fate::NewVersion).then_some(file)
}

//! Stores a document again when what it points at has moved, so that it never shows another
//! date's file.
//!
//! Every stored document was right at the snapshot before. So it is wrong now exactly if one of
//! the links that it depends on ends at another file than it did then.

use super::{Routes, Row, StandIns, rewritable_kind};
use crate::format::{LinkMode, Settings, SnapshotId};
use crate::store::{Link, LinkGraph};

/// `settings` are those of the snapshot before and of this one.
pub(crate) fn prevent_drift(
    rows: &mut [Row<'_>],
    graph: &LinkGraph,
    [before, now]: [(&Routes, &StandIns); 2],
    settings: [&Settings; 2],
    id: SnapshotId,
) {
    let is_exact = |settings: &Settings| settings.links == LinkMode::Exact;
    let exact = is_exact(settings[1]);
    let restyled = settings[0].plain != settings[1].plain || (exact && !is_exact(settings[0]));

    let mut stale = Vec::new();
    let mut dependants = vec![Vec::new(); rows.len()];
    for (index, row) in rows.iter().enumerate() {
        let is_document = row.shown().and_then(rewritable_kind).is_some();
        if !is_document || row.guest_of.is_some() || row.is_stored_in(id) {
            continue;
        }
        let mut needed = (row.links_now(graph).iter()).filter(|link| exact || link.is_embed());
        let has_drifted = needed.any(|&link| {
            let (old, old_stand_in) = landing(before, link, row.since(id));
            let (new, new_stand_in) = landing(now, link, row.since(id));
            let old = old.and_then(|row| rows[row].before?.file());
            let holder = new.map(|row| rows[row].guest_of.unwrap_or(row));
            let new = holder.and_then(|holder| rows[holder].file.as_ref());
            if let Some(holder) = holder {
                dependants[holder].push(index as u32);
            }
            // A page names its stand-ins, even one that shares its file with the URL itself.
            old_stand_in != new_stand_in
                || old.map(|file| (file.folder, &file.path))
                    != new.map(|(folder, path)| (*folder, path))
        });
        if restyled || has_drifted {
            stale.push(index);
        }
    }

    while let Some(index) = stale.pop() {
        if let Some((folder, _)) = &mut rows[index].file {
            *folder = id;
        }
        let waiting = std::mem::take(&mut dependants[index]);
        stale.extend(waiting.into_iter().map(|row| row as usize));
    }
    for index in 0..rows.len() {
        if let Some(owner) = rows[index].guest_of {
            rows[index].file = rows[owner].file.clone();
        }
    }
}

/// The row at which a link ends up, and the row that stands in on the way.
fn landing(
    (routes, stand_ins): (&Routes, &StandIns),
    link: Link,
    since: SnapshotId,
) -> (Option<usize>, Option<usize>) {
    match stand_ins.of(link, since) {
        Some(stand_in) => (routes.chain(stand_in.row).last(), Some(stand_in.row)),
        None => (routes.landing(link), None),
    }
}

//! Which site answers for a URL, since several may have captured it.

use crate::error::Result;
use crate::format::{Entry, SnapshotId, When};
use crate::store::Site;

/// Chooses among what the sites know of one URL.
///
/// The URL's `own` site answers if it had the URL by the date. Otherwise `all` sites are asked, and
/// the one that saw it last answers. If none had it yet, one that captured it later does, its own
/// by preference. `seen` gives a candidate's [`last_seen`], or `None` if it had no entry yet.
pub(crate) fn answering<T>(
    own: Option<T>,
    all: impl FnOnce() -> Result<Vec<Option<T>>>,
    seen: impl Fn(&T) -> Option<SnapshotId>,
) -> Result<Option<T>> {
    if own.as_ref().and_then(&seen).is_some() {
        return Ok(own);
    }
    let candidates = own.into_iter().chain(all()?.into_iter().flatten());
    Ok(candidates.min_by_key(|candidate| std::cmp::Reverse(seen(candidate))))
}

/// The last snapshot whose crawl got the answer in `entry`, which is the URL's entry at `when`.
pub(crate) fn last_seen(site: &Site, entry: &Entry, when: When) -> Option<SnapshotId> {
    match entry.unconfirmed {
        // The crawl of that date captured it again, though it logged nothing.
        None if entry.stands() => site.id_at(when),
        _ => Some(entry.answer.snapshot),
    }
}

//! Which site answers for a URL, since several may have captured it.

use crate::error::Result;
use crate::format::{Entry, SnapshotId, State, Time};
use crate::store::Site;

/// Chooses among what the sites know of one URL.
///
/// The URL's `own` site answers if it had more than failures by the date. Otherwise `all` sites are asked, and
/// the one that saw it last answers. If none had it yet, one that captured it later does, its own
/// by preference. `seen` gives a candidate's [`last_seen`], or `None` if it had no entry yet.
pub(crate) fn answering<T>(
    own: Option<T>,
    all: impl FnOnce() -> Result<Vec<Option<T>>>,
    seen: impl Fn(&T) -> Result<Option<Time>>,
) -> Result<Option<T>> {
    if own.as_ref().map(&seen).transpose()?.flatten() > Some(Time::MIN) {
        return Ok(own);
    }
    let candidates = own.into_iter().chain(all()?.into_iter().flatten());
    let dated = candidates.map(|candidate| Ok((seen(&candidate)?, candidate)));
    let dated = dated.collect::<Result<Vec<_>>>()?.into_iter();
    let latest = dated.min_by_key(|(seen, _)| std::cmp::Reverse(*seen));
    Ok(latest.map(|(_, candidate)| candidate))
}

/// When a crawl last got the answer in `entry`, for which snapshot `answering` answers.
pub(crate) fn last_seen(site: &Site, entry: &Entry, answering: SnapshotId) -> Result<Time> {
    let answer = &entry.answer;
    let captured = site.timing(answer.snapshot)?.time_of(answer.time);
    Ok(match entry.unconfirmed {
        // Any site's copy is better than a failure.
        _ if entry.state == State::Error => Time::MIN,
        // That crawl captured it again, though it logged nothing.
        None if entry.stands() => captured.max(answering.time()),
        _ => captured,
    })
}

//! Where the banner's Previous and Next lead. They follow a document from one address to another.

use url::Url;

use crate::address::Key;
use crate::error::Result;
use crate::format::{SnapshotId, Time, When};
use crate::serve::archived::{Index, Line, Resource};
use crate::serve::http::Outcome;

/// As many as a browser follows.
const MOST_REDIRECTS: usize = 20;

pub(super) struct Step {
    pub id: SnapshotId,
    pub datetime: Time,
    /// The document's address at that date, if it is another.
    pub url: Option<Url>,
}

impl Step {
    fn here(line: &Line) -> Self {
        Self {
            id: line.id,
            datetime: line.datetime,
            url: None,
        }
    }

    fn elsewhere(line: &Line) -> Self {
        let url = line.entry.answer.url.parse().ok();
        Self {
            url,
            ..Self::here(line)
        }
    }
}

/// The steps back and on from `page`. `chosen` is the address at which the reader last chose a
/// date. If that redirected them here, they are still stepping through its versions.
pub(super) fn around(
    index: &Index,
    page: &Resource,
    chosen: Option<&Url>,
    when: When,
) -> Outcome<[Option<Step>; 2]> {
    let (back, on) = (previous(page, when)?, next(page, when)?);
    let source = chosen.map(|url| redirecting_to(index, url, page, when));
    let Some(source) = source.transpose()?.flatten() else {
        return Ok([back, on]);
    };
    let (before, after) = source.neighbours(when);
    Ok([
        before.map(Step::elsewhere).or(back),
        after.map(Step::elsewhere).or(on),
    ])
}

fn previous(page: &Resource, when: When) -> Result<Option<Step>> {
    let (own, now) = (page.neighbours(when).0, page.at(when).map(|line| line.id));
    let since_own =
        |line: &&Line| Some(line.id) <= now && own.is_none_or(|own| line.memento > own.memento);
    let mut lines = page.lines.iter().rev().filter(since_own);
    let Some((arrival, from)) =
        lines.find_map(|line| Some((line, line.entry.moved_from.as_deref()?)))
    else {
        return Ok(own.map(Step::here));
    };
    let old = beside(page, from)?;
    let last = (old.mementos()).rfind(|line| line.id < arrival.id && line.entry.file().is_some());
    Ok(last.map(Step::elsewhere).or(own.map(Step::here)))
}

fn next(page: &Resource, when: When) -> Result<Option<Step>> {
    let (own, now) = (page.neighbours(when).1, page.at(when).map(|line| line.id));
    let up_to_own = |line: &&Line| Some(line.id) >= now && own.is_none_or(|own| line.id <= own.id);
    let mut lines = page.lines.iter().filter(up_to_own);
    let Some((departure, to)) =
        lines.find_map(|line| Some((line, line.entry.moved_to.as_deref()?)))
    else {
        return Ok(own.map(Step::here));
    };
    let new = beside(page, to)?;
    let first = new.memento_at(departure.id.into()).map(|line| Step {
        id: departure.id,
        ..Step::elsewhere(line)
    });
    Ok(first.or(own.map(Step::here)))
}

/// Another URL of the same site.
fn beside(page: &Resource, key: &Key) -> Result<Resource> {
    Ok(Resource {
        site: page.site.clone(),
        lines: Line::of_log(&page.site, key)?,
    })
}

/// The log of `url`, if at `when` its redirects end at `page`.
fn redirecting_to(
    index: &Index,
    url: &Url,
    page: &Resource,
    when: When,
) -> Outcome<Option<Resource>> {
    let identity = |own: &Resource| {
        let key = own.lines.first().map(|line| line.entry.key.clone());
        (own.site.name().clone(), key)
    };
    let source = index.find(url, None, when)?;
    let mut reached = source.clone();
    for _ in 0..MOST_REDIRECTS {
        let target = || reached.as_ref()?.at(when)?.entry.redirect()?.parse().ok();
        let Some(target) = target() else { break };
        reached = index.find(&target, None, when)?;
        if reached.as_ref().map(identity) == Some(identity(page)) {
            return Ok(source);
        }
    }
    Ok(None)
}

//! One URL through time. A memento is a run of log lines that give the same answer.

use std::sync::Arc;

use crate::address::Key;
use crate::error::Result;
use crate::format::{Entry, SnapshotId, State, Time, When};
use crate::history::{Moment, last_seen};
use crate::store::Site;

/// The log of one URL in one site. It is never empty.
#[derive(Clone)]
pub struct Resource {
    pub site: Site,
    pub lines: Arc<[Line]>,
}

pub struct Line {
    /// The snapshot that logged it.
    pub id: SnapshotId,
    /// With its answer's headers, even if an earlier line logged those.
    pub entry: Entry,
    /// When it came into effect.
    pub from: Time,
    /// The snapshot since which the URL has given this answer.
    pub memento: SnapshotId,
    /// When it was first captured giving it: the memento's date.
    pub datetime: Time,
}

impl Line {
    pub fn of_log(site: &Site, key: &Key) -> Result<Arc<[Self]>> {
        let log = site.log_of(key)?;
        let mut lines: Vec<Self> = Vec::with_capacity(log.len());
        for (id, mut entry) in log {
            entry.others = Box::default();
            if let Ok(first) = lines.binary_search_by_key(&entry.answer.snapshot, |line| line.id) {
                entry.answer.headers = lines[first].entry.answer.headers.clone();
            }
            let run = lines
                .last()
                .filter(|last| is_same_answer(&last.entry, &entry));
            let from = site.counts_from(id, &entry)?;
            let (memento, datetime) = run.map_or((id, from), |last| (last.memento, last.datetime));
            lines.push(Self {
                id,
                entry,
                from,
                memento,
                datetime,
            });
        }
        Ok(lines.into())
    }
}

fn is_same_answer(earlier: &Entry, later: &Entry) -> bool {
    let (old, new) = (&earlier.answer, &later.answer);
    match (&earlier.state, &later.state) {
        (State::File(_), State::File(_)) => old.has_same_content(new),
        (earlier, later) => earlier == later && old.status == new.status,
    }
}

impl Resource {
    /// The URL's state at `when`.
    pub fn at(&self, when: When) -> Option<&Line> {
        self.in_effect(Moment::of(&self.site, when))
    }

    pub fn in_effect(&self, moment: Moment) -> Option<&Line> {
        (self.lines.iter()).rfind(|line| moment.includes(line.id, line.from))
    }

    /// When a crawl last got the answer that is in effect at `when`, if one is.
    pub fn last_seen(&self, when: When) -> Result<Option<Time>> {
        let Some(line) = self.at(when) else {
            return Ok(None);
        };
        let next = (self.lines.iter().map(|own| own.id)).find(|id| *id > line.id);
        let answering = Moment::of(&self.site, when).answering(&self.site, line.id, next)?;
        last_seen(&self.site, &line.entry, answering).map(Some)
    }

    /// A time to ask for that gives the memento of `line`. That is its date, unless an overlapping
    /// crawl with another answer began in that very second.
    pub fn time_for(&self, line: &Line) -> Time {
        match self.at(line.datetime.into()) {
            Some(shown) if shown.memento == line.memento => line.datetime,
            _ => line.memento.time(),
        }
    }

    /// As [`Self::at`], if the URL then had a file or a redirect.
    pub fn memento_at(&self, when: When) -> Option<&Line> {
        self.at(when).filter(|line| line.entry.stands())
    }

    /// The first line of each memento, oldest first.
    pub fn mementos(&self) -> impl DoubleEndedIterator<Item = &Line> {
        (self.lines.iter()).filter(|line| line.memento == line.id && line.entry.stands())
    }

    /// The mementos on either side of the state at `when`.
    pub fn neighbours(&self, when: When) -> (Option<&Line>, Option<&Line>) {
        let now = self.at(when).map(|line| line.memento);
        let previous = self.mementos().rfind(|line| Some(line.id) < now);
        (previous, self.mementos().find(|line| Some(line.id) > now))
    }

    /// The URL as it was captured when the memento of `line` began, which later imports leave alone.
    pub fn url_of<'a>(&'a self, line: &'a Line) -> &'a str {
        &self
            .at(line.memento.into())
            .unwrap_or(line)
            .entry
            .answer
            .url
    }

    pub fn has_moved(&self) -> bool {
        let moved = |entry: &Entry| entry.moved_to.is_some() || entry.moved_from.is_some();
        self.lines.iter().any(|line| moved(&line.entry))
    }
}

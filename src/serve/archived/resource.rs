//! One URL through time. A memento is a run of log lines that give the same answer.

use std::sync::Arc;

use crate::format::{Entry, SnapshotId, State, When};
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
    /// The snapshot since which the URL has given this answer: the memento's date.
    pub memento: SnapshotId,
}

impl Line {
    pub fn of_log(log: Vec<(SnapshotId, Entry)>) -> Arc<[Self]> {
        let mut lines: Vec<Self> = Vec::with_capacity(log.len());
        for (id, mut entry) in log {
            entry.others = Vec::new();
            if let Ok(first) = lines.binary_search_by_key(&entry.answer.snapshot, |line| line.id) {
                entry.answer.headers = lines[first].entry.answer.headers.clone();
            }
            let run = lines
                .last()
                .filter(|last| is_same_answer(&last.entry, &entry));
            let memento = run.map_or(id, |last| last.memento);
            lines.push(Self { id, entry, memento });
        }
        lines.into()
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
    /// The URL's state in the last snapshot at or before `when`.
    pub fn at(&self, when: When) -> Option<&Line> {
        let count = (self.lines).partition_point(|line| line.id.time() <= when.end());
        self.lines[..count].last()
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

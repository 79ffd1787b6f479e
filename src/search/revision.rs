//! A page's text at one snapshot, told as an edit of its text before.
//!
//! A text is a list of lines, of which the first is the title. A page that is gone has none.
//! In a PDF file, each sheet starts with the line [`NEW_SHEET`].

use std::ops::Range;
use std::sync::Arc;

use super::lines::{Lines, Numbers};

/// It has no word, so a phrase runs on across it.
pub(super) const NEW_SHEET: &str = "\u{c}";

#[derive(Debug)]
pub(super) struct Revision {
    /// The snapshot's position among the site's, from 0.
    pub snapshot: u32,
    /// Empty if it is that of the revision before.
    pub url: String,
    pub runs: Vec<Run>,
    /// What [`RunKind::Added`] refers to.
    pub table: Arc<Lines>,
}

/// Consecutive lines of one source.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Run {
    pub source: RunKind,
    pub lines: Range<u32>,
}

impl Run {
    pub fn numbers(&self) -> Range<usize> {
        self.lines.start as usize..self.lines.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RunKind {
    Added,
    /// The page's text before this revision.
    Kept,
}

impl Revision {
    /// The revision that turns `before` into `after`, unless they are the same.
    pub fn between(before: &[&str], after: Lines, snapshot: u32, url: String) -> Option<Self> {
        if before.iter().copied().eq(after.iter()) {
            return None;
        }
        let mut positions: Option<Numbers> = None;
        let (mut runs, mut expected) = (Vec::new(), 0);
        for (number, line) in after.iter().enumerate() {
            let kept = match before.get(expected) {
                Some(next) if *next == line => Some(expected),
                _ if before.is_empty() => None,
                _ => (positions.get_or_insert_with(|| first_positions(before)))
                    .find(line, |number| before[number]),
            };
            expected = kept.unwrap_or(expected) + 1;
            match kept {
                Some(position) => push_line(&mut runs, RunKind::Kept, position),
                None => push_line(&mut runs, RunKind::Added, number),
            }
        }
        Some(Self {
            snapshot,
            url,
            runs,
            table: Arc::new(after),
        })
    }

    /// The text after this revision. Each line that it adds goes through `make`.
    pub fn apply<'a, T: Clone>(&'a self, before: &[T], make: impl Fn(&'a str) -> T) -> Vec<T> {
        let length = |run: &Run| run.lines.len().min(before.len().max(self.table.len()));
        let mut after = Vec::with_capacity(self.runs.iter().map(length).sum());
        for run in &self.runs {
            let lines = run.numbers();
            match run.source {
                RunKind::Added => after.extend(self.table.range(lines).map(&make)),
                RunKind::Kept => after.extend_from_slice(before.get(lines).unwrap_or_default()),
            }
        }
        after
    }
}

/// The text after all of a page's `revisions`, from its first.
pub(super) fn text_after(revisions: &[Revision]) -> Vec<&str> {
    let apply = |text: Vec<_>, revision| Revision::apply(revision, &text, |line| line);
    revisions.iter().fold(Vec::new(), apply)
}

/// The page's URL after all of its `revisions`.
pub(super) fn url_after(revisions: &[Revision]) -> &str {
    let mut urls = revisions.iter().map(|revision| revision.url.as_str());
    urls.rfind(|url| !url.is_empty()).unwrap_or_default()
}

/// Adds a line to the last run if it follows on, and otherwise starts a run.
pub(super) fn push_line(runs: &mut Vec<Run>, source: RunKind, number: usize) {
    let number = number as u32;
    match runs.last_mut() {
        Some(last) if last.source == source && last.lines.end == number => last.lines.end += 1,
        _ => runs.push(Run {
            source,
            lines: number..number + 1,
        }),
    }
}

fn first_positions(text: &[&str]) -> Numbers {
    let mut positions = Numbers::default();
    for (number, line) in text.iter().enumerate() {
        positions.enter(line, number, |own| text[own]);
    }
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_stamp_adds_one_line_even_among_repeated_ones() {
        let before = ["Title", "x", "y", "Built on Monday", "x", "z"];
        let after = ["Title", "x", "y", "Built on Tuesday", "x", "z"];
        let revision =
            Revision::between(&before, Lines::copied(after.into_iter()), 1, String::new());
        let revision = revision.unwrap();
        let runs = (revision.runs.iter()).map(|run| (run.source, run.lines.clone()));
        let (added, kept) = (RunKind::Added, RunKind::Kept);
        assert_eq!(
            runs.collect::<Vec<_>>(),
            [(kept, 0..3), (added, 3..4), (kept, 4..6)]
        );
        assert_eq!(revision.apply(&before, |line| line), after);
    }
}

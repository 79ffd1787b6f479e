//! Which lines or words of two texts differ.
//!
//! Myers' algorithm takes a hundred bytes and more for each item, so the lines of a huge page are
//! first compared in groups, and then a window at a time.

use std::hash::Hash;
use std::ops::{Index, Range};

use similar::{Algorithm, DiffTag, capture_diff};

use super::page::fingerprint;
use crate::document::Lines;

/// So many lines of each text are compared at once. Unit tests use a tiny window.
const WINDOW: usize = if cfg!(test) { 200 } else { 200_000 };
/// A group has at least so many lines, and then ends at one line in as many.
const GROUP: usize = if cfg!(test) { 4 } else { 32 };

/// A range of the old text, and the range of the new one that is there instead.
pub(super) type Replacement = (Range<usize>, Range<usize>);

pub(super) fn differences<T>(
    old: &T,
    olds: Range<usize>,
    new: &T,
    news: Range<usize>,
) -> Vec<Replacement>
where
    T: Index<usize, Output: Hash + Eq> + ?Sized,
{
    let mut differences = Vec::new();
    for operation in capture_diff(Algorithm::Myers, old, olds, new, news) {
        let (tag, removed, added) = operation.as_tag_tuple();
        if tag != DiffTag::Equal {
            push(&mut differences, (removed, added));
        }
    }
    differences
}

pub(super) fn line_differences(old: &Lines, new: &Lines) -> Vec<Replacement> {
    if old.len().max(new.len()) <= WINDOW {
        return differences(old, 0..old.len(), new, 0..new.len());
    }
    let [(olds, old_edges), (news, new_edges)] = [old, new].map(groups);
    let mut all = Vec::new();
    for (removed, added) in differences(&olds[..], 0..olds.len(), &news[..], 0..news.len()) {
        let removed = old_edges[removed.start]..old_edges[removed.end];
        let added = new_edges[added.start]..new_edges[added.end];
        compare_in_windows([old, new], (removed, added), &mut all);
    }
    all
}

/// Runs of lines, and the numbers at which they start and end. The lines themselves say where a
/// run ends, so an insertion leaves the later ones as they were.
fn groups(lines: &Lines) -> (Vec<&str>, Vec<usize>) {
    let (mut edges, mut start, mut recent) = (vec![0], 0, 0_u64);
    for (end, line) in (1..).zip(lines.iter()) {
        recent = (recent << 8).wrapping_add(fingerprint(line));
        let is_edge = end - start >= GROUP && recent < u64::MAX / GROUP as u64;
        if is_edge || end == lines.len() {
            edges.push(end);
            start = end;
        }
    }
    let groups = (edges.array_windows()).map(|&[start, end]| lines.joined(start..end));
    (groups.collect(), edges)
}

fn compare_in_windows(
    [old, new]: [&Lines; 2],
    (mut olds, mut news): Replacement,
    all: &mut Vec<Replacement>,
) {
    loop {
        let pairs = old.range(olds.clone()).zip(new.range(news.clone()));
        let same = pairs.take_while(|(old, new)| old == new).count();
        (olds.start, news.start) = (olds.start + same, news.start + same);
        let window = |rest: &Range<usize>| rest.start..rest.end.min(rest.start + WINDOW);
        let mut found = differences(old, window(&olds), new, window(&news));
        let is_last = olds.len().max(news.len()) <= WINDOW;
        if !is_last {
            // Near its end, a window lacks lines that the other has.
            let is_early = |(removed, added): &Replacement| {
                (removed.start - olds.start).max(added.start - news.start) < WINDOW / 2
            };
            found.truncate(found.partition_point(is_early).max(1));
        }
        let last = found.last().cloned();
        found.into_iter().for_each(|own| push(all, own));
        match last {
            Some((removed, added)) if !is_last => {
                (olds.start, news.start) = (removed.end, added.end)
            }
            _ => return,
        }
    }
}

/// Joins it to the last if nothing lies between them.
fn push(all: &mut Vec<Replacement>, (removed, added): Replacement) {
    match all.last_mut() {
        Some(last) if last.0.end == removed.start && last.1.end == added.start => {
            (last.0.end, last.1.end) = (removed.end, added.end);
        }
        _ => all.push((removed, added)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(numbers: &[u32]) -> Lines {
        let texts = Vec::from_iter(numbers.iter().map(u32::to_string));
        Lines::copied(texts.iter().map(String::as_str))
    }

    #[test]
    fn an_edit_is_found_after_an_insertion_that_is_longer_than_a_window() {
        let old = Vec::from_iter(0..3000);
        let mut new = old.clone();
        new[2500] = 9999;
        new.splice(100..100, 5000..6000);
        let found = line_differences(&lines(&old), &lines(&new));
        assert_eq!(found.last(), Some(&(2500..2501, 3500..3501)));
        let removed: usize = found.iter().map(|(removed, _)| removed.len()).sum();
        assert!(removed < 50, "{found:?}");
    }

    #[test]
    fn an_edit_in_every_row_is_found_in_each() {
        let old = Vec::from_iter(0..3000);
        let new = Vec::from_iter(old.iter().map(|own| own + u32::from(own % 3 == 0) * 5000));
        let expected = (0..3000).step_by(3).map(|at| (at..at + 1, at..at + 1));
        assert_eq!(
            line_differences(&lines(&old), &lines(&new)),
            Vec::from_iter(expected)
        );
    }

    #[test]
    fn the_differences_turn_the_old_lines_into_the_new() {
        let mut random = fastrand::Rng::with_seed(5);
        for variety in [1, 3, 50, 100_000].repeat(10) {
            let old = Vec::from_iter((0..random.usize(..1500)).map(|_| random.u32(..variety)));
            let mut new = old.clone();
            for _ in 0..random.usize(..12) {
                let start = random.usize(..=new.len());
                let end = new.len().min(start + random.usize(..300));
                let added = (0..random.usize(..300)).map(|_| random.u32(..variety));
                new.splice(start..end, Vec::from_iter(added));
            }
            let mut made = old.clone();
            for (removed, added) in line_differences(&lines(&old), &lines(&new))
                .into_iter()
                .rev()
            {
                made.splice(removed, new[added].iter().copied());
            }
            assert_eq!(made, new);
        }
    }
}

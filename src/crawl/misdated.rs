//! Gives the few records of a file that a wrong clock dated the time of their neighbours.
//!
//! The new time is always that of another record, so nothing that is written depends on the clock.

use super::{Capture, http};
use crate::format::Time;

pub(super) const REDATED: &str = "dated impossibly, so given the time of the records around it";

const DAY: i64 = 24 * 60 * 60;
/// The start of 1990.
const BEFORE_THE_WEB: i64 = 631_152_000;
/// A record must be this far from its neighbours before its place in the file alone belies it.
const WILD: i64 = 180 * DAY;
/// More records than this with one date are a crawl of their own.
const FEW: usize = 5;

/// Mends `captures`, which are in the order of their file, and returns the indexes of those changed.
///
/// `is_timeline` is false where the file is known not to be in order of time.
pub(super) fn mend(captures: &mut [&mut Capture], is_timeline: bool) -> Vec<usize> {
    let mut wrong = impossible(captures);
    let others = |wrong: &[usize]| {
        Vec::from_iter((0..captures.len()).filter(|index| wrong.binary_search(index).is_err()))
    };
    if is_timeline {
        wrong.extend(strays(captures, &others(&wrong)));
        wrong.sort_unstable();
    }
    let sound = others(&wrong);
    for &index in &wrong {
        let before = sound.partition_point(|own| *own < index).saturating_sub(1);
        captures[index].time = captures[sound[before]].time;
    }
    wrong
}

/// Those from before the web or from the future, unless they are the file's rule.
fn impossible(captures: &[&mut Capture]) -> Vec<usize> {
    let latest = Time::latest_possible();
    let is_early = |time: Time| time.unix() < BEFORE_THE_WEB;
    let times = || captures.iter().map(|capture| capture.time);
    let possible = || times().filter(|time| !is_early(*time) && *time <= latest);
    let Some(last) = possible().max() else {
        return Vec::new();
    };
    // A crawl that merely runs across the limit is refused whole.
    let is_late = |time: Time| time > latest.max(last.plus(DAY));
    let (mut wrong, all) = (Vec::new(), Vec::from_iter(times().enumerate()));
    for run in all.chunk_by(|a, b| is_late(a.1) && is_late(b.1)) {
        if is_early(run[0].1) || (is_late(run[0].1) && run.len() <= FEW) {
            wrong.extend(run.iter().map(|(index, _)| index));
        }
    }
    if wrong.len() > possible().count() {
        wrong.clear();
    }
    wrong
}

/// Those of `among` that lie far from their neighbours, if the rest is in order of time.
fn strays(captures: &[&mut Capture], among: &[usize]) -> Vec<usize> {
    let time = |index: &usize| captures[*index].time.unix();
    let served = |index: &usize| Some(http::date(captures[*index].headers.get("Date")?)?.unix());
    let is_near = |a: i64, b: i64| (a - b).abs() <= DAY;
    let stretches = Vec::from_iter(among.chunk_by(|a, b| is_near(time(a), time(b))));
    let mut sorted = Vec::from_iter(among.iter().map(time));
    sorted.sort_unstable();
    let company = |time: i64| {
        let up_to = |end: i64| sorted.partition_point(|own| *own <= end);
        up_to(time + DAY) - up_to(time - DAY - 1)
    };
    let (mut found, mut rest) = (Vec::new(), Vec::new());
    for (place, stretch) in stretches.iter().enumerate() {
        let own = time(&stretch[0]);
        let before = (place.checked_sub(1)).and_then(|place| stretches[place].last().map(time));
        let after = stretches.get(place + 1).map(|next| time(&next[0]));
        let neighbours = || before.into_iter().chain(after);
        let is_rare = stretch.len().max(company(own)) <= FEW
            && neighbours().any(|other| company(other) > company(own));
        let is_misplaced = neighbours().all(|other| (other - own).abs() > WILD)
            && (before.is_some_and(|other| other > own) || after.is_some_and(|other| other < own));
        // The server's clock is a second witness.
        let is_stray = is_rare
            && match stretch.iter().find_map(served) {
                Some(served) if is_near(served, own) => false,
                Some(served) if neighbours().any(|other| is_near(served, other)) => true,
                _ => is_misplaced,
            };
        match is_stray {
            true => found.extend_from_slice(stretch),
            false => rest.extend(stretch.iter().map(time)),
        }
    }
    if !rest.is_sorted_by(|a, b| *a <= b + DAY) {
        found.clear();
    }
    found
}

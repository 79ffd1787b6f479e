//! Decides which parts of which files make one crawl.
//!
//! Parts arrive in order of their start. Each goes to the open crawl that it is most akin to,
//! unless it repeats that crawl, in which case it begins the next. File names only break ties.

mod assemble;
mod open;
mod part;
mod profile;
mod ranges;
mod rules;
mod run;
#[cfg(test)]
mod tests;
mod ties;

pub(super) use part::Part;
pub(super) use ranges::join as join_ranges;

use self::open::OpenGroups;
use self::rules::{Group, Kinship};
use super::Found;
use super::candidate::{Context, Unread, sift};
use super::warc::RecordFile;
use crate::error::Result;
use crate::format::Time;

/// Reads files that are known to be of one crawl.
pub(super) fn read_as_one(files: Vec<RecordFile>, cx: Context<'_>) -> Result<Vec<Found>> {
    let mut all = Vec::new();
    let unread = sift(
        files.into_iter().map(Unread::File).collect(),
        cx.options,
        &mut all,
    );
    let mut parts = Vec::new();
    for source in unread {
        if let Unread::File(file) = source {
            parts.extend(Part::all_of(&file, cx)?);
        }
    }
    parts.sort_by_cached_key(Part::rank);
    let mut grouping = Grouping::new(true);
    parts.into_iter().for_each(|part| grouping.add(part));
    all.extend(grouping.close_first(cx)?);
    Ok(all)
}

/// The crawls that may yet gain parts, in order of their start.
pub(super) struct Grouping {
    open: OpenGroups,
    one_crawl: bool,
}

impl Grouping {
    pub fn new(one_crawl: bool) -> Self {
        let open = OpenGroups::default();
        Self { open, one_crawl }
    }

    pub fn add(&mut self, part: Part) {
        if let (true, Some(only)) = (self.one_crawl, self.open.first_place()) {
            return self.open.add_to(only, part);
        }
        let mut parts = Vec::new();
        if let Some((kinship, place, group)) = self.open.closest(&part) {
            if kinship >= Kinship::NextFile || !group.is_repeated_by(&part) {
                return self.open.add_to(place, part);
            }
            parts = self.open.supersede(place, &part);
        }
        parts.push(part);
        if let Some(group) = Group::of(parts) {
            self.open.push(group);
        }
    }

    /// When the earliest open crawl began.
    pub fn first_start(&self) -> Option<Time> {
        self.open.first().map(|group| group.start)
    }

    /// Whether the earliest open crawl can gain no part that starts at `time` or later.
    pub fn first_is_over_by(&self, time: Time) -> bool {
        !self.one_crawl && (self.open.first()).is_some_and(|group| group.is_over_by(time))
    }

    /// Ends the earliest open crawl.
    pub fn close_first(&mut self, cx: Context<'_>) -> Result<Vec<Found>> {
        let first = self.open.pop_first();
        first.map_or(Ok(Vec::new()), |group| assemble::assemble(group.parts, cx))
    }
}

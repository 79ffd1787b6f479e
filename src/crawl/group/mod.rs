//! Decides which parts of which files make one crawl.
//!
//! Parts arrive in order of their start. Each goes to the open crawl that it is most akin to,
//! unless it repeats that crawl, in which case it begins the next. File names only break ties.

mod assemble;
mod part;
mod profile;
mod ranges;
mod rules;
mod run;

pub(super) use part::Part;
pub(super) use ranges::join as join_ranges;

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
    open: Vec<Group>,
    one_crawl: bool,
}

impl Grouping {
    pub fn new(one_crawl: bool) -> Self {
        let open = Vec::new();
        Self { open, one_crawl }
    }

    pub fn add(&mut self, part: Part) {
        if let (true, Some(only)) = (self.one_crawl, self.open.first_mut()) {
            return only.add(part);
        }
        let closest = (self.open.iter().enumerate())
            .filter_map(|(index, group)| Some((group.kinship(&part)?, index)))
            .max();
        let mut parts = Vec::new();
        if let Some((kinship, index)) = closest {
            let group = &mut self.open[index];
            if kinship >= Kinship::NextFile || !group.is_repeated_by(&part) {
                return group.add(part);
            }
            parts = group.give_up_parts_near(&part);
            group.is_superseded = true;
        }
        parts.push(part);
        let mut parts = parts.into_iter();
        self.open.extend(parts.next().map(|first| {
            let mut group = Group::new(first);
            parts.for_each(|part| group.add(part));
            group
        }));
        self.open.sort_by_key(|group| group.start);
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
        match self.open.is_empty() {
            true => Ok(Vec::new()),
            false => assemble::assemble(self.open.remove(0).parts, cx),
        }
    }
}

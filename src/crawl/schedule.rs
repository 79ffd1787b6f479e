//! Reads any number of sources, and delivers their crawls in order of date.
//!
//! Sources are read in order of their approximate start, and a crawl is delivered as soon as no
//! unread source can add to it or come before it. So only the crawls still open take up room.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::candidate::{Context, NO_CAPTURES, Unread, sift};
use super::discover::{Sources, discover};
use super::group::{Grouping, Part};
use super::{Crawl, Found, ReadOptions};
use crate::error::{Error, Result};
use crate::format::Time;
use crate::monitor::{Monitor, Stage};
use crate::spool::Spool;

/// By how many seconds a source may begin earlier than a look at its start suggested.
const SLACK: i64 = 10 * 60;

/// Delivers crawls in order of their start, each as soon as it is complete.
pub(crate) fn read(
    sources: &[PathBuf],
    options: &ReadOptions<'_>,
    spool: &Spool,
    monitor: &dyn Monitor,
    deliver: &mut dyn FnMut(Found) -> Result<()>,
) -> Result<()> {
    let cx = Context {
        options,
        spool,
        monitor,
    };
    let Sources {
        files,
        candidates,
        mut settled,
    } = discover(sources, cx);
    let unread =
        (files.into_iter().map(Unread::File)).chain(candidates.into_iter().map(Unread::Whole));
    let mut unread = sift(unread.collect(), options, &mut settled);
    if unread.len() > 1 && !options.one_crawl {
        for source in &mut unread {
            if let Unread::File(file) = source {
                file.find_start();
            }
        }
        unread.sort_by_key(Unread::start);
    }

    let mut outlet = Outlet {
        deliver,
        one_crawl: options.one_crawl,
        merged: None,
        blank: Vec::new(),
        has_outcome: false,
        has_refusal: false,
    };
    settled
        .into_iter()
        .try_for_each(|found| outlet.put(found))?;
    Schedule::new(unread, options.one_crawl, cx).run(&mut |found| outlet.put(found))?;
    outlet.finish()
}

struct Schedule<'a> {
    cx: Context<'a>,
    unread: VecDeque<Unread>,
    unread_bytes: u64,
    /// Read but not grouped, in order.
    parts: VecDeque<Part>,
    grouping: Grouping,
    /// What whole sources gave, in order of start.
    ready: VecDeque<(Time, Found)>,
}

impl<'a> Schedule<'a> {
    fn new(unread: Vec<Unread>, one_crawl: bool, cx: Context<'a>) -> Self {
        Self {
            cx,
            unread_bytes: unread.iter().map(Unread::size).sum(),
            unread: unread.into(),
            parts: VecDeque::new(),
            grouping: Grouping::new(one_crawl),
            ready: VecDeque::new(),
        }
    }

    fn run(mut self, deliver: &mut dyn FnMut(Found) -> Result<()>) -> Result<()> {
        let mut is_reading = false;
        loop {
            let next_source = self.unread.front().map(|next| next.start().plus(-SLACK));
            let next_part = self.parts.front().map(Part::start);
            // A part with no time could belong to any crawl, so it closes none.
            let horizon = (next_source.into_iter().chain(next_part)).min();
            if horizon != Some(Time::MAX) {
                while let Some(found) = self.take_finished(horizon)? {
                    found.into_iter().try_for_each(&mut *deliver)?;
                    let ready = self.ready.front().map(|(start, _)| *start);
                    let next = [horizon, ready, self.grouping.first_start()]
                        .into_iter()
                        .flatten();
                    deliver(Found::Horizon(next.min().unwrap_or(Time::MAX)))?;
                    is_reading = false;
                }
            }
            if horizon.is_none() {
                return Ok(());
            } else if horizon == next_source {
                if !std::mem::replace(&mut is_reading, true) {
                    self.cx.monitor.begin(Stage::Reading, self.unread_bytes);
                }
                self.read_next()?;
            } else if let Some(part) = self.parts.pop_front() {
                self.grouping.add(part);
            }
        }
    }

    /// The earliest crawl, if nothing from `horizon` on can change it or come before it.
    fn take_finished(&mut self, horizon: Option<Time>) -> Result<Option<Vec<Found>>> {
        let first_group = self.grouping.first_start();
        let is_due = |start: Time| horizon.is_none_or(|horizon| start <= horizon);
        match self.ready.front() {
            Some((start, _)) if first_group.is_none_or(|group| *start <= group) => {
                let due = self.ready.pop_front_if(|(start, _)| is_due(*start));
                Ok(due.map(|(_, found)| vec![found]))
            }
            _ if first_group.is_some_and(is_due)
                && horizon.is_none_or(|time| self.grouping.first_is_over_by(time)) =>
            {
                self.grouping.close_first(self.cx).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn read_next(&mut self) -> Result<()> {
        let Some(source) = self.unread.pop_front() else {
            return Ok(());
        };
        self.unread_bytes -= source.size();
        let start = source.start();
        let outcome = match source {
            Unread::Whole(candidate) => (candidate.read)(self.cx),
            Unread::File(file) => Part::all_of(&file, self.cx).map(|parts| {
                for part in parts {
                    let rank = part.rank();
                    let place = self.parts.partition_point(|own| own.rank() < rank);
                    self.parts.insert(place, part);
                }
                Vec::new()
            }),
        };
        let all = match outcome {
            Ok(all) => all,
            Err(error @ Error::Spool { .. }) => return Err(error),
            Err(error) => vec![error.into()],
        };
        for found in all {
            let start = match &found {
                Found::Crawl(crawl) => crawl.start,
                _ => start,
            };
            let place = self.ready.partition_point(|(own, _)| *own <= start);
            self.ready.insert(place, (start, found));
        }
        Ok(())
    }
}

/// Passes on what is found, but for what can be judged only at the end.
struct Outlet<'a> {
    deliver: &'a mut dyn FnMut(Found) -> Result<()>,
    one_crawl: bool,
    merged: Option<Crawl>,
    /// Sound files with no captures. They are an error only if there is nothing else.
    blank: Vec<PathBuf>,
    has_outcome: bool,
    has_refusal: bool,
}

impl Outlet<'_> {
    fn put(&mut self, found: Found) -> Result<()> {
        self.has_outcome |= !matches!(found, Found::Skipped { .. } | Found::Horizon(_));
        self.has_refusal |= matches!(found, Found::Refused { .. });
        match (found, &mut self.merged) {
            (
                Found::Skipped {
                    path,
                    why: NO_CAPTURES,
                },
                _,
            ) => self.blank.push(path),
            (Found::Horizon(_), _) if self.one_crawl => {}
            (Found::Crawl(crawl), Some(merged)) => merged.absorb(crawl),
            (Found::Crawl(crawl), None) if self.one_crawl => self.merged = Some(crawl),
            (found, _) => return (self.deliver)(found),
        }
        Ok(())
    }

    fn finish(self) -> Result<()> {
        for path in self.blank {
            let why = NO_CAPTURES;
            (self.deliver)(match self.has_outcome {
                true => Found::Skipped { path, why },
                false => {
                    Error::unusable_source(&path, format!("{why}. Check the crawler's log")).into()
                }
            })?;
        }
        match self.merged {
            Some(crawl) if self.has_refusal => crawl.sources.into_iter().try_for_each(|source| {
                let (path, why) = (source.path, "another source of its crawl was refused");
                (self.deliver)(Found::Skipped { path, why })
            }),
            Some(crawl) => (self.deliver)(Found::Crawl(crawl)),
            None => Ok(()),
        }
    }
}

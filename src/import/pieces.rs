//! Cuts a share into pieces, each one snapshot, so that every URL's versions go in by capture time.
//!
//! Most shares are one piece. A piece ends where a URL has a new version (`versions`). And a capture
//! waits for a later piece if an overlapping crawl has an earlier capture of the same page.

use std::collections::{BTreeMap, VecDeque};

use regex::Regex;
use url::Url;

use super::queue::Captures;
use super::versions::{Recapture, Versions};
use crate::address::{Host, Hosts, Key};
use crate::error::Result;
use crate::format::{Coverage, Deletion, Snapshot, Time};
use crate::reconcile::Grade;
use crate::snapshot::{Fetched, SAME_MOMENT, Seeds, Share, made_from};
use crate::store::Snapshots;

const REPLACED: &str = "captured again with other content, and only the last capture is shown";

/// What has yet to go in of one share.
pub(super) struct Remainder {
    /// Its answers are in `answers`.
    pub share: Share,
    /// Its number in the queue.
    pub number: u64,
    answers: VecDeque<Fetched>,
    /// Whether the queue knows of its captures.
    is_announced: bool,
    /// The archivist said that it is one crawl of one date.
    is_indivisible: bool,
    /// These match text whose changes make no version.
    ignore: Vec<Regex>,
    outset: Option<Outset>,
    /// The URLs of the earlier pieces. The last piece lacks them, and must not delete them for that.
    earlier: BTreeMap<Key, Option<Deletion>>,
}

/// What only the whole of a share tells, kept in case it is cut.
struct Outset {
    entrance: Option<Url>,
    has_whole_page: bool,
}

impl Outset {
    fn of(share: &Share) -> Self {
        Self {
            entrance: share.entrance().cloned(),
            has_whole_page: share.has_whole_page(),
        }
    }

    fn fix_in(self, share: &mut Share) {
        share.seeds = Seeds::Recorded(match std::mem::replace(&mut share.seeds, Seeds::Unknown) {
            Seeds::Unknown => Vec::from_iter(self.entrance),
            Seeds::Named(urls) => urls.into_iter().chain(self.entrance).collect(),
            Seeds::Recorded(urls) => urls,
        });
        if !share.is_coverage_certain && !self.has_whole_page && share.coverage == Coverage::Linked
        {
            share.coverage = Coverage::Partial;
        }
        share.is_coverage_certain = true;
    }
}

impl Remainder {
    /// `snapshots` are those of its site. If an interrupted import left some of its pieces there,
    /// it goes on after them.
    pub fn new(
        mut share: Share,
        number: u64,
        snapshots: &Snapshots,
        one_crawl: bool,
        ignore: Vec<Regex>,
    ) -> Self {
        let last = (made_from(snapshots, &share.sources).pop()).map(|last| &snapshots[last]);
        let is_inside = |time: &Time| share.start < *time && *time <= share.end;
        let resumed = (last.and_then(|last| last.continued_at).filter(is_inside))
            .or_else(|| uncut_start(snapshots, &share).filter(is_inside))
            .filter(|time| Some(*time) != share.continued_at && !share.dated);
        let is_indivisible = share.dated || (one_crawl && share.date.is_none());
        let outset = Outset::of(&share);
        if !is_indivisible && !share.answers.is_sorted_by_key(Fetched::time) {
            share.answers.sort_by_key(Fetched::time);
        }
        let answers = std::mem::take(&mut share.answers).into();
        let mut rest = Self {
            share,
            number,
            answers,
            is_announced: false,
            is_indivisible,
            ignore,
            outset: Some(outset),
            earlier: BTreeMap::new(),
        };
        if let Some(time) = resumed {
            let count = rest.answers.partition_point(|own| own.time() < time);
            let done = Vec::from_iter(rest.answers.drain(..count));
            rest.leave_behind(&done);
            rest.share.evidence.retain(|own| own.record.time >= time);
        }
        rest
    }

    pub fn time(&self) -> Time {
        self.share.time()
    }

    /// Lets other shares know what it captured when.
    pub fn announce(&mut self, captures: &mut Captures) {
        if !std::mem::replace(&mut self.is_announced, true) && !self.share.dated {
            (self.answers.iter())
                .for_each(|own| captures.insert(&own.url, own.time(), self.number));
        }
    }

    /// Gives it up, so that no other share waits for it.
    pub fn withdraw(self, captures: &mut Captures) {
        (self.answers.iter()).for_each(|own| captures.remove(&own.url, own.time(), self.number));
    }

    /// Takes off the next piece, and gives what then remains. There may be no piece yet, if all of
    /// it has to wait.
    pub fn split(mut self, waiting: &mut Captures) -> Result<(Option<Share>, Option<Self>)> {
        let (mut taken, mut held_back) = (Vec::<Fetched>::new(), Vec::new());
        let (mut versions, mut notes) = (
            Versions::new(&self.ignore),
            std::mem::take(&mut self.share.notes),
        );
        while let Some(mut next) = self.answers.pop_front() {
            let (is_own, may_be_cut) = (self.share.is_own(&next.url), !self.is_indivisible);
            // What a page embeds waits with it, but is no reason to wait by itself.
            let is_page = may_be_cut
                && is_own
                && next.has_content()
                && next.received.answer.media_type.is_read();
            if (is_page || !held_back.is_empty())
                && waiting.has_earlier(&next.url, next.time(), self.number)
            {
                held_back.push(next);
                continue;
            }
            match versions.judge(&next, &taken, is_own, may_be_cut)? {
                Recapture::Competes => {}
                Recapture::Replaces => notes.add(REPLACED, &next.url),
                Recapture::Repeats => next.received.grade = Grade::Passed,
                Recapture::NewVersion => {
                    // Pieces part between seconds, so that a time says where the next one begins.
                    let same_second = taken.partition_point(|own| own.time() < next.time());
                    held_back.extend(taken.drain(same_second..).chain([next]));
                    break;
                }
            }
            taken.push(next);
        }
        if self.is_announced {
            (taken.iter()).for_each(|own| waiting.remove(&own.url, own.time(), self.number));
        }
        held_back.sort_by_key(Fetched::time);
        held_back
            .into_iter()
            .rev()
            .for_each(|own| self.answers.push_front(own));

        let Some(next) = self.answers.front().map(Fetched::time) else {
            self.share.verdicts.append(&mut self.earlier);
            (self.share.answers, self.share.notes) = (taken, notes);
            return Ok((Some(self.share), None));
        };
        let Some(end) = taken.last().map(Fetched::time) else {
            (self.share.start, self.share.date, self.share.notes) = (next, None, notes);
            return Ok((None, Some(self)));
        };
        let (start, date) = (self.share.start, self.share.date);
        let carried_seals = self.share.carried_seals.clone();
        self.leave_behind(&taken);
        let all = std::mem::take(&mut self.share.evidence).into_iter();
        let (evidence, later) = all.partition(|own| own.record.time < next);
        let piece = Share {
            evidence,
            start,
            end,
            date,
            carried_seals,
            answers: taken,
            continued_at: Some(next),
            coverage: Coverage::Partial,
            notes,
            verdicts: BTreeMap::new(),
            ..self.share.clone()
        };
        self.share.evidence = later;
        Ok((Some(piece), Some(self)))
    }

    /// Moves on past answers that are in earlier pieces.
    fn leave_behind(&mut self, done: &[Fetched]) {
        if let Some(outset) = self.outset.take() {
            outset.fix_in(&mut self.share);
        }
        for own in done {
            let hosts = self.share.is_own(&own.url).then(|| Host::of(&own.url));
            self.earlier.insert(own.key(&Hosts::from_iter(hosts)), None);
        }
        self.share.start = self.answers.front().map_or(self.share.end, Fetched::time);
        (self.share.date, self.share.carried_seals) = (None, Vec::new());
    }
}

/// Where to go on in a file that has grown since its start became one snapshot of format 1. Nothing
/// was cut then, so the versions in that start can no longer be appended.
fn uncut_start(snapshots: &[Snapshot], share: &Share) -> Option<Time> {
    let has_grown = |own: &Snapshot| {
        share.sources.iter().all(|new| {
            let mut old = own.sources.iter();
            old.any(|old| old.name == new.record.name && old.size <= new.record.size)
        })
    };
    let begins_it = |own: &&Snapshot| own.start == share.start && own.end < share.end;
    let mut uncut = snapshots[..snapshots.partition_point(|own| own.format == 1)].iter();
    let found = uncut.rfind(|own| begins_it(own) && has_grown(own));
    // A record is written when its answer is whole, so the last few may have come since.
    let time = found.map(|own| own.end.plus(-SAME_MOMENT).max(own.id.time()));
    time.filter(|_| share.date.is_none())
}

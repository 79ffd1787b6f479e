//! A group of parts, and whether another part goes on with its crawl or begins the next.

use std::collections::HashSet;

use super::part::Part;
use super::ties::{self, Tie};
use crate::address::Host;
use crate::address::Tag;
use crate::crawl::warc::{PAUSE, Serial};
use crate::format::{Notes, Time};

/// No crawl goes on after a silence longer than this, lest later content get an earlier date.
const LONGEST_SILENCE: i64 = 24 * 60 * 60;
/// A crawl older than this goes on after a silence of `LONG_SILENCE` only where a referrer or a
/// number says so. Otherwise daily captures of each day's new pages would all get the first date.
const OLD: i64 = 12 * 60 * 60;
const LONG_SILENCE: i64 = 60 * 60;
/// How near a part must be when nothing but its time tells where it belongs.
const NEAR: i64 = 10 * 60;
/// Crawlers fetch a page or two twice, so fewer than this are no sign of a new crawl.
const FEWEST_REPEATS: usize = 3;

/// The parts of one crawl, in order of their start.
pub(super) struct Group {
    pub parts: Vec<Part>,
    pub start: Time,
    end: Time,
    /// A later crawl of the same site has begun.
    pub is_superseded: bool,
    identities: HashSet<Tag>,
    serials: HashSet<Serial>,
    runs: HashSet<Tag>,
    got: HashSet<Tag>,
    /// The crawler's seeds, and the crawl's first page.
    seeds: HashSet<Tag>,
    main_hosts: HashSet<Host>,
    hosts: HashSet<Host>,
    /// The ties of its parts to folders, writers, other parts and segmented records.
    files: HashSet<Tag>,
}

/// How strongly a part is tied to a group, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kinship {
    Time,
    Folder,
    Writer,
    Site,
    /// From here on, a part belongs to the group even if it repeats it.
    NextFile,
    Run,
    Segment,
    /// The same captures, as when a crawler leaves both its WARC files and a WACZ of them.
    Copy,
}

impl Group {
    /// None if there are no parts.
    pub fn of(parts: Vec<Part>) -> Option<Self> {
        let mut group = Self {
            parts: Vec::new(),
            start: parts.first()?.start(),
            end: Time::MIN,
            is_superseded: false,
            identities: HashSet::new(),
            serials: HashSet::new(),
            runs: HashSet::new(),
            got: HashSet::new(),
            seeds: HashSet::new(),
            main_hosts: HashSet::new(),
            hosts: HashSet::new(),
            files: HashSet::new(),
        };
        parts.into_iter().for_each(|part| group.add(part));
        Some(group)
    }

    pub fn add(&mut self, mut part: Part) {
        // A copy stays a source of the crawl, so that the next import need not read it.
        if (part.profile.identity).is_some_and(|identity| !self.identities.insert(identity)) {
            let copy = &mut part.contents;
            (copy.entries, copy.notes) = (Vec::new(), Notes::default());
        }
        self.serials.extend(part.contents.serial);
        self.runs.extend(part.marks.iter().map(|mark| mark.tag));
        let profile = &part.profile;
        if self.seeds.is_empty() || profile.sets_out {
            self.seeds.extend(profile.entrance);
        }
        self.seeds.extend(&profile.seeds);
        self.got.extend(&profile.got);
        self.main_hosts.extend(profile.main_hosts.iter().cloned());
        self.hosts.extend(profile.hosts.iter().cloned());
        let is_of_files = |tie: &Tie<'_>| {
            matches!(
                tie,
                Tie::Folder(_) | Tie::Writer(..) | Tie::Part(..) | Tie::Begins(_)
            )
        };
        (self.files).extend(
            ties::brought_by(&part)
                .filter(is_of_files)
                .map(|tie| tie.tag()),
        );
        self.start = self.start.min(part.start());
        self.end = self.end.max(part.end().unwrap_or(Time::MIN));
        self.parts.push(part);
    }

    /// Whether no part that starts at `time` or later can join.
    pub fn is_over_by(&self, time: Time) -> bool {
        let silence = time.unix() - self.end.unix();
        self.is_exported() || silence > LONGEST_SILENCE || (self.is_superseded && silence > NEAR)
    }

    pub fn is_hostless(&self) -> bool {
        self.main_hosts.is_empty()
    }

    pub fn is_exported(&self) -> bool {
        self.parts[0].contents.exported.is_some()
    }

    /// Negative when the two overlap.
    fn silence_before(&self, part: &Part) -> i64 {
        part.start().unix() - self.end.unix()
    }

    pub fn kinship(&self, part: &Part) -> Option<Kinship> {
        let (profile, silence) = (&part.profile, self.silence_before(part));
        let has = |tie: Tie<'_>| self.files.contains(&tie.tag());
        let same_writer = || has(Tie::writer(part));
        if self.is_exported() || part.contents.exported.is_some() {
            return None;
        }
        if part.contents.start.is_none() {
            return same_writer().then_some(Kinship::Writer);
        }
        if silence > LONGEST_SILENCE {
            return None;
        }
        if (profile.identity).is_some_and(|identity| self.identities.contains(&identity)) {
            return Some(Kinship::Copy);
        }
        if (part.contents.continuations.first()).is_some_and(|next| has(Tie::Begins(next.origin))) {
            return Some(Kinship::Segment);
        }
        if (part.marks.iter()).any(|mark| silence < mark.patience && self.runs.contains(&mark.tag))
        {
            return Some(Kinship::Run);
        }
        let serial = part.contents.serial.filter(|_| !part.contents.follows_gap);
        if serial.is_some_and(|serial| self.is_due(serial)) {
            return Some(Kinship::NextFile);
        }
        // A crawl strays onto other sites. That must not draw those sites' own crawls into it.
        let hosts = match profile.sets_out || silence >= PAUSE {
            true => &self.main_hosts,
            false => &self.hosts,
        };
        let is_linked = (profile.referrer).is_some_and(|referrer| self.got.contains(&referrer));
        let is_stale = silence >= LONG_SILENCE && part.start() > self.start.plus(OLD);
        if is_linked || (!is_stale && profile.main_hosts.iter().any(|host| hosts.contains(host))) {
            return Some(Kinship::Site);
        }
        if part.contents.follows_gap
            && !profile.sets_out
            && silence < NEAR
            && has(Tie::part_before(part))
        {
            return Some(Kinship::Writer);
        }
        // A crawl whose files so far hold no captures may be any site's.
        let is_unplaced = profile.is_unplaced() || self.is_hostless();
        if !is_unplaced || silence >= NEAR {
            None
        } else if same_writer() {
            Some(Kinship::Writer)
        } else if has(Tie::folder(part)) {
            Some(Kinship::Folder)
        } else {
            Some(Kinship::Time)
        }
    }

    pub fn is_due(&self, serial: Serial) -> bool {
        let before = (serial.number.checked_sub(1)).map(|number| Serial { number, ..serial });
        before.is_some_and(|own| self.serials.contains(&own)) && !self.serials.contains(&serial)
    }

    /// Whether the part does again what this crawl has done, and so begins another.
    pub fn is_repeated_by(&self, part: &Part) -> bool {
        let (profile, silence) = (&part.profile, self.silence_before(part));
        let is_apart = silence >= PAUSE;
        let repeats = profile.subjects.intersection(&self.got).count();
        let is_seed_again =
            |url: &Tag| self.seeds.contains(url) && (is_apart || self.got.contains(url));

        let starts_again = profile
            .entrance
            .iter()
            .chain(&profile.seeds)
            .any(is_seed_again);
        let starts_elsewhere = is_apart && !profile.seeds.is_empty() && !part.contents.follows_gap;
        let has_seed_later = silence > 0 && profile.subjects.iter().any(is_seed_again);
        let mostly_repeats = match is_apart {
            true => repeats > 0 && repeats * 2 >= profile.subjects.len(),
            false => repeats >= FEWEST_REPEATS && repeats * 2 > profile.subjects.len(),
        };
        starts_again || starts_elsewhere || has_seed_later || mostly_repeats
    }

    /// Where those last parts begin that lie nearer to the crawl that `next` begins.
    ///
    /// When a crawler writes several files at once, the one with the seed need not start first.
    pub fn first_part_near(&self, next: &Part) -> Option<usize> {
        let mut end = Time::MIN;
        let mut widest: Option<(i64, usize)> = None;
        for (index, pair) in self.parts.windows(2).enumerate() {
            end = end.max(pair[0].end().unwrap_or(end));
            let behind = pair[1].start().unix() - end.unix();
            let ahead = next.start().unix() - pair[1].start().unix();
            let has_seed = |part: &Part| {
                part.profile
                    .seeds
                    .iter()
                    .any(|seed| next.profile.subjects.contains(seed))
            };
            if ahead < behind.min(NEAR) && !self.parts[index + 1..].iter().any(has_seed) {
                widest = widest.max(Some((behind, index + 1)));
            }
        }
        widest.map(|(_, first)| first)
    }
}

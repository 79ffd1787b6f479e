//! Gathers a file's items, and cuts them into parts wherever a new crawl could begin.
//!
//! Cutting too often does no harm, since grouping puts the parts of one crawl together again.

use std::path::Path;

use foldhash::HashSet;
use url::Url;

use super::contents::{Contents, PAUSE, Segment, WarcCapture};
use super::info::Info;
use super::item::{Item, Meaning, PROBE, Request};
use super::own_records::OwnRecord;
use super::pairing::Pairing;
use crate::address::{Key, web_url};
use crate::crawl::misdated;
use crate::error::{Error, Result};
use crate::format::{Notes, Time};

/// A gap this long is a long one even in the slowest crawl.
const ALWAYS_LONG: i64 = 30 * 60;

/// The records from one `warcinfo` to the next.
#[derive(Default)]
struct Section {
    info: Info,
    package: Option<u64>,
    /// The time of its first record of any kind.
    time: Option<Time>,
    /// `None` where a capture turned out to be none.
    entries: Vec<Option<WarcCapture>>,
    undated: Vec<usize>,
    continuations: Vec<Segment>,
    own_records: Vec<OwnRecord>,
    /// When, where, what and which.
    notes: Vec<(Option<Time>, u64, String, String)>,
}

pub(super) struct Sections {
    finished: Vec<Section>,
    current: Section,
    /// The seeds that the container of the current records names.
    listed_seeds: Vec<Url>,
    pairing: Pairing<usize>,
}

impl Sections {
    pub fn new() -> Self {
        Self {
            finished: Vec::new(),
            current: Section::default(),
            listed_seeds: Vec::new(),
            pairing: Pairing::new(),
        }
    }

    /// Another WARC file of the same package follows.
    pub fn begin_file(&mut self, listed_seeds: &[Url], package: u64) {
        self.begin_section(Info::default());
        self.current.package = Some(package);
        self.listed_seeds = listed_seeds.to_vec();
    }

    fn begin_section(&mut self, info: Info) {
        let mut ended = std::mem::take(&mut self.current);
        (self.current.info, self.current.package) = (info, ended.package);
        self.pairing = Pairing::new();
        if !ended.entries.is_empty() {
            ended.info.seeds.extend_from_slice(&self.listed_seeds);
        }
        let is_blank = ended.entries.is_empty() && ended.continuations.is_empty();
        if is_blank && ended.info.exported.is_none() {
            // Nothing can be told from it alone, so it goes with what follows.
            (self.current.time, self.current.notes) = (ended.time, ended.notes);
            self.current.info.seeds.append(&mut ended.info.seeds);
            // But a crawler writes its logs last.
            let last = self.finished.last_mut().unwrap_or(&mut self.current);
            last.own_records.append(&mut ended.own_records);
        } else {
            self.finished.push(ended);
        }
    }

    pub fn add(
        &mut self,
        Item {
            time,
            offset,
            meaning,
            ..
        }: Item,
    ) {
        let section = &mut self.current;
        let mut pair = None;
        match meaning {
            Meaning::Info(info) => self.begin_section(*info),
            Meaning::Request(request) => pair = self.pairing.add_request(request),
            Meaning::Capture(entry, ties, oddity) => {
                let index = section.entries.len();
                if let Some(oddity) = oddity {
                    let url = entry.capture.url.to_string();
                    section.notes.push((time, offset, oddity.to_owned(), url));
                }
                section.undated.extend(time.is_none().then_some(index));
                section.entries.push(Some(*entry));
                pair = self.pairing.add_capture(ties, index);
            }
            Meaning::Continuation(segment) => section.continuations.push(*segment),
            Meaning::Seed(url) => section.info.seeds.push(url),
            Meaning::LeftOut(why, which) => section.notes.push((time, offset, why, which)),
            Meaning::Own(record) => section.own_records.push(*record),
            Meaning::Nothing => {}
        }
        self.current.time = self.current.time.or(time);
        if let Some((request, index)) = pair {
            self.current.apply(request, index);
        }
    }

    /// At least one part, even of a file with no records.
    pub fn cut(mut self, path: &Path, date: Option<Time>) -> Result<Vec<Contents>> {
        self.begin_section(Info::default());
        match self.finished.last_mut() {
            Some(last) => last.notes.append(&mut self.current.notes),
            None => self.finished.push(self.current),
        }
        let mut parts = Vec::new();
        for mut section in self.finished {
            section.date_the_undated(path, date)?;
            section.mend_dates();
            parts.extend(section.cut());
        }
        Ok(parts)
    }
}

impl Section {
    fn apply(&mut self, request: Request, index: usize) {
        if let Some(WarcCapture { capture, .. }) = self.entries[index].take_if(|_| request.is_probe)
        {
            (self.notes).push((
                Some(capture.time),
                capture.offset,
                PROBE.to_owned(),
                capture.url.into(),
            ));
        }
        if let Some(WarcCapture { capture, .. }) = &mut self.entries[index] {
            capture.post = capture.post.or(request.post);
            capture.referrer = request.referrer;
        }
    }

    /// A capture with no date of its own takes that of the one before it.
    fn date_the_undated(&mut self, path: &Path, date: Option<Time>) -> Result<()> {
        if self.undated.is_empty() {
            return Ok(());
        }
        let undated: HashSet<usize> = self.undated.iter().copied().collect();
        let first_dated = (self.entries.iter().enumerate())
            .find_map(|(index, entry)| entry.as_ref().filter(|_| !undated.contains(&index)));
        let first = first_dated.map(|entry| entry.capture.time);
        let mut time = first.or(date).or(self.time).ok_or_else(|| {
            Error::unusable_source(path, "its records have no dates. Give one with --date")
        })?;
        for (index, entry) in self.entries.iter_mut().enumerate() {
            match entry {
                Some(WarcCapture { capture, .. }) if undated.contains(&index) => {
                    capture.time = time;
                    let why = "no date of its own, so given that of its crawl".to_owned();
                    self.notes
                        .push((Some(time), capture.offset, why, capture.url.to_string()));
                }
                Some(WarcCapture { capture, .. }) => time = capture.time,
                None => {}
            }
        }
        Ok(())
    }

    fn mend_dates(&mut self) {
        // Our own export gives each file the time at which it was first captured.
        if self.info.exported.is_some() {
            return;
        }
        let entries = self.entries.iter_mut().flatten();
        let mut captures = Vec::from_iter(entries.map(|entry| &mut entry.capture));
        for index in misdated::mend(&mut captures, !self.info.is_sorted_by_url) {
            let (time, url) = (captures[index].time, captures[index].url.to_string());
            (self.notes).push((
                Some(time),
                captures[index].offset,
                misdated::REDATED.to_owned(),
                url,
            ));
        }
    }

    fn cut(self) -> Vec<Contents> {
        let mut entries: Vec<WarcCapture> = self.entries.into_iter().flatten().collect();
        if !entries.is_sorted_by_key(WarcCapture::time) {
            entries.sort_by_cached_key(WarcCapture::time);
        }
        let listed = (self.info.has_seed_list).then(|| unreferred(&entries));
        let mut runs = Vec::new();
        if self.info.exported.is_none() {
            for start in long_gaps(&entries).into_iter().rev() {
                runs.push(entries.split_off(start));
            }
            entries.shrink_to_fit();
        }
        runs.push(entries);
        let seeds: HashSet<Key> = (self.info.seeds.iter().map(Key::global))
            .chain(listed.into_iter().flatten())
            .collect();
        let mut parts: Vec<Contents> = (runs.into_iter().rev().enumerate())
            .map(|(index, entries)| Contents {
                start: entries.first().map(WarcCapture::time).or(self.time),
                seeds: captured_among(&seeds, &entries),
                entries,
                follows_gap: index > 0,
                serial: self.info.serial,
                recorder: self.info.recorder,
                package: self.package,
                continuations: Vec::new(),
                notes: Notes::default(),
                own_records: Vec::new(),
                exported: None,
            })
            .collect();
        for mut record in self.own_records {
            let begun = parts.partition_point(|part| part.start <= Some(record.time));
            let part = &mut parts[begun.saturating_sub(1)];
            if record.time == Time::MIN {
                record.time = part.start.unwrap_or(Time::MIN);
            }
            part.own_records.push(record);
        }
        for (time, offset, what, which) in self.notes {
            // A look-up of the host's name comes just before a crawl's first capture.
            let soon = time.map(|time| time.plus(PAUSE / 2));
            let begun = parts.partition_point(|part| part.start <= soon);
            parts[begun.saturating_sub(1)]
                .notes
                .add_at(&what, which, Some(offset));
        }
        let first = &mut parts[0];
        first.continuations = self.continuations;
        if let Some(exported) = self.info.exported {
            first.start = Some(exported.date);
            first.seeds.clone_from(&exported.seeds);
            first.exported = Some(exported);
        }
        parts
    }
}

/// The indexes of the entries that come after a gap ten times as long as is usual among them.
fn long_gaps(entries: &[WarcCapture]) -> Vec<usize> {
    let gaps = || (entries.windows(2)).map(|pair| pair[1].time().unix() - pair[0].time().unix());
    let mut sorted: Vec<i64> = gaps().collect();
    sorted.sort_unstable();
    let usual = sorted.get(sorted.len().saturating_sub(1) / 2).unwrap_or(&0);
    let long = (usual * 10).clamp(PAUSE, ALWAYS_LONG);
    let ends = gaps().zip(1..).filter(|(gap, _)| *gap >= long);
    ends.map(|(_, index)| index).collect()
}

/// The pages that neither a link nor a redirect led to.
fn unreferred(entries: &[WarcCapture]) -> Vec<Key> {
    let (mut found, mut targets) = (Vec::new(), HashSet::default());
    let captures = entries.iter().map(|entry| &entry.capture);
    for capture in captures.filter(|own| own.referrer.is_none()) {
        let key = Key::global(&capture.url);
        let target = (capture.headers.get("Location")).and_then(|to| capture.url.join(to).ok());
        let is_wanted = capture.is_page() || target.is_some();
        if is_wanted && capture.url.path() != "/robots.txt" && !targets.contains(&key) {
            found.push(key);
        }
        targets.extend(target.and_then(web_url).as_ref().map(Key::global));
    }
    found
}

fn captured_among(seeds: &HashSet<Key>, entries: &[WarcCapture]) -> Vec<Url> {
    let mut found = HashSet::default();
    let urls = entries.iter().map(|entry| &entry.capture.url);
    let mut captured = Vec::new();
    for url in urls {
        if found.len() == seeds.len() {
            break;
        }
        let key = Key::global(url);
        if seeds.contains(&key) && found.insert(key) {
            captured.push(url.clone());
        }
    }
    captured
}

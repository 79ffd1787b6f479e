//! What one site has of a capture. It comes from the sealed record, never from a cache, and a body
//! counts as there only once it has been read and hashed.

use std::borrow::Cow;
use std::io;
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;
use regex::Regex;
use url::Url;

use crate::address::{Host, Key, matches_any};
use crate::error::Result;
use crate::format::{
    Body, Digest, Doubt, DroppedCrawl, Entry, Place, Removal, Snapshot, SnapshotId, Source, State,
    StoredFile, Time,
};
use crate::mutex::locked;
use crate::redact::Redactor;
use crate::snapshot::{
    Explained, Fetched, NO_ORIGINAL, Observed, Outcome, compile, redact_url, redacted_body,
};
use crate::store::{Checksums, Logs, Site, has_digest};

const DROPPED: Explained = (Outcome::LeftOut, "its crawl was dropped by the archivist");
const REMOVED: Explained = (Outcome::LeftOut, "removed by the archivist");
const EXCLUDED: Explained = (Outcome::LeftOut, "excluded by the site's settings");
const NO_BODY: Explained = (Outcome::Missing, "the archive does not have its bytes");
const DAMAGED: Explained = (
    Outcome::Missing,
    "its bytes in the archive are lost or altered",
);
const BAD_FILE: Explained = (
    Outcome::Missing,
    "the file that shows it is lost or altered",
);
const REDACTED: &str = "with text redacted by the archivist";

/// A capture, with what is known of where it came from.
pub(super) struct Sought<'a> {
    pub capture: &'a Fetched,
    pub is_revisit: bool,
    pub source: Option<&'a Source>,
    /// Whether any site names that source.
    pub is_imported: bool,
    /// Its crawl's first and last capture.
    pub span: [Time; 2],
    /// The date that another archive gave its snapshot.
    pub date: Option<Time>,
}

impl Sought<'_> {
    fn source_among<'s>(&self, sources: &'s [Source]) -> Option<&'s Source> {
        let sha256 = self.source?.sha256;
        sources.iter().find(|own| own.sha256 == sha256)
    }

    fn coincides_with(&self, snapshot: &Snapshot) -> bool {
        [snapshot.start, snapshot.end] == self.span || Some(snapshot.id.time()) == self.date
    }

    fn is_between(&self, start: Time, end: Time) -> bool {
        (start..=end).contains(&self.capture.time())
    }
}

pub(super) struct Located {
    pub explained: Explained,
    /// The snapshot and key whose entry has it.
    pub place: Option<(SnapshotId, Key)>,
}

pub(super) struct Holdings {
    pub site: Site,
    /// Each with its exclusions.
    snapshots: Vec<(Snapshot, Vec<Regex>)>,
    /// By the SHA-256 of a source, the snapshots that name it: their positions, and its own in each.
    by_source: HashMap<Digest, Vec<(usize, usize)>>,
    logs: Logs,
    bodies: HashMap<Digest, Body>,
    dropped: Vec<DroppedCrawl>,
    removals: Vec<Removal>,
    redactor: Redactor,
    /// By folder, the digests of its files. They are read when they are first needed.
    checksums: HashMap<SnapshotId, OnceLock<Option<Checksums>>>,
    /// Whether what was read at a path and offset had the digest, so that nothing is read twice.
    checked: Mutex<HashMap<(String, u64, Digest), bool>>,
}

impl Holdings {
    pub fn load(site: Site) -> Result<Self> {
        if let Some(&newest) = site.ids().last() {
            site.check_chain(newest)?;
        }
        let (mut logs, mut bodies) = (Logs::new(), HashMap::default());
        site.fold_logs(site.ids(), |id, mut line| {
            for answer in [&mut line.answer].into_iter().chain(&mut line.others) {
                (answer.headers, answer.digests) = Default::default();
                (bodies.entry(answer.body.sha256)).or_insert_with(|| answer.body.clone());
            }
            logs.entry(line.key.clone()).or_default().push((id, line));
            Ok(())
        })?;
        let with_exclusions = |own: Snapshot| compile(&own.settings.exclude).map(|all| (own, all));
        let (snapshots, mut by_source) = (site.snapshots()?, HashMap::<_, Vec<_>>::default());
        for (position, snapshot) in snapshots.iter().enumerate() {
            for (own, source) in snapshot.sources.iter().enumerate() {
                let takers = by_source.entry(source.sha256).or_default();
                if takers.last().is_none_or(|(last, _)| *last != position) {
                    takers.push((position, own));
                }
            }
        }
        Ok(Self {
            snapshots: (snapshots.into_iter().map(with_exclusions)).collect::<Result<_>>()?,
            by_source,
            logs,
            bodies,
            dropped: site.dropped()?,
            removals: site.removals()?,
            redactor: site.redactor()?,
            checksums: site.ids().iter().map(|id| (*id, OnceLock::new())).collect(),
            checked: Mutex::default(),
            site,
        })
    }

    /// `None` if the site knows nothing of the capture.
    pub fn locate(&self, sought: &Sought<'_>) -> Result<Option<Located>> {
        let plain = |explained| Located {
            explained,
            place: None,
        };
        let mut takers = self.takers(sought);
        if takers.is_empty() && self.was_dropped(sought) {
            return Ok(Some(plain(DROPPED)));
        }
        if takers.is_empty() {
            takers = self.takers_of_a_copy(sought);
        }
        // A crawl of other sites that saw no change on this one made no snapshot of it.
        let is_stray = takers.is_empty();
        if is_stray && sought.is_imported {
            let earlier = |(own, _): &&(Snapshot, _)| own.start <= sought.capture.time();
            takers.extend(self.snapshots.iter().rfind(earlier));
        }
        let Some((first, _)) = takers.first() else {
            return Ok(None);
        };
        let is_taken_in =
            sought.is_imported || takers.iter().any(|(own, _)| sought.coincides_with(own));
        let mut url = Cow::Borrowed(&sought.capture.url);
        let is_moved = !self.redactor.is_empty() && redact_url(url.to_mut(), &self.redactor);
        let is_removed = |url: &Url| self.removals.iter().any(|own| own.has(url, &first.hosts));
        if is_removed(&sought.capture.url) || is_removed(&url) {
            return Ok(Some(plain(REMOVED)));
        }
        let (open, excluding): (Vec<_>, Vec<_>) =
            (takers.into_iter()).partition(|(_, exclude)| !matches_any(exclude, url.as_str()));
        let entries = Vec::from_iter(open.iter().flat_map(|(snapshot, _)| {
            let key = snapshot.hosts.key(&url);
            let keys = match sought.capture.post {
                Some(digest) => [Some(key.posted(digest)), None],
                None => [Some(key.clone()), Some(key.for_scripts())],
            };
            let keys = keys.into_iter().flatten();
            keys.filter_map(|key| Some((snapshot.id, self.entry_at(&key, snapshot.id)?)))
        }));
        if entries.is_empty() {
            return Ok((!excluding.is_empty()).then(|| plain(EXCLUDED)));
        }
        let mut observed = Observed::of(&sought.capture.received);
        if is_moved {
            observed.url = url.as_str().into();
        }
        let is_redacted = self.redact(&mut observed, sought.capture)? || is_moved;
        let judged =
            (entries.into_iter()).map(|(id, entry)| (observed.outcome(entry, id), id, entry));
        let best = judged.min_by_key(|((outcome, _), ..)| *outcome);
        let Some(((outcome, why), id, entry)) = best else {
            return Ok(None);
        };
        let (outcome, why) = match outcome {
            Outcome::Shown | Outcome::Same if is_stray => (Outcome::Same, ""),
            _ if is_stray => return Ok(None),
            // That another crawl ran at the same time does not excuse this one's absence.
            Outcome::Kept | Outcome::LeftOut if !is_taken_in => return Ok(None),
            // Its original has been imported since.
            Outcome::Kept if sought.is_revisit && lacked_original(entry) => NO_ORIGINAL,
            Outcome::LeftOut => (outcome, why),
            _ if is_redacted => (outcome, REDACTED),
            _ => (outcome, why),
        };
        Ok(Some(Located {
            explained: (self.fault(outcome, &observed, entry)).unwrap_or((outcome, why)),
            place: Some((id, entry.key.clone())),
        }))
    }

    fn naming(&self, sought: &Sought<'_>) -> &[(usize, usize)] {
        let takers = sought
            .source
            .and_then(|own| self.by_source.get(&own.sha256));
        takers.map_or(&[], Vec::as_slice)
    }

    /// The snapshots that name the capture's source, and may have taken the capture in.
    fn takers(&self, sought: &Sought<'_>) -> Vec<&(Snapshot, Vec<Regex>)> {
        let named = Vec::from_iter(self.naming(sought).iter().map(|&(position, source)| {
            let own = &self.snapshots[position];
            (own, &own.0.sources[source])
        }));
        let select = |test: &dyn Fn(&Snapshot, &Source) -> bool| {
            let passing = named.iter().filter(|(own, source)| test(&own.0, source));
            Vec::from_iter(passing.map(|(own, _)| *own))
        };
        let mut takers = select(&|own, _| Some(own.id.time()) == sought.date);
        if takers.is_empty() {
            takers = select(&|own, _| sought.is_between(own.start, own.end));
        }
        if takers.is_empty() && !self.was_dropped(sought) {
            // A folder's times are those of its files, which copying changes.
            let is_only = |own: &Snapshot| named.len() == 1 && own.continued_at.is_none();
            takers = select(&|own, source| own.is_dated() || (source.parts == 1 && is_only(own)));
        }
        takers
    }

    /// The snapshots of the same crawl from another file, such as this one before it was unpacked.
    fn takers_of_a_copy(&self, sought: &Sought<'_>) -> Vec<&(Snapshot, Vec<Regex>)> {
        let host = Host::of(&sought.capture.url);
        Vec::from_iter(self.snapshots.iter().filter(|(own, _)| {
            sought.coincides_with(own)
                || (own.hosts.contains(&host) && sought.is_between(own.start, own.end))
        }))
    }

    fn was_dropped(&self, sought: &Sought<'_>) -> bool {
        self.dropped
            .iter()
            .any(|crawl| match sought.source_among(&crawl.sources) {
                Some(_) if sought.is_between(crawl.start, crawl.end) => true,
                Some(source) => source.parts == 1 && self.naming(sought).is_empty(),
                None => crawl.start < crawl.end && [crawl.start, crawl.end] == sought.span,
            })
    }

    fn entry_at(&self, key: &Key, id: SnapshotId) -> Option<&Entry> {
        let lines = self.logs.get(key)?;
        let known = lines.partition_point(|(own, _)| *own <= id);
        lines[..known].last().map(|(_, entry)| entry)
    }

    /// Does to the capture's body what the site's redactions do, and says whether that changed it.
    fn redact(&self, observed: &mut Observed, capture: &Fetched) -> Result<bool> {
        if self.redactor.is_empty() || self.bodies.contains_key(&observed.sha256) {
            return Ok(false);
        }
        let (answer, bytes) = (&capture.received.answer, &capture.received.bytes);
        let charset = answer.charset.as_deref();
        let new = redacted_body(
            &answer.body,
            bytes,
            &answer.media_type,
            charset,
            &self.redactor,
        )?;
        if let Some(new) = &new {
            (observed.sha256, observed.size) = (Digest::of(new), new.len() as u64);
        }
        Ok(new.is_some())
    }

    /// What is wrong, if the archive does not return what this outcome promises.
    fn fault(&self, outcome: Outcome, observed: &Observed, entry: &Entry) -> Option<Explained> {
        let body = match outcome {
            Outcome::Shown | Outcome::Same => &entry.answer.body,
            _ if outcome == Outcome::LeftOut || observed.size == 0 => return None,
            _ => match self.bodies.get(&observed.sha256) {
                Some(body) => body,
                None => return Some(NO_BODY),
            },
        };
        let file = entry.file().filter(|_| outcome <= Outcome::Same);
        if !self.returns(body) {
            return Some(DAMAGED);
        }
        file.is_some_and(|file| !self.is_sound(file))
            .then_some(BAD_FILE)
    }

    /// Reads a body as `cat` does. The stream fails unless the bytes have the capture's digest.
    fn returns(&self, body: &Body) -> bool {
        let offset = match body.place {
            Some(Place::Originals { offset, .. }) => offset,
            _ => 0,
        };
        let location = body.place.as_ref().map(Place::location).unwrap_or_default();
        self.check_once((location, offset, body.sha256), || {
            let stream = self.site.open_body(body);
            stream.is_ok_and(|mut own| io::copy(&mut own, &mut io::sink()).is_ok())
        })
    }

    /// Whether the file that a reader opens, with its links rewritten, is the one that was sealed.
    fn is_sound(&self, file: &StoredFile) -> bool {
        let location = file.location();
        // A list that cannot be read vouches for no file.
        let read = || Checksums::read(self.site.folder(), file.folder).ok();
        let sealed = self
            .checksums
            .get(&file.folder)
            .map(|own| own.get_or_init(read));
        let Some(&sha256) = sealed.and_then(|all| all.as_ref()?.files.get(&location)) else {
            return false;
        };
        let path = self.site.path_of(file.folder, &location);
        self.check_once((location, 0, sha256), || {
            has_digest(&path, sha256).unwrap_or(false)
        })
    }

    fn check_once(&self, what: (String, u64, Digest), check: impl FnOnce() -> bool) -> bool {
        let known = locked(&self.checked).get(&what).copied();
        known.unwrap_or_else(|| {
            let is_sound = check();
            locked(&self.checked).insert(what, is_sound);
            is_sound
        })
    }
}

fn lacked_original(entry: &Entry) -> bool {
    entry.unconfirmed == Some(Doubt::OriginalMissing)
        || (entry.state == State::Error && entry.answer.body.size == 0)
}

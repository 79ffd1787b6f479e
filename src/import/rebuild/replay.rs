//! Tells a snapshot of ours over again, as the answers that its crawl must have got.
//!
//! The change log has every answer that brought something new. What it does not mention was as
//! before: confirmed, or in the same doubt. Bodies stay in the old archive until they are needed,
//! and are checked against their digests then.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;

use url::Url;

use super::{Retold, Timeline};
use crate::address::{Host, Hosts, Key, SiteName};
use crate::crawl::{Crawl, CrawlSource, Inherited};
use crate::error::{AtPath, Error, Result};
use crate::format::{
    Answer, Body, CarriedSeal, Deletion, Digest, Doubt, Entry, Snapshot, State, Time, layout,
};
use crate::import::answers::Fetched;
use crate::import::options::ImportOptions;
use crate::reconcile::{Got, Worth};
use crate::spool::Spool;
use crate::store::{Bytes, Checksums, Site};

pub(super) struct Replay {
    site: Site,
    /// The host that the site's folder is named after comes first.
    hosts: Vec<Host>,
    waiting: VecDeque<Snapshot>,
    /// The state after the last snapshot told, and its seal.
    catalogue: BTreeMap<Key, Entry>,
    seal: Option<Digest>,
    /// Links from excluded pages will be missing, which must not turn a doubt into a deletion.
    pins_doubts: bool,
}

impl Replay {
    pub fn new(site: Site, snapshots: Vec<Snapshot>, options: &ImportOptions) -> Self {
        let all: Hosts = (snapshots.iter().flat_map(|own| own.hosts.iter().cloned())).collect();
        let mut hosts = Vec::from_iter(all.iter().cloned());
        hosts.sort_by_key(|host| SiteName::of(host) != *site.name());
        let excludes = snapshots.iter().any(|own| !own.settings.exclude.is_empty());
        Self {
            site,
            hosts,
            pins_doubts: excludes || !options.exclude.is_empty(),
            waiting: snapshots.into(),
            catalogue: BTreeMap::new(),
            seal: None,
        }
    }

    /// A new seal must not vouch for a record that the old one does not.
    fn checked_seal(&self, snapshot: &Snapshot) -> Result<Digest> {
        let (id, folder) = (snapshot.id, self.site.folder());
        let path = folder.join(layout::checksums(id));
        let list = Checksums::read(folder, id).reading(&path)?;
        for location in [layout::snapshot(id), layout::changes(id)] {
            let path = folder.join(&location);
            let digest = File::open(&path)
                .and_then(Digest::of_stream)
                .reading(&path)?;
            if list.files.get(&location) != Some(&digest) {
                return Err(Error::damaged_record(&path, "it fails its checksum"));
            }
        }
        if snapshot.previous_seal != self.seal {
            let what = "the snapshot before it is missing, or has been altered";
            return Err(Error::damaged_record(&path, what));
        }
        Ok(list.seal)
    }

    /// The answers for one URL, the one that counted last. `entry` is this snapshot's line, or
    /// else the state that stood.
    fn answers(&self, entry: &Entry, snapshot: &Snapshot) -> Vec<Fetched> {
        let is_new = entry.answer.snapshot == snapshot.id;
        let seen_again = || Answer {
            time: snapshot.start,
            source: 0,
            offset: 0,
            ..entry.answer.clone()
        };
        let counted = match (&entry.state, entry.unconfirmed) {
            (_, Some(doubt)) => failure(doubt, seen_again),
            (State::Deleted(_) | State::Error, None) if !is_new => None,
            (state, None) => {
                let answer = if is_new {
                    entry.answer.clone()
                } else {
                    seen_again()
                };
                let worth = worth(state, &answer);
                Some((answer, worth))
            }
        };
        let losers = entry.others.iter().map(|answer| match counted {
            Some(_) => (answer.clone(), Worth::NoAnswer),
            None => (answer.clone(), worth(&State::Error, answer)),
        });
        let all = Vec::from_iter(losers).into_iter().chain(counted);
        all.filter_map(|(answer, worth)| self.fetched(entry, answer, worth, &snapshot.hosts))
            .collect()
    }

    fn fetched(
        &self,
        entry: &Entry,
        mut answer: Answer,
        worth: Worth,
        hosts: &Hosts,
    ) -> Option<Fetched> {
        let post = entry
            .key
            .parts()
            .post
            .and_then(|digest| digest.parse().ok());
        let recorded = Url::parse(&answer.url).ok();
        // The host that it was first captured on may since have become a site of its own.
        let is_local = entry.key.parts().other_host.is_none();
        let url = recorded.filter(|url| !is_local || hosts.contains(&Host::of(url)));
        let url = url.or_else(|| url_of(&entry.key, hosts))?;
        let bytes = match answer.body.size {
            0 => Bytes::Empty,
            _ => Bytes::Archived(Box::new((self.site.clone(), answer.body.clone()))),
        };
        answer.body.place = None;
        let redirect = match &entry.state {
            State::Redirect(target) if worth == Worth::Redirect => Some(target.clone()),
            _ => None,
        };
        Some(Fetched {
            url,
            post,
            referrer: None,
            got: Box::new(Got {
                answer,
                bytes,
                worth,
                redirect,
            }),
        })
    }
}

impl Timeline for Replay {
    fn hosts(&self) -> Vec<Host> {
        self.hosts.clone()
    }

    fn next_date(&self) -> Option<Time> {
        self.waiting.front().map(|snapshot| snapshot.id.time())
    }

    fn next(&mut self, _: &Spool) -> Result<Retold> {
        let (Some(snapshot), Some(host)) = (self.waiting.pop_front(), self.hosts.first()) else {
            return Err(Error::damaged_record(
                self.site.folder(),
                "it names no host",
            ));
        };
        let seal = self.checked_seal(&snapshot)?;
        let mut logged = Vec::new();
        for entry in self.site.changes(snapshot.id)? {
            let entry = entry?;
            logged.push(entry.key.clone());
            self.catalogue.insert(entry.key.clone(), entry);
        }
        let entries = self.catalogue.values();
        let fetched = entries
            .flat_map(|entry| self.answers(entry, &snapshot))
            .collect();
        let verdicts =
            self.catalogue
                .values()
                .filter_map(|entry| match (&entry.state, entry.unconfirmed) {
                    (State::Deleted(reason @ (Deletion::Unlinked | Deletion::Absent)), _)
                        if entry.since == snapshot.id =>
                    {
                        Some((entry.key.clone(), Some(*reason)))
                    }
                    (_, Some(Doubt::NotReached)) if self.pins_doubts => {
                        Some((entry.key.clone(), None))
                    }
                    _ => None,
                });
        let verdicts = BTreeMap::from_iter(verdicts);
        for key in logged {
            let standing = self.catalogue.remove(&key).map(Entry::into_catalogued);
            self.catalogue.extend(standing.map(|entry| (key, entry)));
        }
        self.seal = Some(seal);

        let mut seals = snapshot.carried_seals;
        let (site, id) = (snapshot.site, snapshot.id);
        seals.push(CarriedSeal { site, id, seal });
        let path = self.site.folder();
        let sources = snapshot.sources.into_iter();
        let crawl = Crawl {
            start: snapshot.start,
            end: snapshot.end,
            sources: Vec::from_iter(sources.map(|record| CrawlSource {
                path: path.to_owned(),
                record,
            })),
            seeds: Vec::from_iter(
                snapshot
                    .seeds
                    .iter()
                    .filter_map(|key| url_of(key, &snapshot.hosts)),
            ),
            captures: Vec::new(),
            coverage: snapshot.coverage,
            notes: snapshot.notes,
            inherited: Some(Inherited {
                site: host.clone(),
                hosts: snapshot.hosts,
                date: id.time(),
                label: snapshot.label,
                meta: snapshot.meta,
                settings: snapshot.settings,
                seals,
                verdicts,
            }),
        };
        Ok(Retold { crawl, fetched })
    }
}

/// What an answer that led to `state` was worth.
fn worth(state: &State, answer: &Answer) -> Worth {
    match (state, answer.status) {
        (State::File(_), _) if answer.cut_off => Worth::CutOff,
        (State::File(_), _) if answer.body.size == 0 => Worth::Empty,
        (State::File(_), _) => Worth::Whole,
        (State::Redirect(_), _) => Worth::Redirect,
        (_, 0) => Worth::NoAnswer,
        (_, 200..300) if answer.cut_off => Worth::Fragment,
        (_, 200..300 | 304) => Worth::OriginalMissing,
        _ => Worth::Error,
    }
}

/// An answer with no body that raises this doubt, if it takes one.
fn failure(doubt: Doubt, like: impl FnOnce() -> Answer) -> Option<(Answer, Worth)> {
    let (status, worth) = match doubt {
        Doubt::NotReached => return None,
        Doubt::NoAnswer => (0, Worth::NoAnswer),
        Doubt::Answered(status) => (status, Worth::Error),
        Doubt::CutOff => (200, Worth::Fragment),
        Doubt::OriginalMissing => (200, Worth::OriginalMissing),
    };
    let answer = Answer {
        status,
        body: Body {
            sha256: Digest::of([]),
            size: 0,
            place: None,
        },
        cut_off: doubt == Doubt::CutOff,
        ..like()
    };
    Some((answer, worth))
}

fn url_of(key: &Key, hosts: &Hosts) -> Option<Url> {
    let parts = key.parts();
    let host = parts.other_host.or(hosts.iter().next().map(Host::as_str))?;
    let mut url = Url::parse(&format!("http://{host}{}", parts.path)).ok()?;
    url.set_query(parts.query);
    Some(url)
}

//! Puts rounds into the journal, each as a period of its own.
//!
//! A round with no news waits in `.sim/recording/checked` while it is the last check of some URL.
//! It is journaled just before its site's next record, so a change is dated from that check.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::{Host, without_www};
use crate::error::{AtPath, Result};
use crate::format::{Digest, Time, layout};
use crate::mutex::locked;
use crate::serve::recorder::exchange::Exchange;
use crate::serve::recorder::journal::Journal;
use crate::store::{Archive, remove_file};

#[derive(Default)]
pub(super) struct Round {
    /// In order of time.
    pub answers: Vec<(Exchange, Time)>,
    /// The URLs that still show what the archive has.
    pub confirmed: BTreeSet<Url>,
    pub has_news: bool,
}

/// A round on disk: this as `NAME.json`, and its WARC records as `NAME.round`.
#[derive(Serialize, Deserialize)]
struct Held {
    start: Time,
    sites: BTreeSet<Host>,
    confirmed: BTreeSet<Url>,
    #[serde(skip)]
    path: PathBuf,
}

pub(in crate::serve::recorder) struct Rounds {
    root: PathBuf,
    folder: PathBuf,
    period: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    held: Vec<Held>,
    /// By [`family`], for sites that were browsed since a round of theirs was journaled.
    browsed: HashMap<String, Browsed>,
}

struct Browsed {
    last: Time,
    /// When browsing last brought held rounds into the journal.
    released: Option<Instant>,
}

/// The same for a host and its `www` twin, which may be one site.
pub(super) fn family(host: &Host) -> String {
    without_www(host.as_str()).to_owned()
}

impl Round {
    fn sites(&self) -> BTreeSet<Host> {
        let exchanges = self.answers.iter().map(|(exchange, _)| exchange);
        exchanges.map(|own| own.question.site.clone()).collect()
    }
}

impl Rounds {
    /// Takes up what an earlier run held. The caller has the journal's lock.
    pub fn open(archive: &Archive, period: Duration) -> Result<Self> {
        let folder = archive.root().join(layout::RECORDING).join("checked");
        let mut state = State::default();
        if folder.is_dir() {
            for entry in fs::read_dir(&folder).reading(&folder)? {
                let path = entry.reading(&folder)?.path();
                if path.extension().is_some_and(|it| it == "round") {
                    state.held.extend(Held::read(path)?);
                }
            }
        }
        state.held.sort_by_key(|held| held.start);
        Ok(Self {
            root: archive.root().to_owned(),
            folder,
            period,
            state: Mutex::new(state),
        })
    }

    /// Journals an answer that a browser got, after the rounds that came before it.
    pub fn append_browsed(&self, exchange: Exchange, journal: &Journal) -> Result<()> {
        let state = &mut *locked(&self.state);
        let site = family(&exchange.question.site);
        let mut released = state.browsed.get(&site).and_then(|own| own.released);
        // Each round ends a period, so a frequent watch would cut a session into many snapshots.
        let is_due = released.is_none_or(|at| at.elapsed() >= self.period);
        while let Some(held) = state.take_oldest(std::slice::from_ref(&site)) {
            if is_due {
                self.release(&held, journal)?;
                released = Some(Instant::now());
            } else {
                held.remove()?;
            }
        }
        journal.append(exchange)?;
        let last = Time::now();
        state.browsed.insert(site, Browsed { last, released });
        Ok(())
    }

    /// Whether browsing has left a snapshot that doubts what `round` checked, and is over.
    pub(super) fn was_browsed(&self, round: &Round) -> bool {
        let state = locked(&self.state);
        let period_ago = Time::now().plus(-self.period.as_secs().cast_signed());
        (round.sites().iter())
            .filter_map(|site| state.browsed.get(&family(site)))
            .any(|browsed| browsed.last < period_ago)
    }

    /// Journals a round that has news, and holds any other.
    pub(super) fn finish(&self, round: Round, journal: &Journal) -> Result<()> {
        if !round.has_news && round.confirmed.is_empty() {
            return Ok(());
        }
        let state = &mut *locked(&self.state);
        let (has_news, sites) = (
            round.has_news,
            Vec::from_iter(round.sites().iter().map(family)),
        );
        // Snapshots are only appended, and the site may have been browsed while the round ran.
        let browsed = sites.iter().filter_map(|site| state.browsed.get(site));
        let earliest = browsed.map(|own| own.last).max().unwrap_or(Time::MIN);
        let new = Held::write(round, earliest, &self.folder)?;
        if !has_news {
            state.held.retain(|held| held.path != new.path);
            state.held.push(new);
            return state.forget_superseded();
        }
        while let Some(held) = state.take_oldest(&sites) {
            self.release(&held, journal)?;
        }
        journal.adopt(&new.path)?;
        state.browsed.retain(|site, _| !sites.contains(site));
        new.remove()
    }

    /// Journals a held round, unless a crawl has gone into its site since.
    fn release(&self, held: &Held, journal: &Journal) -> Result<()> {
        let archive = Archive::open_or_new(&self.root)?;
        let mut is_overtaken = false;
        for host in &held.sites {
            let site = archive.site_of(host)?;
            let newest = site.as_ref().and_then(|site| site.newest());
            is_overtaken |= newest.is_some_and(|own| own.id.time() > held.start);
        }
        if !is_overtaken && held.path.exists() {
            journal.adopt(&held.path)?;
        }
        held.remove()
    }
}

impl State {
    fn take_oldest(&mut self, families: &[String]) -> Option<Held> {
        let is_of = |held: &Held| held.sites.iter().any(|it| families.contains(&family(it)));
        Some(self.held.remove(self.held.iter().position(is_of)?))
    }

    fn forget_superseded(&mut self) -> Result<()> {
        let mut later = BTreeSet::new();
        for index in (0..self.held.len()).rev() {
            let Held {
                sites, confirmed, ..
            } = &self.held[index];
            let known = later.len();
            later.extend(
                confirmed
                    .iter()
                    .map(|url| (sites.first().cloned(), url.clone())),
            );
            if later.len() == known {
                self.held.remove(index).remove()?;
            }
        }
        Ok(())
    }
}

impl Held {
    /// No record is dated before `earliest`.
    fn write(round: Round, earliest: Time, folder: &Path) -> Result<Self> {
        let first = round.answers.first();
        let start = first.map_or(earliest, |(_, time)| earliest.max(*time));
        let url = first.map_or("", |(exchange, _)| exchange.question.url.as_str());
        let name = Digest::of(format!("{url} {}", round.has_news));
        let held = Self {
            start,
            sites: round.sites(),
            path: folder.join(format!("{}-{name:.12}.round", start.unix())),
            confirmed: round.confirmed,
        };
        let write = || -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut out = BufWriter::new(File::create(&held.path)?);
            for ((exchange, time), serial) in round.answers.into_iter().zip(0..) {
                exchange.write_record(&mut out, time.max(start), serial)?;
            }
            out.flush()?;
            out.get_ref().sync_data()?;
            let mut description = File::create(held.path.with_extension("json"))?;
            description.write_all(&serde_json::to_vec(&held)?)?;
            description.sync_data()
        };
        if let Err(cause) = write() {
            let _ = held.remove();
            return Err(cause).writing(&held.path);
        }
        Ok(held)
    }

    /// A round whose description is missing or cut was never finished, and is deleted.
    fn read(path: PathBuf) -> Result<Option<Self>> {
        let json = fs::read(path.with_extension("json")).unwrap_or_default();
        match serde_json::from_slice::<Self>(&json) {
            Ok(held) => Ok(Some(Self { path, ..held })),
            Err(_) => remove_round(&path).map(|()| None),
        }
    }

    fn remove(&self) -> Result<()> {
        remove_round(&self.path)
    }
}

fn remove_round(path: &Path) -> Result<()> {
    for path in [path.with_extension("json"), path.to_owned()] {
        match remove_file(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            outcome => outcome.writing(&path)?,
        }
    }
    Ok(())
}

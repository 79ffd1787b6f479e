//! Recording: fetches from the live web, journals the answers, and imports the journal.
//!
//! No client gets the last byte of an answer that is to be kept before the journal has all of it.
//! The journal is deleted only when everything in it is in the archive.

mod divide;
mod embedders;
mod exchange;
mod forward;
mod journal;
mod passage;
mod pattern;
mod policy;
mod secrets;
mod session;
mod upstream;
mod watch;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{RwLock, RwLockWriteGuard, oneshot};
use tokio::time::{sleep, timeout};

use self::embedders::Embedders;
use self::exchange::Exchange;
use self::journal::{Journal, Record, Sealed};
pub(super) use self::policy::Omission;
use self::policy::Policy;
use self::secrets::Secrets;
use self::session::{Session, Sight};
use self::upstream::Upstream;
use self::watch::Rounds;
use super::RecordOptions;
use super::archived::{Index, Recent};
use super::http::{Outcome, Refusal, blocking};
use super::server::Event;
use crate::address::Host;
use crate::error::{AtPath, Error, Result};
use crate::format::{Coverage, HOME_FACT, RECORDING_FACT, Snapshot, Time};
use crate::import::{ImportOptions, ImportReport};
use crate::monitor::Monitor;
use crate::mutex::locked;
use crate::paths::shown_path;
use crate::store::{Archive, remove_file};

/// A POST with a larger body is passed on, but neither recorded nor replayed.
pub(super) const LARGEST_POST: usize = 1 << 20;
const DEFAULT_PERIOD: Duration = Duration::from_secs(300);
const TIME_BETWEEN_SYNCS: Duration = Duration::from_secs(1);
const LONGEST_WAIT_FOR_WATCHES: Duration = Duration::from_secs(60);
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(50);

pub(super) struct Recorder {
    index: Arc<Index>,
    policy: Policy,
    upstream: Upstream,
    secrets: Secrets,
    journal: Journal,
    watched: Rounds,
    /// Each watch holds this for reading while it fetches a page and what that embeds.
    rounds: RwLock<()>,
    embedders: Mutex<Embedders>,
    session: Mutex<Session>,
    warned_hosts: Recent<Host, ()>,
    events: Sender<Event>,
}

impl Recorder {
    /// Checks every setting before it writes anything, and then starts the watches.
    pub fn start(
        index: &Arc<Index>,
        options: &RecordOptions,
        events: &Sender<Event>,
    ) -> Result<Arc<Self>> {
        let policy = options.policy.as_deref().map(Policy::read).transpose()?;
        let upstream = Upstream::new(options)?;
        let archive = Archive::open_or_new(index.archive().root())?;
        if !options.beside_crawls {
            refuse_crawls(&archive)?;
        }
        let period = options.period.map_or(DEFAULT_PERIOD, |period| period.0);
        let recorder = Arc::new(Self {
            index: Arc::clone(index),
            policy: policy.unwrap_or_default(),
            upstream,
            secrets: Secrets::default(),
            journal: Journal::open(&archive)?,
            watched: Rounds::open(&archive, period)?,
            rounds: RwLock::default(),
            embedders: Mutex::default(),
            session: Mutex::default(),
            warned_hosts: Recent::new(1000),
            events: events.clone(),
        });
        watch::start(&recorder);
        tokio::spawn(Arc::clone(&recorder).keep_importing(period));
        tokio::spawn(Arc::clone(&recorder).keep_synced());
        Ok(recorder)
    }

    /// Waits until what was recorded so far has been imported, or has failed to be.
    pub async fn catch_up(self: &Arc<Self>) {
        self.tend_journal(Journal::end_period).await;
        self.ask_for_import().await;
    }

    async fn keep_importing(self: Arc<Self>, period: Duration) {
        loop {
            sleep(period).await;
            // A page and what it embeds belong in one snapshot.
            let pause = timeout(LONGEST_WAIT_FOR_WATCHES, self.between_rounds()).await;
            self.tend_journal(Journal::end_period).await;
            drop(pause);
            self.ask_for_import().await;
        }
    }

    /// Looks for a gap, since a place in the lock's queue would hold up every other watch.
    async fn between_rounds(&self) -> RwLockWriteGuard<'_, ()> {
        loop {
            match self.rounds.try_write() {
                Ok(pause) => return pause,
                Err(_) => sleep(TIME_BETWEEN_LOOKS).await,
            }
        }
    }

    async fn ask_for_import(&self) {
        let (done, wait) = oneshot::channel();
        let _ = self.events.send(Event::Import(done));
        let _ = wait.await;
    }

    fn warn(&self, message: String) {
        let _ = self.events.send(Event::Warning(message));
    }

    async fn write(self: &Arc<Self>, exchange: Exchange) -> Outcome<()> {
        let recorder = Arc::clone(self);
        let written = blocking(move || recorder.admit(exchange)).await;
        written.map_err(|refusal| self.not_recorded(refusal))
    }

    /// Journals an answer, unless it would undo what the session has seen.
    fn admit(&self, mut exchange: Exchange) -> Outcome<()> {
        let sight = Sight::of(&mut exchange).map_err(Refusal::failure)?;
        // Held while writing, so that the journal has answers in the order of their judging.
        let mut session = locked(&self.session);
        if let Some(sight) = sight {
            exchange.visit = session.admit(&exchange.question, sight);
            if exchange.visit.is_none() {
                return Ok(());
            }
        }
        Ok(self.watched.append_browsed(exchange, &self.journal)?)
    }

    /// An answer that cannot be recorded is withheld, so that no one takes it for kept.
    fn not_recorded(&self, refusal: Refusal) -> Refusal {
        let why = format!(
            "an answer was withheld, since it could not be recorded: {}",
            refusal.why
        );
        self.warn(why.clone());
        Refusal { why, ..refusal }
    }

    /// A write survives a crash of ours at once, and a power cut after this.
    async fn keep_synced(self: Arc<Self>) {
        loop {
            sleep(TIME_BETWEEN_SYNCS).await;
            self.tend_journal(Journal::sync).await;
        }
    }

    async fn tend_journal(self: &Arc<Self>, task: fn(&Journal) -> Result<()>) {
        let recorder = Arc::clone(self);
        if let Err(refusal) = blocking(move || Ok(task(&recorder.journal)?)).await {
            self.warn(refusal.why);
        }
    }

    pub fn end_period(&self) -> Result<()> {
        self.journal.end_period()
    }

    /// Imports the periods that have ended, oldest first.
    pub fn import(
        &self,
        monitor: &dyn Monitor,
        imported: &mut dyn FnMut(&ImportReport),
    ) -> Result<()> {
        for path in self.journal.waiting()? {
            let outcome = self.import_journal(&path, &WarningsOnly(monitor), imported);
            self.index.refresh()?;
            outcome.map_err(|cause| Error::RecordingNotImported {
                path,
                cause: Box::new(cause),
            })?;
        }
        Ok(())
    }

    /// After a crash in here, the batches come out the same, and those already in are skipped.
    fn import_journal(
        &self,
        path: &Path,
        monitor: &dyn Monitor,
        imported: &mut dyn FnMut(&ImportReport),
    ) -> Result<()> {
        let sealed = Sealed::read(path)?;
        for batch in divide::into_snapshots(&sealed.records) {
            let source = sealed.extract(&batch)?;
            let mut options = ImportOptions {
                sites: batch
                    .iter()
                    .map(|record| record.note.site.to_string())
                    .collect(),
                meta: facts_of(&batch),
                coverage: Some(Coverage::Partial),
                one_crawl: true,
                sites_are_certain: true,
                ..ImportOptions::default()
            };
            options.sites.sort_unstable();
            options.sites.dedup();
            let archive = self.index.archive();
            wait_for_free_date(archive, &options.sites)?;
            let report = archive.import(std::slice::from_ref(&source), &options, monitor)?;
            imported(&report);
            match report.refused.into_iter().next() {
                None => remove_file(&source).writing(&source)?,
                // It would be refused for ever, and hold up all that is recorded after it.
                Some(cause @ (Error::OutOfOrder { .. } | Error::UnusableSource { .. })) => {
                    let aside = journal::set_aside(&source, "refused")?;
                    let cause = cause.to_string();
                    let cause = cause.replace(&shown_path(&source), &shown_path(&aside));
                    monitor.warn(&format!(
                        "a recording is kept as {}, since {cause}",
                        shown_path(&aside)
                    ));
                }
                Some(error) => return Err(error),
            }
        }
        sealed.discard(monitor)
    }
}

fn facts_of(batch: &[&Record]) -> BTreeMap<String, String> {
    let mut visits = batch.iter().filter_map(|own| own.note.visit.as_ref());
    let home = visits.rfind(|visit| visit.home.is_some());
    let home = home.and_then(|visit| Some((HOME_FACT, visit.home.as_ref()?.as_str())));
    let facts = [RECORDING_FACT].into_iter().chain(home);
    (facts.map(|(name, value)| (name.to_owned(), value.to_owned()))).collect()
}

/// A snapshot is dated at least a second after the one before it, which must not be in the future.
fn wait_for_free_date(archive: &Archive, sites: &[String]) -> Result<()> {
    for host in sites {
        let site = archive.site_of(&Host::parse_typed(host)?)?;
        let Some(taken) = site.and_then(|site| Some(site.newest()?.id.time())) else {
            continue;
        };
        // A date far ahead is a wrong clock's, and the import refuses to go before it.
        while (Time::now()..=Time::now().plus(divide::LONGEST_LEAD)).contains(&taken) {
            std::thread::sleep(TIME_BETWEEN_LOOKS);
        }
    }
    Ok(())
}

/// Snapshots are only appended, so a recording made today shuts out a crawl that began yesterday.
fn refuse_crawls(archive: &Archive) -> Result<()> {
    for site in archive.sites()? {
        let snapshots = site.snapshots()?;
        if !snapshots.iter().all(Snapshot::is_recording) {
            return Err(Error::CannotServe(format!(
                "{} holds crawls of {}, and a recording there would shut out any crawl that began \
                 before it. Give --archive a folder of its own and merge the two later, \
                 or add --beside-crawls",
                shown_path(archive.root()),
                site.name()
            )));
        }
    }
    Ok(())
}

/// Progress bars would flash by all day.
struct WarningsOnly<'a>(&'a dyn Monitor);

impl Monitor for WarningsOnly<'_> {
    fn warn(&self, message: &str) {
        self.0.warn(message);
    }
}

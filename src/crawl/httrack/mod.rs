//! HTTrack projects.
//!
//! The pages on disk are not what the site sent: links are rewritten, names changed, dated
//! comments added and error pages saved like any other. So `project` goes by `cache` and `logs`,
//! and `mirror` falls back on the pages only when the cache is gone.
//!
//! A project is one crawl, its latest run. `old.zip` is no crawl: the update has overwritten the
//! log that dated it and every image or PDF that changed, so it would show a mix of two dates.
//! Earlier runs survive only where HTTrack wrote WARC files of them (`warcs`).

mod cache;
mod clock;
mod logs;
mod marks;
mod mirror;
mod project;
#[cfg(test)]
mod tests;
mod warcs;

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use url::Url;

use self::clock::{Clock, launch_elapsed};
use self::logs::Logs;
use self::mirror::{Mirror, mark_of, marks_in};
use self::project::{Project, saved_file};
use self::warcs::Recording;
use super::candidate::{Candidate, Context};
use super::saved::host_of_folder;
use super::source::fingerprint;
use super::tree::{Tree, children, own_name};
use super::unfinished::wait_or_refuse;
use super::{Crawl, Found};
use crate::address::Host;
use crate::error::{AtPath, Error, Result};
use crate::format::{Coverage, Digest, Hasher, Notes, Time};
use crate::paths::shown_path;

const CACHE: &str = "hts-cache/new.zip";
const ROWS: &str = "hts-cache/new.txt";
const LOG: &str = "hts-log.txt";
const COMMAND: &str = "hts-cache/doit.log";
const STOPPED: &str = "HTTrack reached a limit or was interrupted";
const LOCK: &str = "hts-in_progress.lock";
/// How many pages are looked into for a mark before concluding that there is none.
const PAGES_TRIED: usize = 20;
/// By how many seconds a run may open its WARC file before it logs its launch.
const WARC_LEAD: i64 = 10;

/// A project's folder, known by its cache, its log or the images of HTTrack's own start page.
pub(super) fn recognise(path: &Path, cx: Context<'_>) -> Result<Option<Vec<Candidate>>> {
    let has = |name: &str| path.join(name).is_file();
    if !has_records(path) {
        // HTTrack gives the folder above its projects a start page too.
        let is_project = |child: &PathBuf| has_records(child) || has_start_page(child);
        if !has_start_page(path) || children(path)?.iter().any(is_project) {
            return Ok(None);
        }
    }
    let run = Run::at(path, None)?;
    let is_project = run.logs.launched.is_some() || has(CACHE) || has(LOCK) || run.has_marks()?;
    is_project.then(|| run.with_recordings(cx)).transpose()
}

fn has_records(folder: &Path) -> bool {
    [CACHE, ROWS, LOG, LOCK]
        .iter()
        .any(|name| folder.join(name).is_file())
}

fn has_start_page(folder: &Path) -> bool {
    folder.join("backblue.gif").is_file() && folder.join("fade.gif").is_file()
}

/// Hosts' folders that were copied out of a project, known by the marks in their pages.
pub(super) fn recognise_marked(path: &Path, _: Context<'_>) -> Result<Option<Vec<Candidate>>> {
    for whole_host in [None, host_of_folder(&own_name(path))] {
        let run = Run::at(path, whole_host)?;
        if run.has_marks()? {
            return run.candidates().map(Some);
        }
    }
    Ok(None)
}

/// The latest run in a folder.
struct Run {
    path: PathBuf,
    whole_host: Option<Url>,
    logs: Logs,
}

impl Run {
    fn at(path: &Path, whole_host: Option<Url>) -> Result<Self> {
        let [log, command, rows] = [LOG, COMMAND, ROWS].map(|name| read_if_there(&path.join(name)));
        let logs = Logs::parse(&log?, &command?, &rows?);
        Ok(Self {
            path: path.to_owned(),
            whole_host,
            logs,
        })
    }

    fn has_marks(&self) -> Result<bool> {
        let tree = Tree::list(&self.path)?;
        Ok(marks_in(&tree, self.whole_host.as_ref(), PAGES_TRIED)
            .next()
            .is_some())
    }

    /// This run, and the earlier ones of which there are WARC files.
    fn with_recordings(self, cx: Context<'_>) -> Result<Vec<Candidate>> {
        let mut recordings = Recording::all_in(&self.path)?;
        let Some(last) = recordings.last() else {
            return self.candidates();
        };
        let earliest = self.clock(&Tree::list(&self.path)?)?.map(|clock| {
            clock.start.plus(-if clock.is_assumed {
                clock::WIDEST_ZONE
            } else {
                WARC_LEAD
            })
        });
        let own = (last.start() >= earliest)
            .then(|| recordings.pop())
            .flatten();
        let mut all = Vec::from_iter(recordings.into_iter().map(|earlier| {
            let seeds = self.logs.seeds.clone();
            earlier.candidate(move |earlier, cx| earlier.read(&seeds, cx))
        }));
        let is_imported = self
            .fingerprint()?
            .as_ref()
            .is_some_and(cx.options.is_imported);
        match own.filter(|_| !is_imported) {
            Some(own) => {
                let path = self.path;
                all.push(own.candidate(move |own, cx| Self::at(&path, None)?.recorded(own, cx)));
            }
            None => all.extend(self.candidates()?),
        }
        Ok(all)
    }

    /// Reads this run from its WARC files.
    fn recorded(&self, recording: Recording, cx: Context<'_>) -> Result<Vec<Found>> {
        if let Some(waiting) = self.waiting(cx) {
            return Ok(vec![waiting]);
        }
        let mut all = recording.read(&self.logs.seeds, cx)?;
        if let Some(Found::Crawl(crawl)) = all.last_mut() {
            if self.path.join(LOCK).exists() {
                crawl.coverage = Coverage::Partial;
            }
            if self.logs.is_stopped {
                crawl.mark_stopped(STOPPED);
            }
            match self.fingerprint()?.map(|own| self.crawl(Some(own), cx)) {
                Some(Ok(cached)) => warcs::fill_in(crawl, cached),
                Some(Err(error @ Error::Spool { .. })) => return Err(error),
                Some(Err(_)) => crawl.notes.add(Notes::DAMAGED, CACHE),
                None => {}
            }
        }
        Ok(all)
    }

    fn waiting(&self, cx: Context<'_>) -> Option<Found> {
        let why = "HTTrack is still running here, or was killed. If so, use --salvage";
        let written = [LOCK, CACHE, ROWS, LOG].map(|name| self.path.join(name));
        (self.path.join(LOCK).exists() && !cx.options.salvage)
            .then(|| wait_or_refuse(&self.path, &written, why))
    }

    fn candidates(self) -> Result<Vec<Candidate>> {
        let fingerprint = self.fingerprint()?;
        let start = match self.logs.launched {
            Some(local) => Time::from_unix(local.and_utc().timestamp() - clock::WIDEST_ZONE),
            None => None,
        };
        let path = self.path.clone();
        Ok(vec![Candidate {
            fingerprints: Vec::from_iter(fingerprint),
            start,
            size: self.path.join(CACHE).metadata().map_or(0, |zip| zip.len()),
            // The logs are read again then, so that a batch does not hold all of them at once.
            read: Box::new({
                let (path, whole_host) = (self.path, self.whole_host);
                move |cx| Ok(vec![Self::at(&path, whole_host)?.found(fingerprint, cx)?])
            }),
            path,
        }])
    }

    /// Every run rewrites these three files. With no cache, only reading tells if a page changed.
    fn fingerprint(&self) -> Result<Option<Digest>> {
        let mut hasher = Hasher::default();
        for path in [CACHE, ROWS, LOG].map(|name| self.path.join(name)) {
            if path.is_file() {
                let own = File::open(&path).and_then(|file| fingerprint(&file));
                hasher.update(&own.reading(&path)?.0);
            }
        }
        Ok(self.path.join(CACHE).is_file().then(|| hasher.finish()))
    }

    fn found(&self, fingerprint: Option<Digest>, cx: Context<'_>) -> Result<Found> {
        if let Some(waiting) = self.waiting(cx) {
            return Ok(waiting);
        }
        match self.crawl(fingerprint, cx) {
            Ok(crawl) => Ok(Found::Crawl(crawl)),
            Err(error @ Error::Spool { .. }) => Err(error),
            Err(error) => {
                let hosts = self.logs.seeds.iter().map(Host::of).collect();
                let clock = Tree::list(&self.path).and_then(|tree| self.clock(&tree));
                let start = clock.ok().flatten().map(|clock| clock.start);
                Ok(Found::Refused {
                    error,
                    hosts,
                    start,
                })
            }
        }
    }

    fn crawl(&self, fingerprint: Option<Digest>, cx: Context<'_>) -> Result<Crawl> {
        let (tree, logs, spool) = (&Tree::list(&self.path)?, &self.logs, cx.spool);
        let Some(clock) = self.clock(tree)?.or(cx.options.date.map(Clock::at)) else {
            let why = "its logs are gone and no page tells when HTTrack ran. Give --date";
            return Err(Error::unusable_source(&self.path, why));
        };
        let (name, whole_host) = (own_name(&self.path), self.whole_host.as_ref());
        let mut found = match tree.find(CACHE.as_bytes()) {
            Some(zip) => Project {
                tree,
                zip,
                logs,
                clock,
                spool,
            }
            .read(cx.options.salvage, cx.monitor)?,
            None => {
                cx.monitor.warn(&format!(
                    "{} has no {CACHE}, so its pages keep the links as HTTrack rewrote them, and \
                     some files keep HTTrack's names",
                    shown_path(&self.path)
                ));
                let mut found = Mirror {
                    tree,
                    whole_host,
                    logs,
                    clock,
                    spool,
                }
                .read()?;
                found.notes.add(
                    "recovered from pages that HTTrack altered, with no cache",
                    &name,
                );
                found
            }
        };
        found.notes.merge(tree.notes.clone());
        if clock.is_assumed && cx.options.date.is_none() {
            found.notes.add(
                "dated by HTTrack's local time, since nothing tells its zone",
                &name,
            );
        }
        if let Some(old) = tree.find(b"hts-cache/old.zip") {
            found.notes.add(Notes::EARLIER_RUN, old);
        }
        let is_cut_short = found.is_damaged || tree.find(LOCK.as_bytes()).is_some();
        let mut crawl = Crawl {
            start: clock.start,
            end: clock.start,
            sources: vec![tree.source(fingerprint)?],
            seeds: logs.seeds.clone(),
            captures: found.captures,
            coverage: if is_cut_short {
                Coverage::Partial
            } else {
                Coverage::Linked
            },
            notes: found.notes,
            own_records: Vec::new(),
            exported: None,
        };
        if logs.is_stopped {
            crawl.mark_stopped(STOPPED);
        }
        crawl.put_in_order();
        Ok(crawl)
    }

    fn clock(&self, tree: &Tree) -> Result<Option<Clock>> {
        let lock = read_if_there(&self.path.join(LOCK))?;
        let lock = String::from_utf8_lossy(&lock);
        let locked = lock
            .lines()
            .find_map(|line| line.strip_prefix("START=")?.parse().ok());
        // Later pages wait in a queue between being fetched and being saved.
        let pages = self
            .logs
            .transfers
            .iter()
            .filter(|row| row.media_type == "text/html");
        let marked = pages.take(PAGES_TRIED).filter_map(|row| {
            Some((
                row.elapsed,
                mark_of(saved_file(tree, &row.saved)?, &row.url)?.saved,
            ))
        });
        let moments = launch_elapsed(&self.logs)
            .zip(locked)
            .into_iter()
            .chain(marked);
        let logged = Clock::set(&self.logs, moments);
        if logged.is_some_and(|clock| !clock.is_assumed) {
            return Ok(logged);
        }
        let marks = marks_in(tree, self.whole_host.as_ref(), usize::MAX);
        let first = marks.filter_map(|mark| Time::from_unix(mark.saved)).min();
        let launch = launch_elapsed(&self.logs).zip(first.map(Time::unix));
        Ok(Clock::set(&self.logs, launch.into_iter()).or(first.map(Clock::at)))
    }
}

fn read_if_there(path: &Path) -> Result<Vec<u8>> {
    match fs::read(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        read => read.reading(path),
    }
}

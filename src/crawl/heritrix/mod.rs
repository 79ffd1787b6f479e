//! Heritrix's job folders: each launch is one crawl.
//!
//! A launch is a folder with `logs/crawl.log`: a dated folder in a Heritrix 3 job, or a Heritrix 1
//! job itself. Its content comes from its WARC or ARC files, else from the mirror writer's. The
//! log adds what those cannot tell: the seeds, and which fetches failed.

mod log;
mod mirror;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use url::Url;
use walkdir::WalkDir;

use self::log::Attempt;
use super::candidate::{Candidate, Context, NO_CAPTURES};
use super::group::read_as_one;
use super::saved::date_in_name;
use super::source::fingerprint;
use super::tree::{Tree, children, own_name};
use super::warc::RecordFile;
use super::{Content, Crawl, CrawlSource, Found, Payload};
use crate::address::{Key, is_litter, parse_typed_url};
use crate::error::{AtPath, Result};
use crate::format::{Coverage, Digest, Notes, Time};

/// Folders of a job that hold no finished records of the crawl. A site's own WARC files may be in
/// the mirror.
const NOT_RECORDS: [&str; 7] = [
    "action",
    "checkpoints",
    "latest",
    "logs",
    "mirror",
    "scratch",
    "state",
];
/// Enough of a log to hold its first fetch.
const LOG_START: u64 = 64 << 10;

struct Launch {
    path: PathBuf,
    /// Oldest first: each checkpoint sets the log so far aside.
    logs: Vec<PathBuf>,
}

pub(super) fn recognise(path: &Path, _: Context<'_>) -> Result<Option<Vec<Candidate>>> {
    let own = Launch::at(path)?;
    let is_job = path.join("crawler-beans.cxml").is_file();
    if own.is_none() && !is_job {
        return Ok(None);
    }
    let mut launches = Vec::new();
    for child in children(path)?.iter().filter(|child| is_dated(child)) {
        launches.extend(Launch::at(child)?);
    }
    // The search knows a link by where it leads, and a copy by its fingerprints.
    launches.extend(Launch::at(&path.join("latest"))?);
    let has_own_records = own.is_none() && !record_files(path)?.is_empty();
    launches.extend(own);
    if launches.is_empty() || has_own_records {
        // The files are not where a launch puts them, so they are grouped like any others.
        return Ok(None);
    }
    launches
        .into_iter()
        .map(Launch::candidate)
        .collect::<Result<_>>()
        .map(Some)
}

fn is_dated(folder: &Path) -> bool {
    let name = own_name(folder);
    name.len() == 14 && date_in_name(&name).is_some() && folder.is_dir()
}

/// The WARC and ARC files under `folder`, but for those of the launches in it.
fn record_files(folder: &Path) -> Result<Vec<RecordFile>> {
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let is_launch = || is_dated(entry.path()) && entry.path().join("logs").is_dir();
        let is_apart = entry.depth() == 1 && (NOT_RECORDS.contains(&&*name) || is_launch());
        entry.depth() == 0 || !(is_apart || is_litter(&name))
    }) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                files.extend(RecordFile::recognise(entry.path())?)
            }
            // A job that was moved has a `latest` that leads nowhere.
            Err(error) if error.path().is_none_or(Path::exists) => {
                return Err(error).reading(folder);
            }
            _ => {}
        }
    }
    files.retain(|file| file.size > 0 || file.is_open());
    Ok(files)
}

impl Launch {
    fn at(path: &Path) -> Result<Option<Self>> {
        let folder = path.join("logs");
        let mut logs = if folder.is_dir() {
            children(&folder)?
        } else {
            Vec::new()
        };
        logs.retain(|log| {
            let name = own_name(log);
            name.starts_with("crawl.log") && !name.ends_with(".lck") && !name.ends_with(".gz")
        });
        logs.sort_by_key(|log| own_name(log) == "crawl.log");
        let Some(first) = logs.first() else {
            return Ok(None);
        };
        // Other programs, such as Browsertrix Crawler, keep a log of this name too.
        let start = start_of(first)?;
        let is_heritrix = start.lines().next().is_none_or(log::is_line);
        Ok(is_heritrix.then(|| Self {
            path: path.to_owned(),
            logs,
        }))
    }

    fn candidate(self) -> Result<Candidate> {
        let files = record_files(&self.path)?;
        let fingerprints = match self.logs.last() {
            Some(log) if files.is_empty() => vec![fingerprint_of(log)?],
            _ => files.iter().map(|file| file.fingerprint).collect(),
        };
        let logged = log::first_fetch(&start_of(&self.logs[0])?);
        Ok(Candidate {
            path: self.path.clone(),
            fingerprints,
            start: files
                .iter()
                .filter_map(|file| file.start)
                .chain(logged)
                .min(),
            size: files.iter().map(|file| file.size).sum(),
            read: Box::new(move |cx| match files.is_empty() {
                _ if self.is_running() && !cx.options.salvage => Ok(vec![Found::Skipped {
                    path: self.path,
                    why: "Heritrix is still running here, or was killed. If so, use --salvage",
                }]),
                true => Ok(vec![self.read_mirror(cx)?]),
                false => self.read_records(files, cx),
            }),
        })
    }

    /// A paused launch may have closed all its files, but it keeps the lock on its log.
    fn is_running(&self) -> bool {
        let has = |name| self.path.join(name).exists();
        has("logs/crawl.log.lck") && !has("reports/crawl-report.txt") && !has("crawl-report.txt")
    }

    fn read_records(&self, files: Vec<RecordFile>, cx: Context<'_>) -> Result<Vec<Found>> {
        // Files that turn up after the rest was imported must not bring its failures again.
        let is_late = files
            .iter()
            .any(|file| (cx.options.is_imported)(&file.fingerprint));
        let mut all = read_as_one(files, cx)?;
        for found in all.iter_mut().filter(|_| !is_late) {
            if let Found::Crawl(crawl) = found {
                let attempts = self.attempts(&mut crawl.notes)?;
                self.add_logged(crawl, &attempts, cx)?;
            }
        }
        Ok(all)
    }

    fn read_mirror(&self, cx: Context<'_>) -> Result<Found> {
        let skipped = |why| {
            Ok(Found::Skipped {
                path: self.path.clone(),
                why,
            })
        };
        let mut notes = Notes::default();
        let attempts = self.attempts(&mut notes)?;
        let answered = attempts.iter().filter(|attempt| attempt.status >= 100);
        let Some(start) = answered.filter_map(|attempt| attempt.fetched).min() else {
            return skipped(NO_CAPTURES);
        };
        let folder = self.path.join("mirror");
        if !folder.is_dir() {
            cx.monitor.warn(&format!(
                "{} has Heritrix's logs and none of its WARC, ARC or mirror files. Copy them into it",
                self.path.display()
            ));
            return skipped(NO_CAPTURES);
        }
        let tree = Tree::list(&folder)?;
        notes.merge(tree.notes.clone());
        let mut crawl = Crawl {
            start,
            end: start,
            captures: mirror::captures(&tree, &attempts, start, cx.spool, &mut notes)?,
            sources: vec![tree.source(None)?],
            seeds: Vec::new(),
            coverage: Coverage::Linked,
            notes,
            own_records: Vec::new(),
            exported: None,
        };
        crawl.put_in_order();
        self.add_logged(&mut crawl, &attempts, cx)?;
        Ok(Found::Crawl(crawl))
    }

    fn attempts(&self, notes: &mut Notes) -> Result<Vec<Attempt>> {
        let logs = self.logs.iter().map(|log| log::read(log, notes));
        Ok(logs.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Adds the logs as sources, the seeds, and the attempts that left no record.
    fn add_logged(&self, crawl: &mut Crawl, attempts: &[Attempt], cx: Context<'_>) -> Result<()> {
        if self.is_running() {
            crawl.coverage = Coverage::Partial;
        }
        for log in &self.logs {
            let size = log.metadata().reading(log)?.len();
            let sha256 = File::open(log).and_then(Digest::of_stream).reading(log)?;
            crawl
                .sources
                .push(CrawlSource::new(log, size, sha256, fingerprint_of(log)?));
        }
        let logged = attempts.iter().filter(|attempt| attempt.is_seed);
        let seeds = self
            .listed_seeds()
            .into_iter()
            .chain(logged.map(|seed| seed.url.clone()));
        let mut seen = HashSet::new();
        crawl.seeds = seeds.chain(std::mem::take(&mut crawl.seeds)).collect();
        crawl.seeds.retain(|seed| seen.insert(Key::global(seed)));

        let mut seen: HashSet<_> = crawl
            .captures
            .iter()
            .map(|own| Key::global(&own.url))
            .collect();
        let nothing = Payload::new(cx.spool, b"")?;
        for attempt in attempts.iter().rev() {
            if !seen.insert(Key::global(&attempt.url)) {
                continue;
            }
            let content = if attempt.has_failed() {
                crawl.notes.add("Heritrix could not fetch it", &attempt.url);
                Content::Whole(nothing.clone())
            } else if attempt.is_duplicate || attempt.status == 304 {
                attempt.revisit()
            } else {
                if attempt.status >= 100 {
                    crawl.notes.add(
                        "left out, in crawl.log and in none of the files",
                        &attempt.url,
                    );
                }
                continue;
            };
            // The snapshot keeps the date that the same files would have without their log.
            let time = attempt.fetched.unwrap_or(Time::MIN).max(crawl.start);
            let mut capture = attempt.capture(time, content);
            capture.source = crawl.sources.len() as u32 - 1;
            crawl.captures.push(capture);
        }
        crawl.put_in_order();
        Ok(())
    }

    /// The seeds in the launch's own `seeds.txt`. The job's may have been edited since.
    fn listed_seeds(&self) -> Vec<Url> {
        let list = fs::read(self.path.join("seeds.txt")).unwrap_or_default();
        let list = String::from_utf8_lossy(&list);
        let words = (list.trim_start_matches('\u{feff}').split(['\r', '\n']))
            .filter_map(|line| line.split_whitespace().next());
        // `+` and `-` lines widen and narrow the scope.
        let seeds = words.filter(|word| !word.starts_with(['#', '+', '-']));
        seeds
            .filter_map(|seed| parse_typed_url(seed).ok())
            .collect()
    }
}

fn start_of(log: &Path) -> Result<String> {
    let mut start = Vec::new();
    (File::open(log).and_then(|file| file.take(LOG_START).read_to_end(&mut start))).reading(log)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

fn fingerprint_of(log: &Path) -> Result<Digest> {
    File::open(log)
        .and_then(|file| fingerprint(&file))
        .reading(log)
}

//! Reads one launch of a job.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use url::Url;

use super::ending::Ending;
use super::log::{self, Attempt};
use super::{mirror, record_files};
use crate::address::{Host, Key, parse_typed_url};
use crate::crawl::candidate::{Candidate, Context, NO_CAPTURES, ReadOptions};
use crate::crawl::group::read_as_one;
use crate::crawl::source::fingerprint;
use crate::crawl::tree::{Tree, children, own_name};
use crate::crawl::unfinished::wait_or_refuse;
use crate::crawl::warc::RecordFile;
use crate::crawl::{Content, Crawl, CrawlSource, Found, Payload};
use crate::error::{AtPath, Error, Result};
use crate::format::{Coverage, Digest, Notes, Time};
use crate::paths::shown_path;

/// Enough of a log to hold its first fetch.
const LOG_START: u64 = 64 << 10;
const CUT_SHORT: &str = "taken as partial, since Heritrix did not crawl to the end in one launch";

pub(super) struct Launch {
    pub path: PathBuf,
    /// Oldest first: each checkpoint sets the log so far aside.
    logs: Vec<PathBuf>,
    /// The job has been launched again, so this launch is not running, whatever it left.
    pub is_superseded: bool,
    /// The job's launches before it, oldest first.
    pub earlier: Vec<PathBuf>,
}

impl Launch {
    pub fn at(path: &Path) -> Result<Option<Self>> {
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
            is_superseded: false,
            earlier: Vec::new(),
        }))
    }

    pub fn candidate(self) -> Result<Candidate> {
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
            read: Box::new(move |cx| self.found(files, logged, cx)),
        })
    }

    /// Reads the launch, unless it must wait. `began` is the time of its first fetch.
    fn found(
        &self,
        files: Vec<RecordFile>,
        began: Option<Time>,
        cx: Context<'_>,
    ) -> Result<Vec<Found>> {
        let is_dead = self.is_superseded && files.iter().any(RecordFile::is_open);
        let options = &ReadOptions {
            salvage: cx.options.salvage || is_dead,
            ..*cx.options
        };
        if Ending::of(&self.path) == Ending::Unfinished && !self.is_superseded && !options.salvage {
            let why =
                "Heritrix is still running or paused here, or was killed. If so, use --salvage";
            return Ok(vec![wait_or_refuse(
                &self.path,
                &children(&self.path.join("logs"))?,
                why,
            )]);
        }
        let cx = Context { options, ..cx };
        let read = match files.is_empty() {
            true => self.read_mirror(cx).map(|found| vec![found]),
            false => self.read_records(files, cx),
        };
        match read {
            Err(error) if !matches!(error, Error::Spool { .. }) => {
                let attempts = self.attempts(&mut Notes::default());
                let seeds = self
                    .seeds(&attempts.unwrap_or_default())
                    .unwrap_or_default();
                let (hosts, start) = (seeds.iter().map(Host::of).collect(), began);
                Ok(vec![Found::Refused {
                    error,
                    hosts,
                    start,
                }])
            }
            read => read,
        }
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
                shown_path(&self.path)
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
        if let Some(how) = self.how_cut_short(attempts) {
            crawl.coverage = Coverage::Partial;
            crawl
                .notes
                .add(CUT_SHORT, format!("{}: {how}", own_name(&self.path)));
        }
        for log in &self.logs {
            let size = log.metadata().reading(log)?.len();
            let sha256 = File::open(log).and_then(Digest::of_stream).reading(log)?;
            crawl
                .sources
                .push(CrawlSource::new(log, size, sha256, fingerprint_of(log)?));
        }
        let seeds = self.seeds(attempts)?.into_iter();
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

    fn how_cut_short(&self, attempts: &[Attempt]) -> Option<String> {
        match Ending::of(&self.path) {
            Ending::Unfinished => Some("never finished".into()),
            Ending::Early(status) => Some(status),
            _ if attempts.iter().any(Attempt::is_over_quota) => Some("reached a quota".into()),
            _ => is_resumed(attempts).then(|| "resumed from a checkpoint".into()),
        }
    }

    /// Those of a resumed launch are in the log of the launch that began its crawl.
    fn seeds(&self, attempts: &[Attempt]) -> Result<Vec<Url>> {
        let logged = |attempts: &[Attempt]| {
            Vec::from_iter(
                attempts
                    .iter()
                    .filter(|own| own.is_seed)
                    .map(|own| own.url.clone()),
            )
        };
        let mut seeds = [self.listed_seeds(), logged(attempts)].concat();
        for path in self.earlier.iter().rev().filter(|_| is_resumed(attempts)) {
            if seeds.is_empty()
                && let Some(earlier) = Self::at(path)?
            {
                seeds = logged(&earlier.attempts(&mut Notes::default())?);
            }
        }
        Ok(seeds)
    }

    /// The seeds in the launch's own `seeds.txt`. The job's may have been edited since.
    fn listed_seeds(&self) -> Vec<Url> {
        let list = fs::read(self.path.join("seeds.txt")).unwrap_or_default();
        let list = UTF_8.decode(&list).0;
        let words = (list.split(['\r', '\n'])).filter_map(|line| line.split_whitespace().next());
        // `+` and `-` lines widen and narrow the scope.
        let seeds = words.filter(|word| !word.starts_with(['#', '+', '-']));
        seeds
            .filter_map(|seed| parse_typed_url(seed).ok())
            .collect()
    }
}

/// A launch that goes on from a checkpoint does not fetch the seeds again.
fn is_resumed(attempts: &[Attempt]) -> bool {
    !attempts.is_empty() && !attempts.iter().any(|attempt| attempt.is_seed)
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

//! A crawler's own word that it stopped at a limit, in wget's records and Browsertrix's logs.
//!
//! A log that cannot be read says nothing. The links may still show that the crawl is short.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use chrono::DateTime;
use regex::bytes::Regex;
use serde_json::Value;
use zip::ZipArchive;

use super::Crawl;
use super::warc::WGET;
use crate::error::Result;
use crate::format::Coverage;

const STOPPED: &str = "taken as partial, since the crawler stopped before the end";
const LONGEST_LOG: u64 = 1 << 30;
const LONGEST_LINE: u64 = 1 << 20;
/// Browsertrix looks at its limits when a page is done, which may be minutes after its last capture.
const SECONDS_AFTER_END: i64 = 10 * 60;

impl Crawl {
    pub(super) fn mark_stopped(&mut self, how: &str) {
        self.coverage = Coverage::Partial;
        self.notes.add(STOPPED, how);
    }

    /// Makes a crawl from WARC or WACZ files partial if its crawler says that it was cut short.
    pub(super) fn heed_limits(&mut self) -> Result<()> {
        if self.exported.is_some() {
            return Ok(());
        }
        if self.has_reached_quota()? {
            self.mark_stopped("wget reached its quota");
        }
        let mut paths = Vec::from_iter(self.sources.iter().map(|source| &*source.path));
        paths.dedup_by(|a, b| logs_beside(a).is_some_and(|logs| Some(logs) == logs_beside(b)));
        if paths
            .into_iter()
            .any(|path| self.is_stopped_in_logs_of(path))
        {
            self.mark_stopped("Browsertrix reached a limit or was interrupted");
        }
        Ok(())
    }

    /// Under `--quiet` wget logs nothing, and elsewhere it may log in another language.
    fn has_reached_quota(&self) -> Result<bool> {
        let fetched = || {
            let got = self.captures.iter().filter(|own| own.is_success());
            got.filter_map(|own| Some(own.content.payload()?.bytes.len()))
                .sum::<u64>()
        };
        for record in &self.own_records {
            let text = || record.payload.bytes.to_vec();
            let is_reached = match record.uri.strip_prefix(WGET) {
                Some("wget.log") => {
                    memchr::memmem::find(&text()?, b"\nDownload quota of ").is_some()
                }
                Some("wget_arguments.txt") => {
                    quota(&text()?).is_some_and(|quota| fetched() as f64 > quota)
                }
                _ => false,
            };
            if is_reached {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_stopped_in_logs_of(&self, source: &Path) -> bool {
        if let Some(Ok(logs)) = logs_beside(source).map(fs::read_dir) {
            let logs = logs.flatten().map(|entry| entry.path());
            let logs =
                logs.filter(|path| path.is_file() && path.extension() == Some("log".as_ref()));
            if logs.flat_map(File::open).any(|log| self.is_stopped_in(log)) {
                return true;
            }
        }
        let package = File::open(source).ok().and_then(|mut file| {
            let mut magic = [0; 2];
            file.read_exact(&mut magic)
                .ok()
                .filter(|()| magic == *b"PK")?;
            ZipArchive::new(file).ok()
        });
        package.is_some_and(|mut zip| {
            let mut logs = 0..zip.len();
            logs.any(|index| {
                let log = zip
                    .by_index(index)
                    .ok()
                    .filter(|entry| entry.name_raw().starts_with(b"logs/"));
                log.is_some_and(|log| self.is_stopped_in(log))
            })
        })
    }

    /// A collection has the logs of all its runs, so only lines from the time of this crawl count.
    fn is_stopped_in(&self, log: impl Read) -> bool {
        let during = self.start.unix()..=self.end.unix() + SECONDS_AFTER_END;
        let (mut log, mut line) = (BufReader::new(log.take(LONGEST_LOG)), Vec::new());
        while let Ok(1..) = (log.by_ref().take(LONGEST_LINE)).read_until(b'\n', &mut line) {
            let entry: Value = serde_json::from_slice(&line).unwrap_or_default();
            let message = entry["message"].as_str().unwrap_or_default();
            let is_stop = message.starts_with("Crawler interrupted")
                || message.contains("threshold reached")
                || entry["details"]["limit"]["hit"] == true;
            let time = entry["timestamp"]
                .as_str()
                .map(DateTime::parse_from_rfc3339);
            if is_stop && matches!(time, Some(Ok(time)) if during.contains(&time.timestamp())) {
                return true;
            }
            line.clear();
        }
        false
    }
}

/// In a collection of Browsertrix's, `logs` lies beside `archive`.
fn logs_beside(source: &Path) -> Option<std::path::PathBuf> {
    let folder = source
        .parent()
        .filter(|folder| folder.ends_with("archive"))?;
    Some(folder.with_file_name("logs"))
}

/// The last quota among wget's quoted arguments, in bytes. `0` and `inf` are none.
fn quota(arguments: &[u8]) -> Option<f64> {
    static QUOTA: LazyLock<Regex> = LazyLock::new(|| {
        let option = r#"--quota(?:=|" ")|-[bcdEHkKLmNpqrSvx]*Q(?:" ")?"#;
        Regex::new(&format!(r#""(?:{option})([0-9.]+|inf)(?i:([kmgt]?))""#))
            .expect("the pattern is fixed and valid")
    });
    let (_, [count, unit]) = QUOTA.captures_iter(arguments).last()?.extract();
    let power = b"kmgt"
        .iter()
        .position(|letter| unit.eq_ignore_ascii_case(&[*letter]));
    let count: f64 = str::from_utf8(count).ok()?.parse().ok()?;
    (count > 0.0).then(|| count * 1024_f64.powi(power.map_or(0, |index| index as i32 + 1)))
}

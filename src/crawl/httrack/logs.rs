//! HTTrack's text logs: `hts-log.txt`, and `new.txt` with its row for each transfer.
//!
//! They hold the command line and URLs with passwords. Only URLs that have been through
//! [`logged_url`] leave this module, and never a line of text.

use std::sync::LazyLock;

use chrono::{DateTime, NaiveDateTime, NaiveTime, Timelike};
use percent_encoding::{CONTROLS, percent_decode, percent_encode};
use regex::bytes::Regex;
use url::Url;

use crate::address::{parse_typed_url, web_url};

const DAY: i64 = 24 * 60 * 60;
/// A clock goes back this far at the end of summer time. Any further, and midnight has passed.
const LONGEST_STEP_BACK: i64 = 2 * 60 * 60;

/// What the logs say of one run. Their times are local, with no zone, and mostly with no date.
#[derive(Debug, Default)]
pub(super) struct Logs {
    pub launched: Option<NaiveDateTime>,
    pub seeds: Vec<Url>,
    pub transfers: Vec<Transfer>,
    /// Transfers that HTTrack gave up on. The cache has no trace of them.
    pub failures: Vec<Transfer>,
    /// It reached a limit of time, size or links, or was told to stop.
    pub is_stopped: bool,
}

#[derive(Debug)]
pub(super) struct Transfer {
    pub url: Url,
    pub referrer: Option<Url>,
    /// Seconds since the local midnight before the launch.
    pub elapsed: i64,
    /// 0 when there was no answer.
    pub status: u16,
    pub size: Option<u64>,
    pub media_type: String,
    /// Last-Modified or, if the server sent none, the Unix time of its answer.
    pub dated: Option<i64>,
    /// Where the file was saved on the crawling machine.
    pub saved: Vec<u8>,
}

impl Logs {
    /// Reads `hts-log.txt`, `doit.log` and `new.txt`. Any of them may be empty.
    pub fn parse(log: &[u8], doit: &[u8], rows: &[u8]) -> Self {
        static LAUNCH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?:launched|automatically) on \w+, (\d+ \w+ \d+ [\d:]{8})(?: at (.*))?")
        });
        static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?m)^([\d:]{8})\tError: .*\(-\d+\).* at link (.+) \(from (.*)\)\r?$")
        });
        static STOP: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?m)^[\d:]{8}\t\w+: \s*(?:More than \d+ .*giving up|Too many URLs|Exit requested by)",
            )
        });
        let launch = LAUNCH.captures(log).or_else(|| LAUNCH.captures(doit));
        let launched = launch.as_ref().and_then(|launch| {
            NaiveDateTime::parse_from_str(text(&launch[1]), "%d %b %Y %H:%M:%S").ok()
        });
        let seeds = match launch.and_then(|launch| launch.get(2)) {
            Some(words) => text(words.as_bytes()).split_whitespace().collect(),
            // After the first option, a word may be its value, such as a proxy and its password.
            None => Vec::from_iter(
                (text(lines(doit).next().unwrap_or_default()).split_whitespace())
                    .take_while(|word| !word.starts_with('-')),
            ),
        };
        let first = launched.map_or(DAY, |time| time.num_seconds_from_midnight().into());
        let mut now = first;
        let failures = FAILURE.captures_iter(log).filter_map(|failure| {
            Some(Transfer {
                elapsed: advance(&mut now, &failure[1])?,
                url: logged_url(&failure[2])?,
                referrer: logged_url(&failure[3]),
                status: 0,
                size: None,
                media_type: String::new(),
                dated: None,
                saved: Vec::new(),
            })
        });
        let failures = failures.collect();
        let mut now = first;
        let transfers =
            Vec::from_iter(lines(rows).filter_map(|row| Transfer::parse(row, &mut now)));
        let mut seeds: Vec<Url> = (seeds.into_iter())
            .filter(|word| !word.trim_start_matches('"').starts_with(['+', '-']))
            .filter_map(|word| logged_url(word.trim_matches('"').as_bytes()))
            .collect();
        // Seeds that came from a file are told only by their lack of a referrer.
        if [log, doit]
            .iter()
            .any(|text| memchr::memmem::find(text, b"-%L ").is_some())
        {
            let is_seed =
                |row: &&Transfer| row.referrer.is_none() && row.url.path() != "/robots.txt";
            seeds.extend(transfers.iter().filter(is_seed).map(|row| row.url.clone()));
        }
        Self {
            launched,
            seeds,
            transfers,
            failures,
            is_stopped: STOP.is_match(log),
        }
    }
}

impl Transfer {
    fn parse(row: &[u8], now: &mut i64) -> Option<Self> {
        let fields: Vec<_> = row.split(|&byte| byte == b'\t').collect();
        let [
            time,
            sizes,
            _,
            status,
            _,
            media_type,
            stamp,
            url,
            saved,
            from,
        ] = fields[..]
        else {
            return None;
        };
        let stamp = Vec::from_iter(percent_decode(stamp));
        let from = from.strip_prefix(b"(from ").unwrap_or_default();
        Some(Self {
            elapsed: advance(now, time)?,
            url: logged_url(url)?,
            referrer: from.strip_suffix(b")").and_then(logged_url),
            status: text(status).parse().unwrap_or(0),
            size: (text(sizes).split('/').next()).and_then(|size| size.parse().ok()),
            media_type: text(media_type).to_owned(),
            dated: stamp.strip_prefix(b"date:").and_then(gmt),
            saved: percent_decode(saved).collect(),
        })
    }
}

/// Reads a URL as HTTrack writes it: half unescaped, perhaps with a password, perhaps no scheme.
pub(super) fn logged_url(bytes: &[u8]) -> Option<Url> {
    let escaped = percent_encode(bytes, CONTROLS).to_string();
    let has_scheme = (escaped.split_once("://")).is_some_and(|(scheme, _)| !scheme.contains('/'));
    match &*escaped {
        // The made-up page that links to the seeds.
        "primary/primary" => None,
        _ if has_scheme => Url::parse(&escaped).ok().and_then(web_url),
        _ => parse_typed_url(&format!("http://{escaped}")).ok(),
    }
}

/// The Unix time of a date such as `Fri, 25 Dec 2026 15:18:46 GMT`.
pub(super) fn gmt(date: &[u8]) -> Option<i64> {
    Some(DateTime::parse_from_rfc2822(text(date)).ok()?.timestamp())
}

/// Moves `now` on to the next moment with this time of day.
fn advance(now: &mut i64, time_of_day: &[u8]) -> Option<i64> {
    let time = NaiveTime::parse_from_str(text(time_of_day), "%H:%M:%S").ok()?;
    let step = i64::from(time.num_seconds_from_midnight()) - *now + LONGEST_STEP_BACK;
    *now += step.rem_euclid(DAY) - LONGEST_STEP_BACK;
    Some(*now)
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    (bytes.split(|&byte| byte == b'\n')).map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

fn text(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// Compiles a fixed pattern that matches bytes, whatever their charset.
pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("the pattern is fixed and valid")
}

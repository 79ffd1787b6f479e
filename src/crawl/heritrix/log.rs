//! `crawl.log`: a line for each URI that Heritrix tried, and the only record of those that failed.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use chrono::{DateTime, NaiveDateTime};
use url::Url;

use crate::address::web_url;
use crate::crawl::tree::own_name;
use crate::crawl::{Capture, Content, Revisit};
use crate::error::{AtPath, Result};
use crate::format::{Notes, RecordedDigest, Time};

/// Heritrix chose not to fetch: out of scope, blocked by a rule, too deep, or struck off the queue.
const DECLINED: [i32; 6] = [-4000, -4001, -4002, -5000, -5001, -6000];

#[derive(Clone, Debug)]
pub(super) struct Attempt {
    pub url: Url,
    pub referrer: Option<Url>,
    /// When the fetch began, if it did.
    pub fetched: Option<Time>,
    /// An HTTP status, or below 0 one of Heritrix's own.
    pub status: i32,
    pub size: Option<u64>,
    pub media_type: Option<String>,
    pub digest: Option<RecordedDigest>,
    pub is_seed: bool,
    /// The referrer redirected here.
    pub is_redirect_target: bool,
    pub is_truncated: bool,
    /// The body was the same as in an earlier crawl, and may not have been written.
    pub is_duplicate: bool,
}

#[derive(Debug)]
enum Line {
    Web(Box<Attempt>),
    /// A blank line, or a URI such as `dns:example.com`.
    Other,
    Unreadable,
}

/// The attempts at web URLs in one log. One that never began gets the time of the one before it.
pub(super) fn read(path: &Path, notes: &mut Notes) -> Result<Vec<Attempt>> {
    let lines = BufReader::new(File::open(path).reading(path)?).split(b'\n');
    let mut attempts: Vec<Attempt> = Vec::new();
    for (number, line) in (1_u64..).zip(lines) {
        match Line::parse(&String::from_utf8_lossy(&line.reading(path)?)) {
            Line::Web(mut attempt) => {
                attempt.fetched = attempt.fetched.or_else(|| attempts.last()?.fetched);
                attempts.push(*attempt);
            }
            Line::Other => {}
            Line::Unreadable => {
                let place = format!("{} line {number}", own_name(path));
                notes.add("left out, an unreadable line of a log", place);
            }
        }
    }
    Ok(attempts)
}

pub(super) fn is_line(text: &str) -> bool {
    !matches!(Line::parse(text), Line::Unreadable)
}

pub(super) fn first_fetch(log: &str) -> Option<Time> {
    log.lines().find_map(|line| match Line::parse(line) {
        Line::Web(attempt) => attempt.fetched,
        _ => None,
    })
}

impl Line {
    fn parse(line: &str) -> Self {
        let fields: Vec<_> = line
            .trim_start_matches('\u{feff}')
            .split_whitespace()
            .collect();
        let [logged, status, size, uri, hops, via, ref rest @ ..] = fields[..] else {
            return if fields.is_empty() {
                Self::Other
            } else {
                Self::Unreadable
            };
        };
        // The time of logging is not used: Heritrix 1 writes local time there and calls it UTC.
        let is_dated =
            DateTime::parse_from_rfc3339(logged).is_ok() || compact_time(logged).is_some();
        let (true, Ok(status)) = (is_dated, status.parse()) else {
            return Self::Unreadable;
        };
        let web = |uri| Url::parse(uri).ok().and_then(web_url);
        let Some(url) = web(uri) else {
            return Self::Other;
        };
        let field = |index: usize| rest.get(index).copied().filter(|field| *field != "-");
        // Early logs have no source tag, so the annotations are one field further left.
        let annotations = || {
            rest.iter()
                .skip(4)
                .take(2)
                .flat_map(|field| field.split(','))
        };
        Self::Web(Box::new(Attempt {
            url,
            referrer: web(via),
            fetched: field(2).and_then(compact_time),
            status,
            size: size.parse().ok(),
            media_type: field(0).filter(|name| name.contains('/')).map(String::from),
            digest: field(3).and_then(RecordedDigest::parse),
            is_seed: hops == "-",
            is_redirect_target: hops.ends_with('R'),
            is_truncated: annotations().any(|note| note.ends_with("Trunc")),
            is_duplicate: annotations().any(|note| note.starts_with("duplicate:")),
        }))
    }
}

impl Attempt {
    pub fn capture(&self, time: Time, content: Content) -> Capture {
        let status = u16::try_from(self.status).unwrap_or(0);
        let media_type = self.media_type.iter().map(|name| ("Content-Type", name));
        Capture {
            referrer: self.referrer.clone().map(Box::new),
            headers: media_type.collect(),
            // The log drops the charset.
            guessed: true,
            digests: Vec::from_iter(self.digest.clone().filter(|_| status != 0)),
            ..Capture::bare(self.url.clone(), time, status, content)
        }
    }

    /// The content of an answer that repeated an earlier crawl's.
    pub fn revisit(&self) -> Content {
        Content::Revisit(Box::new(Revisit {
            not_modified: self.status == 304,
            ..Revisit::default()
        }))
    }

    /// Whether Heritrix left it because the crawl had used up its size or its time.
    pub fn is_over_quota(&self) -> bool {
        matches!(self.status, -5003 | -5004)
    }

    /// Whether Heritrix wanted this URL and did not get an answer.
    pub fn has_failed(&self) -> bool {
        self.status <= 0 && !DECLINED.contains(&self.status)
    }
}

/// Reads a UTC time that starts `YYYYMMDDhhmmss`.
fn compact_time(text: &str) -> Option<Time> {
    let time = NaiveDateTime::parse_from_str(text.get(..14)?, "%Y%m%d%H%M%S").ok()?;
    Time::from_unix(time.and_utc().timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = "2020-01-02T04:04:06.1Z   200   12 http://bob:pw@a.org/x LR http://a.org/ \
        text/html #007 20200102030405000+9 sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ - 3t,lenTrunc {}";

    #[test]
    fn a_line_gives_the_time_of_the_fetch_and_no_password() {
        let Line::Web(attempt) = Line::parse(LINE) else {
            panic!("the line is sound");
        };
        assert_eq!(attempt.url.as_str(), "http://a.org/x");
        assert_eq!(attempt.fetched.unwrap().to_string(), "2020-01-02T03:04:05Z");
        assert!(attempt.is_truncated && attempt.is_redirect_target && !attempt.is_seed);
        assert!(attempt.digest.unwrap().is_of_nothing());
    }

    #[test]
    fn no_mutation_of_a_line_panics_or_leaks_the_password() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let mut line: Vec<_> = LINE.chars().collect();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..line.len());
                line[at] = random.choice([' ', '-', 'é', '9', ':', '\0']).unwrap();
            }
            line.truncate(random.usize(40..400));
            if let Line::Web(attempt) = Line::parse(&String::from_iter(line)) {
                assert_eq!(attempt.url.password(), None);
            }
        }
    }
}

//! HAR files, which browsers' developer tools save.
//!
//! A HAR is one visit to a few pages, so it is always a partial crawl. Nothing of a request is
//! kept but its URL, its referrer and the digest of what it posted.

mod body;
mod entries;
mod pages;
mod visit;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use self::entries::time;
use self::visit::Visit;
use super::candidate::{Candidate, Context, NO_CAPTURES};
use super::group::join_ranges;
use super::source::fingerprint;
use super::tree::own_name;
use super::unpack::most_unpacked_in_all;
use super::{Crawl, CrawlSource, Found};
use crate::address::Host;
use crate::error::{AtPath, Error, Result};
use crate::format::{Coverage, Digest, Hashing, Notes, Time};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const PEEKED: u64 = 64 << 10;

pub(super) fn recognise(path: &Path, _: Context<'_>) -> Result<Option<Vec<Candidate>>> {
    let file = File::open(path).reading(path)?;
    let mut start = Vec::new();
    (&file).take(PEEKED).read_to_end(&mut start).reading(path)?;
    let json = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&start);
    let is_log = (json.trim_ascii_start().strip_prefix(b"{"))
        .is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\"log\""));
    let has = |word: &str| memchr::memmem::find(json, word.as_bytes()).is_some();
    let is_named = path
        .extension()
        .is_some_and(|own| own.eq_ignore_ascii_case("har"));
    if start.is_empty() || !(is_named || (is_log && (has("\"entries\"") || has("\"creator\"")))) {
        return Ok(None);
    }
    if json.starts_with(b"\xff\xfe") || json.starts_with(b"\xfe\xff") {
        return Err(Error::unusable_source(
            path,
            "it is in UTF-16. Save it as UTF-8, as HAR requires",
        ));
    }
    let (fingerprint, size) = (
        fingerprint(&file).reading(path)?,
        file.metadata().reading(path)?.len(),
    );
    let own_path = path.to_owned();
    Ok(Some(vec![Candidate {
        path: path.to_owned(),
        fingerprints: vec![fingerprint],
        start: first_time(&String::from_utf8_lossy(json)),
        size,
        read: Box::new(move |cx| Ok(vec![read(&own_path, size, fingerprint, cx)?])),
    }]))
}

/// The earliest of those at the start, since any one may be wrong.
fn first_time(json: &str) -> Option<Time> {
    let values = json.split("\"startedDateTime\"").skip(1);
    let times = values.filter_map(|rest| time(rest.split('"').nth(1)?));
    times
        .min()
        .filter(|first| *first <= Time::latest_possible())
}

fn read(path: &Path, size: u64, fingerprint: Digest, cx: Context<'_>) -> Result<Found> {
    let file = Hashing::new(File::open(path).reading(path)?);
    let mut json = BufReader::new(file);
    if json.fill_buf().reading(path)?.starts_with(BYTE_ORDER_MARK) {
        json.consume(BYTE_ORDER_MARK.len());
    }
    let mut visit = Visit::new(path, cx);
    let (mut failure, mut counted) = (None, (&mut json).take(u64::MAX));
    let parsed = entries::for_each(&mut counted, |entry| {
        failure = visit.add(entry).err();
        failure.is_none()
    });
    let offset = u64::MAX - counted.limit();
    visit.mend_dates();
    match (failure, parsed) {
        (Some(error), _) => return Err(error),
        (_, Err(cause)) if cause.is_io() => return Err(cause).reading(path),
        (_, Err(cause)) if !cx.options.salvage => {
            let (path, what) = (
                path.to_owned(),
                format!("it is not a whole HAR file ({cause})"),
            );
            return Ok(Found::Refused {
                error: Error::DamagedSource { path, offset, what },
                hosts: visit.seeds().iter().map(Host::of).collect(),
                start: visit.captures.iter().map(|capture| capture.time).min(),
            });
        }
        (_, Err(_)) if visit.captures.is_empty() => {
            let why = "it is not a whole HAR file, and no capture can be salvaged";
            return Ok(Error::unusable_source(path, why).into());
        }
        (_, Err(_)) => visit.notes.add(
            Notes::DAMAGED,
            format!("{} from byte {offset}", own_name(path)),
        ),
        (None, Ok(())) => {}
    }
    io::copy(&mut json, &mut io::sink()).reading(path)?;
    cx.monitor.advance(size);
    join_ranges(
        &mut visit.captures,
        most_unpacked_in_all(size),
        cx.spool,
        &mut visit.notes,
    )?;

    let Some(start) = visit.captures.iter().map(|capture| capture.time).min() else {
        return Ok(Found::Skipped {
            path: path.to_owned(),
            why: NO_CAPTURES,
        });
    };
    let mut crawl = Crawl {
        start,
        end: start,
        sources: vec![CrawlSource::new(
            path,
            size,
            json.into_inner().digest(),
            fingerprint,
        )],
        seeds: visit.seeds(),
        captures: visit.captures,
        coverage: Coverage::Partial,
        notes: visit.notes,
        own_records: Vec::new(),
        exported: None,
    };
    crawl.put_in_order();
    Ok(Found::Crawl(crawl))
}

//! Sends a body with validators and byte ranges (RFC 9110, sections 13 and 14), in bounded memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use bytes::Bytes;
use hyper::header::{
    ACCEPT_RANGES, CONTENT_LENGTH, CONTENT_RANGE, ETAG, IF_MATCH, IF_MODIFIED_SINCE, IF_NONE_MATCH,
    IF_RANGE, IF_UNMODIFIED_SINCE, LAST_MODIFIED, RANGE,
};
use hyper::http::request::Parts;
use hyper::{Method, Response, StatusCode};

use super::{Body, Feed, Outcome, Refusal, WithHeader, header, http_date, parse_http_date, whole};
use crate::format::Time;

const PIECE: u64 = 256 << 10;

/// What is known of a body without reading it.
pub struct Content {
    pub length: u64,
    /// An entity tag, without its quotes.
    pub tag: String,
    pub modified: Option<Time>,
}

pub enum Supply {
    Memory(Bytes),
    File(File),
    /// It is read to its end, where it may fail, before the last piece is sent.
    Checked(Box<dyn Read + Send>),
}

/// Answers `request` with all, part or none of a body. `open` is called only if bytes are needed.
pub fn deliver(
    request: &Parts,
    content: &Content,
    open: impl FnOnce() -> Outcome<Supply>,
) -> Outcome {
    let (tag, length) = (format!("\"{}\"", content.tag), content.length);
    let mut reply = Response::new(whole("")).with(ETAG, &tag);
    if let Some(modified) = content.modified {
        reply = reply.with(LAST_MODIFIED, http_date(modified));
    }
    let is_read = matches!(request.method, Method::GET | Method::HEAD);
    if is_read && has_changed(request, &tag, content.modified) {
        *reply.status_mut() = StatusCode::PRECONDITION_FAILED;
        return Ok(reply);
    }
    if is_read && is_unchanged(request, &tag, content.modified) {
        *reply.status_mut() = StatusCode::NOT_MODIFIED;
        return Ok(reply);
    }
    let range = header(&request.headers, RANGE)
        .filter(|_| request.method == Method::GET)
        .filter(|_| header(&request.headers, IF_RANGE).is_none_or(|held| held == tag))
        .and_then(|range| parse_range(range, length));
    let range = match range {
        None => 0..length,
        Some(range) if range.is_empty() => {
            *reply.status_mut() = StatusCode::RANGE_NOT_SATISFIABLE;
            return Ok(reply.with(CONTENT_RANGE, format!("bytes */{length}")));
        }
        Some(range) => {
            *reply.status_mut() = StatusCode::PARTIAL_CONTENT;
            let (first, last) = (range.start, range.end - 1);
            reply = reply.with(CONTENT_RANGE, format!("bytes {first}-{last}/{length}"));
            range
        }
    };
    reply = (reply.with(ACCEPT_RANGES, "bytes"))
        .with(CONTENT_LENGTH, (range.end - range.start).to_string());
    if request.method != Method::HEAD {
        *reply.body_mut() = body(open()?, range, length).map_err(Refusal::failure)?;
    }
    Ok(reply)
}

/// Whether the client holds another body than this. A weak tag never matches (RFC 9110, 13.1.1).
fn has_changed(request: &Parts, tag: &str, modified: Option<Time>) -> bool {
    if request.headers.contains_key(IF_MATCH) {
        let lists = request.headers.get_all(IF_MATCH).iter();
        let mut held = lists.flat_map(|list| list.to_str().unwrap_or_default().split(','));
        return !held.any(|held| held.trim() == "*" || held.trim() == tag);
    }
    (header(&request.headers, IF_UNMODIFIED_SINCE).and_then(parse_http_date))
        .zip(modified)
        .is_some_and(|(since, modified)| modified > since)
}

fn is_unchanged(request: &Parts, tag: &str, modified: Option<Time>) -> bool {
    match header(&request.headers, IF_NONE_MATCH) {
        Some(held) => (held.split(',').map(str::trim))
            .any(|held| held == "*" || held.trim_start_matches("W/") == tag),
        None => (header(&request.headers, IF_MODIFIED_SINCE).and_then(parse_http_date))
            .zip(modified)
            .is_some_and(|(since, modified)| modified <= since),
    }
}

/// `None` for a header that is to be ignored, as one with several ranges may be.
/// An empty range cannot be satisfied.
fn parse_range(text: &str, length: u64) -> Option<Range<u64>> {
    let number = |text: &str| text.parse::<u64>().ok();
    match text.strip_prefix("bytes=")?.trim().split_once('-')? {
        ("", count) => Some(length.saturating_sub(number(count)?)..length),
        (first, "") => Some(number(first)?..length),
        (first, last) => {
            let (first, last) = (number(first)?, number(last)?);
            (first <= last).then(|| first..last.saturating_add(1).min(length))
        }
    }
}

fn body(source: Supply, range: Range<u64>, length: u64) -> io::Result<Body> {
    let (stream, check_end): (Box<dyn Read + Send>, _) = match source {
        Supply::Memory(bytes) if range.end <= bytes.len() as u64 => {
            return Ok(whole(bytes.slice(range.start as usize..range.end as usize)));
        }
        Supply::Memory(_) => return Err(io::ErrorKind::UnexpectedEof.into()),
        Supply::File(mut file) => {
            file.seek(SeekFrom::Start(range.start))?;
            (Box::new(file), false)
        }
        Supply::Checked(mut stream) => {
            io::copy(&mut stream.by_ref().take(range.start), &mut io::sink())?;
            (stream, range.end == length)
        }
    };
    let mut pieces = Pieces {
        stream,
        unread: range.end - range.start,
        check_end,
    };
    let first = pieces.next()?;
    if pieces.unread == 0 {
        return Ok(whole(first));
    }
    let (feed, body) = Feed::new();
    tokio::spawn(pieces.send_all(first, feed));
    Ok(body)
}

struct Pieces {
    stream: Box<dyn Read + Send>,
    unread: u64,
    check_end: bool,
}

impl Pieces {
    fn next(&mut self) -> io::Result<Bytes> {
        let mut piece = vec![0; self.unread.min(PIECE) as usize];
        self.stream.read_exact(&mut piece)?;
        self.unread -= piece.len() as u64;
        if self.unread == 0 && self.check_end {
            io::copy(&mut self.stream, &mut io::sink())?;
        }
        Ok(piece.into())
    }

    /// Takes a thread for one piece at a time, so a slow client holds none.
    async fn send_all(mut self, mut piece: Bytes, feed: Feed) {
        while feed.send(piece).await {
            if self.unread == 0 {
                return feed.finish().await;
            }
            let read = tokio::task::spawn_blocking(move || self.next().map(|piece| (self, piece)));
            let Ok(Ok(next)) = read.await else { return };
            (self, piece) = next;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_clamped_or_ignored() {
        let range = |text| parse_range(text, 10);
        assert_eq!(range("bytes=2-4"), Some(2..5));
        assert_eq!(range("bytes=2-"), Some(2..10));
        assert_eq!(range("bytes=-3"), Some(7..10));
        assert_eq!(range("bytes=-30"), Some(0..10));
        assert_eq!(range("bytes=5-18446744073709551615"), Some(5..10));
        for text in ["bytes=10-", "bytes=12-20", "bytes=-0"] {
            assert!(range(text).unwrap().is_empty(), "{text}");
        }
        for text in ["bytes=4-2", "bytes=0-1,3-4", "lines=1-2", "bytes=-"] {
            assert_eq!(range(text), None, "{text}");
        }
    }
}

//! HTTP messages as crawlers store them, read as leniently as a browser would.

mod body;
mod chunked;

use chrono::{DateTime, NaiveDateTime};

#[cfg(feature = "serve")]
pub(crate) use body::decoded;
pub(super) use body::{Body, Ending};
pub(super) use chunked::Chunked;

use super::fields::{Fields, text};
use crate::format::Time;

/// The status line and headers of a response.
#[derive(Debug)]
pub(super) struct HttpHead {
    /// 0 when the status line has no valid one.
    pub status: u16,
    pub fields: Fields,
    /// Where the body starts.
    pub length: usize,
}

impl HttpHead {
    /// Reads the final response's head, past any such as `100 Continue`.
    pub fn parse(message: &[u8]) -> Option<Self> {
        let mut head = Self::parse_at(message, 0)?;
        while let 100..200 = head.status {
            match Self::parse_at(message, head.length) {
                Some(next) => head = next,
                None => break,
            }
        }
        Some(head)
    }

    fn parse_at(message: &[u8], start: usize) -> Option<Self> {
        let rest = message[start..].trim_ascii_start();
        if !rest.get(..5)?.eq_ignore_ascii_case(b"HTTP/") {
            return None;
        }
        let (first_line, fields, length) = split_head(rest);
        let status = text(first_line).split_whitespace().nth(1).and_then(|code| {
            let status = code.get(..3)?.parse().ok();
            status.filter(|status| *status >= 100)
        });
        Some(Self {
            status: status.unwrap_or(0),
            fields,
            length: message.len() - rest.len() + length,
        })
    }
}

/// The first line of a message, its fields, and where its body starts.
pub(super) fn split_head(message: &[u8]) -> (&[u8], Fields, usize) {
    let mut lines = message.split_inclusive(|&byte| byte == b'\n');
    let first_line = lines.next().unwrap_or_default();
    let (mut fields, mut length) = (Fields::default(), first_line.len());
    // Some early servers sent the page with no empty line before it.
    for line in lines.take_while(|line| !line.starts_with(b"<")) {
        length += line.len();
        if line.iter().all(|byte| matches!(byte, b'\r' | b'\n')) {
            break;
        }
        fields.push_line(line);
    }
    (first_line, fields, length)
}

/// Reads a date in any of the three forms of RFC 9110, section 5.6.7.
pub(super) fn date(text: &str) -> Option<Time> {
    let text = text.trim();
    let obsolete = |form| Some(NaiveDateTime::parse_from_str(text, form).ok()?.and_utc());
    let time = (DateTime::parse_from_rfc2822(text).ok())
        .map(|time| time.to_utc())
        .or_else(|| obsolete("%A, %d-%b-%y %T GMT"))
        .or_else(|| obsolete("%a %b %e %T %Y"))?;
    Time::from_unix(time.timestamp())
}

/// What `Content-Range: bytes 0-19/62` says.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContentRange {
    pub start: u64,
    pub length: u64,
    pub total: Option<u64>,
}

impl ContentRange {
    pub fn parse(value: &str) -> Option<Self> {
        let value = value.trim_start_matches(|c: char| !c.is_ascii_digit());
        let (range, total) = value.split_once('/')?;
        let (first, last) = range.split_once('-')?;
        let number = |text: &str| text.trim().parse::<u64>().ok();
        let start = number(first)?;
        Some(Self {
            start,
            length: number(last)?.checked_add(1)?.checked_sub(start)?,
            total: number(total),
        })
    }

    pub fn is_everything(self) -> bool {
        self.start == 0 && Some(self.length) == self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(message: &str) -> (u16, &str) {
        let head = HttpHead::parse(message.as_bytes()).unwrap();
        (head.status, &message[head.length..])
    }

    #[test]
    fn heads_are_read_as_servers_really_send_them() {
        assert_eq!(read("HTTP/2 200\r\nA: b\r\n\r\n\r\nx"), (200, "\r\nx"));
        assert_eq!(read("\r\nHTTP/1.0 404 No\nA: b\n\nx"), (404, "x"));
        assert_eq!(read("HTTP/1.0 200 OK\nA: b\n<p>\n\n"), (200, "<p>\n\n"));
        assert_eq!(read("HTTP/1.1 100 Go\n\nHTTP/1.1 201 OK\n\nx"), (201, "x"));
        assert_eq!(read("HTTP/1.1 0 \r\nA: b"), (0, ""));
        assert!(HttpHead::parse(b"<html>").is_none());
    }

    #[test]
    fn all_three_forms_of_a_date_are_read() {
        for text in [
            "Sun, 06 Nov 1994 08:49:37 GMT",
            "Sunday, 06-Nov-94 08:49:37 GMT",
            "Sun Nov  6 08:49:37 1994",
        ] {
            assert_eq!(date(text), Time::from_unix(784_111_777), "{text}");
        }
    }
}

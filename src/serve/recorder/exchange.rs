//! An answer on its way to the journal. It holds nothing of the request but its URL and, for a
//! POST, the digest of its body; and its headers cannot include cookies or authorisation.

use std::io::{self, Cursor, Read, Seek, Write};

use bytes::Bytes;
use hyper::header::{CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE, LOCATION};
use hyper::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;
use url::Url;

use super::session::Visit;
use crate::address::Host;
use crate::export::write_warc_record;
use crate::format::{Digest, Hasher, Headers, Time};
use crate::serve::http::header;

/// The record field that holds a [`Note`].
pub(super) const NOTE_FIELD: &str = "Sim-Recorded";
/// A body that is searched for secrets is held in memory up to this size.
pub(super) const LARGEST_SEARCHED: usize = 64 << 20;
/// Any other is held up to this size, and in a temporary file beyond it.
pub(super) const LARGEST_HELD: usize = 1 << 20;
/// Past this an answer is taken for an endless stream, and is not recorded.
pub(super) const LARGEST_RECORDED: u64 = 4 << 30;

/// What the journal notes with each record, to divide a period into snapshots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Note {
    /// The site that the reader was on.
    pub site: Host,
    /// The same for answers to the same question.
    pub resource: Digest,
    /// The same for the same answer.
    pub version: Digest,
    /// A later answer in the period replaces this one.
    pub replaceable: bool,
    /// When it was journaled. An earlier release's journal lacks this and `visit`.
    pub time: Option<Time>,
    pub visit: Option<Visit>,
}

/// What is known before the answer comes.
pub(super) struct Question {
    pub url: Url,
    pub post: Option<Digest>,
    pub site: Host,
    pub replaceable: bool,
}

pub(super) struct Exchange {
    pub question: Question,
    pub status: StatusCode,
    /// `None` unless a browser asked.
    pub visit: Option<Visit>,
    pub headers: HeaderMap,
    body: SpooledTempFile,
    hasher: Hasher,
    /// Of the body so far.
    pub length: u64,
    /// The digest of the body, if the archive has it already. The record is then a revisit.
    pub repeats: Option<Digest>,
}

impl Exchange {
    pub fn new(question: Question, status: StatusCode, headers: &HeaderMap) -> Self {
        Self {
            question,
            status,
            visit: None,
            headers: headers.clone(),
            body: SpooledTempFile::new(match is_media(headers) {
                true => LARGEST_HELD,
                false => LARGEST_SEARCHED,
            }),
            hasher: Hasher::default(),
            length: 0,
            repeats: None,
        }
    }

    pub fn digest(&self) -> Digest {
        self.hasher.clone().finish()
    }

    /// Adds a piece of the body, without its transfer encoding.
    pub fn push(&mut self, piece: &Bytes) -> io::Result<()> {
        self.hasher.update(piece);
        self.length += piece.len() as u64;
        self.body.write_all(piece)
    }

    pub fn is_searched(&self) -> bool {
        !is_media(&self.headers) && self.length <= LARGEST_SEARCHED as u64
    }

    pub fn replace_body(&mut self, bytes: Vec<u8>) -> io::Result<()> {
        self.body = SpooledTempFile::new(LARGEST_SEARCHED);
        (self.hasher, self.length) = (Hasher::default(), 0);
        self.push(&bytes.into())
    }

    pub fn read_body(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.body.rewind()?;
        self.body.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Writes a WARC `response` record. `serial` differs for each record of a run.
    pub fn write_record(mut self, out: &mut impl Write, time: Time, serial: u64) -> io::Result<()> {
        let note = serde_json::to_string(&self.note(time))?;
        let (date, post) = (
            time.to_string(),
            self.question.post.map(|post| post.to_string()),
        );
        let id = format!(
            "<urn:sha256:{}>",
            Digest::of(format!("{date} {serial} {note}"))
        );
        let mut fields = vec![
            ("WARC-Record-ID", id.as_str()),
            ("WARC-Date", &date),
            ("WARC-Target-URI", self.question.url.as_str()),
            ("Content-Type", "application/http; msgtype=response"),
            (NOTE_FIELD, &note),
        ];
        fields.extend(post.as_deref().map(|post| ("Sim-Post-Digest", post)));
        if let Some(digest) = self.repeats {
            let profile = match self.status {
                StatusCode::NOT_MODIFIED => "server-not-modified",
                _ => "identical-payload-digest",
            };
            let profile = format!("http://netpreserve.org/warc/1.1/revisit/{profile}");
            let (digest, head) = (format!("sha256:{digest}"), self.head());
            fields.extend([
                ("WARC-Profile", &*profile),
                ("WARC-Payload-Digest", &digest),
            ]);
            return write_warc_record(
                out,
                "revisit",
                &fields,
                head.len() as u64,
                Cursor::new(head),
            );
        }
        self.headers.insert(CONTENT_LENGTH, self.length.into());
        let head = self.head();
        self.body.rewind()?;
        let length = head.len() as u64 + self.length;
        write_warc_record(
            out,
            "response",
            &fields,
            length,
            Cursor::new(head).chain(self.body),
        )
    }

    pub fn headers(&self) -> Headers {
        (self.headers.iter())
            .map(|(name, value)| (name, String::from_utf8_lossy(value.as_bytes())))
            .collect()
    }

    fn head(&self) -> String {
        let kept = self.headers();
        let reason = self.status.canonical_reason().unwrap_or_default();
        let mut head = format!("HTTP/1.1 {} {reason}\r\n", self.status.as_str());
        head.extend(
            kept.iter()
                .flat_map(|(name, value)| [name, ": ", value, "\r\n"]),
        );
        head + "\r\n"
    }

    fn note(&self, time: Time) -> Note {
        let field = |name| header(&self.headers, name).unwrap_or_default();
        let Question { url, post, .. } = &self.question;
        let post = post.map(|post| post.to_string()).unwrap_or_default();
        let (status, body) = (self.status.as_u16(), self.digest());
        Note {
            site: self.question.site.clone(),
            resource: Digest::of(format!("{url} {post} {}", field(CONTENT_RANGE))),
            version: Digest::of(format!(
                "{status} {body} {} {}",
                field(LOCATION),
                field(CONTENT_TYPE)
            )),
            replaceable: self.question.replaceable,
            time: Some(time),
            visit: self.visit.clone(),
        }
    }
}

fn is_media(headers: &HeaderMap) -> bool {
    let named = header(headers, CONTENT_TYPE).unwrap_or_default();
    let kinds = ["audio/", "font/", "image/", "video/"];
    kinds.iter().any(|kind| named.starts_with(kind)) && !named.contains("xml")
}

//! Turns a capture into the answer that the record keeps.

use std::io::Read;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::{Hosts, Key, web_url};
use crate::crawl::{Capture, Content};
use crate::document::{classify, refresh_target};
use crate::format::{Answer, Body, Digest, Headers, SNIFFED_BYTES, Time};
use crate::reconcile::{Grade, Received};
use crate::store::Bytes;

/// A capture whose body is at hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fetched {
    pub url: Url,
    pub post: Option<Digest>,
    pub referrer: Option<Box<Url>>,
    pub received: Box<Received<()>>,
}

/// A body, and how much of the file it is.
#[derive(Clone, Debug)]
pub(crate) struct Available {
    pub sha256: Digest,
    pub size: u64,
    pub bytes: Bytes,
    /// `Whole`, `CutOff`, `Fragment` or `OriginalMissing`.
    pub extent: Grade,
}

impl Available {
    /// The body that a capture brings itself. For a revisit, that is none.
    pub fn of(content: &Content) -> Self {
        let extent = match content {
            Content::Whole(_) => Grade::Whole,
            Content::CutOff(_) => Grade::CutOff,
            Content::Fragment(_) => Grade::Fragment,
            Content::Revisit(_) => Grade::OriginalMissing,
        };
        let (sha256, size, bytes) = match content.payload() {
            Some(payload) => (
                payload.sha256,
                payload.bytes.len(),
                Bytes::Spooled(payload.bytes.clone()),
            ),
            None => (Digest::of([]), 0, Bytes::default()),
        };
        Self {
            sha256,
            size,
            bytes,
            extent,
        }
    }
}

impl Fetched {
    /// For a capture that brings its own body.
    pub fn of(capture: Capture) -> Self {
        let body = Available::of(&capture.content);
        Self::new(capture, body)
    }

    pub fn new(mut capture: Capture, body: Available) -> Self {
        let start = || {
            let mut start = Vec::with_capacity(SNIFFED_BYTES as usize);
            // A body that cannot be read fails the import when it is stored.
            if let Ok(stream) = body.bytes.open() {
                let _ = stream.take(SNIFFED_BYTES).read_to_end(&mut start);
            }
            start
        };
        let (media_type, charset) = classify(
            capture.headers.content_type().as_deref(),
            &capture.url,
            start,
        );
        let is_whole_page = body.extent == Grade::Whole && (media_type.is_page() || body.size == 0);
        let redirect = redirect_target(
            &capture.url,
            capture.status,
            &capture.headers,
            is_whole_page.then_some(body.size),
        );
        let grade = match (capture.status, body.extent) {
            (0 | 304, Grade::OriginalMissing) => Grade::OriginalMissing,
            (0, _) => Grade::NoAnswer,
            _ if redirect.is_some() => Grade::Redirect,
            (200..=299, Grade::Whole) if body.size == 0 => Grade::Empty,
            (200..=299, Grade::CutOff) if body.size == 0 => Grade::Fragment,
            (200..=299, extent) => extent,
            _ => Grade::Error,
        };
        if body.extent == Grade::OriginalMissing {
            // They name a body that is not here.
            capture.digests.clear();
        }
        let answer = Answer {
            url: capture.url.as_str().into(),
            time: capture.time,
            status: capture.status,
            media_type,
            charset,
            guessed: capture.guessed,
            body: Body {
                sha256: body.sha256,
                size: body.size,
                place: None,
            },
            cut_off: matches!(body.extent, Grade::CutOff | Grade::Fragment),
            fetched_size: capture.fetched_size.map(Box::new),
            redacted: false,
            snapshot: (),
            source: capture.source,
            offset: capture.offset,
            digests: capture.digests.into(),
            headers: capture.headers,
        };
        Self {
            url: capture.url,
            post: capture.post,
            referrer: capture.referrer,
            received: Box::new(Received {
                answer,
                bytes: body.bytes,
                grade,
                redirect,
            }),
        }
    }

    /// Whether the server gave content, as against a redirect or an error. A `robots.txt` tells
    /// nothing of a host, since even those that only redirect often serve one.
    pub fn has_content(&self) -> bool {
        (self.received.grade > Grade::Redirect || self.received.grade == Grade::OriginalMissing)
            && self.url.path() != "/robots.txt"
    }

    pub fn is_page(&self) -> bool {
        self.has_content() && self.post.is_none() && self.received.answer.media_type.is_page()
    }

    /// Whether its URL is that of a host's home page.
    pub fn is_home(&self) -> bool {
        let is_root = matches!(self.url.path(), "/" | "/index.html" | "/index.htm");
        is_root && self.url.query().is_none_or(str::is_empty)
    }

    pub fn time(&self) -> Time {
        self.received.answer.time
    }

    pub fn key(&self, hosts: &Hosts) -> Key {
        let key = hosts.key(&self.url);
        match self.post {
            Some(digest) => key.posted(digest),
            None => key,
        }
    }
}

/// Where an answer leads. `page_size` is that of its body, if that is a whole page or empty.
pub(super) fn redirect_target(
    url: &Url,
    status: u16,
    headers: &Headers,
    page_size: Option<u64>,
) -> Option<Arc<str>> {
    match status {
        300..=303 | 307 | 308 => target_of(url, headers.get("location")?),
        200 => refreshed_to(url, headers.get("refresh")?, page_size?),
        _ => None,
    }
}

/// Where a `Refresh` header leads, if it leaves a visitor no page to read or no time to read it.
fn refreshed_to(url: &Url, value: &str, size: u64) -> Option<Arc<str>> {
    let seconds: u32 = value
        .split(|own: char| !own.is_ascii_digit())
        .next()?
        .parse()
        .ok()?;
    let location = &value[refresh_target(value)];
    let leads_away = Key::global(&web_url(url.join(location).ok()?)?) != Key::global(url);
    target_of(url, location).filter(|_| leads_away && (seconds <= 1 || size == 0))
}

fn target_of(url: &Url, location: &str) -> Option<Arc<str>> {
    let joined = url.join(location).ok()?;
    let mut target = web_url(joined.clone())?;
    target.set_fragment(joined.fragment());
    Some(target.as_str().into())
}

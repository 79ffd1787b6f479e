//! Keeps passwords and tokens out of the journal. What is learnt of them stays in memory.
//!
//! `evidence` learns them and judges each request, `fields` reads what was submitted or returned,
//! and `known` finds a secret wherever it is repeated.

mod evidence;
mod fields;
mod known;

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::Mutex;

use hyper::StatusCode;
use hyper::header::HeaderValue;

pub(super) use self::evidence::Asked;
use self::evidence::{Answered, Evidence, Verdict};
use self::known::{Finder, WITHHELD};
use super::exchange::{Exchange, LARGEST_SEARCHED};
use crate::crawl::decoded;
use crate::document::{self, Kind};
use crate::format::{Digest, MediaType};
use crate::mutex::locked;
use crate::redact::Contents;

/// These describe the body as it came, and a password could be tried against a digest of that.
const OF_THE_BODY: [&str; 6] = [
    "content-digest",
    "content-encoding",
    "content-md5",
    "digest",
    "etag",
    "repr-digest",
];

#[derive(Default)]
pub(super) struct Secrets {
    evidence: Mutex<Evidence>,
    /// A key that is never written down.
    salt: RandomState,
}

pub(super) enum Screened {
    /// It may be written as it now is.
    Clean,
    SignIn,
    /// It repeats a secret where that cannot be taken out.
    Tainted,
}

impl Secrets {
    /// Learns the secrets in a request, and says whether it submits a password or a code.
    pub fn read_request(&self, asked: &Asked) -> bool {
        locked(&self.evidence).read_request(asked)
    }

    /// Learns from an answer, and takes every known secret out of it.
    pub fn screen(&self, asked: &Asked, exchange: &mut Exchange) -> io::Result<Screened> {
        let headers = exchange.headers();
        let body = match exchange.is_searched() {
            true => decoded(&headers, exchange.read_body()?, LARGEST_SEARCHED as u64)
                .map_err(io::Error::other)?,
            false => None,
        };
        let body = body.unwrap_or_default();
        let content_type = headers
            .content_type()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let charset = content_type
            .split_once("charset=")
            .map(|(_, own)| own.trim_matches('"'));
        let kind = match MediaType::parse(&content_type) {
            Some(own) if own.as_str().ends_with("json") => Some(Kind::Text),
            Some(own) => Kind::of(&own),
            None => Some(Kind::Html),
        };
        let text = kind.map(|kind| document::decode(&body, kind, charset));
        let answer = Answered {
            status: exchange.status,
            headers: &exchange.headers,
            text: text.as_deref().unwrap_or_default(),
            is_page: kind == Some(Kind::Html) && exchange.status.is_success(),
        };
        let mut evidence = locked(&self.evidence);
        let verdict = evidence.read_answer(asked, &answer);
        let finder = evidence.known.finder().map_err(io::Error::other)?;
        drop(evidence);
        if verdict == Verdict::SignIn {
            return Ok(Screened::SignIn);
        }
        if let Some((post, posted)) = exchange.question.post.as_mut().zip(asked.body.as_ref()) {
            if verdict == Verdict::Doubtful {
                *post = Digest::of(self.salt.hash_one(posted).to_le_bytes());
            } else if let Some(text) = finder.without(&String::from_utf8_lossy(posted)) {
                // This is what the archived page will send.
                *post = Digest::of(match text.starts_with(['{', '[', '<']) {
                    true => text,
                    false => text.replace(WITHHELD, "%5Bwithheld%5D"),
                });
            }
        }
        if !screen_head(&finder, exchange) {
            return Ok(Screened::Tainted);
        }
        if finder.is_empty() && kind != Some(Kind::Html) {
            return Ok(Screened::Clean);
        }
        let outcome = Contents::edit(&body, kind, charset, &mut |text| finder.edits(text));
        let is_range = exchange.status == StatusCode::PARTIAL_CONTENT;
        if outcome.is_left || (is_range && outcome.edited.is_some()) {
            return Ok(Screened::Tainted);
        }
        if let Some(edited) = outcome.edited {
            for name in OF_THE_BODY {
                exchange.headers.remove(name);
            }
            exchange.replace_body(edited)?;
        }
        Ok(Screened::Clean)
    }
}

/// Takes the secrets out of the address and the headers. False if that leaves no address.
fn screen_head(finder: &Finder, exchange: &mut Exchange) -> bool {
    for value in exchange.headers.values_mut() {
        if let Some(text) = finder.without(&String::from_utf8_lossy(value.as_bytes())) {
            *value = HeaderValue::try_from(text).unwrap_or(HeaderValue::from_static(WITHHELD));
        }
    }
    let url = &mut exchange.question.url;
    // A password may well be a word of the host's name.
    let (origin, rest) = (
        &url[..url::Position::BeforePath],
        &url[url::Position::BeforePath..],
    );
    let screened = finder
        .without(rest)
        .map(|rest| format!("{origin}{rest}").parse());
    screened.is_none_or(|parsed| parsed.map(|own| *url = own).is_ok())
}

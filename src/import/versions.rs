//! Tells which of a crawl's captures of one URL are versions of their own.
//!
//! A snapshot shows one version of each URL. So a capture that shows something else, more than ten
//! minutes after the version began, has to go into the next snapshot.

use std::sync::Arc;

use foldhash::HashMap;
use regex::Regex;

use crate::address::Key;
use crate::document;
use crate::error::Result;
use crate::format::Digest;
use crate::reconcile::{Grade, parsable_kind};
use crate::snapshot::{Audience, Fetched, SAME_MOMENT};

/// Scripts' data and adverts often differ at every request, so they begin a new snapshot only once a day.
const PATIENCE_WITH_DATA: i64 = 24 * 60 * 60;

/// What a capture says of its URL. Failures and temporary redirects say nothing.
#[derive(PartialEq)]
enum Showing {
    Body(Digest),
    Moved(Option<Arc<str>>),
    Gone,
}

/// How a capture stands to the earlier ones of its URL in the same snapshot.
#[derive(PartialEq)]
pub(super) enum Recapture {
    /// It is the first, or close enough to the first to compete with it.
    Competes,
    /// It replaces a capture, made moments before, that showed something else.
    Replaces,
    /// It shows the same again.
    Repeats,
    NewVersion,
}

/// The versions that one snapshot has so far.
pub(super) struct Versions<'a> {
    /// By URL, the indexes of the first capture and of the one that counts.
    seen: HashMap<Key, [usize; 2]>,
    ignore: &'a [Regex],
    /// By the digest of a page's body, that of its text.
    texts: HashMap<Digest, Digest>,
}

impl<'a> Versions<'a> {
    pub fn new(ignore: &'a [Regex]) -> Self {
        let (seen, texts) = Default::default();
        Self {
            seen,
            ignore,
            texts,
        }
    }

    /// Judges `next`, which follows the captures `taken`. It is a new version only if the share
    /// `may_be_cut`. Otherwise the last capture counts.
    pub fn judge(
        &mut self,
        next: &Fetched,
        taken: &[Fetched],
        is_own: bool,
        may_be_cut: bool,
    ) -> Result<Recapture> {
        let Some(now) = showing(next) else {
            return Ok(Recapture::Competes);
        };
        let mut key = next.key(&Default::default());
        let earlier = (self.seen.get(&key)).and_then(|[_, counted]| taken.get(*counted));
        if earlier.is_some_and(|earlier| are_for_different_audiences(earlier, next)) {
            // Whichever of the two came second has its versions apart.
            key = key.for_scripts();
        }
        let [first, counted] = *self.seen.entry(key.clone()).or_insert([taken.len(); 2]);
        let (Some(first), Some(counted)) = (taken.get(first), taken.get(counted)) else {
            return Ok(Recapture::Competes);
        };
        // A frame has a referrer. Another host's page with none was asked for in its own right.
        let is_wanted = is_own || (next.referrer.is_none() && counted.is_page());
        let patience = match !is_wanted || next.received.answer.media_type.is_for_scripts() {
            true => PATIENCE_WITH_DATA,
            false => SAME_MOMENT,
        };
        let may_cut = may_be_cut && next.post.is_none() && next.url.path() != "/robots.txt";
        let is_later = may_cut && next.time() > first.time().plus(patience);
        let types = [counted, next].map(|own| own.received.answer.media_type.is_page());
        let is_same = match (showing(counted), &now) {
            // A server may answer for a file with a page that says it is missing.
            (Some(Showing::Body(_)), Showing::Body(_)) if types[0] != types[1] && !is_later => {
                return Ok(Recapture::Competes);
            }
            (Some(old), now) if old == *now => true,
            (Some(Showing::Body(_)), Showing::Body(_)) => self.text(counted)? == self.text(next)?,
            _ => false,
        };
        if !is_later && counted.received.grade <= next.received.grade {
            self.seen
                .entry(key)
                .and_modify(|[_, counted]| *counted = taken.len());
        }
        Ok(match (is_later, is_same) {
            (true, true) => Recapture::Repeats,
            (true, false) => Recapture::NewVersion,
            (false, false) if matches!(now, Showing::Body(_)) && counted.has_content() => {
                Recapture::Replaces
            }
            (false, _) => Recapture::Competes,
        })
    }

    /// The digest of a page's title and visible text, or of any other file's bytes.
    fn text(&mut self, capture: &Fetched) -> Result<Digest> {
        let answer = &capture.received.answer;
        let sha256 = answer.body.sha256;
        let Some(kind) = parsable_kind(answer) else {
            return Ok(sha256);
        };
        if let Some(text) = self.texts.get(&sha256) {
            return Ok(*text);
        }
        let bytes = capture.received.bytes.to_vec()?;
        let source = document::masked(&bytes, kind, answer.charset.as_deref(), self.ignore);
        let text = match answer.media_type.is_page() {
            true => {
                let parsed = document::parse(source.as_bytes(), kind, Some("utf-8"));
                Digest::of(
                    [parsed.title, parsed.text]
                        .map(Option::unwrap_or_default)
                        .join("\n"),
                )
            }
            false => Digest::of(source),
        };
        self.texts.insert(sha256, text);
        Ok(text)
    }
}

/// One address may give a browser a page, and its script something else.
fn are_for_different_audiences(a: &Fetched, b: &Fetched) -> bool {
    let audiences = || Audience::of(&a.received).zip(Audience::of(&b.received));
    a.post.is_none()
        && a.received.answer.body.sha256 != b.received.answer.body.sha256
        && audiences().is_some_and(|(a, b)| a != b)
}

fn showing(capture: &Fetched) -> Option<Showing> {
    let (received, answer) = (&capture.received, &capture.received.answer);
    let leads_away = || {
        let target = received
            .redirect
            .as_deref()
            .and_then(|to| url::Url::parse(to).ok());
        target
            .is_some_and(|to| (to.path(), to.query()) != (capture.url.path(), capture.url.query()))
    };
    match (received.grade, answer.status) {
        (Grade::Whole, _) => Some(Showing::Body(answer.body.sha256)),
        (Grade::Redirect, 301 | 308) if leads_away() => {
            Some(Showing::Moved(received.redirect.clone()))
        }
        (Grade::Error, 404 | 410) => Some(Showing::Gone),
        _ => None,
    }
}

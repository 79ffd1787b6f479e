//! Keeps what the archivist has removed or redacted out of a share (rules A12 and A14).
//!
//! The amendment that does so and every later import both pass through here.

use foldhash::HashSet;
use rayon::prelude::*;
use url::Url;

use super::draft::{hosts_of, leave_out};
use super::evidence::log_without;
use super::overrides::Patterns;
use super::share::{Belief, Seeds, Share, compile};
use crate::document::Kind;
use crate::error::Result;
use crate::format::{Answer, Body, Digest, MediaType};
use crate::redact::{Contents, LARGEST_READ, Redactor, may_be_edited};
use crate::spool::Spool;
use crate::store::{Bytes, Head};

const REMOVED: &str = "left out, removed by the archivist";

pub(super) fn apply(share: &mut Share, head: &Head, spool: &Spool) -> Result<()> {
    let (removals, redactor) = (head.site.removals()?, head.site.redactor()?);
    let hosts = hosts_of(share, head);
    let has = |url: &Url| removals.iter().any(|own| own.has(url, &hosts));
    // A URL may have been removed before it was redacted, or after.
    let is_removed = |text: &str| {
        Url::parse(text)
            .is_ok_and(|mut url| has(&url) || (redact_url(&mut url, &redactor) && has(&url)))
    };
    if !removals.is_empty() {
        leave_out(share, REMOVED, &is_removed);
        if let Belief::Suspect(suspicion) = &mut share.belief
            && is_removed(&suspicion.url)
        {
            (suspicion.url, suspicion.shown) = Default::default();
        }
        for own in &mut share.evidence {
            if let Some(text) = log_without(&own.record, &own.bytes, &is_removed)? {
                replace(&mut own.record.body, &mut own.bytes, text.as_bytes(), spool)?;
            }
        }
    }
    if !redactor.is_empty() {
        redact_facts(share, &redactor);
        redact_answers(share, &redactor, head, spool)?;
        for own in &mut share.evidence {
            let (record, bytes) = (&mut own.record, &mut own.bytes);
            if let Some(new) =
                redacted_body(&record.body, bytes, &record.media_type, None, &redactor)?
            {
                replace(&mut record.body, bytes, &new, spool)?;
            }
        }
    }
    Ok(())
}

fn redact_answers(
    share: &mut Share,
    redactor: &Redactor,
    head: &Head,
    spool: &Spool,
) -> Result<()> {
    let marked = (head.catalogue.values().map(|entry| &entry.answer)).filter(|own| own.redacted);
    let marked: HashSet<Digest> = marked.map(|own| own.body.sha256).collect();
    share.answers.par_iter_mut().try_for_each(|own| {
        let received = &mut *own.received;
        let answer = &mut received.answer;
        redact_url(&mut own.url, redactor);
        redact_head(answer, redactor);
        if let Some(target) = &mut received.redirect {
            redactor.edit(target);
        }
        // What the record holds has been through this. A revisit record brings such a body.
        if head.body(answer.body.sha256).is_some() {
            answer.redacted |= marked.contains(&answer.body.sha256);
            return Ok(());
        }
        let (bytes, charset) = (&mut received.bytes, answer.charset.as_deref());
        if let Some(new) =
            redacted_body(&answer.body, bytes, &answer.media_type, charset, redactor)?
        {
            replace(&mut answer.body, bytes, &new, spool)?;
            answer.redacted = true;
        }
        Ok(())
    })
}

/// The body without the redacted texts, if it has any.
pub(crate) fn redacted_body(
    body: &Body,
    bytes: &Bytes,
    media_type: &MediaType,
    charset: Option<&str>,
    redactor: &Redactor,
) -> Result<Option<Vec<u8>>> {
    let kind = Kind::of(media_type);
    if body.size > LARGEST_READ
        || !may_be_edited(bytes.open()?, kind, charset).map_err(|cause| bytes.error(cause))?
    {
        return Ok(None);
    }
    let edits_of = &mut |text: &str| redactor.find(text).edits;
    Ok(Contents::edit(&bytes.to_vec()?, kind, charset, edits_of).edited)
}

fn replace(body: &mut Body, bytes: &mut Bytes, new: &[u8], spool: &Spool) -> Result<()> {
    (body.sha256, body.size) = (Digest::of(new), new.len() as u64);
    *bytes = Bytes::Spooled(spool.put(new)?);
    Ok(())
}

/// Redacts an answer's URL and headers, and says whether that changed anything.
pub(crate) fn redact_head<S>(answer: &mut Answer<S>, redactor: &Redactor) -> bool {
    let is_moved = redactor.edit(&mut answer.url);
    answer.redacted |= is_moved;
    let lines = answer
        .headers
        .iter()
        .map(|(name, value)| [name, ": ", value, "\n"]);
    let Some(lines) = redactor.text(&String::from_iter(lines.flatten())) else {
        return is_moved;
    };
    answer.headers = lines
        .lines()
        .filter_map(|line| line.split_once(':'))
        .collect();
    true
}

pub(crate) fn redact_url(url: &mut Url, redactor: &Redactor) -> bool {
    let redacted = redactor.text(url.as_str()).and_then(|own| own.parse().ok());
    redacted.map(|redacted| *url = redacted).is_some()
}

/// Redacts all that a share says of its crawl, and says whether that changed anything.
pub(crate) fn redact_facts(share: &mut Share, redactor: &Redactor) -> bool {
    let mut is_changed = false;
    let mut edit = |text: &mut String| is_changed |= redactor.edit(text);
    share.label.iter_mut().for_each(&mut edit);
    for (mut name, mut value) in std::mem::take(&mut share.meta) {
        edit(&mut name);
        edit(&mut value);
        share.meta.insert(name, value);
    }
    (share.sources.iter_mut()).for_each(|own| edit(&mut own.record.name));
    (share.evidence.iter_mut()).for_each(|own| edit(&mut own.record.uri));
    share.notes.reword(&mut edit);
    if let Belief::Suspect(suspicion) = &mut share.belief {
        edit(&mut suspicion.url);
        edit(&mut suspicion.shown);
    }
    for (key, verdict) in std::mem::take(&mut share.verdicts) {
        share.verdicts.insert(key.reworded(&mut edit), verdict);
    }
    if let Seeds::Named(urls) | Seeds::Recorded(urls) = &mut share.seeds {
        for url in urls {
            is_changed |= redact_url(url, redactor);
        }
    }
    for own in [&mut share.settings]
        .into_iter()
        .chain(&mut share.later_settings)
    {
        let Patterns {
            ignore,
            exclude,
            alert,
        } = &mut own.added;
        is_changed |= redact_patterns([ignore, exclude, alert], redactor);
    }
    is_changed
}

/// They go on matching what they did, which is now redacted too. Says whether any changed.
pub(crate) fn redact_patterns(lists: [&mut Vec<String>; 3], redactor: &Redactor) -> bool {
    let mut is_changed = false;
    for list in lists {
        list.retain_mut(|pattern| {
            let is_edited = redactor.edit(pattern);
            is_changed |= is_edited;
            !is_edited || compile(std::slice::from_ref(pattern)).is_ok()
        });
    }
    is_changed
}

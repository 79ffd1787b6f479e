//! The versions that a URL has had, and the URLs that a document has had.
//!
//! A *stay* is the part of a URL's log during which one document was there. A move ends a stay at
//! one URL and leads to a stay at another.

use std::collections::{BTreeMap, btree_map};

use serde::Serialize;
use serde_json::Value;

use super::edits::{EditClass, KnownClasses, Purpose};
use super::lookup::Located;
use super::{Moment, Standing, Version};
use crate::address::{Key, SiteName, parse_typed_url};
use crate::error::{Error, Result};
use crate::format::{Digest, Entry, Event, Inference, SnapshotId, Time, When};
use crate::language::say;
use crate::store::{Archive, Logs, Site};

/// The life of one version of one URL. Its times are those of captures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Life {
    /// The site's folder.
    pub site: SiteName,
    /// The URL as it was captured.
    pub url: String,
    /// When this version was first captured.
    pub published: Time,
    /// The start of the last crawl that found it again, or else `published`.
    pub last_seen: Time,
    /// When it was first found replaced or gone. For a URL that a crawl lacked, that crawl's end.
    pub expired: Option<Time>,
    /// What that crawl found, such as "changed", "moved" or "answered 404".
    pub reason: Option<String>,
    /// Where the document went, if it moved.
    pub new_url: Option<String>,
    /// What that move was inferred from. None if a permanent redirect says so.
    pub inferred_from: Option<Inference>,
    /// Whether a reader had something new to read: its class is content, or it is the first
    /// version of a page, document or image.
    pub content_changed: bool,
    /// How it differs from the version before. None if there was none, if it only moved, or if no
    /// reader opens the file.
    pub class: Option<EditClass>,
    /// The digest of the captured bytes.
    pub sha256: Digest,
    /// The stored file, from the site's folder.
    pub path: String,
}

impl Archive {
    /// Every version of `url`, and of the documents there under their earlier and later URLs.
    /// With no URL, every version in one site or in all. Oldest first.
    pub fn history(&self, url: Option<&str>, site: Option<&str>) -> Result<Vec<Life>> {
        let mut lives = Vec::new();
        if let Some(url) = url {
            let Located { site, key, .. } =
                self.locate(&parse_typed_url(url)?, When::LATEST, site)?;
            lives = trace(&site, &key)?;
            if lives.is_empty() {
                // It has only ever redirected or failed. The look-up follows it, or says why not.
                let version = self.version(url, When::LATEST, Some(site.name().as_str()))?;
                lives = trace(&version.site, &version.entry.key)?;
            }
        } else {
            for site in self.select(site)? {
                let logs = site.logs(site.ids())?;
                let mut classes = KnownClasses::new(&site);
                for log in logs.values() {
                    for stay in stays(log) {
                        lives.extend(lives_in(&site, stay, &logs, &mut classes)?);
                    }
                }
            }
        }
        lives.sort_by(|a, b| (&a.site, a.published, &a.url).cmp(&(&b.site, b.published, &b.url)));
        Ok(lives)
    }

    /// As [`Self::version`], but if `url` had nothing at `when`, finds where its document was
    /// then: under a later URL if it had moved away, or an earlier one if it had yet to arrive.
    pub fn version_through_moves(
        &self,
        url: &str,
        when: When,
        site: Option<&str>,
    ) -> Result<Version> {
        let not_there = match self.version(url, when, site) {
            Err(error @ Error::NotFound(_)) => error,
            other => return other,
        };
        let Ok(Located { site, key, .. }) = self.locate(&parse_typed_url(url)?, when, site) else {
            return Err(not_there);
        };
        let (moment, logs) = (Moment::of(&site, when), logs_around(&site, &key)?);
        // The snapshot that logged a URL's state at the date.
        let logged = |key: &Key| -> Result<Option<SnapshotId>> {
            let lines = &logs[key][..moment.lines_of(&site, &logs[key])?];
            Ok(lines.last().map(|(id, _)| *id))
        };
        let here = logged(&key)?;
        let has_begun = |stay: &Log<'_>| Some(stay[0].0) <= here;
        let ended = stays_at(&logs, &key).take_while(has_begun).last();
        let to_come = stays_at(&logs, &key).find(|stay| !has_begun(stay));
        let later = stays_from(ended, &logs, site.ids().len());
        for stay in later.chain(stays_back_from(to_come, &logs)) {
            let key = &stay[0].1.key;
            let there = logged(key)?;
            if stay.iter().any(|(id, _)| Some(*id) == there)
                && let Some(state) = moment.state(&site, key)?
                && let Some(version) = Version::of(site.clone(), when, state, true)
            {
                return Ok(version);
            }
        }
        Err(not_there)
    }
}

type Log<'a> = &'a [(SnapshotId, Entry)];

/// The logs of `key` and of every URL that moves tie it to.
pub(super) fn logs_around(site: &Site, key: &Key) -> Result<Logs> {
    let (mut logs, mut wanted) = (Logs::new(), vec![key.clone()]);
    while let Some(key) = wanted.pop() {
        if let btree_map::Entry::Vacant(unread) = logs.entry(key) {
            let log = site.log_of(unread.key())?;
            wanted.extend(
                log.iter()
                    .flat_map(|(_, line)| [line.moved_to.as_deref(), line.moved_from.as_deref()])
                    .flatten()
                    .cloned(),
            );
            unread.insert(log);
        }
    }
    Ok(logs)
}

/// Cuts a log into the stays of documents at its URL: from a line that adds a file to the one that
/// deletes it. A URL that is used again begins a new stay.
fn stays(log: Log<'_>) -> impl Iterator<Item = Log<'_>> {
    let mut rest = log;
    std::iter::from_fn(move || {
        let lines = &rest[rest
            .iter()
            .position(|(_, line)| line.event == Event::Added)?..];
        let deletion = lines
            .iter()
            .position(|(_, line)| line.event == Event::Deleted);
        let end = deletion.map_or(lines.len(), |at| at + departure(&lines[at..]) + 1);
        rest = &lines[end..];
        Some(&lines[..end])
    })
}

/// Which of the lines from a deletion on says where the document went: the deletion itself, unless
/// a later snapshot found that out (rule C14).
pub(super) fn departure(lines: Log<'_>) -> usize {
    let mut absence = lines.iter().take_while(|(_, line)| line.file().is_none());
    (absence.position(|(_, line)| line.moved_to.is_some())).unwrap_or(0)
}

/// The line that says where a stay's document came from.
fn arrival(stay: Log<'_>) -> Option<&(SnapshotId, Entry)> {
    stay.iter().find(|(_, line)| line.moved_from.is_some())
}

fn stays_at<'a>(logs: &'a Logs, key: &Key) -> impl Iterator<Item = Log<'a>> + use<'a> {
    logs.get(key).into_iter().flat_map(|log| stays(log))
}

/// `first`, then the stays of its document at each URL that it moved to. A document moves at most
/// once in each of the site's `snapshots`.
fn stays_from<'a>(
    first: Option<Log<'a>>,
    logs: &'a Logs,
    snapshots: usize,
) -> impl Iterator<Item = Log<'a>> {
    let next = |stay: &Log<'a>| {
        let (at, end) = stay.last()?;
        let there = stays_at(logs, end.moved_to.as_deref()?);
        there.filter(|stay| stay[0].0 <= *at).last()
    };
    std::iter::successors(first, next).take(snapshots)
}

/// `last`, then the stays of its document at each URL that it came from, newest first.
fn stays_back_from<'a>(last: Option<Log<'a>>, logs: &'a Logs) -> impl Iterator<Item = Log<'a>> {
    std::iter::successors(last, |stay| {
        let (at, start) = arrival(stay)?;
        let there = stays_at(logs, start.moved_from.as_deref()?);
        there.filter(|stay| stay[0].0 < *at).last()
    })
}

/// The versions at `key`, and those of its documents before they came and after they left.
fn trace(site: &Site, key: &Key) -> Result<Vec<Life>> {
    let logs = logs_around(site, key)?;
    let mut found = BTreeMap::new();
    for stay in stays_at(&logs, key) {
        let later = stays_from(Some(stay), &logs, site.ids().len());
        let earlier = stays_back_from(Some(stay), &logs);
        found.extend(
            later
                .chain(earlier)
                .map(|stay| ((stay[0].0, &stay[0].1.key), stay)),
        );
    }
    let mut classes = KnownClasses::new(site);
    let lives = found
        .into_values()
        .map(|stay| lives_in(site, stay, &logs, &mut classes));
    Ok(lives.collect::<Result<Vec<_>>>()?.concat())
}

fn lives_in(
    site: &Site,
    stay: Log<'_>,
    logs: &Logs,
    classes: &mut KnownClasses<'_>,
) -> Result<Vec<Life>> {
    let mut lives: Vec<Life> = Vec::new();
    for (index, (id, line)) in stay.iter().enumerate() {
        let time = site.counts_from(*id, line)?;
        let begins = matches!(line.event, Event::Added | Event::Changed);
        if let Some(life) = lives
            .last_mut()
            .filter(|_| begins || line.event == Event::Deleted)
        {
            life.expired = Some(time);
            life.reason = Some(reason(line));
        }
        if let Some((life, key)) = lives.last_mut().zip(line.moved_to.as_deref()) {
            (life.reason, life.new_url) = (Some(reason(line)), url_at(logs, key, *id));
            life.inferred_from = line.inferred_from;
        }
        if let Some(file) = line.file().filter(|_| begins) {
            // The snapshot that found a move has the class of its edit.
            let (found, moved) = (arrival(stay).filter(|_| index == 0)).unwrap_or(&stay[index]);
            let before = match moved.moved_from.as_deref() {
                Some(key) => logs.get(key).and_then(|log| {
                    log.iter()
                        .rfind(|(at, old)| at < found && old.file().is_some())
                }),
                None => stay[..index].last(),
            };
            let class = match before {
                _ if found != id && moved.event == Event::Changed => None,
                Some((_, old)) if !old.answer.has_same_content(&line.answer) => {
                    classes.of(*found, [old, line])?
                }
                _ => None,
            };
            let is_first = before.is_none() && Purpose::of(line) != Purpose::Machinery;
            lives.push(Life {
                content_changed: is_first || class == Some(EditClass::Content),
                class,
                site: site.name().clone(),
                url: line.answer.url.to_string(),
                published: time,
                last_seen: time,
                expired: None,
                reason: None,
                new_url: None,
                inferred_from: None,
                sha256: line.answer.body.sha256,
                path: file.location(),
            });
        }
        if let Some(life) = lives
            .last_mut()
            .filter(|_| line.file().is_some() && Standing::of(line).doubt.is_none())
        {
            // A line holds until the next one.
            let until = stay.get(index + 1).map(|(next, _)| next);
            let held = &site.ids()[..site
                .ids()
                .partition_point(|id| until.is_none_or(|next| id < next))];
            life.last_seen = life.published.max(held.last().unwrap_or(id).time());
        }
    }
    Ok(lives)
}

/// The URL of `key` as it was captured by snapshot `id`.
fn url_at(logs: &Logs, key: &Key, id: SnapshotId) -> Option<String> {
    let (_, line) = logs.get(key)?.iter().rfind(|(at, _)| *at <= id)?;
    Some(line.answer.url.to_string())
}

/// Why the version before this line ended.
pub(super) fn reason(line: &Entry) -> String {
    match Standing::of(line).absence {
        _ if line.moved_to.is_some() => say("step.moved", &Value::Null),
        Some(reason) => reason.phrase(),
        None => say("step.changed", &Value::Null),
    }
}

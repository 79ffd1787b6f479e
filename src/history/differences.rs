//! What differs between two dates.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use super::Moment;
use super::edits::{EditClass, Purpose, Versions, passages};
use super::lives::{departure, logs_around, reason};
use super::lookup::Located;
use crate::address::{Key, SiteName, parse_typed_url};
use crate::document::{Text, may_be_document};
use crate::error::{Error, Result};
use crate::format::{Entry, Event, Inference, When};
use crate::language::Language;
use crate::store::{Archive, Catalogue, Logs, Site};

/// Longer texts are shown as wholly replaced, since comparing them could take hours.
const MOST_LINES_COMPARED: usize = 50_000;
const MOST_PASSAGES: usize = 1000;

/// How a URL differs between two dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It had no file at the first date.
    Added,
    /// It has another version.
    Changed,
    /// It has no file at the second date.
    Deleted,
    /// Its document is at another URL.
    Renamed,
}

/// One URL that differs between two dates.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The site's folder.
    pub site: SiteName,
    /// The URL; for a document that moved, the old one.
    pub url: String,
    /// How it differs.
    pub change: ChangeKind,
    /// Where a document that moved is at the second date.
    pub new_url: Option<String>,
    /// What that move was inferred from. None if a permanent redirect says so.
    pub inferred_from: Option<Inference>,
    /// Whether a page's title or visible text differs, or a document's words. It is false for a
    /// file that has no text.
    pub text_changed: bool,
    /// Why a document's text could not be read, in whole or in part, such as "it is encrypted".
    pub unreadable: Option<String>,
    /// Whether a reader has something else to read: its class is content, or it is a page,
    /// document or image that was added or deleted.
    pub content_changed: bool,
    /// How the two versions differ. None if there is only one, if their bytes are the same, or if
    /// no reader opens the file.
    pub class: Option<EditClass>,
    /// For a deletion, what the crawl found, such as "answered 404".
    pub reason: Option<String>,
    #[serde(skip)]
    versions: (Span, [Option<Box<Entry>>; 2]),
}

impl Difference {
    /// The change in the title and visible text as a unified diff, one line to a block of text.
    pub fn text_diff(&self) -> Result<String> {
        let (Span { site, .. }, [old, new]) = &self.versions;
        let (old, new) = (
            lines_of(site, old.as_deref())?,
            lines_of(site, new.as_deref())?,
        );
        if old.lines().count() + new.lines().count() > MOST_LINES_COMPARED {
            let marked = |mark, text: &str| {
                text.lines()
                    .flat_map(|line| [mark, line, "\n"])
                    .collect::<String>()
            };
            return Ok(marked("-", &old) + &marked("+", &new));
        }
        let mut config = similar::TextDiff::configure();
        let lines = config
            .algorithm(similar::Algorithm::Patience)
            .diff_lines(&old, &new);
        Ok(lines.unified_diff().context_radius(1).to_string())
    }

    /// The edits as `[-removed-]{+added+}` among the words around them, a passage to a line. For
    /// a change of content, they are those of the page's own part, with its links, images and
    /// hidden text. It is empty unless there are two versions.
    pub fn word_diff(&self) -> Result<String> {
        let Some(versions) = self.both() else {
            return Ok(String::new());
        };
        let mut lines = String::new();
        for comparison in self.versions.0.compare_ends(&[versions])? {
            let (own, shared) = (&comparison.own, &comparison.shared);
            let (shown, more) =
                passages(if own[0] == own[1] { shared } else { own }, MOST_PASSAGES);
            lines.extend(shown.iter().map(|passage| passage.marked() + "\n"));
            if more > 0 {
                lines += &format!("… and {more} more passages\n");
            }
        }
        Ok(lines)
    }

    /// Whether it is a page, document or image.
    pub(crate) fn is_for_readers(&self) -> bool {
        (self.versions.1.iter().flatten()).any(|entry| Purpose::of(entry) != Purpose::Machinery)
    }

    fn read_documents(&mut self) -> Result<()> {
        let (Span { site, .. }, versions @ [old, new]) = &self.versions;
        let only_moved = self
            .both()
            .is_some_and(|[old, new]| old.answer.has_same_content(&new.answer));
        if !only_moved && versions.iter().flatten().any(|entry| is_unparsed(entry)) {
            let (old, new) = (
                text_of(site, old.as_deref())?,
                text_of(site, new.as_deref())?,
            );
            self.text_changed = !old.has_same_words(&new);
            self.unreadable = new
                .flaw
                .or(old.flaw)
                .map(|flaw| flaw.cause(Language::ENGLISH));
        }
        Ok(())
    }

    pub(super) fn both(&self) -> Option<Versions<'_>> {
        let [old, new] = &self.versions.1;
        Some([old.as_deref()?, new.as_deref()?])
    }
}

fn text_of(site: &Site, entry: Option<&Entry>) -> Result<Text> {
    let text = entry.map(|entry| site.text_of(&entry.answer));
    Ok(text.transpose()?.flatten().unwrap_or_default())
}

/// A page's title and text. A document's title is no part of what it says.
fn lines_of(site: &Site, entry: Option<&Entry>) -> Result<String> {
    let Text { title, text, .. } = text_of(site, entry)?;
    let title = Some(title).filter(|_| !entry.is_some_and(is_unparsed));
    let parts = title
        .into_iter()
        .chain([text])
        .filter(|part| !part.is_empty());
    Ok(parts.map(|part| format!("{}\n", part.trim_end())).collect())
}

/// Whether any text that it has is a document's, of which the record has no digest.
fn is_unparsed(entry: &Entry) -> bool {
    may_be_document(&entry.answer.media_type)
}

impl Archive {
    /// What differs between two dates, for one URL, one site or all sites, sorted by URL.
    ///
    /// With no `from`, it is the snapshot before that of `to`. Before its first snapshot, a site
    /// has no files.
    pub fn diff(
        &self,
        url: Option<&str>,
        from: Option<When>,
        to: When,
        site: Option<&str>,
    ) -> Result<Vec<Difference>> {
        if let Some(from) = from.filter(|from| from.end() > to.end()) {
            return Err(Error::invalid(
                &from.to_string(),
                format!("a date to compare from: it is after {to}"),
            ));
        }
        let located = url
            .map(|url| self.locate(&parse_typed_url(url)?, to, site))
            .transpose()?;
        let named = located.as_ref().map(|located| located.site.name().as_str());
        let mut differences = Vec::new();
        for (site, last) in self.select_at(named.or(site), to)? {
            let before = site.ids_up_to(last).iter().rev().nth(1);
            let from = from.or(before.map(|&id| id.into()));
            let span = Span {
                site: site.clone(),
                from: from.map(|from| Moment::of(&site, from)),
                to: Moment::of(&site, to),
            };
            differences.extend(match &located {
                Some(Located { key, .. }) => span.around(key)?,
                None => span.whole()?,
            });
        }
        differences.sort_by(|a, b| (&a.site, &a.url).cmp(&(&b.site, &b.url)));
        Ok(differences)
    }
}

/// The time between two moments. With no `from`, it begins before the site.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub site: Site,
    pub from: Option<Moment>,
    pub to: Moment,
}

impl Span {
    fn whole(&self) -> Result<Vec<Difference>> {
        let site = &self.site;
        let shared = match self.from {
            Some(from) => (from.settled(site)?.0.len()).min(self.to.settled(site)?.0.len()),
            None => 0,
        };
        let (settled, rest) = self.to.begun(site).split_at(shared);
        let base = settled.last().map(|&id| site.catalogue_at(id));
        self.after(base.transpose()?.unwrap_or_default(), site.logs(rest)?)
    }

    /// The differences, given a `state` that both moments come after and the `logs` since.
    fn after(&self, mut state: Catalogue, mut logs: Logs) -> Result<Vec<Difference>> {
        for (key, log) in &mut logs {
            let first = self.from.map(|from| from.lines_of(&self.site, log));
            let first = first.transpose()?.unwrap_or_default();
            let last = self.to.lines_of(&self.site, log)?;
            let base = (log[..first].last())
                .and_then(|(_, line)| state.insert(key.clone(), line.clone().into()));
            let id = log.first().map(|(id, _)| *id);
            log.truncate(last);
            if first <= last {
                log.drain(..first);
            } else {
                // A whole snapshot can hold more than a later time within its crawl.
                let base = id.zip(base.map(|entry| Entry::clone(&entry)));
                *log = Vec::from_iter(log.pop().or(base));
            }
            if first == last {
                state.remove(key);
            }
        }
        let mut differences = self.compare(&state, &logs);
        self.classify(&mut differences, &logs)?;
        (differences.par_iter_mut()).try_for_each(Difference::read_documents)?;
        Ok(differences)
    }

    fn around(&self, key: &Key) -> Result<Vec<Difference>> {
        let mut differences = self.after(Catalogue::new(), logs_around(&self.site, key)?)?;
        differences.retain(|difference| {
            difference
                .versions
                .1
                .iter()
                .flatten()
                .any(|entry| entry.key == *key)
        });
        Ok(differences)
    }

    /// `logs` has the lines within the span.
    fn compare(&self, before: &Catalogue, logs: &Logs) -> Vec<Difference> {
        let old = |key: &Key| Some(&**before.get(key)?).filter(|entry| entry.file().is_some());
        let last_line = |key: &Key| logs.get(key)?.last().map(|(_, line)| line);
        let new = |key: &Key| last_line(key).filter(|entry| entry.file().is_some());
        let moved: BTreeMap<&Key, &Key> = (logs.keys().filter(|key| old(key).is_some()))
            .filter_map(|key| Some((key, destination(logs, key).filter(|to| *to != key)?)))
            .collect();
        let arrivals: BTreeSet<&Key> = moved.values().copied().collect();

        let mut differences = Vec::new();
        for key in logs.keys() {
            if let Some(destination) = moved.get(key) {
                let renamed =
                    self.difference(ChangeKind::Renamed, old(key), new(destination), None);
                let inferred_from = route(logs, key).and_then(|(_, inference)| inference);
                differences.extend(renamed.map(|it| Difference {
                    inferred_from,
                    ..it
                }));
            }
            let old = old(key).filter(|_| !moved.contains_key(key));
            let new = new(key).filter(|_| !arrivals.contains(key));
            let (kind, why) = match (old, new) {
                (None, Some(_)) => (ChangeKind::Added, None),
                (Some(_), None) => (
                    ChangeKind::Deleted,
                    logs[key]
                        .iter()
                        .find(|(_, line)| line.event == Event::Deleted),
                ),
                (Some(old), Some(new)) if is_other_version(old, new) => (ChangeKind::Changed, None),
                _ => continue,
            };
            differences.extend(self.difference(kind, old, new, why.map(|(_, line)| reason(line))));
        }
        differences
    }

    fn difference(
        &self,
        change: ChangeKind,
        old: Option<&Entry>,
        new: Option<&Entry>,
        reason: Option<String>,
    ) -> Option<Difference> {
        let text = |entry: Option<&Entry>| entry?.file()?.text;
        let url = |entry: &Entry| entry.answer.url.to_string();
        let is_renamed = change == ChangeKind::Renamed;
        Some(Difference {
            site: self.site.name().clone(),
            url: url(if is_renamed { old? } else { new.or(old)? }),
            change,
            new_url: new.filter(|_| is_renamed).map(url),
            inferred_from: None,
            unreadable: None,
            text_changed: text(old) != text(new),
            content_changed: old
                .xor(new)
                .is_some_and(|it| Purpose::of(it) != Purpose::Machinery),
            class: None,
            reason,
            versions: (
                self.clone(),
                [old, new].map(|entry| entry.cloned().map(Box::new)),
            ),
        })
    }
}

/// Where the document that was at `key` when the logs begin is when they end, if it still exists.
pub(super) fn destination<'a>(logs: &'a Logs, key: &'a Key) -> Option<&'a Key> {
    route(logs, key).map(|(destination, _)| destination)
}

/// The [`destination`], and the weakest inference on the way there.
fn route<'a>(logs: &'a Logs, key: &'a Key) -> Option<(&'a Key, Option<Inference>)> {
    let (mut key, mut since, mut inference) = (key, None, None);
    loop {
        let log = logs.get(key)?;
        let Some(deletion) = log
            .iter()
            .position(|(id, line)| Some(*id) > since && line.event == Event::Deleted)
        else {
            return Some((key, inference));
        };
        let (id, end) = &log[deletion + departure(&log[deletion..])];
        inference = inference.max(end.inferred_from);
        let next = end.moved_to.as_deref()?;
        // A redirect to a page that has a past of its own is a deletion.
        logs.get(next)?
            .iter()
            .find(|(at, line)| at == id && line.moved_from.is_some())?;
        (key, since) = (next, Some(*id));
    }
}

/// Content that changed and changed back is no difference, nor is ignored text.
fn is_other_version(old: &Entry, new: &Entry) -> bool {
    old.since != new.since && !old.answer.has_same_content(&new.answer)
}

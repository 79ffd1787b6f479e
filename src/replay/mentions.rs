//! How a site's current documents refer to files, which tells the files that scripts read from
//! those that the browser loads by itself.
//!
//! Mentions are counted, so an update reads only the documents that changed.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::survey::{Addresses, Mention, Survey, file_name, recorded_address};
use crate::document::{Kind, LARGEST_PARSED};
use crate::error::Result;
use crate::format::{Entry, SnapshotId};
use crate::store::Update;

/// Larger documents are read one at a time.
const LARGE: u64 = 1 << 20;
const DOCUMENTS_AT_ONCE: usize = 4096;
const MOST_REDIRECTS: usize = 20;

/// Whether the entry is a current document that can mention a file.
fn is_document(entry: &&Entry) -> bool {
    let answer = &entry.answer;
    let can_mention = match Kind::of(&answer.media_type) {
        Some(kind) => kind != Kind::Text,
        None => answer.media_type.extension().usual == "json",
    };
    can_mention && entry.file().is_some() && answer.body.size <= LARGEST_PARSED
}

/// How many of the documents at one snapshot have each mention.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Mentions {
    at: Option<SnapshotId>,
    counts: BTreeMap<u64, i64>,
}

impl Mentions {
    /// Brings the counts up to the update's snapshot.
    pub fn follow(&mut self, update: &Update<'_>) -> Result<()> {
        let previous = update.snapshots.iter().rev().nth(1);
        let mut steps = Vec::new();
        if previous.is_some_and(|previous| Some(previous.id) == self.at) {
            for change in update.changes {
                let old = change.before.as_deref().filter(is_document);
                let new = Some(&*change.entry).filter(is_document);
                let answers = old.zip(new).map(|(old, new)| (&old.answer, &new.answer));
                if !answers.is_some_and(|(a, b)| a.has_same_content(b) && a.url == b.url) {
                    steps.extend(old.map(|entry| (entry, -1)));
                    steps.extend(new.map(|entry| (entry, 1)));
                }
            }
        } else {
            self.counts.clear();
            let documents = update
                .catalogue
                .values()
                .map(|it| &**it)
                .filter(is_document);
            steps.extend(documents.map(|entry| (entry, 1)));
        }
        let (large, small): (Vec<_>, Vec<_>) =
            (steps.into_iter()).partition(|(entry, _)| entry.answer.body.size > LARGE);
        for some in large.chunks(1).chain(small.chunks(DOCUMENTS_AT_ONCE)) {
            let surveys = (some.par_iter())
                .map_init(Addresses::default, |known, &(entry, step)| {
                    Ok((Survey::of(update, entry, known)?, step))
                });
            for (survey, step) in surveys.collect::<Result<Vec<_>>>()? {
                for hash in survey.0 {
                    *self.counts.entry(hash).or_default() += step;
                }
            }
        }
        self.counts.retain(|_, count| *count > 0);
        self.at = Some(update.snapshot.id);
        Ok(())
    }

    fn has(&self, mention: Mention<'_>) -> bool {
        self.counts.contains_key(&mention.hash())
    }

    /// Those of `files` that a script is given, or that only a script could have asked for.
    pub fn read_by_scripts<'a>(
        &self,
        update: &Update<'_>,
        mut files: Vec<&'a Entry>,
    ) -> Vec<&'a Entry> {
        let entries = || update.catalogue.values().map(|it| &**it);
        let documents = Vec::from_iter(entries().filter(is_document));
        let viewers: Vec<String> = (documents.into_par_iter())
            .filter_map(|entry| recorded_address(&entry.answer.url))
            .filter(|address| self.has(Mention::Viewer(address)))
            .collect();
        let redirects: BTreeMap<String, String> = entries()
            .filter_map(|entry| {
                let target = recorded_address(entry.redirect()?)?;
                Some((recorded_address(&entry.answer.url)?, target))
            })
            .collect();
        let mut aliases: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
        for (source, target) in &redirects {
            let hops = std::iter::successors(Some(target), |hop| redirects.get(*hop));
            for hop in hops.take(MOST_REDIRECTS) {
                aliases.entry(hop).or_default().push(source);
            }
        }
        files.retain(|entry| {
            let Some(own) = recorded_address(&entry.answer.url) else {
                return false;
            };
            let addresses = || (aliases.get(&own).into_iter().flatten().copied()).chain([&own]);
            // A file that lost its links, and that no crawl has asked for since, is no script's.
            let is_left_over = entry.orphan && entry.unconfirmed.is_some();
            addresses().any(|address| self.is_given(address, &viewers))
                || !(is_left_over || addresses().any(|address| self.is_linked(address, entry)))
        });
        files
    }

    fn is_given(&self, address: &str, viewers: &[String]) -> bool {
        let name = file_name(address);
        (!name.is_empty() && self.has(Mention::Named(&name)))
            || (!viewers.is_empty() && self.has(Mention::Listed(&name)))
            || (viewers.iter()).any(|viewer| self.has(Mention::Together(viewer, address)))
    }

    /// A page can only preload a PDF, and only pictures and films are loaded lazily.
    fn is_linked(&self, address: &str, entry: &Entry) -> bool {
        let media_type = entry.answer.media_type.as_str();
        let may_be_lazy = media_type.starts_with("image/") || media_type.starts_with("video/");
        entry.key.is_opened()
            && (self.has(Mention::Opened(address))
                || (media_type != "application/pdf" && self.has(Mention::Loaded(address)))
                || (may_be_lazy && self.has(Mention::Deferred(address))))
    }
}

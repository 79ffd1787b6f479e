//! All that an archive holds, for a purge to search.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::document::{Kind, may_be_document};
use crate::error::{AtPath, Result};
use crate::format::{Answer, Body, CrawlerRecord, Entry, MediaType, Notes, Snapshot};
use crate::redact::{Contents, Edit, LARGEST_READ, Outcome};
use crate::snapshot::Share;
use crate::store::{Bytes, Catalogue, Histories, Site};

/// What one snapshot brought.
pub(super) struct Holding<'a> {
    pub snapshot: Snapshot,
    /// An amendment replaced it, and kept it.
    pub is_replaced: bool,
    /// With no answers.
    pub facts: Share,
    pub lines: Vec<Entry>,
    records: Vec<CrawlerRecord>,
    histories: &'a Histories,
}

/// A body, and the URL or the crawler's name that it goes by.
pub(super) struct Held<'a> {
    pub name: &'a str,
    pub body: &'a Body,
    pub media_type: &'a MediaType,
    pub bytes: Bytes,
    answer: Option<&'a Answer>,
}

/// Goes through a site's snapshots, oldest first, and then those that its amendments have kept.
pub(super) fn for_each(
    site: &Site,
    mut visit: impl FnMut(Holding<'_>) -> Result<()>,
) -> Result<()> {
    let histories = Histories::of(site)?;
    let amendments = site.amendments()?;
    let kept = amendments.iter().map(|own| site.replaced_by(own.number));
    for (index, own) in [Ok(site.clone())].into_iter().chain(kept).enumerate() {
        let own = own?;
        for snapshot in own.snapshots()? {
            let facts =
                Share::of_snapshot(&own, snapshot.clone(), &Catalogue::default(), |own| own);
            visit(Holding {
                is_replaced: index > 0,
                facts: facts?,
                lines: own.changes(snapshot.id)?.collect::<Result<_>>()?,
                records: own.crawler_records(&snapshot)?,
                snapshot,
                histories: &histories,
            })?;
        }
    }
    Ok(())
}

impl Holding<'_> {
    /// Those that this snapshot was the first to log.
    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        (self.lines.iter().flat_map(Entry::answers)).filter(|own| own.snapshot == self.snapshot.id)
    }

    /// Empty if it is no longer kept.
    pub fn bytes(&self, body: &Body) -> Bytes {
        self.histories.bytes(body).unwrap_or_default()
    }

    pub fn records(&self) -> &[CrawlerRecord] {
        &self.records
    }

    pub fn bodies(&self) -> Vec<Held<'_>> {
        let answers = self.answers().map(|own| Held {
            name: &own.url,
            body: &own.body,
            media_type: &own.media_type,
            bytes: self.bytes(&own.body),
            answer: Some(own),
        });
        let records = self.records.iter().map(|own| Held {
            name: &own.uri,
            body: &own.body,
            media_type: &own.media_type,
            bytes: self.bytes(&own.body),
            answer: None,
        });
        (answers.chain(records))
            .filter(|own| own.body.size > 0)
            .collect()
    }

    /// How a report names the snapshot.
    pub fn name(&self) -> String {
        format!("snapshot {} of {}", self.snapshot.id, self.snapshot.site)
    }
}

impl Held<'_> {
    /// As [`Contents::edit`], and a PDF's text is read too.
    pub fn search(&self, edits_of: &mut dyn FnMut(&str) -> Vec<Edit>) -> Result<Outcome> {
        if self.body.size > LARGEST_READ {
            return Ok(Outcome {
                is_unread: true,
                ..Outcome::default()
            });
        }
        let bytes = self.bytes.to_vec()?;
        let charset = self.answer.and_then(|own| own.charset.as_deref());
        let mut outcome = Contents::edit(&bytes, Kind::of(self.media_type), charset, edits_of);
        let document = self.answer.filter(|own| may_be_document(&own.media_type));
        if let Some(answer) = document.filter(|_| outcome.edited.is_none())
            && let Some(read) = self.bytes.text(answer)?
        {
            outcome.is_left |= !edits_of(&format!("{}\n{}", read.title, read.text)).is_empty();
            // An office file's pictures stay unread.
            if !bytes.starts_with(b"PK") {
                outcome.is_unread = read.flaw.is_some();
            }
        }
        // There is nothing in a font to look at.
        outcome.is_unread &= !self.media_type.as_str().starts_with("font/");
        Ok(outcome)
    }
}

/// Names the files under `root` that `has_it`, going by their path from there and their content.
pub(super) fn search_files(
    root: &Path,
    is_searched: impl Fn(&str) -> bool,
    has_it: impl Fn(&str, &[u8]) -> bool + Sync,
    findings: &mut Findings,
) -> Result<()> {
    let mut files = Vec::new();
    for entry in WalkDir::new(root) {
        let entry = entry.reading(root)?;
        let location = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let location = location.to_string_lossy().replace('\\', "/");
        if entry.file_type().is_file() && is_searched(&location) {
            let size = entry.metadata().reading(entry.path())?.len();
            match size > LARGEST_READ {
                true => findings.add(super::UNREAD, location),
                false => files.push((location, entry.into_path())),
            }
        }
    }
    let found = files.par_iter().map(|(location, path)| {
        Ok(has_it(location, &fs::read(path).reading(path)?).then_some(location))
    });
    for location in found.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        findings.add("a file in the archive's folder still has it", location);
    }
    Ok(())
}

/// Notes that name each subject once, however many versions it has.
#[derive(Default)]
pub(super) struct Findings(BTreeSet<(&'static str, String)>);

impl Findings {
    pub fn add(&mut self, kind: &'static str, subject: impl ToString) {
        self.0.insert((kind, subject.to_string()));
    }

    pub fn notes(&self, is_wanted: impl Fn(&str) -> bool) -> Notes {
        let mut notes = Notes::default();
        for (kind, subject) in self.0.iter().filter(|(kind, _)| is_wanted(kind)) {
            notes.add(kind, subject);
        }
        notes
    }
}

//! What one snapshot changed, in the order in which a reader cares: edits, then pages that came,
//! went or moved, then images, and last what no editor of a page did.
//!
//! Every URL that was added, changed or deleted is in exactly one section.

mod answers;
mod bundled;
mod crawler;
mod edits;
mod layout;
mod stamps;

use serde::{Deserialize, Serialize};

use super::life::title_of;
use super::templates::readable;
use crate::address::Key;
use crate::document;
use crate::error::Result;
use crate::format::{Entry, Event};
use crate::history::{EditClass, EditCounts, Purpose, Standing, clip};
use crate::reconcile::parsable_kind;
use crate::store::{Change, Update};
pub(super) use bundled::write_bundled;
pub(super) use edits::{Edit, Edits};

/// With fewer stamped pages than this, a rule is not worth its risk.
const LEAST_PAGES_FOR_A_RULE: usize = 5;
const SAMPLED_PAGES: usize = 24;
const LARGEST_SAMPLED_PAGE: u64 = 512 << 10;
const MOST_HEADLINES: usize = 3;
const LONGEST_HEADLINE: usize = 60;

/// How many URLs a snapshot's report has of each kind.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    #[serde(flatten)]
    pub edits: EditCounts,
    pub added: u64,
    pub deleted: u64,
    pub moved: u64,
    pub unconfirmed: u64,
}

#[derive(Default)]
pub(super) struct Findings<'a> {
    folds: &'a [edits::Fold],
    all_edits: &'a [Edit<'a>],
    edited: Vec<&'a Edit<'a>>,
    lists: Vec<&'a Edit<'a>>,
    shared: Vec<&'a Edit<'a>>,
    added: Vec<&'a Change>,
    deleted: Vec<&'a Change>,
    /// Each is the change at the new URL. One that was edited too is among the edits.
    moved: Vec<&'a Change>,
    images: Vec<&'a Change>,
    files: Vec<&'a Change>,
    restyled: Vec<&'a Change>,
    /// URLs that this crawl was the first not to confirm.
    doubted: Vec<&'a Change>,
    pub tally: Tally,
}

/// The entry of the file that a change is about.
fn subject(change: &Change) -> &Entry {
    let gone = (change.before.as_deref()).filter(|_| change.entry.file().is_none());
    gone.unwrap_or(&change.entry)
}

impl<'a> Findings<'a> {
    pub fn of(update: &Update<'a>, edits: &'a Edits<'a>) -> Self {
        let mut findings = Self {
            folds: &edits.folds,
            all_edits: &edits.all,
            ..Self::default()
        };
        if update.snapshot.suspect.is_some() {
            return findings;
        }
        for change in update.changes {
            let arrival = (change.moved_to.as_ref()).and_then(|key| change_of(update, key));
            // A page that was merged into another has no row at its destination.
            if change.moved_from.is_some() || arrival.is_none_or(|it| it.moved_from.is_none()) {
                findings.place(change, edits.at(&change.entry.key));
            }
        }
        for section in [&mut findings.added, &mut findings.deleted] {
            section.sort_by_key(|change| Purpose::of(subject(change)));
        }
        let tally = &mut findings.tally;
        tally.added = findings.added.len() as u64;
        tally.deleted = findings.deleted.len() as u64;
        tally.unconfirmed = update.snapshot.counts.unconfirmed;
        tally.edits.lists = findings.lists.len() as u64;
        tally.edits.other_files = findings.files.len() as u64;
        findings
    }

    fn place(&mut self, change: &'a Change, edit: Option<&'a Edit<'a>>) {
        let (purpose, has_moved) = (Purpose::of(subject(change)), change.moved_from.is_some());
        let is_doubted = |entry: &Entry| Standing::of(entry).doubt.is_some();
        if !has_moved && !matches!(change.event, Event::Added | Event::Changed | Event::Deleted) {
            let was_confirmed = change.before.as_deref().is_some_and(|it| !is_doubted(it));
            if was_confirmed && is_doubted(&change.entry) && change.entry.file().is_some() {
                self.doubted.push(change);
            }
            return;
        }
        if purpose == Purpose::Machinery && edit.is_none() {
            return self.files.push(change);
        }
        self.tally.moved += u64::from(has_moved);
        let Some(edit) = edit else {
            return match change.event {
                _ if has_moved => self.moved.push(change),
                Event::Deleted => self.deleted.push(change),
                _ => self.added.push(change),
            };
        };
        let is_media = (edit.versions.iter()).all(|it| Purpose::of(it) >= Purpose::Media);
        let counts = &mut self.tally.edits;
        *match edit.class {
            _ if is_media => &mut counts.media,
            EditClass::Content => &mut counts.content,
            EditClass::Shared => &mut counts.shared,
            EditClass::Markup => &mut counts.markup,
        } += 1;
        match edit.class {
            _ if is_media => self.images.push(change),
            EditClass::Content if edit.is_list => self.lists.push(edit),
            EditClass::Content => self.edited.push(edit),
            _ if has_moved => self.moved.push(change),
            EditClass::Shared => self.shared.push(edit),
            EditClass::Markup => self.restyled.push(change),
        }
    }

    /// The names of the first few things in the report, by which a reader knows it in the timeline.
    pub fn headlines(&self) -> Vec<String> {
        let changes_of = |edits: &[&'a Edit<'a>]| Vec::from_iter(edits.iter().map(|it| it.change));
        let (edited, lists) = (changes_of(&self.edited), changes_of(&self.lists));
        let sections = [
            &edited,
            &self.added,
            &self.deleted,
            &self.moved,
            &lists,
            &self.images,
        ];
        let name = |Change { entry, before, .. }: &Change| {
            let title = title_of(entry).or_else(|| title_of(before.as_deref()?));
            clip(
                &title.unwrap_or_else(|| readable(entry.key.as_str())),
                LONGEST_HEADLINE,
            )
        };
        let changes = sections.into_iter().flatten().copied();
        changes.take(MOST_HEADLINES).map(name).collect()
    }

    /// How many things the headlines are the first of.
    pub fn newsworthy(&self) -> usize {
        let others = [&self.added, &self.deleted, &self.moved, &self.images];
        self.edited.len() + self.lists.len() + others.map(Vec::len).iter().sum::<usize>()
    }

    /// An `--ignore` rule that would have spared most of the changed pages.
    pub fn ignore_rule(&self, update: &Update<'_>) -> Result<Option<String>> {
        let shared = self.shared.iter().map(|edit| edit.change);
        let routine: Vec<&Change> = shared.chain(self.restyled.iter().copied()).collect();
        let changed = routine.len() + self.edited.len() + self.lists.len();
        if routine.len() < LEAST_PAGES_FOR_A_RULE.max(changed.div_ceil(2)) {
            return Ok(None);
        }
        Ok(stamps::ignore_rule(&sample_sources(update, routine)?))
    }

    /// A stamp that changed in the markup of most pages that changed in nothing else.
    fn markup_stamp(&self, update: &Update<'_>) -> Result<Option<[String; 3]>> {
        if self.restyled.len() < LEAST_PAGES_FOR_A_RULE {
            return Ok(None);
        }
        Ok(stamps::commonest(&sample_sources(
            update,
            self.restyled.clone(),
        )?))
    }
}

/// The old and new source of a few of these pages, evenly spread.
fn sample_sources(update: &Update<'_>, mut changes: Vec<&Change>) -> Result<Vec<(String, String)>> {
    changes.retain(|change| change.entry.answer.body.size <= LARGEST_SAMPLED_PAGE);
    let source = |entry: &Entry| -> Result<String> {
        let answer = &entry.answer;
        let bytes = update.site.read_body(&answer.body)?;
        let decode = |kind| document::decode(&bytes, kind, answer.charset.as_deref());
        Ok(parsable_kind(answer)
            .map(decode)
            .unwrap_or_default()
            .into_owned())
    };
    let every = changes.len().div_ceil(SAMPLED_PAGES).max(1);
    let pairs = (changes.into_iter().step_by(every))
        .filter_map(|change| Some((change.before.as_deref()?, &*change.entry)));
    pairs
        .map(|(old, new)| Ok((source(old)?, source(new)?)))
        .collect()
}

fn change_of<'a>(update: &Update<'a>, key: &Key) -> Option<&'a Change> {
    let position = (update.changes).binary_search_by(|change| change.entry.key.cmp(key));
    update.changes.get(position.ok()?)
}

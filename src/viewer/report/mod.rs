//! What one snapshot changed, in the order in which a reader cares: edits, then pages that came,
//! went or moved, then images and other files, and last what only repeats.
//!
//! Every URL that was added, changed or deleted is in exactly one section.

mod crawler;
mod edits;
mod layout;
mod stamps;
mod words;

use serde::{Deserialize, Serialize};

use super::life::{Happening, clip, title_of};
use super::templates::readable;
use crate::address::Key;
use crate::document;
use crate::error::Result;
use crate::format::{Entry, Event};
use crate::history::Standing;
use crate::reconcile::parsable_kind;
use crate::store::{Change, Update};
use edits::Edits;

/// With fewer stamped pages than this, a rule is not worth its risk.
const LEAST_PAGES_FOR_A_RULE: usize = 5;
const SAMPLED_PAGES: usize = 24;
const LARGEST_SAMPLED_PAGE: u64 = 512 << 10;
const MOST_HEADLINES: usize = 3;
const LONGEST_HEADLINE: usize = 60;

/// How many URLs a snapshot's report has of each kind.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    /// Pages with edits of their own, and changed files that have no text.
    pub edited: u64,
    pub added: u64,
    pub deleted: u64,
    pub moved: u64,
    /// Edits that repeat across pages, however many pages each is on.
    pub folds: u64,
    /// Pages that have such an edit.
    pub folded: u64,
    /// Pages with only other markup.
    pub restyled: u64,
    pub unconfirmed: u64,
}

#[derive(Default)]
pub(super) struct Findings<'a> {
    edits: Edits<'a>,
    added: Vec<&'a Change>,
    deleted: Vec<&'a Change>,
    /// Each is the change at the new URL.
    moved: Vec<&'a Change>,
    images: Vec<&'a Change>,
    files: Vec<&'a Change>,
    restyled: Vec<&'a Change>,
    /// URLs that this crawl was the first not to confirm.
    doubted: Vec<&'a Change>,
    unconfirmed: u64,
}

impl<'a> Findings<'a> {
    pub fn of(update: &Update<'a>) -> Result<Self> {
        let mut findings = Self {
            unconfirmed: update.snapshot.counts.unconfirmed,
            ..Self::default()
        };
        let mut reworded = Vec::new();
        let has_text = |entry: &Entry| entry.file().is_some_and(|file| file.text.is_some());
        let is_doubted = |entry: &Entry| Standing::of(entry).doubt.is_some();
        for change in update.changes {
            let (entry, before) = (&change.entry, change.before.as_deref());
            let is_image = |entry: &Entry| entry.answer.media_type.as_str().starts_with("image/");
            let was_confirmed = before.is_some_and(|before| !is_doubted(before));
            let arrival = (change.moved_to.as_ref()).and_then(|key| change_of(update, key));
            let section = match (change.event, Happening::of(change)) {
                _ if change.moved_from.is_some() => &mut findings.moved,
                // A page that was merged into another has no row at its destination.
                _ if arrival.is_some_and(|it| it.moved_from.is_some()) => continue,
                (Event::Deleted, _) => &mut findings.deleted,
                (Event::Added, _) => &mut findings.added,
                (Event::Changed, _) if is_image(entry) && before.is_some_and(is_image) => {
                    &mut findings.images
                }
                (_, Happening::Restyled) => &mut findings.restyled,
                (Event::Changed, _) if has_text(entry) && before.is_some_and(has_text) => {
                    &mut reworded
                }
                (Event::Changed, _) => &mut findings.files,
                _ if is_doubted(entry) && was_confirmed && entry.file().is_some() => {
                    &mut findings.doubted
                }
                _ => continue,
            };
            section.push(change);
        }
        // Pages and documents come before the stylesheets and scripts that serve them.
        for section in [
            &mut findings.added,
            &mut findings.deleted,
            &mut findings.files,
        ] {
            section.sort_by_key(|change| {
                let shown = change
                    .before
                    .as_deref()
                    .filter(|_| change.entry.file().is_none());
                let media_type = &shown.unwrap_or(&change.entry).answer.media_type;
                (
                    !media_type.is_page(),
                    media_type.as_str() != "application/pdf",
                )
            });
        }
        findings.edits = Edits::of(update, &reworded)?;
        Ok(findings)
    }

    fn only_repeated(&self) -> impl Iterator<Item = &edits::EditedPage<'a>> {
        (self.edits.pages.iter()).filter(|page| page.has_only_repeated_edits())
    }

    pub fn tally(&self) -> Tally {
        let repeated = self.only_repeated().count();
        let edited = self.edits.pages.len() - repeated + self.images.len() + self.files.len();
        let folded = (self.edits.pages.iter()).filter(|page| !page.folds.is_empty());
        Tally {
            edited: edited as u64,
            added: self.added.len() as u64,
            deleted: self.deleted.len() as u64,
            moved: self.moved.len() as u64,
            folds: self.edits.folds.len() as u64,
            folded: folded.count() as u64,
            restyled: self.restyled.len() as u64,
            unconfirmed: self.unconfirmed,
        }
    }

    /// The names of the first few things in the report, by which a reader knows it in the timeline.
    pub fn headlines(&self) -> Vec<String> {
        let edited = (self.edits.pages.iter()).filter(|page| !page.has_only_repeated_edits());
        let others = [
            &self.added,
            &self.deleted,
            &self.moved,
            &self.images,
            &self.files,
        ];
        let name = |Change { entry, before, .. }: &Change| {
            let title = title_of(entry).or_else(|| title_of(before.as_deref()?));
            clip(
                &title.unwrap_or_else(|| readable(entry.key.as_str())),
                LONGEST_HEADLINE,
            )
        };
        let changes = (edited.map(|page| page.change)).chain(others.into_iter().flatten().copied());
        changes.take(MOST_HEADLINES).map(name).collect()
    }

    /// An `--ignore` rule that would have spared most of the changed pages.
    pub fn ignore_rule(&self, update: &Update<'_>) -> Result<Option<String>> {
        let repeated = self.only_repeated().map(|page| page.change);
        let routine: Vec<&Change> = repeated.chain(self.restyled.iter().copied()).collect();
        let changed = self.edits.pages.len() + self.restyled.len();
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

//! One URL of a site, before and after a snapshot.

use std::sync::Arc;

use super::Received;
use crate::address::{ArchivePath, Key};
use crate::document::{Kind, LARGEST_PARSED};
use crate::format::{Answer, Deletion, Digest, Doubt, Entry, SnapshotId, State};
use crate::store::{Bytes, Head, Link, LinkGraph, SpooledDocument};

#[derive(Debug)]
pub(crate) struct Row<'a> {
    pub key: Key,
    pub before: Option<&'a Entry>,
    /// In a bundle, its entry in the archive, which knows how old and how sure its file is.
    pub exported: Option<&'a Entry>,
    pub fate: Fate,
    /// The crawl's answer, if it replaces that of `before`.
    pub adopted: Option<Box<Received>>,
    /// The crawl's answers that do not count, yet bring something that the record lacks.
    pub others: Vec<Received>,
    /// The crawl's best answer, if it is not adopted: a failure, or the same again.
    pub unadopted: Option<Box<Received>>,
    pub parsed: Option<Box<ParsedRow>>,
    pub orphan: bool,
    /// The folder and path of its file after this snapshot.
    pub file: Option<(SnapshotId, ArchivePath)>,
    /// The row that stores its file for it: that of `dir/`, or one with the same large body.
    pub guest_of: Option<usize>,
    /// Its file's path belongs to another URL (rule N10).
    pub is_shared: bool,
}

/// What the crawl means for a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    NewVersion,
    /// New bytes that differ from the last only in ignored text.
    Ignored,
    NewRedirect,
    /// It never led anywhere, and fails in a new way, or is not believed for this reason.
    NewError(Option<Doubt>),
    /// The same file or redirect as before.
    Confirmed,
    /// Its file or redirect stands for want of better.
    Doubted(Doubt),
    Deleted(Deletion),
    /// It led nowhere before, and still does.
    StillAbsent,
}

/// What parsing found in a row's document.
#[derive(Debug)]
pub(crate) struct ParsedRow {
    pub document: SpooledDocument,
    /// Aligned with the outline's references.
    pub links: Box<[Link]>,
    pub title: Option<Arc<str>>,
    /// That of the title and the visible text.
    pub text: Option<Digest>,
}

impl Row<'_> {
    /// The answer that counts after this snapshot.
    pub fn answer(&self) -> Option<&Answer> {
        let adopted = self.adopted.as_ref().map(|received| &received.answer);
        adopted.or(self.before.map(|entry| &entry.answer))
    }

    /// The best answer that the crawl got.
    pub fn received(&self) -> Option<&Received> {
        self.adopted.as_deref().or(self.unadopted.as_deref())
    }

    /// The bytes of one of its answers, from wherever they are cheapest to read.
    pub fn bytes_of(&self, answer: &Answer, head: &Head) -> Bytes {
        let is_same = |own: &&Received| own.answer.body.sha256 == answer.body.sha256;
        let at_hand = self.received().filter(is_same).map(|own| &own.bytes);
        at_hand.cloned().unwrap_or_else(|| head.bytes(&answer.body))
    }

    /// The state from before, if it goes on.
    fn kept_state(&self) -> Option<&State> {
        let is_kept = matches!(self.fate, Fate::Confirmed | Fate::Doubted(_));
        self.before.filter(|_| is_kept).map(|entry| &entry.state)
    }

    /// The answer that its file shows after this snapshot, if it has a file.
    pub fn shown(&self) -> Option<&Answer> {
        let has_file = matches!(self.fate, Fate::NewVersion | Fate::Ignored)
            || matches!(self.kept_state(), Some(State::File(_)));
        self.answer().filter(|_| has_file)
    }

    /// Where it redirects to after this snapshot.
    pub fn redirect(&self) -> Option<&Arc<str>> {
        match (self.fate, self.kept_state()) {
            (Fate::NewRedirect, _) => self.adopted.as_ref()?.redirect.as_ref(),
            (_, Some(State::Redirect(target))) => Some(target),
            _ => None,
        }
    }

    pub fn stands(&self) -> bool {
        self.shown().is_some() || self.redirect().is_some()
    }

    /// The snapshot in which the file or redirect that it has after snapshot `id` began.
    pub fn since(&self, id: SnapshotId) -> SnapshotId {
        let is_new = matches!(self.fate, Fate::NewVersion | Fate::NewRedirect);
        (self.exported.or(self.before.filter(|_| !is_new))).map_or(id, |entry| entry.since)
    }

    pub fn had_file(&self) -> bool {
        self.before.is_some_and(|entry| entry.file().is_some())
    }

    /// Whether this row's file is written to the folder of snapshot `id`.
    pub fn is_stored_in(&self, id: SnapshotId) -> bool {
        self.guest_of.is_none() && self.file.as_ref().is_some_and(|(folder, _)| *folder == id)
    }

    pub fn links_before<'g>(&self, graph: &'g LinkGraph) -> &'g [Link] {
        graph.links.get(&self.key).map_or(&[], |links| links)
    }

    pub fn links_now<'g>(&'g self, graph: &'g LinkGraph) -> &'g [Link] {
        match (&self.parsed, self.shown()) {
            (_, None) => &[],
            (Some(parsed), _) => &parsed.links,
            // A document too large to parse may still have the links that it had.
            (None, Some(answer)) if Kind::of(&answer.media_type).is_some() => {
                self.links_before(graph)
            }
            (None, Some(_)) => &[],
        }
    }
}

/// The kind of an answer that has links or text, and is within the limit for finding them.
pub(crate) fn parsable_kind<S>(answer: &Answer<S>) -> Option<Kind> {
    Kind::of(&answer.media_type).filter(|_| answer.body.size <= LARGEST_PARSED)
}

/// The kind of an answer whose stored file may differ from its bytes.
pub(crate) fn rewritable_kind<S>(answer: &Answer<S>) -> Option<Kind> {
    parsable_kind(answer).filter(|kind| kind.may_be_rewritten())
}

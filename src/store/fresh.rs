//! What an import has just read and parsed, so that the makers of derived files need not do it again.

use std::io;

use crate::address::Key;
use crate::document::Outline;
use crate::error::Result;
use crate::format::{Digest, Entry, SnapshotId};
use crate::spool::{Spool, Spooled, spool_error};

/// A document's outline and then its visible text, in the spool.
#[derive(Clone, Debug)]
pub(crate) struct SpooledDocument {
    bytes: Spooled,
    outline_length: u64,
}

impl SpooledDocument {
    pub fn new(spool: &Spool, outline: &Outline, text: &str) -> Result<Self> {
        let outline =
            postcard::to_stdvec(outline).map_err(|cause| spool_error(io::Error::other(cause)))?;
        Ok(Self {
            bytes: spool.put_all(&[&outline, text.as_bytes()])?,
            outline_length: outline.len() as u64,
        })
    }

    pub fn outline(&self) -> Result<Outline> {
        postcard::from_bytes(&self.bytes.slice(0, self.outline_length).to_vec()?)
            .map_err(|cause| spool_error(io::Error::other(cause)))
    }

    pub fn text(&self) -> Result<String> {
        String::from_utf8(self.bytes.slice(self.outline_length, u64::MAX).to_vec()?)
            .map_err(|cause| spool_error(io::Error::other(cause)))
    }
}

/// Parsed documents in the order of their keys, each with the snapshot that logged its answer.
#[derive(Debug, Default)]
pub(crate) struct FreshDocuments(pub Vec<(Key, SnapshotId, SpooledDocument)>);

impl FreshDocuments {
    pub fn outline(&self, entry: &Entry) -> Result<Option<Outline>> {
        self.of(entry).map(SpooledDocument::outline).transpose()
    }

    pub fn text(&self, entry: &Entry) -> Result<Option<String>> {
        self.of(entry).map(SpooledDocument::text).transpose()
    }

    fn of(&self, entry: &Entry) -> Option<&SpooledDocument> {
        let found = self.0.binary_search_by(|(key, ..)| key.cmp(&entry.key));
        let (_, logged_in, document) = &self.0[found.ok()?];
        (*logged_in == entry.answer.snapshot).then_some(document)
    }
}

/// Bodies that are still in the spool, where they need no unpacking and no check.
#[derive(Debug, Default)]
pub(crate) struct FreshBodies(Vec<(Digest, Spooled)>);

impl FreshBodies {
    pub fn new(mut bodies: Vec<(Digest, Spooled)>) -> Self {
        bodies.retain(|(_, bytes)| bytes.len() > 0 && bytes.location().is_none());
        bodies.sort_unstable_by_key(|(digest, _)| *digest);
        Self(bodies)
    }

    pub(super) fn get(&self, digest: Digest) -> Option<&Spooled> {
        let found = self.0.binary_search_by_key(&digest, |(own, _)| *own);
        Some(&self.0[found.ok()?].1)
    }
}

//! How progress and warnings reach the caller. The library never prints.

/// A step of a long operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading sources, counted in bytes.
    Reading,
    /// Finding the links and text of documents, counted in documents.
    Scanning,
    /// Writing files, counted in files.
    Storing,
    /// Making derived files, counted in snapshots.
    Indexing,
    /// Checking the record, counted in bytes.
    Verifying,
    /// Copying out of the archive, counted in files for a bundle and in snapshots for a history.
    Exporting,
    /// Writing a copy of the archive, counted in bytes.
    Copying,
}

/// Receives progress and warnings, from any thread.
pub trait Monitor: Sync {
    /// A stage of `total` units of work begins, and ends the one before it.
    fn begin(&self, _stage: Stage, _total: u64) {}

    /// More of the current stage is done.
    fn advance(&self, _units: u64) {}

    /// Something that the user should know, and that does not stop the operation.
    fn warn(&self, _message: &str) {}
}

/// A [`Monitor`] that ignores everything.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Monitor for Silent {}

//! What an import did.

use std::collections::HashSet;
use std::path::PathBuf;

use super::alerts::Alert;
use super::amend::AmendReport;
use super::hidden::HiddenEdits;
use crate::address::SiteName;
use crate::error::Error;
use crate::snapshot::{Share, SnapshotReport};

/// What became of each source.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ImportReport {
    /// The snapshots that were added, in the order of their crawls.
    pub snapshots: Vec<SnapshotReport>,
    /// Sources that the archive already had.
    pub already_imported: Vec<PathBuf>,
    /// Sources that were passed over, and why.
    pub skipped: Vec<(PathBuf, String)>,
    /// Why crawls were refused. Each stopped its own site and left it as it was; others went on.
    pub refused: Vec<Error>,
    /// What the snapshots did to pages that their sites watch. A dry run has none.
    pub alerts: Vec<Alert>,
    /// The sites that had no new crawl, and now remember the options.
    pub settings_changed: Vec<SiteName>,
    /// Options that a site remembers were given, and no source told which site.
    pub options_unused: bool,
    /// In a dry run, what its new `ignore` patterns would hide.
    pub hidden_edits: Vec<HiddenEdits>,
    /// The amendments that put older crawls in their place. `snapshots` has those crawls too.
    pub amendments: Vec<AmendReport>,
    /// Shares that are to be inserted.
    pub(super) late: Vec<Share>,
}

impl ImportReport {
    /// Notes what became of a share from `sources`.
    pub(super) fn add(&mut self, added: Option<SnapshotReport>, sources: Vec<PathBuf>) {
        match added {
            Some(added) => self.snapshots.push(added),
            None => self.already_imported.extend(sources),
        }
    }

    /// Lists a source as already imported only once, and only if it brought nothing new.
    pub(super) fn finish(mut self) -> Self {
        let snapshots = self.snapshots.iter();
        let mut named: HashSet<PathBuf> = snapshots.flat_map(|own| own.sources.clone()).collect();
        (self.already_imported).retain(|path| named.insert(path.clone()));
        self
    }
}

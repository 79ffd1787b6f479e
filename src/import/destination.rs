//! Where the shares of an import go.

use std::collections::btree_map::{BTreeMap, Entry};

use super::amend;
use super::heads::Heads;
use super::hidden::Hiding;
use super::remembering::sites_concerned;
use super::report::ImportReport;
use super::run::Run;
use crate::address::SiteName;
use crate::error::Result;
use crate::snapshot::{self, Share, SnapshotReport, root};
use crate::store::{Site, SiteLock};

pub(super) trait Destination {
    /// Called before the sources are looked at.
    fn prepare(&mut self, _: &Run<'_>) -> Result<()> {
        Ok(())
    }

    /// Keeps other writers from `site` until another site is reserved, waiting for them if need be.
    fn reserve(&mut self, _site: &SiteName, _: &Run<'_>) -> Result<()> {
        Ok(())
    }

    /// Called with each site of an archive that is rebuilt, before its snapshots come.
    fn inherit(&mut self, old: &Site, run: &Run<'_>) -> Result<()> {
        amend::inherit(run, old, false)
    }

    /// `None` means that the site has this share already.
    fn add(
        &mut self,
        share: Share,
        heads: &mut Heads,
        run: &Run<'_>,
    ) -> Result<Option<SnapshotReport>>;
}

/// The archive itself.
#[derive(Default)]
pub(super) struct Writing {
    reserved: Option<SiteLock>,
}

impl Destination for Writing {
    fn prepare(&mut self, run: &Run<'_>) -> Result<()> {
        root::recover_sites(&run.archive)
    }

    fn inherit(&mut self, old: &Site, run: &Run<'_>) -> Result<()> {
        self.reserved = None;
        amend::inherit(run, old, true)
    }

    fn reserve(&mut self, site: &SiteName, run: &Run<'_>) -> Result<()> {
        self.reserved = None;
        self.reserved = Some(SiteLock::wait_for(&run.archive, site, run.monitor)?);
        Ok(())
    }

    fn add(
        &mut self,
        share: Share,
        heads: &mut Heads,
        run: &Run<'_>,
    ) -> Result<Option<SnapshotReport>> {
        let lock = match &self.reserved {
            Some(lock) => lock,
            None => &SiteLock::take(&run.archive, &share.site)?,
        };
        let mut head = heads.take(run.archive.site(&share.site)?)?;
        let added = snapshot::add(share, &mut head, lock, &run.spool, run.monitor)?;
        run.archive.keep_site(&head.site, lock);
        run.met.site(head.site.name());
        heads.keep(head, true);
        Ok(added)
    }
}

/// Memory alone.
#[derive(Default)]
pub(super) struct DryRun {
    hiding: BTreeMap<SiteName, Hiding>,
}

impl DryRun {
    fn hiding(&mut self, site: &SiteName, run: &Run<'_>) -> Result<&mut Hiding> {
        Ok(match self.hiding.entry(site.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Hiding::new(run.archive.site(site)?, &run.options.ignore)?)
            }
        })
    }

    /// Reports the edits that new `ignore` patterns would hide.
    pub fn finish(mut self, run: &Run<'_>, report: &mut ImportReport) -> Result<()> {
        for site in sites_concerned(run, report)? {
            self.hiding(&site, run)?;
        }
        for hiding in self.hiding.into_values() {
            report.hidden_edits.extend(hiding.finish()?);
        }
        Ok(())
    }
}

impl Destination for DryRun {
    fn add(
        &mut self,
        share: Share,
        heads: &mut Heads,
        run: &Run<'_>,
    ) -> Result<Option<SnapshotReport>> {
        let hiding = self.hiding(&share.site, run)?;
        let mut head = heads.take(run.archive.site(&share.site)?)?;
        let added = snapshot::preview(share, &mut head, &run.spool, run.monitor, |pair| {
            hiding.consider(pair, false)
        });
        // It has the snapshots before this one, which are nowhere else.
        heads.keep(head, true);
        added
    }
}

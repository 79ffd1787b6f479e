//! Corrections to a site's record. `amend` and `import --insert` are the only ways to change it.
//!
//! Each is one mechanism: the site's snapshots from the first one affected are retold as shares
//! (`retelling`), changed as the `correction` says, and imported into a draft beside the site,
//! which then takes their place. `outcome` compares the two for a dry run.

mod correction;
mod inheritance;
mod misfiled;
mod outcome;
mod purge;
mod retelling;

use std::sync::Arc;

use serde::Serialize;

pub use correction::Correction;
pub(super) use inheritance::inherit;
pub use outcome::Altered;
pub use purge::PurgeReport;

use self::correction::Recast;
use self::outcome::Comparing;
use super::batch::Batch;
use super::destination::{Destination, Writing};
use super::options::ImportOptions;
use super::report::ImportReport;
use super::run::Run;
use crate::address::SiteName;
use crate::error::{Error, Result};
use crate::format::{
    Action, Amendment, Digest, FORMAT_VERSION, Replaced, SOFTWARE, SnapshotId, layout,
};
use crate::history::worded_amendment;
use crate::language::Language;
use crate::monitor::Monitor;
use crate::snapshot::{self, Share, SnapshotReport, root};
use crate::store::{Archive, Site, SiteDraft, SiteLock, Transaction};

/// How to amend. Start from `AmendOptions::default()` and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AmendOptions {
    /// Why. It goes on the record, and readers see it.
    pub reason: String,
    /// The site, by its folder, its host or a URL. It may be left out if the archive has only one,
    /// or if the correction is of no single snapshot and is meant for every site.
    pub site: Option<String>,
    /// Says what would change, and writes nothing.
    pub dry_run: bool,
}

/// One amendment that was made, or that a dry run would make.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AmendReport {
    /// The site's folder.
    pub site: SiteName,
    /// Which of the site's amendments it is, from 1.
    pub number: u32,
    /// What was done, in words.
    pub action: String,
    /// The snapshots that it replaces, with their seals.
    pub replaced: Vec<(SnapshotId, Digest)>,
    /// The snapshots that take their place.
    pub snapshots: Vec<SnapshotReport>,
    /// What a reader would see differently. Only a dry run works this out.
    pub altered: Vec<Altered>,
}

impl Archive {
    /// Corrects a site's record in place, and logs the correction there.
    ///
    /// Each site is amended whole or not at all. Snapshots before the first one affected keep their
    /// seals, and [`verify`](crate::verify) still answers for those that were replaced.
    pub fn amend(
        &self,
        correction: &Correction,
        options: &AmendOptions,
        monitor: &dyn Monitor,
    ) -> Result<Vec<AmendReport>> {
        let purged = match correction {
            Correction::Remove(pattern) => self.remove_urls(pattern, options, monitor)?,
            Correction::Redact(text) => self.redact_text(text, options, monitor)?,
            _ => {
                return self.amending(options, monitor, |run, reports| {
                    let plan = |site: &Site| correction.recast(site).map(Some);
                    (correction.sites(self, options.site.as_deref())?.iter())
                        .try_for_each(|name| amend(run, name, options.reason.trim(), plan, reports))
                });
            }
        };
        for (kind, _, subjects) in purged.left.iter().chain(purged.unread.iter()) {
            subjects.for_each(|subject| monitor.warn(&format!("{subject}: {kind}")));
        }
        for (word, count) in &purged.longer_words {
            monitor.warn(&format!("{word}: a longer word that has the text: {count}"));
        }
        Ok(purged.amendments)
    }

    /// Has `work` make amendments, and then brings the root's files up to date.
    fn amending(
        &self,
        options: &AmendOptions,
        monitor: &dyn Monitor,
        work: impl FnOnce(&Run<'_>, &mut Vec<AmendReport>) -> Result<()> + Send,
    ) -> Result<Vec<AmendReport>> {
        if options.reason.trim().is_empty() {
            return Err(Error::invalid(&options.reason, "a reason: it is empty"));
        }
        let import = ImportOptions {
            dry_run: options.dry_run,
            ..ImportOptions::default()
        };
        Run::start(self, &[], &import, monitor, |run| {
            if !options.dry_run {
                root::recover_sites(&run.archive)?;
            }
            let mut reports = Vec::new();
            let outcome = work(run, &mut reports);
            if !options.dry_run && !reports.is_empty() {
                root::refresh(&run.archive)?;
            }
            outcome.map(|()| reports)
        })
    }
}

/// Inserts the crawls that an import found too old to append.
pub(super) fn insert_late(run: &Run<'_>, report: &mut ImportReport) {
    let (late, reason) = (
        std::mem::take(&mut report.late),
        "older crawls were imported",
    );
    let errors = insert(run, late, reason, &mut report.amendments);
    report.refused.extend(errors);
    for amendment in &report.amendments {
        let folder = run.archive.folder_of(&amendment.site);
        let is_new = |own: &&SnapshotReport| own.sources != [folder.as_path()];
        (report.snapshots).extend(amendment.snapshots.iter().filter(is_new).cloned());
    }
}

/// Puts shares among the snapshots of their sites, by one amendment for each site.
fn insert(
    run: &Run<'_>,
    shares: Vec<Share>,
    reason: &str,
    reports: &mut Vec<AmendReport>,
) -> Vec<Error> {
    let mut by_site = std::collections::BTreeMap::<SiteName, Vec<Share>>::new();
    for share in shares {
        by_site.entry(share.site.clone()).or_default().push(share);
    }
    let outcomes = by_site.into_iter().map(|(name, shares)| {
        amend(
            run,
            &name,
            reason,
            |site| Recast::inserting(site, shares).map(Some),
            reports,
        )
    });
    outcomes.filter_map(Result::err).collect()
}

/// Makes one amendment, unless it would change nothing.
fn amend(
    run: &Run<'_>,
    name: &SiteName,
    reason: &str,
    plan: impl FnOnce(&Site) -> Result<Option<Recast>>,
    reports: &mut Vec<AmendReport>,
) -> Result<()> {
    let lock = (!run.options.dry_run)
        .then(|| SiteLock::take(&run.archive, name))
        .transpose()?;
    let old = run.archive.site(name)?;
    let Some(mut recast) = plan(&old)? else {
        return Ok(());
    };
    if recast.action == Action::Rejudge {
        recast.untouched = judged_alike(run, &old, reason)?;
        if recast.untouched == old.ids().len() {
            return Ok(());
        }
    }
    lock.as_ref().map(SiteLock::pin_settings).transpose()?;
    let files = lock.as_ref().map(Transaction::begin).transpose()?;
    let draft = draft_of(old, &recast, reason, files.is_none())?;
    let options = ImportOptions {
        dry_run: run.options.dry_run,
        ..ImportOptions::default()
    };
    let drafting = run.on(run.archive.with_draft(Arc::clone(&draft)), &options);
    if files.is_some() {
        snapshot::remake(&SiteLock::take(&drafting.archive, name)?, run.monitor)?;
    }

    let (mut writing, mut comparing) = (Writing::default(), Comparing::default());
    let destination: &mut dyn Destination = if files.is_some() {
        &mut writing
    } else {
        &mut comparing
    };
    let (is_insertion, replaced) = (recast.is_insertion(), draft.amendment.replaced.clone());
    let mut strays = Vec::new();
    let shares = recast.shares(&draft.old, run, &mut strays);
    let mut made = Batch::new(&drafting, destination, &|_| Ok(None)).add_all(shares)?;
    if let Some(error) = made.refused.drain(..).next() {
        return Err(error);
    }
    if is_insertion && made.snapshots.len() <= replaced.len() {
        return Ok(());
    }
    // The sites that these belong to get them before this one gives them up.
    if let Some(error) = insert(run, strays, reason, reports).into_iter().next() {
        return Err(error);
    }
    let altered = match files {
        Some(files) => files
            .swap_in(&draft, &drafting.archive.site(name)?)
            .map(|()| Vec::new())?,
        None => comparing.against(&draft.old, replaced.len())?,
    };
    reports.push(AmendReport {
        site: name.clone(),
        number: draft.amendment.number,
        action: worded_amendment(Language::ENGLISH, &draft.amendment.action),
        replaced: replaced.iter().map(|own| (own.id, own.seal)).collect(),
        snapshots: made.snapshots,
        altered,
    });
    Ok(())
}

/// How many of a site's first snapshots come out as they are when they are judged again.
fn judged_alike(run: &Run<'_>, site: &Site, reason: &str) -> Result<usize> {
    // No snapshot of an older format comes out as it is, so a trial would show nothing.
    if let Some(&first) = site.ids().first()
        && site.snapshot(first)?.format != FORMAT_VERSION
    {
        return Ok(0);
    }
    let recast = Correction::Rejudge.recast(site)?;
    let draft = draft_of(site.clone(), &recast, reason, true)?;
    let options = ImportOptions {
        dry_run: true,
        ..ImportOptions::default()
    };
    let drafting = run.on(run.archive.with_draft(draft), &options);
    let (mut comparing, mut strays) = (Comparing::default(), Vec::new());
    let shares = recast.shares(site, run, &mut strays);
    Batch::new(&drafting, &mut comparing, &|_| Ok(None)).add_all(shares)?;
    comparing.agreeing_with(site)
}

fn draft_of(old: Site, recast: &Recast, reason: &str, is_dry: bool) -> Result<Arc<SiteDraft>> {
    // A dry run must not see what an interrupted import has left in the staging folder.
    let folder = if is_dry { ".sim/none" } else { layout::STAGING };
    Ok(Arc::new(SiteDraft {
        amendment: describe(&old, recast, reason)?,
        reworded: recast.purging.reworded.clone(),
        folder: old.folder().join(folder),
        old,
    }))
}

fn describe(site: &Site, recast: &Recast, reason: &str) -> Result<Amendment> {
    let replaced = site.ids()[recast.untouched..].iter().map(|&id| {
        Ok(Replaced {
            id,
            seal: site.seal(id)?,
        })
    });
    Ok(Amendment {
        format: FORMAT_VERSION,
        software: SOFTWARE.to_owned(),
        number: site.amendments()?.len() as u32 + 1,
        action: recast.action.clone(),
        reason: reason.to_owned(),
        replaced: replaced.collect::<Result<_>>()?,
        previous: match recast.purging.reworded.amendments.last() {
            Some(reworded) => Some(Digest::of(reworded.to_bytes())),
            None => site.last_amendment()?,
        },
    })
}

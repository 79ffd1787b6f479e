//! From sources to shares.
//!
//! `crawl` reads each source, spooling the bodies that are new. For each crawl, `revisits` completes the
//! captures, `sites` finds its sites and `dividing` shares the captures out. `rebuild` makes shares of other archives' snapshots.
//! `batch` puts all of these in a `queue` and hands their `pieces`, in order of time, to a
//! `destination`: the archive, a dry run, or
//! the units of a `cluster`. An `audit` reads the same sources again, and writes nothing.

mod alerts;
mod amend;
mod audit;
mod batch;
mod cluster;
mod destination;
mod dividing;
mod heads;
mod hidden;
mod options;
mod pieces;
mod queue;
mod reach;
mod rebuild;
mod remembering;
mod report;
mod revisits;
mod run;
mod sites;
mod versions;

use std::path::PathBuf;

pub use alerts::Alert;
pub use amend::{Altered, AmendOptions, AmendReport, Correction, PurgeReport};
pub use audit::{AuditGap, AuditReport, AuditRow, AuditedSource};
pub use cluster::{Migration, MigrationPlan, Unit};
pub use hidden::{HiddenEdit, HiddenEdits};
pub use options::ImportOptions;
pub use report::ImportReport;

use self::batch::Batch;
use self::destination::{Destination, DryRun, Writing};
use self::run::Run;
use crate::crawl::{IsHeld, ReadOptions};
use crate::error::Result;
use crate::monitor::Monitor;
use crate::snapshot::root;
use crate::store::{Archive, HeldBodies};

impl Archive {
    /// Imports the crawls in `sources`, which are files or folders to search, in order of date.
    ///
    /// Each snapshot is added whole or not at all. A crawl that is refused is listed in the
    /// report and stops only its own site, so check [`ImportReport::refused`] too.
    ///
    /// The sources may instead be those of a [`Unit`](crate::Unit) of a plan.
    pub fn import(
        &self,
        sources: &[PathBuf],
        options: &ImportOptions,
        monitor: &dyn Monitor,
    ) -> Result<ImportReport> {
        Run::start(self, sources, options, monitor, |run| {
            let (mut writing, mut dry_run) = (Writing::default(), DryRun::default());
            let destination: &mut dyn Destination = match options.dry_run {
                true => &mut dry_run,
                false => &mut writing,
            };
            let units = cluster::units_among(sources, options)?;
            let mut report = match units.is_empty() {
                true => {
                    destination.prepare(run)?;
                    let batch = Batch::new(run, destination, &|_| Ok(None));
                    let held = HeldBodies::of(&run.archive);
                    run.reading(|options| {
                        let is_held: Option<IsHeld<'_>> = Some(&|url, body| held.has(url, body));
                        Ok(batch.import(sources, &ReadOptions { is_held, ..options }))
                    })?
                }
                false => cluster::import_units(run, &units, destination),
            };
            // The sites' locks are released before the root's is taken.
            drop(writing);
            amend::insert_late(run, &mut report);
            let finished = match options.dry_run {
                true => dry_run.finish(run, &mut report),
                false => remembering::remember(run, &mut report),
            };
            report.refused.extend(finished.err());
            if !options.dry_run {
                alerts::raise(&run.archive, &mut report);
            }
            let is_untouched = report.snapshots.is_empty()
                && (!report.refused.is_empty() || run.archive.site_names()?.is_empty());
            if !options.dry_run && !options.skip_root && !is_untouched {
                report.refused.extend(root::refresh(&run.archive).err());
            }
            Ok(report)
        })
    }
}

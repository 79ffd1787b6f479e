//! One import, cut into pieces that different machines can run.
//!
//! Each WARC, ARC or WACZ file is scanned, anywhere (`scans`). The ordinary import then runs on the
//! scans, with the `planner` as its destination, which writes each site's shares down. A `unit` is
//! one site's shares, and importing it takes up from there. So the units together make the archive
//! that one import would, whatever their order.

mod bodies;
mod ledger;
mod planner;
mod scans;
mod unit;

use std::fs;
use std::path::{self, Path, PathBuf};

pub use planner::Unit;
pub(super) use unit::{import_units, units_among};

use self::planner::Planner;
use self::scans::Scans;
use super::batch::Batch;
use super::options::ImportOptions;
use super::report::ImportReport;
use super::run::Run;
use crate::crawl::ReadOptions;
use crate::error::{AtPath, Error, Result};
use crate::monitor::{Monitor, Silent, Stage};
use crate::store::Archive;

const SCANS: &str = "scans";
const UNITS: &str = "units";
const MARKER: &str = "simarc-plan.txt";
const MARKER_TEXT: &str = "This folder is the work of `simarc plan`. It is no part of any archive, \
                           and can be deleted\nwhen its units have been imported.\n";

/// An import that is to be split into units.
///
/// Every machine that takes part must see the sources, the archive and the plan's folder under the
/// same paths.
#[derive(Debug)]
pub struct Migration {
    archive: Archive,
    sources: Vec<PathBuf>,
    options: ImportOptions,
    folder: PathBuf,
}

/// How a migration is split.
#[derive(Debug)]
#[non_exhaustive]
pub struct MigrationPlan {
    /// Largest first. No two share a site.
    pub units: Vec<Unit>,
    /// What is in no unit: the sources that are refused, skipped or already imported.
    pub left_out: ImportReport,
}

impl Migration {
    /// Prepares to import `sources` into `archive`. The plan's files go into `folder`, which is
    /// new, empty or that of an earlier plan.
    pub fn new(
        archive: &Archive,
        sources: &[PathBuf],
        options: &ImportOptions,
        folder: &Path,
    ) -> Result<Self> {
        let absolute = |path: &Path| path::absolute(path).reading(path);
        let folder = absolute(folder)?;
        if folder.starts_with(absolute(archive.root())?) {
            let why = "is inside the archive. Give --plan another folder";
            return Err(Error::unusable_archive(&folder, why));
        }
        let mut options = options.clone();
        options.dry_run = true;
        Ok(Self {
            archive: archive.clone(),
            sources: sources
                .iter()
                .map(|path| absolute(path))
                .collect::<Result<_>>()?,
            options,
            folder,
        })
    }

    /// The WARC, ARC and WACZ files among the sources that have yet to be scanned, largest first.
    pub fn unscanned(&self) -> Result<Vec<PathBuf>> {
        self.reading(&Silent, |_, scans, options| {
            let files = scans.survey(&self.sources, options)?.unscanned;
            Ok(files.into_iter().map(|(path, _)| path).collect())
        })
    }

    /// Scans those files. Any number of processes may do so, each with sources of its own.
    ///
    /// What is wrong with a source is no error here. The plan reports it.
    pub fn scan(&self, monitor: &dyn Monitor) -> Result<()> {
        self.reading(monitor, |_, scans, options| {
            let files = scans.survey(&self.sources, options)?.unscanned;
            self.scan_files(&files, scans, options, monitor)
        })
    }

    /// Scans what is not scanned yet, and replaces the folder's units. The archive is only read.
    pub fn plan(&self, monitor: &dyn Monitor) -> Result<MigrationPlan> {
        self.reading(monitor, |run, scans, options| {
            let survey = scans.survey(&self.sources, options)?;
            self.scan_files(&survey.unscanned, scans, options, monitor)?;
            let mut planner = Planner::new(self.folder.join(UNITS), scans, survey.tags()?)?;
            let from_scans = ReadOptions {
                read_before: &|file| scans.load(file, options),
                ..*options
            };
            let known_leads = |bytes: &_| scans.leads_of(bytes);
            let batch = Batch::new(run, &mut planner, &known_leads);
            let mut left_out = batch.import(&self.sources, &from_scans);
            left_out.snapshots.clear();
            let units = planner.finish(&self.options)?;
            Ok(MigrationPlan { units, left_out })
        })
    }

    fn reading<T: Send>(
        &self,
        monitor: &dyn Monitor,
        work: impl FnOnce(&Run<'_>, &Scans, &ReadOptions<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let scans = Scans::new(self.folder.join(SCANS));
        Run::start(
            &self.archive,
            &self.sources,
            &self.options,
            monitor,
            |run| run.reading(|options| work(run, &scans, &options)),
        )
    }

    fn scan_files(
        &self,
        files: &[(PathBuf, u64)],
        scans: &Scans,
        options: &ReadOptions<'_>,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        claim(&self.folder)?;
        fs::create_dir_all(&scans.folder).writing(&scans.folder)?;
        monitor.begin(Stage::Reading, files.iter().map(|(_, size)| size).sum());
        for (path, _) in files {
            match scans.scan(path, options, monitor) {
                Err(Error::Read { .. } | Error::UnusableSource { .. }) => {}
                outcome => outcome?,
            }
        }
        Ok(())
    }
}

/// Makes sure that a folder is a plan's, since planning deletes what it wrote there before.
fn claim(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).writing(folder)?;
    let is_empty = fs::read_dir(folder).reading(folder)?.next().is_none();
    let marker = folder.join(MARKER);
    if is_empty {
        fs::write(&marker, MARKER_TEXT).writing(&marker)
    } else if marker.exists() {
        Ok(())
    } else {
        let why = "is not empty and holds no plan. Give --plan a new or empty folder";
        Err(Error::unusable_archive(folder, why))
    }
}

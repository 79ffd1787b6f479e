//! Reads sources again, and holds each capture against the bytes that the archive returns.
//!
//! `directory` says which snapshots took a source in, `holdings` what one site has of a capture,
//! and `auditor` asks the sites in turn. Nothing here writes to the archive or takes a lock.

mod auditor;
mod directory;
mod gaps;
mod holdings;
mod report;

use std::path::PathBuf;

pub use gaps::AuditGap;
pub use report::{AuditReport, AuditRow, AuditedSource};

use self::auditor::{Auditor, Portion};
use super::destination::Destination;
use super::heads::Heads;
use super::options::ImportOptions;
use super::rebuild::Rebuild;
use super::run::Run;
use super::{cluster, revisits};
use crate::crawl::{self, Content, Crawl, Found, ReadOptions};
use crate::error::Result;
use crate::format::{Notes, Time};
use crate::monitor::Monitor;
use crate::snapshot::{Share, SnapshotReport};
use crate::store::{Archive, Site};

impl Archive {
    /// Says what became of each capture in `sources`, which are as for [`Archive::import`].
    ///
    /// Of the options, only `sites`, `date`, `one_crawl` and `jobs` count. Check
    /// [`AuditReport::has_failed`]: what is lost or unreadable is in the report, and is no error.
    /// No audit vouches for its [`AuditReport::gaps`].
    pub fn audit(
        &self,
        sources: &[PathBuf],
        options: &ImportOptions,
        monitor: &dyn Monitor,
    ) -> Result<AuditReport> {
        Run::start(self, sources, options, monitor, |run| {
            let mut auditor = Auditor::new(&run.archive);
            let units = cluster::units_among(sources, options)?;
            for unit in &units {
                let read = unit.reread(run, |share| auditor.account_for(Portion::of_unit(share)));
                auditor.report.unread.extend(read.err());
            }
            if units.is_empty() {
                audit_sources(sources, run, &mut auditor)?;
            }
            Ok(auditor.report)
        })
    }
}

fn audit_sources(sources: &[PathBuf], run: &Run<'_>, auditor: &mut Auditor<'_>) -> Result<()> {
    let options = ReadOptions {
        date: run.options.date.map(|date| date.start()),
        site: run.named.first().map(|site| &site.host),
        one_crawl: run.options.one_crawl,
        // Whatever can be read has to be accounted for.
        salvage: true,
        archive: run.archive.root(),
        is_imported: &|_| false,
        is_held: None,
        read_before: &|_| Ok(None),
    };
    let (mut heads, mut archives) = (Heads::new(false), Rebuild::default());
    let mut copies = Vec::new();
    crawl::read(sources, &options, &run.spool, run.monitor, &mut |found| {
        let outcome = match found {
            Found::Crawl(crawl) => {
                portion_of(crawl, run, &mut heads).and_then(|portion| auditor.account_for(portion))
            }
            Found::Archive(path) => Archive::waiting_recordings(&path).and_then(|waiting| {
                for recording in waiting {
                    let why = "it is a recording that is in no snapshot yet";
                    auditor.report.skip(&recording, why);
                }
                archives.add(&path, &mut Nowhere, run)
            }),
            Found::Refused { error, .. } => Err(error),
            Found::Skipped {
                path,
                why: crawl::A_COPY,
            } if sources != [path.as_path()] => {
                copies.push(path);
                Ok(())
            }
            Found::Skipped { path, why } => {
                auditor.report.skip(&path, why);
                Ok(())
            }
            Found::AlreadyImported(_) | Found::Horizon(_) => Ok(()),
        };
        auditor.report.unread.extend(outcome.err());
        Ok(())
    })?;
    while let Some((share, ..)) = archives.next_up_to(Time::MAX, None, &run.spool) {
        let outcome = share.and_then(|share| auditor.account_for(Portion::of_snapshot(share)));
        auditor.report.unread.extend(outcome.err());
    }
    // Only samples of their bytes made them look like copies, which is no proof.
    (copies.into_iter()).try_for_each(|copy| audit_sources(&[copy], run, auditor))
}

fn portion_of(crawl: Crawl, run: &Run<'_>, heads: &mut Heads) -> Result<Portion> {
    let captures = crawl.captures.iter();
    let revisits = Vec::from_iter(captures.map(|own| matches!(own.content, Content::Revisit(_))));
    Ok(Portion {
        answers: revisits::complete(crawl.captures, &run.archive, heads, &mut Notes::default())?,
        revisits,
        sources: crawl.sources,
        span: [crawl.start, crawl.end],
        date: crawl.exported.map(|exported| exported.date),
        site: None,
        notes: crawl.notes,
    })
}

/// Lets another archive be read as a source, with nothing taken over from it.
struct Nowhere;

impl Destination for Nowhere {
    fn inherit(&mut self, _: &Site, _: &Run<'_>) -> Result<()> {
        Ok(())
    }

    fn add(&mut self, _: Share, _: &mut Heads, _: &Run<'_>) -> Result<Option<SnapshotReport>> {
        Ok(None)
    }
}

//! `simarc audit`

use std::fs;
use std::io;
use std::num::NonZeroUsize;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use simarc::{AuditGap, AuditReport, ImportOptions, When, real_path, shown_path};

use super::import::start_date;
use crate::console::{Console, printable};
use crate::wildcards::expand_sources;

/// Read the crawl files again, and check that the archive accounts for every capture in them
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The exit status is 1 if a capture is not accounted for, or a source cannot be read. If a file is
damaged or is no crawl, the verdict is INCOMPLETE and names it, and the status is 0.

Examples:
  simarc audit crawls/ --to audit/
  simarc audit archive.plan/units/www.example.com.unit")]
pub struct Args {
    /// The files or folders that were imported
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,

    /// Also write report.txt, captures.csv and sources.csv into this folder
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,

    /// The site's host name, if a source does not give it, as for `import`
    #[arg(long, value_name = "HOST")]
    site: Option<String>,

    /// The crawl's date, if a source does not give it, as for `import`
    #[arg(long, value_name = "WHEN", value_parser = start_date)]
    date: Option<When>,

    /// Take all the sources as one crawl, if they were imported that way
    #[arg(long)]
    one_crawl: bool,

    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// It has the keys that a script can expect in every row.
#[derive(serde::Serialize)]
struct GapRow<'a> {
    #[serde(flatten)]
    gap: &'a AuditGap,
    offset: Option<u64>,
    url: &'a str,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<ExitCode> {
    let sources = expand_sources(args.sources)?;
    let archive = console.open()?;
    if let Some(folder) = &args.to {
        ensure!(
            !is_inside(folder, archive.root())?,
            "{} is inside the archive, which an audit never changes. Give --to another folder",
            shown_path(folder)
        );
    }
    let mut options = ImportOptions::default();
    options.sites.extend(args.site);
    (options.date, options.one_crawl, options.jobs) = (args.date, args.one_crawl, args.jobs);
    let report = archive.audit(&sources, &options, &console.progress())?;
    if let Some(folder) = &args.to {
        report.write_tables(folder)?;
        let path = folder.join("report.txt");
        let text = String::from_iter(report.page().iter().map(|line| printable(line) + "\n"));
        fs::write(&path, text)
            .map_err(|cause| anyhow!("cannot write {}: {cause}", shown_path(&path)))?;
    }
    let printed = print(&report, console);
    report.unread.iter().for_each(|error| console.error(error));
    if report.has_failed() {
        console.error(report.verdict());
        return Ok(ExitCode::FAILURE);
    }
    if report.gaps().len() > 0 {
        console.alarm(report.verdict());
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}

fn print(report: &AuditReport, console: &Console) -> io::Result<()> {
    if console.json {
        (report.rows.iter()).try_for_each(|row| console.row(row, |_| String::new()))?;
        report.gaps().try_for_each(|gap| {
            let (offset, url) = (None, "");
            console.row(&GapRow { gap, offset, url }, |_| String::new())
        })
    } else if console.quiet && !report.has_failed() {
        Ok(())
    } else {
        report.page().iter().try_for_each(|line| console.line(line))
    }
}

/// `folder` need not exist yet.
fn is_inside(folder: &Path, archive: &Path) -> io::Result<bool> {
    let (folder, archive) = (path::absolute(folder)?, real_path(archive)?);
    let nearest = folder.ancestors().find_map(|own| real_path(own).ok());
    Ok(nearest.is_some_and(|own| own.starts_with(archive)))
}

//! `simarc amend`

use std::cmp::Reverse;
use std::io;

use simarc::{AmendOptions, AmendReport, Correction, PurgeReport, When};

use super::import::start_date;
use super::list::summary;
use crate::console::Console;

/// How many of a dry run's differences, or of a redaction's longer words, are printed, unless as JSON.
const MOST_SHOWN: usize = 40;

/// Correct a site's history, or remove or redact content, and log the reason
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Name a snapshot by its id, or by a year, month or day that has no other. The first snapshot affected
and all later ones get new seals. `simarc verify --seal` still accepts the old seals, except after
--remove and --redact, which destroy content and cannot be undone.

Examples:
  simarc amend --drop 2021-02-15 --reason \"A crawl of the staging server\" --dry-run
  simarc amend --redate 2012-03-08 --date 2021-03-08 --reason \"The date was mistyped\"
  simarc amend --rejudge --reason \"Bad nights were taken for deletions\"
  simarc amend --remove \"/staff/anna-berg\" --reason \"Order 2021-114\"
  simarc amend --redact \"Anna Berg\" --reason \"Order 2021-114\" --dry-run")]
pub struct Args {
    #[command(flatten)]
    correction: Which,

    /// The new date for --redate
    #[arg(long, value_name = "WHEN", requires = "redate", value_parser = start_date)]
    date: Option<When>,

    /// The reason for the amendment, which readers of the archive will see
    #[arg(long, value_name = "TEXT")]
    reason: String,

    /// The site to amend, if the archive has several
    #[arg(long, value_name = "HOST")]
    site: Option<String>,

    /// Show what a reader would see differently, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
struct Which {
    /// Take a snapshot out of the history, and skip its crawl in later imports
    #[arg(long, value_name = "WHEN")]
    drop: Option<When>,

    /// Take out every snapshot of the site that --site names
    #[arg(long, requires = "site")]
    drop_site: bool,

    /// Bring back the dropped snapshots of this period, or all of them with `latest`
    #[arg(long, value_name = "WHEN")]
    restore: Option<When>,

    /// Give a snapshot the date that --date names
    #[arg(long, value_name = "WHEN", requires = "date")]
    redate: Option<When>,

    /// Accept a crawl that was marked as suspect
    #[arg(long, value_name = "WHEN")]
    trust: Option<When>,

    /// Mark a crawl as suspect, so that it changes and deletes no page
    #[arg(long, value_name = "WHEN")]
    distrust: Option<When>,

    /// Work out all changes, deletions and moves again, by this release's rules and the settings
    #[arg(long)]
    rejudge: bool,

    /// Destroy every version of the URLs that match, and keep them out of later imports
    #[arg(long, value_name = "URL-REGEX")]
    remove: Option<String>,

    /// Replace a text with REDACTED everywhere, for good, and keep the pages that had it
    #[arg(long, value_name = "TEXT")]
    redact: Option<String>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let which = args.correction;
    let redate = which.redate.zip(args.date);
    let correction = (which.drop.map(Correction::Drop))
        .or(which.drop_site.then_some(Correction::DropSite))
        .or(which.restore.map(Correction::Restore))
        .or(redate.map(|(when, date)| Correction::Redate(when, date.start())))
        .or(which.trust.map(Correction::Trust))
        .or(which.distrust.map(Correction::Distrust))
        .unwrap_or(Correction::Rejudge);
    let mut options = AmendOptions::default();
    (options.reason, options.site, options.dry_run) = (args.reason, args.site, args.dry_run);
    let (archive, progress) = (console.open()?, console.progress());
    let purged = match (which.remove, which.redact) {
        (Some(pattern), _) => Some(archive.remove_urls(&pattern, &options, &progress)?),
        (_, Some(text)) => Some(archive.redact_text(&text, &options, &progress)?),
        (None, None) => None,
    };
    let reports = match &purged {
        Some(purged) => purged.amendments.clone(),
        None => archive.amend(&correction, &options, &progress)?,
    };
    drop(progress);
    if reports.is_empty() && !console.json && !console.quiet {
        console.line("Nothing would change, so nothing was amended.")?;
    }
    for report in reports {
        match console.json {
            true => console.row(&report, |_| String::new())?,
            false if console.quiet && !args.dry_run => {}
            false => print(&report, args.dry_run, console)?,
        }
    }
    if let Some(purged) = &purged {
        print_search(purged, args.dry_run, console)?;
    }
    if args.dry_run && !console.json {
        console.line("This was a dry run: nothing was written.")?;
    }
    Ok(())
}

/// What is left is told even under `--quiet`.
fn print_search(report: &PurgeReport, dry_run: bool, console: &Console) -> io::Result<()> {
    if console.json {
        return console.row(report, |_| String::new());
    }
    if !report.taken_out.is_empty() && (dry_run || !console.quiet) {
        console.line(if dry_run {
            "To take out:"
        } else {
            "Taken out:"
        })?;
        console.notes(&report.taken_out)?;
    }
    print_longer_words(report, dry_run, console)?;
    if !report.left.is_empty() {
        console.line("A search of the archive finds this left:")?;
        console.notes(&report.left)?;
    } else if !console.quiet {
        console.line("A search of the archive finds nothing left in what it can read.")?;
    }
    console.notes(&report.unread)
}

fn print_longer_words(report: &PurgeReport, dry_run: bool, console: &Console) -> io::Result<()> {
    let mut words = Vec::from_iter(&report.longer_words);
    words.sort_by_key(|(_, count)| Reverse(**count));
    if !words.is_empty() {
        let lose = if dry_run { "would lose" } else { "lost" };
        console.line(format!("These longer words {lose} the text too:"))?;
    }
    for (word, count) in words.iter().take(MOST_SHOWN) {
        console.line(format!("  {word}: {count}"))?;
    }
    match words.len().saturating_sub(MOST_SHOWN) {
        0 => Ok(()),
        more => console.line(format!("  and {more} more (--json names all)")),
    }
}

pub fn print(report: &AmendReport, dry_run: bool, console: &Console) -> io::Result<()> {
    console.line(format!(
        "{}  amendment {}: {}",
        report.site, report.number, report.action
    ))?;
    let replaces = if dry_run { "would replace" } else { "replaces" };
    for (id, seal) in &report.replaced {
        console.line(format!("  {replaces} {}  seal {seal}", id.time()))?;
    }
    for new in &report.snapshots {
        let counts = summary(&new.counts, new.coverage, new.suspect.as_deref());
        console.line(format!("  snapshot {}  {counts}", new.date))?;
    }
    if let Some(seal) = report.snapshots.last().and_then(|newest| newest.seal) {
        console.line(format!("  the newest seal is now {seal}"))?;
    }
    if dry_run {
        console.line(format!(
            "  what a reader would see differently: {}",
            report.altered.len()
        ))?;
    }
    for own in report.altered.iter().take(MOST_SHOWN) {
        let until = own
            .until
            .map(|until| format!(" until {until}"))
            .unwrap_or_default();
        console.line(format!(
            "    {} from {}{until}: {} becomes {}",
            own.url, own.from, own.before, own.after
        ))?;
    }
    match report.altered.len().saturating_sub(MOST_SHOWN) {
        0 => Ok(()),
        more => console.line(format!("    and {more} more (--json names all)")),
    }
}

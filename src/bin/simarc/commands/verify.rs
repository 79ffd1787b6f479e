//! `simarc verify`

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use simarc::{Digest, Finding, Monitor, Problem, VerifyOptions, VerifyReport};

use crate::console::Console;

/// Of findings that are not damage, this many of a kind are named.
const HARMLESS_SHOWN: usize = 5;

/// Check fixity: that no file of the snapshots or the viewer was edited, lost, added or swapped
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The exit status is 1 if anything is damaged, or if the viewer was altered. A viewer that is out of
date or from another release is not damage, but cannot be vouched for: `simarc reindex` remakes it.

Examples:
  simarc verify --archive /media/usb/archive
  simarc verify --seal \"$(cat seal.txt)\"
  simarc verify --repair-from /backup/archive")]
pub struct Args {
    /// Also check the archive against this seal, which you noted earlier. May be repeated
    #[arg(long = "seal", value_name = "HASH", value_parser = typed_seal)]
    seals: Vec<Digest>,

    /// First restore damaged files from another copy, if they have the right checksums there
    #[arg(long, value_name = "COPY")]
    repair_from: Option<PathBuf>,

    /// Check only the snapshots and their metadata, not the viewer. This is much quicker
    #[arg(long)]
    record_only: bool,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

/// Seals are copied from paper in groups, and from tools that label them or add a file's name.
fn typed_seal(text: &str) -> simarc::Result<Digest> {
    let words = || text.split(|c: char| c.is_whitespace() || matches!(c, ':' | '=' | '\u{feff}'));
    let whole = words().find_map(|word| word.parse().ok());
    whole.map_or_else(|| words().collect::<String>().parse(), Ok)
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<ExitCode> {
    let mut options = VerifyOptions::default();
    (options.site, options.seals, options.repair_from) = (args.site, args.seals, args.repair_from);
    options.record_only = args.record_only;
    let report = simarc::verify(&console.archive, &options, &console.progress())?;
    let printed = print(&report, &options, console).and_then(|()| console.flush());
    if report.is_intact() {
        let is_vouched_for = report.sites.iter().all(|site| site.is_viewer_vouched_for);
        if console.quiet && !options.record_only && !is_vouched_for {
            let warning = "could not vouch for the viewer. `simarc reindex` remakes it";
            console.progress().warn(warning);
        }
        return Ok(printed.map(|()| ExitCode::SUCCESS)?);
    }
    // Not even a closed pipe may turn damage into success.
    let damage = || report.findings.iter().filter(|finding| finding.damage);
    let count = damage().count();
    let cure = match options.repair_from {
        _ if damage().all(|finding| finding.problem == Problem::Altered) => {
            "The record is intact, and `simarc reindex` remakes the viewer from it"
        }
        None => "If you have another copy, --repair-from restores files from it",
        Some(_) => "The other copy could not mend these. Added files must be moved out by hand",
    };
    let are = if count == 1 { "is" } else { "are" };
    anyhow::bail!("the archive did not pass: {count} of the findings {are} damage. {cure}")
}

fn print(report: &VerifyReport, options: &VerifyOptions, console: &Console) -> io::Result<()> {
    let line = |it: &Finding| {
        format!(
            "{}: {}: {} (rule {})",
            it.path, it.problem, it.detail, it.rule
        )
    };
    let is_shown_in_full =
        |it: &&Finding| console.json || it.damage || it.problem == Problem::Restored;
    let (full, mut harmless): (Vec<_>, Vec<_>) = report.findings.iter().partition(is_shown_in_full);
    full.into_iter()
        .try_for_each(|finding| console.row(finding, line))?;
    if console.json || console.quiet {
        return Ok(());
    }
    // What is said of a whole viewer must not be crowded out by single files.
    harmless.sort_by_key(|finding| (finding.problem, !finding.path.ends_with("_viewer")));
    for kind in harmless.chunk_by(|a, b| a.problem == b.problem) {
        console.line(match kind[0].problem {
            Problem::Stale => {
                "Not damage, but the viewer may mislead until `simarc reindex` remakes it:"
            }
            _ => "Not damage:",
        })?;
        for finding in kind.iter().take(HARMLESS_SHOWN) {
            console.line(format!("  {}", line(finding)))?;
        }
        if kind.len() > HARMLESS_SHOWN {
            console.line(format!(
                "  and {} more (--json names all)",
                kind.len() - HARMLESS_SHOWN
            ))?;
        }
    }
    print_sites(report, options, console)
}

fn print_sites(
    report: &VerifyReport,
    options: &VerifyOptions,
    console: &Console,
) -> io::Result<()> {
    for site in &report.sites {
        let (name, count, files) = (&site.name, site.seals.len(), site.files);
        let verdict = match (site.is_intact, site.is_viewer_vouched_for) {
            (false, _) => "DAMAGED",
            (true, true) => "intact",
            (true, false) if options.record_only => "record intact (viewer not checked)",
            (true, false) => "record intact (could not vouch for the viewer)",
        };
        let snapshots = if count == 1 { "snapshot" } else { "snapshots" };
        console.line(format!(
            "{name}: {verdict}, {count} {snapshots}, {files} files"
        ))?;
        if let Some((id, seal)) = site.seals.last().filter(|_| site.is_intact) {
            console.line(format!("  seal of {}: {seal}", id.time()))?;
        }
        for (index, (id, seal)) in site.seals.iter().enumerate() {
            if options.seals.contains(seal) {
                let reach = match count - index - 1 {
                    0 => "It covers every snapshot".to_owned(),
                    later => format!("It does not cover the {later} after that"),
                };
                console.line(format!(
                    "  the seal given is that of {}. {reach}",
                    id.time()
                ))?;
            }
        }
    }
    Ok(())
}

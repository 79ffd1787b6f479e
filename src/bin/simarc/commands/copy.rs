//! `simarc copy`

use std::path::PathBuf;

use indicatif::HumanBytes;
use simarc::{Archive, CopyOptions, CopyReport, SiteName, shown_path};

use crate::console::Console;

/// Make or update a checked copy on a drive, and print one hash that covers all its files
#[derive(Debug, clap::Args)]
#[command(after_help = "\
It writes only what is new, and removes what is outdated. If it is interrupted, run it again.

Examples:
  simarc copy --to /media/usb/archive
  simarc copy --to deposit --bag --site www.example.com")]
pub struct Args {
    /// A new or empty folder, or an earlier copy of this archive
    #[arg(long, value_name = "DIR")]
    to: PathBuf,

    /// Only this site. May be repeated
    #[arg(long = "site", value_name = "HOST")]
    sites: Vec<String>,

    /// Make a BagIt bag (RFC 8493), with the archive in its data folder
    #[arg(long)]
    bag: bool,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let mut options = CopyOptions::default();
    (options.sites, options.bag) = (args.sites, args.bag);
    let archive = Archive::open(&console.archive)?;
    let report = archive.copy_to(&args.to, &options, &console.progress())?;
    if !console.quiet && !console.json {
        let CopyReport {
            files,
            written,
            removed,
            ..
        } = report;
        let sites = Vec::from_iter(report.sites.iter().map(SiteName::as_str)).join(", ");
        let bytes = HumanBytes(report.written_bytes);
        console.line(format!(
            "{sites}: {files} files, all read back. Wrote {written} ({bytes}) and removed {removed}"
        ))?;
        console.line(format!("Open {}", shown_path(&report.open)))?;
    }
    let label = if console.quiet {
        ""
    } else {
        "Hash for the cover letter: "
    };
    Ok(console.row(&report, |report| format!("{label}{}", report.sha256))?)
}

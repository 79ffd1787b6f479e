//! `simarc export`

use std::path::PathBuf;

use simarc::{Digest, ExportOptions, ExportedSite, When, shown_path};

use crate::console::Console;

/// Hand over one date as a folder or .zip, or the whole history as .warc.gz
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  simarc export --at 2021-03 --to march.zip
  simarc export --at 2021-03 --only www.example.com/terms --to terms
  simarc export --to history.warc.gz")]
pub struct Args {
    /// A new folder, .zip file or .warc.gz file
    #[arg(long, value_name = "PATH")]
    to: PathBuf,

    /// The date to export or, for a WARC file, the last date to include
    #[arg(long, value_name = "WHEN", default_value = "latest")]
    at: When,

    /// Only the URLs that start with this, and the files that they embed. May be repeated
    #[arg(long, value_name = "URL-PREFIX")]
    only: Vec<String>,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

#[derive(serde::Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    site: &'a ExportedSite,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<Digest>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let mut options = ExportOptions::default();
    (options.at, options.only, options.site) = (args.at, args.only, args.site);
    let report = console
        .open_at(None, options.at, options.site.as_deref())?
        .export(&args.to, &options, &console.progress())?;
    if console.quiet && !console.json {
        return Ok(());
    }
    for site in &report.sites {
        let hash = report.hash;
        console.row(&Row { site, hash }, |_| {
            let (name, date, count) = (&site.site, site.id.time(), site.count);
            let noun = if report.is_history {
                "captures up to"
            } else {
                "files of"
            };
            format!("{name}: {count} {noun} {date}, seal {}", site.seal)
        })?;
    }
    if !console.json {
        console.line(format!("Wrote {}", shown_path(&report.open)))?;
        if let Some(hash) = report.hash {
            console.line(format!("Hash for the cover letter: {hash}"))?;
        }
    }
    Ok(())
}

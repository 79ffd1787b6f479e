//! `simarc list`

use simarc::{Counts, Coverage, When};

use crate::console::Console;

/// List the snapshots or, with --at, the files that a site had at a date
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  simarc list
  simarc list --at 2021-03
  simarc list --at 2021-03 --csv > files.csv")]
pub struct Args {
    /// List the files at this date
    #[arg(long, value_name = "WHEN")]
    at: Option<When>,

    /// Print the files as a table for a spreadsheet, with where each came from
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let (at, site) = (args.at.unwrap_or(When::LATEST), args.site.as_deref());
    let archive = console.open_at(None, at, site)?;
    if args.csv {
        let table = archive.table(site, at)?;
        table.write_csv(&mut *console.out())?;
        return Ok(());
    }
    let Some(when) = args.at else {
        for snapshot in archive.snapshots(site)? {
            console.row(&snapshot, |row| {
                let label = row.label.as_ref().map(|label| format!("  {label}"));
                let summary = summary(&row.counts, row.coverage, row.suspect.as_deref());
                format!(
                    "{}  {}  {}  {summary}{}",
                    row.site,
                    row.id,
                    row.date,
                    label.unwrap_or_default()
                )
            })?;
        }
        return Ok(());
    };
    let files = archive.files(site, when)?;
    for file in &files {
        console.row(file, |file| {
            format!(
                "{}\t{}/{}\t{}\t{}",
                file.url, file.site, file.path, file.media_type, file.size
            )
        })?;
    }
    let late = files
        .iter()
        .filter(|file| file.captured > when.end())
        .count();
    if late > 0 {
        console.warn(format!(
            "a snapshot is its whole crawl: {late} of these files were captured after {when}"
        ));
    }
    Ok(())
}

pub fn summary(counts: &Counts, coverage: Coverage, suspect: Option<&str>) -> String {
    if let Some(why) = suspect {
        return why.to_owned();
    }
    let mut text = format!(
        "{} added, {} changed, {} unchanged, {} deleted",
        counts.added, counts.changed, counts.unchanged, counts.deleted
    );
    if counts.unconfirmed > 0 {
        text += &format!(", {} not confirmed", counts.unconfirmed);
    }
    if coverage == Coverage::Partial {
        text += " (partial)";
    }
    text
}

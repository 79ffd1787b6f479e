//! `simarc status`

use std::process::ExitCode;

use simarc::{Archive, Interval, SiteStatus};

use crate::console::Console;

/// Show each site's last crawl and what needs attention. Exit with 1 if anything does
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  simarc status
  simarc status --overdue 2d --quiet        print only what needs attention")]
pub struct Args {
    /// Also report a site whose last good crawl is older than this, such as 36h or 2d
    #[arg(long, value_name = "TIME")]
    overdue: Option<Interval>,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<ExitCode> {
    let rows = Archive::open(&console.archive)?.status(args.site.as_deref(), args.overdue)?;
    let mut shown = (rows.iter()).filter(|row| !console.quiet || row.problem.is_some());
    let printed = shown.try_for_each(|row| console.row(row, describe));
    if rows.iter().any(|row| row.problem.is_some()) {
        return Ok(ExitCode::FAILURE);
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}

fn describe(row: &SiteStatus) -> String {
    let site = row.site.as_ref().map_or("(archive)", |site| site.as_str());
    let last = row.last.map_or("-".to_owned(), String::from);
    format!("{site}  {last}  {}", row.problem.as_deref().unwrap_or("ok"))
}

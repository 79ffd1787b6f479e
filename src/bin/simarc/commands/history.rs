//! `simarc history`

use simarc::Life;

use crate::console::Console;

/// List the versions of a URL, through its moves, or of a whole site
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc history www.example.com/terms")]
pub struct Args {
    /// The address, with or without http://
    url: Option<String>,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    for life in console
        .open()?
        .history(args.url.as_deref(), args.site.as_deref())?
    {
        console.row(&life, describe)?;
    }
    Ok(())
}

fn describe(life: &Life) -> String {
    let end = match (&life.expired, &life.reason, &life.new_url) {
        (Some(date), _, Some(new_url)) => format!("; by {date} moved to {new_url}"),
        (Some(date), Some(reason), _) => format!("; by {date} {reason}"),
        _ => String::new(),
    };
    format!(
        "{}  seen {} to {}{end}",
        life.url, life.published, life.last_seen
    )
}

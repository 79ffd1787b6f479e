//! `simarc history`

use simarc::{EditClass, Life};

use super::diff::class_note;
use crate::console::Console;

/// List the versions of a URL, through its moves, or of a whole site
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc history www.example.com/terms")]
pub struct Args {
    /// The address, with or without http://
    url: Option<String>,

    /// Give a line to each version that changed only in shared blocks or markup, too
    #[arg(long)]
    all: bool,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let (url, site) = (args.url.as_deref(), args.site.as_deref());
    let lives = console.open()?.history(url, site)?;
    let is_folded = |life: &&Life| !args.all && !console.json && is_routine(life);
    let (folded, shown): (Vec<&Life>, Vec<&Life>) = lives.iter().partition(is_folded);
    for life in shown {
        console.row(life, describe)?;
    }
    if !folded.is_empty() {
        console.line(format!(
            "and {} more with changes only in shared blocks or markup, which --all lists",
            folded.len()
        ))?;
    }
    Ok(())
}

/// Whether the version neither brought an edit nor ended in a move or deletion.
fn is_routine(life: &Life) -> bool {
    matches!(life.class, Some(EditClass::Shared | EditClass::Markup))
        && life
            .reason
            .as_ref()
            .is_none_or(|reason| reason == "changed")
}

fn describe(life: &Life) -> String {
    let end = match (&life.expired, &life.reason, &life.new_url) {
        (Some(date), _, Some(new_url)) => format!("; by {date} moved to {new_url}"),
        (Some(date), Some(reason), _) => format!("; by {date} {reason}"),
        _ => String::new(),
    };
    format!(
        "{}{}  seen {} to {}{end}",
        life.url,
        class_note(life.class),
        life.published,
        life.last_seen
    )
}

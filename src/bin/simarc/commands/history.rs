//! `simarc history`

use std::collections::HashMap;

use simarc::{EditClass, Inference, Life};

use super::diff::class_note;
use crate::console::Console;

/// List the versions of a page, also at its other addresses, or of all pages
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc history www.example.com/terms")]
pub struct Args {
    /// The address, with or without http://
    url: Option<String>,

    /// Also list versions that changed only in markup, or in a menu, sidebar or footer
    #[arg(long)]
    all: bool,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let (url, site) = (args.url.as_deref(), args.site.as_deref());
    let lives = console.open()?.history(url, site)?;
    let count = lives.len();
    let shown = match args.all || console.json {
        true => lives,
        false => fold(lives),
    };
    for life in &shown {
        console.row(life, describe)?;
    }
    if shown.len() < count {
        console.line(format!(
            "and {} more with changes only in shared blocks or markup, which --all lists",
            count - shown.len()
        ))?;
    }
    Ok(())
}

/// Joins each version that brought no edit to the one before, whose content it still had.
fn fold(lives: Vec<Life>) -> Vec<Life> {
    let (mut shown, mut open) = (Vec::<Life>::new(), HashMap::new());
    for life in lives {
        let is_routine = matches!(life.class, Some(EditClass::Shared | EditClass::Markup));
        let address = (life.site.clone(), life.url.clone());
        match open.get(&address).and_then(|at: &usize| shown.get_mut(*at)) {
            Some(last) if is_routine && last.expired == Some(life.published) => {
                (last.last_seen, last.expired) = (life.last_seen, life.expired);
                (last.reason, last.new_url) = (life.reason, life.new_url);
            }
            _ => {
                open.insert(address, shown.len());
                shown.push(life);
            }
        }
    }
    shown
}

fn describe(life: &Life) -> String {
    let end = match (&life.expired, &life.reason, &life.new_url) {
        (Some(date), _, Some(new_url)) => Inference::qualify(
            life.inferred_from,
            format!("; by {date} moved to {new_url}"),
        ),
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

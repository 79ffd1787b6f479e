//! `simarc diff`

use simarc::{ChangeKind, Difference, When};

use crate::console::Console;

/// List what changed between two dates or, for one URL, show how its text changed
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  simarc diff                               what the newest snapshot changed
  simarc diff www.example.com/terms --from 2021-02 --to 2021-03")]
pub struct Args {
    /// The address, with or without http://
    url: Option<String>,

    /// The earlier date [default: the snapshot before --to]
    #[arg(long, value_name = "WHEN")]
    from: Option<When>,

    /// The later date
    #[arg(long, value_name = "WHEN", default_value = "latest")]
    to: When,

    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let (url, site) = (args.url.as_deref(), args.site.as_deref());
    let differences = console.open()?.diff(url, args.from, args.to, site)?;
    for difference in &differences {
        console.row(difference, describe)?;
        if url.is_some() && difference.text_changed && !console.json {
            (difference.text_diff()?.lines()).try_for_each(|line| console.line(line))?;
        }
    }
    if differences.is_empty() {
        console.warn("nothing differs between these dates");
    }
    Ok(())
}

fn describe(difference: &Difference) -> String {
    let url = &difference.url;
    match (difference.change, &difference.new_url, &difference.reason) {
        (_, Some(new_url), _) => format!("renamed  {url} to {new_url}"),
        (_, _, Some(reason)) => format!("deleted  {url} ({reason})"),
        (ChangeKind::Added, ..) => format!("added    {url}"),
        _ if difference.text_changed => format!("changed  {url} (text)"),
        _ => format!("changed  {url}"),
    }
}

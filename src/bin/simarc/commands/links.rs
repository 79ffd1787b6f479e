//! `simarc links`

use super::target::Target;
use crate::console::Console;

/// List the links from and to a page at a date, with their text
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc links www.example.com/terms --at 2021-03")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { target }: Args, console: &Console) -> anyhow::Result<()> {
    let links = target
        .archive(console)?
        .links(&target.url, target.at, target.site.as_deref())?;
    for link in &links {
        console.row(link, |link| {
            format!("{}\t{}\t{}", link.from, link.to, link.text)
        })?;
    }
    if links.is_empty() {
        console.warn(format!("no link led to or from {}", target.url));
    }
    Ok(())
}

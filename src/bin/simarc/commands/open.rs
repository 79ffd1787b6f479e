//! `simarc open`

use anyhow::Context;
use simarc::When;

use super::target::Target;
use crate::console::Console;

/// Open the archive in the browser, or a URL as it was at a date
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  simarc open
  simarc open www.example.com/terms --at 2021-03")]
pub struct Args {
    /// The address, with or without http:// [default: with --at, the site's home page]
    url: Option<String>,

    /// The date
    #[arg(long, value_name = "WHEN")]
    at: Option<When>,

    /// The site, where there are several
    #[arg(long, value_name = "HOST")]
    site: Option<String>,

    /// Print the address to open, and start no browser
    #[arg(long)]
    print: bool,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let archive = console.open()?;
    let address = match (args.url, args.at) {
        (None, at) => archive.start_address(args.site.as_deref(), at)?,
        (Some(url), at) => {
            let target = Target {
                url,
                at: at.unwrap_or(When::LATEST),
                site: args.site,
            };
            target.version(console)?.address()?
        }
    };
    if args.print {
        console.row(&serde_json::json!({ "address": address }), |_| {
            address.clone()
        })?;
    } else {
        // The system's own openers drop the query, which holds the date, from a file: address.
        webbrowser::open(&address)
            .with_context(|| format!("cannot start a browser. Open {address}"))?;
    }
    Ok(())
}

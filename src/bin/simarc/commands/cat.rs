//! `simarc cat`

use std::io::{self, Read};

use simarc::Archive;

use super::target::Target;
use crate::console::Console;

/// Print the bytes that a URL had at a date, exactly as captured
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc cat www.example.com/terms.pdf --at 2021-03 > terms.pdf")]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// If the page was at another address on that date, follow its moves to find it
    #[arg(long)]
    follow_renames: bool,

    /// Print what the server answered at that crawl, even an error page or a bot check
    #[arg(long, conflicts_with = "follow_renames")]
    answer: bool,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let Target { url, at, site } = &args.target;
    let mut body: Box<dyn Read> = if args.answer {
        let served = args
            .target
            .archive(console)?
            .served(url, *at, site.as_deref())?;
        let location = served
            .location
            .iter()
            .map(|to| format!(", leading to {to}"));
        let (status, location) = (served.status, String::from_iter(location));
        console.warn(format!(
            "it answered {status} on {}{location}",
            served.captured
        ));
        Box::new(served.reader()?)
    } else if args.follow_renames {
        Box::new(
            (args
                .target
                .version_by(Archive::version_through_moves, console)?)
            .reader()?,
        )
    } else {
        Box::new(args.target.version(console)?.reader()?)
    };
    match io::copy(&mut body, &mut *console.out()) {
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
            anyhow::bail!("the archive's copy of {url} is damaged: {cause}. Run `simarc verify`")
        }
        copied => copied?,
    };
    Ok(())
}

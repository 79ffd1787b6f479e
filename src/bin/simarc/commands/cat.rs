//! `simarc cat`

use std::io;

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

    /// If the URL had nothing at the date, look where its document was then
    #[arg(long)]
    follow_renames: bool,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let find = if args.follow_renames {
        Archive::version_through_moves
    } else {
        Archive::version
    };
    let version = args.target.version_by(find, console)?;
    match io::copy(&mut version.reader()?, &mut *console.out()) {
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => anyhow::bail!(
            "the archive's copy of {} is damaged: {cause}. Run `simarc verify`",
            version.info.url
        ),
        copied => copied?,
    };
    Ok(())
}

//! `simarc locate`
use simarc::shown_path;

use super::target::Target;
use crate::console::Console;

/// Print the path of the file that holds a URL at a date
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc locate www.example.com/terms --at 2021-03")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let version = args.target.version(console)?;
    console.row(&version.info, |info| shown_path(&info.file))?;
    Ok(())
}

//! `simarc man`

use std::path::PathBuf;

use anyhow::anyhow;
use simarc::shown_path;

use crate::console::Console;

/// Print the man page, or write it and those of all commands
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc man ~/.local/share/man/man1")]
pub struct Args {
    /// The folder to write the pages into
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(args: Args, cli: clap::Command, console: &Console) -> anyhow::Result<()> {
    match args.folder {
        None => clap_mangen::Man::new(cli).render(&mut *console.out())?,
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(cli, &folder))
            .map_err(|cause| anyhow!("cannot write {}: {cause}", shown_path(&folder)))?,
    }
    Ok(())
}

//! `simarc completions`

use std::io::Write;

use clap_complete::Shell;

use crate::console::Console;

/// Print the script that lets a shell complete simarc's commands and options
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc completions bash > ~/.local/share/bash-completion/completions/simarc")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args, mut cli: clap::Command, console: &Console) -> anyhow::Result<()> {
    // The generator panics if its output is closed.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "simarc", &mut script);
    console.out().write_all(&script)?;
    Ok(())
}

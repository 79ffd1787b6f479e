//! `simarc reindex`

use simarc::{Archive, Notes, shown_path};

use crate::console::Console;

/// Remake the viewer and the search index from the snapshots, which stay as they are
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  simarc reindex --archive /media/usb/archive")]
pub struct Args {
    /// Only this site
    #[arg(long, value_name = "HOST")]
    site: Option<String>,

    /// Only the files in the archive's root, such as its list of sites
    #[arg(long, conflicts_with = "site")]
    root: bool,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let archive = Archive::open(&console.archive)?;
    let notes = match args.root {
        true => archive.reindex_root().map(|()| Notes::default())?,
        false => archive.reindex(args.site.as_deref(), &console.progress())?,
    };
    if !console.quiet && !console.json {
        console.notes(&notes)?;
        console.line(format!("Open {}", shown_path(&archive.start_page())))?;
    }
    Ok(())
}

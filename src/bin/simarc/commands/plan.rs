//! `simarc plan`

use std::path::{self, PathBuf};
use std::process::ExitCode;

use indicatif::HumanBytes;
use serde::Serialize;
use simarc::{Archive, Migration, Unit, shown_path};

use super::import::{Choices, tell_passed_over};
use crate::console::Console;
use crate::wildcards::expand_sources;

/// Split a large import into units that can run side by side, on any machines
#[derive(Debug, clap::Args)]
#[command(after_help = "\
A unit is one site's part of the import. `simarc import UNIT-FILE` runs it, and all of them together
make the archive that `simarc import SOURCE...` would. Units are listed largest first.

Examples:
  simarc plan crawls/
  simarc plan crawls/ --list | parallel simarc import --jobs 1
  simarc plan crawls/ --unscanned | parallel simarc plan --scan-only --jobs 1")]
pub struct Args {
    /// Whatever `simarc import` takes
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,

    /// The folder for the plan's files [default: the archive's, with .plan added]
    #[arg(long, value_name = "DIR")]
    plan: Option<PathBuf>,

    /// Print only the path of each unit's file
    #[arg(long, group = "step", conflicts_with = "json")]
    list: bool,

    /// Only list the WARC, ARC and WACZ files that have yet to be scanned
    #[arg(long, group = "step")]
    unscanned: bool,

    /// Only scan these sources, for a later plan to use
    #[arg(long, group = "step")]
    scan_only: bool,

    #[command(flatten)]
    choices: Choices,
}

#[derive(Serialize)]
struct Unscanned {
    source: String,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<ExitCode> {
    let sources = expand_sources(args.sources)?;
    let archive = Archive::open_or_new(&console.archive)?;
    let folder = match args.plan {
        Some(folder) => folder,
        None => path::absolute(archive.root())?.with_added_extension("plan"),
    };
    let migration = Migration::new(&archive, &sources, &args.choices.options(), &folder)?;
    if args.unscanned {
        for source in migration.unscanned()? {
            let source = shown_path(&source);
            console.row(&Unscanned { source }, |row| row.source.clone())?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    if args.scan_only {
        migration.scan(&console.progress())?;
        return Ok(ExitCode::SUCCESS);
    }

    let plan = migration.plan(&console.progress())?;
    tell_passed_over(&plan.left_out, console);
    let printed = plan.units.iter().try_for_each(|unit| {
        console.row(unit, |unit| match args.list {
            true => shown_path(&unit.unit),
            false => describe(unit),
        })
    });
    let refused = &plan.left_out.refused;
    refused.iter().for_each(|error| console.error(error));
    if !refused.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    printed?;
    if !args.list && !console.json && !plan.units.is_empty() {
        console.warn("run each unit with `simarc import UNIT-FILE`, in any order");
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(unit: &Unit) -> String {
    format!(
        "{:>11}  snapshots: {:<4}  captures: {:<8}  {}",
        HumanBytes(unit.bytes).to_string(),
        unit.snapshots,
        unit.captures,
        shown_path(&unit.unit)
    )
}

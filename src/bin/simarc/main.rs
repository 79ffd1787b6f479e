//! The `simarc` command. Results go to standard output; progress and warnings to standard error.

mod commands;
mod console;
mod progress;
mod wildcards;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::console::Console;

const USAGE_ERROR: u8 = 2;

/// An import makes millions of small allocations on one thread and frees them on another.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns repeated crawls of a website into dated folders of ordinary files that open by
/// double-click.
#[derive(Debug, Parser)]
#[command(
    name = "simarc",
    version,
    max_term_width = 100,
    after_help = "\
WHEN is a year, month, day or time (2021, 2021-03, 2021-03-08, 2021-03-08T14:30), in UTC unless it
has a zone. It means each page's last capture up to the end of that period. WHEN can also be a
snapshot id from `simarc list`, which means that whole crawl.

Examples:
  simarc import crawls/
  simarc list
  simarc cat www.example.com/terms --at 2021-03"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// The archive's folder
    #[arg(
        long,
        global = true,
        env = "SIMARC_ARCHIVE",
        default_value = "archive",
        value_name = "DIR",
        help_heading = "Global options"
    )]
    archive: PathBuf,

    /// Print the results as JSON, one object on each line
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,

    /// Print only results that were asked for, warnings and errors
    #[arg(long, short, global = true, help_heading = "Global options")]
    quiet: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    Import(commands::import::Args),
    Status(commands::status::Args),
    Settings(commands::settings::Args),
    List(commands::list::Args),
    Locate(commands::locate::Args),
    Cat(commands::cat::Args),
    Open(commands::open::Args),
    History(commands::history::Args),
    Diff(commands::diff::Args),
    Search(commands::search::Args),
    Links(commands::links::Args),
    Amend(commands::amend::Args),
    Verify(commands::verify::Args),
    Copy(commands::copy::Args),
    Audit(commands::audit::Args),
    Export(commands::export::Args),
    Reindex(commands::reindex::Args),
    Plan(commands::plan::Args),
    #[cfg(feature = "serve")]
    Serve(commands::serve::Args),
    Completions(commands::completions::Args),
    Man(commands::man::Args),
}

/// The PDF parser panics on some odd files. The import reports those as broken, which says enough.
fn silence_pdf_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().name() != Some("simarc-pdf") {
            print(panic);
        }
    }));
}

fn main() -> ExitCode {
    silence_pdf_panics();
    let cli = Cli::parse();
    let console = Console::new(cli.archive, cli.json, cli.quiet);
    let outcome = run(cli.command, &console);
    match outcome.and_then(|status| flushed(status, &console)) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            match error.downcast_ref() {
                Some(simarc::Error::Invalid { .. }) => USAGE_ERROR.into(),
                _ => ExitCode::FAILURE,
            }
        }
    }
}

/// A reader that has gone must not turn a failure into a success.
fn flushed(status: ExitCode, console: &Console) -> anyhow::Result<ExitCode> {
    match console.flush() {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(status),
    }
}

/// Some commands can fail with no error to tell, and so choose their own status.
fn run(command: Command, console: &Console) -> anyhow::Result<ExitCode> {
    match command {
        Command::Import(args) => return commands::import::run(args, console),
        Command::Status(args) => return commands::status::run(args, console),
        Command::Settings(args) => commands::settings::run(args, console)?,
        Command::List(args) => commands::list::run(args, console)?,
        Command::Locate(args) => commands::locate::run(args, console)?,
        Command::Cat(args) => commands::cat::run(args, console)?,
        Command::Open(args) => commands::open::run(args, console)?,
        Command::History(args) => commands::history::run(args, console)?,
        Command::Diff(args) => commands::diff::run(args, console)?,
        Command::Search(args) => return commands::search::run(args, console),
        Command::Links(args) => commands::links::run(args, console)?,
        Command::Amend(args) => commands::amend::run(args, console)?,
        Command::Verify(args) => return commands::verify::run(args, console),
        Command::Copy(args) => commands::copy::run(args, console)?,
        Command::Audit(args) => return commands::audit::run(args, console),
        Command::Export(args) => commands::export::run(args, console)?,
        Command::Reindex(args) => commands::reindex::run(args, console)?,
        Command::Plan(args) => return commands::plan::run(args, console),
        #[cfg(feature = "serve")]
        Command::Serve(args) => commands::serve::run(args, console)?,
        Command::Completions(args) => commands::completions::run(args, Cli::command(), console)?,
        Command::Man(args) => commands::man::run(args, Cli::command(), console)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A reader such as `head` that has seen enough is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<std::io::Error>();
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

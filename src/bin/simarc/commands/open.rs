//! `simarc open`

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io, thread};

use anyhow::Context;
use simarc::{Archive, ForwardingPage, When};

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

    /// How long the browser has to read the forwarding page
    #[arg(long, value_name = "SECONDS", default_value_t = 120, hide = true)]
    linger: u32,

    /// Only wait, and remove this forwarding page. `open` runs itself so
    #[arg(long, value_name = "PAGE", hide = true)]
    withdraw: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    if let Some(path) = &args.withdraw {
        let page = ForwardingPage::at(path).context("that is no forwarding page")?;
        return withdraw(page, args.linger);
    }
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
        start_browser(&archive, &address, args.linger)
            .with_context(|| format!("cannot start a browser. Open {address}"))?;
    }
    Ok(())
}

/// Only the start page is opened as it is. Any other address needs its query, which openers drop on
/// Windows shares, under WSL and on macOS, or files above its folder, which Safari may refuse.
fn start_browser(archive: &Archive, address: &str, linger: u32) -> anyhow::Result<()> {
    if address == archive.start_address(None, None)? {
        return Ok(webbrowser::open(address)?);
    }
    let page = ForwardingPage::write(archive, address)?;
    let forwarding = page.address()?;
    // Withdrawal is arranged first, since a browser in the terminal returns only when it ends.
    let started = withdraw_later(&page, linger).and_then(|()| webbrowser::open(&forwarding));
    if started.is_err() {
        page.remove()?;
    }
    Ok(started?)
}

/// No opener says when the browser has read the page, so a process that outlives this one waits.
fn withdraw_later(page: &ForwardingPage, linger: u32) -> io::Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["open", "--linger", &linger.to_string(), "--withdraw"]);
    command.arg(page.path());
    // It must neither keep a drive from being ejected, nor end with the terminal.
    if let Some(home) = env::home_dir().filter(|home| home.is_dir()) {
        command.current_dir(home);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 8;
        std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_PROCESS);
    }
    let silent = command.stdin(Stdio::null()).stdout(Stdio::null());
    silent.stderr(Stdio::null()).spawn().map(drop)
}

fn withdraw(page: ForwardingPage, linger: u32) -> anyhow::Result<()> {
    for _ in 0..linger {
        if !page.path().exists() {
            return Ok(());
        }
        thread::sleep(Duration::from_secs(1));
    }
    Ok(page.remove()?)
}

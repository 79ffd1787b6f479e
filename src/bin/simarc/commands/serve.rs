//! `simarc serve`

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use simarc::{
    Archive, ConnectTo, ImportReport, Interval, RecordOptions, ServeOptions, Server, When,
    shown_path,
};

use super::list::summary;
use crate::console::Console;

const DEFAULT_PORT: u16 = 8080;

/// Serve the archive by date, as a website, a Memento server and a proxy that can record
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  simarc serve
  simarc serve --listen 0.0.0.0:8080 --host archive.example.org
  simarc serve --at 2021-03 --ca simarc-ca        then set the browser's proxy to it
  simarc serve --record --archive recordings --ca simarc-ca --policy policy.toml")]
pub struct Args {
    /// The IP address and port to listen on, or just one of them; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,

    /// A name by which readers reach this server, besides localhost and its IP address
    #[arg(long, value_name = "NAME")]
    host: Vec<String>,

    #[command(flatten)]
    proxy: Proxy,

    #[command(flatten)]
    recording: Recording,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Proxy")]
struct Proxy {
    /// The proxy's date, until a reader chooses another [default: the latest]
    #[arg(long, value_name = "WHEN")]
    at: Option<When>,

    /// Handle HTTPS sites with the certificate authority in this folder, which is made if missing
    #[arg(long, value_name = "DIR")]
    ca: Option<PathBuf>,

    /// Run the proxy, and the recorder, even on an address that other machines can reach
    #[arg(long)]
    allow_remote_proxy: bool,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Recording")]
struct Recording {
    /// Send the proxy's requests to the live web, and archive what comes back
    #[arg(long)]
    record: bool,

    /// A TOML file that says what to keep and what to watch
    #[arg(long, value_name = "FILE", requires = "record")]
    policy: Option<PathBuf>,

    /// The time between imports of what was recorded [default: 5m]
    #[arg(long, value_name = "TIME", requires = "record")]
    period: Option<Interval>,

    /// Record into an archive that holds crawls. A crawl that began earlier then needs --insert
    #[arg(long, requires = "record")]
    beside_crawls: bool,

    /// Connect to another address for this host and port; leave either empty to match any
    #[arg(long, value_name = "HOST:PORT:ADDR:PORT", requires = "record")]
    connect_to: Vec<ConnectTo>,

    /// Trust the certificate authorities in this PEM file, in place of the system's
    #[arg(long, value_name = "FILE", requires = "record")]
    cacert: Option<PathBuf>,
}

fn address(typed: &str) -> Result<SocketAddr, &'static str> {
    let text = typed
        .trim()
        .trim_start_matches("http://")
        .trim_end_matches('/');
    let text = text.replace("localhost", "127.0.0.1");
    let port = text.trim_start_matches(':').parse().ok();
    (text.parse().ok())
        .or_else(|| port.map(|port: u16| (Ipv4Addr::LOCALHOST, port).into()))
        .or_else(|| {
            text.parse()
                .ok()
                .map(|ip: IpAddr| (ip, DEFAULT_PORT).into())
        })
        .ok_or("give an IP address and a port, such as 127.0.0.1:8080")
}

impl Args {
    fn into_options(self) -> ServeOptions {
        let mut record = RecordOptions::default();
        record.policy = self.recording.policy;
        record.period = self.recording.period;
        record.beside_crawls = self.recording.beside_crawls;
        record.connect_to = self.recording.connect_to;
        record.trusted = self.recording.cacert;
        let mut options = ServeOptions::default();
        options.listen = self.listen;
        options.host_names = self.host;
        options.at = self.proxy.at;
        options.authority = self.proxy.ca;
        options.allow_remote_proxy = self.proxy.allow_remote_proxy;
        options.record = self.recording.record.then_some(record);
        options
    }
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<()> {
    let options = args.into_options();
    let archive = match options.record {
        Some(_) => Archive::open_or_new(&console.archive)?,
        None => console.open()?,
    };
    let server = Server::start(&archive, &options)?;
    let address = serde_json::json!({ "url": format!("http://{}", server.address()) });
    console.row(&address, |_| format!("http://{}", server.address()))?;
    console.flush()?;
    if let Some(certificate) = server.certificate() {
        console.warn(format!(
            "for HTTPS, have the browser trust {}",
            shown_path(certificate)
        ));
    }
    console.warn(match options.record {
        Some(_) => {
            "recording. Set the browser's proxy to this address. Ctrl-C imports the rest and stops"
        }
        None => "serving. Ctrl-C stops",
    });
    server.run(&console.progress(), |report| print(report, console))?;
    Ok(())
}

/// Recording goes on even if no one reads the output any more.
fn print(report: &ImportReport, console: &Console) {
    for snapshot in report
        .snapshots
        .iter()
        .filter(|_| console.json || !console.quiet)
    {
        let _ = console.row(snapshot, |own| {
            format!(
                "{}  {}  {}",
                own.site,
                own.date,
                summary(&own.counts, own.coverage, snapshot.suspect.as_deref())
            )
        });
    }
    let _ = console.flush();
}

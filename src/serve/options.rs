//! What a server is started with. The defaults expose nothing beyond this machine.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;

use regex::Regex;

use crate::error::{Error, Result};
use crate::format::{Interval, When};

/// How to serve an archive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServeOptions {
    /// Where to listen: `127.0.0.1:8080` by default. Port 0 takes a free one.
    pub listen: SocketAddr,
    /// The names by which readers reach the server, besides `localhost` and its IP address.
    pub host_names: Vec<String>,
    /// The proxy's date until a reader chooses one. By default the latest, or live if recording.
    pub at: Option<When>,
    /// The folder of the certificate authority that lets the proxy answer for HTTPS sites.
    /// The authority is made if the folder has none. By default the proxy refuses HTTPS.
    pub authority: Option<PathBuf>,
    /// Lets the proxy and the recorder run on an address that is not loopback.
    pub allow_remote_proxy: bool,
    /// Sends the proxy's requests to the live web, and archives what comes back.
    pub record: Option<RecordOptions>,
}

impl Default for ServeOptions {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            host_names: Vec::new(),
            at: None,
            authority: None,
            allow_remote_proxy: false,
            record: None,
        }
    }
}

/// How to record.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecordOptions {
    /// A TOML file that says what to keep and what to watch.
    pub policy: Option<PathBuf>,
    /// The time between imports of what was recorded: five minutes by default.
    pub period: Option<Interval>,
    /// Records even into an archive that holds crawls, which then refuses those that began earlier.
    pub beside_crawls: bool,
    /// Other addresses for some hosts. The first that matches is used.
    pub connect_to: Vec<ConnectTo>,
    /// A PEM file of the certificate authorities to trust in place of the system's.
    pub trusted: Option<PathBuf>,
}

/// Sends the connections for one host and port to another, as curl's `--connect-to` does.
///
/// It is parsed from `HOST:PORT:ADDRESS:PORT`. An empty `HOST` or first `PORT` matches any.
#[derive(Clone, Debug)]
pub struct ConnectTo {
    host: Option<String>,
    port: Option<u16>,
    destination: (String, u16),
}

impl ConnectTo {
    pub(super) fn destination_of(&self, host: &str, port: u16) -> Option<(&str, u16)> {
        let matches = self.host.as_ref().is_none_or(|own| own == host)
            && self.port.is_none_or(|own| own == port);
        matches.then_some((&self.destination.0, self.destination.1))
    }

    fn parse(text: &str) -> Option<Self> {
        let pair = r"(\[[^\]]+\]|[^:]+)?:([0-9]+)?";
        let fields = Regex::new(&format!("^{pair}:{pair}$"))
            .ok()?
            .captures(text)?;
        let field = |index| fields.get(index).map(|field| field.as_str());
        let host = |index| field(index).map(|host| unbracketed(host).to_ascii_lowercase());
        Some(Self {
            host: host(1),
            port: field(2).map(str::parse).transpose().ok()?,
            destination: (host(3)?, field(4)?.parse().ok()?),
        })
    }
}

impl FromStr for ConnectTo {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let expected = "HOST:PORT:ADDRESS:PORT, such as www.example.com:443:127.0.0.1:8443";
        Self::parse(typed.trim()).ok_or_else(|| Error::invalid(typed, expected))
    }
}

/// A URL's host as sockets and certificates want it: an IPv6 address has no brackets there.
pub(super) fn unbracketed(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_needs_a_unit_and_a_sane_length() {
        let seconds = |text: &str| text.parse().ok().map(|Interval(time)| time.as_secs());
        for (text, expected) in [("30s", 30), (" 5 Min", 300), ("1.5 hours", 5400)] {
            assert_eq!(seconds(text), Some(expected), "{text}");
        }
        for text in [
            "", "60", "0s", "-1h", "m", "1 month", "1h30m", "nan s", "99w",
        ] {
            assert_eq!(seconds(text), None, "{text}");
        }
    }

    #[test]
    fn an_empty_host_or_port_matches_any() {
        let one: ConnectTo = "A.test:443:[::1]:8443".parse().unwrap();
        assert_eq!(one.destination_of("a.test", 443), Some(("::1", 8443)));
        assert_eq!(one.destination_of("a.test", 80), None);
        assert_eq!(one.destination_of("b.test", 443), None);
        let any: ConnectTo = "::127.0.0.1:81".parse().unwrap();
        assert_eq!(any.destination_of("b.test", 80), Some(("127.0.0.1", 81)));
        assert!("a.test:127.0.0.1".parse::<ConnectTo>().is_err());
    }
}

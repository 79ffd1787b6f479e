//! Hosts, and the names of the sites' folders.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

use super::key::parse_typed_url;
use super::name::{folder_name, is_portable};
use crate::error::{Error, Result};

const LONGEST_SITE_NAME: usize = 48;
/// The files at the top of an archive, a copy, a bag or a bundle that a host could be named like.
const TOP_FILES: [&str; 9] = [
    "index.html",
    "readme.txt",
    "check.html",
    "sha256.txt",
    "bagit.txt",
    "bag-info.txt",
    "manifest-sha256.txt",
    "tagmanifest-sha256.txt",
    "files.csv",
];

/// A host in lower-case ASCII, with its port unless that is the default.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Host(String);

impl Host {
    pub fn of(url: &Url) -> Self {
        let name = url.host_str().unwrap_or_default();
        let name = name.strip_suffix('.').unwrap_or(name);
        Self(match url.port() {
            Some(port) => format!("{name}:{port}"),
            None => name.to_owned(),
        })
    }

    /// Reads a host as people type it, which may be a whole URL.
    pub fn parse_typed(text: &str) -> Result<Self> {
        let url = parse_typed_url(text)
            .map_err(|_| Error::invalid(text, "a host such as www.example.com"))?;
        Ok(Self::of(&url))
    }

    /// The same host with `www.` added or taken away.
    pub fn twin(&self) -> Self {
        Self(match self.0.strip_prefix("www.") {
            Some(bare) => bare.to_owned(),
            None => format!("www.{}", self.0),
        })
    }

    /// What it has in common with its twin.
    pub fn without_www(&self) -> Self {
        Self(without_www(&self.0).to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The name of a site's folder in an archive, such as `www.example.com`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SiteName(String);

impl SiteName {
    pub(crate) fn of(host: &Host) -> Self {
        let spelled = host.as_str().replace(':', "_");
        // `a_80` must not take the folder of `a:80`, nor a host the place of a top-level file.
        let ambiguous = host.as_str().contains('_') || TOP_FILES.contains(&&*spelled);
        Self(folder_name(
            &spelled,
            host.as_str(),
            LONGEST_SITE_NAME,
            ambiguous,
        ))
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SiteName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        if is_portable(&name) {
            Ok(Self(name))
        } else {
            Err(Error::invalid(&name, "the name of a site's folder"))
        }
    }
}

impl FromStr for SiteName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        name.to_owned().try_into()
    }
}

impl fmt::Display for SiteName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// What a host has in common with its `www` twin.
pub(crate) fn without_www(host: &str) -> &str {
    host.strip_prefix("www.").unwrap_or(host)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(typed: &str) -> String {
        SiteName::of(&Host::parse_typed(typed).unwrap()).0
    }

    #[test]
    fn a_site_is_named_after_its_host() {
        assert_eq!(folder("HTTPS://WWW.Example.com.:443/a"), "www.example.com");
        assert_eq!(folder("example.com:8443"), "example.com_8443");
        assert_eq!(folder("böcker.example"), "xn--bcker-jua.example");
    }

    #[test]
    fn awkward_hosts_get_portable_and_distinct_folders() {
        let long = format!("{}.example", "a".repeat(60));
        for host in ["[::1]:8080", "con.example", "index.html", "a_81", &long] {
            let name = folder(host);
            assert!(is_portable(&name) && name.len() <= 48, "{name}");
            assert_ne!(name, host);
        }
        assert_ne!(folder("a_81"), folder("a:81"));
    }
}

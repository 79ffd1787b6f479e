//! From whatever a crawler left behind to [`Crawl`]s.
//!
//! `discover` finds the sources and `schedule` reads them in order of date. `warc` reads WARC, ARC
//! and WACZ files into parts, and `group` decides which parts make one crawl. Sources are told
//! apart by their content, and give the same crawls in whatever order they are named.
//!
//! `httrack`, `heritrix`, `har` and `folder` each read one other kind of source. Those that are
//! folders of files share `tree`, `saved` and `aliases`. `scans` lets other machines do the reading.

mod aliases;
mod block;
mod capture;
mod discover;
mod fields;
mod folder;
mod group;
mod har;
mod heritrix;
mod http;
mod httrack;
#[cfg(test)]
mod mutation;
mod saved;
mod scans;
mod schedule;
mod source;
mod tree;
mod unpack;
mod warc;

use std::path::{Path, PathBuf};

pub(crate) use aliases::served;
pub(crate) use capture::{Capture, Content, Crawl, CrawlSource, Inherited, Payload, Revisit};
#[cfg(feature = "serve")]
pub(crate) use http::decoded;
pub(crate) use saved::{date_in_name, host_of_folder, root_of, url_of};
pub(crate) use scans::{Leads, Location, ScannedBody, Scans, Shelf};
pub(crate) use schedule::read;
pub(crate) use tree::{Tree, TreeFile, children, own_name};
pub(crate) use warc::Tag;

use crate::address::Host;
use crate::error::Error;
use crate::format::{Digest, Time};

pub(crate) struct ReadOptions<'a> {
    /// The time of captures whose source tells none.
    pub date: Option<Time>,
    /// The host of sources that tell none.
    pub site: Option<&'a Host>,
    pub one_crawl: bool,
    pub salvage: bool,
    /// The archive being written, which is never searched.
    pub archive: &'a Path,
    /// Whether the source with this fingerprint is in the archive, and need not be read again.
    pub is_imported: &'a (dyn Fn(&Digest) -> bool + Sync),
    /// Record files that have a scan here are not read, and their bodies stay where they are.
    pub scans: Option<&'a Scans>,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "handed over one at a time")]
pub(crate) enum Found {
    Crawl(Crawl),
    /// A crawl that is damaged, or a named file that is missing, empty or foreign.
    Refused {
        error: Error,
        /// Whose crawl it was, if that can be told.
        hosts: Vec<Host>,
    },
    AlreadyImported(PathBuf),
    /// Not taken and not an error: still being written, or no crawl and in a searched folder.
    Skipped {
        path: PathBuf,
        why: &'static str,
    },
    /// A SIM archive, or one site's folder of it. These are delivered before any crawl.
    Archive(PathBuf),
}

impl From<Error> for Found {
    fn from(error: Error) -> Self {
        let hosts = Vec::new();
        Self::Refused { error, hosts }
    }
}

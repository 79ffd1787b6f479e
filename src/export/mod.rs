//! Ways out of an archive: one date as a bundle or a table, and the whole history as WARC.
//!
//! Every body is checked against its digest on the way out, nothing but what a page embeds is
//! later than the date asked for, and the same archive always gives the same bytes.

mod bundle;
mod cover;
mod dated;
mod destination;
mod http;
mod known;
mod selection;
mod spreadsheet;
mod table;
mod warc;
mod warc_captures;
mod warc_record;

use std::path::{Path, PathBuf};

use crate::address::{Host, SiteName};
use crate::error::{Error, Result};
use crate::format::{Digest, Snapshot, SnapshotId, When, layout};
use crate::monitor::Monitor;
use crate::store::{Archive, Site};
use destination::{Destination, Form};
pub(crate) use spreadsheet::write_csv;
pub use table::Table;
pub(crate) use warc_record::write_warc_record;

/// What [`Archive::export`] takes from the archive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The date of a bundle, or the end of a WARC file's history.
    pub at: When,
    /// Only this site, named by its folder, its host or a URL.
    pub site: Option<String>,
    /// Narrows a bundle to the URLs that start with any of these, and what they embed.
    pub only: Vec<String>,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self {
            at: When::LATEST,
            site: None,
            only: Vec::new(),
        }
    }
}

/// What [`Archive::export`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportReport {
    /// The sites that are in the export.
    pub sites: Vec<ExportedSite>,
    /// The cover page of a folder, or else the one file that was written.
    pub open: PathBuf,
    /// Whether it is a WARC file, and so has every snapshot up to the date.
    pub is_history: bool,
    /// The SHA-256 of a bundle's `sha256.txt`, which its check page asks for.
    pub hash: Option<Digest>,
}

/// One site of an export.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct ExportedSite {
    /// The site's folder.
    pub site: SiteName,
    /// The last snapshot that had begun by the date.
    pub id: SnapshotId,
    /// That snapshot's seal.
    pub seal: Digest,
    /// How many files the bundle has of the site, or how many captures the WARC file has.
    pub count: u64,
}

impl ExportedSite {
    fn new(site: &Site, id: SnapshotId, count: usize) -> Result<Self> {
        Ok(Self {
            site: site.name().clone(),
            id,
            seal: site.seal(id)?,
            count: count as u64,
        })
    }
}

impl Archive {
    /// Writes one date to a folder or a `.zip` file, or the history to a `.warc.gz` or `.warc` file.
    ///
    /// `to` must not exist, unless it is an empty folder. After an error it is as it was.
    pub fn export(
        &self,
        to: impl AsRef<Path>,
        options: &ExportOptions,
        monitor: &dyn Monitor,
    ) -> Result<ExportReport> {
        let to = to.as_ref();
        let form = Form::of(to)?;
        let dated = self.select_at(options.site.as_deref(), options.at)?;
        if dated.is_empty() {
            return Err(Error::NotFound(
                "the archive has no snapshot to export".into(),
            ));
        }
        let destination = Destination::prepare(to, form, self)?;
        let sites = match form {
            Form::Warc { .. } if !options.only.is_empty() => {
                let why = "holds whole sites. --only narrows a folder or a .zip";
                return Err(Error::unusable_destination(to, why));
            }
            Form::Warc { is_compressed } => warc::write(
                &dated,
                options.at,
                &destination.draft(),
                is_compressed,
                monitor,
            )?,
            Form::Folder | Form::Zip => {
                bundle::write(self, &dated, options, &destination.draft(), monitor)?
            }
        };
        let is_history = matches!(form, Form::Warc { .. });
        let hash = (!is_history)
            .then(|| bundle::hash(&destination.draft()))
            .transpose()?;
        let open = destination.finish()?;
        Ok(ExportReport {
            sites,
            open,
            is_history,
            hash,
        })
    }
}

/// The host that a site's folder is named after, which need not be where it lives now.
fn named_after(snapshot: &Snapshot) -> Result<&Host> {
    let hosts = || snapshot.hosts.iter();
    let named = hosts().find(|host| SiteName::of(host) == snapshot.site);
    let location = layout::snapshot(snapshot.id);
    (named.or(hosts().next()))
        .ok_or_else(|| Error::damaged_record(location.as_ref(), "it names no host"))
}

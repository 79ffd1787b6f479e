//! Makes or updates a copy of an archive that someone else can check (rules O1 to O4).
//!
//! `contents` says what the copy must hold, and `survey` whether the folder may be made to hold it.
//! `drive` then stages what is new, reads it back, and only then touches the copy that was there.
//! Each run starts from what it finds, so an interrupted one needs no journal.

mod bag;
mod contents;
mod drive;
mod history;
mod listing;
mod source;
mod survey;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::address::SiteName;
use crate::error::{Error, Result};
use crate::format::{Digest, layout};
use crate::monitor::Monitor;
use crate::paths::serialize_path;
use crate::store::{Archive, Site};
use contents::Contents;
use source::Stamp;

/// How often a copy is begun, if imports keep changing the archive under it.
const MOST_ATTEMPTS: usize = 4;

/// What [`Archive::copy_to`] copies, and in what form.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CopyOptions {
    /// Only these sites, each named by its folder, its host or a URL. Empty means all.
    pub sites: Vec<String>,
    /// Make a BagIt bag (RFC 8493), with the archive in its `data` folder.
    pub bag: bool,
}

/// What a copy now holds, and what it took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CopyReport {
    /// The sites in the copy.
    pub sites: Vec<SiteName>,
    /// How many files the copy has.
    pub files: u64,
    /// How many of them were new or different.
    pub written: u64,
    /// The size of those.
    pub written_bytes: u64,
    /// How many outdated files were removed.
    pub removed: u64,
    /// The digest of the copy's `sha256.txt`, which has that of every other file.
    pub sha256: Digest,
    /// The page to open in a browser.
    #[serde(serialize_with = "serialize_path")]
    pub open: PathBuf,
}

impl Archive {
    /// Makes `to` a copy of this archive, or brings an earlier copy up to date.
    ///
    /// It refuses a damaged archive, and a folder that holds anything else. Imports may go on.
    pub fn copy_to(
        &self,
        to: impl AsRef<Path>,
        options: &CopyOptions,
        monitor: &dyn Monitor,
    ) -> Result<CopyReport> {
        let to = to.as_ref();
        survey::check_place(self.root(), to)?;
        for _ in 0..MOST_ATTEMPTS {
            let archive = source::settled(self, &options.sites, monitor)?;
            let stamp = Stamp::of(&archive)?;
            let is_unchanged = || Stamp::of(&archive).map(|now| now.equals_settled(&stamp));
            let outcome = match read(&archive, options, monitor) {
                Ok(_) if !is_unchanged()? => None,
                read => Some(read.and_then(|(sites, it)| write(&sites, &it, to, monitor))),
            };
            match outcome {
                Some(outcome) if outcome.is_ok() || is_unchanged()? => return outcome,
                _ => monitor.warn("the archive has changed meanwhile, so the copy is catching up"),
            }
        }
        let why = "keeps changing. Run this again when its imports have finished";
        Err(Error::unusable_archive(self.root(), why))
    }
}

fn read(
    archive: &Archive,
    options: &CopyOptions,
    monitor: &dyn Monitor,
) -> Result<(Vec<Site>, Contents)> {
    let sites = source::sound_sites(archive, !options.sites.is_empty(), monitor)?;
    let mut contents = Contents::of(archive, &sites)?;
    if options.bag {
        contents = bag::around(contents, &archive.about()?, monitor);
    }
    Ok((sites, contents))
}

fn write(
    sites: &[Site],
    contents: &Contents,
    to: &Path,
    monitor: &dyn Monitor,
) -> Result<CopyReport> {
    let changes = drive::update(to, contents, sites, monitor)?;
    Ok(CopyReport {
        sites: sites.iter().map(|site| site.name().clone()).collect(),
        files: contents.files.len() as u64,
        written: changes.new.len() as u64,
        written_bytes: changes.new.values().map(|file| file.size).sum(),
        removed: changes.removed,
        sha256: contents.hash,
        open: to.join(contents.in_archive(layout::START_PAGE)),
    })
}

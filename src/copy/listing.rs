//! What a folder holds, by name and size.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR, Path};

use walkdir::WalkDir;

use crate::address::is_litter;
use crate::error::{AtPath, Result};
use crate::store::exists;

/// Paths are from the folder, with `/` between names.
#[derive(Default)]
pub(super) struct Listing {
    pub files: BTreeMap<String, u64>,
    pub folders: BTreeSet<String>,
    /// Files and folders that an operating system left. Nothing within them is listed.
    pub litter: Vec<String>,
    /// Links, devices and pipes.
    pub oddities: Vec<String>,
}

impl Listing {
    /// A missing folder holds nothing.
    pub fn of(top: &Path, passed_over: &[&str]) -> Result<Self> {
        let mut listing = Self::default();
        if !exists(top)? {
            return Ok(listing);
        }
        let mut entries = WalkDir::new(top).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry.reading(top)?;
            let below = entry.path().strip_prefix(top).unwrap_or(entry.path());
            let location = below.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            let kind = entry.file_type();
            let is_litter = is_litter(&entry.file_name().to_string_lossy());
            if is_litter || passed_over.contains(&&*location) {
                listing.litter.extend(is_litter.then_some(location));
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
            } else if kind.is_dir() {
                listing.folders.insert(location);
            } else if kind.is_file() {
                let size = entry.metadata().reading(entry.path())?.len();
                listing.files.insert(location, size);
            } else {
                listing.oddities.push(location);
            }
        }
        Ok(listing)
    }
}

/// Every folder that these files lie under.
pub(super) fn folders_of<'a>(files: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let above = |file: &'a str| file.match_indices('/').map(move |(end, _)| &file[..end]);
    files.flat_map(above).collect()
}

/// The rest of `location`, if it lies under `folder`.
pub(super) fn below<'a>(folder: &str, location: &'a str) -> Option<&'a str> {
    location.strip_prefix(folder)?.strip_prefix('/')
}

//! Whether a folder may be made into the copy, and what must then leave it. Nothing here writes.

use std::collections::BTreeMap;
use std::path::{self, Component, Path, PathBuf};

use super::bag::DECLARATION;
use super::contents::Contents;
use super::history::Past;
use super::listing::{Listing, below, folders_of};
use crate::error::{AtPath, Error, Result};
use crate::format::layout;
use crate::paths::real_path;
use crate::store::{Site, if_found, names_in};

pub(super) struct Survey {
    /// The size of each file that is there under a wanted name.
    pub present: BTreeMap<String, u64>,
    pub outdated: Vec<String>,
    /// Litter, which may bear a removed file's name or picture, and which makes a bag invalid.
    pub litter: Vec<String>,
    /// Those that will be empty, each before the one that it is in.
    pub outdated_folders: Vec<String>,
}

pub(super) fn check_place(archive: &Path, to: &Path) -> Result<()> {
    let (own, other) = (resolved(archive)?, resolved(to)?);
    let why = if other.is_file() {
        "is a file. Give --to a folder"
    } else if other.starts_with(&own) || own.starts_with(&other) {
        "overlaps the archive itself. Give --to a folder elsewhere"
    } else {
        return Ok(());
    };
    Err(Error::unusable_destination(to, why))
}

/// The path with no links in it, whether or not its last folders exist.
fn resolved(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in path::absolute(path).reading(path)?.components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if resolved.has_root()
            && let Some(real) = if_found(real_path(&resolved)).reading(path)?
        {
            resolved = real;
        }
    }
    Ok(resolved)
}

impl Survey {
    pub fn take(to: &Path, contents: &Contents, sites: &[Site]) -> Result<Self> {
        let folders = folders_of(contents.files.keys().map(String::as_str));
        let is_wanted = |it: &str| contents.files.contains_key(it) || folders.contains(it);
        let refuse = |location: &str| Err(refusal(to, location));
        // Before the walk, since the wrong folder may be a very large one.
        let mut strangers = names_in(to)?;
        strangers.retain(|name| name != layout::METADATA && !is_wanted(name));
        let declaration = strangers.iter().find(|name| *name == DECLARATION);
        if let Some(name) = declaration.or(strangers.first()) {
            return refuse(name);
        }
        let listing = Listing::of(to, &[layout::LOCK, layout::COPY_STAGING])?;
        if let Some(location) = listing.oddities.first() {
            return refuse(location);
        }
        let mut pasts = BTreeMap::new();
        for site in sites {
            let folder = to.join(contents.in_archive(site.name().as_str()));
            pasts.insert(site.name().as_str(), Past::of(site, &folder)?);
        }
        let is_copy = pasts.values().any(|past| past.is_proven);
        let in_site = |location: &str| {
            let (name, rest) = location.strip_prefix(contents.prefix)?.split_once('/')?;
            Some((pasts.get(name)?, rest.to_owned()))
        };
        let transient = [layout::SETTINGS, layout::LOCK, layout::NEW_FILE];
        let transient = transient.map(|location| contents.in_archive(location));
        let (mut present, mut outdated) = (BTreeMap::new(), Vec::new());
        for (location, size) in listing.files {
            if location == contents.in_archive(layout::COPY_UNFINISHED) {
                continue;
            }
            // A name such as index.html proves nothing by itself.
            let (is_ours, may_go) = match in_site(&location) {
                Some((past, rest)) => (past.is_proven, past.explains(&rest)),
                None => (is_copy, transient.contains(&location)),
            };
            if is_ours && contents.files.contains_key(&location) {
                present.insert(location, size);
            } else if !(is_ours && may_go) {
                return refuse(&location);
            } else if contents.is_bag() || !location.ends_with(layout::LOCK) {
                outdated.push(location);
            }
        }
        let mut outdated_folders = Vec::from_iter(listing.folders.into_iter().rev());
        outdated_folders.retain(|it| it != layout::METADATA && !folders.contains(&**it));
        if let Some(folder) = outdated_folders.iter().find(|it| in_site(it).is_none()) {
            return refuse(folder);
        }
        let mut litter = listing.litter;
        // What lies at the top of a drive, such as its wastebasket, is the system's.
        litter.retain(|it| it.contains('/') && below(layout::METADATA, it).is_none());
        Ok(Self {
            present,
            outdated,
            litter,
            outdated_folders,
        })
    }
}

fn refusal(to: &Path, location: &str) -> Error {
    let cure = match location {
        DECLARATION => "To update a bag, add --bag",
        _ => "Move that away, or give --to a new or empty folder",
    };
    let why = format!(
        "holds {location}, which is no part of what is being copied. Nothing was changed. {cure}"
    );
    Error::unusable_destination(to, why)
}

//! Every file that a copy is to have, with the digest that it must have.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use rayon::prelude::*;

use super::listing::Listing;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, layout};
use crate::store::{Archive, Checksums, Site, if_found};
use crate::viewer;

pub(super) struct Contents {
    /// By path from the top of the copy.
    pub files: BTreeMap<String, Wanted>,
    /// What leads from there to the archive's root: nothing, unless the copy is a bag.
    pub prefix: &'static str,
    /// The digest of the manifest.
    pub hash: Digest,
}

pub(super) struct Wanted {
    pub size: u64,
    pub digest: Digest,
    pub origin: Origin,
}

pub(super) enum Origin {
    File(PathBuf),
    Made(Vec<u8>),
}

impl Wanted {
    pub fn made(content: impl Into<Vec<u8>>) -> Self {
        let content = content.into();
        Self {
            size: content.len() as u64,
            digest: Digest::of(&content),
            origin: Origin::Made(content),
        }
    }

    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match &self.origin {
            Origin::File(path) => Box::new(File::open(path)?),
            Origin::Made(content) => Box::new(&content[..]),
        })
    }
}

impl Contents {
    pub fn of(archive: &Archive, sites: &[Site]) -> Result<Self> {
        let mut files = BTreeMap::new();
        for site in sites {
            site.refuse_if_named(&[layout::CHECKSUMS, layout::CHECK_PAGE])?;
            files.extend(files_of(site)?);
        }
        let mut own = viewer::root_files(archive)?;
        let check_page = viewer::check_page(archive.language()?)?;
        own.push((layout::CHECK_PAGE, check_page.into_bytes()));
        let settings = archive.root().join(layout::SETTINGS);
        let settings = if_found(fs::read(&settings)).reading(&settings)?;
        own.extend(settings.map(|content| (layout::SETTINGS, content)));
        for (location, content) in own {
            files.insert(location.to_owned(), Wanted::made(content));
        }
        let manifest = manifest(&files);
        let hash = manifest.digest;
        files.insert(layout::CHECKSUMS.to_owned(), manifest);
        Ok(Self {
            files,
            prefix: "",
            hash,
        })
    }

    /// Turns a path from the archive's root into one from the top of the copy.
    pub fn in_archive(&self, location: &str) -> String {
        format!("{}{location}", self.prefix)
    }

    pub fn is_bag(&self) -> bool {
        !self.prefix.is_empty()
    }
}

/// The lines that `sha256sum` would print.
pub(super) fn manifest(files: &BTreeMap<String, Wanted>) -> Wanted {
    let lines = (files.iter()).map(|(location, file)| format!("{}  {location}\n", file.digest));
    Wanted::made(String::from_iter(lines))
}

/// A sealed file must have the digest that was sealed, whatever has become of it since the check.
fn files_of(site: &Site) -> Result<Vec<(String, Wanted)>> {
    let folder = site.folder();
    let mut sealed = BTreeMap::new();
    for &id in site.ids() {
        sealed.extend(Checksums::read(folder, id).reading(folder)?.files);
    }
    let listing = Listing::of(folder, &[layout::LOCK, layout::STAGING])?;
    let lost = sealed.keys().find(|it| !listing.files.contains_key(*it));
    if let Some(lost) = lost {
        return Err(Error::damaged_record(&folder.join(lost), "it is missing"));
    }
    // Manifests would have to escape other names, each in its own way.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-/".contains(c);
    let misnamed = listing.files.keys().filter(|it| !it.chars().all(is_plain));
    if let Some(odd) = misnamed.chain(&listing.oddities).next() {
        let why = "is no file that simarc has written. Move it out of the archive";
        return Err(Error::unusable_archive(&folder.join(odd), why));
    }
    let wanted = listing.files.into_par_iter().map(|(location, size)| {
        let path = folder.join(&location);
        let digest = match sealed.get(&location) {
            Some(digest) => *digest,
            None => (File::open(&path).and_then(Digest::of_stream)).reading(&path)?,
        };
        let file = Wanted {
            size,
            digest,
            origin: Origin::File(path),
        };
        Ok((format!("{}/{location}", site.name()), file))
    });
    wanted.collect()
}

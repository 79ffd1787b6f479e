//! The files of a folder that is a source.
//!
//! Names in logs and caches are looked up here and never joined to a path, so no source can make
//! an import read a file outside its folder.

use std::borrow::Cow;
use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::{CrawlSource, Payload};
use crate::address::is_litter;
use crate::error::{AtPath, Result};
use crate::format::{Digest, Hasher, Notes};
use crate::paths::real_path;
use crate::spool::Spool;

#[derive(Debug)]
pub(crate) struct Tree {
    root: PathBuf,
    /// Sorted by name.
    files: Vec<TreeFile>,
    /// What is in the folder and not among the files.
    pub notes: Notes,
}

#[derive(Debug)]
pub(crate) struct TreeFile {
    /// The path from the root, with `/` between names. A crawler's names need not be UTF-8.
    pub name: Vec<u8>,
    pub path: PathBuf,
    pub size: u64,
    sha256: OnceLock<Digest>,
}

impl Tree {
    pub fn list(root: &Path) -> Result<Self> {
        let mut tree = Self {
            root: root.to_owned(),
            files: Vec::new(),
            notes: Notes::default(),
        };
        let real_root = real_path(root).reading(root)?;
        tree.add_folder(root, &real_root, true)?;
        tree.files.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tree)
    }

    /// A link to a folder is followed unless it lies in another such folder, which rules out loops.
    fn add_folder(&mut self, folder: &Path, real_root: &Path, follow: bool) -> Result<()> {
        let mut walk = WalkDir::new(folder.join("")).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.reading(folder)?;
            let path = entry.path();
            let name = relative_name(path, &self.root);
            let shown = String::from_utf8_lossy(&name).into_owned();
            if let Some(kind) = why_unwanted(&entry.file_name().to_string_lossy()) {
                self.notes.add(kind, shown);
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
                continue;
            }
            if entry.file_type().is_dir() {
                continue;
            }
            let is_link = entry.file_type().is_symlink();
            if is_link && !real_path(path).is_ok_and(|real| real.starts_with(real_root)) {
                let kind = "left out, a symbolic link to nothing in the folder";
                self.notes.add(kind, shown);
                continue;
            }
            let metadata = path.metadata().reading(path)?;
            if metadata.is_file() {
                self.files.push(TreeFile {
                    name,
                    path: path.to_owned(),
                    size: metadata.len(),
                    sha256: OnceLock::new(),
                });
            } else if metadata.is_dir() && follow {
                self.add_folder(path, real_root, false)?;
            } else {
                self.notes.add("left out, not an ordinary file", shown);
            }
        }
        Ok(())
    }

    pub fn files(&self) -> &[TreeFile] {
        &self.files
    }

    pub fn find(&self, name: &[u8]) -> Option<&TreeFile> {
        let exact = |name: &[u8]| {
            let found = self.files.binary_search_by(|file| (*file.name).cmp(name));
            found.ok().map(|index| &self.files[index])
        };
        exact(name)
            .or_else(|| exact(String::from_iter(str::from_utf8(name).ok()?.nfd()).as_bytes()))
    }

    /// The folder as a source. Its digest is that of a `sha256sum` listing of its files.
    ///
    /// With no `fingerprint`, only that digest recognises it.
    pub fn source(&self, fingerprint: Option<Digest>) -> Result<CrawlSource> {
        let digests: Vec<_> = self.files.par_iter().map(TreeFile::sha256).collect();
        let mut listing = Hasher::default();
        for (file, digest) in self.files.iter().zip(digests) {
            listing.update(format!("{}  ", digest?).as_bytes());
            listing.update(&file.name);
            listing.update(b"\n");
        }
        let sha256 = listing.finish();
        Ok(CrawlSource::new(
            &self.root,
            self.size(),
            sha256,
            fingerprint.unwrap_or(sha256),
        ))
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }
}

impl TreeFile {
    pub fn payload(&self, spool: &Spool) -> Result<Payload> {
        let file = File::open(&self.path).reading(&self.path)?;
        let (payload, outcome) = Payload::from_stream(spool, file)?;
        outcome.reading(&self.path)?;
        self.sha256.get_or_init(|| payload.sha256);
        Ok(payload)
    }

    fn sha256(&self) -> Result<Digest> {
        match self.sha256.get() {
            Some(known) => Ok(*known),
            None => (File::open(&self.path).and_then(Digest::of_stream)).reading(&self.path),
        }
    }
}

impl fmt::Display for TreeFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.name))
    }
}

/// What lies directly in a folder, sorted, without hidden files and litter.
pub(crate) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).reading(folder)? {
        let entry = entry.reading(folder)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && !is_litter(&name) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// A name with its accents composed. A copy that has been on a Mac may have them apart.
pub(super) fn composed(name: &[u8]) -> Cow<'_, [u8]> {
    match str::from_utf8(name) {
        Ok(text) if !text.is_ascii() => String::from_iter(text.nfc()).into_bytes().into(),
        _ => name.into(),
    }
}

/// The last name of a path, even if it was typed as `.`.
pub(crate) fn own_name(path: &Path) -> String {
    let name = match path.file_name() {
        Some(name) => Some(name.to_owned()),
        None => real_path(path)
            .ok()
            .and_then(|real| Some(real.file_name()?.to_owned())),
    };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn relative_name(path: &Path, root: &Path) -> Vec<u8> {
    let names = path.strip_prefix(root).unwrap_or(path).iter();
    Vec::from_iter(names.map(|name| name.as_encoded_bytes())).join(&b'/')
}

fn why_unwanted(name: &str) -> Option<&'static str> {
    match name {
        ".git" | ".hg" | ".svn" | ".env" | ".htaccess" | ".htpasswd" => {
            Some("left out, private to the site's makers")
        }
        _ => is_litter(name).then_some("left out, an operating system's own file"),
    }
}

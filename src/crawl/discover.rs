//! Finds the sources among the files and folders that the user named.
//!
//! What the user named must be usable. What merely lies in a searched folder need not be.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::candidate::{Candidate, Context, Recogniser};
use super::warc::RecordFile;
use super::{Found, folder, har, heritrix, httrack};
use crate::address::is_litter;
use crate::error::{AtPath, Error, Result};
use crate::format::SnapshotId;
use crate::paths::real_path;

/// Tried on every folder. One that is recognised is not searched any further.
const FOLDER_KINDS: &[Recogniser] = &[httrack::recognise, heritrix::recognise];
/// Tried on every file that holds no records.
const FILE_KINDS: &[Recogniser] = &[har::recognise];
/// Tried on a folder that the user named, when nothing else was found in it.
const LAST_RESORT: &[Recogniser] = &[httrack::recognise_marked, folder::recognise];

#[derive(Default)]
pub(crate) struct Sources {
    pub files: Vec<RecordFile>,
    pub candidates: Vec<Candidate>,
    /// Archives, and all that is refused or skipped without being read.
    pub settled: Vec<Found>,
}

pub(crate) fn discover(paths: &[PathBuf], cx: Context<'_>) -> Sources {
    let mut discovery = Discovery {
        cx,
        archive: real_path(cx.options.archive).ok(),
        seen: HashSet::new(),
        hits: 0,
        sources: Sources::default(),
    };
    let mut paths = paths.to_vec();
    // A file that is both named and in a named folder counts as named.
    paths.sort_by_cached_key(|path| (path.is_dir(), path.clone()));
    for path in paths {
        let outcome = discovery.named(&path);
        discovery.settle(outcome);
    }
    discovery.sources
}

struct Discovery<'a> {
    cx: Context<'a>,
    archive: Option<PathBuf>,
    /// The real paths of the sources so far, since links can lead to one twice.
    seen: HashSet<PathBuf>,
    /// How often a source has been met, usable or not.
    hits: usize,
    sources: Sources,
}

impl Discovery<'_> {
    fn settle(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.hits += 1;
            self.sources.settled.push(error.into());
        }
    }

    fn skip(&mut self, path: &Path, why: &'static str) {
        let path = path.to_owned();
        self.sources.settled.push(Found::Skipped { path, why });
    }

    /// Counts a source, and tells whether it is met for the first time.
    fn is_new(&mut self, path: &Path) -> bool {
        self.hits += 1;
        (self.seen).insert(real_path(path).unwrap_or_else(|_| path.to_owned()))
    }

    fn is_the_archive(&self, folder: &Path) -> bool {
        self.archive.is_some() && real_path(folder).ok() == self.archive
    }

    fn named(&mut self, path: &Path) -> Result<()> {
        let metadata = fs::metadata(path).reading(path)?;
        let why = if metadata.is_dir() && self.is_the_archive(path) {
            "it is the archive being written. Name another with --archive"
        } else if metadata.is_dir() {
            return self.named_folder(path);
        } else if !metadata.is_file() {
            "it is a pipe or a device. Save the crawl to a file first"
        } else if self.file(path)? {
            return Ok(());
        } else if metadata.len() == 0 {
            "it is empty. Copy the file again"
        } else {
            "it is not a WARC, ARC, WACZ or HAR file. If it is a packed folder, unpack it first. \
             To import ordinary files, name their folder"
        };
        Err(Error::unusable_source(path, why))
    }

    /// Whether the file is a source.
    fn file(&mut self, path: &Path) -> Result<bool> {
        let Some(file) = RecordFile::recognise(path)? else {
            return self.try_kinds(FILE_KINDS, path);
        };
        let is_unwritten = file.size == 0 && !file.is_open();
        if is_unwritten {
            return Ok(false);
        }
        if !file.is_recognisable && self.try_kinds(FILE_KINDS, path)? {
            return Ok(true);
        }
        if self.is_new(path) {
            self.sources.files.push(file);
        }
        Ok(true)
    }

    fn try_kinds(&mut self, kinds: &[Recogniser], path: &Path) -> Result<bool> {
        for recognise in kinds {
            if let Some(candidates) = recognise(path, self.cx)? {
                self.hits += 1;
                for candidate in candidates {
                    if self.is_new(&candidate.path) {
                        self.sources.candidates.push(candidate);
                    }
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the folder is dealt with, and need not be searched.
    fn folder(&mut self, path: &Path) -> Result<bool> {
        if self.is_the_archive(path) {
            return Ok(true);
        }
        let is_copy_of_ours = path.join("_viewer").is_dir() && subfolders(path).any(is_dated);
        let has_metadata = |folder: PathBuf| folder.join(".sim").is_dir();
        let is_among_sites =
            || is_bare_site(path) && subfolders(&path.join("..")).any(has_metadata);
        if has_metadata(path.to_owned()) || is_copy_of_ours || is_among_sites() {
            self.add_archive(path);
            return Ok(true);
        }
        self.try_kinds(FOLDER_KINDS, path)
    }

    fn add_archive(&mut self, path: &Path) {
        if self.is_new(path) {
            (self.sources.settled).push(Found::Archive(path.to_owned()));
        }
    }

    fn named_folder(&mut self, root: &Path) -> Result<()> {
        let (hits, settled) = (self.hits, self.sources.settled.len());
        // A site may offer a WARC or HAR file for download, and is no folder of crawls for that.
        let options = self.cx.options;
        if options.site.is_none() || options.date.is_none() || !root.join("index.html").is_file() {
            self.walk(root);
        } else if self.folder(root)? {
            return Ok(());
        }
        if self.hits > hits {
            return Ok(());
        }
        self.sources.settled.truncate(settled);
        if is_bare_site(root) || has_only(root, |site| is_bare_site(&site)) {
            self.add_archive(root);
        } else if !self.try_kinds(LAST_RESORT, root)? {
            let why = "it holds no crawl. Check the path";
            return Err(Error::unusable_source(root, why));
        }
        Ok(())
    }

    fn walk(&mut self, root: &Path) {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
        let mut entries = walk.into_iter();
        let (mut strays, mut with_sources) = (Vec::new(), HashSet::from([root.to_owned()]));
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    if error.loop_ancestor().is_some() || !path.exists() {
                        self.skip(&path, "a link that leads nowhere new");
                    } else {
                        self.settle(Err(error).reading(&path));
                    }
                    continue;
                }
            };
            let (path, kind) = (entry.path(), entry.file_type());
            let is_litter = entry.depth() > 0 && is_litter(&entry.file_name().to_string_lossy());
            let hits = self.hits;
            let is_taken = match is_litter {
                true => Ok(true),
                false if kind.is_dir() => self.folder(path),
                false if kind.is_file() => self.file(path),
                false => Ok(false),
            };
            match (&is_taken, kind.is_dir()) {
                (Ok(false), false) => strays.push(path.to_owned()),
                (Ok(true) | Err(_), true) => entries.skip_current_dir(),
                _ => {}
            }
            self.settle(is_taken.map(drop));
            if self.hits > hits {
                with_sources.extend(path.ancestors().map(Path::to_owned));
            }
        }
        self.skip_strays(&strays, &with_sources);
    }

    /// Names a folder with no source in it once, and not each of its files.
    fn skip_strays(&mut self, strays: &[PathBuf], with_sources: &HashSet<PathBuf>) {
        let mut topmost = Vec::from_iter(strays.iter().filter_map(|file| {
            let barren = |path: &&Path| !with_sources.contains(*path);
            file.ancestors().take_while(barren).last()
        }));
        topmost.dedup();
        for path in topmost {
            let why = match path.is_dir() {
                true => {
                    "it holds no crawler's records. If it is a copy of a site, name it as a source"
                }
                false => "not a crawl",
            };
            self.skip(path, why);
        }
    }
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    (entries.filter(|entry| !is_litter(&entry.file_name().to_string_lossy())))
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
}

fn has_only(folder: &Path, test: impl Fn(PathBuf) -> bool) -> bool {
    subfolders(folder).next().is_some() && subfolders(folder).all(test)
}

/// A SIM archive from which nothing was ever deleted need have no `.sim` folder.
fn is_bare_site(folder: &Path) -> bool {
    has_only(folder, is_dated)
}

/// Whether a folder is named after a Unix time from 1973 on.
fn is_dated(folder: PathBuf) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    matches!(name.len(), 9 | 10) && name.parse::<SnapshotId>().is_ok()
}

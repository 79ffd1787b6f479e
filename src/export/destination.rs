//! Where an export goes. It is drafted out of sight on the same drive, and appears only when whole,
//! since half an export could pass for all that a site said.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::address::is_litter;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, layout};
use crate::paths::real_path;
use crate::store::{
    Archive, flush_folder, flush_tree, missing_above, names_in, open_lock, remove_file,
    remove_lock, remove_tree, rename, try_lock,
};

/// Someone who gives one of these expects a file that we do not write, not a folder of that name.
const OTHER_FORMATS: [&str; 10] = [
    "7z", "arc", "csv", "gz", "html", "pdf", "tar", "tgz", "wacz", "zst",
];
const SCRATCH_PREFIX: &str = ".simarc-export-";
/// From here a ZIP entry needs ZIP64, allowing for data that grows when deflated.
const LARGE_ENTRY: u64 = 0xF000_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Folder,
    Zip,
    Warc { is_compressed: bool },
}

impl Form {
    pub fn of(path: &Path) -> Result<Self> {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_ascii_lowercase();
        match name.rsplit_once('.').unwrap_or_default() {
            (_, "zip") => Ok(Self::Zip),
            (_, "warc") => Ok(Self::Warc {
                is_compressed: false,
            }),
            (stem, "gz") if stem.ends_with(".warc") => Ok(Self::Warc {
                is_compressed: true,
            }),
            (_, other) if OTHER_FORMATS.contains(&other) => {
                let why = "is not a kind of export. Name a folder, a .zip or a .warc.gz";
                Err(Error::unusable_destination(path, why))
            }
            _ => Ok(Self::Folder),
        }
    }
}

pub(super) struct Destination<'a> {
    path: &'a Path,
    form: Form,
    scratch: Scratch,
    /// An empty folder that is there already may be a drive's root, so it is filled, not replaced.
    is_filled: bool,
}

impl<'a> Destination<'a> {
    pub fn prepare(path: &'a Path, form: Form, archive: &Archive) -> Result<Self> {
        let is_filled = form == Form::Folder && is_empty_folder(path);
        if !is_filled && fs::symlink_metadata(path).is_ok() {
            let why = "exists already, and an export replaces nothing. Choose a new name";
            return Err(Error::unusable_destination(path, why));
        }
        let absolute = std::path::absolute(path).writing(path)?;
        let existing = (absolute.ancestors()).find_map(|above| real_path(above).ok());
        let root = real_path(archive.root()).reading(archive.root())?;
        if existing.as_ref().unwrap_or(&absolute).starts_with(root) {
            let why = "is inside the archive. Choose a place outside it";
            return Err(Error::unusable_destination(path, why));
        }
        let folder = absolute
            .parent()
            .filter(|_| !is_filled)
            .unwrap_or(&absolute);
        let name = absolute.file_name().filter(|_| !is_filled);
        let scratch = Scratch::claim(folder, name.unwrap_or_default())?;
        let why = "is being written by another simarc. Wait for it, or choose a new name";
        let scratch = scratch.ok_or_else(|| Error::unusable_destination(path, why))?;
        Ok(Self {
            path,
            form,
            scratch,
            is_filled,
        })
    }

    /// A free path for the WARC file, or for the bundle's folder.
    pub fn draft(&self) -> PathBuf {
        self.scratch.folder.join("draft")
    }

    /// Puts the draft in place, and returns the file to open.
    pub fn finish(self) -> Result<PathBuf> {
        let (mut draft, scratch) = (self.draft(), &self.scratch.folder);
        if self.form == Form::Zip {
            let zipped = draft.with_extension("zip");
            pack(&draft, &zipped).writing(self.path)?;
            remove_tree(&draft).writing(self.path)?;
            draft = zipped;
        }
        flush_tree(scratch, &[])?;
        if self.is_filled {
            move_contents(&draft, self.path)?;
        } else {
            rename(&draft, self.path).writing(self.path)?;
        }
        // The drive may be pulled as soon as we report success.
        scratch.parent().map(flush_folder).transpose()?;
        Ok(match self.form {
            Form::Folder => self.path.join(layout::START_PAGE),
            Form::Zip | Form::Warc { .. } => self.path.to_owned(),
        })
    }
}

/// The hidden folder that holds the draft. Its name follows from the export's, so what an
/// interrupted export left is found and cleared by the next try.
struct Scratch {
    folder: PathBuf,
    /// The folders above it that did not exist, deepest first.
    made: Vec<PathBuf>,
    lock: Option<File>,
}

impl Scratch {
    /// `None` if another export is at work there.
    fn claim(parent: &Path, name: &OsStr) -> Result<Option<Self>> {
        let mark = Digest::of(name.as_encoded_bytes());
        let folder = parent.join(format!("{SCRATCH_PREFIX}{mark:.8}"));
        let made = missing_above(&folder);
        fs::create_dir_all(&folder).writing(parent)?;
        let path = folder.join("lock");
        let lock = open_lock(&path).writing(parent)?;
        if !try_lock(&lock, &path).writing(parent)? {
            return Ok(None);
        }
        let lock = Some(lock);
        let scratch = Self { folder, made, lock };
        for name in names_in(&scratch.folder)? {
            match scratch.folder.join(name) {
                left if left.is_dir() => remove_tree(&left),
                left if left != path => remove_file(&left),
                _ => Ok(()),
            }
            .writing(&scratch.folder)?;
        }
        Ok(Some(scratch))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(lock) = self.lock.take() {
            // What stays is cleared by the next try.
            let _ = remove_lock(lock, || remove_tree(&self.folder));
        }
        let _ = self.made.iter().try_for_each(fs::remove_dir);
    }
}

fn is_empty_folder(path: &Path) -> bool {
    let is_scratch = |name: &String| name.starts_with(SCRATCH_PREFIX);
    path.is_dir() && names_in(path).is_ok_and(|names| names.iter().all(is_scratch))
}

/// Every file of a draft, with its path from there, sorted name by name.
pub(super) fn files_in(draft: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    // macOS gives each new file on a USB drive a companion.
    let is_ours = |entry: &walkdir::DirEntry| !is_litter(&entry.file_name().to_string_lossy());
    let entries = WalkDir::new(draft).sort_by(|a, b| a.file_name().cmp(b.file_name()));
    let mut files = Vec::new();
    for entry in entries.into_iter().filter_entry(is_ours) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let below = entry.path().strip_prefix(draft).unwrap_or(entry.path());
            let location = below.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            files.push((location, entry.into_path()));
        }
    }
    Ok(files)
}

/// The cover page goes last.
fn move_contents(from: &Path, to: &Path) -> Result<()> {
    let mut names = names_in(from)?;
    names.sort_by_key(|name| name == layout::START_PAGE);
    (names.iter()).try_for_each(|name| rename(&from.join(name), &to.join(name)).writing(to))
}

fn pack(folder: &Path, to: &Path) -> io::Result<()> {
    let mut zip = ZipWriter::new(BufWriter::with_capacity(1 << 18, File::create_new(to)?));
    let options = SimpleFileOptions::DEFAULT
        .system(zip::System::Unix)
        .compression_method(zip::CompressionMethod::Deflated)
        .compression_level(Some(3));
    for (location, path) in files_in(folder)? {
        let mut file = File::open(path)?;
        let is_large = file.metadata()?.len() >= LARGE_ENTRY;
        zip.start_file(location, options.large_file(is_large))?;
        io::copy(&mut file, &mut zip)?;
    }
    zip.finish()?.into_inner().map(drop).map_err(Into::into)
}

//! One writer for each site, and one for the archive's root.
//!
//! These are locks of the operating system, so they end with the process that holds them.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::amendments::is_mid_amendment;
use super::archive::{exists, if_found, names_in, unsorted_names_in};
use super::system::{is_still_at, open_lock, remove_lock};
use super::{Archive, Site, SiteDraft, drive, intent};
use crate::address::SiteName;
use crate::error::{AtPath, Error, Result};
use crate::format::layout;
use crate::monitor::Monitor;

const MOST_ATTEMPTS: usize = 8;
const RETRY: Duration = Duration::from_millis(200);

/// The right to write to a site. Taking it finishes or discards an interrupted import.
///
/// If the site has no snapshot when the lock ends, the folders made for it are taken away.
#[derive(Debug)]
pub(crate) struct SiteLock {
    folder: PathBuf,
    name: SiteName,
    /// The folders above the site's own that did not exist, deepest first.
    made: Vec<PathBuf>,
    file: Option<File>,
    draft: Option<Arc<SiteDraft>>,
}

impl SiteLock {
    pub fn take(archive: &Archive, name: &SiteName) -> Result<Self> {
        let attempt = || {
            let mut lock = Self::take_folder(archive.folder_of(name), name)?;
            lock.draft = archive.draft_of(name).cloned();
            Ok(lock)
        };
        match attempt() {
            // The holder may only be tidying. No one does that while we have the root's lock.
            Err(Error::Busy { .. }) if has_root_lock(archive)? => {
                let _root = lock_root(archive)?;
                attempt()
            }
            outcome => outcome,
        }
    }

    /// As [`Self::take`], but waits for another writer to finish.
    pub fn wait_for(archive: &Archive, name: &SiteName, monitor: &dyn Monitor) -> Result<Self> {
        let mut has_told = false;
        loop {
            match Self::take(archive, name) {
                Err(Error::Busy { .. }) => {}
                outcome => return outcome,
            }
            if !std::mem::replace(&mut has_told, true) {
                monitor.warn(&format!("waiting for the simarc that is writing to {name}"));
            }
            std::thread::sleep(RETRY);
        }
    }

    /// As [`Self::take`], for a site in an archive that may be too damaged to open.
    pub fn take_folder(folder: PathBuf, name: &SiteName) -> Result<Self> {
        let made = missing_above(&folder);
        let file = lock_file_of(&folder)?;
        let path = folder.join(layout::LOCK);
        if !try_lock(&file, &path).writing(&path)? {
            let site = name.to_string();
            return Err(Error::Busy { site });
        }
        let lock = Self {
            folder,
            name: name.clone(),
            made,
            file: Some(file),
            draft: None,
        };
        intent::recover(&lock.folder)?;
        Ok(lock)
    }

    /// Waits until no amendment is moving the site's files, and finishes one that was interrupted.
    ///
    /// It must not ask for the root's lock, which whoever reads the sites for the root's files holds.
    pub fn await_swap(folder: &Path, name: &SiteName) -> Result<()> {
        while is_mid_amendment(folder)? {
            match Self::take_folder(folder.to_owned(), name) {
                Ok(_) => {}
                Err(Error::Busy { .. }) => std::thread::sleep(RETRY),
                Err(cause) => {
                    let (site, cause) = (name.to_string(), Box::new(cause));
                    return Err(Error::HalfAmended { site, cause });
                }
            }
        }
        Ok(())
    }

    /// Whether what is written under this lock is only an amendment's draft.
    pub(super) fn is_of_draft(&self) -> bool {
        self.draft.is_some()
    }

    /// Finishes or discards an interrupted import, unless someone is writing to the site.
    pub fn tidy(archive: &Archive, name: &SiteName) -> Result<()> {
        let _root = lock_root(archive)?;
        match Self::take_folder(archive.folder_of(name), name).map(drop) {
            Err(Error::Busy { .. }) => Ok(()),
            outcome => outcome,
        }
    }

    /// Warns if the site's metadata will soon be too many files for a FAT32 folder.
    pub fn check_slots(&self, monitor: &dyn Monitor) -> Result<()> {
        let metadata = self.folder.join(layout::METADATA);
        drive::check_slots(&metadata, &names_in(&metadata)?, monitor);
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The site as it is now. No one else can change it while the lock is held.
    pub fn site(&self) -> Result<Site> {
        match &self.draft {
            Some(draft) => Site::drafted(draft),
            None => Site::open(self.folder.clone(), self.name.clone()),
        }
    }
}

impl Drop for SiteLock {
    fn drop(&mut self) {
        let metadata = self.folder.join(layout::METADATA);
        let names = unsorted_names_in(&metadata).and_then(|names| names.take(2).collect());
        if names.is_ok_and(|names: Vec<String>| names.len() == 1)
            && let Some(file) = self.file.take()
        {
            // Only empty folders go, and whatever stays is harmless.
            let _ = remove_lock(file, || fs::remove_file(self.folder.join(layout::LOCK)));
            for folder in [&metadata, &self.folder].into_iter().chain(&self.made) {
                let _ = fs::remove_dir(folder);
            }
        }
        // Closing is not enough while a child process that is just starting shares the handle.
        let _ = self.file.as_ref().map(File::unlock);
    }
}

/// The folders above `path` that do not exist, deepest first.
pub(crate) fn missing_above(path: &Path) -> Vec<PathBuf> {
    let above = path.ancestors().skip(1);
    let missing = above.take_while(|path| !path.as_os_str().is_empty() && !path.exists());
    missing.map(Path::to_owned).collect()
}

/// Waits for the right to write the files in the archive's root, which lasts as long as the file.
pub(crate) fn lock_root(archive: &Archive) -> Result<File> {
    let file = lock_file_of(archive.root())?;
    file.lock().writing(&archive.root().join(layout::LOCK))?;
    Ok(file)
}

/// Whether someone holds the lock file at `path`. Nothing is written.
pub(crate) fn is_held(archive: &Archive, path: &Path) -> Result<bool> {
    // A writer that meets our look tries again under the root's lock (rule W1).
    let root = archive.root().join(layout::LOCK);
    let root_file = has_root_lock(archive)?.then(|| File::open(&root));
    let root_file = root_file.transpose().reading(&root)?;
    (root_file.iter().try_for_each(File::lock_shared)).reading(&root)?;
    match if_found(File::open(path))
        .reading(path)?
        .map(|file| file.try_lock_shared())
    {
        None | Some(Ok(())) => Ok(false),
        Some(Err(TryLockError::WouldBlock)) => Ok(true),
        Some(Err(TryLockError::Error(cause))) => Err(cause).reading(path),
    }
}

/// In a site that was copied alone, the lock at the top is the site's own.
fn has_root_lock(archive: &Archive) -> Result<bool> {
    Ok(!archive.is_lone_site() && exists(&archive.root().join(layout::LOCK))?)
}

/// Whether the lock on `file`, which was opened at `path`, was free and is now ours.
pub(crate) fn try_lock(file: &File, path: &Path) -> io::Result<bool> {
    match file.try_lock() {
        // The last holder may have removed the file after we opened it.
        Ok(()) => is_still_at(file, path),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

fn lock_file_of(folder: &Path) -> Result<File> {
    let open = || {
        fs::create_dir_all(folder.join(layout::METADATA))?;
        open_lock(&folder.join(layout::LOCK))
    };
    // Someone else may be taking the empty folders of a first import away, one by one.
    let is_undone =
        |cause: &io::Error| matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists);
    for _ in 1..MOST_ATTEMPTS {
        match open() {
            Err(cause) if is_undone(&cause) => {}
            opened => return opened.writing(folder),
        }
    }
    open().writing(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tidying_never_turns_a_writer_away() {
        let root = tempfile::tempdir().unwrap();
        let archive = Archive::open_or_new(root.path()).unwrap();
        let name: SiteName = "a.example".parse().unwrap();
        // With this in it, the site's folder stays.
        fs::create_dir_all(archive.folder_of(&name).join(layout::CACHE)).unwrap();
        std::thread::scope(|scope| {
            let tidying = scope.spawn(|| {
                (0..2000).for_each(|_| SiteLock::tidy(&archive, &name).unwrap());
            });
            while !tidying.is_finished() {
                SiteLock::take(&archive, &name).unwrap();
            }
        });
        let _writer = SiteLock::take(&archive, &name).unwrap();
        let second = SiteLock::take(&archive, &name);
        assert!(matches!(second, Err(Error::Busy { .. })));
    }
}

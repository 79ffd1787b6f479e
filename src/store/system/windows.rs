//! Windows. Each function does what its namesake for Unix is documented to.

use std::fs::{self, File};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use walkdir::WalkDir;

const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_SHARING_VIOLATION: i32 = 32;
const ERROR_DIR_NOT_EMPTY: i32 = 145;
const FILE_SHARE_READ: u32 = 1;
const FILE_SHARE_WRITE: u32 = 2;
/// Without it, a folder cannot be opened.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;

/// On FAT32 and exFAT, a removed file stays in its folder until the last program closes it.
pub fn may_be_held(cause: &io::Error) -> bool {
    matches!(
        cause.raw_os_error(),
        Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION | ERROR_DIR_NOT_EMPTY)
    )
}

/// A read-only file, such as one copied from a CD, can be neither replaced nor removed. On FAT32 and
/// exFAT, it also keeps the folders above it.
pub fn allow_removal(path: &Path) {
    for entry in WalkDir::new(path)
        .follow_root_links(false)
        .into_iter()
        .flatten()
    {
        if let Ok(mut permissions) = fs::symlink_metadata(entry.path()).map(|it| it.permissions())
            && permissions.readonly()
        {
            #[expect(clippy::permissions_set_readonly_false, reason = "it grants nothing")]
            permissions.set_readonly(false);
            // The next attempt has the error to report.
            let _ = fs::set_permissions(entry.path(), permissions);
        }
    }
}

/// Only an administrator may flush a volume.
pub fn flush_drive(_: &Path) -> Option<io::Result<()>> {
    None
}

pub fn flush_file(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Windows does not promise that a folder can be flushed, so a refusal is no failure.
pub fn flush_folder(folder: &Path) -> io::Result<()> {
    let mut options = File::options();
    options.write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    let _ = options.open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Only a handle that may write can be flushed. A read-only file is not one that we have just written.
pub fn send_file(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.permissions().readonly() {
        return Ok(());
    }
    super::patiently(|| File::options().write(true).open(path))?.sync_all()
}

pub fn send_folder(folder: &Path) -> io::Result<()> {
    flush_folder(folder)
}

pub fn measure_drive(_: &File, folder: &Path) -> (Option<u64>, Option<u64>) {
    let space = fs4::statvfs(folder).ok();
    (space.map(|space| (space.allocation_granularity(), space.available_space()))).unzip()
}

/// No one can remove the file while it is open.
pub fn open_lock(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.create(true).truncate(false).write(true);
    options.share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE);
    super::patiently(|| options.open(path))
}

/// The removal fails if another has opened the file meanwhile.
pub fn remove_lock<T>(lock: File, remove: impl FnOnce() -> T) -> T {
    drop(lock);
    remove()
}

pub fn is_still_at(_: &File, _: &Path) -> io::Result<bool> {
    Ok(true)
}

/// Windows has no such advice for a file that is already open.
pub fn forget_cached(_: &File) {}

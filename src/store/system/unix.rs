//! Linux and macOS.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::io::Errno;

/// An open file hinders nothing here.
pub fn may_be_held(_: &io::Error) -> bool {
    false
}

/// A file's own permissions do not keep it from being replaced or removed here.
pub fn allow_removal(_: &Path) {}

/// Flushes the whole file system at once, where the system can and reports errors in doing so.
pub fn flush_drive(folder: &Path) -> Option<io::Result<()>> {
    #[cfg(target_os = "linux")]
    let flush = Some(|folder| Ok(rustix::fs::syncfs(File::open(folder)?)?));
    #[cfg(not(target_os = "linux"))]
    let flush: Option<fn(&Path) -> io::Result<()>> = None;
    flush.map(|flush| flush(folder))
}

/// Makes a file durable, and with it all that was sent to its drive before.
pub fn flush_file(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On macOS that is `F_FULLFSYNC`, which network shares refuse.
        Err(cause) if is_unsupported(&cause) => Ok(rustix::fs::fsync(file)?),
        outcome => outcome,
    }
}

/// As [`flush_file`], for a folder's names. Some network drives have no such thing.
pub fn flush_folder(folder: &Path) -> io::Result<()> {
    unless_unsupported(flush_file(&File::open(folder)?))
}

/// Sends a file to the drive. macOS leaves it in the drive's cache, which is slow to empty.
pub fn send_file(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::fsync(File::open(path)?)?)
}

pub fn send_folder(folder: &Path) -> io::Result<()> {
    unless_unsupported(send_file(folder))
}

/// Has the next reading of a flushed file come from the drive, where the system allows.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn forget_cached(file: &File) {
    // It is only advice, and a drive that refuses it can still be read.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
}

fn is_unsupported(cause: &io::Error) -> bool {
    let refusals = [Errno::INVAL, Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY];
    Errno::from_io_error(cause).is_some_and(|errno| refusals.contains(&errno))
}

fn unless_unsupported(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|cause| is_unsupported(&cause).then_some(()).ok_or(cause))
}

/// The room that a file of one byte takes, and the room that is free, where the drive says.
pub fn measure_drive(one_byte: &File, _: &Path) -> (Option<u64>, Option<u64>) {
    // The block size that ZFS and NFS report is not what a file takes.
    let cluster = one_byte.metadata().ok().map(|file| file.blocks() * 512);
    // On macOS `statvfs` counts in 32 bits, so a large drive can seem full.
    #[cfg(target_os = "macos")]
    let space =
        rustix::fs::fstatfs(one_byte).map(|it| (it.f_blocks, it.f_bfree, u64::from(it.f_bsize)));
    #[cfg(not(target_os = "macos"))]
    let space = rustix::fs::fstatvfs(one_byte).map(|it| (it.f_blocks, it.f_bfree, it.f_frsize));
    let space = space.ok().filter(|&(blocks, ..)| blocks > 0);
    let free = space.map(|(_, free, size)| free.saturating_mul(size));
    (cluster, free)
}

/// Opens the file that is to be locked, and makes it if need be.
pub fn open_lock(path: &Path) -> io::Result<File> {
    (File::options().create(true).truncate(false).write(true)).open(path)
}

/// Gives up a lock and calls `remove`, which takes its file away, so that no two can come to hold
/// it. Whoever has opened the file meanwhile finds that it is not [still there](is_still_at).
pub fn remove_lock<T>(lock: File, remove: impl FnOnce() -> T) -> T {
    let outcome = remove();
    drop(lock);
    outcome
}

/// Whether `path` still names the file that was opened there.
pub fn is_still_at(file: &File, path: &Path) -> io::Result<bool> {
    match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(false),
        named => Ok(named?.ino() == file.metadata()?.ino()),
    }
}

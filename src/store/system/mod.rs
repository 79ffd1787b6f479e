//! All that differs between operating systems in writing files safely.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// Each pause is twice the one before, from a millisecond, so they come to about eight seconds.
const PAUSES: u32 = 13;

/// Repeats a rename, removal or opening for as long as another program may be holding the file.
///
/// On Windows, virus scanners and the search indexer open every new file for a moment. Until they
/// close it, neither it nor a folder above it can be renamed.
pub(super) fn patiently<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    repeat_while(may_be_held, std::thread::sleep, attempt)
}

/// Renames a file or folder, over whatever file is at `to`.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to).inspect_err(|_| allow_removal(to)))
}

pub(crate) fn remove_file(path: &Path) -> io::Result<()> {
    patiently(|| fs::remove_file(path).inspect_err(|_| allow_removal(path)))
}

pub(crate) fn remove_tree(folder: &Path) -> io::Result<()> {
    patiently(|| fs::remove_dir_all(folder).inspect_err(|_| allow_removal(folder)))
}

fn repeat_while<T>(
    may_pass: impl Fn(&io::Error) -> bool,
    mut pause: impl FnMut(Duration),
    mut attempt: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    for doublings in 0..PAUSES {
        match attempt() {
            Err(cause) if may_pass(&cause) => pause(Duration::from_millis(1 << doublings)),
            outcome => return outcome,
        }
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::{NotFound, ResourceBusy};

    use super::*;

    /// Whether it succeeds, and how many milliseconds it waits, after so many failures.
    fn outcome(kind: io::ErrorKind, count: usize) -> (bool, u128) {
        let (mut failures, mut waited) = (std::iter::repeat_n(kind, count), 0);
        let outcome = repeat_while(
            |cause| cause.kind() == ResourceBusy,
            |pause| waited += pause.as_millis(),
            || failures.next().map_or(Ok(()), |kind| Err(kind.into())),
        );
        (outcome.is_ok(), waited)
    }

    #[test]
    fn only_a_held_file_is_waited_for_and_not_for_ever() {
        assert_eq!(outcome(ResourceBusy, 3), (true, 7));
        assert_eq!(outcome(ResourceBusy, usize::MAX), (false, 8191));
        assert_eq!(outcome(NotFound, 1), (false, 0));
    }
}

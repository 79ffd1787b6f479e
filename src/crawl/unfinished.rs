//! What becomes of a crawl that its crawler has marked as still being written.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Found;
use crate::error::Error;

/// A crawler that has written nothing for this long is taken to have died.
const LONGEST_IDLE: Duration = Duration::from_secs(2 * 24 * 60 * 60);

/// Leaves the crawl at `path` for the next import, or refuses it if none of the crawler's `files`
/// has changed for days. Otherwise a dead crawler would go unnoticed for ever.
pub(super) fn wait_or_refuse(path: &Path, files: &[PathBuf], why: &'static str) -> Found {
    let changes = (files.iter()).filter_map(|file| file.metadata().ok()?.modified().ok());
    match changes.max().and_then(|last| last.elapsed().ok()) {
        Some(idle) if idle > LONGEST_IDLE => {
            let why = "its crawl is marked as unfinished, and nothing has been written to it for \
                       over two days. If the crawler has died, use --salvage or move it away";
            Error::unusable_source(path, why).into()
        }
        _ => Found::Skipped {
            path: path.to_owned(),
            why,
        },
    }
}

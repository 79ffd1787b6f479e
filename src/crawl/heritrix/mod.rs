//! Heritrix's job folders: each launch is one crawl.
//!
//! A launch is a folder with `logs/crawl.log`: a dated folder in a Heritrix 3 job, or a Heritrix 1
//! job itself. Its content comes from its WARC or ARC files, else from the mirror writer's. The
//! log adds what those cannot tell: the seeds, and which fetches failed.

mod ending;
mod launch;
mod log;
mod mirror;

use std::path::Path;

use walkdir::WalkDir;

use self::launch::Launch;
use super::candidate::{Candidate, Context};
use super::saved::date_in_name;
use super::tree::{children, own_name};
use super::warc::RecordFile;
use crate::address::is_litter;
use crate::error::{AtPath, Result};

/// Folders of a job that hold no finished records of the crawl. A site's own WARC files may be in
/// the mirror.
const NOT_RECORDS: [&str; 7] = [
    "action",
    "checkpoints",
    "latest",
    "logs",
    "mirror",
    "scratch",
    "state",
];

pub(super) fn recognise(path: &Path, _: Context<'_>) -> Result<Option<Vec<Candidate>>> {
    let own = Launch::at(path)?;
    let is_job = path.join("crawler-beans.cxml").is_file();
    if own.is_none() && !is_job {
        return Ok(None);
    }
    let mut launches = Vec::new();
    for child in children(path)?.iter().filter(|child| is_dated(child)) {
        launches.extend(Launch::at(child)?);
    }
    for later in 1..launches.len() {
        launches[later - 1].is_superseded = true;
        launches[later].earlier =
            Vec::from_iter(launches[..later].iter().map(|own| own.path.clone()));
    }
    // The search knows a link by where it leads, and a copy by its fingerprints.
    launches.extend(Launch::at(&path.join("latest"))?);
    let has_own_records = own.is_none() && !record_files(path)?.is_empty();
    launches.extend(own);
    if launches.is_empty() || has_own_records {
        // The files are not where a launch puts them, so they are grouped like any others.
        return Ok(None);
    }
    launches
        .into_iter()
        .map(Launch::candidate)
        .collect::<Result<_>>()
        .map(Some)
}

fn is_dated(folder: &Path) -> bool {
    let name = own_name(folder);
    name.len() == 14 && date_in_name(&name).is_some() && folder.is_dir()
}

/// The WARC and ARC files under `folder`, but for those of the launches in it.
fn record_files(folder: &Path) -> Result<Vec<RecordFile>> {
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let is_launch = || is_dated(entry.path()) && entry.path().join("logs").is_dir();
        let is_apart = entry.depth() == 1 && (NOT_RECORDS.contains(&&*name) || is_launch());
        entry.depth() == 0 || !(is_apart || is_litter(&name))
    }) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                files.extend(RecordFile::recognise(entry.path())?)
            }
            // A job that was moved has a `latest` that leads nowhere.
            Err(error) if error.path().is_none_or(Path::exists) => {
                return Err(error).reading(folder);
            }
            _ => {}
        }
    }
    files.retain(|file| file.size > 0 || file.is_open());
    Ok(files)
}

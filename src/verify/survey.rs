//! What a site's folder holds, by name and size alone.
//!
//! An import may commit while a survey is taken. So the survey first settles which snapshots there
//! are, and ignores any that arrives later: it never holds half a snapshot.

use std::path::Path;

use foldhash::HashMap;
use walkdir::WalkDir;

use super::{Finding, Problem};
use crate::address::is_litter;
use crate::format::{SnapshotId, layout};
use crate::store::{Inventory, snapshot_ids};

pub(super) const LITTER: &str = "an operating system left it, and it can be deleted";

pub(super) struct Survey<'a> {
    pub folder: &'a Path,
    /// Every snapshot of which there is any trace, oldest first.
    pub ids: Vec<SnapshotId>,
    pub inventory: Option<Inventory>,
    /// The size of each file, by path from the folder. `None` for a link, device or pipe.
    pub files: HashMap<String, Option<u64>>,
    /// Derived files may be half old and half new.
    pub is_committing: bool,
}

impl<'a> Survey<'a> {
    pub fn take(folder: &'a Path, findings: &mut Vec<Finding>) -> Self {
        // Derived files follow the record in, so the snapshot that this names is among `ids`.
        let inventory = Inventory::read(folder).ok().flatten();
        let ids = snapshot_ids(folder).unwrap_or_else(|cause| {
            findings.push(Finding::new(".", Problem::Unreadable, cause));
            Vec::new()
        });
        let mut survey = Self {
            folder,
            ids,
            inventory,
            files: HashMap::default(),
            is_committing: folder.join(layout::COMMIT).exists(),
        };
        survey.walk(findings);
        if folder.join(layout::STAGING).exists() {
            let outcome = if survey.is_committing {
                "finishes it"
            } else {
                "clears it away"
            };
            let detail = format!(
                "an import is running or was interrupted. The next import or reindex {outcome}"
            );
            findings.push(Finding::new(
                layout::STAGING,
                Problem::UnfinishedImport,
                detail,
            ));
        }
        survey
    }

    fn walk(&mut self, findings: &mut Vec<Finding>) {
        let mut entries = WalkDir::new(self.folder).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(cause) => {
                    let location = self.location_of(cause.path().unwrap_or(self.folder));
                    if location == layout::STAGING {
                        continue;
                    }
                    let problem = if is_derived(&location) {
                        Problem::Stale
                    } else {
                        Problem::Unreadable
                    };
                    findings.push(Finding::new(location, problem, std::io::Error::from(cause)));
                    continue;
                }
            };
            let (location, kind) = (self.location_of(entry.path()), entry.file_type());
            let is_newer = snapshot_of(&location).is_some_and(|id| Some(&id) > self.ids.last());
            let is_litter = is_litter(&entry.file_name().to_string_lossy());
            if is_litter {
                findings.push(Finding::new(&location, Problem::Litter, LITTER));
            }
            if is_litter
                || is_newer
                || [layout::STAGING, layout::LOCK, layout::AMENDMENTS].contains(&&*location)
            {
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
            } else if !kind.is_dir() {
                let size = || entry.metadata().map_or(0, |file| file.len());
                self.files.insert(location, kind.is_file().then(size));
            }
        }
    }

    fn location_of(&self, path: &Path) -> String {
        let below = path.strip_prefix(self.folder).unwrap_or(path);
        (below.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/")
    }

    pub fn has_file(&self, location: &str) -> bool {
        self.files.get(location).is_some_and(Option::is_some)
    }
}

/// The snapshot whose folder or metadata a path belongs to, going by its name.
pub(super) fn snapshot_of(location: &str) -> Option<SnapshotId> {
    let name = match location.strip_prefix(".sim/") {
        Some(name) => name.split_once('-')?.0,
        None => location.split('/').next()?,
    };
    name.parse().ok()
}

pub(super) fn is_derived(location: &str) -> bool {
    is_shown(location) || is_under(location, layout::CACHE)
}

/// Whether it is a derived file that a reader's browser may load.
pub(super) fn is_shown(location: &str) -> bool {
    is_under(location, layout::VIEWER) || is_under(location, layout::START_PAGE)
}

fn is_under(location: &str, top: &str) -> bool {
    (location.strip_prefix(top)).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

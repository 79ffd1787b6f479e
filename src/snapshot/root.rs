//! The files in an archive's root, which all its sites share.

use std::fs;

use crate::error::Result;
use crate::format::layout;
use crate::store::{Archive, SiteLock, exists, lock_root, replace_file};
use crate::viewer;

/// Brings the root's files up to date with the sites. Those that already are stay untouched.
pub(crate) fn refresh(archive: &Archive) -> Result<()> {
    let _lock = lock_root(archive)?;
    for (name, content) in viewer::root_files(archive)? {
        let path = archive.root().join(name);
        if !fs::read(&path).is_ok_and(|old| old == content) {
            replace_file(&path, &archive.root().join(layout::NEW_FILE), &content)?;
        }
    }
    Ok(())
}

/// Finishes or clears away interrupted imports, in every site that no one is writing to.
pub(crate) fn recover_sites(archive: &Archive) -> Result<()> {
    for name in archive.site_names()? {
        let folder = archive.folder_of(&name);
        let never_committed = !exists(&folder.join(layout::VIEWER))?;
        if never_committed || exists(&folder.join(layout::STAGING))? {
            SiteLock::tidy(archive, &name)?;
        }
    }
    Ok(())
}

//! A short-lived page that sends a browser on to an address in the archive.
//!
//! The date travels in an address's query, which a system's opener may drop, so the opener is given
//! a page that has the address inside it. Each page has a name of its own, and so serves one date.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use chrono::Utc;
use minijinja::{Value, context};

use super::assets::STYLESHEET;
use super::root::has_check_page;
use super::templates::render;
use crate::error::{AtPath, Error, Result};
use crate::format::layout;
use crate::history::file_url;
use crate::paths::shown_path;
use crate::store::Archive;

const PREFIX: &str = "_simarc-open-";
const SUFFIX: &str = ".html";
/// Allows for colleagues whose clocks differ.
const ABANDONED_AFTER_SECONDS: i64 = 3600;

/// When a forwarding page was written, if that is what a file with this name is.
pub(crate) fn forwarding_time(name: &str) -> Option<i64> {
    let middle = name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?;
    middle.split_once('-')?.0.parse().ok()
}

/// A file that leads a browser to an address, for an opener that takes only a file's name.
#[derive(Debug)]
pub struct ForwardingPage(PathBuf);

impl ForwardingPage {
    /// Writes a page that leads to `address`, which is in `archive`. The caller removes it.
    pub fn write(archive: &Archive, address: &str) -> Result<Self> {
        let root = std::path::absolute(archive.root()).reading(archive.root())?;
        let mut written = Err(Error::unusable_archive(&root, "cannot be opened"));
        for folder in folders_for(&root) {
            remove_abandoned(&folder);
            written = Self::write_in(&folder, &content(archive, &folder, address)?);
            if written.is_ok() {
                break;
            }
        }
        written
    }

    fn write_in(folder: &Path, content: &str) -> Result<Self> {
        let mut file = tempfile::Builder::new()
            .prefix(&format!("{PREFIX}{}-", Utc::now().timestamp()))
            .suffix(SUFFIX)
            .tempfile_in(folder)
            .writing(folder)?;
        file.write_all(content.as_bytes()).writing(folder)?;
        let kept = file.keep().map_err(|failure| failure.error);
        Ok(Self(kept.writing(folder)?.1))
    }

    /// The page that was written at `path`. `None` if no forwarding page has such a name.
    pub fn at(path: &Path) -> Option<Self> {
        forwarding_time(path.file_name()?.to_str()?).map(|_| Self(path.to_owned()))
    }

    /// Where the page is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The `file:` address for the opener. It has no query.
    pub fn address(&self) -> Result<String> {
        Ok(file_url(&self.0)?.into())
    }

    /// Deletes the page, once a browser has had time to read it.
    pub fn remove(self) -> Result<()> {
        fs::remove_file(&self.0).writing(&self.0)
    }
}

/// Where the page may go, best first.
///
/// A browser that can read the archive can read its root, and one that admits only what is below
/// the opened file then admits all of it. A browser from a snap has a temporary folder of its own,
/// and sees no hidden folder, so the home folder itself comes next.
fn folders_for(root: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(env::home_dir().into_iter().chain([env::temp_dir()]));
    folders.retain(|folder| folder.is_absolute());
    folders.sort_by_key(|folder| !root.starts_with(folder));
    // A copy that was handed over may be unplugged at any moment, and must hold only what it lists.
    if root.join(layout::README).exists() && !has_check_page(root) {
        folders.insert(0, root.to_owned());
    }
    folders
}

/// Removes what was left when a computer was turned off. Others' pages may not be ours to remove.
fn remove_abandoned(folder: &Path) {
    let limit = Utc::now().timestamp() - ABANDONED_AFTER_SECONDS;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.file_name().to_str().and_then(forwarding_time);
        if written.is_some_and(|time| time < limit) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn content(archive: &Archive, folder: &Path, address: &str) -> Result<String> {
    let start = archive.start_page();
    let start = std::path::absolute(&start).reading(&start)?;
    let context = context! {
        target => link(file_url(folder)?.as_str(), address),
        start => shown_path(&start),
        stylesheet => Value::from_safe_string(STYLESHEET.to_owned()),
    };
    render(archive.language()?, "forwarding.html", context)
}

/// How a page in `folder` names `address`. Both are `file:` addresses.
fn link(folder: &str, address: &str) -> String {
    // A relative link also holds where the browser has another name for the folder, as under WSL.
    if let Some(below) = address.strip_prefix(&format!("{}/", folder.trim_end_matches('/'))) {
        return format!("./{below}");
    }
    match address.strip_prefix("file://") {
        // Not every browser takes the host of a `file:` address for a Windows server.
        Some(share) if !share.starts_with('/') => format!("file://///{share}"),
        _ => address.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_relative_below_the_folder_and_spells_a_share_as_a_path() {
        let shared = "file://nas/web/a/1/x.html?sim=2";
        assert_eq!(link("file://nas/web", shared), "./a/1/x.html?sim=2");
        assert_eq!(link("file://nas/web/", shared), "./a/1/x.html?sim=2");
        assert_eq!(
            link("file:///C:/Users/me", shared),
            "file://///nas/web/a/1/x.html?sim=2"
        );
        assert_eq!(link("file:///me", "file:///media/x"), "file:///media/x");
    }
}

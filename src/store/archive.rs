//! An archive's root folder, and telling one from other folders.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::opened::OpenedSites;
use super::{Site, SiteDraft, SiteLock, count_amendments};
use crate::address::{Host, SiteName, is_litter};
use crate::error::{AtPath, Error, Result};
use crate::format::layout;
use crate::paths::shown_path;

/// How often a site is opened again because an amendment came between.
const MOST_ATTEMPTS: usize = 4;

/// A SIM archive: a folder of sites.
#[derive(Clone, Debug)]
pub struct Archive {
    root: PathBuf,
    /// The root is one site's folder, copied alone. It can be read but not added to.
    lone_site: bool,
    /// The amendment that stands in for one of the sites.
    pub(super) draft: Option<Arc<SiteDraft>>,
    /// The sites that count, if not all do.
    only: Option<Arc<[SiteName]>>,
    /// Set for the length of an import.
    pub(super) opened: Option<Arc<OpenedSites>>,
}

impl Archive {
    /// Opens an existing archive, or one site's folder that was copied out of an archive.
    pub fn open(root: impl AsRef<Path>) -> Result<Self> {
        let root = root.as_ref();
        if !exists(root)? {
            let why = "does not exist. Name the archive with --archive, or import a crawl first";
            return Err(Error::unusable_archive(root, why));
        }
        let lone_site = has_snapshots(root)?;
        if !lone_site && !holds_sites(root)? {
            Self::refuse_bare_journal(root)?;
            let why = "holds no SIM archive. Name the archive with --archive, \
                       or import a crawl first";
            return Err(Error::unusable_archive(root, why));
        }
        let root = root.to_owned();
        Ok(Self {
            root,
            lone_site,
            draft: None,
            only: None,
            opened: None,
        })
    }

    /// One site's folder as an archive of its own, whatever state it is in.
    pub(crate) fn around(site: &Path) -> Self {
        Self {
            root: site.to_owned(),
            lone_site: true,
            draft: None,
            only: None,
            opened: None,
        }
    }

    /// Like [`Self::open`], but `None` for a folder that simarc has not written.
    pub(crate) fn open_if_ours(root: &Path) -> Result<Option<Self>> {
        (has_snapshots(root)? || holds_sites(root)?)
            .then(|| Self::open(root))
            .transpose()
    }

    /// Opens an archive to add to, or a missing or empty folder in which to start one.
    ///
    /// Nothing is written until something is imported.
    pub fn open_or_new(root: impl AsRef<Path>) -> Result<Self> {
        let root = root.as_ref();
        if root.is_file() {
            let why = "is a file. Give --archive a folder";
            return Err(Error::unusable_archive(root, why));
        }
        if has_snapshots(root)? {
            let why = "is one site of an archive. Give --archive the folder above it";
            return Err(Error::unusable_archive(root, why));
        }
        // In this order, since another first import may be filling the folder.
        if !is_hollow(root, 2)? && !holds_sites(root)? && !exists(&root.join(layout::LOCK))? {
            let why = "is not empty and is not an archive made by simarc. \
                       Give --archive a new or empty folder";
            return Err(Error::unusable_archive(root, why));
        }
        Ok(Self {
            root: root.to_owned(),
            lone_site: false,
            draft: None,
            only: None,
            opened: None,
        })
    }

    /// The archive's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The page to open in a browser.
    pub fn start_page(&self) -> PathBuf {
        self.root.join(layout::START_PAGE)
    }

    /// What was recorded into the archive at `root`, and is not yet in any of its snapshots.
    pub(crate) fn waiting_recordings(root: &Path) -> Result<Vec<PathBuf>> {
        let folder = root.join(layout::RECORDING);
        let names = names_in(&folder)?.into_iter();
        let recordings = names.filter(|name| name.ends_with(".warc"));
        Ok(recordings.map(|name| folder.join(name)).collect())
    }

    /// For a folder with no site: an error that says what to do, if a recording waits there.
    pub(crate) fn refuse_bare_journal(root: &Path) -> Result<()> {
        let Some(journal) = Self::waiting_recordings(root)?.into_iter().next() else {
            return Ok(());
        };
        let why = format!(
            "holds no SIM archive yet, but a recording waits in the journal {}. \
             Stop the recorder if it is running. If not, run `simarc serve --record` \
             with this --archive, which imports the journal as it starts",
            shown_path(&journal)
        );
        Err(Error::unusable_archive(root, why))
    }

    /// For a bundle or a site's folder in one: an error that says how a bundle is checked.
    pub(crate) fn refuse_bundle(folder: &Path) -> Result<()> {
        let is_bundle = |top: &Path| {
            let lists = [layout::CHECKSUMS, layout::TABLE];
            lists.iter().all(|name| top.join(name).is_file()) && !top.join(layout::README).exists()
        };
        let what = if folder.join(layout::METADATA).exists() {
            return Ok(());
        } else if is_bundle(folder) {
            "is a bundle"
        } else if folder.join(layout::RUNTIME).exists() && is_bundle(&folder.join("..")) {
            "is part of a bundle"
        } else {
            return Ok(());
        };
        let why = format!(
            "{what} from `simarc export`, and not an archive. To read the bundle, open its \
             index.html. To check it, open its check.html, or run `sha256sum -c sha256.txt` in it"
        );
        Err(Error::unusable_archive(folder, why))
    }

    pub(crate) fn is_lone_site(&self) -> bool {
        self.lone_site
    }

    pub(crate) fn folder_of(&self, site: &SiteName) -> PathBuf {
        if let Some(draft) = self.draft_of(site) {
            draft.folder.clone()
        } else if self.lone_site {
            self.root.clone()
        } else {
            self.root.join(site.as_str())
        }
    }

    /// The folders that simarc has begun to write a site in, sorted.
    pub(crate) fn site_names(&self) -> Result<Vec<SiteName>> {
        if self.lone_site {
            return Ok(vec![Site::name_in(&self.root)?]);
        }
        let names = names_in(&self.root)?.into_iter();
        let mut sites = Vec::new();
        for site in names.filter_map(|name| name.parse::<SiteName>().ok()) {
            if self.has_site(&site)? {
                sites.push(site);
            }
        }
        Ok(sites)
    }

    /// Whether [`Self::site_names`] has this one.
    pub(crate) fn has_site(&self, site: &SiteName) -> Result<bool> {
        let counts = self.only.as_ref().is_none_or(|only| only.contains(site));
        Ok(counts && exists(&self.folder_of(site).join(layout::METADATA))?)
    }

    /// The site of this name as it is now. It has no snapshots if it does not exist.
    pub(crate) fn site(&self, name: &SiteName) -> Result<Site> {
        if let Some(draft) = self.draft_of(name) {
            return Site::drafted(draft);
        }
        match &self.opened {
            Some(opened) => opened.get(name, &self.folder_of(name), || self.open_site(name)),
            None => self.open_site(name),
        }
    }

    fn open_site(&self, name: &SiteName) -> Result<Site> {
        let folder = self.folder_of(name);
        for _ in 0..MOST_ATTEMPTS {
            // An amendment's file goes in before anything else moves. So if the count is the same
            // afterwards, nothing moved while the site was opened.
            let amended = count_amendments(&folder)?;
            SiteLock::await_swap(&folder, name)?;
            let site = Site::open(folder.clone(), name.clone());
            if count_amendments(&folder)? == amended {
                return site;
            }
        }
        Err(Error::BeingAmended {
            site: name.to_string(),
        })
    }

    /// This archive with an amendment's draft in the place of its site.
    pub(crate) fn with_draft(&self, draft: Arc<SiteDraft>) -> Self {
        Self {
            draft: Some(draft),
            ..self.clone()
        }
    }

    /// This archive as if it had only these sites.
    pub(crate) fn narrowed(&self, sites: Vec<SiteName>) -> Self {
        Self {
            only: Some(sites.into()),
            ..self.clone()
        }
    }

    pub(crate) fn is_drafting(&self) -> bool {
        self.draft.is_some()
    }

    pub(super) fn draft_of(&self, site: &SiteName) -> Option<&Arc<SiteDraft>> {
        self.draft.as_ref().filter(|draft| draft.old.name() == site)
    }

    /// Every site that has a snapshot, sorted by name.
    pub(crate) fn sites(&self) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        for name in self.site_names()? {
            sites.extend(Some(self.site(&name)?).filter(|site| site.newest().is_some()));
        }
        Ok(sites)
    }

    /// The site that is named after `host`, or else one that counts it among its hosts.
    pub(crate) fn site_of(&self, host: &Host) -> Result<Option<Site>> {
        if !self.lone_site {
            let named = self.site(&SiteName::of(host))?;
            if named.newest().is_some() {
                return Ok(Some(named));
            }
        }
        Ok(self.sites()?.into_iter().find(|site| site.has_host(host)))
    }
}

/// The sorted names in a folder, without litter. A missing folder has none.
pub(crate) fn names_in(folder: &Path) -> Result<Vec<String>> {
    let mut names: Vec<String> = unsorted_names_in(folder)?.collect::<Result<_>>()?;
    names.sort_unstable();
    Ok(names)
}

/// As [`names_in`], read only as far as they are asked for.
pub(super) fn unsorted_names_in(folder: &Path) -> Result<impl Iterator<Item = Result<String>>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            None
        }
        entries => Some(entries.reading(folder)?),
    };
    let names = (entries.into_iter().flatten()).map(move |entry| {
        Ok(entry
            .reading(folder)?
            .file_name()
            .to_string_lossy()
            .into_owned())
    });
    Ok(names.filter(|name: &Result<String>| !name.as_ref().is_ok_and(|name| is_litter(name))))
}

/// Unlike [`Path::exists`], this does not take a drive's failure to answer for a no.
pub(crate) fn exists(path: &Path) -> Result<bool> {
    match path.try_exists() {
        Err(cause) if cause.kind() == ErrorKind::NotADirectory => Ok(false),
        answer => answer.reading(path),
    }
}

/// `None` where the file or folder was not there.
pub(crate) fn if_found<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn has_snapshots(site: &Path) -> Result<bool> {
    let names = names_in(&site.join(layout::METADATA))?;
    Ok((names.iter()).any(|name| name.ends_with(layout::SNAPSHOT_SUFFIX)))
}

/// Whether simarc has written a site in `root`. A site that has lost its metadata is an error.
fn holds_sites(root: &Path) -> Result<bool> {
    Archive::refuse_bundle(root)?;
    let mut found = false;
    let folders = names_in(root)?.into_iter().map(|name| root.join(name));
    for folder in folders.chain([root.to_owned()]) {
        let has = |location| exists(&folder.join(location));
        if !has(layout::METADATA)? && has(layout::RUNTIME)? {
            let why = "is a copy that lacks its hidden .sim folder. It can still be browsed. \
                       For anything else, copy the archive's whole folder again";
            return Err(Error::unusable_archive(&folder, why));
        }
        let is_child = folder != root;
        let is_site =
            || Ok(has(layout::LOCK)? || has(layout::AMENDMENTS)? || has_snapshots(&folder)?);
        found = found || (is_child && is_site()?);
    }
    Ok(found)
}

/// Whether `path` holds no more than the empty folders that a first import begins with.
fn is_hollow(path: &Path, depth: u32) -> Result<bool> {
    for name in names_in(path)? {
        let child = path.join(name);
        if depth == 0 || !child.is_dir() || !is_hollow(&child, depth - 1)? {
            return Ok(false);
        }
    }
    Ok(true)
}

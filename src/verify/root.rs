//! Finds the sites in an archive's root by any trace of them, however damaged they are.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Finding, Problem, links};
use crate::address::{Host, SiteName, is_litter};
use crate::document::Kind;
use crate::error::{AtPath, Error, Result};
use crate::format::{SnapshotId, layout};
use crate::paths::real_path;
use crate::store::{Archive, Site, snapshot_ids};
use crate::viewer::{forwarding_time, has_check_page};

pub(super) struct Root {
    pub sites: Vec<SiteFolder>,
    /// About the root's own files.
    pub findings: Vec<Finding>,
}

pub(super) struct SiteFolder {
    /// The name that the site was given, if it can be read, and else its folder's.
    pub name: String,
    pub path: PathBuf,
    /// What turns a path from the site's folder into one from the root.
    pub prefix: String,
}

impl Root {
    pub fn open(root: &Path, only: Option<&str>) -> Result<Self> {
        Archive::refuse_bundle(root)?;
        let unusable = |why| Err(Error::unusable_archive(root, why));
        let mut found = if is_site(root) && !root.join(layout::README).exists() {
            Self::lone_site(root)?
        } else if root.is_dir() {
            Self::archive(root)?
        } else {
            return unusable("is not a folder. Check the path");
        };
        if found.sites.is_empty() && !found.findings.iter().any(|finding| finding.damage) {
            if !is_site(root) {
                crate::store::Archive::refuse_bare_journal(root)?;
                return unusable("holds no SIM archive. Check the path");
            }
            found = Self::lone_site(root)?;
        }
        if let Some(typed) = only {
            found.keep_only(root, typed)?;
        }
        Ok(found)
    }

    /// This copy's folder of a site that another copy has.
    pub fn counterpart(&self, site: &SiteFolder) -> Option<&SiteFolder> {
        let named = self.sites.iter().find(|own| own.name == site.name);
        // A site that was copied alone may have been renamed, and have lost its name with `.sim`.
        named.or(self
            .sites
            .first()
            .filter(|_| site.prefix.is_empty() && self.sites.len() == 1))
    }

    fn lone_site(root: &Path) -> Result<Self> {
        let folder = real_path(root).reading(root)?;
        let folder_name = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let site = SiteFolder {
            name: Site::name_in(root).map_or(folder_name, |name| name.to_string()),
            path: root.to_owned(),
            prefix: String::new(),
        };
        Ok(Self {
            sites: vec![site],
            findings: Vec::new(),
        })
    }

    fn archive(root: &Path) -> Result<Self> {
        // Read first, so that it cannot name a site that an import adds meanwhile.
        let start_page = fs::read(root.join(layout::START_PAGE)).unwrap_or_default();
        let mut own = vec![
            layout::START_PAGE,
            layout::README,
            layout::METADATA,
            layout::SITE_LIST,
        ];
        if has_check_page(root) {
            own.extend([layout::CHECKSUMS, layout::CHECK_PAGE]);
        }
        let (mut sites, mut findings) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(root).reading(root)? {
            let entry = entry.reading(root)?;
            let (name, path) = (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            );
            if is_litter(&name) {
                findings.push(Finding::new(name, Problem::Litter, super::survey::LITTER));
            } else if own.contains(&&*name) || is_forwarding_page(root, &name) {
                continue;
            } else if is_site(&path) || is_emptied_site(&path) {
                let prefix = format!("{name}/");
                sites.push(SiteFolder { name, path, prefix });
            } else {
                findings.push(Finding::new(
                    name,
                    Problem::Foreign,
                    "it is no part of the archive",
                ));
            }
        }
        sites.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        if root.join(layout::README).exists() || !sites.is_empty() {
            findings.extend(lost_sites(&start_page, &sites));
        }
        if root.join(layout::COPY_UNFINISHED).exists() {
            let detail = "`simarc copy` was interrupted here. Run it again";
            let finding = Finding::new(layout::COPY_UNFINISHED, Problem::IncompleteCopy, detail);
            findings.push(finding.citing("O4"));
        }
        Ok(Self { sites, findings })
    }

    fn keep_only(&mut self, root: &Path, typed: &str) -> Result<()> {
        let has = |name: &str| self.sites.iter().any(|site| site.name == name);
        let by_host = Host::parse_typed(typed).map(|host| SiteName::of(&host).to_string());
        let name = match by_host {
            _ if has(typed.trim()) => typed.trim().to_owned(),
            Ok(name) if has(&name) => name,
            _ => Archive::open(root)?
                .select_one(Some(typed))?
                .name()
                .to_string(),
        };
        self.sites.retain(|site| site.name == name);
        (self.findings).retain(|finding| finding.path == layout::COPY_UNFINISHED);
        Ok(())
    }
}

/// `open` keeps such a page in the root for a short while, but never in a handed-over copy.
fn is_forwarding_page(root: &Path, name: &str) -> bool {
    forwarding_time(name).is_some() && root.join(name).is_file() && !has_check_page(root)
}

/// Whether the folder has a snapshot's metadata or, having lost it, a snapshot and a viewer.
fn is_site(folder: &Path) -> bool {
    let ids: Vec<SnapshotId> = snapshot_ids(folder).unwrap_or_default();
    let mut metadata = ids.iter().flat_map(|&id| layout::required(id));
    metadata.any(|file| folder.join(file).exists())
        || (!ids.is_empty() && folder.join(layout::VIEWER).is_dir())
}

/// Whether the folder is that of a site whose snapshots are all dropped, or yet to come.
fn is_emptied_site(folder: &Path) -> bool {
    folder.join(layout::LOCK).exists() || folder.join(layout::AMENDMENTS).exists()
}

/// The sites that the start page lists and the folder lacks.
fn lost_sites(start_page: &[u8], sites: &[SiteFolder]) -> Vec<Finding> {
    let is_here = |name: &str| sites.iter().any(|site| site.name == name);
    let targets = links::targets(layout::START_PAGE, start_page, Kind::Html).into_iter();
    let names = targets.filter_map(|target| Some(target.strip_suffix("/index.html")?.to_owned()));
    let detail = "the start page lists this site, but its record is not here. \
                  If it was removed on purpose, run `simarc reindex`";
    (names.filter(|name| !name.contains('/') && !is_here(name)))
        .map(|name| Finding::new(name, Problem::IncompleteCopy, detail))
        .collect()
}

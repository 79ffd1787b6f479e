//! Whether the archive is fit to be copied.
//!
//! A copy may take hours, so it holds no lock that would turn an import away. It notices one instead.

use std::fs;

use crate::address::SiteName;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, SnapshotId, layout};
use crate::monitor::Monitor;
use crate::store::{
    Archive, INVENTORY, Site, SiteLock, count_amendments, exists, if_found, snapshot_ids,
};
use crate::verify::{Finding, Problem, VerifyOptions, verify};

/// The archive with only the sites that were `typed`, once no import of theirs is half in place.
pub(super) fn settled(
    archive: &Archive,
    typed: &[String],
    monitor: &dyn Monitor,
) -> Result<Archive> {
    if archive.is_lone_site() {
        let why = "is one site of an archive. Give --archive the folder above it, and use --site";
        return Err(Error::unusable_archive(archive.root(), why));
    }
    let named = |typed: &String| Ok(archive.select_one(Some(typed))?.name().clone());
    let archive = match typed {
        [] => archive.clone(),
        _ => archive.narrowed(typed.iter().map(named).collect::<Result<_>>()?),
    };
    for name in archive.site_names()? {
        if exists(&archive.folder_of(&name).join(layout::COMMIT))? {
            SiteLock::wait_for(&archive, &name, monitor)?;
        }
    }
    Ok(archive)
}

/// Differs after any import, amendment or change of derived files.
pub(super) struct Stamp {
    sites: Vec<(SiteName, u32, Vec<SnapshotId>, Option<Digest>)>,
    is_committing: bool,
}

impl Stamp {
    pub fn of(archive: &Archive) -> Result<Self> {
        let (mut sites, mut is_committing) = (Vec::new(), false);
        for name in archive.site_names()? {
            let folder = archive.folder_of(&name);
            let (amended, ids) = (count_amendments(&folder)?, snapshot_ids(&folder)?);
            let inventory = if_found(fs::read(folder.join(INVENTORY))).reading(&folder)?;
            sites.push((name, amended, ids, inventory.map(Digest::of)));
            is_committing |= exists(&folder.join(layout::COMMIT))?;
        }
        Ok(Self {
            sites,
            is_committing,
        })
    }

    pub fn equals_settled(&self, other: &Self) -> bool {
        self.sites == other.sites && !self.is_committing && !other.is_committing
    }
}

/// The sites that have a record, if that and their viewers are beyond doubt.
pub(super) fn sound_sites(
    archive: &Archive,
    is_narrowed: bool,
    monitor: &dyn Monitor,
) -> Result<Vec<Site>> {
    let names = archive.site_names()?;
    let checks = match is_narrowed {
        true => names.iter().map(|name| Some(name.to_string())).collect(),
        false => vec![None],
    };
    for site in checks {
        let options = VerifyOptions {
            site,
            ..VerifyOptions::default()
        };
        let findings = verify(archive.root(), &options, monitor)?.findings;
        let doubts = findings.iter().filter(|finding| matters(finding));
        if let Some(worst) = doubts.min_by_key(|finding| !finding.damage) {
            let cure = match worst.damage {
                true => "Run `simarc verify` to see what else is damaged",
                false => "Run `simarc reindex`, and then this again",
            };
            let (path, problem, detail) = (&worst.path, worst.problem, &worst.detail);
            let why = format!("was not copied: {path}: {problem}: {detail}. {cure}");
            return Err(Error::unusable_archive(archive.root(), why));
        }
    }
    let mut sites = Vec::new();
    for name in &names {
        let site = archive.site(name)?;
        if site.newest().is_some() || site.last_amendment()?.is_some() {
            sites.push(site);
        }
    }
    if sites.is_empty() {
        return Err(Error::unusable_archive(archive.root(), "holds no snapshot"));
    }
    Ok(sites)
}

/// The root's derived files are made anew, and what is no part of the archive stays behind.
fn matters(finding: &Finding) -> bool {
    let in_site = (finding.path.split_once('/')).is_some_and(|(top, _)| top != layout::METADATA);
    match finding.problem {
        Problem::Litter | Problem::Foreign | Problem::UnfinishedImport => false,
        Problem::IncompleteCopy => true,
        _ => in_site,
    }
}

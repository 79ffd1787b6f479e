//! Checks an archive against its seals, and repairs it from a copy.
//!
//! Nothing here trusts the archive to be readable: each fault becomes a [`Finding`], and the check
//! goes on. Only a repair, or finishing an interrupted amendment, writes to the archive or
//! locks it. So one on read-only media can be checked, and so can one that an import is adding to.

mod amendments;
mod chain;
mod derived;
mod files;
mod finding;
mod links;
mod logs;
mod repair;
mod repair_amendments;
mod root;
mod shown;
mod survey;

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::format::{Digest, SnapshotId, layout};
use crate::monitor::Monitor;
use crate::store::{Archive, Site, SiteLock, count_amendments};
use chain::Chain;
pub use finding::{Finding, Problem};
use root::{Root, SiteFolder};
use survey::Survey;

/// What [`verify`] checks, and whether it repairs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// Only this site, named by its folder, its host or a URL.
    pub site: Option<String>,
    /// Seals that were kept elsewhere. Each must be that of a snapshot in the archive.
    pub seals: Vec<Digest>,
    /// Another copy of the archive, or of the site, to restore damaged files from first.
    pub repair_from: Option<PathBuf>,
    /// Leave the viewer unchecked. To check it takes about as long as to make it.
    pub record_only: bool,
}

/// What [`verify`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyReport {
    /// Sorted by path.
    pub findings: Vec<Finding>,
    /// The sites that were checked, sorted by name.
    pub sites: Vec<CheckedSite>,
}

/// How much of one site was checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckedSite {
    /// The site's folder.
    pub name: String,
    /// Each snapshot with the seal that its checksum list has now, oldest first.
    pub seals: Vec<(SnapshotId, Digest)>,
    /// How many files the checksum lists name.
    pub files: u64,
    /// Whether the site is free of damage.
    pub is_intact: bool,
    /// Whether all that a reader is shown of it was found to be what the record gives.
    pub is_viewer_vouched_for: bool,
}

impl VerifyReport {
    /// Whether nothing is damaged or altered. Litter and stale derived files do not count.
    pub fn is_intact(&self) -> bool {
        !self.findings.iter().any(|finding| finding.damage)
    }
}

/// Checks the archive at `root`, or one site's folder that was copied out of an archive.
///
/// It takes a path and not an [`Archive`](crate::Archive), because a damaged one may not open.
/// Damage is in the report. An error means that there was nothing to check, or that a repair
/// could not write.
pub fn verify(
    root: impl AsRef<Path>,
    options: &VerifyOptions,
    monitor: &dyn Monitor,
) -> Result<VerifyReport> {
    let path = root.as_ref();
    let root = Root::open(path, options.site.as_deref())?;
    let copy = options.repair_from.as_deref();
    let copy = copy.map(|copy| Root::open(copy, None)).transpose()?;
    let mut report = VerifyReport::default();
    let mut quoted = Vec::new();
    for site in &root.sites {
        let mut findings = match copy.as_ref().map(|copy| copy.counterpart(site)) {
            Some(Some(copy)) => repair::repair(site, copy, &options.seals, monitor)?,
            Some(None) => {
                monitor.warn(&format!("the other copy has no site {}", site.name));
                Vec::new()
            }
            None => Vec::new(),
        };
        let chain = check_settled(site, options, &mut findings, monitor);
        let casts_doubt = |own: &Finding| {
            own.damage || survey::is_shown(&own.path) && own.problem == Problem::Stale
        };
        report.sites.push(CheckedSite {
            name: site.name.clone(),
            seals: chain.seals().collect(),
            files: chain.listed().count() as u64,
            is_intact: !findings.iter().any(|finding| finding.damage),
            is_viewer_vouched_for: !options.record_only && !findings.iter().any(casts_doubt),
        });
        quoted.extend(chain.carried_seals());
        for mut finding in findings {
            finding.path.insert_str(0, &site.prefix);
            report.findings.push(finding);
        }
    }
    report.findings.extend(root.findings.clone());
    let is_lone_site = root.sites.iter().any(|site| site.prefix.is_empty());
    if !options.record_only && !is_lone_site {
        // What the root's files should say of a damaged site is not known.
        let is_known =
            (report.findings.iter()).all(|own| !own.damage || own.problem == Problem::Altered);
        let of_root = is_known.then(|| shown::check_root(path, options.site.is_some()));
        for site in &mut report.sites {
            site.is_viewer_vouched_for &= of_root.as_ref().is_some_and(Vec::is_empty);
        }
        report.findings.extend(of_root.into_iter().flatten());
    }
    for seal in &options.seals {
        let mut seals = report.sites.iter().flat_map(|site| &site.seals);
        if !seals.any(|(_, own)| own == seal) {
            let amended =
                Vec::from_iter(root.sites.iter().flat_map(|site| amended_seal(site, *seal)));
            let unknown = amended
                .is_empty()
                .then(|| unknown_seal(seal, quoted.contains(seal)));
            report.findings.extend(amended.into_iter().chain(unknown));
        }
    }
    report.findings.sort();
    Ok(report)
}

/// Checks a site while no amendment moves its files, and again if one came between.
fn check_settled(
    site: &SiteFolder,
    options: &VerifyOptions,
    findings: &mut Vec<Finding>,
    monitor: &dyn Monitor,
) -> Chain {
    let (earlier, amended) = (findings.len(), || count_amendments(&site.path).ok());
    loop {
        let before = amended();
        if let Ok(name) = site.name.parse()
            && let Err(cause) = SiteLock::await_swap(&site.path, &name)
            && matches!(cause, Error::HalfAmended { .. })
        {
            findings.push(Finding::new(layout::STAGING, Problem::Unreadable, cause).citing("A7"));
            return Chain::default();
        }
        let chain = check_site(site, options, findings, monitor);
        if amended() == before {
            return chain;
        }
        findings.truncate(earlier);
    }
}

/// Adds findings whose paths are from the site's folder.
fn check_site(
    site: &SiteFolder,
    options: &VerifyOptions,
    findings: &mut Vec<Finding>,
    monitor: &dyn Monitor,
) -> Chain {
    let survey = Survey::take(&site.path, findings);
    if !site.path.join(layout::METADATA).is_dir() {
        let detail = "this copy lacks its hidden folder, so nothing in it can be checked. \
                      Copy the site's whole folder again";
        findings.push(Finding::new(
            layout::METADATA,
            Problem::IncompleteCopy,
            detail,
        ));
        return Chain::default();
    }
    if let Err(error) = crate::store::Site::changed_settings(&site.path) {
        findings.push(Finding::new(layout::SETTINGS, Problem::Malformed, error).citing("L12"));
    }
    let Some(chain) = Chain::read(&survey, findings) else {
        return Chain::default();
    };
    let (of_files, of_logs) = rayon::join(
        || files::check(&survey, &chain, monitor),
        || logs::check(&survey, &chain),
    );
    // What an edited log says is no further news.
    let is_news = |finding: &Finding| of_files.iter().all(|known| known.path != finding.path);
    findings.extend(of_logs.into_iter().filter(is_news));
    findings.extend(of_files);
    findings.extend(derived::check_newest_seal(&survey, &chain));
    findings.extend(amendments::check(&site.path, &chain));
    // Other damage would be found again here, under another name.
    if site.path.join(layout::AMENDMENTS).exists() && !findings.iter().any(|own| own.damage) {
        let checked = open(site).and_then(|site| amendments::check_bodies(&site, findings));
        findings.extend(checked.err().map(|cause| {
            Finding::new(layout::AMENDMENTS, Problem::Unreadable, cause).citing("A3")
        }));
    }
    let newest = chain.ids().next_back().map(layout::snapshot);
    if let Some((name, location)) = chain.site_name().zip(newest)
        && name != site.name
        && findings.iter().all(|known| known.path != location)
    {
        let detail = format!("this is the record of {name}, in a folder of another name");
        findings.push(Finding::new(location, Problem::Swapped, detail).citing("M1"));
    }
    if !options.record_only {
        findings.extend(derived::check_caches(&survey));
        // A damaged record gives nothing to compare with, but a stray file does not spoil it.
        if (findings.iter()).all(|own| !own.damage || own.problem == Problem::Added) {
            findings.extend(shown::check(site, &survey, monitor));
        }
    }
    chain
}

fn open(site: &SiteFolder) -> Result<Site> {
    let name = site.name.parse()?;
    Archive::around(&site.path).site(&name)
}

/// What the amendments of a site say of a seal that it no longer has.
fn amended_seal(site: &SiteFolder, seal: Digest) -> Vec<Finding> {
    if !site.path.join(layout::AMENDMENTS).exists() {
        return Vec::new();
    }
    let found = open(site).and_then(|site| amendments::replaced_seal(&site, seal));
    let mut findings = found.unwrap_or_else(|cause| {
        vec![Finding::new(layout::AMENDMENTS, Problem::Missing, cause).citing("A3")]
    });
    findings
        .iter_mut()
        .for_each(|finding| finding.path.insert_str(0, &site.prefix));
    findings
}

fn unknown_seal(seal: &Digest, is_quoted: bool) -> Finding {
    let why = if is_quoted {
        "This archive was rebuilt and only quotes that seal. Check the archive that it was rebuilt from"
    } else {
        "The history was rewritten or cut short, or the seal is another archive's"
    };
    let detail = format!("no snapshot has the seal {seal}. {why}");
    Finding::new(".", Problem::UnknownSeal, detail)
}

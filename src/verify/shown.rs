//! Compares what a reader is shown with what the record gives (rule L14).
//!
//! A file is altered if it has bytes that the record never gave. One that is missing, old or from
//! another release is stale: that is no damage, but nothing vouches for it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use rayon::prelude::*;

use super::root::SiteFolder;
use super::survey::{Survey, is_shown};
use super::{Finding, Problem};
use crate::error::Result;
use crate::format::{Digest, layout};
use crate::monitor::Monitor;
use crate::snapshot::{Rederived, rederive};
use crate::store::{Archive, Inventory, MAKER, has_crc};
use crate::viewer::{self, ROOT_ORIGINS};

const NOT_FROM_RECORD: &str = "it is not what the record gives. `simarc reindex` remakes it";

fn stale(location: &str, why: impl std::fmt::Display) -> Finding {
    let detail = format!("{why}, so verify could not vouch for it");
    Finding::new(location, Problem::Stale, detail)
}

fn altered(location: &str, detail: &str) -> Finding {
    Finding::new(location, Problem::Altered, detail)
}

/// Checks the root's files, or only the one that a site's viewer loads.
pub(super) fn check_root(root: &Path, is_for_one_site: bool) -> Vec<Finding> {
    // A writer changes the record, then these files, then their origins. They are read in the
    // opposite order, so that one that is at work cannot make a file seem altered.
    let origins = fs::read_to_string(root.join(ROOT_ORIGINS)).unwrap_or_default();
    let found = BTreeMap::from_iter(viewer::root_names().map(|it| (it, fs::read(root.join(it)))));
    let expected = Archive::open(root).and_then(|archive| viewer::root_files(&archive));
    let expected = match expected {
        Ok(files) => BTreeMap::from_iter(files),
        Err(cause) => return vec![stale(layout::START_PAGE, cause)],
    };
    let due = String::from_utf8_lossy(&expected[ROOT_ORIGINS]);
    let is_wanted = |name: &str| !is_for_one_site || name == layout::SITE_LIST;
    let faults = found.into_iter().filter_map(|(name, found)| {
        let content = expected.get(name).filter(|_| is_wanted(name))?;
        let origin = due.lines().find(|line| line.ends_with(name));
        Some(match found {
            Ok(found) if found == *content => return None,
            Ok(_) if origins.lines().any(|line| Some(line) == origin) => {
                altered(name, NOT_FROM_RECORD)
            }
            Ok(_) => stale(name, "it is out of date or from another release"),
            Err(cause) => stale(name, cause),
        })
    });
    faults.collect()
}

/// Checks the viewer of a site whose record is sound. With no finding, it is vouched for.
pub(super) fn check(site: &SiteFolder, survey: &Survey<'_>, monitor: &dyn Monitor) -> Vec<Finding> {
    let mut findings = compare(site, survey, monitor).unwrap_or_else(|cause| {
        let why = format!("it could not be made again for comparison ({cause})");
        vec![stale(layout::VIEWER, why)]
    });
    let was_written_to = survey.is_committing
        || survey.folder.join(layout::COMMIT).exists()
        || Inventory::read(survey.folder).ok().flatten() != survey.inventory;
    // Its files may then be of two languages or two releases.
    if was_written_to && !findings.is_empty() {
        findings = vec![stale(layout::VIEWER, "it is being replaced")];
    }
    findings
}

fn compare(site: &SiteFolder, survey: &Survey<'_>, monitor: &dyn Monitor) -> Result<Vec<Finding>> {
    let shown = || survey.files.keys().filter(|location| is_shown(location));
    if shown().next().is_none() {
        let is_expected = !survey.ids.is_empty();
        return Ok(Vec::from_iter(
            is_expected.then(|| stale(layout::VIEWER, "it is missing")),
        ));
    }
    let inventory = survey.inventory.as_ref();
    // Either will do, so that to spoil one of them hides nothing.
    if inventory.is_none_or(|own| own.maker != MAKER) && !viewer::is_ours(survey.folder) {
        return Ok(check_other_release(survey));
    }
    let digest = |location: &str| {
        let read = || File::open(survey.folder.join(location)).and_then(Digest::of_stream);
        survey.has_file(location).then(read)
    };
    let found: BTreeMap<_, _> = (shown().par_bridge())
        .map(|location| (location.as_str(), digest(location)))
        .collect();
    // Opened only now, so that it has every snapshot that those files can stem from.
    let site = super::open(site)?;
    let due_language = viewer::language_of(&site)?;
    let language = viewer::language_in(survey.folder).unwrap_or(due_language);
    let Rederived {
        current,
        mut ever,
        false_catalogue,
    } = rederive(&site, language, false, monitor)?;
    let differs = |(location, found): (&&str, &Option<std::io::Result<Digest>>)| matches!(found, Some(Ok(own)) if current.get(*location) != Some(own));
    // It takes longer to learn whether a file is only old.
    if found.iter().any(differs) {
        ever = rederive(&site, language, true, monitor)?.ever;
    }

    let absent = (current.keys()).filter(|location| !found.contains_key(location.as_str()));
    let mut findings = Vec::from_iter(absent.map(|location| stale(location, "it is missing")));
    for (location, found) in found {
        match found {
            Some(Ok(own)) if current.get(location) == Some(&own) => {}
            Some(Ok(own)) if ever.contains(&(location.to_owned(), own)) => {
                findings.push(stale(location, "it is left from an earlier snapshot"));
            }
            Some(Ok(_)) if current.contains_key(location) => {
                findings.push(altered(location, NOT_FROM_RECORD));
            }
            Some(Ok(_)) => {
                let detail = "the record gives no such file. Move it out";
                findings.push(altered(location, detail));
            }
            Some(Err(cause)) => findings.push(stale(location, cause)),
            None => {
                let detail = "it is a link or device. Move it out, and run `simarc reindex`";
                findings.push(altered(location, detail));
            }
        }
    }
    // Lists and exports are made from it.
    findings.extend(false_catalogue.map(|location| altered(&location, NOT_FROM_RECORD)));
    let made_for = inventory.and_then(|own| own.made_at).map(|(id, _)| id);
    if let Some(id) = made_for.filter(|id| Some(id) < site.ids().last()) {
        findings.retain(|finding| finding.damage);
        let why = format!("it was made for snapshot {id} and lacks the later ones");
        findings.push(stale(layout::VIEWER, why));
    }
    if language.code() != due_language.code() {
        findings.push(stale(layout::VIEWER, "it is not in the archive's language"));
    }
    Ok(findings)
}

/// Only its own inventory can tell that such a viewer was altered.
fn check_other_release(survey: &Survey<'_>) -> Vec<Finding> {
    let listed = survey.inventory.iter().flat_map(|own| &own.files);
    let changed = listed.filter(|(location, crc)| {
        is_shown(location)
            && survey.has_file(location)
            && matches!(has_crc(&survey.folder.join(location), **crc), Ok(false))
    });
    let detail = "it is not as simarc made it. `simarc reindex` remakes it";
    let why = "it was not made by this release of simarc";
    (changed.map(|(location, _)| altered(location, detail)))
        .chain([stale(layout::VIEWER, why)])
        .collect()
}

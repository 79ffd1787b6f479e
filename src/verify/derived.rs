//! Checks what the inventory of derived files can tell: the newest seal, for which no later
//! snapshot can vouch, and accidents to the caches, which are not damage.

use rayon::prelude::*;

use super::chain::Chain;
use super::survey::{Survey, is_derived, is_shown};
use super::{Finding, Problem};
use crate::format::layout;
use crate::store::{INVENTORY, has_crc};

pub(super) fn check_newest_seal(survey: &Survey<'_>, chain: &Chain) -> Option<Finding> {
    let (id, seal) = survey.inventory.as_ref()?.made_at?;
    let (location, newest) = (layout::checksums(id), chain.ids().next_back());
    if Some(id) > newest {
        let detail = format!(
            "the viewer was made for snapshot {id}, which is not here. \
             The copy is incomplete, or the history was cut short"
        );
        return Some(Finding::new(location, Problem::Missing, detail).citing("L2"));
    }
    let detail = format!("its hash is not the seal {seal}, which it had when the viewer was made");
    (Some(id) == newest && chain.list(id)?.seal != seal)
        .then(|| Finding::new(location, Problem::BrokenChain, detail).citing("H3"))
}

pub(super) fn check_caches(survey: &Survey<'_>) -> Vec<Finding> {
    let stale = |location: &str, detail: &str| Finding::new(location, Problem::Stale, detail);
    if survey.is_committing || survey.ids.is_empty() {
        return Vec::new();
    }
    let Some(inventory) = &survey.inventory else {
        return vec![stale(INVENTORY, "it is missing or damaged")];
    };
    let is_cache = |location: &str| is_derived(location) && !is_shown(location);
    let caches = (inventory.files.par_iter()).filter(|(location, _)| is_cache(location));
    let faults = caches.filter_map(|(location, &crc)| {
        if !survey.has_file(location) {
            return Some(stale(location, "it is missing"));
        }
        match has_crc(&survey.folder.join(location), crc) {
            Ok(true) => None,
            Ok(false) => Some(stale(location, "it is not as simarc made it")),
            Err(cause) => Some(stale(location, &cause.to_string())),
        }
    });
    let mut findings: Vec<_> = faults.collect();
    let is_unknown = |location: &&String| {
        is_cache(location) && *location != INVENTORY && !inventory.files.contains_key(*location)
    };
    let unknown = survey.files.keys().filter(is_unknown);
    findings.extend(unknown.map(|location| stale(location, "simarc did not make it")));
    findings
}

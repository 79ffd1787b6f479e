//! The two amendments that destroy: `removing` URLs and `redacting` a text.
//!
//! Each goes through a site's `holdings` for the first snapshot affected, and logs digests by which
//! `snapshot::purge` then keeps the thing out of every share. Each ends by searching all that is left.

mod holdings;
mod redacting;
mod removing;
mod traces;

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;

use super::correction::Recast;
use super::{AmendOptions, AmendReport};
use crate::address::SiteName;
use crate::error::Result;
use crate::format::{Action, Amendment, Digest, Notes, SnapshotId};
use crate::store::{Archive, Reworded, Site};

const UNREAD: &str = "not read as text, so look at it yourself";

/// What a removal or a redaction did, or in a dry run would do.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PurgeReport {
    /// One for each site that had anything to take out.
    #[serde(skip)]
    pub amendments: Vec<AmendReport>,
    /// What was taken out, and where.
    pub taken_out: Notes,
    /// The longer words that lose a redacted text, and how often. No archive keeps these.
    pub longer_words: BTreeMap<String, u64>,
    /// What the archive still has of it, by a search of all its sites.
    pub left: Notes,
    /// The files that the search could not read, such as pictures.
    pub unread: Notes,
}

/// What a purge changes besides the shares' answers.
#[derive(Default)]
pub(super) struct Purging {
    pub reworded: Reworded,
    /// An exclusion that the snapshots are to forget.
    pub withdrawn: Option<String>,
}

/// A site that was dropped whole counts too, since its amendment keeps what it had.
fn sites(archive: &Archive, options: &AmendOptions) -> Result<Vec<SiteName>> {
    let Some(named) = options.site.as_deref() else {
        return archive.site_names();
    };
    let sites = archive.select(Some(named))?;
    Ok(sites.iter().map(|site| site.name().clone()).collect())
}

/// It differs from site to site and from one amendment to the next, and needs no dice (rule L8).
fn salt(site: &Site) -> Result<Digest> {
    let seal = site.ids().last().map(|&id| site.seal(id)).transpose()?;
    let parts = seal.into_iter().chain(site.last_amendment()?);
    Ok(Digest::of(String::from_iter(
        parts.map(|own| own.to_string()),
    )))
}

/// The site's amendments from the first that `edit` changes, chained anew.
fn reworded(site: &Site, edit: impl Fn(&mut String) -> bool) -> Result<Vec<Amendment>> {
    let mut reworded: Vec<Amendment> = Vec::new();
    for mut amendment in site.amendments()? {
        let mut is_changed = edit(&mut amendment.reason);
        if let Action::Drop { crawls } = &mut amendment.action {
            for source in crawls.iter_mut().flat_map(|own| &mut own.sources) {
                is_changed |= edit(&mut source.name);
            }
        }
        match reworded.last() {
            Some(last) => amendment.previous = Some(Digest::of(last.to_bytes())),
            None if !is_changed => continue,
            None => {}
        }
        reworded.push(amendment);
    }
    Ok(reworded)
}

/// Makes the snapshots again from `first`, or from one that is sealed with a reworded amendment.
/// The newest is made again in any case, so that a seal covers the purge.
fn recast(
    site: &Site,
    action: Action,
    first: Option<SnapshotId>,
    purging: Purging,
) -> Result<Recast> {
    let old = (purging.reworded.amendments.iter())
        .map(|own| site.amendment_file(own.number).map(Digest::of));
    let old: HashSet<Digest> = old.collect::<Result<_>>()?;
    let snapshots = site.snapshots()?;
    let untouched = snapshots.iter().take_while(|own| {
        Some(own.id) != first && !own.amendment.is_some_and(|own| old.contains(&own))
    });
    let untouched = untouched.count().min(snapshots.len().saturating_sub(1));
    let mut recast = Recast::new(action, untouched);
    recast.purging = purging;
    Ok(recast)
}

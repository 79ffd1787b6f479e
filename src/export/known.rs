//! What a bundle repeats of the archive's knowledge, beyond the files themselves.
//!
//! A narrowed bundle tells only of the URLs under its prefixes, and of what those embed.

use std::collections::BTreeMap;

use super::dated::Dated;
use super::selection;
use crate::address::{Hosts, Key};
use crate::error::Result;
use crate::format::{Entry, Inference, Removal, When};
use crate::history::Moment;
use crate::store::{Bundled, BundledUrl, Site};

/// `dated` has only the URLs to tell of. `within` are the keys of the prefixes in `only`.
pub(super) fn of(
    site: &Site,
    hosts: &Hosts,
    dated: &Dated<'_>,
    when: When,
    only: &[String],
    within: Vec<Key>,
) -> Result<Bundled> {
    let catalogue = &dated.catalogue;
    let mut moves = moves(site, dated, when)?;
    moves.retain(|_, (to, _)| catalogue.get(to).is_some_and(|entry| entry.stands()));
    let mut urls = BTreeMap::new();
    for (key, entry) in catalogue {
        let url = BundledUrl {
            entry: entry.clone(),
            from: site.counts_from(entry.since, entry)?,
            answering: dated.answering(entry)?,
            moved: moves.remove(key),
        };
        urls.insert(key.clone(), url);
    }
    let mut removals = site.removals()?;
    if !only.is_empty() && !removals.is_empty() {
        // With a digest, one can test guesses at an address that the bundle was to leave out.
        let mut linked = selection::linked(site, catalogue, hosts)?;
        linked.retain(|key| selection::is_within(key, &within));
        for removal in &mut removals {
            *removal = part_of(removal, &linked);
        }
    }
    Ok(Bundled {
        only: only.to_vec(),
        within,
        urls,
        removals,
        marks: Vec::from_iter(site.redactor()?.0.into_iter().map(|own| own.mark)),
    })
}

fn part_of(removal: &Removal, keys: &[Key]) -> Removal {
    let mut part = Removal {
        salt: removal.salt,
        keys: Default::default(),
    };
    (keys.iter().filter(|key| removal.has_key(key))).for_each(|key| part.add(key));
    part
}

/// Where the documents of the URLs that lead nowhere went. Only the line that found a move has it.
fn moves(
    site: &Site,
    dated: &Dated<'_>,
    when: When,
) -> Result<BTreeMap<Key, (Key, Option<Inference>)>> {
    let (moment, mut moves) = (Moment::of(site, when), BTreeMap::new());
    let absent = |key: &Key| dated.catalogue.get(key).filter(|entry| !entry.stands());
    let entries = dated.catalogue.values().filter(|entry| !entry.stands());
    let Some(first) = entries.map(|entry| entry.since).min() else {
        return Ok(moves);
    };
    let begun = moment.begun(site);
    let later = &begun[begun.partition_point(|id| *id < first)..];
    site.fold_logs(later, |id, line: Entry| {
        if let (Some(to), Some(entry)) = (line.moved_to.as_deref(), absent(&line.key))
            && entry.since <= id
            && moment.has(site, id, &line)?
        {
            moves.insert(line.key.clone(), (to.clone(), line.inferred_from));
        }
        Ok(())
    })?;
    Ok(moves)
}

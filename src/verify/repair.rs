//! Restores a site's damaged files from another copy.
//!
//! The copy is not trusted. A file is taken from it only if its hash is in a checksum list, and a
//! list only if something else vouches for it: the next snapshot, the derived files, a seal that
//! the user gave, or the snapshot's surviving files. Nothing is ever deleted.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use rayon::prelude::*;

use super::repair_amendments::{repair_kept, repair_log};
use super::root::SiteFolder;
use super::{Finding, Problem, amendments};
use crate::error::{AtPath, Result};
use crate::format::{Digest, Hasher, Snapshot, SnapshotId, layout};
use crate::monitor::{Monitor, Stage};
use crate::store::{
    Checksums, Inventory, SiteLock, has_digest, place_file, remove_tree, snapshot_ids,
};

/// Returns a finding for each file restored.
pub(super) fn repair(
    site: &SiteFolder,
    copy: &SiteFolder,
    seals: &[Digest],
    monitor: &dyn Monitor,
) -> Result<Vec<Finding>> {
    let _lock = SiteLock::take_folder(site.path.clone(), &copy.name.parse()?)?;
    let copy = &copy.path;
    let ours = &site.path;
    let Some(lists) = trusted_lists(ours, copy, seals)? else {
        let name = &site.name;
        monitor.warn(&format!(
            "the other copy holds another history of {name}, so nothing was taken from it"
        ));
        return Ok(Vec::new());
    };
    let snapshots = lists.iter().filter_map(|(id, list)| {
        ([ours, copy].iter()).find_map(|folder| sealed_snapshot(folder, *id, list))
    });
    let cited = snapshots.filter_map(|own| own.amendment).collect();
    let mut restored = Vec::new();
    let log = repair_log(ours, copy, cited, &mut restored)?;
    repair_kept(ours, copy, &log, &mut restored)?;
    let files: Vec<_> = lists
        .iter()
        .rev()
        .flat_map(|(id, list)| in_order_of_writing(*id, list))
        .collect();
    let size_of = |location: &str| fs::metadata(ours.join(location)).map_or(0, |file| file.len());
    monitor.begin(
        Stage::Verifying,
        files.iter().map(|(location, _)| size_of(location)).sum(),
    );
    let is_damaged = |(location, digest): &(String, Digest)| {
        monitor.advance(size_of(location));
        !is_sound(ours, location, *digest)
    };
    let damaged: Vec<_> = files.into_par_iter().filter(is_damaged).collect();
    for (location, digest) in damaged {
        restored.extend(restore(ours, &copy.join(&location), &location, digest)?);
    }
    let staging = ours.join(layout::STAGING);
    if staging.exists() {
        remove_tree(&staging).writing(&staging)?;
    }
    Ok(restored)
}

/// A snapshot's files and its list. Its own file is last, as in an import.
pub(super) fn in_order_of_writing(id: SnapshotId, list: &Checksums) -> Vec<(String, Digest)> {
    let mut files: Vec<_> = list.files.clone().into_iter().collect();
    files.push((layout::checksums(id), list.seal));
    let last = layout::snapshot(id);
    files.sort_by_key(|(location, _)| *location == last);
    files
}

/// The list to go by for each snapshot, newest first. `None` if one of `seals` vouches for a list
/// of the copy's while the site's own records vouch for a different one.
fn trusted_lists(
    ours: &Path,
    copy: &Path,
    seals: &[Digest],
) -> Result<Option<Vec<(SnapshotId, Checksums)>>> {
    let ids: BTreeSet<SnapshotId> = [snapshot_ids(ours)?, snapshot_ids(copy)?]
        .concat()
        .into_iter()
        .collect();
    let inventory = Inventory::read(ours).ok().flatten();
    let mut by_site =
        BTreeSet::from_iter(inventory.and_then(|it| it.made_at).map(|(_, seal)| seal));
    let mut by_user = BTreeSet::from_iter(seals.iter().copied());
    let mut lists = Vec::new();
    let log = (1..=amendments::last_number(ours)).flat_map(|own| amendments::read(ours, own));
    let replaced = BTreeSet::from_iter(log.flat_map(|(_, own)| own.replaced).map(|own| own.seal));
    for id in ids.into_iter().rev() {
        let [own, other] = [ours, copy].map(|folder| Checksums::read(folder, id).ok());
        // A copy from before an amendment must not undo it.
        let other = other.filter(|list| !replaced.contains(&list.seal));
        let is_in = |list: &Checksums, vouched: &BTreeSet<Digest>| vouched.contains(&list.seal);
        let list = match (own, other) {
            (Some(own), Some(other))
                if own.seal != other.seal && is_in(&own, &by_site) && is_in(&other, &by_user) =>
            {
                return Ok(None);
            }
            (Some(own), _) if is_in(&own, &by_site) || is_in(&own, &by_user) => own,
            (_, Some(other)) if is_in(&other, &by_site) || is_in(&other, &by_user) => other,
            (Some(own), _) if own.bad_lines.is_empty() && !own.files.is_empty() => own,
            (_, Some(other)) if survivors_vouch_for(ours, &other) => other,
            (Some(own), _) => own,
            (None, _) => continue,
        };
        let previous = [ours, copy]
            .iter()
            .find_map(|folder| sealed_snapshot(folder, id, &list));
        let vouched = if is_in(&list, &by_user) {
            &mut by_user
        } else {
            &mut by_site
        };
        vouched.extend(previous.and_then(|snapshot| snapshot.previous_seal));
        lists.push((id, list));
    }
    Ok(Some(lists))
}

/// Whether some of the files that `list` names are here, and all of those agree with it.
fn survivors_vouch_for(ours: &Path, list: &Checksums) -> bool {
    let mut survivors = (list
        .files
        .iter()
        .filter(|(location, _)| ours.join(location).exists()))
    .peekable();
    survivors.peek().is_some()
        && survivors.all(|(location, digest)| is_sound(ours, location, *digest))
}

fn sealed_snapshot(folder: &Path, id: SnapshotId, list: &Checksums) -> Option<Snapshot> {
    let location = layout::snapshot(id);
    let json = fs::read(folder.join(&location)).ok()?;
    let is_sealed = list.files.get(&location) == Some(&Digest::of(&json));
    serde_json::from_slice(&json).ok().filter(|_| is_sealed)
}

pub(super) fn is_sound(site: &Path, location: &str, digest: Digest) -> bool {
    let path = site.join(location);
    fs::symlink_metadata(&path).is_ok_and(|file| file.is_file())
        && has_digest(&path, digest).unwrap_or(false)
}

/// Returns a finding if `source` had the right bytes, and the file's place could take them.
pub(super) fn restore(
    ours: &Path,
    source: &Path,
    location: &str,
    digest: Digest,
) -> Result<Option<Finding>> {
    let target = ours.join(location);
    // A link among the folders would lead the write out of the archive.
    let mut folders = target
        .ancestors()
        .skip(1)
        .take_while(|above| *above != ours);
    let is_blocked = target.is_dir()
        || folders.any(|folder| fs::symlink_metadata(folder).is_ok_and(|found| !found.is_dir()));
    if is_blocked || !source.is_file() {
        return Ok(None);
    }
    let staging = ours.join(layout::STAGING);
    fs::create_dir_all(&staging).writing(&staging)?;
    let temporary = staging.join("restored");
    let mut file = File::create(&temporary).writing(&temporary)?;
    if copy_hashed(source, &mut file).writing(&target)? != Some(digest) {
        return Ok(None);
    }
    let folder = target.parent().unwrap_or(ours);
    fs::create_dir_all(folder).writing(folder)?;
    place_file(file, &temporary, &target)?;
    let detail = "it was taken from the other copy, and has the hash that was sealed";
    Ok(Some(Finding::new(location, Problem::Restored, detail)))
}

/// The digest of what was copied, or `None` if the source cannot be read either.
fn copy_hashed(source: &Path, out: &mut File) -> io::Result<Option<Digest>> {
    let Ok(mut source) = File::open(source) else {
        return Ok(None);
    };
    let (mut hasher, mut buffer) = (Hasher::default(), vec![0; 1 << 18]);
    loop {
        match source.read(&mut buffer) {
            Ok(0) => return Ok(Some(hasher.finish())),
            Ok(count) => {
                hasher.update(&buffer[..count]);
                out.write_all(&buffer[..count])?;
            }
            Err(_) => return Ok(None),
        }
    }
}

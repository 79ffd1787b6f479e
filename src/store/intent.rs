//! The commit point, and recovery after a crash.
//!
//! Once the staged files are durable, the intent, a list of the moves, is put in place with one
//! rename. Without the intent, the staging folder is rubbish. With it, the moves can be repeated until
//! they are done. So a site is always the old one or, after recovery, the new one.
//!
//! Drives can lie about flushing, so recovery checks every file before it moves any.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::amendments::is_mid_amendment;
use super::archive::{exists, if_found};
use super::checksums::{Checksums, has_digest};
use super::flush::{flush_folder, flush_names, flush_tree, replace_file};
use super::inventory::{INVENTORY, decode_checked, encode_checked, has_crc};
use super::system::{remove_file, remove_tree, rename};
use crate::address::ArchivePath;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, SnapshotId, layout};

/// Paths are from the site's folder, and from the staging folder alike.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Intent {
    /// The new snapshot and its seal, which covers every file in `record`.
    pub sealed: Option<(SnapshotId, Digest)>,
    /// Files and folders of the record, in order. They never replace anything.
    pub record: Vec<String>,
    /// Derived files, each with its CRC-32.
    pub derived: BTreeMap<String, u32>,
    /// Derived files that go.
    pub obsolete: BTreeSet<String>,
    /// An amendment's new snapshots before the last.
    #[serde(default)]
    pub also_sealed: Vec<(SnapshotId, Digest)>,
    #[serde(default)]
    pub retirement: Option<Retirement>,
}

/// What an amendment moves out of the way before `record` goes in.
///
/// The new files may have the same names as the old. So a move is known to be done by its target.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Retirement {
    pub amendment: u32,
    /// That of the amendment's file.
    pub digest: Digest,
    pub kept: Vec<String>,
    pub discarded: Vec<String>,
}

impl Retirement {
    /// The amendment's file is first, since readers go by it.
    fn moves(&self, site: &Path) -> Vec<(PathBuf, PathBuf)> {
        let log = layout::amendment(self.amendment);
        let mut moves = vec![(site.join(layout::STAGING).join(&log), site.join(&log))];
        for (locations, folder) in [
            (&self.kept, site.join(layout::replaced(self.amendment))),
            (&self.discarded, site.join(layout::DISCARDED)),
        ] {
            moves.extend((locations.iter()).map(|own| (site.join(own), folder.join(own))));
        }
        moves
    }

    fn pending(&self, site: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut pending = Vec::new();
        for (from, to) in self.moves(site) {
            if !exists(&to)? {
                pending.push((from, to));
            }
        }
        Ok(pending)
    }

    fn carry_out(&self, site: &Path) -> Result<()> {
        for (from, to) in self.pending(site)? {
            fs::create_dir_all(to.parent().unwrap_or(site)).writing(&to)?;
            rename(&from, &to).writing(&to)?;
        }
        // Nothing new may take a name before the old file is known to have left it. That holds for
        // the moves of an interrupted run too.
        let moves = self.moves(site);
        let folders = moves.iter().flat_map(|(_, to)| folders_above(to, site));
        flush_names(site, BTreeSet::from_iter(folders).into_iter())
    }
}

impl Intent {
    /// Everything up to the commit point. After an error, recovery decides what happens.
    pub fn commit(&self, site: &Path) -> Result<()> {
        self.check_targets(site)?;
        let (staging, path) = (site.join(layout::STAGING), site.join(layout::COMMIT));
        let content = encode_checked(self).writing(&path)?;
        // A first import has also made these names.
        let above: Vec<&Path> = staging.ancestors().skip(1).take(3).collect();
        flush_tree(&staging, &above)?;
        replace_file(&path, &path.with_extension("new"), &content)
    }

    /// A move that cannot succeed must be found now. After the commit point it would stop every
    /// later import.
    fn check_targets(&self, site: &Path) -> Result<()> {
        let in_the_way = |path: &Path| {
            let why = "is in the way of a file that simarc must write. Move it out of the archive";
            Err(Error::unusable_archive(path, why))
        };
        let leaving = self.leaving(site)?;
        // Whatever lay there would pass for a move that is done.
        let kept = (self.retirement.iter()).map(|own| site.join(layout::replaced(own.amendment)));
        for target in (self.record.iter().map(|location| site.join(location))).chain(kept) {
            if exists(&target)? && !leaving.contains(&target) {
                return in_the_way(&target);
            }
        }
        let targets: Vec<PathBuf> = self.derived.keys().map(|it| site.join(it)).collect();
        let folders = targets.iter().flat_map(|it| folders_above(it, site));
        // From the top down, since systems differ in what they say of a path through a file.
        let folders = BTreeSet::from_iter(folders)
            .into_iter()
            .map(|it| (it, true));
        for (path, must_be_folder) in folders.chain(targets.iter().map(|it| (&**it, false))) {
            let found = if_found(fs::symlink_metadata(path)).reading(path)?;
            if found.is_some_and(|found| found.is_dir() != must_be_folder) {
                return in_the_way(path);
            }
        }
        Ok(())
    }

    /// The paths that an amendment has yet to move away.
    fn leaving(&self, site: &Path) -> Result<BTreeSet<PathBuf>> {
        let pending = self
            .retirement
            .as_ref()
            .map(|own| own.pending(site))
            .transpose()?;
        Ok(pending
            .into_iter()
            .flatten()
            .map(|(from, _)| from)
            .collect())
    }

    /// Moves the files in. The record goes first, so that no derived file names what is not there.
    pub fn carry_out(&self, site: &Path) -> Result<()> {
        let staging = site.join(layout::STAGING);
        let move_in = |location: &str| {
            let target = site.join(location);
            rename(&staging.join(location), &target).writing(&target)
        };
        self.retirement
            .iter()
            .try_for_each(|own| own.carry_out(site))?;
        self.record
            .iter()
            .try_for_each(|location| move_in(location))?;
        let mut folders = BTreeSet::from([site.to_owned(), site.join(layout::METADATA)]);
        // Likewise a derived file counts on those in the folders below it.
        let mut derived = Vec::from_iter(self.derived.keys());
        derived.sort_by_cached_key(|location| Reverse(location.matches('/').count()));
        for location in derived {
            let target = site.join(location);
            if let Some(folder) = target.parent().filter(|folder| !folders.contains(*folder)) {
                fs::create_dir_all(folder).writing(folder)?;
                folders.extend(folders_above(&target, site).map(Path::to_owned));
            }
            move_in(location)?;
        }
        for location in &self.obsolete {
            let path = site.join(location);
            remove_with_empty_folders(&path, site).writing(&path)?;
            folders.extend(folders_above(&path, site).map(Path::to_owned));
        }
        flush_names(site, folders.iter().map(PathBuf::as_path))?;
        let intent = site.join(layout::COMMIT);
        remove_file(&intent).writing(&intent)?;
        // The intent must not outlive the staging folder, nor meet the next import's files.
        flush_folder(&staging)?;
        discard_staging(site)
    }

    fn read(path: &Path) -> Result<Option<Self>> {
        let intent = decode_checked::<Self>(&fs::read(path).reading(path)?);
        Ok(intent.filter(Self::stays_in_site))
    }

    fn stays_in_site(&self) -> bool {
        let retired = self
            .retirement
            .iter()
            .flat_map(|own| own.kept.iter().chain(&own.discarded));
        let mut locations = (self.record.iter().chain(self.derived.keys()))
            .chain(&self.obsolete)
            .chain(retired);
        locations.all(|location| {
            let visible = location.strip_prefix(".sim/").unwrap_or(location);
            ArchivePath::try_from(visible.to_owned()).is_ok()
        })
    }

    /// The moves of the record that are still to do, once all its files are found to be sound.
    fn unmoved_record(&self, site: &Path) -> Result<Vec<String>> {
        let staging = site.join(layout::STAGING);
        let damaged = |path: &Path| match self.retirement {
            Some(_) => needs_other_copy(path),
            None => needs_disk_check(path, self.sealed.map(|(id, _)| id)),
        };
        let (mut unmoved, leaving) = (Vec::new(), self.leaving(site)?);
        for location in &self.record {
            match (
                exists(&staging.join(location))?,
                exists(&site.join(location))? && !leaving.contains(&site.join(location)),
            ) {
                (true, false) => unmoved.push(location.clone()),
                (false, true) => {}
                _ => return Err(damaged(&site.join(location))),
            }
        }
        let staged: BTreeSet<&Path> = unmoved.iter().map(Path::new).collect();
        let path_of = |location: &str| {
            let is_staged = Path::new(location)
                .ancestors()
                .any(|own| staged.contains(own));
            if is_staged { &staging } else { site }.join(location)
        };
        if let Some(retirement) = &self.retirement {
            let log = layout::amendment(retirement.amendment);
            let path = Some(staging.join(&log)).filter(|path| leaving.contains(path));
            let path = path.unwrap_or_else(|| site.join(&log));
            if !has_digest(&path, retirement.digest).reading(&path)? {
                return Err(damaged(&path));
            }
        }
        for &(id, seal) in self.also_sealed.iter().chain(&self.sealed) {
            let path = path_of(&layout::checksums(id));
            let list = Checksums::parse(id, &fs::read(&path).reading(&path)?);
            if list.seal != seal {
                return Err(damaged(&path));
            }
            for (location, &digest) in &list.files {
                let path = path_of(location);
                if !has_digest(&path, digest).reading(&path)? {
                    return Err(damaged(&path));
                }
            }
        }
        Ok(unmoved)
    }

    /// What is left to do of an interrupted commit.
    fn remainder(mut self, site: &Path) -> Result<Self> {
        self.record = self.unmoved_record(site)?;
        let mut is_any_lost = false;
        for (location, crc) in std::mem::take(&mut self.derived) {
            let (staged, target) = (
                site.join(layout::STAGING).join(&location),
                site.join(&location),
            );
            if has_crc(&staged, crc).reading(&staged)? {
                self.derived.insert(location, crc);
            } else {
                is_any_lost |= !has_crc(&target, crc).reading(&target)?;
            }
        }
        if is_any_lost {
            // With no inventory, the next import or reindex makes every derived file anew.
            self.derived.remove(INVENTORY);
            self.obsolete.insert(INVENTORY.to_owned());
        }
        Ok(self)
    }
}

/// Finishes an import that reached its commit point, and discards one that did not.
pub(super) fn recover(site: &Path) -> Result<()> {
    let path = site.join(layout::COMMIT);
    if !exists(&path)? {
        return discard_staging(site);
    }
    let Some(intent) = Intent::read(&path)? else {
        return Err(match is_mid_amendment(site)? {
            true => needs_other_copy(&path),
            false => needs_disk_check(&path, None),
        });
    };
    // The import may have died before its intent was durable, and no move may outlast that.
    flush_folder(&site.join(layout::STAGING))?;
    intent.remainder(site)?.carry_out(site)
}

pub(super) fn discard_staging(site: &Path) -> Result<()> {
    let staging = site.join(layout::STAGING);
    if_found(remove_tree(&staging)).map(drop).writing(&staging)
}

/// The folders between `path` and `site`, deepest first.
fn folders_above<'a>(path: &'a Path, site: &'a Path) -> impl Iterator<Item = &'a Path> {
    (path.ancestors().skip(1)).take_while(move |above| *above != site)
}

fn remove_with_empty_folders(path: &Path, site: &Path) -> io::Result<()> {
    if_found(remove_file(path))?;
    // A folder that stays is harmless, and what keeps it may be a program that has it open.
    let _ =
        folders_above(path, site).try_for_each(|folder| if_found(fs::remove_dir(folder)).map(drop));
    Ok(())
}

fn needs_disk_check(path: &Path, snapshot: Option<SnapshotId>) -> Error {
    let unfinished = snapshot.map_or_else(String::new, |id| {
        format!(" and whatever is named after snapshot {id}")
    });
    let why = format!(
        "is not as an interrupted import left it. Nothing was deleted. Check the disk (chkdsk or \
         fsck). To give that import up, move {}{unfinished} out of the site's folder, then run \
         `simarc reindex` and `simarc verify`",
        layout::STAGING
    );
    Error::unusable_archive(path, why)
}

/// An amendment cannot be given up as an import can: its staging folder may hold old snapshots.
fn needs_other_copy(path: &Path) -> Error {
    let why = format!(
        "is not as an interrupted amendment left it. Nothing was deleted. Check the disk (chkdsk or \
         fsck). If that does not help, put another copy of the site in its place, and amend that. \
         Keep this one until then: the old snapshots that have left their place are in {} and {}",
        layout::AMENDMENTS,
        layout::DISCARDED
    );
    Error::unusable_archive(path, why)
}

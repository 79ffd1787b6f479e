//! Writes the copy: stages what is new, reads it back, and then switches over.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::contents::{Contents, Origin, Wanted};
use super::listing::{Listing, folders_of};
use super::survey::Survey;
use crate::error::{AtPath, Error, Result};
use crate::format::{Digest, Hasher, layout};
use crate::monitor::{Monitor, Stage};
use crate::paths::shown_path;
use crate::store::{
    Drive, Site, exists, flush_folder, flush_tree, forget_cached, if_found, missing_above,
    names_in, open_lock, remove_file, remove_lock, remove_tree, rename, try_lock,
};

const PIECE: usize = 1 << 18;

/// By path from the top of the copy.
type Files<'a> = BTreeMap<&'a str, &'a Wanted>;

pub(super) struct Changes<'a> {
    pub new: Files<'a>,
    pub removed: u64,
}

struct Writer<'a> {
    to: &'a Path,
    /// Laid out like the copy. What an interrupted run has left there need not be written again.
    staging: PathBuf,
    contents: &'a Contents,
    monitor: &'a dyn Monitor,
}

pub(super) fn update<'a>(
    to: &'a Path,
    contents: &'a Contents,
    sites: &[Site],
    monitor: &'a dyn Monitor,
) -> Result<Changes<'a>> {
    // Not even a lock goes into a folder that is someone else's.
    Survey::take(to, contents, sites)?;
    let (path, metadata) = (to.join(layout::LOCK), to.join(layout::METADATA));
    let made = missing_above(&metadata);
    fs::create_dir_all(&metadata).writing(&metadata)?;
    let lock = open_lock(&path).writing(&path)?;
    if !try_lock(&lock, &path).writing(&path)? {
        let site = shown_path(to);
        return Err(Error::Busy { site });
    }
    let writer = Writer {
        to,
        staging: to.join(layout::COPY_STAGING),
        contents,
        monitor,
    };
    let outcome = Survey::take(to, contents, sites).and_then(|survey| writer.write(&survey));
    let unlocked = remove_lock(lock, || remove_file(&path)).writing(&path);
    // Only empty folders go, and whatever stays is harmless.
    for folder in [&writer.staging, &metadata].into_iter().chain(&made) {
        let _ = fs::remove_dir(folder);
    }
    let changes = outcome?;
    unlocked.and_then(|()| flush_tree(to, &[]))?;
    Ok(changes)
}

impl<'a> Writer<'a> {
    fn write(&self, survey: &Survey) -> Result<Changes<'a>> {
        let all = self.contents.files.iter();
        let all = all.map(|(location, file)| (&**location, file)).collect();
        let new = self.lacking(self.to, &survey.present, &all)?;
        self.stage(&new)?;
        let unfinished = self.contents.in_archive(layout::COPY_UNFINISHED);
        let unfinished = self.to.join(unfinished);
        if !new.is_empty() || !survey.outdated.is_empty() {
            create(&unfinished).writing(&unfinished)?;
            flush_folder(unfinished.parent().unwrap_or(self.to))?;
        }
        self.switch(survey, &new)?;
        if_found(remove_tree(&self.staging)).writing(&self.staging)?;
        if exists(&unfinished)? {
            flush_tree(self.to, &[])?;
            remove_file(&unfinished).writing(&unfinished)?;
        }
        let removed = survey.outdated.len() as u64;
        Ok(Changes { new, removed })
    }

    /// Those of `files` that `folder` does not have byte for byte, given the `sizes` of what it has.
    fn lacking(
        &self,
        folder: &Path,
        sizes: &BTreeMap<String, u64>,
        files: &Files<'a>,
    ) -> Result<Files<'a>> {
        let (alike, mut lacking): (Files<'a>, Files<'a>) =
            (files.iter()).partition(|(location, file)| sizes.get(**location) == Some(&file.size));
        self.monitor.begin(Stage::Verifying, size_of_all(&alike));
        let mut buffer = vec![0; PIECE];
        for (location, file) in alike {
            let path = folder.join(location);
            let mut found = File::open(&path).reading(&path)?;
            forget_cached(&found);
            if self.pour(&mut found, &path, &mut buffer, |_| Ok(()))? != file.digest {
                lacking.insert(location, file);
            }
        }
        Ok(lacking)
    }

    /// Leaves exactly the `new` files in the staging folder, flushed and read back.
    fn stage(&self, new: &Files<'a>) -> Result<()> {
        let left = Listing::of(&self.staging, &[])?;
        let unwritten = self.lacking(&self.staging, &left.files, new)?;
        let is_done = |it: &str| new.contains_key(it) && !unwritten.contains_key(it);
        let folders = folders_of(new.keys().copied().filter(|it| is_done(it)));
        let files = left.files.keys().filter(|it| !is_done(it));
        let empty = left.folders.iter().filter(|it| !folders.contains(&***it));
        let useless = files.chain(&left.litter).chain(&left.oddities);
        for location in useless.chain(empty.rev()) {
            remove(&self.staging.join(location))?;
        }
        if new.is_empty() {
            return Ok(());
        }
        self.check_room(&unwritten)?;
        self.monitor.begin(Stage::Copying, size_of_all(&unwritten));
        let mut buffer = vec![0; PIECE];
        for (location, file) in &unwritten {
            self.write_file(&self.staging.join(location), file, &mut buffer)?;
        }
        flush_tree(&self.staging, &[self.to])?;
        let written = Listing::of(&self.staging, &[])?.files;
        match self.lacking(&self.staging, &written, new)?.pop_first() {
            None => Ok(()),
            Some((location, _)) => {
                let why = format!(
                    "did not give {location} back as it was written. The drive is faulty: use another"
                );
                Err(Error::unusable_destination(self.to, why))
            }
        }
    }

    fn check_room(&self, files: &Files<'a>) -> Result<()> {
        // No site's name begins with a dot.
        let trials = self.staging.join(".trials");
        let folders = folders_of(files.keys().copied()).into_iter();
        let sizes = files.iter().map(|(location, file)| (*location, file.size));
        // A folder takes a cluster, where it is staged and perhaps again where it goes.
        let sizes = sizes.chain(folders.flat_map(|folder| [(folder, 1); 2]));
        let checked = Drive::probe(self.to, &trials.join("empty")).and_then(|drive| {
            let (scratch, all) = (trials.join("large"), self.contents.files.keys());
            drive.check_copy(self.to, &scratch, sizes, all, self.monitor)
        });
        let removed = if_found(remove_tree(&trials)).writing(&trials);
        checked.and(removed.map(drop))
    }

    fn write_file(&self, path: &Path, file: &Wanted, buffer: &mut [u8]) -> Result<()> {
        let origin = match &file.origin {
            Origin::File(origin) => origin,
            Origin::Made(_) => path,
        };
        let mut from = file.open().reading(origin)?;
        let mut out = create(path).writing(path)?;
        let sink = |piece: &[u8]| out.write_all(piece).writing(path);
        match self.pour(&mut from, origin, buffer, sink)? == file.digest {
            true => Ok(()),
            false => Err(Error::damaged_record(origin, "it changed during the copy")),
        }
    }

    /// Gives all of `from` to `sink`, and returns its digest.
    fn pour(
        &self,
        from: &mut dyn Read,
        path: &Path,
        buffer: &mut [u8],
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Digest> {
        let mut hasher = Hasher::default();
        loop {
            let count = from.read(buffer).reading(path)?;
            if count == 0 {
                return Ok(hasher.finish());
            }
            hasher.update(&buffer[..count]);
            sink(&buffer[..count])?;
            self.monitor.advance(count as u64);
        }
    }

    /// The order lets the next survey tell whose each file is, wherever this stops: amendments go in
    /// first, and a checksum list comes before the files that it names and leaves after them.
    fn switch(&self, survey: &Survey, new: &Files<'a>) -> Result<()> {
        let named_in = |folder: &str, ending: &str, location: &str| {
            let (parent, name) = location.rsplit_once('/').unwrap_or_default();
            let site = parent.strip_prefix(self.contents.prefix).unwrap_or(parent);
            site.split_once('/').is_some_and(|(_, it)| it == folder) && name.ends_with(ending)
        };
        let is_amendment = |it: &str| named_in(layout::AMENDMENTS, ".json", it);
        let is_list = |it: &str| named_in(layout::METADATA, layout::CHECKSUMS_SUFFIX, it);
        for location in new.keys().filter(|it| is_amendment(it)) {
            self.move_in(location)?;
        }
        let (lists, files): (Vec<_>, Vec<_>) = survey.outdated.iter().partition(|it| is_list(it));
        let files = survey.litter.iter().chain(files).chain(lists);
        for location in files.chain(&survey.outdated_folders) {
            remove(&self.to.join(location))?;
        }
        for location in new.keys().filter(|it| is_list(it)) {
            self.move_in(location)?;
        }
        (names_in(&self.staging)?.iter()).try_for_each(|name| self.move_in(name))
    }

    /// Moves a staged file in, or a staged folder's files. A new folder takes one rename.
    fn move_in(&self, location: &str) -> Result<()> {
        let (from, to) = (self.staging.join(location), self.to.join(location));
        if fs::metadata(&from).reading(&from)?.is_dir() && exists(&to)? {
            let mut names = names_in(&from)?.into_iter();
            return names.try_for_each(|name| self.move_in(&format!("{location}/{name}")));
        }
        in_its_folder(&to, || rename(&from, &to)).writing(&to)
    }
}

fn size_of_all(files: &Files<'_>) -> u64 {
    files.values().map(|file| file.size).sum()
}

fn create(path: &Path) -> io::Result<File> {
    in_its_folder(path, || File::create(path))
}

/// Makes the folders above `path` if `make` needs them.
fn in_its_folder<T>(path: &Path, make: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match if_found(make())? {
        Some(made) => Ok(made),
        None => fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| make()),
    }
}

/// A file's `._` companion may have gone with it.
fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|found| match found.is_dir() {
        true => remove_tree(path),
        false => remove_file(path),
    });
    if_found(removed).map(drop).writing(path)
}

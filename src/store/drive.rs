//! What the drive under an archive can hold, found by trying it before anything is stored.
//!
//! A file system's name says little: FUSE drivers and network shares hide it, and Linux accepts
//! what the drive's next reader will not.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::system::{measure_drive, patiently, remove_file, rename};
use crate::address::{MOST_SLOTS, fat_slots};
use crate::error::{AtPath, Error, Result};
use crate::monitor::Monitor;
use crate::paths::shown_path;

/// The largest file that FAT32 can hold.
const FAT32_LIMIT: u64 = (4 << 30) - 1;
/// The slots of a FAT32 folder, less those of `.` and `..`.
const FAT32_SLOTS: u32 = 65_534;
/// Less waste than this is not worth a warning.
const NOTABLE_WASTE: u64 = 16 << 20;
const ADVISED_CLUSTER: u64 = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Drive {
    /// The room that a file of one byte takes, or 0 where the system does not say.
    cluster: u64,
    free: Option<u64>,
}

impl Drive {
    /// Makes the folder `empty` by renaming another, since some FAT drivers report success and
    /// lose a renamed folder's contents.
    pub fn probe(site: &Path, empty: &Path) -> Result<Self> {
        let trial = empty.with_file_name("probe");
        // The staging folder before this one may not have quite gone.
        patiently(|| fs::create_dir_all(&trial)).writing(&trial)?;
        let path = trial.join("file");
        let measured = File::create_new(&path).and_then(|mut file| {
            file.write_all(b"1")?;
            Ok(measure_drive(&file, &trial))
        });
        let (cluster, free) = measured.writing(&path)?;
        let cluster = cluster.unwrap_or(0);
        rename(&trial, empty).writing(empty)?;
        match remove_file(&empty.join("file")) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                let why = "is on a drive that loses files when their folder is renamed. \
                           Write the archive on another disk, and copy its folder over by hand";
                Err(Error::unusable_archive(site, why))
            }
            removed => removed.map(|()| Self { cluster, free }).writing(empty),
        }
    }

    /// Refuses files that cannot fit, and warns of what will waste room or hinder a later copy.
    ///
    /// `files` gives each file's URL and size. `scratch` is a free path on the drive.
    pub fn check_room<'a>(
        self,
        site: &Path,
        scratch: &Path,
        files: impl Iterator<Item = (&'a str, u64)>,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let words = ("this crawl", "leave the file out with --exclude");
        self.check_files(site, scratch, files, words, monitor)
    }

    /// As [`Self::check_room`], for the `new` files of a copy that is to have the paths `all`.
    pub fn check_copy<'a>(
        self,
        top: &Path,
        scratch: &Path,
        new: impl Iterator<Item = (&'a str, u64)>,
        all: impl Iterator<Item = &'a String>,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let words = ("this copy", "copy other sites with --site");
        self.check_files(top, scratch, new, words, monitor)?;
        for (folder, _) in slots_by_folder(all).iter().filter(|it| *it.1 > FAT32_SLOTS) {
            let crowded = format!("{folder} has more files than a FAT32 folder takes");
            if !holds_file_beyond_fat32(scratch)? {
                let why = format!("is on FAT32, and {crowded}. Use a drive formatted as exFAT");
                return Err(Error::unusable_archive(top, why));
            }
            monitor.warn(&format!("{crowded}. Keep this copy on other drives"));
        }
        Ok(())
    }

    /// The words say what the files are, and what else to do about one that is too large.
    fn check_files<'a>(
        self,
        site: &Path,
        scratch: &Path,
        files: impl Iterator<Item = (&'a str, u64)>,
        (what, cure): (&str, &str),
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let (mut bytes, mut taken, mut largest) = (0, 0, (0, ""));
        for (url, size) in files {
            bytes += size;
            taken += size.next_multiple_of(self.cluster.max(1));
            largest = largest.max((size, url));
        }
        if let Some(free) = self.free.filter(|&free| free < taken) {
            let (taken, free) = (in_units(taken), in_units(free));
            let why = format!(
                "is on a drive with no space left for {what}: its files need at least \
                 {taken}, and {free} is free. Free some space and run this again"
            );
            return Err(Error::unusable_archive(site, why));
        }
        let (size, url) = largest;
        if size > FAT32_LIMIT {
            let file = format!("{url} ({})", in_units(size));
            if !holds_file_beyond_fat32(scratch)? {
                let why = format!(
                    "is on a drive that cannot hold {file}. FAT32 takes no file of 4 GiB or more. \
                     Use a drive formatted as exFAT, or {cure}"
                );
                return Err(Error::unusable_archive(site, why));
            }
            monitor.warn(&format!(
                "{file} is too large for FAT32. Copy this archive only to other drives, such as exFAT"
            ));
        }
        if self.cluster > ADVISED_CLUSTER && taken - bytes > NOTABLE_WASTE.max(bytes) {
            let [cluster, bytes, taken] = [self.cluster, bytes, taken].map(in_units);
            monitor.warn(&format!(
                "this drive has clusters of {cluster}, so {bytes} of files will take {taken}. \
                 A drive formatted with 4 KiB clusters would hold far more"
            ));
        }
        Ok(())
    }
}

/// Warns of a folder that nears the most names that FAT32 takes.
pub(super) fn check_slots(folder: &Path, names: &[String], monitor: &dyn Monitor) {
    if names.iter().map(|name| fat_slots(name)).sum::<u32>() > MOST_SLOTS {
        monitor.warn(&format!(
            "{} has {} files, and will soon have more than a FAT32 folder takes. \
             Keep this archive on other drives, such as exFAT",
            shown_path(folder),
            names.len()
        ));
    }
}

fn slots_by_folder<'a>(files: impl Iterator<Item = &'a String>) -> BTreeMap<&'a str, u32> {
    let (mut slots, mut counted) = (BTreeMap::new(), BTreeSet::new());
    for file in files {
        let mut path = file.as_str();
        while let Some((folder, name)) = path.rsplit_once('/')
            && counted.insert(path)
        {
            *slots.entry(folder).or_default() += fat_slots(name);
            path = folder;
        }
    }
    slots
}

/// FAT32 refuses the length at once, before it allocates anything.
fn holds_file_beyond_fat32(scratch: &Path) -> Result<bool> {
    let grown = (File::create_new(scratch).writing(scratch)?).set_len(FAT32_LIMIT + 1);
    remove_file(scratch).writing(scratch)?;
    match grown.map_err(|cause| (cause.kind(), cause)) {
        Ok(()) => Ok(true),
        // Windows says that the disk is full.
        Err((ErrorKind::FileTooLarge | ErrorKind::StorageFull | ErrorKind::InvalidInput, _)) => {
            Ok(false)
        }
        Err((_, cause)) => Err(cause).writing(scratch),
    }
}

fn in_units(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        0x10_0000..0x4000_0000 => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
        _ => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[derive(Default)]
    struct Warnings(Mutex<String>);

    impl Monitor for Warnings {
        fn warn(&self, message: &str) {
            self.0.lock().unwrap().push_str(message);
        }
    }

    fn check(cluster: u64, free: u64, count: usize, size: u64) -> Result<String> {
        let (free, warnings) = (Some(free), Warnings::default());
        let files = std::iter::repeat_n(("https://a.example/", size), count);
        let site = Path::new("site");
        Drive { cluster, free }.check_room(site, site, files, &warnings)?;
        Ok(warnings.0.into_inner().unwrap())
    }

    #[test]
    fn only_large_clusters_that_waste_much_get_a_warning() {
        let warning = check(128 << 10, 1 << 30, 1024, 4096).unwrap();
        assert!(warning.contains("128 KiB, so 4.0 MiB of files will take 128.0 MiB"));
        assert_eq!(check(128 << 10, 1 << 30, 10, 4096).unwrap(), "");
        assert_eq!(check(128 << 10, 1 << 30, 500, 1_000_000).unwrap(), "");
        assert_eq!(check(4096, 1 << 30, 100_000, 10).unwrap(), "");
    }

    #[test]
    fn the_metadata_of_very_many_snapshots_gets_a_warning() {
        for (count, is_warned) in [(10_000, false), (10_001, true)] {
            let names = vec!["1420106400-changes.jsonl".to_owned(); count];
            let warnings = Warnings::default();
            check_slots(Path::new(".sim"), &names, &warnings);
            assert_eq!(
                warnings.0.into_inner().unwrap().contains("FAT32"),
                is_warned
            );
        }
    }

    #[test]
    fn a_folder_takes_slots_for_its_files_and_once_for_each_subfolder() {
        let files = ["a/b/1", "a/b/fourteen-chars", "a/c", "top"].map(String::from);
        let slots = slots_by_folder(files.iter());
        assert_eq!(Vec::from_iter(slots), [("a", 4), ("a/b", 5)]);
    }

    #[test]
    fn free_space_is_counted_in_whole_clusters() {
        assert!(check(4096, 1 << 20, 100, 100).is_ok());
        let refusal = check(32 << 10, 1 << 20, 100, 100).unwrap_err().to_string();
        assert!(refusal.contains("need at least 3.1 MiB, and 1.0 MiB is free"));
    }
}

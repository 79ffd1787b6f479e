//! The names of an archive's files. Paths are relative to the site's folder.

use super::SnapshotId;

/// Holds the metadata of a site and, in the archive's root, a copy of the spec.
pub const METADATA: &str = ".sim";
/// Derived files that only simarc reads.
pub const CACHE: &str = ".sim/cache";
/// The file that a writer locks. It stays empty.
pub const LOCK: &str = ".sim/lock";
/// A site's settings, once they have changed. In the archive's root, its title and the like.
pub const SETTINGS: &str = ".sim/settings.json";
/// In the archive's root: WARC files of what was recorded, and is not yet in a snapshot.
pub const RECORDING: &str = ".sim/recording";
/// In the archive's root: where a file is written before it gets its name.
pub const NEW_FILE: &str = ".sim/new";
/// At the top of a copy: where its new files wait until all are written.
pub const COPY_STAGING: &str = ".sim/copy";
/// In a copy's root: exists while the copy is part old and part new.
pub const COPY_UNFINISHED: &str = ".sim/unfinished-copy";
/// Where an import assembles its files, laid out like the site's folder.
pub const STAGING: &str = ".sim/tmp";
/// Exists from an import's commit point until its files are all in place.
pub const COMMIT: &str = ".sim/tmp/commit";
/// Exists beside [`COMMIT`] if that is an amendment's. What the amendment discards goes there.
pub const DISCARDED: &str = ".sim/tmp/old";
/// The log of a site's amendments, and what they replaced.
pub const AMENDMENTS: &str = ".sim/amendments";
/// Derived files that the reader's browser loads.
pub const VIEWER: &str = "_viewer";
/// The derived start page of the site, and of the archive.
pub const START_PAGE: &str = "index.html";
/// The derived guide in the archive's root.
pub const README: &str = "README.txt";
/// In the root of a drive or a bundle: the checksums of every other file.
pub const CHECKSUMS: &str = "sha256.txt";
/// In the root of a drive or a bundle: the page that checks it in a browser.
pub const CHECK_PAGE: &str = "check.html";
/// In the root of a bundle: the table of its files.
pub const TABLE: &str = "files.csv";
/// The derived script in the archive's root that names its sites.
pub const SITE_LIST: &str = "_sites.js";
/// The derived script that every stored page loads.
pub const RUNTIME: &str = "_viewer/sim.js";
/// The derived page that stands in for whatever was not captured.
pub const RESOLVER: &str = "_viewer/go.html";

pub const SNAPSHOT_SUFFIX: &str = "-snapshot.json";
pub const CHECKSUMS_SUFFIX: &str = "-sha256.txt";

pub fn snapshot(id: SnapshotId) -> String {
    format!("{METADATA}/{id}{SNAPSHOT_SUFFIX}")
}

pub fn amendment(number: u32) -> String {
    format!("{AMENDMENTS}/{number}.json")
}

/// Has what an amendment replaced, laid out like a site's folder.
pub fn replaced(number: u32) -> String {
    format!("{AMENDMENTS}/{number}")
}

pub fn changes(id: SnapshotId) -> String {
    format!("{METADATA}/{id}-changes.jsonl")
}

pub fn deletions(id: SnapshotId) -> String {
    format!("{METADATA}/{id}-deletions.txt")
}

pub fn crawler_records(id: SnapshotId) -> String {
    format!("{METADATA}/{id}-crawler.jsonl")
}

pub fn originals(id: SnapshotId, volume: u32) -> String {
    format!("{METADATA}/{id}-originals-{volume}.zip")
}

pub fn checksums(id: SnapshotId) -> String {
    format!("{METADATA}/{id}{CHECKSUMS_SUFFIX}")
}

/// The metadata files that every snapshot has.
pub fn required(id: SnapshotId) -> [String; 3] {
    [checksums(id), snapshot(id), changes(id)]
}

/// Whether a part of a snapshot's record is its folder, a file in that, or a volume of originals.
pub fn holds_bodies(location: &str) -> bool {
    !location.starts_with(METADATA) || location.ends_with(".zip")
}

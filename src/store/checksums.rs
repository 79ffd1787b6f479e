//! Reading `<id>-sha256.txt`, the list whose digest is a snapshot's seal.
//!
//! A line may only name a file of its own snapshot. So whatever a damaged or forged list says, it
//! cannot send a reader or a repair anywhere else.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::if_found;
use crate::address::ArchivePath;
use crate::format::{Digest, SnapshotId, layout};

#[derive(Debug)]
pub(crate) struct Checksums {
    pub seal: Digest,
    /// By path from the site's folder.
    pub files: BTreeMap<String, Digest>,
    /// The numbers of the lines that are not in `files`, from 1.
    pub bad_lines: Vec<usize>,
}

impl Checksums {
    pub fn read(site: &Path, id: SnapshotId) -> io::Result<Self> {
        fs::read(site.join(layout::checksums(id))).map(|content| Self::parse(id, &content))
    }

    pub fn parse(id: SnapshotId, content: &[u8]) -> Self {
        let prefixes = [format!("{id}/"), format!("{}/{id}-", layout::METADATA)];
        let own_name = layout::checksums(id);
        let parse_line = |line: &str| {
            let (digest, location) = line.split_once("  ")?;
            let rest = (prefixes.iter()).find_map(|prefix| location.strip_prefix(prefix))?;
            ArchivePath::try_from(rest.to_owned()).ok()?;
            (location != own_name).then_some((location.to_owned(), digest.parse().ok()?))
        };
        let (mut files, mut bad_lines) = (BTreeMap::new(), Vec::new());
        for (index, line) in String::from_utf8_lossy(content).lines().enumerate() {
            match parse_line(line) {
                Some((location, digest)) if !files.contains_key(&location) => {
                    files.insert(location, digest);
                }
                _ => bad_lines.push(index + 1),
            }
        }
        Self {
            seal: Digest::of(content),
            files,
            bad_lines,
        }
    }
}

/// Whether the file is there and has this digest.
pub(crate) fn has_digest(path: &Path, expected: Digest) -> io::Result<bool> {
    Ok(if_found(File::open(path).and_then(Digest::of_stream))? == Some(expected))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_names_one_file_of_its_own_snapshot() {
        let locations = [
            "7/a/b.html",
            ".sim/7-changes.jsonl",
            "7/a/b.html",
            "7/../../x",
            "/etc/x",
            "8/a.html",
            ".sim/7-sha256.txt",
            ".sim/7-a/../../x",
        ];
        let lines = locations.map(|location| format!("{}  {location}\n", Digest::of("")));
        let list = Checksums::parse("7".parse().unwrap(), lines.concat().as_bytes());
        let named: Vec<_> = list.files.keys().collect();
        assert_eq!(named, [".sim/7-changes.jsonl", "7/a/b.html"]);
        assert_eq!(list.bad_lines, [3, 4, 5, 6, 7, 8]);
    }
}

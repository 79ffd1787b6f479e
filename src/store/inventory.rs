//! The list of a site's derived files, and of the seal that they were made at.
//!
//! It is derived itself and nothing seals it. It shows accidents, such as a torn write or a copy
//! that stopped halfway, and proves nothing against a forger. So a CRC is enough for each file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use flate2::{Crc, CrcWriter};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::if_found;
use crate::format::{Digest, SnapshotId};

/// The inventory's path from the site's folder. It does not list itself.
pub(crate) const INVENTORY: &str = ".sim/cache/derived.txt";

/// The maker's mark, from `build.rs`. Builds with the same mark derive the same files from a record.
pub(crate) const MAKER: &str = env!("SIMARC_MAKER");

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inventory {
    /// The mark of the release that made the files.
    #[serde(default)]
    pub maker: String,
    /// The site's newest snapshot when the files were made, and its seal.
    pub made_at: Option<(SnapshotId, Digest)>,
    /// The CRC-32 of each file, by path from the site's folder.
    pub files: BTreeMap<String, u32>,
}

impl Inventory {
    /// `None` if the site has none, or a damaged one.
    pub fn read(site: &Path) -> io::Result<Option<Self>> {
        let content = if_found(fs::read(site.join(INVENTORY)))?;
        Ok(content.and_then(|content| decode_checked(&content)))
    }

    /// The digest that a site's inventory begins with, which is quick to read.
    pub fn stamp(site: &Path) -> Option<Digest> {
        let mut digits = [0; 64];
        let mut file = File::open(site.join(INVENTORY)).ok()?;
        file.read_exact(&mut digits).ok()?;
        str::from_utf8(&digits).ok()?.parse().ok()
    }
}

pub(super) fn crc_of(content: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(content);
    crc.sum()
}

/// Whether the file is there and has this CRC.
pub(crate) fn has_crc(path: &Path, expected: u32) -> io::Result<bool> {
    let mut sink = CrcWriter::new(io::sink());
    let copied = File::open(path).and_then(|mut file| io::copy(&mut file, &mut sink));
    Ok(if_found(copied)?.is_some() && sink.crc().sum() == expected)
}

/// JSON, after a line with its digest.
pub(super) fn encode_checked(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let json = serde_json::to_string(value)?;
    Ok(format!("{}\n{json}", Digest::of(&json)).into_bytes())
}

pub(super) fn decode_checked<T: DeserializeOwned>(content: &[u8]) -> Option<T> {
    let (digest, json) = str::from_utf8(content).ok()?.split_once('\n')?;
    (digest.parse::<Digest>().ok()? == Digest::of(json))
        .then(|| serde_json::from_str(json).ok())
        .flatten()
}

//! The tag files of a BagIt bag (RFC 8493).

use std::collections::BTreeMap;

use super::contents::{Contents, Wanted, manifest};
use crate::monitor::Monitor;
use crate::store::About;

pub(super) const DECLARATION: &str = "bagit.txt";
const PAYLOAD: &str = "data/";

/// The bag whose payload is `archive`.
pub(super) fn around(archive: Contents, about: &About, monitor: &dyn Monitor) -> Contents {
    let payload = archive.files.into_iter();
    let mut files: BTreeMap<_, _> = payload
        .map(|(location, file)| (format!("{PAYLOAD}{location}"), file))
        .collect();
    for key in ["title", "creator"] {
        if !about.contains_key(key) {
            monitor.warn(&format!(
                "the bag names no {key}. Give one with `simarc settings {key}=TEXT`"
            ));
        }
    }
    let bytes: u64 = files.values().map(|file| file.size).sum();
    let told = |key| about.get(key).map(|text| on_one_line(text));
    let agent = concat!("simarc ", env!("CARGO_PKG_VERSION"));
    // There is no Bagging-Date, since the same archive gives the same bytes (rule L8).
    let elements = [
        ("Source-Organization", told("creator")),
        ("External-Description", told("title")),
        ("Internal-Sender-Description", told("description")),
        ("External-Identifier", Some(archive.hash.to_string())),
        ("Bag-Software-Agent", Some(agent.to_owned())),
        ("Payload-Oxum", Some(format!("{bytes}.{}", files.len()))),
    ];
    let info = elements.map(|(label, value)| value.map(|value| format!("{label}: {value}\n")));
    let info = String::from_iter(info.into_iter().flatten());
    let declaration = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n";
    let mut tags = BTreeMap::from([
        (DECLARATION.to_owned(), Wanted::made(declaration)),
        ("bag-info.txt".to_owned(), Wanted::made(info)),
        ("manifest-sha256.txt".to_owned(), manifest(&files)),
    ]);
    files.insert("tagmanifest-sha256.txt".to_owned(), manifest(&tags));
    files.append(&mut tags);
    Contents {
        files,
        prefix: PAYLOAD,
        hash: archive.hash,
    }
}

/// A line break would begin another element.
fn on_one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

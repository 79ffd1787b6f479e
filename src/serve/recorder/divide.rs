//! Divides one period's records into snapshots.
//!
//! A snapshot shows one version of a URL, so a second version begins a new one. That is what makes
//! each version reachable by date.

use std::collections::{BTreeMap, HashMap};

use super::journal::Record;
use crate::format::Digest;

/// The records of each snapshot to make. Those of one site are in order of time.
pub(super) fn into_snapshots(records: &[Record]) -> Vec<Vec<&Record>> {
    let mut by_site: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for record in records {
        // A host and its `www` twin stay together, so the import can tell if they are one site.
        let host = record.note.site.as_str();
        by_site
            .entry(host.strip_prefix("www.").unwrap_or(host))
            .or_default()
            .push(record);
    }
    by_site
        .values()
        .flat_map(|records| divide_site(records))
        .collect()
}

fn divide_site<'a>(records: &[&'a Record]) -> Vec<Vec<&'a Record>> {
    let resources = records.iter().map(|record| record.note.resource);
    let last: HashMap<Digest, usize> = resources.zip(0..).collect();
    let (mut snapshots, mut snapshot) = (Vec::new(), Vec::new());
    let mut versions = HashMap::new();
    for (index, &record) in records.iter().enumerate() {
        let note = &record.note;
        match versions.get(&note.resource) {
            _ if note.replaceable && last[&note.resource] != index => continue,
            Some(version) if *version == note.version => continue,
            Some(_) => {
                snapshots.push(std::mem::take(&mut snapshot));
                versions.clear();
            }
            None => {}
        }
        versions.insert(note.resource, note.version);
        snapshot.push(record);
    }
    snapshots.push(snapshot);
    snapshots
}

#[cfg(test)]
mod tests {
    use super::super::exchange::Note;
    use super::*;
    use crate::address::Host;

    /// A word is one record: a character each for its site, resource and version. A resource in
    /// capitals is replaceable. In the result, `|` separates snapshots.
    fn divided(words: &str) -> String {
        let words: Vec<&str> = words.split(' ').collect();
        let record = |(word, index): (&&str, u64)| Record {
            note: Note {
                site: Host::parse_typed(&word[..1]).unwrap(),
                resource: Digest::of(&word[1..2]),
                version: Digest::of(&word[2..]),
                replaceable: word.contains(char::is_uppercase),
            },
            bytes: index..index + 1,
        };
        let records: Vec<Record> = words.iter().zip(0..).map(record).collect();
        let spell = |snapshot: Vec<&Record>| {
            Vec::from_iter(
                snapshot
                    .iter()
                    .map(|record| words[record.bytes.start as usize]),
            )
            .join(" ")
        };
        Vec::from_iter(into_snapshots(&records).into_iter().map(spell)).join(" | ")
    }

    #[test]
    fn each_new_version_begins_a_snapshot_of_its_own_site() {
        assert_eq!(divided("ap1 aq1 ap1"), "ap1 aq1");
        assert_eq!(
            divided("ap1 bp1 ap2 aq1 ap1 bq1"),
            "ap1 | ap2 aq1 | ap1 | bp1 bq1"
        );
    }

    #[test]
    fn only_the_latest_of_a_replaceable_url_is_kept() {
        assert_eq!(divided("aP1 aq1 aq2 aP2 aP3"), "aq1 | aq2 aP3");
    }
}

//! Divides one period's records into snapshots.
//!
//! A snapshot shows one version of a URL, so a second version begins a new one. That is what makes
//! each version reachable by date.

use std::collections::{BTreeMap, HashMap};

use super::journal::Record;
use crate::format::Digest;

/// The records of each snapshot to make. Those of one site are in order of time.
pub(super) fn plan(records: &[Record]) -> Vec<Vec<&Record>> {
    let mut by_site: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for record in records {
        // The import decides whether a host and its `www` twin are one site, and needs both for it.
        let host = record.note.site.as_str();
        by_site
            .entry(host.strip_prefix("www.").unwrap_or(host))
            .or_default()
            .push(record);
    }
    by_site
        .values()
        .flat_map(|records| divide(records))
        .collect()
}

fn divide<'a>(records: &[&'a Record]) -> Vec<Vec<&'a Record>> {
    let resources = records.iter().map(|record| record.note.resource);
    let last: HashMap<Digest, usize> = resources.zip(0..).collect();
    let (mut batches, mut batch) = (Vec::new(), Vec::new());
    let mut versions = HashMap::new();
    for (index, &record) in records.iter().enumerate() {
        let note = &record.note;
        match versions.get(&note.resource) {
            _ if note.replaceable && last[&note.resource] != index => continue,
            Some(version) if *version == note.version => continue,
            Some(_) => {
                batches.push(std::mem::take(&mut batch));
                versions.clear();
            }
            None => {}
        }
        versions.insert(note.resource, note.version);
        batch.push(record);
    }
    batches.push(batch);
    batches
}

#[cfg(test)]
mod tests {
    use super::super::exchange::Note;
    use super::*;
    use crate::address::Host;

    /// Each word is a site, a resource and a version. A capital resource keeps one version.
    fn planned(words: &str) -> String {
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
        let spell = |batch: Vec<&Record>| {
            Vec::from_iter(
                batch
                    .iter()
                    .map(|record| words[record.bytes.start as usize]),
            )
            .join(" ")
        };
        Vec::from_iter(plan(&records).into_iter().map(spell)).join(" | ")
    }

    #[test]
    fn each_new_version_begins_a_snapshot_of_its_own_site() {
        assert_eq!(planned("ap1 aq1 ap1"), "ap1 aq1");
        assert_eq!(
            planned("ap1 bp1 ap2 aq1 ap1 bq1"),
            "ap1 | ap2 aq1 | ap1 | bp1 bq1"
        );
    }

    #[test]
    fn only_the_latest_of_a_replaceable_url_is_kept() {
        assert_eq!(planned("aP1 aq1 aq2 aP2 aP3"), "aq1 | aq2 aP3");
    }
}

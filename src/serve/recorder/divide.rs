//! Divides one period's records into snapshots.
//!
//! A snapshot shows one version of a URL, so a second version begins a new one. That is what makes
//! each version reachable by date. A version that begins none is stored all the same, and the last
//! one is shown.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::exchange::Note;
use super::journal::Record;
use super::session::Access;
use crate::address::without_www;
use crate::format::{Digest, Time};

/// Snapshots are at least a second apart, so quick versions push their dates ahead of their
/// captures: by no more than these seconds, which the import has to wait for.
pub(super) const LONGEST_LEAD: i64 = 20;
const MOST_UNPOLLED_VERSIONS: usize = 2;

/// The records of each snapshot to make. Those of one site are in order of time.
pub(super) fn into_snapshots(records: &[Record]) -> Vec<Vec<&Record>> {
    let mut by_site: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for record in records {
        // A host and its `www` twin stay together, so the import can tell if they are one site.
        by_site
            .entry(without_www(record.note.site.as_str()))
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
    let polled = polled(records);
    let (mut snapshots, mut snapshot) = (Vec::new(), Vec::new());
    let mut shown: HashMap<Digest, &Note> = HashMap::new();
    let mut date = None;
    for (index, &record) in records.iter().enumerate() {
        let note = &record.note;
        let next_date = date.map(|date: Time| date.plus(1)).max(note.time);
        let has_room = next_date <= note.time.map(|time| time.plus(LONGEST_LEAD));
        match shown.get(&note.resource) {
            _ if note.replaceable && last[&note.resource] != index => continue,
            Some(old) if old.version == note.version => continue,
            Some(old) if has_room && !polled.contains(&note.resource) && !is_passing(old, note) => {
                snapshots.push(std::mem::take(&mut snapshot));
                shown.clear();
            }
            _ => {}
        }
        if snapshot.is_empty() {
            date = next_date;
        }
        shown.insert(note.resource, note);
        snapshot.push(record);
    }
    snapshots.push(snapshot);
    snapshots
}

/// What pages fetched for themselves, and got ever new answers to.
fn polled(records: &[&Record]) -> HashSet<Digest> {
    let mut versions: HashMap<Digest, Vec<Digest>> = HashMap::new();
    for Record { note, .. } in records {
        if note.visit.as_ref().is_some_and(|own| own.is_background) {
            versions
                .entry(note.resource)
                .or_default()
                .push(note.version);
        }
    }
    versions.retain(|_, own| own.chunk_by(PartialEq::eq).count() > MOST_UNPOLLED_VERSIONS);
    versions.into_keys().collect()
}

/// Whether `old` was only a step on the way in, which deserves no date of its own.
fn is_passing(old: &Note, new: &Note) -> bool {
    let (Some(old), Some(new)) = (&old.visit, &new.visit) else {
        return false;
    };
    match old.access.zip(new.access) {
        Some((Access::SignInForm, Access::SignInForm)) => old.form_text == new.form_text,
        Some((old, new)) => old < new || old <= Access::Diverted,
        None => false,
    }
}

#[cfg(test)]
mod tests {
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
                time: Some(Time::MIN),
                visit: None,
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
    fn quick_versions_push_dates_only_so_far() {
        let snapshots = divided(&["ap1 ap2"; 50].join(" "));
        assert_eq!(snapshots.matches('|').count(), 20);
        assert_eq!(snapshots.matches("ap").count(), 100);
    }

    #[test]
    fn only_the_latest_of_a_replaceable_url_is_kept() {
        assert_eq!(divided("aP1 aq1 aq2 aP2 aP3"), "aq1 | aq2 aP3");
    }
}

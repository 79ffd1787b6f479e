//! The frozen archive of format 2, which every later release must go on reading and adding to.

use std::collections::BTreeMap;

use crate::fixture::{Fixture, assert_same_tree, frozen, tree};
use crate::warc::{SITE, Warc};

/// Every seal that it had after its removal and its redaction, replaced ones too.
const SEALS: &str = include_str!("../../testdata/archives/v2-seals.txt");

/// How the answer ends, by URL and date.
const ANSWERS: [(&str, &str, &str); 9] = [
    ("/terms", "2021-01", "within 30 days"),
    // An inserted crawl, a suspect one and a dropped one.
    ("/terms", "2021-02", "within 14 days"),
    ("/terms", "2021-03", "within 14 days"),
    ("/terms", "2021-04", "within 14 days"),
    // A trusted crawl and a redated one.
    ("/terms", "2021-05", "within 7 days"),
    ("/terms", "2021-06", "within 3 days"),
    ("/news", "2021-06", "Ask REDACTED"),
    ("/a.mp4", "2021-01", "film"),
    ("/b.mp4", "2021-01", "film"),
];

fn record(mut files: BTreeMap<String, Vec<u8>>) -> BTreeMap<String, Vec<u8>> {
    files.retain(|name, _| {
        (name.contains("/161") || name.contains("/162") || name.contains("/amendments/"))
            && !name.contains("/_viewer/")
    });
    files
}

#[track_caller]
fn assert_sound(fixture: &Fixture) {
    let seals = SEALS.lines().flat_map(|line| ["--seal", line]);
    fixture.ok(&Vec::from_iter(["verify"].into_iter().chain(seals)));
    assert_same_tree(
        &record(frozen("v2")),
        &record(tree(&fixture.path("archive"))),
    );
    for (url, when, end) in ANSWERS {
        let answer = fixture.cat(url, when).unwrap();
        assert!(answer.ends_with(end), "{url} at {when}");
    }
    let message = fixture.fails(&["cat", &format!("{SITE}/staff")]);
    assert!(message.contains("removed by the archivist"), "{message}");
    let history = fixture.ok(&["history", &format!("{SITE}/packing")]);
    assert!(history.contains("/guide"), "{history}");
}

#[test]
fn version_2_opens_verifies_and_reindexes() {
    let fixture = Fixture::with_frozen("v2");
    assert_sound(&fixture);
    fixture.ok(&["reindex"]);
    assert_sound(&fixture);
}

#[test]
fn version_2_takes_a_new_crawl_under_its_settings_and_amendments() {
    let fixture = Fixture::with_frozen("v2");
    let crawl = Warc::new("2022-01-15")
        .page("/", "Home")
        .page("/new", "By Exempel Person")
        .page("/private", "Never stored")
        .page("/staff", "Never stored");
    fixture.import(&crawl, &["--partial"]);
    assert_sound(&fixture);
    assert_eq!(fixture.cat("/new", "2022").unwrap(), "By REDACTED");
    assert_eq!(fixture.cat("/private", "2022"), None);
}

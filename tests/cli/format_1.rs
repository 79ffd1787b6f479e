//! The frozen archive of format 1, which every later release must go on reading and adding to.
//!
//! If a test here fails, the code is wrong. `testdata/archives` never changes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use simarc::Archive;

use crate::fixture::{Fixture, assert_same_tree, counts, frozen, tree};
use crate::warc::{SITE, Warc, absolute};

const SEALS: &str = include_str!("../../testdata/archives/v1-seals.txt");
const SHOP: &str = "https://shop.example:8443/prices.html";

/// What the crawls behind the archive got, by URL and date.
const ANSWERS: [(&str, &str, Option<&[u8]>); 22] = [
    ("/terms", "2020-01", Some(b"Refunds within 14 days")),
    ("/terms", "2020-02", Some(b"Refunds within 30 days")),
    ("/terms", "2020-04", Some(b"Refunds within 14 days")),
    (
        "https://www.example.org/terms",
        "2020-05",
        Some(b"Vouchers only"),
    ),
    (
        "/stamped",
        "2020-02",
        Some(b"Opening hours. Built on day 32"),
    ),
    ("/index.html", "2020-02", Some(b"No longer the home page")),
    ("/old", "2020-02", Some(b"The page named old")),
    ("/busy", "2020-02", Some(b"The page named busy")),
    ("/cut", "2020-02", Some(b"The page named cut")),
    ("/missed", "2020-04", Some(b"The page named missed")),
    ("/missed", "2020-05", None),
    ("/gone", "2020-02", None),
    ("/unlinked", "2020-02", None),
    ("/private/staff", "2020-01", None),
    ("/café?lang=fr", "2020-01", Some(b"Caf\xe9")),
    ("/con/page.html", "2020-01", Some(b"Lower case")),
    ("/empty.txt", "2020-01", Some(b"")),
    ("/find", "2020-01", Some(b"The form")),
    (
        "/app.js",
        "2020-01",
        Some(b"document.title = location.pathname;"),
    ),
    (
        "https://cdn.example.net/paper.png",
        "2020-02",
        Some(b"grey"),
    ),
    (SHOP, "1590969600", Some(b"<p>6 euros")),
    (SHOP, "1590969601", Some(b"<p>7 euros")),
];

fn record(mut files: BTreeMap<String, Vec<u8>>) -> BTreeMap<String, Vec<u8>> {
    files.retain(|name, _| name.contains("/15") && !name.contains("/_viewer/"));
    files
}

#[track_caller]
fn assert_answers(archive: &Path) {
    let archive = Archive::open(archive).unwrap();
    for (url, when, expected) in ANSWERS {
        let version = archive.version(&absolute(url), when.parse().unwrap(), None);
        let bytes = version.ok().map(|version| version.bytes().unwrap());
        assert_eq!(bytes.as_deref(), expected, "{url} at {when}");
    }
}

/// The record is as it was sealed, no site's derived file is stale, and every answer is right.
#[track_caller]
fn assert_sound(fixture: &Fixture) {
    let seals = SEALS.lines().flat_map(|line| ["--seal", line]);
    let mut findings = fixture.json(&Vec::from_iter(["verify"].into_iter().chain(seals)));
    // Each release has its own viewer, guide and start page.
    findings.retain(|it| {
        let is_of_site = it["path"].to_string().contains("example");
        it["problem"] != "stale" || is_of_site && !it["detail"].to_string().contains("release")
    });
    assert!(findings.is_empty(), "{findings:?}");
    assert_same_tree(
        &record(frozen("v1")),
        &record(tree(&fixture.path("archive"))),
    );
    assert_answers(&fixture.path("archive"));
}

#[test]
fn version_1_opens_verifies_and_reindexes() {
    let fixture = Fixture::with_frozen("v1");
    assert_eq!(fixture.json(&["list"]).len(), 7);
    assert_sound(&fixture);
    fixture.ok(&["reindex"]);
    assert_sound(&fixture);
    let hits = fixture.json(&["search", "within 30 days"]);
    assert!(hits.len() == 1 && hits[0]["url"].as_str().unwrap().ends_with("/terms"));
}

#[test]
fn version_1_takes_a_new_crawl_under_its_old_names_and_settings() {
    let fixture = Fixture::with_frozen("v1");
    let at = |path: &str| format!("https://www.example.org{path}");
    let crawl = Warc::new("2021-01-15")
        .page(&at("/"), r#"<link rel="stylesheet" href="/style.css">"#)
        .file(&at("/style.css"), "text/css", "p { margin: 0 }")
        .file(&at("/terms"), "text/plain", "Vouchers only")
        .page(&at("/con/page.html"), "Back again")
        .revisit(&at("/busy"), "text/html", "The page named busy")
        .page(&at("/private/staff"), "Never stored");
    assert_eq!(counts(&fixture.import(&crawl, &[])), [2, 1, 2, 0]);
    assert_sound(&fixture);
    let path = |when| fixture.locate(&at("/con/page.html"), when);
    assert_eq!(
        path("2021"),
        path("2020-01").replace("1579082400", "1610704800")
    );
    assert!(
        fixture
            .stored(&at("/"), "2021")
            .contains("../1589536800/style.css")
    );
    assert_eq!(
        fixture.cat(&at("/busy"), "2021").unwrap(),
        "The page named busy"
    );
}

#[test]
fn version_1_takes_all_that_format_2_adds_with_its_record_untouched() {
    let fixture = Fixture::with_frozen("v1");
    let at = |path: &str| format!("https://www.example.org{path}");
    let film = "film".repeat(1 << 18);
    let crawl = Warc::new("2021-01-15")
        .page(&at("/"), "<!doctype html><p>Home")
        .file(&at("/"), "application/json", "{}")
        .file(&at("/a.mp4"), "video/mp4", &film)
        .file(&at("/b.mp4"), "video/mp4", &film)
        .record(
            "resource",
            &[("WARC-Target-URI", "urn:text:https://www.example.org/")],
            b"Home",
        );
    fixture.import(&crawl, &[]);
    let read =
        |name| fs::read_to_string(fixture.in_site(&format!(".sim/1610704800-{name}"))).unwrap();
    assert!(read("snapshot.json").contains(r#""format": 2"#));
    assert!(read("changes.jsonl").contains(r#""shared":true"#));
    assert!(read("changes.jsonl").contains(r#""key":"/#script""#));
    assert!(read("crawler.jsonl").contains("urn:text:"));
    assert_sound(&fixture);
    fixture.ok(&["reindex"]);
    assert_sound(&fixture);
}

#[test]
fn version_1_gives_the_same_answers_when_it_is_judged_again() {
    let fixture = Fixture::with_frozen("v1");
    fixture.ok(&["amend", "--rejudge", "--reason", "Upgraded"]);
    let snapshots = fixture.json(&["list"]);
    assert!(snapshots.iter().all(|row| row["suspect"].is_null()));
    assert_answers(&fixture.path("archive"));
}

#[test]
fn version_1_can_be_exported_and_rebuilt() {
    let fixture = Fixture::with_frozen("v1");
    fixture.ok(&["export", "--to", "history.warc.gz"]);
    for (source, archive) in [("archive", "rebuilt"), ("history.warc.gz", "imported")] {
        fixture.ok(&["import", source, "--archive", archive, "--no-search"]);
        assert_answers(&fixture.path(archive));
    }
}

#[test]
fn version_1_has_every_member_and_value_that_the_format_names() {
    let metadata = frozen("v1")
        .into_iter()
        .filter(|(name, _)| name.contains("/.sim/15"));
    let json = metadata.flat_map(|(_, content)| String::from_utf8(content));
    let json: String = json.collect();
    let spec = include_str!("../../spec/format.md");
    let tables = &spec[spec.find("## M.").unwrap()..spec.find("## D.").unwrap()];
    let rows = tables
        .lines()
        .filter(|line| line.starts_with("| `") && !line.contains("format 2"));
    let words = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    let is_word = |word: &&str| {
        word.bytes()
            .all(|it| it.is_ascii_lowercase() || b"\"-_".contains(&it))
    };
    let words = words.filter(is_word).map(|word| word.trim_matches('"'));
    let unused = words.filter(|word| *word != "null" && !json.contains(&format!("\"{word}\"")));
    assert_eq!(Vec::from_iter(unused), [""; 0]);
}

#[test]
fn a_newer_version_is_refused_and_left_alone() {
    let fixture = Fixture::with_frozen("v1");
    let newest = fixture.in_site(".sim/1589536800-snapshot.json");
    let json = fs::read_to_string(&newest).unwrap();
    fs::write(newest, json.replace(r#""format": 1"#, r#""format": 1000"#)).unwrap();
    let crawl = fixture.save(&Warc::new("2021-01-15").page("/", "New"));
    let before = tree(&fixture.path(""));
    for command in [
        &["list"][..],
        &["cat", SITE],
        &["import", &crawl],
        &["reindex"],
        &["export", "--to", "out"],
        &["verify"],
    ] {
        let outcome = fixture.run(command);
        let said = String::from_utf8(outcome.stdout).unwrap() + &outcome.stderr;
        let is_clear = said.contains("format version 1000") && said.contains("Install a newer");
        assert!(outcome.status == Some(1) && is_clear, "{command:?}: {said}");
    }
    assert_same_tree(&before, &tree(&fixture.path("")));
}

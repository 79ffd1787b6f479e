//! `audit` accounts for each capture against the archive's bytes, and an import's report adds up alike.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::{Warc, absolute, package};

fn outcomes(rows: &[Value]) -> Vec<&str> {
    Vec::from_iter(rows.iter().map(|row| row["outcome"].as_str().unwrap()))
}

/// The rows of an audit that must fail.
#[track_caller]
fn failed(fixture: &Fixture, source: &str) -> Vec<Value> {
    let outcome = fixture.run(&["audit", source, "--json"]);
    assert_eq!(outcome.status, Some(1), "{}", outcome.stderr);
    let rows = serde_json::Deserializer::from_slice(&outcome.stdout).into_iter();
    rows.map(Result::unwrap).collect()
}

fn site(date: &str, terms: &str) -> Warc {
    (Warc::new(date).page("/", "<a href=/terms>Terms</a>"))
        .page("/terms", &format!("<a href=/>Home</a> {terms}"))
        .file("/data.bin", "application/octet-stream", "data")
}

fn varied() -> Warc {
    let lookup = [("WARC-Target-URI", "dns:www.example.com")];
    (site("2020-01-15", "first").revisit("/data.bin", "application/octet-stream", "data"))
        .redirect("/old", 301, "/terms")
        .error("/gone", 404)
        .file("/time.txt", "text/plain", "one")
        .file("/time.txt", "text/plain", "two")
        .revisit("/orphan.txt", "text/plain", "never captured")
        .page("/private", "secret")
        .record("response", &lookup, b"192.0.2.1")
        .record("response", &lookup, b"192.0.2.1")
}

#[test]
fn every_record_has_a_row_and_both_reports_add_up() {
    let fixture = Fixture::new();
    let source = fixture.save(&varied());
    let said = fixture.ok(&["import", &source, "--exclude", "private", "--dry-run"]);
    assert!(
        said.contains("12 captures: 4 shown as a version, 1 the same"),
        "{said}"
    );
    let report = &fixture.json(&["import", &source, "--exclude", "private"])[0];
    assert_eq!(
        report["captures"],
        json!({"total": 12, "shown": 4, "same": 1, "logged": 2, "kept": 1, "left_out": 4, "missing": 0})
    );

    let before = tree(&fixture.path("archive"));
    let mut rows = fixture.json(&["audit", &source, "--to", "out"]);
    assert_same_tree(&before, &tree(&fixture.path("archive")));
    rows.sort_by_key(|row| row["offset"].as_u64().unwrap());
    assert_eq!(
        outcomes(&rows).join(" "),
        "shown shown shown same logged logged kept shown left_out left_out left_out left_out"
    );
    assert_eq!(rows[1]["url"], absolute("/terms"));
    assert_ne!(rows[10]["offset"], rows[11]["offset"]);
    let read = |name: &str| fs::read_to_string(fixture.path("out").join(name)).unwrap();
    assert_eq!(read("captures.csv").lines().count(), 13);
    assert!(read("sources.csv").ends_with(",12,4,1,2,1,4,0\r\n"));
    assert_eq!(read("report.txt"), fixture.ok(&["audit", &source]));
    assert!(read("report.txt").contains("12  captures in all"));
    assert!(
        fixture
            .fails(&["audit", &source, "--to", "archive/x"])
            .contains("inside")
    );
}

#[test]
fn a_crawl_that_was_not_imported_fails_even_if_nothing_changed() {
    let fixture = Fixture::new();
    fixture.import(&site("2020-01-15", "first"), &[]);
    let later = fixture.save(&site("2020-02-15", "first"));
    assert_eq!(outcomes(&failed(&fixture, &later)), ["missing"; 3]);
    fixture.ok(&["import", &later]);
    assert_eq!(outcomes(&fixture.json(&["audit", &later])), ["same"; 3]);
}

#[test]
fn an_unpacked_copy_passes_unless_it_differs() {
    let fixture = Fixture::new();
    fixture.import(&site("2020-01-15", "first"), &[]);
    fixture.write("copy.warc", site("2020-01-15", "first").plain());
    assert_eq!(
        outcomes(&fixture.json(&["audit", "copy.warc"])),
        ["shown"; 3]
    );
    fixture.write("again.warc", site("2020-01-15", "first").plain());
    assert_eq!(fixture.json(&["audit", "copy.warc", "again.warc"]).len(), 6);
    fixture.write("copy.warc", site("2020-01-15", "forged").plain());
    assert_eq!(
        outcomes(&failed(&fixture, "copy.warc")),
        ["shown", "missing", "shown"]
    );
}

#[test]
fn altered_bytes_are_found_though_the_metadata_is_sound() {
    let fixture = Fixture::new();
    let source = fixture.save(&site("2020-01-15", "first"));
    fixture.ok(&["import", &source]);
    let alter = |url| {
        fs::write(
            fixture.path("archive").join(fixture.locate(url, "2020")),
            "DATA",
        )
    };
    alter("/data.bin").unwrap();
    assert_eq!(
        outcomes(&failed(&fixture, &source)),
        ["shown", "shown", "missing"]
    );
    alter("/terms").unwrap();
    assert_eq!(
        outcomes(&failed(&fixture, &source)),
        ["shown", "missing", "missing"]
    );
}

#[test]
fn amendments_and_ignored_text_are_reasons() {
    let fixture = Fixture::new();
    let crawls = [
        ("01", "Jane Roe, build 1"),
        ("02", "Jane Roe, build 2"),
        ("03", "other"),
    ];
    let [first, second, third] =
        crawls.map(|(month, terms)| fixture.save(&site(&format!("2020-{month}-15"), terms)));
    fixture.ok(&["import", &first, &second, &third, "--ignore", r"build \d"]);
    let row = |source: &str, index: usize| {
        let row = &fixture.json(&["audit", source])[index];
        format!("{}: {}", row["outcome"], row["reason"]).replace('"', "")
    };
    let amend = |how: [&str; 2]| fixture.ok(&["amend", "--reason", "asked", how[0], how[1]]);
    assert_eq!(row(&second, 1), "same: but for ignored text");
    amend(["--distrust", "2020-03"]);
    assert_eq!(row(&third, 1), "kept: its crawl is suspect");
    amend(["--drop", "2020-03"]);
    assert_eq!(
        row(&third, 1),
        "left_out: its crawl was dropped by the archivist"
    );
    amend(["--redact", "Jane Roe"]);
    assert_eq!(row(&first, 1), "shown: with text redacted by the archivist");
    amend(["--remove", "data.bin"]);
    assert_eq!(row(&first, 2), "left_out: removed by the archivist");
}

#[test]
fn a_unit_a_folder_and_an_archive_are_sources_too() {
    let fixture = Fixture::new();
    let source = fixture.save(&varied());
    let unit = fixture.ok(&["plan", &source, "--list"]);
    fixture.ok(&["import", unit.trim()]);
    assert_eq!(
        outcomes(&fixture.json(&["audit", unit.trim()])),
        outcomes(&fixture.json(&["audit", &source]))
    );

    fixture.write("public/a.txt", "a");
    let told = ["public", "--site", "b.example", "--date", "2021"];
    fixture.ok(&[&["import"], &told[..]].concat());
    assert_eq!(
        outcomes(&fixture.json(&[&["audit"], &told[..]].concat())),
        ["shown"]
    );

    fixture.ok(&["import", "archive", "--archive", "new"]);
    let rows = fixture.json(&["audit", "archive", "--archive", "new"]);
    assert_eq!(
        outcomes(&rows)
            .iter()
            .filter(|own| **own == "shown")
            .count(),
        6
    );

    fixture.write(&source, site("2020-01-15", "replaced").gzipped());
    fixture.fails(&["audit", unit.trim()]);
}

#[test]
fn the_verdict_names_what_was_not_read_or_is_damaged() {
    let fixture = Fixture::new();
    fixture.write("g/whole.warc", site("2020-01-15", "first").plain());
    fixture.ok(&["import", "g"]);
    let passed = fixture.run(&["audit", "g"]);
    assert!(String::from_utf8_lossy(&passed.stdout).contains("Passed: every"));
    assert_eq!(passed.stderr, "");

    let later = site("2020-02-15", "second").plain();
    fixture.write("g/cut.warc", &later[..later.len() - 20]);
    fixture.write("g/packed.zip", package(&[("notes.txt", b"A crawl")]));
    let unit = fixture.ok(&["plan", "g", "--salvage", "--list"]);
    fixture.ok(&["import", unit.trim()]);
    let told = fixture.run(&["audit", "g", "--to", "out", "--quiet"]);
    assert_eq!(told.status, Some(0), "{}", told.stderr);
    let read = |name: &str| fs::read_to_string(fixture.path("out").join(name)).unwrap();
    for text in [told.stderr, read("report.txt"), fixture.ok(&["audit", "g"])] {
        let text = text.replace('\\', "/");
        assert!(text.contains("INCOMPLETE") && !text.contains("Passed"));
        let named = "Not read: g/packed.zip. Damaged: g/cut.warc.";
        assert!(text.contains(named), "{text}");
    }
    let rows = fixture.json(&["audit", "g"]);
    assert_eq!(outcomes(&rows[rows.len() - 2..]), ["unread", "damaged"]);
    assert_eq!(read("captures.csv").lines().count(), rows.len() + 1);
    assert!(fixture.ok(&["audit", unit.trim()]).contains("Damaged: "));

    let cut = r#"{"log": {"version": "1.2", "creator": {"name": "a"}, "entries": [{"request""#;
    fixture.write("g/cut.har", cut);
    assert!(fixture.fails(&["audit", "g"]).contains("cut.har"));
}

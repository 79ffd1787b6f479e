//! A body that the site holds stays in its WARC file, and is read from there if it is needed after all.

use std::fs;
use std::path::PathBuf;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use simarc::{Archive, ImportOptions, Monitor, Stage};

use crate::fixture::{Fixture, counts, tree};
use crate::warc::{Warc, gzip, package};

/// Too long to be taken for a bot check, and different all the way through.
fn long_page() -> String {
    let lines = (0..3000).map(|number| format!("<p>Clause {number}</p>"));
    format!(
        "<!doctype html>{}<a href=/>Home</a>",
        String::from_iter(lines)
    )
}

fn first() -> Warc {
    (Warc::new("2020-01-15").page("/", "Home")).page("/terms", &long_page())
}

/// The same bytes at a new address, where they need a file of their own.
fn second() -> Warc {
    let headers = [("Content-Type", "text/html"), ("Content-Encoding", "gzip")];
    (Warc::new("2021-01-15").page("/", "Home"))
        .page("/terms", &long_page())
        .page("/legal/terms", &long_page())
        .response("/packed", 200, &headers, &gzip(long_page().as_bytes()))
}

#[test]
fn a_held_body_at_a_new_address_is_stored_whole_however_its_file_is_packed() {
    let crawl = second();
    for file in [
        crawl.gzipped(),
        crawl.plain(),
        gzip(&crawl.plain()),
        package(&[("archive/data.warc.gz", &crawl.gzipped())]),
    ] {
        let fixture = Fixture::new();
        fixture.import(&first(), &[]);
        fixture.write("second", file);
        let report = fixture.json(&["import", "second"]).remove(0);
        assert_eq!(counts(&report), [2, 0, 2, 0]);
        for url in ["/legal/terms", "/packed"] {
            assert_eq!(fixture.cat(url, "2021").unwrap(), long_page());
            let stored = fixture.stored(url, "2021");
            assert_eq!(stored.matches("<p>Clause").count(), 3000);
        }
        fixture.ok(&["verify"]);
    }
}

#[test]
fn a_held_body_is_salvaged_from_a_zstd_file_whose_start_is_damaged() {
    let frame = |record: &Vec<u8>| compress_to_vec(&record[..], CompressionLevel::Fastest);
    let mut file = Vec::from_iter(second().records().iter().flat_map(frame));
    file[..20].fill(0);
    let fixture = Fixture::new();
    fixture.import(&first(), &[]);
    fixture.write("second.warc.zst", file);
    fixture.ok(&["import", "--salvage", "second.warc.zst"]);
    assert_eq!(fixture.cat("/legal/terms", "2021").unwrap(), long_page());
}

#[test]
fn a_held_body_whose_old_file_is_lost_is_taken_from_the_crawl() {
    let code = format!("fetch('/data.json');{}", "count += 1;".repeat(900));
    let crawl = |date, script| {
        let home = format!("<script src={script}></script>");
        (Warc::new(date).page("/", &home)).file(script, "text/javascript", &code)
    };
    let fixture = Fixture::new();
    fixture.import(&crawl("2020-01-15", "/a.js"), &[]);
    let old = fixture.locate("/a.js", "2020");
    fs::remove_file(fixture.path("archive").join(old)).unwrap();
    fixture.import(&crawl("2021-01-15", "/b.js"), &[]);
    assert_eq!(fixture.stored("/b.js", "2021"), code);
}

/// Replaces a file when the import begins to store.
struct Replacer(PathBuf, Vec<u8>);

impl Monitor for Replacer {
    fn begin(&self, stage: Stage, _: u64) {
        if stage == Stage::Storing {
            fs::write(&self.0, &self.1).unwrap();
        }
    }
}

#[test]
fn a_file_that_changes_before_it_is_read_again_is_refused() {
    let plain = second().plain();
    let edited = String::from_utf8_lossy(&plain).replace("Clause 2999", "Clause 9999");
    for replacement in [edited.into_bytes(), Vec::new()] {
        let fixture = Fixture::new();
        fixture.import(&first(), &[]);
        fixture.write("second.warc", &plain);
        let (source, root) = (fixture.path("second.warc"), fixture.path("archive"));
        let before = tree(&root);
        let replacer = Replacer(source.clone(), replacement);
        let archive = Archive::open(&root).unwrap();
        let report = (archive.import(&[source], &ImportOptions::default(), &replacer)).unwrap();
        let message = report.refused[0].to_string();
        assert!(message.contains("second.warc"), "{message}");
        assert!(message.contains("changed while"), "{message}");
        assert!(tree(&root) == before);
    }
}

//! Bad input gets its cause and cure, exit status 1, and an untouched archive.

use std::fs;

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::Warc;

fn crawl(date: &str) -> Warc {
    Warc::new(date)
        .page("/", "<a href=a>Home</a>")
        .page("/a", &format!("Page of {date}"))
}

#[test]
fn a_bad_file_is_refused_with_or_without_an_archive() {
    let whole = crawl("2020-02-15").gzipped();
    let mut corrupt = whole.clone();
    corrupt[whole.len() - 40] ^= 0x55;
    let plain = crawl("2020-02-15").plain();
    let files: [(&str, Option<&[u8]>, &str); 7] = [
        ("missing.warc", None, "Check the path"),
        ("*.warc.gz", None, "no file or folder matches"),
        ("empty.warc", Some(b""), "empty"),
        ("photo.png", Some(b"\x89PNG\r\n\x1a\n not a crawl"), "WARC"),
        ("cut.warc.gz", Some(&whole[..whole.len() - 30]), "--salvage"),
        ("cut.warc", Some(&plain[..plain.len() - 12]), "--salvage"),
        ("corrupt.warc.gz", Some(&corrupt), "--salvage"),
    ];
    let fixture = Fixture::new();
    for has_archive in [false, true] {
        let before = tree(&fixture.path("archive"));
        for (name, content, cure) in files {
            content.inspect(|content| fixture.write(name, content));
            let message = fixture.fails(&["import", name]);
            assert!(
                message.contains(name) && message.contains(cure),
                "{message}"
            );
            assert_eq!(fixture.path("archive").exists(), has_archive);
            assert_same_tree(&before, &tree(&fixture.path("archive")));
        }
        fixture.ok(&["import", &fixture.save(&crawl("2020-01-15"))]);
    }
}

#[test]
fn a_target_that_is_no_archive_is_left_alone() {
    let fixture = Fixture::new();
    let source = fixture.save(&crawl("2020-01-15"));
    fixture.write("documents/letter.txt", "Dear");
    let before = tree(&fixture.path(""));
    for (target, cure) in [
        ("documents", "new or empty folder"),
        ("documents/letter.txt", "Give --archive a folder"),
        ("documents/letter.txt/archive", "Choose another folder"),
    ] {
        let message = fixture.fails(&["import", &source, "--archive", target]);
        assert!(message.contains(cure), "{message}");
    }
    assert_same_tree(&before, &tree(&fixture.path("")));
}

#[test]
fn a_fresh_drive_with_litter_counts_as_empty() {
    let fixture = Fixture::new();
    fixture.write("archive/System Volume Information/IndexerVolumeGuid", "x");
    fixture.write("archive/.DS_Store", "x");
    assert_eq!(fixture.import(&crawl("2020-01-15"), &[])["added"], 2);
}

#[test]
fn a_copy_that_lost_its_hidden_folders_is_refused() {
    let fixture = Fixture::new();
    fixture.import(&crawl("2020-01-15"), &[]);
    fs::remove_dir_all(fixture.in_site(".sim")).unwrap();
    let source = fixture.save(&crawl("2020-02-15"));
    for args in [
        &["import", &source][..],
        &["reindex"],
        &["import", "archive", "--archive", "new"],
    ] {
        assert!(fixture.fails(args).contains(".sim"), "{args:?}");
    }
}

#[test]
fn a_snapshot_that_lost_its_metadata_is_not_answered_for_by_the_one_before() {
    let fixture = Fixture::new();
    for date in ["2020-01-15", "2020-02-15", "2020-03-15"] {
        fixture.import(&crawl(date), &[]);
    }
    for name in [
        "snapshot.json",
        "changes.jsonl",
        "sha256.txt",
        "originals-1.zip",
    ] {
        fs::remove_file(fixture.in_site(&format!(".sim/1581760800-{name}"))).unwrap();
    }
    assert_eq!(fixture.cat("/a", "2020-02"), None);
    assert_eq!(fixture.cat("/a", "2020-03").unwrap(), "Page of 2020-03-15");
}

#[test]
fn a_damaged_file_is_not_passed_off_as_the_captured_one() {
    let fixture = Fixture::new();
    fixture.import(
        &crawl("2020-01-15").file("/prices.txt", "text/plain", "10"),
        &[],
    );
    fs::write(fixture.in_site("1579082400/prices.txt"), "99").unwrap();
    assert!(
        fixture
            .fails(&["cat", "www.example.com/prices.txt"])
            .contains("damaged")
    );
}

#[test]
fn no_url_writes_outside_its_snapshot() {
    let fixture = Fixture::new();
    let escapes = [
        "/../../x",
        "/%2e%2e/%2e%2e/y",
        "/..%2f..%2fz",
        "/..%5c..%5cw",
        "//etc/v",
        "/.sim/lock",
        "/C:/u",
        "http://../t",
    ];
    let crawl = escapes.iter().fold(crawl("2020-01-15"), |crawl, url| {
        crawl.file(url, "text/plain", format!("mark {url}"))
    });
    fixture.import(&crawl, &["--no-search"]);
    let files = tree(&fixture.path(""));
    let marked: Vec<_> = files
        .iter()
        .filter(|(_, content)| content.starts_with(b"mark "))
        .collect();
    assert_eq!(marked.len(), escapes.len());
    assert!(
        marked
            .iter()
            .all(|(name, _)| name.starts_with("archive/www.example.com/1579082400/"))
    );
}

#[test]
fn mistyped_options_are_usage_errors() {
    let fixture = Fixture::new();
    let source = fixture.save(&crawl("2020-01-15"));
    for flags in [
        ["--date", "01/02/2024"],
        ["--ignore", "("],
        ["--exclude", ""],
        ["--meta", "case"],
        ["--jobs", "0"],
        ["--partial", "--complete"],
    ] {
        assert_eq!(
            fixture
                .run(&[&["import", &source], &flags[..]].concat())
                .status,
            Some(2),
            "{flags:?}"
        );
    }
    assert!(
        fixture
            .fails(&["import", &source, "--site", "other.example"])
            .contains("www.example.com")
    );
    assert!(!fixture.path("archive").exists());
}

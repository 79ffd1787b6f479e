//! The example by which SIM is defined.

use std::fs;

use crate::fixture::{Fixture, tree};
use crate::warc::Warc;

const FIRST: &str = r#"<img src="images/img.jpg">"#;
const SECOND: &str = r#"<img src="images/img.jpg"><a href="files/info.pdf">Info</a>"#;
const THIRD: &str = "<p>Closed</p>";

fn import_example(flags: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    let image = |crawl: Warc| crawl.file("/images/img.jpg", "image/jpeg", b"\xff\xd8\xff image");
    fixture.import(
        &image(Warc::new("2015-01-01T10:00:00Z").page("/index.html", FIRST)),
        flags,
    );
    let second = image(Warc::new("2015-02-01T10:00:00Z").page("/index.html", SECOND));
    fixture.import(
        &second.file("/files/info.pdf", "application/pdf", "%PDF-1.4"),
        flags,
    );
    fixture.import(
        &Warc::new("2016-02-17T11:58:59Z").page("/index.html", THIRD),
        flags,
    );
    fixture
}

#[test]
fn gives_that_tree_those_links_and_that_deletion_list() {
    let fixture = import_example(&[]);
    let snapshots = fixture.json(&["list"]);
    assert!(snapshots.iter().all(|row| row["suspect"].is_null()));
    let site = tree(&fixture.in_site(""));
    let sim_files = site
        .keys()
        .filter(|name| name.starts_with('1') || name.ends_with("-deletions.txt"));
    assert_eq!(
        sim_files.collect::<Vec<_>>(),
        [
            ".sim/1455710339-deletions.txt",
            "1420106400/images/img.jpg",
            "1420106400/index.html",
            "1422784800/files/info.pdf",
            "1422784800/index.html",
            "1455710339/index.html",
        ]
    );
    assert!(site["1420106400/index.html"].ends_with(FIRST.as_bytes()));
    let links = r#"<img src="../1420106400/images/img.jpg"><a href="files/info.pdf">Info</a>"#;
    assert!(site["1422784800/index.html"].ends_with(links.as_bytes()));
    assert_eq!(
        site[".sim/1455710339-deletions.txt"],
        b"files/info.pdf\nimages/img.jpg\n"
    );
}

#[test]
fn plain_pages_differ_from_the_captured_ones_only_in_their_links() {
    let fixture = import_example(&["--plain"]);
    let page = |id: &str| fs::read_to_string(fixture.in_site(id).join("index.html")).unwrap();
    assert_eq!(page("1420106400"), FIRST);
    assert_eq!(
        page("1422784800"),
        SECOND.replace("images/", "../1420106400/images/")
    );
    assert_eq!(page("1455710339"), THIRD);
}

#[test]
fn answers_come_from_the_last_snapshot_at_or_before_the_date() {
    let fixture = import_example(&[]);
    for (when, expected) in [
        ("2014", None),
        ("2015-01-01T09:59:59Z", None),
        ("2015-01-31", Some(FIRST)),
        ("2015-02-01T10:59:59+01:00", Some(FIRST)),
        ("2015-02", Some(SECOND)),
        ("1455710338", Some(SECOND)),
        ("2016", Some(THIRD)),
    ] {
        assert_eq!(
            fixture.cat("www.example.com/index.html", when).as_deref(),
            expected,
            "{when}"
        );
    }
    assert_eq!(
        fixture.locate("/images/img.jpg", "2015"),
        "www.example.com/1420106400/images/img.jpg"
    );
    assert!(
        fixture
            .fails(&["cat", "www.example.com/files/info.pdf"])
            .contains("no longer linked")
    );
    assert!(
        fixture
            .fails(&["cat", "www.example.com/files/info.pfd"])
            .contains("Did you mean /files/info.pdf")
    );

    let files = fixture.json(&["list", "--at", "2015"]);
    let paths: Vec<_> = files.iter().map(|file| &file["path"]).collect();
    assert_eq!(
        paths,
        [
            "1422784800/files/info.pdf",
            "1420106400/images/img.jpg",
            "1422784800/index.html"
        ]
    );
    let snapshots = fixture.json(&["list"]);
    let ids: Vec<_> = snapshots.iter().map(|snapshot| &snapshot["id"]).collect();
    assert_eq!(ids, [1420106400, 1422784800, 1455710339]);
    assert_eq!(snapshots[0]["date"], "2015-01-01T10:00:00Z");
}

//! Imports and readers at the same time, and what an interrupted import leaves.

use std::fs::{self, File};
use std::process::Stdio;

use simarc::{Archive, Silent, VerifyOptions, When};

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::Warc;

const PAGES: usize = 12;

/// Every page changes every day.
fn crawl(host: &str, day: u8) -> Warc {
    (0..PAGES).fold(Warc::new(&format!("2020-01-{day:02}")), |crawl, page| {
        let next = (page + 1) % PAGES;
        crawl.page(
            &format!("http://{host}/{page}"),
            &format!(r#"<a href="/{next}">{day}</a>"#),
        )
    })
}

fn assert_refused_untouched(fixture: &Fixture, source: &str, cause: &str) {
    let before = tree(&fixture.path("archive"));
    let refusal = fixture.fails(&["import", source]);
    assert!(refusal.contains(cause), "{refusal}");
    assert_same_tree(&before, &tree(&fixture.path("archive")));
}

#[test]
fn a_second_import_of_a_site_stops_and_touches_nothing() {
    let fixture = Fixture::new();
    fixture.import(&crawl("a.example", 1), &[]);
    let lock = File::open(fixture.path("archive/a.example/.sim/lock")).unwrap();
    lock.lock().unwrap();
    fixture.write("archive/a.example/.sim/tmp/staged", "by the first import");
    let second = fixture.save(&crawl("a.example", 2));
    assert_refused_untouched(&fixture, &second, "another simarc is writing to a.example");
    assert!(fixture.ok(&["verify"]).contains("unfinished-import"));
    fixture.import(&crawl("b.example", 2), &[]);

    lock.unlock().unwrap();
    fixture.ok(&["import", &second]);
    assert!(!fixture.path("archive/a.example/.sim/tmp").exists());
}

#[test]
fn imports_side_by_side_give_the_archive_that_one_after_another_would() {
    let fixture = Fixture::new();
    let hosts = ["a.example", "b.example", "c.example", "d.example"];
    let sources = hosts.map(|host| fixture.save(&crawl(host, 1)));
    let start = |source: &String| {
        fixture
            .command(&["import", "-q", source])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut import in sources.each_ref().map(start) {
        assert!(import.wait().unwrap().success());
    }
    for source in &sources {
        fixture.ok(&["import", source, "--archive", "serial"]);
    }
    assert_same_tree(
        &tree(&fixture.path("serial")),
        &tree(&fixture.path("archive")),
    );
    let start_page = fs::read_to_string(fixture.path("archive/index.html")).unwrap();
    assert!(hosts.iter().all(|host| start_page.contains(host)));
}

#[test]
fn readers_never_see_half_a_snapshot() {
    let fixture = Fixture::new();
    fixture.import(&crawl("a.example", 1), &[]);
    let sources: Vec<String> = (2..=12)
        .map(|day| fixture.save(&crawl("a.example", day)))
        .collect();
    let mut import = fixture
        .command(&["import", "-q"])
        .args(sources)
        .spawn()
        .unwrap();
    let archive = Archive::open(fixture.path("archive")).unwrap();
    let mut has_ended = false;
    while !has_ended {
        has_ended = import.try_wait().unwrap().is_some();
        let files = archive.files(None, When::LATEST).unwrap();
        assert_eq!(files.len(), PAGES);
        assert!(
            files
                .iter()
                .all(|file| file.captured == files[0].captured && file.file.is_file())
        );
        let report = simarc::verify(archive.root(), &VerifyOptions::default(), &Silent).unwrap();
        assert!(report.is_intact(), "{:?}", report.findings);
    }
    assert!(import.wait().unwrap().success());
    assert_eq!(archive.snapshots(None).unwrap().len(), 12);
}

#[test]
fn a_move_that_would_fail_is_refused_before_the_commit() {
    let fixture = Fixture::new();
    fixture.import(&crawl("a.example", 1), &[]);
    let obstacle = fixture.path("archive/a.example/.sim/cache/links.bin");
    fs::remove_file(&obstacle).unwrap();
    fs::create_dir(&obstacle).unwrap();
    let second = fixture.save(&crawl("a.example", 2));
    assert_refused_untouched(&fixture, &second, "links.bin is in the way");
}

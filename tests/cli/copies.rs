//! `copy`: drives and bags, held against the archive byte for byte.

use std::fs;

use serde_json::Value;

use crate::fixture::{Fixture, assert_same_tree, hex, tree};
use crate::warc::{SITE, Warc};

fn crawl(month: u32) -> Warc {
    let home = format!("<p>Month {month} <a href=/terms>Terms</a> <a href=/quixberg>Staff</a>");
    Warc::new(&format!("2021-{month:02}-01T10:00:00Z"))
        .page("/", &home)
        .page("/terms", "<p>No refunds")
        .page("/quixberg", "<p>Ask Quixberg")
}

fn with_months(months: &[u32]) -> Fixture {
    let fixture = Fixture::new();
    for month in months {
        fixture.import(&crawl(*month), &[]);
    }
    fixture
}

fn add_other_site(fixture: &Fixture) {
    let other = Warc::new("2021-01-05T10:00:00Z").page("http://other.example/", "<p>Other");
    fixture.import(&other, &[]);
}

fn amend(fixture: &Fixture, words: &[&str]) {
    fixture.ok(&[&["amend", "--reason", "Asked by Quixberg"], words].concat());
}

/// Copies to `usb`, which must then equal a fresh copy, verify, and be all that its hash covers.
#[track_caller]
fn copy(fixture: &Fixture, flags: &[&str]) -> Value {
    let run = |to| fixture.json(&[&["copy", "--to", to], flags].concat());
    let report = run("usb").remove(0);
    run("fresh");
    assert_same_tree(&tree(&fixture.path("usb")), &tree(&fixture.path("fresh")));
    fs::remove_dir_all(fixture.path("fresh")).unwrap();

    let root = ["usb", "usb/data"][usize::from(flags.contains(&"--bag"))];
    let findings = fixture.json(&["verify", "--archive", root]);
    assert_eq!(findings, [Value::Null; 0]);
    let mut files = tree(&fixture.path(root));
    let manifest = files.remove("sha256.txt").unwrap();
    assert_eq!(report["sha256"], hex(&manifest));
    let lines = (files.iter()).map(|(name, content)| format!("{}  {name}\n", hex(content)));
    assert_eq!(String::from_iter(lines).as_bytes(), manifest);
    assert!(files.contains_key("check.html"));
    report
}

#[track_caller]
fn assert_refused(fixture: &Fixture, flags: &[&str], words: &str) {
    let before = tree(&fixture.path("usb"));
    let said = fixture.fails(&[&["copy", "--to", "usb"], flags].concat());
    assert!(said.contains(words), "{said}");
    assert_same_tree(&tree(&fixture.path("usb")), &before);
}

fn stored_terms(fixture: &Fixture, top: &str) -> String {
    format!("{top}/{}", fixture.locate("/terms", "2021-01"))
}

#[test]
fn a_copy_has_the_archive_and_gets_only_what_is_new() {
    let fixture = with_months(&[1]);
    fixture.ok(&["settings", "title=Terms", "language=sv"]);
    fixture.ok(&["reindex"]);
    fixture.write("archive/notes.txt", "Mine");
    let first = copy(&fixture, &[]);
    assert_eq!(first["written"], first["files"]);
    assert_eq!(copy(&fixture, &[])["written"], 0);

    fixture.import(&crawl(2), &[]);
    let old = tree(&fixture.path("usb"));
    let second = copy(&fixture, &[]);
    let mut new = tree(&fixture.path("usb"));
    let differing = new.iter().filter(|(name, it)| old.get(*name) != Some(it));
    assert_eq!(second["written"], differing.count());
    let quiet = fixture.ok(&["copy", "--to", "usb", "--quiet"]);
    assert_eq!(second["sha256"], quiet.trim());

    let mut archive = tree(&fixture.path("archive"));
    archive.retain(|name, _| !name.ends_with("/lock") && name != "notes.txt");
    new.retain(|name, _| name != "sha256.txt" && name != "check.html");
    assert_same_tree(&new, &archive);
}

#[test]
fn a_copy_follows_each_amendment_and_loses_what_was_removed() {
    let fixture = with_months(&[1, 2, 3]);
    copy(&fixture, &[]);
    amend(&fixture, &["--drop", "2021-02"]);
    copy(&fixture, &[]);
    let page = fixture.locate("/quixberg", "2021-01");
    let companion = page.replace("quixberg", "._quixberg");
    fixture.write(&format!("usb/{companion}"), "");
    // What an interrupted copy had staged must go too.
    fixture.write(&format!("usb/.sim/copy/{page}"), "Quixberg");
    amend(&fixture, &["--remove", "quixberg"]);
    amend(&fixture, &["--redact", "Quixberg"]);
    assert_ne!(copy(&fixture, &[])["removed"], 0);
    for (name, content) in tree(&fixture.path("usb")) {
        let text = format!("{name} {}", String::from_utf8_lossy(&content));
        assert!(!text.to_lowercase().contains("quixberg"), "{name}");
    }
    add_other_site(&fixture);
    amend(&fixture, &["--drop-site", "--site", SITE]);
    copy(&fixture, &[]);
}

#[test]
fn a_copy_of_some_sites_says_nothing_of_the_others() {
    let fixture = with_months(&[1]);
    add_other_site(&fixture);
    copy(&fixture, &["--site", SITE]);
    for (name, content) in tree(&fixture.path("usb")) {
        let text = format!("{name} {}", String::from_utf8_lossy(&content));
        assert!(!text.contains("other.example"), "{name}");
    }
    copy(&fixture, &["--site", SITE, "--site", "other.example"]);
    assert_refused(&fixture, &["--site", SITE], "holds other.example");
}

#[test]
fn a_folder_with_anything_else_is_refused() {
    let fixture = with_months(&[1]);
    let in_site = |location: &str| format!("{SITE}/{location}");
    for name in ["index.html", "README.txt", &in_site("index.html")] {
        fixture.write(&format!("usb/{name}"), "Mine");
        assert_refused(&fixture, &[], &format!("holds {name}"));
        assert!(!fixture.path("usb/.sim").exists());
        fs::remove_dir_all(fixture.path("usb")).unwrap();
    }
    copy(&fixture, &[]);
    assert_refused(&fixture, &["--bag"], "Nothing was changed");
    fixture.import(&crawl(2), &[]);
    let strangers = ["notes.txt", "1609495200/mine.html", "7/mine.html"].map(in_site);
    for name in strangers.iter().chain([&".sim/recording/a.warc".into()]) {
        fixture.write(&format!("usb/{name}"), "Mine");
        assert_refused(&fixture, &[], &format!("holds {name}"));
        fs::remove_file(fixture.path(&format!("usb/{name}"))).unwrap();
    }
    for to in ["archive", "archive/usb", "new/../archive/usb", "."] {
        assert!(fixture.fails(&["copy", "--to", to]).contains("overlaps"));
    }
    let said = fixture.fails(&["copy", "--to", "usb/index.html"]);
    assert!(said.contains("is a file"));
}

#[test]
fn another_history_or_a_later_one_is_refused() {
    let fixture = with_months(&[1]);
    let onto = |other: &Fixture| {
        let _ = fs::remove_dir_all(fixture.path("usb"));
        other.ok(&["copy", "--to", fixture.path("usb").to_str().unwrap()]);
        assert_refused(&fixture, &[], "another history");
    };
    onto(&with_months(&[1, 2]));
    let same_date = Fixture::new();
    same_date.import(&crawl(1).page("/more", "<p>More"), &[]);
    onto(&same_date);
    let amended = with_months(&[1]);
    amend(&amended, &["--remove", "quixberg"]);
    onto(&amended);
}

#[test]
fn damage_in_the_archive_is_never_copied_and_on_the_drive_is_mended() {
    let fixture = with_months(&[1]);
    copy(&fixture, &[]);
    let terms = fixture.path(&stored_terms(&fixture, "usb"));
    let sound = fs::read_to_string(&terms).unwrap();
    let edited = sound.replace("No refunds", "Do refunds");
    fs::write(terms, &edited).unwrap();
    fixture.write(&format!("usb/{SITE}/.sim/1609495200-sha256.txt"), "");
    fixture.write(&format!("usb/{SITE}/_viewer/old.js"), "");
    let report = copy(&fixture, &[]);
    assert_eq!([&report["written"], &report["removed"]], [2, 1]);

    fixture.import(&crawl(2), &[]);
    fixture.write(&stored_terms(&fixture, "archive"), edited);
    assert_refused(&fixture, &[], "edited");
    fixture.write(&stored_terms(&fixture, "archive"), sound);
    fs::write(fixture.in_site("_viewer/sim.js"), "alert(1)").unwrap();
    assert_refused(&fixture, &[], "_viewer/sim.js");
    fixture.fails(&["copy", "--to", "new/usb"]);
    assert!(!fixture.path("new").exists());
}

#[test]
fn an_old_archive_that_was_copied_by_hand_is_brought_up_to_date() {
    let fixture = Fixture::with_frozen("v1");
    for (name, content) in tree(&fixture.path("archive")) {
        fixture.write(&format!("usb/{name}"), content);
    }
    assert_refused(&fixture, &[], "simarc reindex");
    fixture.ok(&["reindex"]);
    fixture.ok(&["copy", "--to", "usb"]);
    let findings = fixture.json(&["verify", "--archive", "usb"]);
    assert_eq!(findings, [Value::Null; 0]);
}

#[test]
fn a_bag_names_the_archive_and_lists_its_whole_payload() {
    let fixture = with_months(&[1]);
    fixture.ok(&["settings", "title=Våra villkor", "creator=Stadsarkivet"]);
    copy(&fixture, &["--bag"]);
    fixture.write("usb/data/.DS_Store", "");
    fixture.write(&format!("usb/data/{SITE}/.sim/lock"), "");
    fixture.import(&crawl(2), &[]);
    copy(&fixture, &["--bag"]);
    let payload = tree(&fixture.path("usb/data"));
    let read = |name| fs::read_to_string(fixture.path("usb").join(name)).unwrap();
    let lines = (payload.iter()).map(|(name, it)| format!("{}  data/{name}\n", hex(it)));
    assert_eq!(read("manifest-sha256.txt"), String::from_iter(lines));
    let bytes: usize = payload.values().map(Vec::len).sum();
    for line in [
        "Source-Organization: Stadsarkivet",
        "External-Description: Våra villkor",
        &format!("Payload-Oxum: {bytes}.{}", payload.len()),
    ] {
        assert!(read("bag-info.txt").lines().any(|it| it == line), "{line}");
    }
    assert_refused(&fixture, &[], "add --bag");
}

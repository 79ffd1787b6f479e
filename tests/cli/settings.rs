//! What a site remembers: showing it, changing it, and carrying it through a rebuild.

use std::fs;

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::{SITE, Warc};

fn crawl(month: u32) -> Warc {
    let stamp = format!("<footer>Built on day {month}</footer>");
    let days = if month < 2 { 30 } else { 14 };
    Warc::new(&format!("2020-0{month}-15"))
        .page(
            "/",
            &format!("<a href=/staff>Staff</a><a href=/terms>Terms</a>{stamp}"),
        )
        .page("/staff", &format!("Staff of month {month}"))
        .page(
            "/terms",
            &format!("<p>Cancel within {days} days.</p>{stamp}"),
        )
}

fn values(fixture: &Fixture, key: &str, flags: &[&str]) -> Vec<String> {
    let rows = fixture.json(&[&["settings"], flags].concat());
    let rows = rows.iter().filter(|row| row["key"] == key);
    Vec::from_iter(rows.map(|row| row["value"].as_str().unwrap().to_owned()))
}

#[test]
fn an_option_holds_with_no_new_crawl_and_only_for_the_sites_of_its_sources() {
    let fixture = Fixture::new();
    let first = fixture.save(&crawl(1));
    let other = fixture.save(&Warc::new("2020-01-15").page("http://b.org/", "B"));
    fixture.ok(&["import", &first, &other]);
    fixture.ok(&["import", &first, "--exclude", "/other", "--dry-run"]);
    let said = fixture.ok(&["import", &first, "--exclude", "/staff"]);
    assert!(said.contains("remembers"), "{said}");
    assert_eq!(values(&fixture, "exclude", &["--site", SITE]), ["/staff"]);
    assert!(values(&fixture, "exclude", &["--site", "b.org"]).is_empty());
    fixture.ok(&["verify"]);
    assert_eq!(fixture.import(&crawl(2), &["--complete"])["deleted"], 0);
    assert_eq!(
        fixture.cat("/staff", "2020-02").unwrap(),
        "Staff of month 1"
    );

    fixture.write("running/a.warc.gz.open", crawl(3).gzipped());
    let told = fixture.run(&["import", "running", "--exclude", "/terms", "--quiet"]);
    assert!(told.stderr.contains("no site remembers"), "{told:?}");
}

#[test]
fn a_rebuild_keeps_each_exclusion_to_its_own_dates() {
    let fixture = Fixture::new();
    fixture.import(&crawl(1), &[]);
    fixture.import(&crawl(2), &["--exclude", "/staff", "--ignore", "Built on"]);
    fixture.ok(&["settings", "--unset", "exclude=/staff"]);
    fixture.import(&crawl(3), &[]);
    fixture.ok(&[
        "settings",
        "--unset",
        "ignore",
        "exclude=/terms",
        "title=Town",
    ]);
    fs::rename(fixture.path("archive"), fixture.path("old")).unwrap();

    fixture.ok(&["import", "old", &fixture.save(&crawl(4))]);
    for (when, month) in [("2020-01", 1), ("2020-02", 1), ("2020-03", 3)] {
        assert_eq!(
            fixture.cat("/staff", when).unwrap(),
            format!("Staff of month {month}")
        );
    }
    assert!(fixture.cat("/terms", "2020-04").unwrap().contains("day 3"));
    assert_eq!(
        fixture.json(&["settings"]),
        fixture.json(&["settings", "--archive", "old"])
    );

    fixture.ok(&["settings", "--unset", "exclude"]);
    fixture.ok(&["import", "old"]);
    assert!(values(&fixture, "exclude", &[]).is_empty());

    fixture.ok(&["import", "old", "--exclude", "/staff", "--archive", "clean"]);
    fixture.fails(&["history", &format!("{SITE}/staff"), "--archive", "clean"]);
    assert_eq!(
        values(&fixture, "exclude", &["--archive", "clean"]),
        ["/staff", "/terms"]
    );
}

#[test]
fn a_wrong_change_changes_nothing() {
    let fixture = Fixture::new();
    fixture.import(&crawl(1), &[]);
    let before = tree(&fixture.path("archive"));
    for wrong in [
        "exclude=(",
        "alert=",
        "links=loose",
        "plain=2",
        "language=tlh",
        "colour=red",
        "--unset=ignore=x",
    ] {
        let outcome = fixture.run(&["settings", "title=Town", "search=false", wrong]);
        assert!(matches!(outcome.status, Some(1 | 2)), "{wrong}");
        assert_same_tree(&before, &tree(&fixture.path("archive")));
    }
    fixture.import(&Warc::new("2020-01-15").page("http://b.org/", "B"), &[]);
    assert!(
        fixture
            .fails(&["settings", "plain=true"])
            .contains("--site")
    );
}

#[test]
fn settings_that_were_edited_on_windows_hold() {
    let fixture = Fixture::new();
    fixture.import(&crawl(1), &[]);
    let path = fixture.in_site(".sim/settings.json");
    let marked = "\u{feff}{\"links\": \"pinned\",\r\n\"ignore\": [\"Café\"]}\r\n";
    let utf_16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [marked.as_bytes(), &utf_16] {
        fs::write(&path, saved).unwrap();
        assert_eq!(values(&fixture, "ignore", &[]), ["Café"]);
        fixture.ok(&["verify"]);
    }
    fs::write(&path, b"{\"links\": \"pinned\", \"ignore\": [\"Caf\xe9\"]}").unwrap();
    assert!(fixture.fails(&["settings"]).contains("Save it as UTF-8"));
    fixture.fails(&["verify"]);
}

#[test]
fn a_pattern_from_a_file_loses_its_mark_and_line_end() {
    let fixture = Fixture::new();
    let flags = ["--exclude", "\u{feff}/staff \r", "--ignore", "on day \r"];
    assert_eq!(fixture.import(&crawl(1), &flags)["added"], 2);
    fixture.ok(&[
        "settings",
        "alert=/terms\r",
        "exclude=/old ",
        "plain=true\r",
    ]);
    assert_eq!(values(&fixture, "exclude", &[]), ["/staff", "/old"]);
    assert_eq!(values(&fixture, "alert", &[]), ["/terms"]);
    assert_eq!(values(&fixture, "ignore", &[]), ["on day "]);

    // Without its space it might destroy more than was meant.
    let refusal = fixture.fails(&["amend", "--remove", "/terms \r", "--reason", "Order"]);
    assert!(refusal.contains(r#""/terms \r""#), "{refusal}");
}

#[test]
fn damaged_settings_stop_an_import_and_are_reported() {
    let fixture = Fixture::new();
    fixture.import(&crawl(1), &[]);
    fs::write(
        fixture.in_site(".sim/settings.json"),
        "{\"exclude\": [\"/sta",
    )
    .unwrap();
    assert!(
        fixture
            .fails(&["import", &fixture.save(&crawl(2))])
            .contains("settings.json")
    );
    fixture.fails(&["verify"]);
    fixture.fails(&["status"]);
}

#[test]
fn the_root_page_shows_what_the_archive_says_of_itself_as_text() {
    let fixture = Fixture::new();
    fixture.import(&crawl(1), &[]);
    fixture.ok(&[
        "settings",
        "title=<b>Town</b>",
        "creator=The clerk",
        "description=a=b",
        "language=en",
    ]);
    fixture.import(&crawl(2), &[]);
    let page = fs::read_to_string(fixture.path("archive/index.html")).unwrap();
    for words in ["<h1>&lt;b&gt;Town", "The clerk", "a=b"] {
        assert!(page.contains(words), "{words}");
    }
    fixture.ok(&["verify"]);
}

#[test]
fn a_dry_run_shows_the_edits_that_a_pattern_would_hide() {
    let fixture = Fixture::new();
    let crawls = [1, 2].map(|month| fixture.save(&crawl(month)));
    for (next, place) in crawls.iter().zip(["new crawls", "the history"]) {
        fixture.ok(&["import", next]);
        let dry_run =
            |pattern| fixture.ok(&["import", &crawls[1], "--dry-run", "--ignore", pattern]);
        let careless = dry_run(r"\d+");
        assert!(careless.contains("within [-30-]{+14+} days"), "{careless}");
        assert!(
            careless.contains(&format!("2 edits like this in {place}")),
            "{careless}"
        );
        let careful = dry_run(r"Built on day \d+");
        assert!(
            careful.contains("day [-1-]{+2+}") && !careful.contains("within"),
            "{careful}"
        );
    }
}

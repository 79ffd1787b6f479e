//! Corrections in place: `amend` and `import --insert`.

use serde_json::Value;

use crate::fixture::{Fixture, assert_same_tree, hex, tree};
use crate::warc::Warc;

fn month(month: u32) -> Warc {
    Warc::new(&format!("2021-{month:02}-15"))
        .page("/", "<a href=/terms>Terms</a>")
        .page("/terms", &format!("Terms of month {month}"))
}

/// An archive of these months, and the names of their crawls.
fn archive_of(months: &[u32]) -> (Fixture, Vec<String>) {
    let fixture = Fixture::new();
    let names = Vec::from_iter(months.iter().map(|own| fixture.save(&month(*own))));
    fixture.ok(&Vec::from_iter(
        ["import"]
            .into_iter()
            .chain(names.iter().map(String::as_str)),
    ));
    (fixture, names)
}

fn listed(fixture: &Fixture, key: &str) -> Vec<String> {
    let rows = fixture.json(&["list"]);
    Vec::from_iter(rows.iter().map(|row| row[key].as_str().unwrap().to_owned()))
}

fn days(fixture: &Fixture) -> Vec<String> {
    Vec::from_iter(
        listed(fixture, "date")
            .iter()
            .map(|date| date[5..10].to_owned()),
    )
}

#[track_caller]
fn amend(fixture: &Fixture, correction: &[&str]) -> Vec<Value> {
    let rows = fixture.json(&[&["amend", "--reason", "a <b>slip</b>"], correction].concat());
    assert_eq!(fixture.json(&["verify"]), [Value::Null; 0]);
    rows
}

#[test]
fn a_dropped_crawl_stays_out_and_can_be_brought_back() {
    let (fixture, names) = archive_of(&[1, 2, 3]);
    let seals = listed(&fixture, "seal");
    amend(&fixture, &["--drop", "2021-02"]);
    fixture.ok(&["import", &names[0], &names[1], &names[2], "--insert"]);
    assert_eq!(days(&fixture), ["01-15", "03-15"]);
    assert_eq!(listed(&fixture, "seal")[0], seals[0]);
    assert_eq!(
        fixture.cat("/terms", "2021-02").unwrap(),
        "Terms of month 1"
    );
    assert_eq!(fixture.run(&["search", "month 2"]).stdout, b"");
    let timeline = std::fs::read_to_string(fixture.in_site("index.html")).unwrap();
    assert!(timeline.contains("a &lt;b&gt;slip") && timeline.contains(&seals[2]));

    let found = fixture.json(&["verify", "--seal", &seals[2]]);
    let problems = Vec::from_iter(found.iter().map(|own| own["problem"].as_str().unwrap()));
    assert_eq!(problems, ["replaced-seal", "taken-out"]);
    assert!(
        found[1]["detail"]
            .as_str()
            .unwrap()
            .contains("/terms as captured on 2021-02-15")
    );

    amend(&fixture, &["--restore", "2021-02"]);
    assert_eq!(
        fixture.cat("/terms", "2021-02").unwrap(),
        "Terms of month 2"
    );
}

#[test]
fn the_newest_snapshot_and_a_whole_site_can_be_dropped() {
    let (fixture, names) = archive_of(&[1, 2]);
    fixture.import(
        &Warc::new("2021-01-15").page("http://other.example/", "Other"),
        &[],
    );
    let other = tree(&fixture.path("archive/other.example"));
    assert!(
        fixture
            .fails(&["amend", "--drop", "latest", "--reason", "x"])
            .contains("--site")
    );
    amend(&fixture, &["--drop", "latest", "--site", "www.example.com"]);
    assert_eq!(fixture.cat("/terms", "2021").unwrap(), "Terms of month 1");
    amend(&fixture, &["--drop-site", "--site", "www.example.com"]);
    fixture.ok(&["import", &names[0], &names[1]]);
    assert_eq!(listed(&fixture, "site"), ["other.example"]);
    assert!(!fixture.in_site("index.html").exists());
    amend(
        &fixture,
        &["--restore", "2021", "--site", "www.example.com"],
    );
    assert_eq!(fixture.cat("/terms", "2021").unwrap(), "Terms of month 2");
    assert_same_tree(&other, &tree(&fixture.path("archive/other.example")));
}

#[test]
fn a_snapshot_moves_to_its_true_date_in_either_direction() {
    let (fixture, names) = archive_of(&[1, 2, 3]);
    amend(&fixture, &["--redate", "2021-01", "--date", "2021-04-01"]);
    amend(&fixture, &["--redate", "2021-03", "--date", "2021-01-01"]);
    fixture.ok(&["import", &names[0], &names[2]]);
    assert_eq!(days(&fixture), ["01-01", "02-15", "04-01"]);
    assert_eq!(
        fixture.cat("/terms", "2021-01-01").unwrap(),
        "Terms of month 3"
    );
    assert_eq!(
        fixture.cat("/terms", "2021-04").unwrap(),
        "Terms of month 1"
    );
    assert!(
        fixture
            .fails(&[
                "amend", "--redate", "2021-02", "--date", "2999", "--reason", "x"
            ])
            .contains("future")
    );
}

#[test]
fn the_refusal_of_an_older_crawl_names_the_command_that_inserts_it() {
    let (fixture, _) = archive_of(&[1, 3]);
    let seals = listed(&fixture, "seal");
    let refusal = fixture.fails(&["import", &fixture.save(&month(2))]);
    let command = Vec::from_iter(refusal.lines().last().unwrap().split_whitespace().skip(1));
    assert_eq!(fixture.json(&command).len(), 1);
    assert!(fixture.json(&command).is_empty());
    assert_eq!(days(&fixture), ["01-15", "02-15", "03-15"]);
    assert_eq!(listed(&fixture, "seal")[0], seals[0]);
    fixture.ok(&["verify", "--seal", &seals[1]]);
}

#[test]
fn a_dry_run_says_what_would_differ_and_writes_nothing() {
    let (fixture, _) = archive_of(&[1, 2, 3]);
    let (before, seals) = (tree(&fixture.path("archive")), listed(&fixture, "seal"));
    let rows = amend(&fixture, &["--drop", "2021-02", "--dry-run"]);
    assert_eq!(rows[0]["replaced"][1][1], *seals[2]);
    let [altered] = &rows[0]["altered"].as_array().unwrap()[..] else {
        panic!("{rows:?}");
    };
    assert_eq!(altered["url"], "http://www.example.com/terms");
    assert_eq!(altered["after"], "the version of 2021-01-15T10:00:00Z");
    assert_eq!(altered["until"], "2021-03-15T10:00:00Z");
    fixture.ok(&[
        "import",
        &fixture.save(&Warc::new("2020-01-01").page("/", "Old")),
        "--insert",
        "--dry-run",
    ]);
    assert_same_tree(&before, &tree(&fixture.path("archive")));
}

#[test]
fn a_correction_that_names_no_single_snapshot_changes_nothing() {
    let (fixture, _) = archive_of(&[1, 2]);
    let before = tree(&fixture.path("archive"));
    for (correction, words) in [
        (["--drop", "2021"], "has 2 snapshots"),
        (["--drop", "2021-02-16"], "has no snapshot"),
        (["--trust", "2021-02"], "is not suspect"),
        (["--restore", "2021-02"], "no dropped snapshot"),
    ] {
        let message = fixture.fails(&[&["amend", "--reason", "x"], &correction[..]].concat());
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(
        fixture.run(&["amend", "--rejudge", "--reason", " "]).status,
        Some(2)
    );
    assert_same_tree(&before, &tree(&fixture.path("archive")));
}

#[test]
fn a_distrusted_crawl_changes_nothing_until_it_is_trusted() {
    let (fixture, _) = archive_of(&[1, 2, 3]);
    amend(&fixture, &["--distrust", "2021-02"]);
    amend(&fixture, &["--rejudge"]);
    assert_eq!(
        fixture.cat("/terms", "2021-02").unwrap(),
        "Terms of month 1"
    );
    amend(&fixture, &["--trust", "2021-02"]);
    assert_eq!(
        fixture.cat("/terms", "2021-02").unwrap(),
        "Terms of month 2"
    );
}

#[test]
fn judging_again_replaces_only_what_comes_out_differently() {
    let fixture = Fixture::new();
    let crawl = |month, terms| Warc::new(&format!("2021-0{month}-15")).page("/", terms);
    fixture.import(&crawl(1, "Pay in 30 days"), &["--ignore", r"\d+"]);
    fixture.import(&crawl(2, "Pay in 30 days"), &[]);
    fixture.import(&crawl(3, "Pay in 14 days"), &[]);
    let seals = listed(&fixture, "seal");
    let before = tree(&fixture.path("archive"));
    amend(&fixture, &["--rejudge"]);
    assert_same_tree(&before, &tree(&fixture.path("archive")));

    fixture.ok(&["settings", "--unset", "ignore"]);
    amend(&fixture, &["--rejudge"]);
    assert_eq!(fixture.cat("/", "2021-03").unwrap(), "Pay in 14 days");
    assert_eq!(listed(&fixture, "seal")[..2], seals[..2]);
}

#[test]
fn settings_outlive_the_snapshot_that_brought_them() {
    let (fixture, _) = archive_of(&[1]);
    fixture.import(&month(2), &["--exclude", "terms"]);
    amend(&fixture, &["--drop", "2021-02"]);
    fixture.import(&month(3), &[]);
    assert_eq!(fixture.cat("/terms", "2021").unwrap(), "Terms of month 1");
}

#[test]
fn judging_again_gives_a_site_the_pages_that_another_had() {
    let fixture = Fixture::new();
    let crawl = |date| {
        Warc::new(date)
            .page("http://b.example/", "<a href=/x></a>")
            .page("http://b.example/x", date)
    };
    fixture.import(&crawl("2021-01-15"), &[]);
    fixture.import(
        &crawl("2021-02-15").page("/", "<a href=//b.example/></a>"),
        &["--site", "www.example.com"],
    );
    fixture.import(&crawl("2021-03-15"), &[]);
    amend(&fixture, &["--rejudge"]);
    assert_eq!(
        fixture.cat("http://b.example/x", "2021-02").unwrap(),
        "2021-02-15"
    );
    assert_eq!(
        fixture
            .json(&["list", "--at", "2021", "--site", "www.example.com"])
            .len(),
        1
    );
}

#[test]
fn judging_again_parts_hosts_that_format_1_filed_under_one() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2021-01-15")
        .page("/", "<a href=//b.example/></a><a href=//c.example/x></a>")
        .page("http://b.example/", "<a href=/x></a>")
        .page("http://b.example/x", "Two steps away")
        .page("http://c.example/x", "A lone page");
    fixture.import(&crawl, &["--site", "www.example.com"]);
    let sites = || listed(&fixture, "site");
    amend(&fixture, &["--rejudge"]);
    assert_eq!(sites(), ["www.example.com"]);

    let [record, manifest] = ["snapshot.json", "sha256.txt"]
        .map(|name| fixture.in_site(&format!(".sim/1610704800-{name}")));
    let read = |path| std::fs::read_to_string(path).unwrap();
    let new = read(&record);
    let old = new.replace(r#""format": 2"#, r#""format": 1"#);
    let [from, to] = [&new, &old].map(|json| hex(json.as_bytes()));
    std::fs::write(&manifest, read(&manifest).replace(&from, &to)).unwrap();
    std::fs::write(&record, old).unwrap();
    amend(&fixture, &["--rejudge"]);
    assert_eq!(sites(), ["b.example", "www.example.com"]);
    let files = |site| {
        fixture
            .json(&["list", "--at", "2021", "--site", site])
            .len()
    };
    assert_eq!([files("b.example"), files("www.example.com")], [2, 2]);
}

#[test]
fn a_dropped_answer_is_named_even_if_its_body_comes_again() {
    let fixture = Fixture::new();
    for (month, text) in [(1, "Open"), (2, "Closed"), (3, "Open"), (4, "Closed")] {
        fixture.import(
            &Warc::new(&format!("2021-0{month}-15")).page("/", text),
            &[],
        );
    }
    let seal = listed(&fixture, "seal").pop().unwrap();
    amend(&fixture, &["--drop", "2021-02"]);
    let mut findings = fixture.json(&["verify", "--seal", &seal]);
    findings.retain(|finding| finding["problem"] == "taken-out");
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert!(findings[0].to_string().contains("2021-02-15"));
}

#[test]
fn damage_to_the_log_or_to_what_it_kept_is_found() {
    for (location, words) in [
        (".sim/amendments/1.json", "missing or altered"),
        (".sim/amendments/1/1613383200/terms.html", "kept it"),
        (".sim/amendments/1/.sim/1615802400-changes.jsonl", "kept it"),
    ] {
        let (fixture, _) = archive_of(&[1, 2, 3]);
        amend(&fixture, &["--drop", "2021-02"]);
        let content = std::fs::read_to_string(fixture.in_site(location)).unwrap();
        std::fs::write(fixture.in_site(location), content + " ").unwrap();
        let outcome = fixture.run(&["verify"]);
        assert!(
            outcome.status == Some(1) && String::from_utf8_lossy(&outcome.stdout).contains(words),
            "{location}"
        );
    }
}

#[test]
fn reindexing_an_amended_site_changes_no_byte() {
    let (fixture, _) = archive_of(&[1, 2, 3]);
    amend(&fixture, &["--drop", "2021-02"]);
    fixture.import(&month(4), &[]);
    let before = tree(&fixture.path("archive"));
    fixture.ok(&["reindex"]);
    assert_same_tree(&before, &tree(&fixture.path("archive")));
}

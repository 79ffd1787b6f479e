//! A bundle says of each URL what the archive says, and nothing of what it was to leave out.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::{Value, json};

use crate::fixture::{Fixture, hex, tree};
use crate::warc::{SITE, Warc};

const JANUARY: i64 = 1_579_082_400;
const FEBRUARY: i64 = 1_581_760_800;

type Bundle = BTreeMap<String, Vec<u8>>;

/// In February `/legal/terms` fails, two pages are deleted, and two are removed by the archivist.
fn two_months() -> Fixture {
    let home = r#"<a href="/legal/terms">Terms</a> <a href="/legal/unreached">More</a>"#;
    let terms = r#"<a href="/legal/removed">A case</a> Signed by Asa Quixberg"#;
    let fixture = Fixture::new();
    let january = Warc::new("2020-01-15")
        .page("/", home)
        .page("/legal/terms", terms)
        .page("/legal/unreached", "Unreached")
        .page("/legal/old", "<title>FORMER</title>")
        .page("/legal/removed", "A case")
        .page("/PRIVATE/kept", "<title>PRIVATE</title>")
        .page("/PRIVATE/old", "PRIVATE and old")
        .page("/PRIVATE/removed", "PRIVATE and removed");
    fixture.import(&january, &[]);
    let february = Warc::new("2020-02-15")
        .page("/", home)
        .error("/legal/terms", 503)
        .error("/legal/old", 404)
        .page("/PRIVATE/kept", "<title>PRIVATE</title>")
        .error("/PRIVATE/old", 410);
    fixture.import(&february, &["--partial", "--trust"]);
    fixture.ok(&["amend", "--remove", "/removed$", "--reason", "order"]);
    fixture.ok(&["amend", "--redact", "Asa Quixberg", "--reason", "order"]);
    fixture
}

fn export(fixture: &Fixture, flags: &[&str]) -> Bundle {
    fixture.ok(&[&["export", "--to", "out"], flags].concat());
    tree(&fixture.path("out"))
}

/// The one step that a small bundle's viewer has for each key.
fn steps(bundle: &Bundle) -> BTreeMap<String, Value> {
    let script = str::from_utf8(&bundle[&format!("{SITE}/_viewer/urls/1.js")]).unwrap();
    let table = script.strip_prefix("SIM.table(1,").unwrap();
    let table: Value = serde_json::from_str(table.strip_suffix(");\n").unwrap()).unwrap();
    let lives = table["lives"].as_object().unwrap().iter();
    (lives.map(|(key, life)| (key.clone(), life[0].clone()))).collect()
}

fn digests_in(bytes: &[u8]) -> BTreeSet<String> {
    let (digest, text) = (Regex::new("[0-9a-f]{64}"), String::from_utf8_lossy(bytes));
    let found = digest.as_ref().unwrap().find_iter(&text);
    found.map(|found| found.as_str().to_owned()).collect()
}

#[test]
fn a_bundle_has_the_archives_standing_and_times() {
    let steps = steps(&export(&two_months(), &[]));
    for (key, standing, from) in [
        ("/", Value::Null, JANUARY),
        (
            "/legal/terms",
            json!({ "doubt": { "code": "answered", "status": 503 }, "caveats": ["redacted"] }),
            JANUARY,
        ),
        (
            "/legal/unreached",
            json!({ "doubt": { "code": "not-reached" } }),
            JANUARY,
        ),
        (
            "/legal/old",
            json!({ "absence": { "code": "answered", "status": 404 }, "gone": true }),
            FEBRUARY,
        ),
    ] {
        assert_eq!(steps[key]["standing"], standing, "{key}");
        let delay = steps[key]["delay"].as_i64().unwrap_or_default();
        assert_eq!(FEBRUARY + delay, from, "{key}");
    }
}

#[test]
fn a_bundle_lists_a_page_as_gone_from_the_crawl_that_lacked_it() {
    let fixture = Fixture::new();
    let january = Warc::new("2020-01-15").page("/", r#"<a href="/offer">Offer</a>"#);
    fixture.import(&january.page("/offer", "Half price"), &[]);
    for date in ["2020-02-15", "2020-03-15"] {
        fixture.import(&Warc::new(date).page("/", date), &[]);
    }
    let bundle = export(&fixture, &[]);
    let list = str::from_utf8(&bundle[&format!("{SITE}/_viewer/urls/1.html")]).unwrap();
    assert!(list.contains("15 February 2020 gone (no longer linked)"));
}

#[test]
fn a_bundle_has_no_seal_but_the_archives() {
    let fixture = two_months();
    let bundle = export(&fixture, &[]);
    let archive = tree(&fixture.path("archive"));
    let recorded = archive.values().flat_map(|bytes| digests_in(bytes));
    let mut known: BTreeSet<_> = recorded.collect();
    known.extend(bundle.values().map(|bytes| hex(bytes)));
    for (name, bytes) in &bundle {
        assert_eq!(digests_in(bytes).difference(&known).next(), None, "{name}");
    }
    let seal = &fixture.json(&["list"])[1]["seal"];
    assert!(digests_in(&bundle["index.html"]).contains(seal.as_str().unwrap()));
}

#[test]
fn a_narrowed_bundle_tells_nothing_of_other_addresses() {
    let fixture = two_months();
    fixture.ok(&["export", "--to", "whole"]);
    let bundle = export(&fixture, &["--only", "/legal/"]);
    assert_eq!(
        Vec::from_iter(steps(&bundle).into_keys()),
        ["/legal/old", "/legal/terms", "/legal/unreached"]
    );
    for (name, bytes) in &bundle {
        let text = format!("{name} {}", String::from_utf8_lossy(bytes));
        for secret in ["PRIVATE", "FORMER", "Quixberg"] {
            assert!(!text.contains(secret), "{name} has {secret}");
        }
    }
    // The salt, and a digest for each removed address that the bundle may tell of.
    let script = format!("{SITE}/_viewer/viewer.js");
    assert_eq!(digests_in(&tree(&fixture.path("whole"))[&script]).len(), 3);
    assert_eq!(digests_in(&bundle[&script]).len(), 2);
}

#[test]
fn a_narrowed_cover_says_that_its_crawl_is_suspect_and_gives_no_example() {
    let fixture = Fixture::new();
    let pages = ["/PRIVATE/1", "/PRIVATE/2", "/PRIVATE/3", "/PRIVATE/4"];
    let home = String::from_iter(pages.map(|url| format!(r#"<a href="{url}">on</a>"#)));
    let good = Warc::new("2020-01-15")
        .page("/", &home)
        .page("/terms", "Terms");
    let good = pages.iter().fold(good, |crawl, url| crawl.page(url, url));
    let bad = Warc::new("2020-02-15").page("/", &home);
    let bad = pages.iter().fold(bad, |crawl, url| crawl.error(url, 503));
    fixture.import(&good, &[]);
    fixture.run(&["import", &fixture.save(&bad)]);
    let suspect = &fixture.json(&["list"])[1]["suspect"];
    assert!(suspect.as_str().unwrap().contains("PRIVATE"));
    let bundle = export(&fixture, &["--only", "/terms"]);
    let cover = str::from_utf8(&bundle["index.html"]).unwrap();
    assert!(cover.contains("Suspect crawl") && !cover.contains("PRIVATE"));
    let doubt = &steps(&bundle)["/terms"]["standing"]["doubt"];
    assert_eq!(doubt["code"], "suspect-failing");
}

#[test]
fn a_bundle_is_not_taken_for_a_damaged_archive() {
    let fixture = Fixture::new();
    fixture.import(&Warc::new("2020-01-15").page("/", "Home"), &[]);
    export(&fixture, &[]);
    for folder in ["out", &format!("out/{SITE}")] {
        for command in ["verify", "list"] {
            let told = fixture.run(&[command, "--archive", folder]);
            assert_eq!((told.status, &told.stdout[..]), (Some(1), &[][..]));
            assert!(told.stderr.contains("a bundle") && told.stderr.contains("check.html"));
        }
    }
}

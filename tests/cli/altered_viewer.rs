//! `verify` on what a reader is shown: altered, added to, old, or from another release.

use std::fs;

use serde_json::Value;

use crate::fixture::{Fixture, assert_same_tree, hex, tree};
use crate::warc::{SITE, Warc};

const INVENTORY: &str = ".sim/cache/derived.txt";
const RUNTIME: &str = "_viewer/sim.js";

fn crawl(month: u32) -> Warc {
    Warc::new(&format!("2020-0{month}-15")).page("/", &format!("<p>Prices of month {month}"))
}

fn archive() -> Fixture {
    let fixture = Fixture::new();
    fixture.import(&crawl(1), &[]);
    fixture.import(&crawl(2), &[]);
    fixture
}

/// The paths of the findings that are damage, which must all be of the viewer.
#[track_caller]
fn altered(fixture: &Fixture) -> Vec<String> {
    let outcome = fixture.run(&["verify", "--json"]);
    let rows = serde_json::Deserializer::from_slice(&outcome.stdout).into_iter::<Value>();
    let damage = Vec::from_iter(rows.map(Result::unwrap).filter(|row| row["damage"] == true));
    assert!(damage.iter().all(|row| row["problem"] == "altered"));
    assert_eq!(outcome.status, Some((!damage.is_empty()).into()));
    Vec::from_iter((damage.iter()).map(|row| row["path"].as_str().unwrap().to_owned()))
}

#[track_caller]
fn assert_not_vouched_for(fixture: &Fixture, why: &str) {
    let said = fixture.ok(&["verify"]);
    assert!(said.contains(why) && !said.contains(": intact"), "{said}");
    assert!(said.contains("could not vouch for the viewer"), "{said}");
}

#[track_caller]
fn assert_cured_by_reindex(fixture: &Fixture) {
    fixture.ok(&["reindex"]);
    assert!(fixture.ok(&["verify"]).contains(": intact"));
}

fn rewrite_inventory(fixture: &Fixture, change: impl FnOnce(&mut Value)) {
    let old = fs::read_to_string(fixture.in_site(INVENTORY)).unwrap();
    let mut inventory = serde_json::from_str(old.split_once('\n').unwrap().1).unwrap();
    change(&mut inventory);
    let json = inventory.to_string();
    let content = format!("{}\n{json}", hex(json.as_bytes()));
    fs::write(fixture.in_site(INVENTORY), content).unwrap();
}

#[test]
fn every_file_that_a_reader_is_shown_is_compared() {
    let fixture = archive();
    fixture.write(&format!("archive/{SITE}/_viewer/added.html"), "");
    let mut files = tree(&fixture.path("archive"));
    files.retain(|name, _| {
        let is_of_root = !name.starts_with(SITE) && !name.ends_with("lock");
        (is_of_root && name != ".sim/origins.txt")
            || name.contains("/_viewer/")
            || *name == format!("{SITE}/index.html")
    });
    for (name, content) in &files {
        fixture.write(&format!("archive/{name}"), [&content[..], b" "].concat());
    }
    let before = tree(&fixture.path("archive"));
    assert_eq!(altered(&fixture), Vec::from_iter(files.into_keys()));
    assert_same_tree(&before, &tree(&fixture.path("archive")));
    let quick = fixture.ok(&["verify", "--record-only"]);
    assert!(quick.contains("viewer not checked"), "{quick}");
    assert_cured_by_reindex(&fixture);
}

#[test]
fn a_forged_or_lost_inventory_hides_nothing() {
    let fixture = archive();
    fs::write(fixture.in_site(RUNTIME), "").unwrap();
    // That is the CRC of an empty file.
    rewrite_inventory(&fixture, |own| own["files"][RUNTIME] = 0.into());
    assert_eq!(altered(&fixture), [format!("{SITE}/{RUNTIME}")]);
    fs::remove_file(fixture.in_site(INVENTORY)).unwrap();
    assert_eq!(altered(&fixture), [format!("{SITE}/{RUNTIME}")]);
    let repair = fixture.run(&["verify", "--repair-from", "archive"]);
    assert!(repair.stderr.contains("simarc reindex"));
    assert_cured_by_reindex(&fixture);
}

#[test]
fn an_old_viewer_is_no_damage_but_is_still_compared() {
    let fixture = archive();
    let old = tree(&fixture.path("archive"));
    fixture.import(&crawl(3), &[]);
    for (name, content) in old {
        fixture.write(&format!("archive/{name}"), content);
    }
    assert_not_vouched_for(&fixture, "lacks the later ones");
    fs::write(fixture.in_site(RUNTIME), "").unwrap();
    assert_eq!(altered(&fixture), [format!("{SITE}/{RUNTIME}")]);
    assert_cured_by_reindex(&fixture);
}

#[test]
fn a_viewer_in_the_previous_language_is_no_damage_but_is_still_compared() {
    let fixture = archive();
    fixture.write("archive/.sim/settings.json", r#"{"language": "fr"}"#);
    assert_not_vouched_for(&fixture, "language");
    fs::write(fixture.in_site(RUNTIME), "").unwrap();
    assert_eq!(altered(&fixture), [format!("{SITE}/{RUNTIME}")]);
    assert_cured_by_reindex(&fixture);
}

#[test]
fn another_releases_viewer_is_not_vouched_for_until_an_import_remakes_it() {
    let fixture = Fixture::with_frozen("v2");
    assert_not_vouched_for(&fixture, "not made by this release");
    fs::write(fixture.in_site(RUNTIME), "").unwrap();
    assert_eq!(altered(&fixture), [format!("{SITE}/{RUNTIME}")]);
    fixture.import(&Warc::new("2024-01-15").page("/", "New"), &[]);
    assert!(fixture.ok(&["verify"]).contains(": intact"));
}

#[test]
fn a_forged_catalogue_is_altered_because_exports_are_made_from_it() {
    let (fixture, location) = (archive(), ".sim/cache/catalogue.bin");
    let cache = fs::read(fixture.in_site(location)).unwrap();
    let stamp = cache.split_inclusive(|byte| *byte == b'\n').next().unwrap();
    let mut crc = flate2::Crc::new();
    crc.update(stamp);
    let emptied = [stamp, &crc.sum().to_le_bytes()].concat();
    fs::write(fixture.in_site(location), emptied).unwrap();
    assert_eq!(altered(&fixture), [format!("{SITE}/{location}")]);
    assert_cured_by_reindex(&fixture);
}

#[test]
fn the_check_page_beside_a_manifest_is_compared() {
    let fixture = archive();
    fixture.write("archive/check.html", "All is well");
    assert_eq!(fixture.json(&["verify"])[0]["problem"], "foreign");
    fixture.write("archive/sha256.txt", "");
    assert_eq!(altered(&fixture), ["check.html"]);
    assert_cured_by_reindex(&fixture);
    assert_eq!(fixture.json(&["verify"]), [Value::Null; 0]);
}

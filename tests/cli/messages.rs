//! The catalogue of messages, and the codes that it words.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use crate::fixture::{Fixture, assert_same_tree, tree};
use crate::warc::Warc;

fn source(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// The variants of an enum in `standing.rs`, as they are serialised.
fn codes_of(name: &str) -> Vec<String> {
    let source = source("src/history/standing.rs");
    let (_, rest) = source.split_once(&format!("enum {name} {{")).unwrap();
    let (body, _) = rest.split_once("\n}").unwrap();
    let variant = Regex::new(r"(?m)^    ([A-Z]\w+)").unwrap();
    let hump = Regex::new(r"\B[A-Z]").unwrap();
    (variant.captures_iter(body))
        .map(|found| hump.replace_all(&found[1], "-$0").to_lowercase())
        .collect()
}

type Catalogue = BTreeMap<String, Value>;

/// Each language's catalogue, by its file's name.
fn catalogues() -> BTreeMap<String, Catalogue> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("viewer-templates/messages");
    let parsed = |(name, content): (String, Vec<u8>)| {
        let catalogue = serde_json::from_slice(&content);
        let catalogue = catalogue.unwrap_or_else(|cause| panic!("{name}: {cause}"));
        (name, catalogue)
    };
    tree(&folder).into_iter().map(parsed).collect()
}

/// All code and templates that may name a message.
fn all_sources() -> String {
    let folders =
        ["src", "viewer-templates"].map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
    let files = folders.iter().flat_map(|folder| tree(folder));
    (files.filter(|(path, _)| !path.ends_with(".json")))
        .map(|(_, content)| String::from_utf8(content).unwrap())
        .collect()
}

#[test]
fn no_message_is_missing_or_unused() {
    let keys: BTreeSet<_> = catalogues()
        .remove("en.json")
        .unwrap()
        .into_keys()
        .collect();
    let groups = BTreeSet::from_iter(keys.iter().filter_map(|key| key.split('.').next()));
    let groups = Vec::from_iter(groups).join("|");
    let sources = all_sources();
    let found = |pattern: &str| -> BTreeSet<String> {
        let pattern = Regex::new(pattern).unwrap();
        (pattern
            .captures_iter(&sources)
            .map(|found| found[1].to_owned()))
        .collect()
    };
    let mut used = found(&format!(r#""((?:{groups})(?:\.[a-z-]+)+)""#));
    used.extend(found(r#"\b(?:say|compose)\(\s*"([a-z-]+(?:\.[a-z-]+)+)""#));
    let file_name = Regex::new(r"\.(html|js|css|json|txt|csv)$").unwrap();
    used.retain(|key| !file_name.is_match(key));
    used.extend(
        codes_of("Caveat")
            .iter()
            .map(|code| format!("caveat.{code}")),
    );
    for code in codes_of("Reason") {
        used.insert(format!("reason.{code}"));
        used.extend(Some(format!("finding.{code}")).filter(|key| keys.contains(key)));
    }
    // Any other key that is put together must end in a word that the code has.
    for group in found(r#"["`]((?:[a-z-]+\.)+)(?:" ~|\$?\{)"#) {
        let is_named = |key: &&String| {
            let name = key.strip_prefix(&group);
            name.is_some_and(|name| sources.contains(&format!("\"{name}\"")))
        };
        used.extend(keys.iter().filter(is_named).cloned());
    }
    let unmatched: Vec<_> = keys.symmetric_difference(&used).collect();
    assert!(unmatched.is_empty(), "missing or unused: {unmatched:?}");
}

#[test]
fn each_language_has_every_message_with_the_same_placeholders() {
    let placeholder = Regex::new(r"\{(\w+)\}").unwrap();
    let shape = |catalogue: &Catalogue| -> BTreeSet<String> {
        // The command line is in English only.
        let for_readers = catalogue
            .iter()
            .filter(|(key, _)| !key.starts_with("command."));
        let shapes = for_readers.map(|(key, message)| {
            // Only the names of months need no form for all other counts.
            let is_whole = message
                .get("other")
                .or(message.get("12"))
                .unwrap_or(message)
                .is_string();
            assert!(is_whole, "{key} has no form for other counts");
            let text = message.to_string();
            let names = placeholder
                .captures_iter(&text)
                .map(|found| found[1].to_owned());
            format!("{key} {:?}", BTreeSet::from_iter(names))
        });
        shapes.collect()
    };
    let catalogues = catalogues();
    let english = shape(&catalogues["en.json"]);
    assert!(catalogues.len() >= 5);
    for (name, catalogue) in &catalogues {
        let own = shape(catalogue);
        let unmatched: Vec<_> = english.symmetric_difference(&own).collect();
        assert!(unmatched.is_empty(), "{name} differs: {unmatched:?}");
    }
}

#[test]
fn an_archive_is_never_in_two_languages() {
    let (switched, reindexed) = (troubled(), troubled());
    for fixture in [&switched, &reindexed] {
        fixture.ok(&["settings", "language=fr"]);
        fixture.import(&Warc::new("2021-03-15").page("/news", "Open"), &[]);
    }
    reindexed.ok(&["reindex"]);
    let viewer = |fixture: &Fixture| tree(&fixture.in_site("_viewer"));
    assert_same_tree(&viewer(&switched), &viewer(&reindexed));
    let report = fs::read_to_string(switched.in_site("_viewer/changes/1615197600.html")).unwrap();
    assert!(
        report.contains("entre le 1er et le 8 mars 2021"),
        "{report}"
    );
    let readme = fs::read_to_string(switched.in_site("../README.txt")).unwrap();
    assert!(
        readme.starts_with("UNE ARCHIVE WEB\n===============\n"),
        "{readme}"
    );
    let refusal = switched.run(&["settings", "language=tlh"]).stderr;
    assert!(refusal.contains("de, en, es, fr, sv"), "{refusal}");
}

/// Two crawls, of which the second loses one page and fails to get another.
fn troubled() -> Fixture {
    let fixture = Fixture::new();
    let home = |date| Warc::new(date).page("/", "<a href=flaky>Up</a>");
    let first = home("2021-03-01").page("/flaky", "Up");
    fixture.import(&first.page("/offer?{date}", "Half price"), &[]);
    let second = home("2021-03-08").error("/flaky", 503);
    fixture.import(&second.error("/offer?{date}", 404), &[]);
    fixture
}

#[test]
fn shards_hold_codes_and_commands_word_them() {
    let fixture = troubled();
    let shard = fs::read_to_string(fixture.in_site("_viewer/urls/1.js")).unwrap();
    for standing in [
        r#""standing":{"doubt":{"code":"answered","status":503}}"#,
        r#""standing":{"absence":{"code":"answered","status":404},"gone":true}"#,
    ] {
        assert!(shard.contains(standing), "{shard}");
    }
    // What looks like a placeholder in a URL stays as it is.
    let error = fixture.fails(&["cat", "www.example.com/offer?{date}"]);
    let expected = "/offer?{date} was gone by 2021-03-08T10:00:00Z: it answered 404.";
    assert!(error.contains(expected), "{error}");
}

#[test]
fn an_import_remakes_shards_of_an_earlier_shape() {
    let (old, fresh) = (troubled(), troubled());
    let alter = |file, from, to| {
        let content = fs::read_to_string(old.in_site(file)).unwrap();
        assert!(content.contains(from));
        fs::write(old.in_site(file), content.replace(from, to)).unwrap();
    };
    alter("_viewer/state.json", r#""maker":""#, r#""maker":"0"#);
    alter(
        "_viewer/urls/1.js",
        r#""standing":{"doubt":{"code":"answered","status":503}}"#,
        r#""doubt":"answered 503""#,
    );
    for fixture in [&old, &fresh] {
        fixture.import(&Warc::new("2021-03-15").page("/news", "Open"), &[]);
    }
    let urls = |fixture: &Fixture| tree(&fixture.in_site("_viewer/urls"));
    assert_same_tree(&urls(&old), &urls(&fresh));
}

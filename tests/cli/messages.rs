//! The catalogue of messages, and the codes that it words.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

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

#[test]
fn no_message_is_missing_or_unused() {
    let messages: BTreeMap<String, String> =
        serde_json::from_str(&source("viewer-templates/messages/en.json")).unwrap();
    let groups: BTreeSet<_> = messages
        .keys()
        .filter_map(|key| key.split('.').next())
        .collect();
    let groups = Vec::from_iter(groups).join("|");
    let quoted = Regex::new(&format!(r#""((?:{groups})\.[a-z-]+)""#)).unwrap();
    let mut used = BTreeSet::new();
    for folder in ["src", "viewer-templates"] {
        for (path, content) in tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)) {
            if path.ends_with(".rs") || path.ends_with(".js") {
                let text = String::from_utf8(content).unwrap();
                used.extend(quoted.captures_iter(&text).map(|found| found[1].to_owned()));
            }
        }
    }
    used.retain(|key| {
        ![".html", ".js", ".css"]
            .iter()
            .any(|end| key.ends_with(end))
    });
    used.extend(
        codes_of("Caveat")
            .iter()
            .map(|code| format!("caveat.{code}")),
    );
    for code in codes_of("Reason") {
        used.insert(format!("reason.{code}"));
        used.extend(Some(format!("finding.{code}")).filter(|key| messages.contains_key(key)));
    }
    let keys: BTreeSet<_> = messages.into_keys().collect();
    let unmatched: Vec<_> = keys.symmetric_difference(&used).collect();
    assert!(unmatched.is_empty(), "missing or unused: {unmatched:?}");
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
    alter("_viewer/state.json", r#""version":5"#, r#""version":1"#);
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

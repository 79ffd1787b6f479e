//! HAR files.

use serde_json::{Value, json};

use crate::fixture::{Fixture, counts, tree};
use crate::warc::{Warc, absolute};

fn entry(url: &str, status: u16, media_type: &str, content: Value) -> Value {
    let secret = |name| json!({"name": name, "value": "hunter2"});
    json!({
        "pageref": "page_1",
        "startedDateTime": "2020-02-01T12:00:00.250+02:00",
        "request": {"method": "GET", "url": absolute(url), "headers": [secret("Cookie")]},
        "response": {
            "status": status,
            "headers": [{"name": "content-type", "value": media_type}, secret("Set-Cookie")],
            "content": content,
        },
    })
}

fn har(entries: &[Value]) -> String {
    json!({"log": {"creator": {"name": "tests"}, "entries": entries}}).to_string()
}

#[test]
fn bodies_come_back_as_the_bytes_that_were_sent() {
    let fixture = Fixture::new();
    let mut post = entry("/api", 200, "application/json", json!({"text": "[]"}));
    post["request"]["method"] = "POST".into();
    post["request"]["postData"] = json!({"text": "password=hunter2"});
    let visit = har(&[
        entry(
            "/",
            200,
            "text/html; charset=iso-8859-1",
            json!({"text": "café"}),
        ),
        entry(
            "/a.gif",
            200,
            "image/gif",
            json!({"text": "R0lG\nODlh", "encoding": "base64"}),
        ),
        entry("/cached.css", 304, "text/css", json!({"text": "a{}"})),
        entry("data:text/plain,x", 200, "text/plain", json!({"text": "x"})),
        post,
    ]);
    fixture.write("saved as.json", format!("\u{feff}{visit}"));
    let report = &fixture.json(&["import", "saved as.json"])[0];

    assert_eq!(
        (&report["date"], counts(report)),
        (&json!("2020-02-01T10:00:00Z"), [4, 0, 0, 0])
    );
    assert_eq!(fixture.run(&["cat", &absolute("/")]).stdout, b"caf\xe9");
    assert_eq!(fixture.cat("/a.gif", "2020").unwrap(), "GIF89a");
    assert_eq!(fixture.cat("/cached.css", "2020").unwrap(), "a{}");
    assert_eq!(fixture.cat("/api", "2020").unwrap(), "[]");
    let has_secret = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains("hunter2");
    assert!(!tree(&fixture.path("archive")).values().any(has_secret));
}

#[test]
fn a_visit_deletes_nothing_and_a_dropped_body_replaces_nothing() {
    let fixture = Fixture::new();
    let crawl = Warc::new("2020-01-01")
        .page("/", "<a href=a></a>")
        .page("/a", "a");
    fixture.import(&crawl.page("/b", "b"), &[]);
    let page = |url, content| entry(url, 200, "text/html", content);
    fixture.write(
        "visit.har",
        har(&[
            page("/", json!({"text": "new"})),
            page("/b", json!({"size": 1})),
        ]),
    );
    let report = &fixture.json(&["import", "visit.har"])[0];
    assert_eq!(
        (counts(report), &report["unconfirmed"]),
        ([0, 1, 0, 0], &json!(2))
    );
    assert_eq!(fixture.cat("/b", "2020").unwrap(), "b");
}

#[test]
fn a_cut_off_file_is_refused_or_salvaged() {
    let fixture = Fixture::new();
    let visit = har(&["/", "/a"].map(|url| entry(url, 200, "text/html", json!({"text": "x"}))));
    fixture.write("visit.har", &visit[..visit.len() - 20]);
    let refusal = fixture.fails(&["import", "visit.har"]);
    assert!(
        refusal.contains(&format!("damaged at byte {}", visit.len() - 20)),
        "{refusal}"
    );
    assert_eq!(
        counts(&fixture.json(&["import", "visit.har", "--salvage"])[0]),
        [1, 0, 0, 0]
    );
}

#[test]
fn an_unsaved_page_is_not_empty_and_still_names_the_site() {
    let fixture = Fixture::new();
    fixture.import(
        &Warc::new("2020-01-01")
            .page("/", "Terms")
            .file("/a.css", "text/css", "a{}"),
        &[],
    );
    let mut unsaved = [("/", "text/html"), ("/a.css", "text/css")]
        .map(|(url, media_type)| entry(url, 200, media_type, json!({"size": 0})));
    unsaved[1]["response"]["bodySize"] = 900.into();
    let mut frame = entry(
        "http://tracker.example/",
        200,
        "text/html",
        json!({"text": "ad"}),
    );
    frame["startedDateTime"] = "2999-01-01T00:00:00Z".into();
    fixture.write("visit.har", har(&[&unsaved[..], &[frame]].concat()));
    let reports = fixture.json(&["import", "visit.har"]);
    assert_eq!(
        Vec::from_iter(reports.iter().map(|own| &own["site"])),
        ["www.example.com"]
    );
    assert_eq!(fixture.cat("/", "2020").unwrap(), "Terms");
    assert_eq!(fixture.cat("/a.css", "2020").unwrap(), "a{}");
}
